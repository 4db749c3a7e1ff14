"""Render the HTML pages that show questions, from Jinja templates.

Those in templates/pages are self-contained files, such as a student's feedback. Those in templates/web are the web
app's. Both are given the functions that write a passage (Markdown, tables and figures) as HTML.
"""

from typing import Any

from templates.environment import render, render_file
from templates.media.html import html, in_line_html, with_formulas

_PASSAGE_WRITERS = {"html": html, "inline": in_line_html, "with_formulas": with_formulas}


def render_web_page(name: str, /, **values: Any) -> str:
    return render(f"web/{name}.html.j2", **_PASSAGE_WRITERS, **values)


def render_page(name: str, **values: Any) -> str:
    return render(f"pages/{name}.html.j2", **_PASSAGE_WRITERS, **values)


def render_page_file(name: str, **values: Any) -> bytes:
    """Return a self-contained page as the bytes of its file."""
    return render_file(f"pages/{name}.html.j2", **_PASSAGE_WRITERS, **values)
