import re
from io import BytesIO

import pytest
from PIL import Image

from grader import export
from templates.environment import environment
from templates.figures.plots import plane
from templates.media.html import html
from templates.passage import table

PHONE = {"width": 360, "height": 740}


def opened(page, path):
    problems = []
    page.on("pageerror", problems.append)
    page.on("request", lambda request: request.url.startswith("file:") or problems.append(request.url))
    page.goto(path.as_uri())
    return problems


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_feedback_works_offline_on_a_phone(week, page):
    week.hand_in("s001.ipynb", week.notebook("s001", q1='"<img src=x onerror=alert(1)>' + "x" * 300 + '"'))
    week.grade(feedback=True)
    page.set_viewport_size(PHONE)
    assert opened(page, week.folder / "results/feedback/s001.html") == []
    assert fits(page) and page.locator("script, img").count() == 0
    assert page.locator("svg").count() == 8 and page.locator("mfrac").first.bounding_box()["height"] > 15
    assert "<img src=x" in page.locator("#q1").inner_text()


def show(page, *passage):
    shell = '{% extends "pages/base.html.j2" %}{% block body %}{{ body }}{% endblock %}'
    page.set_viewport_size(PHONE)
    page.set_content(environment().from_string(shell).render(body=html(passage)))
    page.evaluate("document.fonts.ready")


def test_on_a_phone_sums_wrap_strips_turn_and_matrices_scroll_whole(page):
    total = "$" + " + ".join(["1234"] * 30) + "$."
    matrix = r"$\begin{bmatrix}" + " & ".join(["1234"] * 20) + r"\\ 1 \\ 2 \end{bmatrix}$"
    show(page, total, matrix, table(range(12), [["$(-10, 20)$"] * 12]))
    scrolls = page.eval_on_selector_all("p, .wide", "all => all.map(each => each.scrollWidth > each.clientWidth)")
    assert fits(page) and scrolls == [False, True, False]
    widths = page.locator("mn", has_text="1234").evaluate_all("all => all.map(n => n.getBoundingClientRect().width)")
    assert len(widths) == 50 and max(widths) - min(widths) < 1
    assert page.evaluate("[...document.fonts].map(font => font.status)") == ["loaded"]
    assert (
        page.locator("mo[fence]").first.bounding_box()["height"] > 0.8 * page.locator("mtable").bounding_box()["height"]
    )


def test_on_a_phone_code_scrolls_and_keeps_its_lines(page):
    show(page, "```python\ndef f(x):\n    return " + " + ".join("x" * 40) + "\n```")
    assert fits(page) and page.locator("pre").evaluate("pre => pre.scrollWidth > pre.clientWidth")


@pytest.mark.parametrize(("scheme", "dark"), [("light", False), ("dark", True)])
def test_a_figure_stands_out_from_the_page_in_either_scheme(page, scheme, dark):
    page.emulate_media(color_scheme=scheme)
    show(page, plane("A point", [(1, 1)], letter=""))
    dot = Image.open(BytesIO(page.locator("circle").screenshot())).convert("L")
    ground = Image.open(BytesIO(page.screenshot())).convert("L").getpixel((1, 1))
    assert (ground < 128) == dark and abs(dot.getpixel((dot.width // 2, dot.height // 2)) - ground) > 140


def test_the_report_sorts_searches_and_links(week, page):
    week.hand_in("s001.ipynb", week.notebook("s001"))
    week.hand_in("s002.ipynb", week.notebook("s002", q1="</script><b>?"))
    week.grade(feedback=True)
    problems = opened(page, week.folder / "results/report.html")
    assert "</script><b>?" in page.locator("#review").inner_text()
    students = page.locator("#students")
    students.get_by_role("button", name="total").click()
    assert students.locator("tbody td:first-child").all_inner_texts() == ["s003", "s002", "s001"]
    students.get_by_role("searchbox").fill("bee")
    assert students.locator("tbody tr").count() == 1
    page.set_viewport_size(PHONE)
    assert fits(page)
    students.get_by_role("link").click()
    assert "Feedback for Sample Bee" in page.locator("main").inner_text() and problems == []


def test_each_student_starts_a_new_sheet_of_paper(issue, page):
    week = issue('name = "a"\nseed = "b"\n[[question]]\nkind = "bisector"\nfigure = false', count=3)
    export(week.folder, "print", week.root / "paper")
    opened(page, week.root / "paper/quiz.html")
    assert len(re.findall(rb"/Type /Page\b", page.pdf())) == page.locator(".answer").count() == 3
