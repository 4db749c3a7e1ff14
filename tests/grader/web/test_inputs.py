"""The controls for each answer type, and Practice and "Your data" in a browser."""

import pytest

from grader.store.key import questions_of
from grader.student.coaching import fresh
from grader.web import exercises
from grader.web.inputs import input_for
from grader.web.papers import posed
from problems.topics import kind_named, kinds_of
from tests.grader.browser.conftest import page as page
from tests.grader.web.tapping import assert_accessible, tap_in
from tests.grader.web.tapping import phone as phone
from tests.serving import Server


@pytest.fixture(scope="module")
def server():
    with Server() as started:
        yield started
        assert started.log == ""


def open_question(page, server, week, kind, ask):
    """Open a practice question, and return its one part."""
    page.goto(f"{server.address}/practice/question?week={week}&kind={kind}&ask={ask}&number=1")
    drawn = exercises.drawn(exercises.Pick(kind, ask, week, "medium", 1))
    return questions_of(drawn.question)["answer"].parts["answer"]


def test_no_control_depends_on_the_answer():
    for kind in kinds_of("1-12"):
        _, wording = fresh(kind, next(iter(kind_named(kind).asks)), 0)
        part, situation = wording.question.parts["answer"], wording.situation()
        assert input_for("q", part, situation) == input_for("q", part.without_answers(), situation)


@pytest.mark.parametrize(
    ("kind", "ask", "is_tappable"),
    [("svm", "pictured", True), ("proxy", "best", True), ("score-figure", "order", False), ("knn", "label", False)],
)
def test_a_figure_is_tapped_only_where_its_points_are_what_is_asked(kind, ask, is_tappable):
    question = posed("answer", fresh(kind, ask, 0)[1])
    (box,) = question.boxes
    assert (bool(box.input.figure), "<svg" not in question.situation + box.prompt) == (is_tappable, is_tappable)


@pytest.mark.parametrize(
    ("week", "kind", "ask"),
    [
        (3, "concept", "true"),
        (3, "assign", "labels"),
        (3, "centroid", "centroids"),
        (3, "voronoi", "cell"),
        (3, "new-point", "label"),
        (7, "linear-classifier", "labels"),
        (12, "network", "updated"),
    ],
)
def test_each_type_is_answered_with_no_bracket_and_is_shown_again(server, phone, week, kind, ask):
    tap_in(phone, "answer", open_question(phone, server, week, kind, ask))
    controls = "[...document.querySelectorAll('.answer input')].map(input => [input.value, input.checked])"
    before = phone.evaluate(controls)
    phone.click("[value=check]")
    phone.wait_for_selector("#answer-said.right")
    phone.wait_for_load_state()
    assert [(text.strip(), checked) for text, checked in phone.evaluate(controls)] == list(map(tuple, before))
    assert_accessible(phone)


def test_a_tap_on_a_point_changes_its_cluster_and_typing_moves_the_buttons(server, phone):
    open_question(phone, server, 3, "assign", "labels")
    phone.locator(".tappable").scroll_into_view_if_needed()
    for point in (0, 1, 1):
        place = phone.locator(".tappable > span").nth(point).bounding_box()
        phone.mouse.click(place["x"] + 12, place["y"] + 12)
    assert phone.input_value("#answer").startswith("[1, 2, ?,")
    count = phone.locator(".label-rows .picks").count()
    phone.fill("#answer", ", ".join(["2"] * count))
    assert phone.locator(".label-rows [value='2']:checked").count() == count
    phone.fill("#answer", ", ".join(["0"] + ["1"] * (count - 1)))  # it is read with 1 added to each
    assert phone.locator(".label-rows :checked").count() == 0


def test_a_choice_can_be_cleared_and_none_is_not_blank(server, phone):
    open_question(phone, server, 3, "concept", "true")
    phone.click(".worded label:nth-child(2)")
    assert phone.input_value("#answer") == "{2}"
    phone.click("text=Nothing applies")
    assert phone.input_value("#answer") == "{}"
    phone.click("[data-clear]")
    assert (phone.input_value("#answer"), phone.locator(".answer :checked").count()) == ("", 0)


def test_the_keys_type_a_root_and_a_decimal_comma_stays_in_its_cell(server, phone):
    open_question(phone, server, 3, "bisector", "midpoint")
    phone.locator(".grid input").first.fill("0,5")
    phone.keyboard.press("Enter")
    phone.click("[aria-label='square root']")
    phone.keyboard.type("2")
    phone.click("[aria-label='close the bracket']")
    phone.click("[aria-label=over]")
    phone.keyboard.type("2")
    assert phone.input_value("#answer") == "[0.5, sqrt(2)/2]"


def test_a_hint_keeps_the_verdict_in_view_and_back_works(server, phone):
    open_question(phone, server, 3, "centroid", "objective")
    phone.fill("#answer", "-1")
    phone.click("[value=check]")
    assert 0 < phone.wait_for_selector("#answer-said.wrong").bounding_box()["y"] < 800
    phone.click("[value=hint]")
    phone.wait_for_selector("#hint")
    assert phone.is_visible("#answer-said.wrong")
    phone.go_back()
    phone.wait_for_selector("[value=hint]")
    assert phone.input_value("#answer") == "-1"


def test_your_data_is_searched_pasted_and_shown_as_read(server, phone):
    phone.goto(f"{server.address}/solve")
    phone.fill("[type=search]", "ID3")
    phone.keyboard.press("Enter")
    phone.wait_for_selector("text=Found for")
    assert_accessible(phone)
    phone.click(".listing a")
    sheet = "Sky\tWind\tPlay\nsun\t3\tyes\nsun\t9\tno\nrain\t2\tno\n\t4\tno"
    phone.fill("#given-points", sheet)
    phone.check("[name=labelled]")
    phone.click("text=Show the working")
    assert "row 4 has an empty cell" in phone.inner_text("#given-points-said.wrong")
    assert phone.input_value("#given-points") == sheet
    assert_accessible(phone)
    phone.fill("#given-points", sheet.replace("\n\t", "\nrain\t"))
    phone.click("text=Show the working")
    phone.wait_for_selector("#outcome svg")
    assert "4 points with 2 values each" in phone.inner_text("#given-points-said")
    assert_accessible(phone)
    phone.click("text=Empty all the boxes")
    phone.go_back()
    phone.wait_for_selector("#outcome svg")
