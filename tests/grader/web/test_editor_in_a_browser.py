import re
import tomllib

import pytest

from grader import grade
from tests.editing import new_course, staff_link
from tests.grader.browser.conftest import page as page
from tests.grader.web.test_in_a_browser import audit
from tests.serving import Server, links_of


@pytest.fixture
def served(tmp_path, page):
    """A course with no quizzes, whose instructor is on the editor's first page."""
    folder, faults = new_course(tmp_path / "course", {}), []
    page.set_default_timeout(30_000)
    page.set_viewport_size({"width": 1440, "height": 900})
    page.on("pageerror", lambda error: faults.append(error))
    with Server(folder) as server:
        page.goto(staff_link(folder, "instructor"))
        page.get_by_role("link", name="Editor").click()
        yield folder
        assert (faults, server.log) == ([], "")


def start(page, title):
    page.get_by_label("Title").fill(title)
    page.get_by_role("button", name="Start it").click()


def add(page, offer, search=""):
    if search:
        page.get_by_role("searchbox").fill(search)
        page.wait_for_selector("legend:text('Built in')")
    page.get_by_text(offer, exact=True).first.click()
    page.get_by_role("button", name="Add to the quiz").click()
    page.wait_for_selector("[data-editing]")
    page.wait_for_selector("[data-key-box]")


def test_a_quiz_of_two_built_in_and_two_own_questions_is_built_issued_and_answered(served, page):
    audit(page)
    start(page, "Clustering again")
    page.wait_for_selector("[data-key-box]")
    audit(page)
    add(page, "Assigning points to centroids", search="k-means")
    page.get_by_label("How many points (n)").fill("7")
    page.wait_for_selector(".example :text('7 points')")

    page.get_by_role("link", name="Add a question").click()
    add(page, "Centroids and the objective")
    page.get_by_label("Part 2").select_option("objective")
    page.wait_for_selector(".example :text('Q2b')")
    audit(page)

    page.get_by_role("link", name="Add a question").click()
    add(page, "A calculation")
    page.get_by_label("Question", exact=True).fill("A cluster holds {{ h }}, {{ t }} and {{ c }}. Find its mean.")
    page.wait_for_selector("[data-place='set.text'] .fault:has-text(\"'c' is undefined\")")
    audit(page)
    page.get_by_label("Name 3").fill("c")
    page.get_by_label("Values 3").fill("10, 20")
    page.get_by_label("Answer", exact=True).fill("(h + t + c)/3")
    page.wait_for_selector("[data-spread]:not([inert]) :text('Copying would earn')")
    assert page.locator(".fault").count() == 0

    page.get_by_role("link", name="Add a question").click()
    add(page, "Multiple choice")
    page.get_by_label("Option 4").fill("A bug")
    page.locator(".example label", has_text="A bug").click()
    page.wait_for_selector(".example .said.wrong")
    page.get_by_label("Right 4").check()
    page.wait_for_selector(".example .said.right")
    page.drag_and_drop(".outline li:nth-child(4) a", ".outline li:nth-child(1) a")
    page.wait_for_selector(".outline li:nth-child(1) [aria-current]")
    page.wait_for_selector(":text('5 marks in all')")

    page.get_by_role("link", name="Set dates and issue").click()
    page.get_by_label("Due").fill("2091-03-04T17:00")
    page.get_by_role("button", name="Review").click()
    page.wait_for_selector(":text('A new quiz of 4 questions and 5 marks')")
    audit(page)
    page.get_by_role("button", name="Issue").click()
    page.wait_for_selector("h1:text('Issued')")
    written = tomllib.loads((served.parent / "clustering-again.toml").read_text())["question"]
    assert [question["kind"] for question in written] == ["choice", "assign", "centroid", "formula"]

    page.goto(links_of(served)["s001"])
    page.get_by_role("link", name="Clustering again").first.click()
    held = page.locator("p", has_text="A cluster holds").inner_text().split("holds")[1].split(".")[0]
    page.fill("#q4", f"({held.replace(',', ' +').replace('and', '+')})/3")
    letter = re.search(r"([A-D])\W+A bug", page.inner_text("main"))[1]
    page.check(f"[type=radio][value={letter}]")
    page.click("[value='hand in']")
    page.wait_for_selector("h1:text('Handed in')")
    assert grade(served / "clustering-again").students["s001"].total == "2"


def test_on_a_phone_a_refused_save_leaves_what_was_typed_on_the_page(served, page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.emulate_media(color_scheme="dark")
    start(page, "Short")
    add(page, "A calculation with matrices")
    audit(page)
    path = served.parent / "short.toml"
    path.write_text(newer := path.read_text() + "# by a colleague\n")
    page.get_by_label("Answer", exact=True).fill("det(X.T @ X)")
    page.get_by_role("button", name="Save").click()
    page.wait_for_selector("[data-status]:has-text('has been changed since')")
    assert page.get_by_label("Answer", exact=True).input_value() == "det(X.T @ X)"
    assert path.read_text() == newer
