"""Each week's starter, and the pages of a student's term, at 390 pixels."""

import pytest

from grader import generate, grade
from grader.demo.answering import filled_in
from grader.issuing.starter import starter_quiz
from grader.operations.live import LiveQuiz
from grader.store.key import parts_of
from problems.topics import TOPICS
from tests.grader.browser.conftest import page as page
from tests.grader.web.tapping import assert_accessible, tap_in
from tests.grader.web.tapping import phone as phone
from tests.grader.web.test_learning import issue_course
from tests.serving import Server, links_of
from tests.support import quiz, rows_of

CODE = 'kind = "centroid"; form = "code"'
CHOICE = 'kind = "choice"; text = "Which is even?"; options = ["one", "two"]; right = 2; shuffle = false'


@pytest.fixture(scope="module")
def starters(tmp_path_factory):
    root = tmp_path_factory.mktemp("starters")
    texts = {f"week{week}": starter_quiz("week", "seed of the tests", week) for week in TOPICS}
    for name, text in (texts | {"other": quiz(CHOICE, CODE, 'kind = "bisector"')}).items():
        (root / "quiz.toml").write_text(text, "utf-8")
        generate(root / "quiz.toml", root / name, count=1)
    with Server(*(root / name for name in (*texts, "other"))) as server:
        server.root = root
        yield server
        assert server.log == ""


@pytest.mark.parametrize("week", TOPICS)
def test_a_starter_is_answered_with_no_bracket_for_the_marks_of_a_notebook(starters, phone, week, tmp_path):
    """Every third part that has a named mistake gets that mistake."""
    folder = starters.root / f"week{week}"
    parts, texts = parts_of(LiveQuiz(folder).questions("s001")), {}
    phone.goto(links_of(folder)["s001"])
    for position, (name, part) in enumerate(parts.items()):
        mistakes = [answer for _, answer in part.mistakes if "None" not in str(answer)]
        stored = mistakes[0] if mistakes and position % 3 == 1 else part.answer
        tap_in(phone, name, part, stored)
        texts[name] = part.asked.typed(part.asked.load(stored))
    assert_accessible(phone)
    phone.click("[value='hand in']")
    phone.wait_for_selector("h1:text('Handed in')")

    (tmp_path / "quiz.toml").write_text(starter_quiz("week", "seed of the tests", week), "utf-8")
    generate(tmp_path / "quiz.toml", tmp_path / "week", count=1)
    (tmp_path / "s001.ipynb").write_bytes(filled_in((tmp_path / "week/notebooks/s001.ipynb").read_bytes(), texts))
    by_notebook = grade(tmp_path / "week", tmp_path / "s001.ipynb", feedback=False).students["s001"]
    by_phone = LiveQuiz(folder).view("s001").result
    assert by_phone.status == "graded" and by_phone.marks == by_notebook.marks and "1" in by_phone.marks


def test_the_code_box_indents_and_can_be_left_and_save_keeps_the_place(starters, phone):
    phone.goto(links_of(starters.root / "other")["s001"])
    phone.click(".worded label:has-text('two')")
    assert phone.input_value("#q1") == "B"
    phone.fill("#q2", "if a:")
    for key in ("Enter", "b", "Enter", "Tab", "c", "Shift+Tab", "Shift+Tab", "Escape", "Tab"):
        phone.keyboard.press(key)
    assert phone.input_value("#q2") == "if a:\n    b\nc"
    assert phone.evaluate("document.activeElement.id") != "q2"
    for key in ("Shift+Tab", "Shift+Tab"):  # someone who only passes through changes nothing
        phone.keyboard.press(key)
    assert phone.input_value("#q2") == "if a:\n    b\nc" and phone.evaluate("document.activeElement.id") != "q2"

    phone.goto(links_of(starters.root / "week3")["s001"])
    phone.evaluate("scrollTo(0, 900)")
    with phone.expect_navigation():
        phone.dispatch_event("[value=save]", "click")  # a click by the mouse would scroll first
    phone.wait_for_load_state()
    assert abs(phone.evaluate("scrollY") - 900) < 5


def test_axe_finds_nothing_on_the_pages_of_a_term(phone, tmp_path):
    folder = issue_course(tmp_path)
    with Server(folder) as server:
        phone.goto(links_of(folder)["s001"])
        phone.goto(rows_of(folder / "staff-links.csv")[0]["link"])
        for path in ("/", "/quiz/past/s001/marks", "/practice", "/practice/next?retry=past", "/staff/difficulties"):
            assert phone.goto(server.address + path).ok
            assert_accessible(phone)
