"""The editor's labels for settings, and the starters for own questions, from templates/web/editor.toml.

The editor is the web page on which an instructor changes a quiz file. It shows a box for each setting, with these
labels. A starter is a ready-made example that it offers to an instructor who wants to write a question of their own.
"""

from functools import cache
from typing import Any

import msgspec

from grader.editing.boxes import Look
from templates.environment import ROOT
from templates.titles import in_words


class SettingLabel(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The words and the look of one setting's box. `choices` has a label for each value of a menu."""

    label: str
    help: str = ""
    placeholder: str = ""
    look: Look = "line"
    choices: dict[str, str] = {}


class Starter(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A small question that works, for an instructor to change into their own."""

    title: str
    about: str
    question: dict[str, Any]


class _Words(msgspec.Struct, frozen=True):
    """The file of the editor's labels and starters."""

    settings: dict[str, SettingLabel]
    starters: dict[str, Starter]


@cache
def _words() -> _Words:
    return msgspec.toml.decode((ROOT / "web" / "editor.toml").read_bytes(), type=_Words)


def label_of(setting: str) -> SettingLabel:
    """Return a setting's label, which is made from its name if editor.toml has none."""
    return _words().settings.get(setting) or SettingLabel(in_words(setting))


def starters() -> dict[str, Starter]:
    return _words().starters
