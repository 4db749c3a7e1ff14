"""What a student has typed online stays theirs, through edits, further time, make-ups and undo."""

import pytest

from grader import makeup, undo
from tests.courses import DATES, OWN, toml

ONLINE = f'{DATES}; taken = "online"'
TRIPLE = OWN.replace("Double", "Triple").replace("2*a", "3*a")
TWO_PARTS = (
    'kind = "formula"; text = "Take {{ a }}."; vary = { a = "100..999" }; '
    '[[question.part]]; text = "Double it."; answer = "2*a"; [[question.part]]; text = "Add 7."; answer = "a + 7"'
)
ONE_PART = f"marks = 2; {TRIPLE}"


def save(student, answers, form=None):
    return student.post(student.home, (form or student.form()) | answers | {"do": "read"})


def rewrite(course, *questions, **meant):
    (course.root / "week1.toml").write_text("".join(f"[[question]]\n{toml(question)}\n" for question in questions))
    course.issue(**meant)


def final_marks(course):
    course.clock.set("2031-03-01 12:00")
    return course.marks()["ant"]


@pytest.mark.parametrize(("old", "new"), [(TWO_PARTS, ONE_PART), (ONE_PART, TWO_PARTS)])
@pytest.mark.parametrize("way", ["saved before", "saved on the old page", "handed in again"])
def test_answers_outlast_the_boxes_of_a_question_that_is_replaced(draft, old, new, way):
    draft.add(old, OWN, entry=ONLINE).issue()
    ant, right = draft.student(), draft.right("ant")
    old_form = ant.form()
    if way != "saved on the old page":
        save(ant, right)
    rewrite(draft, new, OWN, replace=["week1/q1"])
    if way == "saved on the old page":
        save(ant, right, old_form)
    first_answer = next(iter(right.values()))
    assert f"You answered {first_answer}" in ant.get(ant.home).words
    if way == "handed in again":
        receipt = ant.hand_in(ant.form()).words
        assert first_answer in receipt and "blank" not in receipt
    assert final_marks(draft) == ("graded", "3")


def test_an_uploaded_notebook_may_answer_a_question_that_has_been_replaced(draft):
    draft.add(TWO_PARTS, OWN).issue()
    notebook, ant = draft.notebook("ant").read_bytes(), draft.student()
    rewrite(draft, ONE_PART, OWN, replace=["week1/q1"])
    ant.post(f"{ant.home}/notebook", files={"notebook": ("quiz.ipynb", notebook)})
    assert final_marks(draft) == ("graded", "3")


def test_a_new_answer_takes_the_place_of_those_whose_boxes_have_gone(draft):
    draft.add(TWO_PARTS, entry=ONLINE).issue()
    save(ant := draft.student(), draft.right("ant"))
    old_form = ant.form()
    rewrite(draft, ONE_PART, replace=["week1/q1"])
    save(ant, {"q1": "1"})
    save(ant, {"q1b": "2"}, old_form)  # on a page that was left open
    assert "You answered" not in ant.get(ant.home).words
    assert final_marks(draft) == ("graded", "0")


def test_a_question_that_is_put_back_has_the_answers_that_were_saved_for_it(draft):
    draft.add(OWN, TRIPLE, entry=ONLINE).issue()
    save(ant := draft.student(), draft.right("ant"))
    rewrite(draft, OWN)
    assert "1 of 1 answered" in ant.get(ant.home).words
    ant.hand_in(ant.form())
    undo(draft.week)
    assert final_marks(draft) == ("graded", "2")


def test_an_edit_does_not_hand_in_again_what_was_set_aside(draft):
    draft.add(OWN, entry=f'{ONLINE}; late_penalty = "10%"').issue()
    ant = draft.student()
    ant.hand_in(ant.form() | draft.right("ant"))
    draft.clock.set("2031-01-22 12:00")
    save(ant, {"q1": "1"})
    assert final_marks(draft) == ("graded", "0")
    draft.override(f"-,file:{draft.grade().students['ant'].file},,")
    assert final_marks(draft) == ("graded", "1")
    rewrite(draft, OWN, f"marks = 0; {TRIPLE}")
    assert final_marks(draft) == ("graded", "1")


def test_taking_a_make_up_back_puts_the_earlier_answers_back_in_their_boxes(draft):
    draft.add(OWN, TRIPLE, entry=ONLINE).issue()
    ant, right = draft.student(), draft.right("ant")
    save(ant, {"q1": right["q1"]})
    makeup(draft.root / "week1.toml", draft.week, "ant", due="2031-01-28")
    draft.clock.on(hours=1)
    save(ant, {"q1": "5"})
    undo(draft.week)
    assert draft.marks()["ant"] == ("review", "0")  # what was typed for the make-up is kept too
    draft.clock.on(hours=1)
    save(ant, {"q2": right["q2"]})
    assert final_marks(draft) == ("graded", "2")


def test_a_marker_sees_the_answers_whose_boxes_have_gone(draft):
    draft.add(TWO_PARTS, entry=ONLINE).issue()
    ant, first_key = draft.student(), draft.right("ant")["q1a"]
    ant.hand_in(ant.form() | {"q1a": "about twice that"})
    rewrite(draft, ONE_PART, replace=["week1/q1"])
    tess = draft.staff("Tess")
    page = tess.get(f"{tess.home}/item?student=ant&part=q1").words
    assert "q1a, as first asked: about twice that" in page
    assert "Double it." in page and first_key in page and "Triple" not in page


def test_pages_take_the_other_answers_as_they_were_when_a_question_is_replaced(draft):
    draft.add(TWO_PARTS, OWN, entry=ONLINE).issue()
    ant, tess = draft.student(), draft.staff("Tess")
    ant.hand_in(ant.form() | {"q1a": "5", "q2": "6"})
    rewrite(draft, ONE_PART, OWN, replace=["week1/q1"])
    draft.clock.set("2031-03-01 12:00")
    closed = ant.get(ant.home)
    assert "You answered 5" in closed.words and "You answered 6" not in closed.words and closed.field("was.q2") == "6"
    assert "not been handed in" not in tess.get(f"{tess.home}/student?student=ant").words
