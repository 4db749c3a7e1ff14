"""A mark that a person gave is read as they meant it, and goes back to a person when its grounds change."""

import pytest
from openpyxl import Workbook

from grader import InputError
from tests.courses import DATES, OWN, WRITTEN
from tests.serving import decide

ONLINE = f'{DATES}; taken = "online"'
CLOSED = "2031-01-21 12:00"
TRIPLED = f'{OWN}; mistakes = {{ tripled = {{ answer = "3*a", text = "You tripled it." }} }}'
VIVA = '\n[[outside]]\nname = "viva"\nfile = "{file}"\nout_of = 20\n[grading]\ntotal = "viva"\n'


def item(ta, student, part="q1"):
    return ta.get(f"{ta.home}/item?student={student}&part={part}")


def a_of(course, student):
    return int(course.right(student)["q1"]) // 2


def with_viva(course, file):
    course.file.write_text(course.file.read_text() + VIVA.format(file=file))
    course.issue()
    return course.term()["ant"]["viva"]


def test_an_outside_mark_may_say_what_it_is_out_of(course):
    (course.root / "viva.csv").write_text("id,marks\nant,18 / 20\n")
    assert with_viva(course, "viva.csv") == "90"
    (course.root / "viva.csv").write_text("id,marks\nant,15/25\n")
    with pytest.raises(InputError, match="is not out of 20"):
        course.term()


@pytest.mark.parametrize("number_format", ["0%", "0.0%", '0.0" %"'])
def test_a_cell_that_shows_a_percentage_is_not_taken_for_marks(course, number_format):
    book = Workbook()
    book.active.append(["id", "marks"])
    book.active.append(["ant", 0.9])
    book.active["B2"].number_format = number_format
    book.save(course.root / "viva.xlsx")
    if '"' in number_format:  # the sign is only text, so the cell shows 0.9
        assert with_viva(course, "viva.xlsx") == "4.5"
    else:
        with pytest.raises(InputError, match='"90%" are not one number'):
            with_viva(course, "viva.xlsx")


def test_marks_that_may_be_out_of_the_parts_worth_are_asked_about(draft):
    draft.add(f"{OWN}; marks = 4", entry=ONLINE).issue()
    draft.student("ant").hand_in({"q1": "1"})
    draft.override("ant,q1,3/4,")
    with pytest.raises(InputError, match=r"may mean 3 marks or 0\.75"):
        draft.grade()
    ta = draft.staff("Tess")
    assert "may mean 3 marks" in decide(ta, item(ta, "ant"), marks="3/4").words
    draft.override("ant,q1,1/3,")
    assert draft.marks()["ant"] == ("graded", "1/3")


def test_a_kept_mark_follows_later_credit_and_a_given_one_goes_to_review(draft):
    draft.add(TRIPLED, entry=ONLINE).issue()
    for student in ("ant", "bee", "cat"):
        draft.student(student).hand_in({"q1": str(3 * a_of(draft, student))})
    draft.clock.set(CLOSED)
    ant, ta = draft.student("ant"), draft.staff("Tess")
    ant.post(f"{ant.home}/marks", {"part": "q1", "reason": "Please look."})
    decide(ta, item(ta, "ant"), give="keep", comment="It is not right.")
    decide(ta, item(ta, "bee"), marks="0.25")
    assert not draft.grade().results.appeals
    draft.edit("mistakes =", "credit = { tripled = 0.5 }\nmistakes =")
    assert draft.marks() == {"ant": ("graded", "1/2"), "bee": ("review", "1/4"), "cat": ("graded", "1/2")}


def test_an_answer_that_a_person_read_goes_back_to_them_when_the_key_is_corrected(draft):
    draft.add(OWN, entry=ONLINE).issue()
    draft.student("ant").hand_in({"q1": f"it is {4 * a_of(draft, 'ant')} I think"})
    ta = draft.staff("Tess")
    decide(ta, item(ta, "ant"), give="none")
    assert draft.marks()["ant"] == ("graded", "0")
    draft.edit("2*a", "4*a")
    assert draft.marks()["ant"][0] == "review"


def test_a_wrong_part_that_follows_an_unread_one_goes_to_a_person(draft):
    draft.add('kind = "centroid"; ask = ["centroids", "objective"]', entry=ONLINE).issue()
    draft.student("ant").hand_in({"q1a": "see my paper", "q1b": "123456"})
    draft.student("bee").hand_in(draft.right("bee") | {"q1a": "see my paper"})
    students = draft.grade().students
    assert "given their own answer to q1a" in students["ant"].parts["q1b"].review.reason
    assert students["bee"].parts["q1b"].review is None


def test_a_new_comment_in_a_row_does_not_reverse_a_later_decision(draft):
    draft.add(WRITTEN, entry=ONLINE).issue()
    draft.student("bee").hand_in({"q1": "An essay."})
    draft.override("bee,q1,2,Neet")
    draft.grade()
    ta = draft.staff("Tess")
    decide(ta, item(ta, "bee"), marks="4")
    draft.override("bee,q1,2,Neat")
    assert draft.marks()["bee"] == ("graded", "4")
    draft.override("bee,q1,3,Neat")
    assert draft.marks()["bee"] == ("graded", "3")


def test_a_row_that_quotes_an_earlier_answer_does_not_mark_the_newer_one(draft):
    draft.add(WRITTEN, entry=ONLINE).issue()
    for essay in ("Poor.", "A much better essay."):
        draft.student("ant").hand_in({"q1": essay})
        draft.grade()
        draft.clock.on(hours=1)
    (draft.week / "overrides.csv").write_text("student,part,answer,marks\nant,q1,Poor.,1\n")
    with pytest.raises(InputError, match="not the one that counts now"):
        draft.grade()
    (draft.week / "overrides.csv").write_text("student,part,answer,marks\nant,q1,A much better essay.,4\n")
    assert draft.marks()["ant"] == ("graded", "4")


def test_a_release_names_those_who_can_still_answer(course):
    course.student("ant").hand_in(course.right("ant"))
    course.override("bee,extension,7 days,")
    assert "does not end the extension or make-up of bee" in " ".join(course.grade(withhold=False).notices)
