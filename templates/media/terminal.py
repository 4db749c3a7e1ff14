"""A passage as plain text, with Unicode in place of TeX."""

import re
import textwrap

from problems.parsing.plain.rules import rewrite, rules
from templates.passage import FORMULA, Passage, Table

_SYMBOLS = {
    "mu": "μ", "le": "≤", "ge": "≥", "approx": "≈", "cdot": "·", "times": "×", "lVert": "‖", "rVert": "‖",
    "dots": "…", "lbrace": "{", "rbrace": "}", "emptyset": "{}", "left": "", "right": "", "quad": " ",
}  # fmt: skip


def _fraction(match: re.Match[str]) -> str:
    return "/".join(f"({part})" if re.search(r"[)\w] [-+\\]", part) else part for part in match.groups())


_TEX = rules(
    (r"_\{([0-9]+)\}|_([0-9])", r"\1\2"),
    (r"\^2|\^\{2\}", "²"),
    (r"\^\{([^{}]*)\}", r"^\1"),
    (r"\\text\{([^{}]*)\}", r"\1"),
    *[(r"\\frac\{([^{}]*)\}\{([^{}]*)\}", _fraction)] * 2,
    (r"\\([A-Za-z]+)", lambda match: _SYMBOLS.get(match[1], match[1])),
    (r"\\ | {2,}", " "),
    (r"(?<=[{‖]) (?=[^-+=≤])|(?<=[^-+=≤²]) (?=[}‖])", ""),
)


def plain(text: str) -> str:
    text = FORMULA.sub(lambda match: match[0] if match[1] else rewrite(match[3] or match[4], _TEX), text)
    return re.sub(r"\\(\W)", r"\1", re.sub(r"\*\*|^\*|(?<=\.)\*$", "", text))


def _table(table: Table) -> str:
    # A star stands for bold, which marks the least distance.
    rows = [[plain(cell) + "*" * cell.startswith("**") for cell in row] for row in (table.head, *table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows)]
    rows.insert(1, ["─" * width for width in widths])
    return "\n".join("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _paragraph(text: str) -> str:
    lines = re.split(r"\n(?=- |[0-9]+\. )", plain(text))
    return "\n".join(textwrap.fill(line, 100, break_on_hyphens=False) for line in lines)


def terminal(passage: Passage, gap: str = "\n\n") -> str:
    blocks = [block for block in passage if isinstance(block, str | Table)]
    return gap.join(_table(block) if isinstance(block, Table) else _paragraph(block) for block in blocks)
