"""Refuse an authored question that would be unfair, before it is issued, by trying it on a fixed sample of values.

It is unfair if most draws give it no answer, if the text hides a value that the answer needs, or if working from the
rounded numbers in the text gives a wrong answer. `steps` is how much arithmetic one draw takes, by which the samples
are sized. `vary`, `let` and `require` are settings of the quiz file, which varying.py explains. `precisions` has the
rounding rule of each part.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any

from problems.answers import exact
from problems.answers.rounding import Precision, rounded
from problems.authored.formula import FormulaQuestion
from problems.authored.keys import type_of
from problems.authored.varying import Names, Tied, Values, Varying
from problems.drawing.parts import typed_part
from problems.errors import InputError, Undefined
from problems.parsing.arrays import MAX_STEPS, metered
from problems.questions.question import Part

SAMPLE = 24  # draws that are each checked alone
PAIRED_SAMPLE = 120  # draws that are compared with one another
NEIGHBOURS = 4  # of those, how many are also tried with one name changed
VETTING_STEPS = 2 * MAX_STEPS  # of arithmetic: a costly question gets a smaller sample


def affordable(size: int, steps: int) -> int:
    """Return the size of a sample, made smaller if one draw takes many steps."""
    return max(min(size, VETTING_STEPS // (steps + 1)), 2)


def check_values(varying: Varying, work: Callable[[Values], object]) -> int:
    """Refuse a question that is too slow, or has no value for most draws. Return the steps that one draw takes."""
    sample = varying.allowed(SAMPLE)
    if not sample:
        raise InputError(
            f"no values in vary were found that meet require = {varying.conditions}. Widen the one or ease the other."
        )
    faults: list[Undefined] = []
    steps = tried = 0
    for values in sample:
        with metered() as meter:
            try:
                work(values)
            except Undefined as fault:
                faults.append(fault)
        if meter.steps > 2 * MAX_STEPS:
            raise InputError(f"let and answer are too large: together they take over {2 * MAX_STEPS:,} steps.")
        steps, tried = steps + meter.steps, tried + 1
        if steps > VETTING_STEPS and not faults:
            break
    # A tie, as in an argmax, is no fault of the formula. Such values are simply never drawn.
    real_faults = [fault for fault in faults if not isinstance(fault, Tied)]
    if 5 * len(real_faults) > 3 * tried:  # more than three in five
        advice = " That is so for most values in vary. Narrow them, or keep those out with require."
        raise InputError(f"{real_faults[0]}{advice if tried > 1 else ''}")
    return steps // tried


def typed_parts(question: FormulaQuestion, values: Values) -> dict[str, Part]:
    """Return each ask's part for these values, as drawing makes it. Raises Undefined if a key has no value."""
    kind = question.kind
    given = kind.given(**values)
    return {ask: typed_part(kind, ask, given, kind.work(given), spoilt=()) for ask in kind.asks}


def why_none(question: FormulaQuestion, precisions: Mapping[str, int]) -> str:
    """Return why no values could be drawn for the question, in words for its author."""
    try:
        parts = typed_parts(question, question.varying.listed[0])
    except Undefined as reason:
        return str(reason)
    for ask, part in parts.items():
        asked = part.asked
        for name, wrong in part.mistakes:
            if asked.confuses(asked.load(part.answer), asked.load(wrong), precisions[ask]):
                return f"the mistake {name} gives the right answer, or too near it, for the values in vary."
    return "no values in vary were found for which every answer exists and differs from its mistakes."


def _with_neighbours(varying: Varying, count: int) -> Iterator[Values]:
    """Yield allowed values, and some that differ from them in one name alone."""
    sample = varying.allowed(count)
    yield from sample
    for values, other in zip(sample[:NEIGHBOURS], reversed(sample)):
        yield from filter(varying.meets, (values | {name: other[name]} for name in values))


def check_shown(
    varying: Varying, shown: Callable[[Names], Hashable], differ: Callable[[Values, Values], bool], steps: int
) -> None:
    """Refuse a question if two students could be shown the same words, and have different answers.

    `shown` returns what the text prints for some values, and `differ` whether two sets of values have different
    answers.
    """
    seen: dict[Hashable, Values] = {}
    for values in _with_neighbours(varying, affordable(PAIRED_SAMPLE, steps)):
        with suppress(Undefined):
            twin = seen.setdefault(shown(varying.names(values)), values)
            if twin != values and differ(twin, values):
                hidden = [name for name in values if values[name] != twin[name]]
                first, second = (", ".join(f"{name} = {draw[name]}" for name in hidden) for draw in (twin, values))
                raise InputError(
                    f"text shows the same for {first[:80]} as for {second[:80]}, but the answers differ. "
                    f"Print more of {' and '.join(hidden)}, or work the answer out from what is printed."
                )


def _fails(question: FormulaQuestion, true: Names, used: Names, precisions: Mapping[str, int]) -> bool:
    """Return whether a student who works from the `used` values, and rounds as asked, would lose a part.

    `true` has the names' exact values, from which the keys come.
    """
    for ask, part in question.parts.items():
        asked, found = type_of(part, true), question.key(ask, used)
        typed: Any = exact.map_numbers(exact.TypedDecimal, found) if asked.rounds else found
        if found != (key := question.key(ask, true)) and not asked.accepts(key, typed, precisions[ask]):
            return True
    return False


def keys_differ(question: FormulaQuestion, precisions: Mapping[str, int], first: Values, second: Values) -> bool:
    """Return whether the answers for the second values would lose marks with the first."""
    return _fails(question, question.work(first), question.work(second), precisions)


def _as_printed(value: Any, places: int) -> Any:
    """Return a value as the text shows it, rounded to these places."""
    return exact.map_numbers(lambda number: Fraction(rounded(number, Precision(places))), value)


def check_roundings(
    question: FormulaQuestion, places: Mapping[str, int], precisions: Mapping[str, int], steps: int
) -> None:
    """Refuse a question if the values that its text rounds, to these `places`, lead to a wrong answer."""
    for values in question.varying.allowed(affordable(SAMPLE, steps)) if places else ():
        with suppress(Undefined):
            true = question.work(values)
            printed = {name: _as_printed(true[name], count) for name, count in places.items()}
            if _fails(question, true, question.work(values, printed), precisions):
                name = next(name for name in places if printed[name] != true[name])
                raise InputError(
                    f"text prints {name} rounded, but the answer needs more of it than that shows. "
                    f'Round it in let, as in "round(…, {places[name]})", or print it exactly.'
                )
