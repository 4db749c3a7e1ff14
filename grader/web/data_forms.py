"""Build the form of the page "Your data", say how each of its boxes was read, and work out the solution.

On that page a user picks a kind of question, types their own data, and gets the worked solution. The form has a box for
each of the kind's givens, which are the pieces of its data, such as `points`. A given's depth is how many levels of
lists it has: 1 for a list, and 2 for rows. These functions run in worker processes. The page itself is in own_data.py.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from markupsafe import Markup
from msgspec import inspect

from grader.kinds import find_kind
from grader.student.catalogue import description, example_given
from grader.student.solution import with_titles
from grader.student.solving import solution_of
from grader.student.typed_data import is_switch, is_tree, label_given, read_texts
from grader.student.typed_trees import tree_text
from grader.web.quizzes import traces_of
from problems.errors import InputError
from problems.questions.given import depth_of, nested
from problems.questions.stated import fields_of, options_of
from problems.words import counted
from templates.media.html import html
from templates.titles import given_title

SHOWN_ROWS = 8
USUAL = ("points", "y", "point")  # givens that are never folded away
TREE_ADVICE = "a question such as `x1 < 3`, then `yes:` and `no:`, each followed by a label or by another question"
_LAYOUTS = {
    1: "Put commas, spaces or line breaks between the values.",
    2: "One row to a line. You can paste from a spreadsheet.",
    3: "One row to a line, with a blank line between two matrices.",
}


@dataclass(frozen=True)
class GivenBox:
    """One given, as the form asks for it."""

    name: str
    title: str
    about: str  # Markdown
    layout: str  # how to arrange the values
    is_usual: bool  # most people need it, so it is not folded away
    is_optional: bool
    example: str
    lines: int  # the height of its box
    options: tuple[str, ...]  # to choose from, in place of typing
    default: str  # the option that is chosen at first


@dataclass(frozen=True)
class DataForm:
    """The form for one kind: what it is about, and a box for each of its givens."""

    about: str
    boxes: list[GivenBox]
    labels_title: str  # the title of the given that a last column of the points can stand for, or ""


@dataclass(frozen=True)
class ReadAs:
    """An account of how one box was read: in words, and with the first rows if it is a table."""

    words: str
    headings: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    tree: str = ""


@dataclass(frozen=True)
class SolvedForm:
    """The outcome of a form. A fault that belongs to no single box has the name ""."""

    read: dict[str, ReadAs]
    faults: dict[str, str]
    working: Markup = field(default_factory=Markup)
    traces: frozenset[str] = frozenset()  # digests of the data, to tell them from a graded quiz's


def _as_text(value: Any) -> str:
    """Return a given as someone would type it, with no brackets."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict):
        # A decision tree is a dict with a branch "yes".
        return tree_text(value) if "yes" in value else ", ".join(f"{name} = {part}" for name, part in value.items())
    if not isinstance(value, list | tuple):
        return str(value)
    texts = list(map(_as_text, value))
    if not any(isinstance(item, list | tuple | dict) for item in value):
        return ", ".join(texts)
    is_nested_twice = any(isinstance(item[0], list | tuple) for item in value if not isinstance(item, dict))
    return ("\n\n" if is_nested_twice else "\n").join(texts)


def _sentence(words: str) -> str:
    """Return a given's description as a sentence. One that starts with a symbol, such as "p, for", keeps its case."""
    starts_with_a_word = re.match(r"a |[a-z]{2}", words)
    if starts_with_a_word:
        words = words[0].upper() + words[1:]
    return f"{words}." if words else ""


def _box(kind: str, declared: inspect.Field, example: Any) -> GivenBox:
    """Return the box for one declared given. `example` is its value in a sample question."""
    name, depth, givens = declared.encode_name, depth_of(declared.type), fields_of(find_kind(kind).kind.given)
    options = ("no", "yes") if is_switch(declared.type) else tuple(map(str, options_of(declared.type)))
    about = TREE_ADVICE if is_tree(declared.type) else with_titles(kind, givens, " " + description(declared.type))
    text = "" if example in (None, (), []) else _as_text(example)
    if is_tree(declared.type):
        lines = 6
    else:
        lines = 4 if depth > 1 or "\n" in text else depth
    return GivenBox(
        name,
        given_title(kind, name),
        _sentence(about.strip()),
        "One to a line." if " = " in text else _LAYOUTS.get(depth, ""),
        is_usual=declared.required or bool(text) or name in USUAL,
        is_optional=not (declared.required or text or options),
        example=text,
        lines=lines,
        options=options,
        default=_as_text(declared.default) if options and not declared.required else "",
    )


