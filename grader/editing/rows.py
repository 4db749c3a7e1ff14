"""The settings that the editor shows as tables: options, varied values, mistakes, a rubric and the like.

Each is a `Rows`, with one function that turns the file's settings into rows of text, and one that turns them back.
For example, vary = { a = "1..9" } becomes the row {"name": "a", "values": "1..9"}. `stated` is the question's table in
the quiz file, as a dict, and `under` has the texts of any boxes that stand under the table on the page.
"""

import re
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from grader.editing.boxes import (
    TICKED,
    MenuItem,
    Rows,
    RowTexts,
    SettingBox,
    Texts,
    as_lines,
    as_typed,
    as_words,
    lines_in,
    listed,
    value_in,
    values_in,
)
from grader.editing.toml_text import Settings
from problems.errors import InputError
from problems.kind import AnyKind
from templates.titles import ask_title, in_words


def _pairs(stated: Settings, setting: str) -> Iterable[tuple[str, Any]]:
    """Return the names and values of a setting that is a table, or none if it is anything else."""
    table = stated.get(setting)
    return table.items() if isinstance(table, dict) else ()


def _table(setting: str, pairs: Iterable[tuple[str, Any]]) -> Settings:
    """Return a setting that is a table of these names and values. An empty table is left out."""
    table: Settings = {}
    for name, value in pairs:
        if name in table:
            raise InputError(f'two rows are called "{name}". Rename one.' if name else "give each row a name.")
        table[name] = value
    return {setting: table} if table else {}


def _place_of(pick: Any, stated: Settings) -> int | None:
    """Return the place of the option that `right` or `accept` names: by a whole number, or else by its text."""
    texts = [str(option).strip() for option in listed(stated.get("options"))]
    if type(pick) is int:
        return pick
    return texts.index(str(pick)) + 1 if str(pick) in texts else None


def _option_rows(stated: Settings) -> list[RowTexts]:
    """Return a row for each option, with its ticks."""
    rows = [{"text": str(option)} for option in listed(stated.get("options"))]
    for setting in ("right", "accept"):
        ticked = [_place_of(pick, stated) for pick in listed(stated.get(setting))]
        for place, row in enumerate(rows, 1):
            row[setting] = TICKED if place in ticked else ""
    return rows


def _formulas(setting: str, stated: Settings) -> str:
    """Return those entries of `right` or `accept` that name no option, one on each line."""
    return as_lines([pick for pick in listed(stated.get(setting)) if _place_of(pick, stated) is None])


def _options(rows: list[RowTexts], under: Texts) -> Settings:
    """Return the settings for the rows of options, and for the boxes under them."""
    options = [row["text"] for row in rows]
    # Among options such as "2" and "$3$", right = 2 could be a place or an option, so ticked ones go by their text.
    has_numbers = any(option.strip("$ ").isdecimal() for option in options)

    def picks(setting: str) -> list[Any]:
        ticked = [row["text"] if has_numbers else place for place, row in enumerate(rows, 1) if row[setting]]
        return [*ticked, *lines_in(under.get(f"{setting}-formula", ""))]

    right, accepted = picks("right"), picks("accept")
    settings = {"options": options, "right": right[0] if len(right) == 1 and not under["several"] else right}
    return settings | ({"accept": accepted} if accepted else {})


def _ticks_several(stated: Settings) -> str:
    return TICKED if isinstance(stated.get("right"), list) and stated["right"] else ""


def options(stated: Settings) -> Rows:
    """Return the table of a choice's options. One with varied values may also find its right option by a formula."""
    under = [
        SettingBox("several", "Several may be right: students tick all that apply", look="tick", write=_ticks_several)
    ]
    for setting, label in (
        ("right", "Or the right option's place, as a formula"),
        ("accept", "Also accept, as a formula"),
    ):
        if _formulas(setting, stated) or (setting == "right" and "vary" in stated):
            write = partial(_formulas, setting)
            under.append(
                SettingBox(f"{setting}-formula", label, placeholder="1 if a < b else 2", look="lines", write=write)
            )
    return Rows(
        ("options", "right", "accept"),
        "Options",
        "Tick the right one. “Accept” also gives the marks to an option that turns out to be defensible.",
        (
            SettingBox("text", "Option"),
            SettingBox("right", "Right", look="tick"),
            SettingBox("accept", "Accept", look="tick"),
        ),
        _option_rows,
        _options,
        tuple(under),
    )


_ARRAY_RULES = (MenuItem("distinct", "Distinct"), MenuItem("symmetric", "Symmetric"))


def _vary_row(name: str, values: Any) -> RowTexts:
    """Return the row for one name under `vary`. A table that the columns cannot hold is shown as TOML."""
    if isinstance(values, dict) and values.keys() >= {"shape", "values"}:
        rules = [rule for rule in values if rule not in ("shape", "values")]
        if not rules or (len(rules) == 1 and values[rules[0]] is True):
            size = " × ".join(map(str, listed(values["shape"])))
            return {"name": name, "values": as_typed(values["values"]), "size": size, "rule": "".join(rules)}
    return {"name": name, "values": as_typed(values)}


