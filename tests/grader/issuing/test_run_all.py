"""Restart and Run All, with answers typed as the prompts invite."""

import nbformat
from nbclient import NotebookClient

from tests.support import quiz

FORMULA = 'kind = "formula"; text = "?"; '
EXPRESSION = FORMULA + 'variables = ["w"]; answer = "2*w + ln(w)"'


def test_the_notebook_runs_to_its_end_and_is_marked(issue):
    questions = {
        "2/sqrt(38)": FORMULA + 'answer = "2/sqrt(38)"',
        "2x + 3y = 5": FORMULA + 'type = "line"; answer = "2*x + 3*y = 5"',
        "lasso": FORMULA + 'type = "word"; answer = "lasso"',
        "P3": 'kind = "new-point"; ask = "label"; given = { points = [0, 5, 9], labels = [1, 2, 3], point = 10 }',
        "ln(w) + 2*w": EXPRESSION,
        "__import__('sympy').sympify('2*w + log(w)')": EXPRESSION,
        "sum(ln(n) for n in (2, 3))": FORMULA + 'answer = "ln(6)"',
    }
    week = issue(quiz(*questions.values()), count=1)
    typed = {f"q{number}": text for number, text in enumerate(questions, 1)}
    notebook = nbformat.reads(week.notebook("s001", **typed).decode(), 4)
    notebook.cells.insert(0, nbformat.v4.new_code_cell("w = 7"))
    NotebookClient(notebook, timeout=120).execute()
    week.hand_in("s001.ipynb", nbformat.writes(notebook).encode())
    assert {name: part.verdict for name, part in week.grade().students["s001"].parts.items()} == dict.fromkeys(
        typed, "right"
    )
    assert "7 of 7 answers found" in notebook.cells[-1].outputs[0].data["text/markdown"]
