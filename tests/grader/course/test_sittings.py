"""Work counts by the dates and the questions of the sitting in which it was done."""

import pytest

from grader import makeup, undo
from grader.store.asking import Ambiguous
from tests.courses import DATES, OWN, SHARED, toml
from tests.serving import decide

ONLINE = f'{DATES}; taken = "online"'
EXAM = 'opens = 2031-01-15T09:00:00; due = 2031-01-15T18:00:00; time_limit = "60 minutes"; taken = "online"'
AFTER_TERM = "2031-03-01 12:00"


def answer(course, student="ant", do="hand in", **texts):
    device = course.student(student)
    return device.post(device.home, device.form() | course.right(student) | texts | {"do": do})


def start(course):
    ant = course.student()
    ant.post(ant.home, {"do": "start"})


def make_up(course, due, students="ant"):
    makeup(course.root / "week1.toml", course.week, students, due=due)


@pytest.mark.parametrize("counting", ["latest", "first", "best"])
def test_a_make_up_keeps_its_dates_and_its_marks_when_another_is_set(draft, counting):
    draft.add(OWN, entry=f'{ONLINE}; late_penalty = "10% a day"; attempt = "{counting}"').issue()
    answer(draft, q1="1")
    draft.clock.set("2031-01-27 12:00")
    make_up(draft, "2031-01-28")
    draft.override("ant,extension,2 days,")
    draft.grade()
    draft.clock.set("2031-01-30 12:00")
    answer(draft)
    make_up(draft, "2031-02-10")
    draft.clock.set(AFTER_TERM)
    assert draft.marks()["ant"] == ("graded", "1")


def test_where_the_first_hand_in_counts_saved_work_carries_on_in_extra_time(draft):
    draft.add(OWN, OWN, entry=f'{EXAM}; attempt = "first"').issue()
    start(draft)
    answer(draft, do="save", q2="")
    draft.clock.on(minutes=62)
    assert draft.marks()["ant"] == ("graded", "1")
    draft.override("ant,extra-time,30 minutes,")
    draft.grade()
    answer(draft, do="save")
    draft.clock.set(AFTER_TERM)
    assert draft.marks()["ant"] == ("graded", "2")


def test_a_letter_is_a_new_answer_once_a_make_up_has_shuffled_the_options(draft):
    students = [f"s{number}" for number in range(5)]
    (draft.root / "roster.csv").write_text("id,section\n" + "".join(f"{student},B\n" for student in students))
    draft.add(OWN, SHARED, entry=ONLINE).issue()
    wrong_letters = {student: draft.wrong_letter(student) for student in students}
    for student, letter in wrong_letters.items():
        answer(draft, student, q2=letter)
    draft.clock.set("2031-01-21 12:00")
    draft.grade(feedback=True)
    make_up(draft, "2031-01-28", students)
    now_right = [student for student, letter in wrong_letters.items() if draft.right(student)["q2"] == letter]
    answer(draft, now_right[0])
    assert draft.marks()[now_right[0]] == ("review", "2")


def test_work_that_was_cut_short_by_postponing_the_exam_goes_to_review(draft):
    draft.add(OWN, OWN, entry=EXAM).issue()
    start(draft)
    answer(draft, do="save", q2="")
    draft.edit("2031-01-15T", "2031-01-17T", "course.toml")
    draft.clock.set(AFTER_TERM)
    assert draft.marks()["ant"] == ("review", "1")


def test_a_postponed_exam_can_be_started_again_and_that_work_goes_to_review(draft):
    draft.add(OWN, entry=EXAM).issue()
    start(draft)
    draft.edit("2031-01-15T", "2031-01-17T", "course.toml")
    draft.clock.set("2031-01-17 12:00")
    start(draft)
    answer(draft)
    assert draft.marks()["ant"] == ("review", "1")
    assert "both before and after" in draft.reasons()


@pytest.mark.parametrize("setting", ['time_limit = "60 minutes"', 'password = "open"'])
def test_a_look_at_a_quiz_before_it_became_an_exam_is_no_start(draft, setting):
    draft.add(OWN, entry=ONLINE).issue()
    ant = draft.student()
    ant.get(ant.home)
    draft.clock.on(days=1)
    draft.edit("taken", f"{setting}\ntaken", "course.toml")
    assert "You have not started" in answer(draft).words
    ant.post(ant.home, {"do": "start", "password": "open"})
    answer(draft)
    assert draft.marks()["ant"] == ("graded", "1")


def test_a_person_chooses_when_their_marks_put_the_best_attempt_below_another(draft):
    draft.add(OWN, OWN, entry=f'{ONLINE}; attempt = "best"').issue()
    answer(draft, q1="1")
    answer(draft, q2="1")
    tess = draft.staff("Tess")
    decide(tess, tess.get(f"{tess.home}/item?student=ant&part=q2"), give="none")
    assert draft.marks()["ant"] == ("review", "0")


def test_a_practice_quiz_is_closed_to_whoever_is_sitting_an_exam(draft):
    draft.add(OWN, entry=EXAM).add(SHARED, name="drill", entry="", head='mode = "practice"').issue()
    drill = draft.student(quiz="drill")
    pages = [drill.home, f"{drill.home}/notebook"]
    start(draft)
    assert [drill.get(page).status for page in pages] == [403, 403]
    draft.clock.on(minutes=61)
    assert [drill.get(page).status for page in pages] == [200, 200]


def test_solutions_that_were_seen_while_a_quiz_was_for_practice_stay_seen(draft):
    draft.add(OWN, entry=ONLINE, head='mode = "graded"').issue()
    answer(draft, q1="1")
    right, ant = draft.right("ant")["q1"], draft.student()
    draft.edit('"graded"', '"practice"')
    assert right in ant.get(f"{ant.home}/marks").words
    undo(draft.week)
    assert "You have had your feedback" in answer(draft).words


@pytest.mark.parametrize("replaced", [[], ["week1/q1"]])
def test_a_question_that_the_work_lacks_is_not_solved_while_a_make_up_asks_it(draft, replaced):
    two_parts = 'kind = "step"; ask = ["centroids", "labels"]'
    draft.add(two_parts if replaced else OWN, entry=ONLINE).issue()
    answer(draft)
    questions = [SHARED] if replaced else [OWN, SHARED]
    (draft.root / "week1.toml").write_text("".join(f"[[question]]\n{toml(question)}\n" for question in questions))
    draft.issue(replace=replaced)
    draft.clock.set("2031-01-21 12:00")
    make_up(draft, "2031-01-28", "bee")
    ant = draft.student()
    assert "The answer is" not in ant.get(f"{ant.home}/marks").words.partition("Which is even?")[2]
    draft.clock.set(AFTER_TERM)
    assert "The answer is" in ant.get(f"{ant.home}/marks").words.partition("Which is even?")[2]


def test_a_question_that_practice_has_solved_counts_only_if_the_instructor_says_so(draft):
    draft.add(OWN, SHARED, entry=ONLINE, head='mode = "practice"').issue()
    answer(draft)
    with pytest.raises(Ambiguous, match="has shown the solution of q2,"):
        draft.edit('"practice"', '"graded"')
    draft.issue(regrade=["week1/q2"])
    answer(draft)
    assert draft.marks()["ant"] == ("graded", "2")
