"""What a student types in a browser reaches the server, or else they are shown that it did not."""

import pytest

from grader.operations.live import LiveQuiz
from grader.store.facts import EXTENSION, Decision
from tests.courses import DATES, OWN
from tests.grader.browser.conftest import page as page
from tests.lms.school import wait_until

ONLINE = f'{DATES}; taken = "online"'
HAND_IN = "[value='hand in']"


@pytest.fixture
def device(page):
    """A browser whose tabs share their cookies and storage, and in which no script may fail."""
    context, faults = page.context.browser.new_context(), []
    context.set_default_timeout(30_000)
    context.on("weberror", lambda error: faults.append(error.error))
    yield context
    assert faults == []


def open_tab(device, course, path=None):
    ant, address = course.student(), f"http://127.0.0.1:{course.port}"
    device.add_cookies([{"name": name, "value": value, "url": address} for name, value in ant.cookies.items()])
    tab = device.new_page()
    tab.goto(address + (path or ant.home))
    return tab


def saved(course):
    return {part: answer.text for part, answer in LiveQuiz(course.week).draft("ant").answers.items()}


def type_offline_and_close(device, *typings):
    """Each typing is a tab, a part and a text."""
    device.route("**/*", lambda route: route.abort())
    for tab, part, text in typings:
        tab.fill(f"#{part}", text)
        tab.wait_for_selector(".bar.offline")
    for tab, _, _ in typings:
        tab.evaluate("navigator.sendBeacon = () => false")  # a test's route does not outlive its tab
        tab.close()
    device.unroute("**/*")


def test_an_answer_that_is_typed_just_before_leaving_is_saved(draft, device):
    draft.add(OWN, entry=ONLINE).issue()
    tab = open_tab(device, draft)
    tab.evaluate("window.setTimeout = () => 0")  # so the pause after typing never ends
    tab.fill("#q1", "12")
    tab.click("nav >> text=Home")
    wait_until(lambda: saved(draft) == {"q1": "12"}, 20)


def test_unsent_answers_outlast_another_tab_and_an_old_receipt(draft, device):
    draft.add(OWN, OWN, entry=ONLINE).issue()
    receipt = draft.student().hand_in({"q1": "1"}).path
    type_offline_and_close(device, (open_tab(device, draft), "q1", "5"), (open_tab(device, draft), "q2", "6"))
    tab = open_tab(device, draft, receipt)
    tab.click("text=Back to the quiz")
    tab.wait_for_selector("[data-status]:text-is('Saved')")
    assert saved(draft) == {"q1": "5", "q2": "6"}


@pytest.mark.parametrize("rule", ["", 'late_penalty = "50%"'])
def test_an_answer_that_missed_the_due_date_is_shown_and_counts_only_with_an_extension(draft, device, rule):
    draft.add(OWN, entry=f"{ONLINE}; {rule}").issue()
    draft.student().hand_in({"q1": "1"})
    type_offline_and_close(device, (open_tab(device, draft), "q1", "7777"))
    draft.clock.set("2031-01-20 09:00")
    tab = open_tab(device, draft)
    assert "Q1: 7777" in tab.inner_text("[data-kept]:visible")
    assert tab.input_value("#q1") == "1"
    live = LiveQuiz(draft.week)
    live.decide("Tess", (Decision("ant", EXTENSION, until="2 days"), live.view("ant").tokens[EXTENSION]))
    tab.reload()
    tab.wait_for_selector("[data-status]:text-is('Saved')")
    assert saved(draft) == {"q1": "7777"} and tab.is_hidden("[data-kept]")


def test_a_page_that_was_left_open_does_not_make_work_late(draft, device):
    draft.add(OWN, entry=f'{ONLINE}; late_penalty = "50%"').issue()
    tab = open_tab(device, draft)
    tab.fill("#q1", "1")
    tab.wait_for_selector("[data-status]:text-is('Saved')")
    draft.clock.set("2031-01-20 09:00")
    tab.fill("#q1", "2")
    tab.wait_for_selector("[data-status]:has-text('The due date has passed since')")
    assert saved(draft) == {"q1": "1"}
    tab.reload()
    tab.fill("#q1", "3")
    tab.wait_for_selector("[data-status]:text-is('Saved')")
    assert saved(draft) == {"q1": "3"}


def test_nothing_is_handed_in_before_the_student_has_seen_that_another_page_changed_it(draft, device):
    draft.add(OWN, entry=ONLINE).issue()
    tab, ant = open_tab(device, draft), draft.student()
    ant.post(ant.home, {"q1": "1", "do": "read"})
    tab.evaluate("window.setTimeout = () => 0")
    tab.fill("#q1", "2")
    tab.click(HAND_IN)
    assert "This page had 2" in tab.inner_text("#q1-refused:visible")
    tab.fill("#q1", "3")
    tab.click(HAND_IN)
    tab.wait_for_selector("h1:text('Handed in')")
    assert tab.inner_text("td code") == "3" and tab.evaluate("localStorage.length") == 0


def test_a_part_may_have_a_name_that_means_something_to_a_browser(draft, device):
    names = ("length", "dataset", "elements", "action")
    draft.add(*(f'{OWN}; id = "{name}"' for name in names), entry=ONLINE).issue()
    tab = open_tab(device, draft)
    for name in names:
        tab.fill(f"#{name}", "12")
    tab.wait_for_selector("[data-status]:text-is('Saved')")
    assert saved(draft) == dict.fromkeys(names, "12")


@pytest.mark.parametrize(("key", "first", "status"), [("1250", "1,250", "review"), ("1/8", "0,125", "graded")])
def test_a_comma_in_a_cell_that_may_mark_thousands_never_makes_it_wrong(draft, device, key, first, status):
    draft.add(f'kind = "formula"; text = "Which point?"; answer = "[{key}, 3]"', entry=ONLINE).issue()
    tab = open_tab(device, draft)
    for cell, text in zip(tab.locator(".grid input").all(), (first, "3"), strict=True):
        cell.fill(text)
    tab.click(HAND_IN)
    tab.wait_for_selector("h1:text('Handed in')")
    assert draft.marks()["ant"][0] == status and draft.marks()["ant"][1] in (None, "1")
