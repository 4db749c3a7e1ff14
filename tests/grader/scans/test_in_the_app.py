"""A paper exam in the web app: scans in, repairs, handwriting in the queue, and each student's own pages."""

import re
from html import unescape

import pytest
from PIL import ImageDraw

from grader import generate
from tests.grader.scans.exams import CHOICE, NUMBER, WRITTEN, as_pdf, print_exam
from tests.serving import Server
from tests.support import quiz, rows_of

COURSE = """name = "ml"
seed = "seed of the tests"
timezone = "UTC"
roster = "roster.csv"
staff = [{ name = "Sample Lead", role = "instructor" }, { name = "Sample TA", role = "ta", sections = ["A"] }]
quiz = [{ file = "exam.toml", taken = "paper" }]
"""
HOME = "/staff/quiz/week3"


def pictures_in(page):
    return [unescape(address) for address in re.findall(r'<img[^>]* src="(/[^"]*)"', page.text)]


def press(client, page, key=None, **fields):
    """Send the page's form by one of its keys, or by Enter."""
    if key:
        name, value = re.search(rf'name="(\w+)" value="([^"]*)"[^>]* data-key="{key}"', page.text).groups()
        fields[name] = unescape(value)
    return client.post(page.path, {"token": page.field("token")} | fields)


def finished(client, page):
    while "data-running" in page.text:
        page = client.get(page.path)
    return page


def next_item(client):
    return finished(client, client.get(f"{HOME}/queue"))


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("paper-course")
    (root / "course.toml").write_text(COURSE)
    (root / "exam.toml").write_text(quiz(CHOICE, NUMBER, WRITTEN))
    (root / "roster.csv").write_text("id,Section\ns001,A\ns002,A\ns003,B\n")
    generate(root / "course.toml", root / "ml")
    sheets = print_exam(root / "ml/week3", root / "paper")
    with Server(root / "ml") as server:
        links = {
            row.get("name") or row["student"]: row["link"]
            for path in (root / "ml").glob("*links.csv")
            for row in rows_of(path)
        }
        yield root, sheets, {name: server.client().open(link) for name, link in links.items()}
        assert server.log == ""


def test_each_section_has_a_bundle(course):
    assert {path.name for path in (course[0] / "paper").glob("*.pdf")} == {"quiz.pdf", "section-A.pdf", "section-B.pdf"}


def test_an_exam_goes_from_scans_to_students(course):
    root, sheets, clients = course
    lead, ta = clients["Sample Lead"], clients["Sample TA"]
    torn = sheets["s003"].scanned(1)
    for top in (0, torn.height - 110):
        ImageDraw.Draw(torn).rectangle((0, top, torn.width, top + 110), 255)
    pages = [sheets["s001"].scanned(1, events={"q1": "faint"}), sheets["s002"].scanned(1), torn]
    scans = as_pdf(root / "scans.pdf", [*pages, sheets["s002"].scanned(1, q2="7")])
    done = finished(lead, lead.post(f"{HOME}/grade", files={"files": ("scans.pdf", scans.read_bytes())}))
    assert "Read 4 new scanned pages" in done.words

    # The page with no codes comes first, and the doubled one is settled from the list.
    stray = next_item(lead)
    assert "Whose page is this?" in stray.words and ta.get(pictures_in(stray)[0]).status == 403
    assert "with boxes are 1" in press(lead, stray, student="s003", number="2").words
    press(lead, stray, student="s003", number="1")
    assert press(lead, stray, "x").status == 409
    listed = lead.get(f"{HOME}/scans")
    assert "s002, page 1: upload/scans.pdf, page 2 and upload/scans.pdf, page 4" in listed.words
    assert "more than once" not in press(lead, listed, do="keep the first").words

    # One part for the whole class, with the next picture on its way.
    item = next_item(lead)
    assert "Q1 · s001" in item.words and "faint" in item.words
    ahead = pictures_in(item)[0]
    item = press(lead, item, "f")
    assert "Q1 · s003" in item.words and ahead in pictures_in(item)[1:] and ta.get(ahead).status == 403
    assert lead.get(ahead).headers["content-type"] == "image/jpeg"
    item = press(lead, item, "b")
    item = press(lead, item, "1")
    assert "Q2 · s002" in item.words and "Could not be read" in press(lead, item, transcript="1 +* 2").words
    item = press(lead, item, transcript=sheets["s002"].parts["q2"].text)
    item = press(lead, item, "n")
    item = press(lead, item, tick=re.search(r'name="tick" value="(\w+)"', item.text)[1])
    press(lead, press(lead, item, "f"), "b")
    next_item(lead)
    grades = [list(row.values())[2:] for row in rows_of(root / "ml/week3/results/grades.csv")]
    assert grades == [
        ["graded", "2", "4", "1", "0", "1"],
        ["graded", "4", "4", "1", "1", "2"],
        ["graded", "0", "4", "0", "0", "0"],
    ]

    # A student sees their pages with their feedback, and at no other time and nobody else's.
    digest = re.search(r"page=(\w+)", ahead)[1]
    assert clients["s003"].get(f"/quiz/week3/s003/page/{digest}").status == 404
    finished(lead, lead.post(f"{HOME}/grade", {"solutions": "release"}))
    (own,) = pictures_in(clients["s003"].get("/quiz/week3/s003/marks"))
    assert own.endswith(digest) and clients["s003"].get(own).headers["content-type"] == "image/jpeg"
    other = clients["s001"]
    assert [other.get(path).status for path in (own, own.replace("s003", "s001"), ahead)] == [403, 404, 403]
    feedback = other.get("/quiz/week3/s001/marks").words
    assert (
        "Likely mistake: doubled" in feedback and "Your answer is on your sheet" in feedback and "queue" not in feedback
    )
