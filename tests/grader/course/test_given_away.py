"""What a student could learn while they can still answer: from another quiz's feedback, or from an uploaded total."""

import pytest

from grader.lti.final_scores import final_scores
from grader.operations.live import LiveQuiz
from tests.courses import OWN, SHARED, WRITTEN

SECOND_WEEK = "opens = 2031-01-21T09:00:00; due = 2031-01-26T23:59:00"
GIVEN = 'kind = "bisector"; given = { centroids = [[1, 3], [7, 5]], pair = [1, 2] }'
FIXED = 'kind = "formula"; text = "What is 6 times 7?"; answer = "42"'


def held_back(course):
    """Return the questions whose solutions Ant's feedback on the first quiz lacks, and those whose marks it lacks."""
    withheld = LiveQuiz(course.week).withheld("ant")
    return withheld.solutions, withheld.verdicts


@pytest.mark.parametrize("repeated", [SHARED, WRITTEN, GIVEN, FIXED])
def test_a_solution_waits_while_another_quiz_asks_the_same_question(draft, repeated):
    draft.add(OWN, repeated).add(f"{repeated}; marks = 3", OWN, name="week2", entry=SECOND_WEEK).issue()
    draft.clock.set("2031-01-22 12:00")
    assert held_back(draft) == (("q2",), ())
    draft.clock.set("2031-01-27 12:00")
    assert held_back(draft) == ((), ())


def test_a_repeated_question_holds_back_no_marks_and_waits_for_an_extension(draft):
    explained = f'{SHARED}; solution = "It halves exactly."'
    draft.add(OWN, explained).add(explained, name="week2", entry=SECOND_WEEK).issue()
    ant = draft.student("ant")
    ant.hand_in(draft.right("ant"))
    draft.clock.set("2031-01-22 12:00")
    page = ant.get(f"{ant.home}/marks").words
    assert "2 of 2 marks" in page and "It halves" not in page
    assert final_scores(draft.week)["ant"].given == 2
    assert "while they can be answered in week2" in " ".join(draft.grade().notices)

    draft.override("bee,extension,3 days,", quiz="week2")
    draft.grade(quiz="week2")
    draft.clock.set("2031-01-28 12:00")
    assert "It halves" not in ant.get(f"{ant.home}/marks").words
    draft.clock.set("2031-01-30 12:00")
    assert "It halves" in ant.get(f"{ant.home}/marks").words


def test_another_question_with_the_same_options_holds_nothing_back(draft):
    draft.add(SHARED).add(SHARED.replace("even", "prime"), name="week2", entry=SECOND_WEEK).issue()
    draft.clock.set("2031-01-22 12:00")
    assert held_back(draft) == ((), ())


def test_answers_that_change_after_their_total_was_uploaded_go_to_review(course):
    gradebook = course.root / "gradebook.csv"
    gradebook.write_text("Student,ID,SIS User ID,Section,week1 (5)\nPoints Possible,,,,10\nSample Ant,11,ant,A,\n")
    students = {student: course.student(student) for student in ("ant", "bee")}
    for student, device in students.items():
        device.hand_in(course.right(student) | {"q2": course.wrong_letter(student)})
    assert course.grade(gradebook=gradebook).upload.students == ["ant"]
    course.clock.on(hours=1)
    for student, device in students.items():
        device.hand_in(device.form() | course.right(student))
    assert course.marks() == {"ant": ("review", "2"), "bee": ("graded", "2"), "cat": ("missing", None)}
    assert "upload for the LMS" in course.reasons()