@lru_cache(256)
def form_for(kind: str) -> DataForm:
    """Return a kind's form, with the boxes in the order in which people think of them."""
    found = find_kind(kind)
    example = example_given(found)
    boxes = [_box(kind, declared, example.get(name)) for name, declared in fields_of(found.kind.given).items()]
    boxes.sort(key=lambda box: {"tree": 0, "points": 1, "y": 2, "point": 4}.get(box.name, 3))
    labels = label_given(found.kind)
    return DataForm(found.kind.about, boxes, labels and given_title(kind, labels))


def _read_as(name: str, value: Any, declared: inspect.Type, headings: list[str], inclusive: bool) -> ReadAs:
    """Return how one given was read, so that the user can see whether it is what they meant."""
    if isinstance(value, dict):
        is_whole = is_tree(declared) and {"feature", "threshold", "yes", "no"} <= value.keys()
        return ReadAs("this tree", tree=tree_text(value, inclusive)) if is_whole else ReadAs(str(value))
    depth = depth_of(declared)
    value = nested(value, depth)
    if not depth or not value:
        return ReadAs(_as_text(value) or "nothing")
    if depth == 1:
        shown = "; ".join(map(_as_text, value[: 2 * SHOWN_ROWS])) + (" …" if len(value) > 2 * SHOWN_ROWS else "")
        return ReadAs(f"{counted(len(value), 'value')}: {shown}")
    rows = [[_as_text(cell).replace("\n", "; ") for cell in row or [None]] for row in value]
    noun = "point" if name in ("points", "centroids") else "row"
    if depth > 2:
        words = f"{counted(len(rows), 'matrix', 'matrices')}, each with its rows side by side"
    elif len({len(row) for row in rows}) > 1:
        words = f"{counted(len(rows), noun)} of different lengths"
    else:
        words = f"{counted(len(rows), noun)} with {counted(len(rows[0]), 'value')} each"
    more = f", of which these are the first {SHOWN_ROWS}" if len(rows) > SHOWN_ROWS else ""
    return ReadAs(words + more, headings, rows[:SHOWN_ROWS])


def worked(kind: str, texts: Mapping[str, str], labelled: bool = False) -> SolvedForm:
    """Return how each text was read, and the working if the data allow any.

    With `labelled`, the last column of the points holds their labels.
    """
    found = find_kind(kind)
    fields, data = fields_of(found.kind.given), read_texts(found.kind, texts, labelled)
    # This given says that a tree's tests are <= and not <.
    inclusive = data.given.get("inclusive") is True
    read = {
        name: _read_as(name, value, fields[name].type, data.headings.get(name, []), inclusive)
        for name, value in data.given.items()
    }
    faults = {name: f"This cannot be read: {fault}." for name, fault in data.faults.items()}
    faults |= {name: "This is needed." for name in fields.keys() - texts - data.given.keys() if fields[name].required}
    if faults:
        return SolvedForm(read, faults)
    try:
        solution = solution_of(found, data.given)
        reasons = {ask: with_titles(kind, fields, why) for ask, why in solution.undefined.items()}
        named = [f"feature {number} is “{name}”" for number, name in enumerate(data.headings.get("points", ()), 1)]
        notes = (f"Here {', '.join(named)}.", *solution.notes) if named else solution.notes
        working = html(replace(solution, undefined=reasons, notes=notes).passage(with_names=False))
    except InputError as fault:
        # A message that starts with a given's name is shown beside that given's box.
        subject = re.match(r"\w*", str(fault))
        name = subject[0] if subject and subject[0] in fields else ""
        return SolvedForm(read, {name: with_titles(kind, fields, str(fault))})
    return SolvedForm(read, {}, working, frozenset(traces_of(kind, solution.wording.question.given)))
