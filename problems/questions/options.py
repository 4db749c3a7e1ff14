"""The options of a choice: the named mistakes, arranged so that the right one does not stand out."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from random import Random
from typing import Any

from problems.answers import Number, Vector, rounding
from problems.answers.base import AnswerType
from problems.errors import InputError

OPTIONS = 4


def _candidates(answer_type: AnswerType, options: list[Any], wrong: Sequence[Any], random: Random) -> Iterator[Any]:
    """`options` grows as these are taken."""
    for value in wrong:
        # Two mistakes made together are as like the others as the key is, so "the most typical" tells nothing.
        if len(options) == OPTIONS - 1 and (both := answer_type.crossed(*options)) is not None:
            yield both
        yield value
    for _ in range(400):
        if len(options) == OPTIONS - 1 and (both := answer_type.crossed(*options)) is not None:
            yield both
        yield answer_type.nudge(random.choice(options), random)


def options_for(answer_type: AnswerType, key: Any, wrong: Sequence[Any], decimals: int, random: Random) -> list[Any]:
    options = [key]
    # Most mistakes err one way, so the key would nearly always have one place in order of size. Draw its place.
    ranked = isinstance(answer_type, Number) and not answer_type.most
    smaller = (
        random.randint(bool(wrong) and wrong[0] < key, OPTIONS - 1 - (bool(wrong) and wrong[0] > key)) if ranked else 0
    )
    for tries, value in enumerate(_candidates(answer_type, options, wrong, random)):
        if len(options) == OPTIONS:
            break
        if ranked and tries < 100:
            alike = sum((option < key) == (value < key) for option in options[1:])
            if alike == (smaller if value < key else OPTIONS - 1 - smaller):
                continue
        if not any(answer_type.confuses(*pair, decimals) for o in options for pair in ((o, value), (value, o))):
            options.append(value)
    if len(options) < 2:
        raise InputError('form = "choice" cannot be met: this answer has no alternative to offer.')
    random.shuffle(options)
    return options


def _numbers(value: Any) -> list[Fraction]:
    if isinstance(value, tuple):
        return [number for item in value for number in _numbers(item)]
    return [] if value is None else [value]


def _in_decimals(value: Any, decimals: int) -> Any:
    if isinstance(value, tuple):
        return [_in_decimals(item, decimals) for item in value]
    return None if value is None else rounding.show(rounding.rounded(value, decimals))


def stored_options(answer_type: AnswerType, key: Any, options: Sequence[Any], decimals: int) -> tuple[Any, ...]:
    """A mistake with square roots has no exact form. Then all are decimals, so that it does not stand out."""
    if isinstance(answer_type, Number | Vector):
        longest = [max((number.denominator for number in _numbers(value)), default=1) for value in (key, *options)]
        if max(longest) > 1000 * longest[0]:
            return tuple(_in_decimals(option, decimals) for option in options)
    return tuple(map(answer_type.dump, options))
