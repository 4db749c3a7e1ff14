"""`solve`: work out every answer of one kind of question, exactly, for data that the user gives.

It returns a `Solution` with an answer for each ask, which is each thing that the kind can ask for. Unlike drawn data, a
user's may hold floats, roots or the names of classes. They are made fit for the kind first, and the solution notes how
they were taken. `found.source` is set only for an instructor's own kind, whose errors `blamed_on` reports with their
file and line.
"""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from grader.kinds import Found, blamed_on, find_kind
from grader.student.floats import at_a_readable_scale, without_noise
from grader.student.rounded_roots import between
from grader.student.solution import Solution
from problems.answers import exact
from problems.drawing.parts import typed_part
from problems.errors import InputError, OnlyApproximate, Undefined
from problems.questions.categories import categories_of, numbered_categories, numbered_classes
from problems.questions.given import has_decimals, needed, read_given, write_given
from problems.questions.marking import DECIMALS
from problems.questions.question import Question
from templates.wording import Wording

LABELS = {"label", "labels"}  # the asks that predict classes
# The asks whose data have a default that suits a quiz, but that would mislead anyone who left them out here.
NEEDS = {("tree", "area"): "box", ("tree", "regions"): "box"}


def _exactly(found: Found, data: Any, in_decimals: bool) -> Solution:
    """Return the solution for a kind's `Given`. An ask that the data do not allow is listed with the reason."""
    kind = found.kind
    parts, undefined, floats, rounded = {}, {}, {}, {}
    working = kind.work(data)
    for name in kind.asks:
        try:
            if not found.source and (given := NEEDS.get((kind.name, name))):
                needed(getattr(data, given), f'"{given}"')  # raises Undefined if it was left out
            parts[name] = typed_part(kind, name, data, working, spoilt=None)  # with no mistakes
        except OnlyApproximate as answer:  # it has no closed form, and the error carries it in floats
            floats[name], rounded[name] = answer.value, answer.shown
        except Undefined as reason:
            undefined[name] = str(reason).rstrip(".")
    question = Question(kind.name, write_given(data), parts, own=bool(found.source))
    wording = Wording(question, DECIMALS, (data, working), found.script)
    answers = {name: part.answer for name, part in parts.items()} | floats
    return Solution(answers, undefined, wording, in_decimals, rounded)


def _solved(found: Found, stated: Mapping[str, Any]) -> Solution:
    """Return the solution for stated data. Roots that the kind cannot take are rounded both ways."""
    with blamed_on(found.kind.name, found.source):
        # The data with any roots rounded down, and rounded up. They are equal if nothing had to be rounded.
        low, high = (read_given(found.kind.given, stated, side) for side in (-1, 1))
        solution = _exactly(found, low, in_decimals=low != high or has_decimals(stated))
        if low != high:
            return between(solution, _exactly(found, high, in_decimals=True))
        return at_a_readable_scale(solution) if solution.in_decimals else solution


def _note(where: str, codes: Mapping[str, int]) -> str:
    """Return a sentence that says which number stands for each name."""
    return where + ", ".join(f"“{name}” is written {code}" for name, code in codes.items()) + "."


def solution_of(found: Found, stated: Mapping[str, Any]) -> Solution:
    """Return the solution for stated data, in which classes and categories may have names."""
    if found.source:  # an own kind's givens may be text
        return _solved(found, stated)
    stated, classes = numbered_classes(without_noise(stated))
    named = categories_of(found.kind.given, stated)
    stated, columns = numbered_categories(stated, *named) if named else (stated, [])
    solution = _solved(found, stated)
    # A predicted class gets its name back.
    names = {code: name for name, code in classes.items()}
    predicted = solution.keys() & LABELS if classes else ()
    labels = {ask: exact.map_numbers(lambda code: names.get(code, code), solution[ask], list) for ask in predicted}
    notes = []
    for feature, codes in enumerate(columns, 1):
        if codes:
            notes.append(_note(f"In feature {feature}, " if len(columns) > 1 else "Here ", codes))
    if classes:
        notes.append(_note("Here ", classes))
    return replace(solution, answers=solution.answers | labels, notes=(*solution.notes, *notes))


def solve(kind: str = "", given: Any = None, *extra: Any, **more: Any) -> Solution:
    """Work out every ask of a kind that the data allow. Give the data as a mapping or as keywords."""
    if not isinstance(kind, str) or not kind:
        raise InputError("name a kind first, in quotes, and then the data. `kmquiz kinds` lists them.")
    found = find_kind(kind, Path())
    names = found.kind.given.__struct_fields__
    if extra:
        raise InputError(f'name the data, as in solve("{kind}", {names[0]}=...). It takes: {", ".join(names)}.')
    if given is not None and not isinstance(given, Mapping):  # a bare value is the kind's first given
        given = {names[0]: given}
    return solution_of(found, {**(given or {}), **more})
