"""Where two features meet, neither gives a wrong mark, loses work or gives an answer away."""

import pytest

from grader import InputError, makeup
from grader.lti.final_scores import final_scores
from grader.summaries.issuing import make_up_summary
from tests.courses import DATES, OWN, ROSTER, SHARED
from tests.serving import decide, ticks_on

ONLINE = f'{DATES}; taken = "online"'
WEEK2 = 'opens = 2031-01-20T09:00:00; due = 2031-01-26T23:59:00; taken = "online"'
ESSAY = 'kind = "written"; text = "Why?"; rubric = ["A", "B"]'


def tick_two_items(course, student):
    ta = course.staff("Tess")
    page = ta.get(f"{ta.home}/item?student={student}&part=q1")
    decide(ta, page, tick=ticks_on(page)[:2])


def make_up(course, student, due):
    return makeup(course.root / "week1.toml", course.week, [student], due=due)


@pytest.mark.parametrize(
    ("rubric", "status"),
    [
        ('["A", "B", "C", "D"]', "review"),
        ('["A"]', "review"),
        ('["A, reworded", "B"]', "graded"),
        ('["B", "A"]', "graded"),
    ],
)
def test_ticks_go_back_to_a_person_when_the_rubric_changes_their_shares(draft, rubric, status):
    draft.add(ESSAY, entry=ONLINE).issue()
    draft.student("ant").hand_in({"q1": "Because."})
    tick_two_items(draft, "ant")
    draft.edit('["A", "B"]', rubric)
    assert draft.marks()["ant"][0] == status
    tick_two_items(draft, "ant")
    assert draft.marks()["ant"][0] == "graded"


def test_a_student_who_comes_back_is_left_out_only_of_what_closed_while_they_were_away(draft):
    draft.add(entry=ONLINE).add(name="week2", entry=WEEK2).issue()
    draft.clock.set("2031-01-21 12:00")
    draft.edit("bee,Sample Bee,A\n", "", "roster.csv")
    draft.clock.set("2031-01-28 12:00")
    (draft.root / "roster.csv").write_text(ROSTER)
    draft.issue()
    assert (draft.term()["bee"]["week1"], draft.term()["bee"]["week2"]) == ("0", "")


def test_a_quiz_whose_file_is_renamed_keeps_its_work_or_is_refused(draft):
    draft.add(entry=ONLINE).issue()
    draft.student("ant").hand_in(draft.right("ant"))
    draft.clock.set("2031-01-21 12:00")
    (draft.root / "week1.toml").rename(draft.root / "pca.toml")
    with pytest.raises(InputError, match='set name = "week1"'):
        draft.edit("week1.toml", "pca.toml", "course.toml")
    draft.edit('"pca.toml"', '"pca.toml"\nname = "week1"', "course.toml")
    assert draft.term()["ant"]["week1"] == "100"


def test_earlier_solutions_are_closed_to_whoever_is_sitting_an_exam(draft):
    draft.add(SHARED, entry=ONLINE).add(OWN, name="exam", entry=f'{WEEK2}; time_limit = "1 hour"').issue()
    ant = draft.student("ant")
    ant.hand_in(draft.right("ant"))
    draft.clock.set("2031-01-21 12:00")

    def can_see_week1():
        pages = ant.get(f"{ant.home}/marks"), ant.get("/practice/next?retry=week1")
        return ["Which is even?" in page.words for page in pages]

    assert can_see_week1() == [True, True]
    ant.post("/quiz/exam/ant", {"do": "start"})
    assert can_see_week1() == [False, False]
    draft.clock.on(hours=2)
    assert can_see_week1() == [True, True]


def test_an_extension_is_not_added_again_to_a_later_make_up(draft):
    draft.add(OWN, entry=f'{ONLINE}; late_penalty = "10% a day"').issue()
    draft.override("ant,extension,7 days,")
    draft.grade()
    draft.clock.set("2031-02-05 10:00")
    make_up(draft, "ant", "2031-02-07 17:00")
    draft.clock.set("2031-02-12 10:00")
    draft.student("ant").hand_in(draft.right("ant"))
    assert draft.marks()["ant"] == ("graded", "1/2")
    draft.override("ant,extension,6 days,")  # this one is given for the make-up
    assert draft.marks()["ant"] == ("graded", "1")


