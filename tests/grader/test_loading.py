"""What a command loads decides how soon it starts."""

import subprocess
import sys
from random import Random

from grader.demo.answering import attempt, filled_in
from grader.issuing.starter import starter_quiz
from grader.store.key import questions_of, read_key
from tests.support import ROOT, quiz


def loaded_by_grading(week, texts_of):
    week.inbox.mkdir(exist_ok=True)
    for student, record in read_key(week.folder).students.items():
        texts = texts_of(questions_of(record.questions))
        (week.inbox / f"{student}.ipynb").write_bytes(filled_in(week.blank(student), texts))
    code = "import sys, grader; grader.grade(*sys.argv[1:]); print(*sys.modules)"
    return set(
        subprocess.check_output([sys.executable, "-c", code, week.folder, week.inbox], cwd=ROOT, text=True).split()
    )


def test_grading_one_week_loads_no_other_weeks_code(issue):
    def all_wrong(questions):
        return {name: text for name, (text, _) in attempt(questions, 0, Random(1)).items()}

    modules = loaded_by_grading(issue(starter_quiz("week", "a seed for this test", 3)), all_wrong)
    # Follow-through needs the week's own kinds.
    assert {name.split(".")[2] for name in modules if ".topics." in name} == {"kmeans"}


def test_right_answers_in_the_usual_forms_are_graded_without_the_heavy_libraries(issue):
    def right(questions):
        return {name: part.text for question in questions.values() for name, part in question.parts.items()}

    week = issue(quiz('kind = "step"; ask = ["labels", "centroids", "objective"]', 'kind = "voronoi"'))
    assert not loaded_by_grading(week, right) & {"sympy", "numpy", "PIL", "lark"}
    assert len(list((week.folder / "results/feedback").iterdir())) == 3
