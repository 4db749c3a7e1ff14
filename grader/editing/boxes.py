"""The parts of an editor's form, and how what is typed in them becomes a file's settings.

A form is a list of `FieldGroup`s. Each field is a `SettingBox` for one setting, or `Rows` for a table. A setting whose
boxes still say what they were filled with is left exactly as the file has it. So opening a question and saving it
changes nothing, however it was written.

`stated` is one table of the TOML file, as a dict. A control on the page is named after its group's `prefix` and its
setting, as in "set.part.0.answer", and `applied` turns the texts that come back under those names into new settings.
"""

import re
import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from math import isfinite
from typing import Any, Literal, NamedTuple

from grader.editing.toml_text import Settings, written
from problems.errors import InputError

Texts = Mapping[str, str]  # what a browser sends, by each control's name
RowTexts = dict[str, str]  # one row of a table, by each column's setting
# The sort of control that a box is shown as.
Look = Literal["line", "prose", "formula", "lines", "select", "tick", "time"]
TICKED = "yes"  # what a tick box sends


class BoxError(InputError):
    """Raised when the text in one box cannot be written to the file at all."""

    def __init__(self, message: str, box: str) -> None:
        super().__init__(message, box)
        self.message, self.box = message, box

    def __str__(self) -> str:
        return self.message


def _finite(text: str) -> float | str:
    """Return a decimal. TOML also takes "nan" and "inf" for numbers, which no setting does."""
    return float(text) if isfinite(float(text)) else text


def value_in(text: str) -> Any:
    """Return the number, truth or list that a text spells, or else the text. A list needs no brackets."""
    if "#" in text:  # TOML would drop the rest as a comment
        return text
    for spelling in (text, f"[{text}]"):
        with suppress(tomllib.TOMLDecodeError, RecursionError, ValueError):
            read = tomllib.loads(f"value = {spelling}", parse_float=_finite)
            if len(read) == 1 and isinstance(read["value"], str | int | float | list | dict):
                return read["value"]
    return text


def values_in(text: str) -> Any:
    """Return a text's value as `value_in` does, where a list's words and fractions need no quotes either."""
    value = value_in(text)
    if value != text or "," not in text or re.search(r"[\[({]", text):
        return value
    return [value_in(item.strip()) for item in text.split(",") if item.strip()]


def as_typed(value: Any, read: Callable[[str], Any] = values_in) -> str:
    """Return the plainest text that `read` takes for this value."""
    plain = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
    return plain if plain and repr(read(plain)) == repr(value) else written(value)


def as_words(value: Any) -> str:
    """Return a text as it is, and any other value as TOML writes it."""
    return value if isinstance(value, str) else written(value)


def cleaned(text: str) -> str:
    """Return a box's text with plain line ends, and no space around it."""
    return text.replace("\r\n", "\n").replace("\r", "\n").strip()


def lines_in(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if line.strip()]


def as_lines(value: Any) -> str:
    return "\n".join(map(as_words, listed(value)))


def listed(value: Any) -> list[Any]:
    """Return a setting as a list: one value is a list of one, and an absent setting is an empty list."""
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


class MenuItem(NamedTuple):
    """One choice in a menu: the `text` that is sent, and the `label` that is shown."""

    text: str
    label: str


@dataclass(frozen=True)
class SettingBox:
    """One control for one setting, or a column of `Rows`. An empty box leaves its setting out."""

    setting: str
    label: str
    help: str = ""
    placeholder: str = ""
    look: Look = "line"
    choices: tuple[MenuItem, ...] = ()
    read: Callable[[str], Any] = str  # turns the typed text into the setting's value
    write: Callable[[Any], str] = as_words  # turns the value into the text that the box shows

    @property
    def settings(self) -> tuple[str, ...]:
        return (self.setting,)

    def shown(self, stated: Settings) -> str:
        """Return the text with which the box is filled."""
        return cleaned(self.write(stated[self.setting])) if self.setting in stated else ""

    def edits(self, stated: Settings, texts: Texts, prefix: str) -> Settings | None:
        """Return the settings that were typed, or None if they are those that were shown."""
        text = texts.get(prefix + self.setting)
        if text is None or (text := cleaned(text)) == self.shown(stated):
            return None
        return {self.setting: self.read(text)} if text else {}


