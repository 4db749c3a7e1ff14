"""Pages that might go to the wrong student, or to nobody: slips in an id, doubled pages and loose sheets."""

import re

import pytest
from PIL import Image, ImageDraw

from grader import InputError, history, undo
from grader.operations import repairing
from grader.operations.live import LiveQuiz
from tests.courses import OWN
from tests.grader.scans.exams import CHOICE, as_pdf, print_exam
from tests.grader.scans.test_in_the_app import pictures_in, press

ON_PAPER = 'taken = "paper"; due = 2031-01-14'  # which has passed


@pytest.fixture
def course(draft):
    """A course whose one quiz is a choice, on paper."""
    draft.add(CHOICE, entry=ON_PAPER, head="versions = 1").issue()
    return draft


@pytest.fixture
def master(course):
    return print_exam(course.week, course.root / "paper", "master-A")["Version A"]


def scan(course, *pages):
    return course.marks(as_pdf(course.root / "scans.pdf", pages))


def keep_one_of_each(course, latest=False):
    def kept(cases):
        return repairing.keep_one_of_each(cases.state.scans.scripts.values(), latest)

    return LiveQuiz(course.week).record("sort", "Tess", kept)


def test_bubbles_that_fit_an_absent_classmate_give_them_nothing_until_a_person_has_looked(course, master):
    marks = scan(course, master.scanned(1, "ant"), master.scanned(1, "cat"))  # Bee has bubbled Cat's id
    assert (marks["ant"], marks["cat"]) == (("review", "1"), ("review", "1"))
    assert course.term()["bee"]["week1"] == ""  # and not 0
    assert not pictures_in(course.student("cat").get("/quiz/week1/cat/marks"))

    tess = course.staff("Tess")
    ids = tess.get(f"{tess.home}/queue")
    assert "Is each sheet this student's?" in ids.words and tess.get(pictures_in(ids)[0]).status == 200
    assert len(pictures_in(ids)) == 2
    ants, _ = re.findall(r'name="script" value="(\w+)"', ids.text)
    ids = tess.post(ids.path, {"script": ants})
    press(tess, tess.get(re.search(r'href="([^"]+)">Give page 1', ids.text)[1]), student="bee")
    assert course.marks() == {"ant": ("graded", "1"), "bee": ("graded", "1"), "cat": ("missing", None)}


def test_a_student_sees_nothing_of_a_sheet_until_its_id_is_checked(course, master):
    scan(course, master.scanned(1, "cat"))
    cat, sheet = course.student("cat"), course.grade().students["cat"].attempt

    def is_shown():
        marks, receipt = (cat.get(f"/quiz/week1/cat/{page}") for page in ("marks", f"receipt/{sheet}"))
        feedback = LiveQuiz(course.week).feedback("cat")
        return ["Q1" in marks.words, receipt.status == 200, feedback is not None, "100%" in cat.get("/").words]

    assert not any(is_shown())
    course.override("cat,checked,,")
    course.marks()
    assert all(is_shown())


def test_keeping_one_of_each_never_drops_the_page_of_a_student_who_gave_a_classmates_id(course, master):
    scan(course, master.scanned(1, "ant"), master.scanned(1, "ant").rotate(180))
    assert keep_one_of_each(course) is None
    tess = course.staff("Tess")
    assert len(pictures_in(tess.get(f"{tess.home}/ids"))) == 2


def test_keeping_one_of_each_leaves_copies_whose_bubbles_differ(course):
    sheet = print_exam(course.week, course.root / "paper", named=True)["ant"]
    scan(course, sheet.scanned(1, q1=course.wrong_letter("ant", "q1")), sheet.scanned(1))
    assert keep_one_of_each(course) is None


def test_a_loose_sheet_and_the_back_of_a_page_reach_whoever_marks_the_part(course):
    sheet = print_exam(course.week, course.root / "paper", named=True)["ant"]
    loose = Image.new("L", (1000, 1400), 255)
    ImageDraw.Draw(loose).text((100, 100), "Q1: I have changed my mind", 0, font_size=50)
    scan(course, *sheet.all_scanned(), loose)
    tess = course.staff("Tess")
    item = press(tess, tess.get(f"{tess.home}/queue"), student="ant", number="1")
    assert course.marks()["ant"] == ("review", None)
    assert len({re.search(r"page=(\w+)", address)[1] for address in pictures_in(item)}) == 3


