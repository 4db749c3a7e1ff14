"""Change the settings in a TOML file's text, and leave its comments and layout as their author left them.

tomlkit changes the values. It counts a comment above [[question]] as part of the question before, so the text is first
cut into sections here, and a section is moved or removed as text.
"""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Mapping, MutableMapping
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any, Self

import tomlkit
from tomlkit.items import AbstractTable, AoT, InlineTable, Item

from problems.errors import InputError

Settings = dict[str, Any]
# A string, a comment or a square bracket. The first four lines are TOML's four kinds of string, in three double quotes,
# three single ones, and one of each. They are matched so that a # or a [ inside a string is passed over. A string in
# three quotes may hold a quote that two more do not follow, and may end in up to two of its own.
_TOKEN = re.compile(
    r"""
      \"{3} (?:[^"\\]|\\.|"(?!""))*+ "{3,5}
    | '{3} (?:[^']|'(?!''))*+ '{3,5}
    | " (?:[^"\\\n]|\\.)*+ "
    | ' [^'\n]*+ '
    | (?P<comment> \# [^\n]* )
    | (?P<opening> \[ )
    | (?P<closing> \] )
    """,
    re.VERBOSE | re.DOTALL,
)
LONGEST_LINE = 110  # a list that would be longer has a line for each entry


def _comments(text: str) -> list[str]:
    return [token["comment"].rstrip() for token in _TOKEN.finditer(text) if token["comment"]]


def _comments_under(section: str) -> str:
    """Return the paragraphs at a section's end that are nothing but comments."""
    paragraphs, comments = section.strip("\n").split("\n\n"), {"", *_comments(section)}
    apart = takewhile(lambda lines: {line.strip() for line in lines.split("\n")} <= comments, reversed(paragraphs))
    return "\n\n".join(reversed(list(apart)))


def _joined(pieces: Iterable[str]) -> str:
    return "\n\n".join(piece.strip("\n") for piece in pieces if piece.strip()) + "\n"


def _start_with_comments(text: str, header_start: int, comment_lines: Mapping[int, int]) -> int:
    """Return where a header's section starts: at the comments just above it, if a blank line is above those.

    `comment_lines` has the start of each line that is only a comment, by the start of the line after it.
    """
    start = header_start
    while start in comment_lines:
        start = comment_lines[start]
    line_above = text[text.rfind("\n", 0, max(start - 1, 0)) + 1 : start]
    return header_start if line_above.strip() else start


def _cut(text: str) -> list[tuple[str, str]]:
    """Return each header line with the text that belongs to it. The first pair, with no header, is the file's top.

    Comments go with the header under them, unless they run on from a setting with no blank line between.
    """
    headers, starts = [""], [0]
    depth = 0  # of square brackets. Inside a list, a [ at the start of a line is no header
    comment_lines: dict[int, int] = {}
    for token in _TOKEN.finditer(text):
        if depth == 0 and (token["comment"] or token["opening"]):
            line_start = text.rfind("\n", 0, token.start()) + 1
            is_first_on_line = not text[line_start : token.start()].strip()
            if is_first_on_line and token["comment"]:
                comment_lines[token.end() + 1] = line_start
            elif is_first_on_line:
                headers.append(text[line_start : text.index("\n", line_start)])
                starts.append(_start_with_comments(text, line_start, comment_lines))
        if token["opening"]:
            depth += 1
        elif token["closing"]:
            depth -= 1
    ends = [*starts[1:], len(text)]
    return [(header, text[start:end]) for header, start, end in zip(headers, starts, ends)]


def _string(text: str) -> Item:
    """Return a text as an author would write it: TeX in single quotes, and several lines between three quotes."""
    is_literal = "\\" in text and all(line.isprintable() for line in text.split("\n"))
    if is_literal and "'" not in text and "\n" not in text:
        return tomlkit.string(text, literal=True)
    if is_literal and "'''" not in text and not text.startswith("\n"):
        return tomlkit.string(text, literal=True, multiline=True)
    return tomlkit.string(text, multiline="\n" in text and "\r" not in text and not text.startswith("\n"))


def _inline(value: Any) -> Item:
    """Return a value as a TOML item on one line."""
    if isinstance(value, str):
        return _string(value)
    if isinstance(value, Mapping):
        pairs = (f"{tomlkit.key(name).as_string()} = {_inline(item).as_string()}" for name, item in value.items())
        return tomlkit.value("{ " + ", ".join(pairs) + " }" if value else "{}")
    if isinstance(value, list):
        return tomlkit.value("[" + ", ".join(_inline(item).as_string() for item in value) + "]")
    item: Item = tomlkit.item(value)
    return item


def written(value: Any) -> str:
    """Return a value as it is written in TOML."""
    return _inline(value).as_string()


def _item(name: str, value: Any) -> Item:
    """Return a setting's value as a TOML item. Parts get sections of their own, and a long list several lines."""
    if name == "part" and isinstance(value, list) and value and all(isinstance(part, dict) for part in value):
        parts = tomlkit.aot()
        for part in value:
            parts.append(tomlkit.table())
            _update(parts[-1], {}, part)
        return parts
    if isinstance(value, list) and len(written(value)) > LONGEST_LINE:
        return tomlkit.value("[\n" + "".join(f"    {written(item)},\n" for item in value) + "]")
    return _inline(value)


