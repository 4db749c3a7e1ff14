"""A student's feedback page: one file of HTML, with their marks and as much of the solutions as they may see.

This module gathers what the page shows, and templates/pages/feedback.html.j2 lays it out. The sheet is what all
students of a quiz share, such as its title and parts, and `questions` are one student's own, with their data.
"""

import os
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from grader.store.folder import FEEDBACK
from grader.store.ids import file_stem
from grader.store.key import Questions, Sheet
from grader.store.results import Result, decimal


class Withheld(msgspec.Struct, frozen=True, gc=False):
    """The questions of which a student may not yet see everything."""

    solutions: tuple[str, ...] = ()  # nor their answers, mistakes, or why marks were lost
    # The questions whose marks are held back too, since "right" would give the answer to those who share it.
    verdicts: tuple[str, ...] = ()


class PageContent(NamedTuple):
    """All that one student's feedback page is made from, apart from the sheet."""

    student: str
    questions: Questions
    result: Result
    withheld: Withheld
    practice_links: dict[str, str] | None = None  # in the web app, an address for each part that lost marks


@lru_cache(1 << 17)
def page_name(student: str) -> str:
    """Return the path of a student's page, from the quiz's folder."""
    return f"{FEEDBACK}/{file_stem(student)}.html"


def existing_pages(folder: Path) -> set[str]:
    """Return the paths of the pages that a quiz's folder has."""
    names = os.listdir(folder / FEEDBACK) if (folder / FEEDBACK).is_dir() else []  # noqa: PTH208 (five times as fast)
    return {f"{FEEDBACK}/{name}" for name in names if name.endswith(".html")}


def body_of(page: str) -> str:
    """Return the main content of a self-contained page, to be shown in a notebook or in another page."""
    return page.partition("<main>")[2].rpartition("</main>")[0]


def pages(sheet: Sheet, contents: Sequence[PageContent]) -> Iterator[bytes]:
    """Yield the file of each student's feedback page. Many are written together faster than one by one."""
    from templates.pages import render_page_file  # grading without feedback need not load these
    from templates.pages.feedback import shown_questions
    from templates.wording import Wording

    def worded(questions: Questions) -> dict[str, Wording]:
        return {name: Wording(question, sheet.decimals) for name, question in sheet.whole(questions).items()}

    # Each student's questions as the template takes them, without any solutions that are withheld.
    all_shown = shown_questions([(worded(own.questions), own.withheld.solutions) for own in contents])
    shared = {"sheet": sheet, "heading": cache(sheet.heading), "decimal": decimal}
    for own, shown in zip(contents, all_shown):
        yield render_page_file("feedback", **shared, **own._asdict() | {"questions": shown})


def page(
    sheet: Sheet, student: str, questions: Questions, result: Result, withheld: Withheld, practice_links: dict[str, str]
) -> bytes:
    """Return one student's feedback page for the web app."""
    return next(pages(sheet, [PageContent(student, questions, result, withheld, practice_links)]))