def _varied(row: RowTexts) -> Any:
    """Return the value under `vary` that a row states."""
    values = values_in(row["values"])
    # A single value that is not a range, such as 5, becomes a list of one.
    if not isinstance(values, list | dict) and ".." not in str(values):
        values = [values] if row["values"] else []
    if not (row["size"] or row["rule"]):
        return values
    shape = [value_in(length) for length in re.split(r"[\s,x×*]+", row["size"]) if length]
    return {"shape": shape, "values": values} | ({row["rule"]: True} if row["rule"] else {})


VARY = Rows(
    ("vary",),
    "Values that differ from student to student",
    "A range such as 1..9 or 0.1..0.9 by 0.1, or a list such as 10, 20, 30. "
    "A size of 3 makes a vector of them, and 3 x 2 a matrix.",
    (
        SettingBox("name", "Name", look="formula"),
        SettingBox("values", "Values", look="formula"),
        SettingBox("size", "Size", look="formula"),
        SettingBox("rule", "Entries", look="select", choices=_ARRAY_RULES),
    ),
    lambda stated: [_vary_row(name, values) for name, values in _pairs(stated, "vary")],
    lambda rows, under: _table("vary", ((row["name"], _varied(row)) for row in rows)),
)

LET = Rows(
    ("let",),
    "Values worked out from those",
    "Such as n, with the formula a + b. Each may use the names above it.",
    (
        SettingBox("name", "Name", look="formula"),
        SettingBox("formula", "Formula", look="formula"),
    ),
    lambda stated: [{"name": name, "formula": as_words(formula)} for name, formula in _pairs(stated, "let")],
    lambda rows, under: _table("let", ((row["name"], row["formula"]) for row in rows)),
)


def _mistake_row(name: str, mistake: Any) -> RowTexts:
    stated = mistake if isinstance(mistake, dict) else {"answer": mistake}
    return {"name": name, "formula": as_words(stated.get("answer", "")), "text": as_words(stated.get("text", ""))}


def _mistake(place: int, row: RowTexts) -> tuple[str, Any]:
    """Return the name and the entry that a row of mistakes states."""
    mistake = {"answer": row["formula"], "text": row["text"]} if row["text"] else row["formula"]
    return row["name"] or f"mistake-{place}", mistake


MISTAKES = Rows(
    ("mistakes",),
    "Usual mistakes",
    "Values are drawn so that each of these is marked wrong, and a student who makes one gets your feedback.",
    (
        SettingBox("name", "Name"),
        SettingBox("formula", "What it gives", look="formula"),
        SettingBox("text", "Feedback"),
    ),
    lambda stated: [_mistake_row(name, mistake) for name, mistake in _pairs(stated, "mistakes")],
    lambda rows, under: _table("mistakes", (_mistake(place, row) for place, row in enumerate(rows, 1))),
)


def _rubric_row(row: Any) -> RowTexts:
    stated = row if isinstance(row, dict) else {"text": row}
    marks = as_typed(stated.get("marks", 1), value_in)
    return {"text": as_words(stated.get("text", "")), "marks": marks, "bonus": TICKED if stated.get("bonus") else ""}


def _criterion(row: RowTexts) -> Settings:
    return {"text": row["text"], "marks": value_in(row["marks"] or "1")} | ({"bonus": True} if row["bonus"] else {})


RUBRIC = Rows(
    ("rubric",),
    "Rubric",
    "Negative marks are a deduction. A bonus makes up for marks lost elsewhere in the question.",
    (
        SettingBox("text", "For"),
        SettingBox("marks", "Marks", placeholder="1"),
        SettingBox("bonus", "Bonus", look="tick"),
    ),
    lambda stated: [_rubric_row(row) for row in listed(stated.get("rubric"))],
    lambda rows, under: {"rubric": [_criterion(row) for row in rows]} if rows else {},
)


def _asks_in(rows: list[RowTexts], under: Texts) -> Settings:
    """Return the setting `ask` for these rows. A single ask is written without a list."""
    names = [row["ask"] for row in rows]
    if not names:
        return {}
    return {"ask": names if len(names) > 1 else names[0]}


def asks(kind: AnyKind) -> Rows:
    """Return the table in which a built-in kind's asks are chosen, one for each part."""
    choices = [
        MenuItem(name, ask_title(kind.name, name) + (f": {ask.about}" if ask.about else ""))
        for name, ask in kind.asks.items()
    ]
    return Rows(
        ("ask",),
        "What is asked",
        "Several make parts on the same data. List them in the order of the working.",
        (SettingBox("ask", "Part", placeholder="Add a part…", look="select", choices=tuple(choices)),),
        lambda stated: [{"ask": str(ask)} for ask in listed(stated.get("ask")) or [choices[0].text]],
        _asks_in,
    )


def credit(mistakes: Sequence[str] = ()) -> Rows:
    """Return the table of part marks. With no list of `mistakes` to choose from, their names are typed."""
    choices = tuple(MenuItem(name, in_words(name)) for name in mistakes)
    return Rows(
        ("credit",),
        "Part marks for a mistake",
        "The share of the marks that it earns, from 0 to 1.",
        (
            SettingBox("name", "Mistake", look="select" if choices else "line", choices=choices),
            SettingBox("share", "Share", placeholder="0.5"),
        ),
        lambda stated: [{"name": name, "share": as_typed(share, value_in)} for name, share in _pairs(stated, "credit")],
        lambda rows, under: _table("credit", ((row["name"], value_in(row["share"] or "0.5")) for row in rows)),
    )
