import pytest

from tests.grader.browser.conftest import page as page
from tests.serving import links_of

SCREENS = {"phone": (390, "dark"), "desktop": (1200, "light")}


@pytest.fixture(params=list(SCREENS))
def screen(page, course, request):
    """A page on which no script may fail, and which asks nothing of another host."""
    width, scheme = SCREENS[request.param]
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=scheme)
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda each: each.url.startswith((course.address, "data:")) or faults.append(each.url))
    yield page
    assert faults == []


def audit(page):
    axe = pytest.importorskip("axe_playwright_python.sync_playwright").Axe()
    page.evaluate("document.fonts.ready")
    found = axe.run(page).response["violations"]
    assert [(each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] in ("serious", "critical")] == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def tab_to(page, selector):
    for _ in range(80):
        if page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"The keyboard cannot reach {selector}.")


def press(page, key):
    """One that leads to another page."""
    with page.expect_navigation():
        page.keyboard.press(key)
    page.wait_for_selector("h1:not([data-running])")
    page.wait_for_load_state()


def test_by_keyboard_from_the_answer_through_the_queue_to_the_marks(course, served, screen):
    page, link = screen, links_of(served.folder)["s001"]
    page.goto(link)
    tab_to(page, "#q1")
    for text in (served.texts("s001") | {"q3": "see my paper", "q4": "see my paper"}).values():
        page.keyboard.insert_text(text)
        page.keyboard.press("Enter")
    page.wait_for_selector("#q1-said.read")
    page.wait_for_selector("#q4-said.unreadable")
    assert page.locator(".bar").bounding_box()["height"] < 100
    audit(page)
    tab_to(page, "[value='hand in']")
    press(page, "Enter")
    assert page.inner_text("h1") == "Handed in"

    page.goto(course.staff_link)
    tab_to(page, "#name")
    page.keyboard.type("Tess")
    press(page, "Enter")
    page.goto(f"{course.address}/staff/quiz/{served.folder.name}")
    page.wait_for_selector("[data-key=q]")
    audit(page)
    press(page, "q")
    audit(page)
    press(page, "f")
    page.keyboard.type("cNot far off, fine.")  # letters in a box are no commands
    page.keyboard.press("Escape")
    page.keyboard.type("m1/2")
    press(page, "Enter")
    assert page.inner_text("h1") == "The queue is empty"

    served.grade(withhold=False)
    page.goto(link)
    tab_to(page, "nav [href$=marks]")
    press(page, "Enter")
    assert all(each in page.inner_text("main") for each in ("5.5 of 6 marks", "Not far off, fine."))
    audit(page)


def test_practice_by_keyboard(course, screen):
    screen.goto(f"{course.address}/practice")
    tab_to(screen, "h2 [href$='week=1']")
    press(screen, "Enter")
    tab_to(screen, "[value=solution]")
    press(screen, "Enter")
    assert "Worked solution" in screen.inner_text("main")
    audit(screen)


def test_a_dropped_connection_and_a_reload_lose_nothing(course, served, page):
    page.goto(links_of(served.folder)["s001"])
    page.context.set_offline(True)
    page.fill("#q2b", "7/3")
    page.click("text='Hand in'")
    page.wait_for_selector(".bar.offline")
    address = page.url
    page.goto("about:blank")
    page.context.set_offline(False)
    page.goto(address)
    page.wait_for_selector("#q2b-said.read")
    student = course.student(served.folder)
    assert page.input_value("#q2b") == "7/3"
    assert 'value="7/3"' in student.get(student.home).text
    assert served.marks()["s001"] == ("missing", None)


def test_the_reports_search_ignores_accents_and_survives_back(course, served, page):
    course.student(served.folder).hand_in(served.texts("s001"))
    page.goto(course.staff_link)
    page.fill("#name", "Tess")
    press(page, "Enter")
    page.goto(f"{course.address}/staff/quiz/{served.folder.name}/report")
    for text, rows in [("ample", 0), ("ant", 1)]:
        page.fill("#students input", text)
        assert page.locator("#students tbody tr").count() == rows
    page.click("#students tbody a")
    page.wait_for_selector("text=Private link")
    page.go_back()
    page.wait_for_selector("#students >> text='1 of 1'")