def test_marks_for_everyone_stay_with_the_question_that_they_were_given_for(draft):
    draft.add(OWN, entry=ONLINE).issue()
    draft.student("ant").hand_in({"q1": "3"})
    draft.grade()
    draft.override("*,q1,1,The question was broken")
    draft.grade()
    draft.change("Double", "Triple")
    draft.edit("2*a", "3*a", replace="q1")
    draft.student("bee").hand_in({"q1": "4"})
    marks = draft.marks()
    assert (marks["ant"], marks["bee"]) == (("graded", "1"), ("graded", "0"))


def test_a_notebook_does_not_silently_erase_an_essay_from_the_page(draft):
    draft.add(OWN, ESSAY).issue()
    draft.student("cat").hand_in({"q2": "My long essay."})
    notebook = draft.notebook("cat")
    assert draft.marks(notebook, handed_in="2031-01-18 10:00")["cat"][0] == "review"


@pytest.mark.parametrize(("typed", "status"), [({"q1": "1"}, "review"), ({"q1": "1", "q2": "A"}, "graded")])
def test_a_make_up_that_was_only_begun_does_not_silently_displace_earlier_work(draft, typed, status):
    draft.add(entry=ONLINE).issue()
    ant = draft.student("ant")
    ant.hand_in(draft.right("ant"))
    draft.clock.set("2031-01-25 10:00")
    make_up(draft, "ant", "2031-01-28")
    ant.post(ant.home, typed | {"do": "read"})
    draft.clock.set("2031-02-01 10:00")
    assert draft.marks()["ant"][0] == status


def test_a_make_up_waits_for_its_own_pile(draft):
    draft.add(OWN, entry=f'{DATES}; taken = "files"').issue()
    notebook = draft.notebook("ant")
    draft.clock.set("2031-01-21 12:00")
    draft.grade(notebook, all_in=True)
    make_up(draft, "bee", "2031-01-28 17:00")
    draft.clock.set("2031-01-28 17:01")
    assert (draft.term()["bee"]["total"], draft.term()["cat"]["total"]) == ("", "0")
    assert set(final_scores(draft.week)) == {"ant", "cat"}
    draft.grade(all_in=True)
    assert (draft.term()["bee"]["total"], final_scores(draft.week)["bee"].given) == ("0", 0)


def test_an_edit_says_whose_marks_move_though_nothing_was_ever_graded(draft):
    draft.add(OWN, entry=ONLINE).issue()
    draft.student("ant").hand_in(draft.right("ant"))
    issue = draft.edit("2*a", "3*a", dry_run=True)
    assert issue.quizzes["week1"].regraded.changed == {"ant": ("1", "0")}


def test_a_make_up_of_an_exam_online_has_no_notebook_to_hand_out(draft):
    draft.add(OWN, entry=f'{DATES}; password = "sesame"').issue()
    made = make_up(draft, "ant", "2031-01-28")
    summary = make_up_summary(made)
    assert "to 1 student" in summary and "Hand out" not in summary
    assert not list(draft.folder.rglob("*.ipynb"))


def test_practice_does_not_solve_a_question_that_an_open_quiz_asks_again(draft):
    draft.add(SHARED, entry=ONLINE).add(SHARED, name="week2", entry=WEEK2).issue()
    ant = draft.student("ant")
    ant.hand_in(draft.right("ant"))
    draft.clock.set("2031-01-21 12:00")
    assert "Which is even?" in ant.get("/quiz/week2/ant").words
    assert "Which is even?" not in ant.get("/practice/next?retry=week1").words
    draft.clock.set("2031-01-28 12:00")
    assert "Which is even?" in ant.get("/practice/next?retry=week1").words
