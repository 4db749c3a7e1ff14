"""Notebooks in a real kernel."""

import os

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

from grader import check, generate
from tests.grader.reading.styles import kernel
from tests.grader.reading.styles import run as run_cell
from tests.support import QUIZ, ROOT, Week, quiz

ABSENT = "import sys\nsys.modules['grader'] = None"


def run(content, before="", after=(), allow_errors=False):
    notebook = nbformat.reads(content.decode(), 4)
    notebook.cells = [new_code_cell(before), *notebook.cells, *map(new_code_cell, after)]
    NotebookClient(notebook, timeout=120, allow_errors=allow_errors).execute()
    return notebook


def shown(cell):
    texts = ((each.get("data") or {}, each.get("text") or "".join(each.get("traceback", ""))) for each in cell.outputs)
    return "".join(text or data.get("text/markdown") or data["text/plain"] for data, text in texts)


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


@pytest.fixture(scope="module")
def student(tmp_path_factory):
    """A practice notebook's set-up cell and folder, and a kernel that runs beside a grader.py of the student's own."""
    week = Week(tmp_path_factory.mktemp("student"))
    (week.root / "quiz.toml").write_text(f'mode = "practice"\n{QUIZ}')
    generate(week.root / "quiz.toml", week.folder, count=1)
    week.hand_in("grader.py", b"mine = True")
    with kernel(cwd=week.inbox, env=os.environ | {"PYTHONPATH": str(ROOT)}) as client:

        def type_in(source):
            return shown(run_cell(client, new_code_cell(source)))

        type_in("import grader")
        yield week, type_in, type_in(nbformat.reads(week.blank("s001").decode(), 4).cells[1].source)


def test_the_set_up_cell_says_that_it_worked_and_an_untouched_cell_shows_nothing(student):
    _, type_in, said = student
    assert said.startswith("The checks are on.") and type_in("q4 = ...\nq4") == ""


def test_after_a_restart_the_check_reads_the_saved_file_or_says_that_it_cannot(student):
    week, type_in, _ = student
    assert "cannot see" in type_in("quiz.check()") and "answers found" not in type_in("quiz.check()")
    path = week.hand_in("mine.ipynb", week.notebook("s001"))
    assert type_in("quiz.check()") == check(path)._repr_markdown_() and "6 of 6 marks" in type_in("quiz.check()")
    type_in("q4 = 1000\nq4")
    assert "5 of 6 marks" in type_in("quiz.check()")
    path.unlink()


def test_the_check_offers_the_hint_of_the_part_that_is_wrong(student):
    week, type_in, _ = student
    type_in(f"q2a = {week.texts('s001')['q2a']}\nq2a")
    type_in("q2b = 1000\nq2b")
    assert 'quiz.hint("q2b")' in type_in('quiz.check("q2")')
    assert type_in("quiz.hint()") == type_in('quiz.hint("q2b")') != type_in('quiz.hint("q2")')


def test_the_check_sees_what_was_shown_and_not_the_live_object(student):
    week, type_in, _ = student
    right = week.texts("s001")["q1"]
    type_in(f"q1 = [1 for _ in {right}]\nq1")
    type_in(f"q1[:] = {right}")
    assert "It is changed after it is shown" in type_in('quiz.check("q1")')
    type_in('print(f"labels: {q1}")')
    assert "✓ Right" in type_in('quiz.check("q1")')


@pytest.mark.parametrize(
    ("slip", "meant"),
    [
        ("q3 = 2\nquiz.hint(q3)", 'quiz.hint("q3")'),
        ("quiz.hint(3)", 'quiz.hint("q3")'),
        ('quiz.check(" Q3")\nquiz.hint()', 'quiz.hint("q3")'),
        ('quiz.hint("Q2 (b)")', 'quiz.hint("q2b")'),
        ('quiz("q3")', 'quiz.check("q3")'),
        ('quiz["q3"]', 'quiz.check("q3")'),
        ('quiz.solution(question="Q2b")', 'quiz.solution("q2")'),
    ],
)
def test_a_question_may_be_named_loosely(student, slip, meant):
    assert student[1](slip) == student[1](meant)


@pytest.mark.parametrize(
    ("slip", "advice"),
    [
        ("quiz.step([1, 2])", "Name a question in quotes"),
        ('quiz.check("q9")', "There are q1, q2, q3, q4"),
        ('quiz.hints("q1")', 'Did you mean "hint"'),
        ("quiz.q1", "Choose from: check, hint"),
        ('new_question("centroid", seed=1).hints()', 'Did you mean "hint"'),
        ("new_question()", "name one kind in quotes"),
        ('new_question("lloyd", "labels", "easy")', "Other settings go by name"),
        ('new_question("lloyd", ask=["labels", "centroids"])', "one ask"),
        ('new_question("centroid", seed=1).check()', "Answer with"),
        ('new_question("centroid", seed=1)["points"]', "Answer with"),
    ],
)
def test_a_slip_gets_a_sentence(student, slip, advice):
    said = student[1](f"from grader import new_question\n{slip}")
    assert advice in said.replace("\\", "") and "Traceback" not in said
