"""Renew the manual's picture of the web app from the demo's course: python -m tests.pictures"""

import shutil
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image, ImageOps
from playwright.sync_api import sync_playwright

from grader.demo.week import run_demo
from tests.serving import Server, links_of
from tests.support import ROOT

HEIGHT, PHONE, LAPTOP = 760, 390, 1080


def screenshot(page):
    return ImageOps.expand(Image.open(BytesIO(page.screenshot())), 2, "#8a94a0")


def side_by_side(pictures, gap=16):
    width = sum(picture.width + gap for picture in pictures) - gap
    whole, left = Image.new("RGB", (width, pictures[0].height), "white"), 0
    for picture in pictures:
        whole.paste(picture, (left, 0))
        left += picture.width + gap
    return whole


def pictures_of(course, browser):
    with Server(course) as server:
        student = browser.new_page(viewport={"width": PHONE, "height": HEIGHT})
        student.goto(links_of(course)["s002"])
        yield screenshot(student)
        student.get_by_role("link", name="Week 4").first.click()
        student.wait_for_load_state()
        yield screenshot(student)
        staff = browser.new_page(viewport={"width": LAPTOP, "height": HEIGHT})
        staff.goto(server.staff_link)
        yield screenshot(staff)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch, sync_playwright() as driver:
        run_demo(Path(scratch), lambda _: None)
        chromium = driver.chromium.launch(executable_path=shutil.which("chromium"))
        side_by_side(list(pictures_of(Path(scratch, "ml"), chromium))).save(ROOT / "docs/web.png", optimize=True)
