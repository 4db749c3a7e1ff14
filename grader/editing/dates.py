"""The editor's form for a quiz's dates and rules, which are kept in the quiz's [[quiz]] table in the course file.

A date can be set in two places: in the files, and later on the quiz's overview page, which changes the records and no
file. So `dates_of` works out what would really hold, to fill the form with. `with_dates` writes into the course file
only the boxes that were then changed. The dates and rules together are the quiz's policy (grading/policy.py).
"""

from contextlib import suppress
from datetime import datetime

from msgspec.structs import replace

from grader.editing.boxes import FieldGroup, MenuItem, SettingBox, Texts, applied
from grader.editing.course import CourseFiles
from grader.editing.files import TomlFile
from grader.editing.toml_text import Sections, Settings
from grader.editing.words import label_of
from grader.grading.policy import DATES, SETTINGS, as_stated, as_text, as_typed
from grader.store.results import Policy
from problems.errors import InputError


def _time_in(text: str) -> datetime | str:
    """Return a time, or else the text, for the course file's reader to read or refuse.

    A browser's date-and-time control sends a text such as "2031-03-04T17:00".
    """
    with suppress(ValueError):
        if "T" in text:
            return datetime.fromisoformat(text)
    return text


def _as_typed_time(time: datetime | str) -> str:
    """Return a time as a browser's date-and-time control takes it."""
    return str(time).replace(" ", "T").removesuffix(":00") if isinstance(time, datetime) else time.replace(" ", "T")


def _box(setting: str) -> SettingBox:
    """Return the box for one setting: a date and time, a menu, or a line of text."""
    words = label_of(setting)
    choices = tuple(MenuItem(*pair) for pair in words.choices.items())
    if setting in DATES:
        return SettingBox(setting, words.label, words.help, look="time", read=_time_in, write=_as_typed_time)
    return SettingBox(setting, words.label, words.help, words.placeholder, "select" if choices else "line", choices)


def dates_form() -> list[FieldGroup]:
    return [
        FieldGroup("", tuple(map(_box, ("opens", "due", "taken", "late_penalty", "closes", "group")))),
        FieldGroup("For an exam online", tuple(map(_box, ("time_limit", "password"))), is_folded=True),
    ]


def dates_of(files: CourseFiles, quiz: TomlFile) -> Settings:
    """Return the dates and rules as they would be if the files were issued now, which may not be as those state them.

    A date that was moved on the quiz's own page stays until the file's is changed.
    """
    settings, calendar, ledger = files.settings_of(quiz), files.course.calendar, files.ledger_of(quiz)
    stated = {name: as_text(settings[name]) for name in SETTINGS if name in settings}
    # `policy` is what holds now, and `before` is what the files said when they were last issued. Only the settings in
    # which the files have changed since are laid over it.
    policy, before = (ledger.state.policy, ledger.state.stated) if ledger else (Policy(), {})
    typed = as_typed(replace(policy, **as_stated(stated, before, calendar)), calendar)
    usual = as_typed(Policy(), calendar) | {"group": ""}
    return {name: text for name, text in (typed | {"group": settings.get("group", "")}).items() if text != usual[name]}


def with_dates(files: CourseFiles, quiz: TomlFile, texts: Texts) -> Sections:
    """Return the course file with this quiz in it, under the dates that were typed."""
    shown, entry = dates_of(files, quiz), files.entry_of(quiz) or {"file": quiz.name}
    typed = applied(dates_form(), shown, texts)
    inherited = files.file.sections.top | quiz.sections.top  # what holds where the [[quiz]] table says nothing
    changed = [name for name in shown | typed if shown.get(name) != typed.get(name)]
    for name in changed:
        if as_text(typed.get(name, "")) == as_text((inherited | entry).get(name, "")):  # so issuing would do nothing
            raise InputError(f"“{label_of(name).label}” was last changed on the quiz's overview. Change it back there.")
        if name in typed or name in inherited:  # an inherited setting is cleared by stating it as empty
            entry[name] = typed.get(name, "")
        else:
            entry.pop(name, None)
    index = files.place_of(quiz)
    return files.file.sections.added(entry) if index is None else files.file.sections.with_entry(index, entry)
