"""Notebooks in a real kernel."""

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

from grader import check
from tests.support import QUIZ, quiz

ABSENT = "import sys\nsys.modules['grader'] = None"


def run(content, before="", after=(), allow_errors=False):
    notebook = nbformat.reads(content.decode(), 4)
    notebook.cells = [new_code_cell(before), *notebook.cells, *map(new_code_cell, after)]
    NotebookClient(notebook, timeout=120, allow_errors=allow_errors).execute()
    return notebook


def shown(cell):
    return "".join(
        output.get("text") or output.get("evalue") or output["data"]["text/markdown"] for output in cell.outputs
    )


def test_an_untouched_notebook_runs_without_the_package(week):
    notebook = run(week.blank("s001"), before=ABSENT)
    assert "ask your instructor where to install" in shown(notebook.cells[-1])
    week.hand_in("s001.ipynb", nbformat.writes(notebook).encode())
    assert [(row["part"], row["reason"][:21]) for row in week.grade() and week.review] == [
        ("", "Every answer is blank")
    ]


def test_the_set_up_cell_installs_from_the_quizs_source(issue):
    week = issue(quiz('kind = "assign"', head="""install = 'a "quoted" source'"""), count=1)
    fake_pip = "import subprocess\nsubprocess.run = lambda command: print('pip got', command[-1])"
    notebook = run(week.blank("s001"), before=f"{ABSENT}\n{fake_pip}")
    assert 'pip got a "quoted" source' in shown(notebook.cells[2])
    assert "0 of 1 answers found" in shown(notebook.cells[-1])


@pytest.mark.parametrize("mode", ["graded", "practice"])
def test_typed_and_computed_answers_read_alike_live_saved_and_graded(issue, mode):
    week = issue(f'mode = "{mode}"\n{QUIZ}', count=1)
    given, texts = week.key["students"]["s001"]["questions"]["q2"]["given"], week.texts("s001")
    data = f"import numpy as np\nX = np.array({given['points']}, float)\nz = np.array({given['labels']})"
    content = week.notebook(
        "s001",
        q2a="np.array([X[z == k].mean(axis=0) for k in (1, 2, 3)])",
        q2b="((X - q2a[z - 1]) ** 2).sum()",
        q3=texts["q3"].strip('"'),  # a syntax error to Python
        q4=f"{texts['q4']} + 1/10000",  # right as a float, wrong as the fraction that it is
    )
    notebook = run(content, data, ['quiz.hint("q1")', 'quiz.solution("q1")'], allow_errors=True)
    path = week.hand_in("s001.ipynb", nbformat.writes(notebook).encode())
    assert shown(notebook.cells[-3]) == check(path)._repr_markdown_()
    assert [part.verdict for part in week.grade().students["s001"].parts.values()] == ["right"] * 4 + ["wrong"]
    assert (
        ("Not right" in shown(notebook.cells[-3])) == ("image/png" in shown(notebook.cells[-1])) == (mode == "practice")
    )
