"""Render the HTML pages that show questions, from Jinja templates.

Those in templates/pages are self-contained files, such as a student's feedback. Those in templates/web are the web
app's. Both are given the functions that write a passage (Markdown, tables and figures) as HTML.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from markupsafe import Markup

from templates.environment import render, render_files
from templates.media.html import html, prose, with_formulas


def _inline(passage: list[str]) -> Markup:
    """Return a passage of one paragraph as HTML that can stand inside a line."""
    return Markup(prose(passage[0], inline=True))


_PASSAGE_WRITERS = {"html": html, "inline": _inline, "with_formulas": with_formulas}


def render_web_page(name: str, /, **values: Any) -> str:
    return render(f"web/{name}.html.j2", **_PASSAGE_WRITERS, **values)


def render_page(name: str, **values: Any) -> str:
    return render(f"pages/{name}.html.j2", **_PASSAGE_WRITERS, **values)


def render_page_files(name: str, all_values: Iterable[dict[str, Any]]) -> Iterator[bytes]:
    """Return a self-contained page for each set of values, as the bytes of its file."""
    return render_files(f"pages/{name}.html.j2", [_PASSAGE_WRITERS | values for values in all_values])
