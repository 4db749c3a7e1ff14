"""What the student's names hold, as far as the text alone can tell."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from grader.reading.notebook.code import needs_running
from grader.reading.notebook.statements import STRINGS
from problems.parsing.plain.tidy import MAX_LENGTH

MAX_DEPTH = 20
_WORDS = re.compile(rf"{STRINGS.pattern}|(?<![\w.\\])([^\W\d]\w*+)(?! *=(?!=))")


@dataclass(frozen=True, slots=True)
class Binding:
    """One assignment. `uses` has what the names in its text held at that moment."""

    typed: str
    cell: int
    count: int | None
    computed: bool = False
    uses: Mapping[str, "Binding"] = field(default_factory=dict)
    exposed: bool = False  # it is a list, or holds one, that code could since have changed in place
    doubt: str = ""
    outputs: tuple[str, ...] = ()


def named_in(text: str, bound: Mapping[str, Binding]) -> dict[str, Binding]:
    if text == text.swapcase():  # no letters
        return {}
    return {name: bound[name] for name in _WORDS.findall(text[:MAX_LENGTH]) if name in bound}


def expanded(binding: Binding, kept: re.Pattern[str], depth: int = 0) -> str | None:
    """The text with each name replaced by its own text, or None if that takes a kernel."""
    if binding.computed or depth > MAX_DEPTH or needs_running(binding.typed):
        return None
    text, at = "", 0
    for match in _WORDS.finditer(binding.typed) if binding.uses else ():
        if (used := binding.uses.get(match[1])) and not kept.fullmatch(match[1]):
            inner = expanded(used, kept, depth + 1)
            if inner is None or len(text) > MAX_LENGTH or binding.typed.startswith(("(", "."), match.end()):
                return None
            text, at = f"{text}{binding.typed[at : match.start()]}({inner})", match.end()
    return text + binding.typed[at:]
