"""Pages that might go to the wrong student, or to nobody: slips in an id, doubled pages and loose sheets."""

import re

import pytest
from PIL import Image, ImageDraw

from grader.operations import repairing
from grader.operations.live import LiveQuiz
from tests.courses import SmallCourse
from tests.grader.scans.exams import CHOICE, as_pdf, print_exam
from tests.grader.scans.test_in_the_app import pictures_in, press


@pytest.fixture
def course(tmp_path, monkeypatch):
    """A course with one choice on paper, whose time is over."""
    course = SmallCourse(tmp_path, monkeypatch)
    course.add(CHOICE, entry='taken = "paper"; due = 2031-01-14', head="versions = 1").issue()
    with course.stack:
        yield course


@pytest.fixture
def master(course):
    return print_exam(course.week, course.root / "paper", "master-A")["Version A"]


def scan(course, *pages):
    return course.marks(as_pdf(course.root / "scans.pdf", pages))


def keep_the_first_of_each(course):
    def kept(cases):
        return repairing.keep_one_of_each(cases.state.scans.scripts.values(), latest=False)

    return LiveQuiz(course.week).record("sort", "Tess", kept)


def test_bubbles_that_fit_an_absent_classmate_give_them_nothing_until_a_person_has_looked(course, master):
    marks = scan(course, master.scanned(1, "ant"), master.scanned(1, "cat"))  # Bee has bubbled Cat's id
    assert (marks["ant"], marks["cat"]) == (("review", "1"), ("review", "1"))
    assert not pictures_in(course.student("cat").get("/quiz/week1/cat/marks"))

    tess = course.staff("Tess")
    ids = tess.get(f"{tess.home}/queue")
    assert "Is each sheet this student's?" in ids.words and tess.get(pictures_in(ids)[0]).status == 200
    ants, _ = re.findall(r'name="script" value="(\w+)"', ids.text)
    ids = tess.post(ids.path, {"script": ants})
    press(tess, tess.get(re.search(r'href="([^"]+)">Give page 1', ids.text)[1]), student="bee")
    assert course.marks() == {"ant": ("graded", "1"), "bee": ("graded", "1"), "cat": ("missing", None)}


def test_keeping_one_of_each_never_drops_the_page_of_a_student_who_gave_a_classmates_id(course, master):
    scan(course, master.scanned(1, "ant"), master.scanned(1, "ant").rotate(180))
    assert keep_the_first_of_each(course) is None
    tess = course.staff("Tess")
    assert len(pictures_in(tess.get(f"{tess.home}/ids"))) == 2


def test_keeping_one_of_each_leaves_copies_whose_bubbles_differ(course):
    sheet = print_exam(course.week, course.root / "paper", named=True)["ant"]
    scan(course, sheet.scanned(1, q1=course.wrong_letter("ant", "q1")), sheet.scanned(1))
    assert keep_the_first_of_each(course) is None


def test_a_loose_sheet_and_the_back_of_a_page_reach_whoever_marks_the_part(course):
    sheet = print_exam(course.week, course.root / "paper", named=True)["ant"]
    loose = Image.new("L", (1000, 1400), 255)
    ImageDraw.Draw(loose).text((100, 100), "Q1: I have changed my mind", 0, font_size=50)
    scan(course, *sheet.all_scanned(), loose)
    tess = course.staff("Tess")
    item = press(tess, tess.get(f"{tess.home}/queue"), student="ant", number="1")
    assert course.marks()["ant"] == ("review", None)
    assert len({re.search(r"page=(\w+)", address)[1] for address in pictures_in(item)}) == 3