@dataclass(frozen=True)
class Rows:
    """A table with a row for each option, name or the like. It may stand for several settings."""

    settings: tuple[str, ...]
    label: str
    help: str
    columns: tuple[SettingBox, ...]
    write: Callable[[Settings], list[RowTexts]]  # turns the settings into rows
    # Turns the rows, and the texts of the boxes `under` them, into settings.
    read: Callable[[list[RowTexts], Texts], Settings]
    under: tuple[SettingBox, ...] = ()  # further boxes below the table, whose `write` is given all the settings

    @property
    def setting(self) -> str:
        return self.settings[0]

    def shown(self, stated: Settings) -> list[RowTexts]:
        return self._filled(self.write(stated))

    def _filled(self, rows: Sequence[RowTexts]) -> list[RowTexts]:
        """Return the rows that have something typed in them, each with a text for every column."""
        whole = [{column.setting: cleaned(row.get(column.setting, "")) for column in self.columns} for row in rows]
        return [row for row in whole if any(row[column.setting] for column in self.columns if column.look != "tick")]

    def typed(self, texts: Texts, prefix: str) -> dict[str, RowTexts]:
        """Return the rows that were sent, in the page's order, each under the start of its controls' names."""
        rows: dict[str, RowTexts] = {}
        for name, text in texts.items():
            if name.startswith(f"{prefix}{self.setting}."):
                row, _, column = name.rpartition(".")
                rows.setdefault(row, {})[column] = text
        return rows

    def edits(self, stated: Settings, texts: Texts, prefix: str) -> Settings | None:
        """Return the settings that were typed, or None if they are those that were shown."""
        if not (sent := self.typed(texts, prefix)):  # a page always sends one spare row
            return None
        rows = self._filled(list(sent.values()))
        under = {box.setting: cleaned(texts.get(prefix + box.setting, "")) for box in self.under}
        if rows == self.shown(stated) and under == {box.setting: cleaned(box.write(stated)) for box in self.under}:
            return None
        return self.read(rows, under)


Field = SettingBox | Rows


@dataclass(frozen=True)
class FieldGroup:
    """A group of fields under one heading. `path` leads to the table that they are settings of, such as ("part", 0)."""

    title: str
    fields: tuple[Field, ...]
    path: tuple[str | int, ...] = ()
    is_folded: bool = False

    @property
    def prefix(self) -> str:
        """Return the text that the names of its controls start with."""
        return "".join(f"{step}." for step in ("set", *self.path))

    def table(self, stated: Settings) -> Settings:
        """Return the table inside these settings that the group edits, or an empty one if there is none."""
        table: Any = stated
        for step in self.path:
            table = table[step] if isinstance(step, int) else table.get(step, {})
        return table if isinstance(table, dict) else {}

    def is_open(self, stated: Settings) -> bool:
        """Return whether the group is shown unfolded, as it is once the file states any of its settings."""
        return not self.is_folded or any(name in self.table(stated) for field in self.fields for name in field.settings)


def controls(form: Sequence[FieldGroup]) -> Iterator[tuple[FieldGroup, Field]]:
    """Yield each field of a form, with its group."""
    return ((group, field) for group in form for field in group.fields)


def applied(form: Sequence[FieldGroup], stated: Settings, texts: Texts) -> Settings:
    """Return the settings as the form has left them. Only what has a box in the form can change."""
    changed = deepcopy(stated)
    for group, field in controls(form):
        try:
            edits = field.edits(group.table(stated), texts, group.prefix)
        except InputError as error:
            raise BoxError(str(error), group.prefix + field.setting) from None
        if edits is None:
            continue
        # A table such as `given` is made when something is first typed into it.
        if len(group.path) == 1 and not isinstance(changed.get(name := str(group.path[0])), dict):
            changed[name] = {}
        table = group.table(changed)
        for setting in set(field.settings) - edits.keys():
            table.pop(setting, None)
        table.update(edits)
    # A table whose boxes have all been cleared is left out.
    return {name: value for name, value in changed.items() if value != {} or stated.get(name) == {}}
