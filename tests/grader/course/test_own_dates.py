"""A student's own dates: extensions, extra time and make-ups, when they are given again or taken back."""

import pytest

from grader import undo
from grader.operations.live import LiveQuiz
from grader.operations.undoing import can_be_undone
from grader.store.facts import EXTENSION, Decision
from tests.courses import DATES, OWN, SHARED, toml
from tests.grader.course.test_sittings import AFTER_TERM, ONLINE, answer, make_up, start

PENALTY = f'{ONLINE}; late_penalty = "10% a day"'


def allow(course, what, until=""):
    """Give ant an allowance as a page does or, with no length, take it back."""
    quiz = LiveQuiz(course.week)
    quiz.decide("Tess", (Decision("ant", what, until=until, taken_back=not until), quiz.view("ant").tokens[what]))


def last_change(course):
    return can_be_undone(LiveQuiz(course.week).changes)[-1].number


def phase(course):
    return LiveQuiz(course.week).access("ant").phase


def test_a_row_may_be_edited_to_a_shorter_extension(draft):
    draft.add(OWN, entry=ONLINE).issue()
    for length in ("3 days", "1 day"):
        draft.override(f"ant,extension,{length},")
        draft.grade()
    draft.clock.set("2031-01-21 12:00")
    assert phase(draft) == "closed"


@pytest.mark.parametrize("taken_back", ["its extension", "the make-up"])
def test_the_first_sittings_extension_outlasts_a_make_ups(draft, taken_back):
    draft.add(OWN, entry=PENALTY).issue()
    allow(draft, EXTENSION, "3 days")
    draft.clock.set("2031-01-22 12:00")
    answer(draft)
    make_up(draft, "2031-01-28")
    change = last_change(draft)
    allow(draft, EXTENSION, "1 day")
    if taken_back == "the make-up":
        undo(draft.week, change=change)
    else:
        allow(draft, EXTENSION)
    assert draft.marks()["ant"] == ("graded", "1")


def test_the_first_sittings_extension_can_be_taken_back_after_a_make_up(draft):
    draft.add(OWN, entry=PENALTY).issue()
    allow(draft, EXTENSION, "3 days")
    draft.clock.set("2031-01-20 12:00")
    answer(draft)
    make_up(draft, "2031-01-28")
    allow(draft, EXTENSION)
    assert draft.marks()["ant"] == ("graded", "9/10")


def test_a_make_up_can_be_sat_in_time_and_closes_as_the_class_does(draft):
    draft.add(OWN, entry=f"{PENALTY}; closes = 2031-01-19T23:59:00").issue()
    draft.clock.set("2031-01-08 12:00")
    make_up(draft, "2031-01-10")
    assert phase(draft) == "open"
    draft.clock.set("2031-01-11 12:00")
    assert phase(draft) == "closed"


def test_accepted_work_on_an_undone_make_up_is_not_late_by_the_dates_of_the_class(draft):
    draft.add(OWN, entry=PENALTY).issue()
    draft.clock.set("2031-01-27 12:00")
    make_up(draft, "2031-01-28")
    answer(draft)
    undo(draft.week)
    assert draft.marks()["ant"] == ("review", "1")


def test_a_make_up_shows_no_marks_while_a_quiz_with_no_dates_is_open(draft):
    draft.add(OWN, SHARED, entry='taken = "online"').issue()
    make_up(draft, "")
    for student in ("ant", "bee", "cat"):
        answer(draft, student)
    ant = draft.student()
    assert "The answer is" not in ant.get(f"{ant.home}/marks").words


def test_whoever_misses_a_make_up_sees_the_marks_that_count(draft):
    draft.add(OWN, entry=ONLINE).issue()
    answer(draft)
    make_up(draft, "2031-01-28")
    draft.clock.set(AFTER_TERM)
    ant = draft.student()
    assert "1 of 1" in ant.get(f"{ant.home}/marks").words


