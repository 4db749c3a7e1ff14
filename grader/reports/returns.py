"""Write the zips of feedback that Canvas and Moodle hand back to students.

Each file in one is named with the ids from the LMS's own download, which is how the LMS knows whose it is.
"""

import re
from base64 import b64encode
from functools import lru_cache
from html import unescape
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import msgspec

from grader.reports.feedback import body_of, page_name
from grader.store.folder import Staging, write_zip
from grader.store.origins import Origin
from grader.store.results import Result, Results
from grader.workers import streamed

ZIPS = {"canvas": "results/feedback-canvas.zip", "moodle": "results/feedback-moodle.zip"}
SECONDS_A_PAGE = 0.002  # a guess at the time to turn one feedback page into a notebook
# Without it, JupyterLab asks which to start.
_KERNEL = {"kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"}}


def _image(svg: str) -> str:
    """Return an SVG figure as an image, since notebooks strip inline SVG."""
    label = re.search(r'aria-label="([^"]*)"', svg)  # what the figure shows, in words
    source = f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"
    return f'<img alt="{label[1] if label else "A figure"}" src="{source}">'


def _with_images(html: str) -> str:
    """Return HTML with an image in place of each SVG figure."""
    written, *from_each_figure = html.split("<svg ")
    for piece in from_each_figure:
        figure, _, after = piece.partition("</svg>")
        written += _image(f"<svg {figure}</svg>") + after
    return written


@lru_cache(1 << 14)
def _dollars(alttext: str) -> str:
    """Return a formula's TeX between dollars, from the alttext of its MathML."""
    return "$" + " ".join(unescape(alttext).replace("<", r"\lt ").split()) + "$"


def _markdown(html: str) -> str:
    """Return HTML as a notebook can show it, with its maths as TeX and its figures as images."""
    # A dollar that a student typed must not open a formula, nor an empty line end the block of HTML.
    html = _with_images(html).replace("$", "<span>&#36;</span>")
    opening, *formulas = html.split('<math alttext="')
    html = opening + "".join(
        [_dollars(formula[: formula.index('"')]) + formula.partition("</math>")[2] for formula in formulas]
    )
    return "<div>\n" + "\n".join(filter(str.strip, html.splitlines())) + "\n</div>"


def as_notebook(page: bytes) -> bytes:
    """Return a feedback page as a notebook. It is made from the page itself, so it can never tell more."""
    opening, *questions = body_of(page.decode()).split("<h2")
    sections = [opening, *[f"<h2{question}" for question in questions]]
    cells = [
        {"cell_type": "markdown", "id": f"feedback-{index}", "metadata": {}, "source": _markdown(section)}
        for index, section in enumerate(sections)
    ]
    return msgspec.json.encode({"cells": cells, "metadata": _KERNEL, "nbformat": 4, "nbformat_minor": 5})


def _zipped(page: bytes) -> bytes:
    packed = BytesIO()
    with ZipFile(packed, "w") as archive:
        archive.writestr("feedback.html", page)
    return packed.getvalue()


def _entry(returned: tuple[Origin, Path]) -> tuple[str, bytes]:
    """Return the name and content of one student's file in the feedback zip.

    Canvas hands feedback back under the name of the student's own upload, so it must be that kind of file.
    """
    origin, page = returned[0], returned[1].read_bytes()
    if origin.lms == "moodle" or origin.upload in (".html", ".htm"):
        return f"{origin.prefix}feedback.html", page
    if origin.upload == ".zip":
        return f"{origin.prefix}feedback.zip", _zipped(page)
    return f"{origin.prefix}feedback.ipynb", as_notebook(page)


def is_returned(result: Result) -> bool:
    """Return whether a student's feedback goes in a zip. An open review item delays it, as in the gradebook.

    `origin.prefix` is how the file must be named to reach the student, and is empty if there is no way back to them.
    """
    return result.status == "graded" and result.origin.lms in ZIPS and bool(result.origin.prefix)


def left_out(results: Results) -> list[str]:
    """Return the students who have handed in but are in no zip, each with the reason."""
    return [
        f"{student} ({'review' if result.status == 'review' else 'not sent from their Canvas or Moodle account'})"
        for student, result in results.students.items()
        if result.status not in ("missing", "excused") and not is_returned(result)
    ]


def write_zips(results: Results, staging: Staging) -> list[str]:
    """Stage a zip for each LMS through which settled work came, and return their names."""
    written = []
    for lms, name in ZIPS.items():
        if settled := {
            student: result.origin
            for student, result in results.students.items()
            if result.origin.lms == lms and is_returned(result)
        }:
            pages = ((origin, staging.current(page_name(student))) for student, origin in settled.items())
            write_zip(staging.path(name), streamed(_entry, pages, len(settled), SECONDS_A_PAGE, "Packing feedback"))
            written.append(name)
    return written
