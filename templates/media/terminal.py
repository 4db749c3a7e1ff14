"""Write a passage (Markdown with TeX formulas, tables and figures) as plain text for a terminal.

Formulas become Unicode (linear.py), tables are padded into columns, and figures are left out.
"""

import re
import textwrap

from templates.media.linear import linear
from templates.passage import FORMULA, Passage, Table

_IMAGE = re.compile(r"!\[((?:\\.|[^\\\]])*)\]\([^()]*\)")  # ![its description](its address or data)
_EMPHASIS = re.compile(r"\\([\W_])|\*\*|^\*|(?<=\.)\*$")  # an escaped sign, or the stars of bold and italics


def plain(text: str) -> str:
    """Return a paragraph of Markdown as plain text."""

    def formula(match: re.Match[str]) -> str:
        code, _, displayed, in_line = match.groups()
        # A star in a formula is escaped, so that it is not then removed as emphasis.
        return code or linear((displayed or in_line).strip()).replace("*", r"\*")

    text = _IMAGE.sub(lambda match: f"[Image: {match[1]}]" if match[1] else "[Image]", text)
    return _EMPHASIS.sub(r"\1", FORMULA.sub(formula, text))


def _table(table: Table) -> str:
    # A star stands for bold, which marks the least distance.
    rows = [[plain(cell) + ("*" if cell.startswith("**") else "") for cell in row] for row in (table.head, *table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows)]
    rows.insert(1, ["─" * width for width in widths])
    return "\n".join("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _paragraph(text: str) -> str:
    if text.startswith("```"):
        return textwrap.indent("\n".join(text.splitlines()[1:-1]), "    ")
    lines = re.split(r"\n(?=- |[0-9]+\. )", plain(text))  # each item of a list starts a line
    return "\n".join(textwrap.fill(line, 100, break_on_hyphens=False) for line in lines)


def terminal(passage: Passage, gap: str = "\n\n") -> str:
    blocks = [block for block in passage if isinstance(block, str | Table)]
    return gap.join(_table(block) if isinstance(block, Table) else _paragraph(block) for block in blocks)
