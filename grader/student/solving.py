"""`solve`: exact working for anybody's data."""

from collections.abc import Iterator, Mapping
from contextvars import copy_context
from dataclasses import dataclass, field, replace
from math import isclose
from pathlib import Path
from typing import Any

from grader.kinds import Found, blamed_on, find_kind
from problems.answers import Direction, Line, Region, exact
from problems.drawing.parts import typed_part
from problems.errors import InputError, Missing, Rounded, Undefined, unknown
from problems.questions.given import CLASSES, has_decimals, names_in, read_given, write_given
from problems.questions.marking import DECIMALS
from problems.questions.question import Question
from templates import notation
from templates.media.terminal import terminal
from templates.passage import Passage, escaped
from templates.wording import SHOWN_PLACES, Wording

ROUNDED = "(rounded, since no readable closed form was found)"
LABELS = {"label", "labels"}  # the asks that predict classes


@dataclass(frozen=True, eq=False, repr=False)
class Solution(Mapping[str, Any]):
    """A mapping from each ask that the data allow to its answer, in JSON's terms."""

    answers: dict[str, Any]
    undefined: dict[str, str]  # the other asks, with the reason
    wording: Wording
    in_decimals: bool = False
    rounded: dict[str, str] = field(default_factory=dict)  # the asks whose answers are floats, as they are printed
    notes: tuple[str, ...] = ()  # how the data were taken

    def __getitem__(self, ask: str) -> Any:
        if ask in self.undefined:
            raise Missing(f'these data have no "{ask}", because {self.undefined[ask]}.')
        if ask not in self.answers:
            raise Missing(str(unknown("ask", str(ask), self.answers)))
        return self.answers[ask]

    def __getattr__(self, name: str) -> Any:
        raise Missing(f'a solution has no .{name}. Name an ask in square brackets, as in solution["{name}"].')

    def __iter__(self) -> Iterator[str]:
        return iter(self.answers)

    def __len__(self) -> int:
        return len(self.answers)

    def _passage(self) -> Passage:
        notation.in_decimals.set(self.in_decimals)
        wording = self.wording
        parts = wording.question.parts
        shown = [ask for ask in parts if ask not in self.rounded]
        answers = [f"- **{escaped(ask)}:** {wording.answer(ask, self.in_decimals)[0]}" for ask in shown]
        answers += [f"- **{escaped(ask)}:** {value} {ROUNDED}" for ask, value in self.rounded.items()]
        absent = [f"- **{escaped(ask)}:** none, because {escaped(why)}." for ask, why in self.undefined.items()]
        rounded = [f"*The working is exact, and is shown to {SHOWN_PLACES} places.*"] * (
            self.in_decimals and bool(parts)
        )
        with blamed_on(wording.question.kind, wording.question.own):
            working = [*wording.situation(figure=False), *wording.solution()] if parts else []
        return [*map(escaped, self.notes), *working, "**Answers.**", "\n".join(answers + absent), *rounded]

    def passage(self) -> Passage:
        return copy_context().run(self._passage)

    def page(self) -> str:
        from templates.pages import render_page

        return render_page("solution", kind=self.wording.question.kind, passage=self.passage())

    def __repr__(self) -> str:
        return terminal(self.passage())

    def _repr_markdown_(self) -> str:
        from templates.media.markdown import markdown

        return markdown(self.passage())


def _exactly(found: Found, data: Any, in_decimals: bool) -> Solution:
    kind, parts, undefined, floats, rounded = found.kind, {}, {}, {}, {}
    working = kind.work(data)
    for name in kind.asks:
        try:
            parts[name] = typed_part(kind, name, data, working, None)
        except Rounded as answer:
            floats[name], rounded[name] = answer.value, answer.shown
        except Undefined as reason:
            undefined[name] = str(reason).rstrip(".")
    question = Question(kind.name, write_given(data), parts, own=bool(found.source))
    wording = Wording(question, DECIMALS, (data, working), found.script)
    answers = {name: part.answer for name, part in parts.items()} | floats
    return Solution(answers, undefined, wording, in_decimals, rounded)


