"""A student whose file or paper is not graded yet never has a 0 that nobody asked for."""

import pytest

from grader import export, makeup, term, undo
from grader.lti.final_scores import final_scores
from tests.courses import DATES
from tests.serving import finished

AFTER_THE_CLOSE = "2031-01-20 09:00"


def in_the_lms(course):
    return {student: score.given for student, score in final_scores(course.week).items()}


def in_the_term(course):
    students = term(course.folder, out=course.root / "term.csv").students
    return {student: row.scores["week1"].state for student, row in students.items()}


def counts_as_zero_at_home(course, student):
    return "Your total so far" in course.student(student).get("/").words


@pytest.fixture
def ant_is_in(course):
    course.student("ant").hand_in(course.right("ant"))
    return course


def test_whoever_had_only_the_web_page_is_missing_at_the_close(ant_is_in):
    course = ant_is_in
    course.student("bee").get(course.student("bee").home)
    course.clock.set(AFTER_THE_CLOSE)
    assert in_the_lms(course) == {"ant": 2, "bee": 0, "cat": 0}
    assert in_the_term(course) == {"ant": "graded", "bee": "missing", "cat": "missing"}
    assert counts_as_zero_at_home(course, "bee")


def test_whoever_downloaded_a_notebook_may_have_sent_it_another_way(ant_is_in):
    course, bee = ant_is_in, ant_is_in.student("bee")
    bee.get(bee.home)
    assert bee.get(f"{bee.home}/notebook").status == 200
    course.clock.set(AFTER_THE_CLOSE)
    assert in_the_lms(course) == {"ant": 2, "cat": 0}
    assert in_the_term(course) == {"ant": "graded", "bee": "open", "cat": "missing"}
    assert not counts_as_zero_at_home(course, "bee")


def test_the_term_waits_for_a_pile_that_is_graded_after_the_due_date(ant_is_in):
    course = ant_is_in
    course.grade(course.notebook("bee"))
    course.clock.set(AFTER_THE_CLOSE)
    totals = term(course.folder, out=course.root / "term.csv")
    assert totals.students["cat"].total is None
    assert "--all-in" in " ".join(totals.term.quizzes["week1"].notices)
    course.grade(course.notebook("bee", q1="1"))
    assert in_the_term(course)["cat"] == "missing"


def test_no_zero_goes_out_by_itself_between_two_piles(ant_is_in):
    course = ant_is_in
    export(course.week, "notebooks", out=course.root / "out")
    first_pile = course.notebook("bee")
    course.clock.set(AFTER_THE_CLOSE)
    assert in_the_lms(course) == {"ant": 2}
    course.grade(first_pile, handed_in="2031-01-19 12:00")
    assert in_the_lms(course) == {"ant": 2, "bee": 2}
    assert not counts_as_zero_at_home(course, "cat")

    course.grade(all_in=True)
    assert in_the_lms(course) == {"ant": 2, "bee": 2, "cat": 0}
    assert counts_as_zero_at_home(course, "cat")
    undo(course.week)
    assert "cat" not in in_the_lms(course)


def test_only_an_instructor_says_on_the_overview_that_all_work_is_in(ant_is_in):
    course = ant_is_in
    export(course.week, "notebooks", out=course.root / "out")
    course.clock.set(AFTER_THE_CLOSE)
    head, ta = course.staff(), course.staff("Tess")
    assert "2 with no work may have sent" in head.get(head.home).words
    assert ta.post(f"{ta.home}/grade", {"all_in": "yes"}).status == 403
    finished(head, head.post(f"{head.home}/grade", {"all_in": "yes"}))
    assert "may have sent" not in head.get(head.home).words
    assert in_the_term(course) == {"ant": "graded", "bee": "missing", "cat": "missing"}


