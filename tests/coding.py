"""Playing students who answer in code."""

import json

from grader.store.key import questions_of, read_key


def code_parts(folder, student="s001"):
    questions = questions_of(read_key(folder).students[student].questions)
    return {name: part.code for question in questions.values() for name, part in question.parts.items() if part.code}


def with_code(blank, *above, **sources):
    """A notebook with these answer cells, and with more cells above them. None has been run."""
    notebook = json.loads(blank)
    for cell in notebook["cells"]:
        cell["source"] = sources.get(cell["id"].removesuffix("-answer"), cell["source"])
    empty = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    notebook["cells"][2:2] = [{**empty, "id": f"own-{at}", "source": source} for at, source in enumerate(above)]
    return notebook