def _from_one(row: Any) -> Any:
    if isinstance(row[0], list):
        return list(map(_from_one, row))
    return [x / abs(next(filter(None, row))) for x in row]


def _floats(solution: Solution, ask: str) -> Any:
    """What counts only up to a factor is stored in whole numbers, which a rounded root makes huge."""
    floats = exact.each(lambda x: float(exact.load(str(x))), solution.get(ask), list)
    shape = getattr(solution.wording.question.parts.get(ask), "type", None)
    is_free = isinstance(shape, Line | Region) or (isinstance(shape, Direction) and not shape.scaled)
    return _from_one(floats) if is_free and floats else floats


def _agreed(low: Any, high: Any) -> Any:
    if isinstance(low, list) and isinstance(high, list) and len(low) == len(high):
        return list(map(_agreed, low, high))
    if isinstance(low, float) and isinstance(high, float):
        if isclose(low, high, rel_tol=1e-11):
            return float(f"{low:.12g}")
        if max(abs(low), abs(high)) < 1e-11:
            return 0.0
    if low != high:
        raise InputError("rounding the roots or logarithms in these data would decide a tie. Give decimals instead.")
    return low


def _between(low: Solution, high: Solution) -> Solution:
    """From data whose roots were rounded down, and up. An answer that is the same for both is exact."""
    asks = [ask for ask in low.answers | high.answers if low.get(ask) != high.get(ask)]
    floats = {ask: _agreed(_floats(low, ask), _floats(high, ask)) for ask in asks}
    shown = {ask: str(exact.each(lambda x: float(f"{x:.6g}"), value, list)) for ask, value in floats.items()}
    note = "Roots and logarithms in the data are rounded to 16 places."
    return replace(low, answers=low.answers | floats, rounded=low.rounded | shown, notes=(note,))


def _numbered(stated: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, int]]:
    """Named classes count from 0 in alphabetical order, as in scikit-learn. Signs are -1 and 1."""
    lists = {name: names for name in CLASSES if (names := names_in(stated.get(name)))}
    order = sorted({each for names in lists.values() for each in names})
    are_signs = all(name[0] in "+-" for name in order)
    codes = {name: int(f"{name[0]}1") if are_signs else at for at, name in enumerate(order)}
    return {**stated, **{name: [codes[each] for each in names] for name, names in lists.items()}}, codes


def solution_of(found: Found, stated: Mapping[str, Any]) -> Solution:
    stated, codes = (stated, {}) if found.source else _numbered(stated)  # an own kind's y may be text
    with blamed_on(found.kind.name, found.source):
        low, high = (read_given(found.kind.given, stated, side) for side in (-1, 1))
        solution = _exactly(found, low, low != high or has_decimals(stated))
        solution = solution if low == high else _between(solution, _exactly(found, high, True))
    if not codes:
        return solution
    names = {code: name for name, code in codes.items()}
    labels = {ask: exact.each(lambda x: names.get(x, x), solution[ask], list) for ask in solution.keys() & LABELS}
    note = "Here " + ", ".join(f"“{name}” is written {code}" for name, code in codes.items()) + "."
    return replace(solution, answers=solution.answers | labels, notes=(*solution.notes, note))


def solve(kind: str = "", given: Any = None, *extra: Any, **more: Any) -> Solution:
    """Work out every ask of a kind that the data allow. Give the data as a mapping or as keywords."""
    if not isinstance(kind, str) or not kind:
        raise InputError("name a kind first, in quotes, and then the data. `kmquiz kinds` lists them.")
    found = find_kind(kind, Path())
    names = found.kind.given.__struct_fields__
    if extra:
        raise InputError(f'name the data, as in solve("{kind}", {names[0]}=...). It takes: {", ".join(names)}.')
    stated = given if isinstance(given, Mapping) else {} if given is None else {names[0]: given}
    return solution_of(found, {**stated, **more})
