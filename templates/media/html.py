"""Write a passage (Markdown with TeX formulas, tables and figures) as HTML that needs no script and no network.

Markdown is slow to convert, but students' paragraphs differ mostly in their formulas. So a paragraph is converted once,
with a numbered slot for each formula, and `prose` fills each student's formulas into those slots. A stop is a
punctuation mark just after a formula, which must stay on the same line.
"""

import re
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from html import escape
from operator import add
from typing import TYPE_CHECKING

from markupsafe import Markup

from templates.figures.layout import lay_out
from templates.figures.scene import Scene
from templates.figures.svg import painted, svg
from templates.media.linear import linear
from templates.media.mathml import mathml
from templates.passage import FORMULA, Passage, Table

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

Maths = Callable[[str], str]
# A character that no text has. One stands on either side of a slot's number.
_SLOT = "\ue000"
# A slot's number, and the stop that follows it.
_SLOTS = re.compile(f"{_SLOT}([0-9]+){_SLOT}([.,:;?]?)")
# A paragraph in which Markdown has nothing to do, but for bold at the start, as in "**Hint.** Add them up." Most are
# like that, and skip the slow converter. Group 1 is the bold words, and group 2 the rest.
# The rest must not start as a list's item does ("1. " or "- ") or with an indent, and must not end in a space, which
# Markdown would drop. (?(1)|...) skips the test for a bullet where the bold came first.
_PLAIN = re.compile(
    rf"""(?:\*\*([^\W_](?:[\w .,/-]*[\w.])?)\*\*(?=[ ]|$))?     # the bold
         ((?![0-9]+[.)](?:\s|$))                                # no numbered list
          (?(1)|(?=[\w({_SLOT}]|-[0-9]))                        # no bullet, rule or indent
          [\w .,:;?'()/=+%{_SLOT}-]*)(?<![ ])""",
    re.VERBOSE,
)


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    class WithImages(MarkdownIt):
        """The converter, which also allows an SVG image that is inside the text."""

        def validateLink(self, url: str) -> bool:
            return url.startswith("data:image/svg+xml;base64,") or super().validateLink(url)

    return WithImages("commonmark", {"html": False}).enable("table")


def _converted(text: str, inline: bool) -> str:
    # An underscore may be emphasis, and the pattern's \w would let it through.
    if "_" not in text and (plain := _PLAIN.fullmatch(text)):
        words = f"<strong>{plain[1]}</strong>{plain[2]}" if plain[1] else text
        return words if inline else f"<p>{words}</p>\n"
    return str(_markdown().renderInline(text) if inline else _markdown().render(text))


@lru_cache(1 << 12)
def _with_slots(
    words: tuple[str, ...], code: tuple[str | None, ...], inline: bool
) -> tuple[str, list[tuple[int, bool, str, str]]]:
    """Return a text's opening HTML, and its slots. Between its `words` stands `code` or, where that is None, a formula.

    Each slot has its number, whether it is inside a tag, its stop, and the HTML that follows it.
    """
    between = [piece or f"{_SLOT}{number}{_SLOT}" for number, piece in enumerate(code)]
    text = words[0] + "".join(map(add, between, words[1:]))
    opening, *rest = _SLOTS.split(_converted(text, inline))
    slots, before, in_tag = [], opening, False
    for number, stop, after in zip(rest[::3], rest[1::3], rest[2::3]):  # the pattern's two groups, and what follows
        in_tag = before.rfind("<") > before.rfind(">") or (in_tag and ">" not in before)
        slots.append((int(number), in_tag, stop, after))
        before = after
    return opening, slots


@lru_cache(1 << 12)
def prose(text: str, maths: Maths = mathml, inline: bool = False) -> str:
    """Return Markdown with formulas as HTML. `maths` converts each formula, and `inline` leaves out the <p>."""
    pieces = FORMULA.split(text.replace(_SLOT, ""))  # words, and then the pattern's four groups, by turns
    words, code, displayed, in_line = pieces[::5], pieces[1::5], pieces[3::5], pieces[4::5]
    written, slots = _with_slots(tuple(words), tuple(code), inline)
    for number, in_tag, stop, after in slots:
        tex = (in_line[number] or displayed[number] or "").strip() if number < len(in_line) else ""
        if in_tag:  # such as an image's description
            written += escape(tex) + stop + after
        elif stop:  # browsers would break the line between a formula and its full stop
            written += f'<span style="white-space:nowrap">{maths(tex)}{stop}</span>{after}'
        else:
            written += maths(tex) + stop + after
    return written


def in_line_html(passage: Passage) -> Markup:
    """Return a passage of one paragraph as HTML that can stand inside a sentence."""
    return Markup(prose(str(passage[0]), inline=True))


def with_formulas(text: str) -> Markup:
    """Return a comment as it was typed, with only its formulas typeset."""
    written, end = [], 0
    for found in FORMULA.finditer(text):
        _code, _backticks, displayed, in_line = found.groups()
        if tex := displayed or in_line:
            written += [escape(text[end : found.start()]), mathml(tex.strip())]
            end = found.end()
    return Markup("".join(written) + escape(text[end:]))


@cache
def _cell_writer(maths: Maths) -> Callable[[str], str]:
    """Return a function that writes a table's cell. It has its own cache, so that cells do not crowd out paragraphs."""
    return lru_cache(1 << 13)(lambda cell: prose.__wrapped__(cell, maths, inline=True))  # `prose` without its cache


@lru_cache(1 << 10)
def _heading(text: str, maths: Maths) -> str:
    """Return a column's heading. Screen readers announce a heading by its words, so a lone formula is given some."""
    if not text:
        return "<td></td>"
    written, formula = _cell_writer(maths)(text), FORMULA.fullmatch(text)
    if maths is mathml and formula and (tex := formula[4]):  # the group of a formula in the line
        written = f'<span role="img" aria-label="{escape(linear(tex))}">{written}</span>'
    return f"<th>{written}</th>"


def _table(table: Table, maths: Maths) -> str:
    cell = _cell_writer(maths)
    head = "".join([_heading(text, maths) for text in table.head])
    body = "</td></tr>\n<tr><td>".join(["</td><td>".join(map(cell, row)) for row in table.rows])
    # On a phone, the page's style stands a long strip on its end.
    look = "wide strip" if len(table.head) > max(5, len(table.rows) + 3) and len(table.rows) < 4 else "wide"
    return f'<div class="{look}"><table><tr>{head}</tr>\n<tr><td>{body}</td></tr></table></div>\n'


def html(passage: Passage, maths: Maths = mathml, figure: Callable[[Scene], str] = svg) -> Markup:
    """Return the passage as HTML. A platform that shows maths or figures in its own way gives `maths` or `figure`."""
    written = []
    for block in passage:
        if isinstance(block, str):
            written.append(prose(block, maths))
        elif isinstance(block, Table):
            written.append(_table(block, maths))
        else:
            written.append(f"<figure>{figure(block)}</figure>\n")
    return Markup("".join(written))


def html_of_all(passages: Sequence[Passage]) -> list[Markup]:
    """Return the `html` of each passage. All their figures are laid out first, and then painted, which is faster."""
    drawings = [lay_out(block) for passage in passages for block in passage if isinstance(block, Scene)]
    figures = iter([painted(drawing) for drawing in drawings])
    return [html(passage, figure=lambda _: next(figures)) for passage in passages]