def test_a_quiz_that_opens_again_waits_for_its_piles_again(ant_is_in):
    course = ant_is_in
    export(course.week, "notebooks", out=course.root / "out")
    course.clock.set(AFTER_THE_CLOSE)
    course.grade(all_in=True, feedback=False)
    course.grade(due="2031-01-25", feedback=False)
    course.clock.set("2031-01-26 09:00")
    assert in_the_lms(course) == {"ant": 2}


def test_a_quiz_that_is_taken_only_online_has_no_piles(draft):
    course = draft
    course.add(entry=f'{DATES}; taken = "online"').issue()
    export(course.week, "notebooks", out=course.root / "out")
    course.clock.set(AFTER_THE_CLOSE)
    assert in_the_lms(course) == {"ant": 0, "bee": 0, "cat": 0}


def test_a_later_sitting_gets_no_zero_from_the_word_that_the_classs_work_was_in(ant_is_in):
    course = ant_is_in
    export(course.week, "notebooks", out=course.root / "out")
    course.clock.set(AFTER_THE_CLOSE)
    course.override("bee,extension,2031-01-28,")
    course.grade(all_in=True)
    course.clock.set("2031-01-30 09:00")
    assert (in_the_lms(course), in_the_term(course)["bee"]) == ({"ant": 2, "cat": 0}, "open")
    course.grade(all_in=True)
    assert (in_the_lms(course)["bee"], in_the_term(course)["bee"]) == (0, "missing")


def test_the_upload_leaves_out_a_student_who_can_still_change_their_answers(ant_is_in):
    course = ant_is_in
    course.override("ant,extension,2031-01-28,")
    course.grade()
    course.clock.set(AFTER_THE_CLOSE)
    gradebook = course.root / "gradebook.csv"
    gradebook.write_text("Student,ID,SIS User ID,Section,week1 (5)\nPoints Possible,,,,10\nSample Ant,11,ant,A,\n")
    assert course.grade(gradebook=gradebook).upload.left_out == ["ant (has more time)"]


def test_the_term_waits_for_a_section_from_which_nothing_has_come(course):
    course.edit("cat,Sample Cat,B\n", "cat,Sample Cat,B\ndog,Sample Dog,B\n", file="roster.csv")
    course.clock.set(AFTER_THE_CLOSE)
    course.grade(course.notebook("ant"))
    assert in_the_term(course) == {"ant": "graded", "bee": "missing", "cat": "open", "dog": "open"}
    course.grade(course.notebook("cat"))
    assert in_the_term(course)["dog"] == "missing"


def test_the_term_waits_for_printed_sheets_though_the_download_is_graded(course):
    export(course.week, "print", out=course.root / "paper")
    course.clock.set(AFTER_THE_CLOSE)
    course.grade(course.notebook("ant"))
    assert in_the_term(course)["bee"] == "open"
    course.grade(course.table(("cat", course.right("cat"))))
    assert in_the_term(course)["bee"] == "missing"


def test_earlier_marks_are_not_final_while_the_make_up_may_be_in_a_pile(course):
    course.clock.set(AFTER_THE_CLOSE)
    course.grade(course.notebook("ant", q1="1"), course.notebook("bee"), all_in=True)
    makeup(course.root / "week1.toml", course.week, "ant", due="2031-01-28")
    course.clock.set("2031-01-30 09:00")
    assert in_the_term(course) == {"ant": "open", "bee": "graded", "cat": "missing"}
    assert in_the_lms(course) == {"bee": 2, "cat": 0}
    assert "All work is in" in course.staff().get("/staff/quiz/week1").words
    course.grade(all_in=True)
    assert in_the_lms(course) == {"ant": 1, "bee": 2, "cat": 0}


def test_a_second_pile_of_a_paper_exam_is_keyed_in_without_review(draft):
    draft.add(entry=f'{DATES}; taken = "paper"').issue()
    draft.clock.set(AFTER_THE_CLOSE)
    draft.grade(draft.table(("ant", draft.right("ant"))), feedback=True)
    draft.clock.on(days=1)
    assert draft.marks(draft.table(("bee", draft.right("bee")), name="more.csv"), add=True)["bee"] == ("graded", "2")
