"""All five flows in Chromium, inside the LMS's frame on another site, with third-party cookies blocked."""

import json
import shutil
from contextlib import contextmanager

import pytest

from tests.lms.courses import User
from tests.lms.school import TEACHER, School, wait_until

NO_THIRD_PARTY_COOKIES = {"cookie_controls_mode": 1}
# As in a Safari that lacks partitioned cookies: the tool gets none at all inside the LMS's pages.
NO_COOKIES_IN_FRAMES = {"content_settings": {"exceptions": {"cookies": {"localhost,127.0.0.1": {"setting": 2}}}}}


@contextmanager
def browser(folder, settings):
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or pytest.skip("Chromium is not on the PATH")
    (folder / "Default").mkdir(parents=True)
    (folder / "Default/Preferences").write_text(json.dumps({"profile": settings}))
    options = {"executable_path": chromium, "args": ["--disable-background-networking"]}
    with (
        playwright.sync_playwright() as driver,
        driver.chromium.launch_persistent_context(folder, **options) as context,
    ):
        context.set_default_timeout(60_000)
        yield context.pages[0]


def check_access(page):
    violations = pytest.importorskip("axe_playwright_python.sync_playwright").Axe().run(page).response["violations"]
    assert [violation["id"] for violation in violations] == []


@pytest.mark.parametrize("product", ["moodle", "canvas"])
def test_from_registration_to_the_gradebook(tmp_path, product):
    with School(tmp_path, product) as school, browser(tmp_path / "profile", NO_THIRD_PARTY_COOKIES) as page:
        lms, frame = school.lms, page.frame_locator("iframe")
        students = [User(str(number), name=f"Sample {number}", number=f"s{number:03}") for number in range(1, 61)]
        course = lms.add_course("ML", TEACHER, *students)

        page.goto(school.server.staff_link)
        page.get_by_role("link", name="LMS").click()
        page.get_by_role("button", name="Make a registration address").click()
        address = page.locator("#registration").input_value()
        page.get_by_role("button", name="Make a code").click()
        code = page.locator("#code").input_value()

        page.goto(lms.framed(lms.registering(address)))
        frame.get_by_role("button", name="Register").click()
        frame.get_by_role("button", name="Close").click()
        page.wait_for_function("document.title == 'org.imsglobal.lti.close'")
        set_and_read = "document.cookie = 'plain=1; SameSite=None; Secure'; document.cookie"
        assert page.frame("tool").evaluate(set_and_read) == ""  # so the browser does block them

        page.goto(lms.framed(lms.login_url(course, TEACHER.id)))
        frame.get_by_label("Code").fill(code)
        frame.get_by_role("button", name="Tie this course").click()
        frame.get_by_label("Week 1").check()
        frame.get_by_label("Practice").check()
        frame.get_by_role("button", name="Add").click()
        frame.get_by_text("Added 2 links").wait_for()
        practice, week = course.links

        page.goto(lms.framed(lms.login_url(course, "60", practice)))
        frame.get_by_role("heading", name="Practice", level=1).wait_for()
        page.goto(lms.framed(lms.login_url(course, "60", week)))
        frame.locator("[name=q1]").fill("43")
        frame.locator("[name=q2]").fill("7")
        frame.get_by_role("button", name="Hand in", exact=True).click()
        page.frame("tool").wait_for_url("**/receipt/*")

        page.goto(lms.framed(lms.login_url(course, TEACHER.id, week)))
        frame.get_by_role("button", name="Release").click()
        wait_until(lambda: len(week.column.grades) == 60)
        assert week.column.grades == {user.id: 0 for user in students} | {"60": 2}

        for path in ("", "/class", "/scores?column=1", "/by-hand"):
            page.goto(f"{school.address}/staff/lms{path}")
            check_access(page)
        assert school.server.log == ""


def test_a_browser_that_gives_a_frame_no_cookie_is_offered_a_window(tmp_path):
    with School(tmp_path) as school, browser(tmp_path / "profile", NO_COOKIES_IN_FRAMES) as page:
        course, frame = school.register_by_hand().tied_course(User("5", number="s005")), page.frame_locator("iframe")

        def in_a_window(user_id, link=None):
            page.goto(school.lms.framed(school.lms.login_url(course, user_id, link)))
            with page.expect_popup() as opened:
                frame.get_by_role("button", name="Open in a new window").click()
            return opened.value

        window = in_a_window(TEACHER.id)
        window.get_by_label("Week 2").check()
        check_access(window)
        window.get_by_role("button", name="Add").click()
        frame.get_by_text("Added 1 links").wait_for()  # the reply came from the frame, where the LMS awaits it
        in_a_window("5", course.links[0]).wait_for_url("**/quiz/week2/s005")
