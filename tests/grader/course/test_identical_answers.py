"""A marker's decision goes to another student only if the marker has seen all that there is of their answer."""

import json
import re

import pytest

from tests.courses import OWN, WRITTEN
from tests.serving import decide, finished

FOLLOWING = (
    'kind = "formula"; text = "Take 100."; [[question.part]]; text = "Double it."; name = "twice"; answer = "200"; '
    '[[question.part]]; text = "Add 7 to that."; answer = "twice + 7"'
)
PICTURE = "![image.png](attachment:image.png)"


def is_bee_decided_with_ant(course, part):
    tess = course.staff("Tess")
    finished(tess, tess.get(tess.home))
    decide(tess, tess.get(f"{tess.home}/item?student=ant&part={part}"), give="none")
    students = course.grade().students
    assert students["ant"].parts[part].marks == "0"
    return students["bee"].parts[part].review is None


def notebook_with(course, student, answer, last_cell):
    path = course.notebook(student)
    notebook = json.loads(re.sub(r"\*Double-click here.*?answer\.\*", answer, path.read_text("utf-8")))
    notebook["cells"].append({"cell_type": "markdown", "metadata": {}, "source": last_cell})
    path.write_text(json.dumps(notebook))
    return path


@pytest.mark.parametrize(
    ("answer", "bees_last_cell", "is_shared"),
    [("It falls.", "", True), (PICTURE, "", False), ("", "Question 1\n\nThe penalty grows with the weights.", False)],
)
def test_pictures_and_text_elsewhere_are_each_looked_at(draft, answer, bees_last_cell, is_shared):
    draft.add(WRITTEN, OWN).issue()
    ants = notebook_with(draft, "ant", answer, bees_last_cell.partition("\n")[0])
    draft.grade(ants, notebook_with(draft, "bee", answer, bees_last_cell))
    assert is_bee_decided_with_ant(draft, "q1") == is_shared


@pytest.mark.parametrize(("bees_first", "is_shared"), [("5", True), ("200", False)])
def test_an_answer_that_follows_from_another_has_its_own_key(draft, bees_first, is_shared):
    draft.add(FOLLOWING).issue()
    for student, first in [("ant", "5"), ("bee", bees_first)]:
        draft.student(student).hand_in({"q1a": first, "q1b": "about 207 or so"})
    assert is_bee_decided_with_ant(draft, "q1b") == is_shared