def _update(table: MutableMapping[str, Any], old: Settings, new: Settings) -> None:
    """Change only those lines of a table whose values differ."""
    for name in old.keys() - new.keys():
        del table[name]
    for name, value in new.items():
        if name in old and repr(old[name]) == repr(value):  # 1, 1.0 and true are equal to Python, but not to a quiz
            continue
        current = table.get(name)
        # AoT is tomlkit's array of tables, such as [[question.part]].
        if isinstance(current, AoT) and isinstance(value, list) and len(value) == len(current):
            for section, before, after in zip(current, old[name], value):
                _update(section, before, after)
        elif _can_stay_a_table(current, old.get(name), value):
            _update(table[name], old[name], value)
        else:
            # A table with a header of its own is removed first, since what replaces it may be a plain line.
            if isinstance(current, AoT | Mapping) and not isinstance(current, InlineTable):
                del table[name]
            table[name] = _item(name, value)


def _can_stay_a_table(current: object, old: Any, new: Any) -> bool:
    """Return whether a table with a header of its own can be changed line by line. The order of `let` matters."""
    has_header = isinstance(current, AbstractTable) and not isinstance(current, InlineTable)
    return has_header and isinstance(new, dict) and list(old) == list(new)


def _changed(text: str, array: str, new: Settings) -> str:
    """Return one section of an array, or with no `array` a whole file, with these settings in place of its own."""
    document, old = tomlkit.parse(text.rstrip("\n") + "\n"), tomllib.loads(text)
    table: Any = document[array] if array else document
    _update(table[0] if array else table, old[array][0] if array else old, new)
    changed = document.as_string().strip("\n") + "\n"
    # A comment outlives the line that it stood on.
    lost = Counter(_comments(text)) - Counter(_comments(changed))
    changed += "".join(f"{comment}\n" for comment in lost.elements())
    # Read the result back, so that no odd layout can silently give other settings than those that were meant.
    if tomllib.loads(changed) != ({array: [new]} if array else new):
        raise InputError("the editor cannot make this change in a file that is laid out like this. Edit it by hand.")
    return changed


@dataclass(frozen=True)
class Sections:
    """A TOML file, cut into the sections of one array, such as [[question]], and the text around them."""

    array: str
    sections: tuple[str, ...]
    around: tuple[str, ...]  # what stands before each section, and then what stands after the last

    @classmethod
    def of(cls, text: str, array: str) -> Self:
        """Cut a text, which must be valid TOML."""
        sections: list[str] = []
        around = [""]
        for header, piece in _cut(text + "\n"):
            # A header alone is valid TOML: [[question]] gives a list, [[question.part]] a table, and any other None.
            opened = tomllib.loads(header).get(array)
            if isinstance(opened, list):
                sections.append(piece)
                around.append("")
            elif opened is not None and sections:  # such as [[question.part]]
                sections[-1] += piece
            else:
                around[-1] += piece
        if array in tomllib.loads("".join(around)):
            raise InputError(f"the editor needs a line [[{array}]], with two brackets, above each {array}.")
        return cls(array, tuple(sections), tuple(around))

    def __len__(self) -> int:
        return len(self.sections)

    @property
    def text(self) -> str:
        return _joined(piece for pair in zip(self.around, (*self.sections, "")) for piece in pair)

    @property
    def top(self) -> Settings:
        """Return the settings that are not in the array."""
        return tomllib.loads("".join(self.around))

    def __getitem__(self, index: int) -> Settings:
        settings: Settings = tomllib.loads(self.sections[index])[self.array][0]
        return settings

    @property
    def entries(self) -> list[Settings]:
        return [self[index] for index in range(len(self))]

    def with_top(self, settings: Settings) -> Self:
        """Return the file with these settings outside the array."""
        if repr(settings) == repr(self.top):
            return self
        top = _changed("".join(self.around), "", settings)
        return replace(self, around=(top, *[""] * len(self)))

    def with_entry(self, index: int, settings: Settings) -> Self:
        """Return the file with these settings in the section at this index."""
        if repr(settings) == repr(self[index]):
            return self
        changed = _changed(self.sections[index], self.array, settings)
        return replace(self, sections=(*self.sections[:index], changed, *self.sections[index + 1 :]))

    def added(self, settings: Settings) -> Self:
        """Return the file with a new section after the last."""
        section = _changed(f"[[{self.array}]]\n", self.array, settings)
        around = (*self.around[:-1], "", self.around[-1]) if self.sections else (*self.around, "")
        return replace(self, sections=(*self.sections, section), around=around)

    def moved(self, index: int, to: int) -> Self:
        sections = list(self.sections)
        sections.insert(to, sections.pop(index))
        return replace(self, sections=tuple(sections))

    def removed(self, index: int) -> Self:
        """Return the file without a section and its comments. Comments that stand apart, under it, are kept."""
        between = _joined([self.around[index], _comments_under(self.sections[index]), self.around[index + 1]])
        around = (*self.around[:index], between, *self.around[index + 2 :])
        return replace(self, sections=self.sections[:index] + self.sections[index + 1 :], around=around)
