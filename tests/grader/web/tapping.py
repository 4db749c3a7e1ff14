"""Giving an answer as a student on a phone does: by the buttons, the cells and the keys, with no bracket typed."""

import re

import pytest

from problems.answers import exact, rounding
from problems.words import unquoted

KEYS = {"<=": "≤", ">=": "≥", "=": "=", "and": "and", "-": "minus", "+": "plus", "/": "over", "x": "x", "y": "y"}


@pytest.fixture
def phone(page):
    faults = []
    page.set_viewport_size({"width": 390, "height": 800})
    page.on("pageerror", lambda error: faults.append(error))
    yield page
    assert faults == []


def assert_accessible(page):
    axe = pytest.importorskip("axe_playwright_python.sync_playwright").Axe()
    assert [(found["id"], found["nodes"][0]["html"]) for found in axe.run(page).response["violations"]] == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def _key_in(page, answer, box, text):
    """Type the digits, and tap a key for everything else."""
    box.click()
    for digits, sign in re.findall(r"([0-9.]+)|(<=|>=|and|\S)", text):
        if digits:
            page.keyboard.type(digits)
        else:
            answer.locator(f".keys [aria-label='{KEYS[sign]}']").click()


def _number(number):
    """Return a number with no bracket in it."""
    text = rounding.show(number)
    return text if re.fullmatch(r"[-0-9./]+", text) else f"{float(number):.8f}"


def tap_in(page, name, part, stored=None):
    """Give a part's right answer, or another stored one."""
    asked, answer = part.asked, page.locator(f"#{name}-answer")
    value = asked.load(part.answer if stored is None else stored)
    view = answer.locator("[data-view]")
    match view.get_attribute("data-view") if view.count() else "":
        case "one":
            view.locator(f"[value='{value}'], [value='+{value}']").check()
        case "set":
            for member in value or [""]:
                view.locator(f"[value='{member}']").check()
        case "labels":
            for row, label in zip(view.locator(".picks").all(), value, strict=True):
                row.locator(f"[value='{label}'], [value='+{label}']").check()
        case "grid":
            for cell, number in zip(view.locator("input").all(), exact.numbers_in(value), strict=True):
                cell.fill(_number(number))
        case _:
            text = unquoted(asked.show(value)) if isinstance(value, tuple) else _number(value)
            _key_in(page, answer, page.locator(f"#{name}"), text.strip("[](){}"))