def test_answering_an_added_question_does_not_silently_make_on_time_work_late(draft):
    draft.add(OWN, entry=PENALTY).issue()
    answer(draft)
    draft.clock.set("2031-01-20 12:00")
    (draft.root / "week1.toml").write_text(f"[[question]]\n{toml(OWN)}\n" * 2)
    draft.issue()
    answer(draft)
    answer(draft, "bee")
    marks = draft.marks()
    assert (marks["ant"], marks["bee"]) == (("review", "9/5"), ("graded", "9/5"))


def test_a_row_that_was_edited_for_a_make_up_goes_with_that_make_up(draft):
    draft.add(OWN, entry=PENALTY).issue()
    draft.override("ant,extension,3 days,")
    draft.clock.set("2031-01-22 12:00")
    answer(draft)
    draft.grade()
    make_up(draft, "2031-01-28")
    change = last_change(draft)
    draft.override("ant,extension,1 day,")
    draft.grade()
    undo(draft.week, change=change)
    assert draft.marks()["ant"] == ("graded", "1")
    draft.override("ant,extension,2 days,")
    assert draft.marks()["ant"] == ("graded", "9/10")


@pytest.mark.parametrize("until", ["3 days", "2031-01-23"])
def test_a_row_that_was_written_before_a_make_up_is_for_the_earlier_sitting(draft, until):
    draft.add(OWN, entry=PENALTY).issue()
    draft.clock.set("2031-01-22 12:00")
    answer(draft)
    draft.override(f"ant,extension,{until},")
    make_up(draft, "2031-01-28")
    assert draft.marks()["ant"] == ("graded", "1")
    draft.clock.set("2031-01-29 12:00")
    assert LiveQuiz(draft.week).access("ant").is_late


def test_a_make_ups_extension_does_not_lift_the_penalty_of_the_first_sitting(draft):
    draft.add(OWN, entry=PENALTY).issue()
    draft.clock.set("2031-01-21 12:00")
    answer(draft)
    make_up(draft, "2031-01-28")
    allow(draft, EXTENSION, "5 days")
    draft.clock.set(AFTER_TERM)
    assert draft.marks()["ant"] == ("graded", "4/5")


@pytest.mark.parametrize(
    ("handed_in", "due", "status"),
    [("2031-01-22 10:00", "2031-01-28", "review"), ("2031-01-19 10:00", "2031-01-18", "graded")],
)
def test_work_on_the_first_sitting_is_held_to_its_own_close_after_a_make_up(draft, handed_in, due, status):
    draft.add(OWN, entry=f"{DATES}; closes = 2031-01-20T23:59:00").issue()
    draft.clock.set("2031-01-23 12:00")
    draft.grade(draft.notebook("ant"), handed_in=handed_in)
    make_up(draft, due)
    draft.clock.set(AFTER_TERM)
    assert draft.marks()["ant"] == (status, "1")


@pytest.mark.parametrize("cause", ["joined the course", "question that was added"])
def test_a_make_up_does_not_settle_a_penalty_that_the_student_could_not_avoid(draft, cause):
    draft.add(OWN, entry=PENALTY).issue()
    answer(draft)
    draft.clock.set("2031-01-21 12:00")
    draft.change("cat,", "dog,Sample Dog,B\ncat,", "roster.csv")
    draft.edit('answer = "2*a"', f'answer = "2*a"\n[[question]]\n{toml(SHARED)}')
    student = "dog" if cause == "joined the course" else "ant"
    answer(draft, student)
    make_up(draft, "2031-01-28", student)
    draft.clock.set(AFTER_TERM)
    assert draft.marks()[student][0] == "review"
    assert cause in draft.reasons()


@pytest.mark.parametrize(("handed_in", "status"), [("2031-01-15 12:50", "graded"), ("2031-01-15 17:00", "review")])
def test_a_notebook_from_after_the_students_time_was_up_goes_to_review(draft, handed_in, status):
    draft.add(OWN, entry=f'{DATES}; time_limit = "1 hour"').issue()
    start(draft)
    draft.clock.set("2031-01-21 12:00")
    assert draft.marks(draft.notebook("ant"), handed_in=handed_in)["ant"] == (status, "1")
