"""A passage is wording before it has a medium: Markdown paragraphs, tables and figures, in order.

A template's macro gives only text. So where it calls for a table or a figure, the block is set aside and a slot is left
in the text. `passage` then puts each block in its slot.
"""

import re
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from functools import lru_cache
from typing import Any, TypeAlias

import msgspec

from templates.figures.scene import Scene


class Table(msgspec.Struct, frozen=True, tag=True):
    """A table, whose cells are inline Markdown."""

    head: list[str]
    rows: list[list[str]]


Block: TypeAlias = str | Table | Scene
Passage: TypeAlias = list[Block]

# A formula between dollar signs. Code matches too, so that a dollar inside it is passed over. Callers use the groups by
# number, since `split` gives them so.
FORMULA = re.compile(
    r"(?=[`$])(?:"  # this only makes the search faster
    r"((`+)[\s\S]*?\2)"  # `code`, in group 1, with its backticks in group 2
    r"|\$\$([^$]+)\$\$"  # a $$displayed formula$$, in group 3
    # A $formula$ in the line, in group 4. As in pandoc, its dollars must not be escaped or have a space inside them,
    # and no digit may follow it. That leaves "$5 and $6" alone.
    r"|(?<!\\)\$(?=\S)([^$\n]+)(?<=[^\s\\])\$(?![0-9])"
    r")"
)
_SLOT = "\ue001"  # a character that no text has
_set_aside: ContextVar[list[Block]] = ContextVar("blocks")  # those of the macro that is running, in order


def placing(build: Callable[..., Block | None]) -> Callable[..., str]:
    """Return a template function whose block stands in the passage where the template calls it."""

    def place(*arguments: Any, **options: Any) -> str:
        if (block := build(*arguments, **options)) is None:
            return ""
        _set_aside.get().append(block)
        return f"\n\n{_SLOT}\n\n"

    return place


def table(head: Iterable[Any], rows: Iterable[Iterable[Any]]) -> Table:
    return Table(list(map(str, head)), [list(map(str, row)) for row in rows])


def passage(macro: Callable[..., str], *arguments: Any) -> Passage:
    """Call a template's macro, and return its paragraphs, tables and figures in order."""
    blocks: list[Block] = []
    token = _set_aside.set(blocks)
    try:
        text = str(macro(*arguments))
    finally:
        _set_aside.reset(token)
    waiting = iter(blocks)
    paragraphs = filter(None, map(str.strip, text.split("\n\n")))
    return [next(waiting, "") if paragraph == _SLOT else paragraph for paragraph in paragraphs]


def without_figures(blocks: Passage) -> Passage:
    return [block for block in blocks if not isinstance(block, Scene)]


def steps(solution: Passage) -> list[Passage]:
    """Return a solution's steps. Each starts with a paragraph that starts in bold."""
    found: list[Passage] = []
    for block in solution:
        if not found or (isinstance(block, str) and block.startswith("**")):
            found.append([])
        found[-1].append(block)
    return found


@lru_cache(256)
def escaped(text: str) -> str:
    """Return the text escaped, so that Markdown, HTML and MathJax all show it as it is."""
    # Their signs, and an underscore unless it is inside a word.
    return re.sub(r"[\\`*\[\]<>&$|~#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))


def part_title(name: str) -> str:
    return name[0].upper() + name[1:]