def test_a_sheet_that_a_row_gives_to_a_classmate_is_marked_against_its_own_data(draft):
    draft.add(OWN, entry=ON_PAPER).issue()
    sheet = print_exam(draft.week, draft.root / "paper", bubbles=True)["ant"]
    scan(draft, sheet.scanned(1))
    draft.override(f"bee,file:ant's sheet {sheet.printed.sheet.code},,")
    assert draft.marks()["bee"] == ("graded", "1")
    assert scan(draft, sheet.scanned(2))["ant"][0] == "review" and "was given to bee" in draft.reasons()


def test_the_queue_shows_the_sheet_of_a_student_who_has_left_and_gives_it_to_whoever_used_it(draft):
    draft.add(OWN, entry=ON_PAPER).issue()
    sheet = print_exam(draft.week, draft.root / "paper", bubbles=True)["cat"]
    draft.edit("cat,Sample Cat", "dog,Sample Dog", "roster.csv")
    scan(draft, sheet.scanned(1))
    tess = draft.staff("Tess")
    page = tess.get(f"{tess.home}/queue")
    assert "cat is no longer in the class" in page.words
    press(tess, page, student="dog")
    assert draft.marks()["dog"] == ("graded", "1")


def test_a_page_with_no_codes_is_never_taken_for_the_latest_of_several_printings(draft):
    draft.add(OWN, entry=ON_PAPER).issue()
    first = print_exam(draft.week, draft.root / "paper")["ant"]
    draft.edit("1000..9999", "100..999")
    print_exam(draft.week, draft.root / "paper")
    scan(draft, first.scanned(1).crop((0, 120, 1040, 1300)))
    with LiveQuiz(draft.week).reading() as cases, pytest.raises(InputError, match="Choose the sheet"):
        repairing.give(cases, *cases.state.scans.strays(), "ant", 1)


def test_a_sheet_that_someone_else_used_stays_theirs_when_the_pile_is_scanned_again(course):
    page = print_exam(course.week, course.root / "paper", named=True)["ant"].scanned(1)
    scan(course, page)
    LiveQuiz(course.week).record(
        "sort", "Tess", lambda cases: repairing.give(cases, *cases.state.scans.pages.values(), "bee")
    )
    giving = history(course.week).entries[-1].change.number
    marks = scan(course, page.rotate(180))
    assert (marks["ant"], marks["bee"]) == (("missing", None), ("graded", "1"))
    keep_one_of_each(course, latest=True)
    assert course.marks() == marks
    undo(course.week, author="Tess")
    undo(course.week, change=giving)
    assert (course.marks()["ant"], course.marks()["bee"]) == (("graded", "1"), ("missing", None))


def test_a_damaged_file_is_listed_though_an_earlier_one_of_its_name_was_set_aside(course, master):
    scans = course.root / "scans.pdf"
    scans.write_bytes(b"%PDF-1.4 cut off")
    course.grade(scans)
    LiveQuiz(course.week).record("sort", "Tess", lambda cases: repairing.set_aside(cases.state.scans.strays()))
    assert not course.grade(scans).results.unidentified
    scans.write_bytes(b"%PDF-1.4 another pile, cut off too")
    assert course.grade(scans).results.unidentified


def test_a_sheet_has_no_feedback_page_until_its_id_is_checked(course, master):
    page = course.week / "results/feedback/cat.html"
    course.grade(as_pdf(course.root / "scans.pdf", [master.scanned(1, "cat")]), feedback=True)
    assert not page.exists()
    course.override("cat,checked,,")
    course.grade(feedback=True)
    assert page.exists()


def test_an_unread_sheet_bars_answering_online_only_once_a_person_finds_an_answer_on_it(draft):
    draft.add(OWN).issue()
    sheets = print_exam(draft.week, draft.root / "paper")
    scan(draft, sheets["ant"].scanned(1, q1=""), sheets["bee"].scanned(1))
    draft.override("ant,q1,0,", "bee,q1,1,")
    draft.grade()
    assert [LiveQuiz(draft.week).access(student).may_type for student in ("ant", "bee")] == [True, False]


def test_a_keyed_in_spare_is_marked_against_its_own_data_or_else_goes_to_review(draft):
    draft.add(OWN, OWN.replace("Double", "Halve").replace("2*a", "a/2"), entry=ON_PAPER).issue()
    spares = print_exam(draft.week, draft.root / "paper", "spares", spares=2).values()
    codes = [spare.printed.sheet.variant for spare in spares]
    ants, bees = ({name: part.text for name, part in spare.parts.items()} for spare in spares)
    marks = draft.marks(draft.table(("ant", ants | {"variant": codes[0]}), ("bee", bees)))
    assert (marks["ant"], marks["bee"]) == (("graded", "2"), ("review", "0"))
    assert f"fit the spare {codes[1]}" in draft.reasons()
