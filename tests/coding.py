"""Playing students who answer in code."""

import json
from dataclasses import replace

from grader.sandbox import runtime
from grader.store.key import questions_of, read_key
from problems.questions import wire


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


def tried(session, body, **givens):
    """The reply to a function that has this body and takes these arguments."""
    indented = body.replace("\n", "\n    ")
    cells = ((1, f"def f({', '.join(givens)}):\n    {indented}"),)
    replies = session.load_and_apply(cells, "f", [{name: wire.packed(value) for name, value in givens.items()}])
    loaded, reply = replies[0], replies[-1]  # the same, if the process was stopped before either reply was read
    assert not loaded.skipped
    return replace(reply, unsure=reply.unsure or loaded.unsure)


def hand_in(week, student, *above, **sources):
    return week.hand_in(f"{student}.ipynb", with_code(week.blank(student), *above, **sources))


def without_a_sandbox(patch):
    patch.setattr(runtime, "_has_landlock", lambda: False)
    patch.setattr(runtime, "_has_extra", lambda: False)
