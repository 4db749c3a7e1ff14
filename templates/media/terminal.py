"""Write a passage (Markdown with TeX formulas, tables and figures) as plain text for a terminal.

Formulas become Unicode (linear.py), tables are padded into columns, and figures are left out.
"""

import re
import textwrap

from templates.media.linear import linear
from templates.passage import FORMULA, Passage, Table

# A Markdown image: ![its description](its address or data). The description may hold an escaped bracket.
_IMAGE = re.compile(r"!\[(?P<description>(?:\\.|[^\\\]])*)\]\([^()]*\)")
# Markdown's own signs, which a terminal should not show.
_EMPHASIS = re.compile(
    r"\\(?P<escaped>[\W_])"  # \* becomes *
    r"|\*\*"  # **bold** becomes bold
    # Our templates put only whole sentences in italics, as in *Give 2 decimal places.* So a single star is removed only
    # at the start, or after a final full stop. Any other may be the star of a name such as w*.
    r"|^\*|(?<=\.)\*$"
)
# The line break before an item of a list, such as "- first" or "2. second". The item's own mark is kept.
_BEFORE_ITEM = re.compile(r"\n(?=- |[0-9]+\. )")
WIDTH = 100  # in characters, of a paragraph


def plain(text: str) -> str:
    """Return a paragraph of Markdown as plain text."""

    def formula(match: re.Match[str]) -> str:
        """Return a $formula$ or a $$displayed one$$ in Unicode. `FORMULA` also matches `code`, which stays as it is."""
        code, _backticks, displayed, in_line = match.groups()
        # A star in a formula is escaped, so that it is not then removed as emphasis.
        return code or linear((displayed or in_line).strip()).replace("*", r"\*")

    text = _IMAGE.sub(lambda match: f"[Image: {match['description']}]" if match["description"] else "[Image]", text)
    return _EMPHASIS.sub(r"\g<escaped>", FORMULA.sub(formula, text))


def _table(table: Table) -> str:
    """Return a table as indented lines of padded columns, with a rule under its headings."""
    # A solution picks out a cell in bold, such as the least distance in a row. A terminal has no bold, so "**3**"
    # becomes "3*".
    rows = [[plain(cell) + ("*" if cell.startswith("**") else "") for cell in row] for row in (table.head, *table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows)]
    rows.insert(1, ["─" * width for width in widths])
    return "\n".join("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _paragraph(text: str) -> str:
    """Return a paragraph wrapped to the terminal's width. A block of code is only indented."""
    if text.startswith("```"):  # its first and last lines are the fences
        return textwrap.indent("\n".join(text.splitlines()[1:-1]), "    ")
    lines = _BEFORE_ITEM.split(plain(text))
    return "\n".join(textwrap.fill(line, WIDTH, break_on_hyphens=False) for line in lines)


def terminal(passage: Passage, gap: str = "\n\n") -> str:
    """Return a passage as plain text, with `gap` between its paragraphs and tables."""
    blocks = [block for block in passage if isinstance(block, str | Table)]
    return gap.join(_table(block) if isinstance(block, Table) else _paragraph(block) for block in blocks)
