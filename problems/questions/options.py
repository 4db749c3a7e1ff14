"""The options of a choice: the named mistakes, arranged so that the right one does not stand out."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

from problems.answers import Direction, Line, Number, Region, Set, Vector, exact, rounding
from problems.answers.base import AnswerType
from problems.answers.multiples import facing_right, simplest
from problems.errors import InputError
from problems.parsing.closed import Closed

OPTIONS = 4


def _crossed(answer_type: AnswerType, key: Any, first: Any, second: Any) -> Any:
    """Return what two departures from the key would give together, or None."""
    if isinstance(answer_type, Set):
        return tuple(sorted(set(key) ^ set(first) ^ set(second)))
    if isinstance(answer_type, Line):  # two of each direction, so that the options do not tell the slope
        turned, shifted = (second, first) if simplest(first[:-1]) == simplest(key[:-1]) else (first, second)
        return simplest((*turned[:-1], turned[-1] + shifted[-1] - key[-1]))
    # A list's entries, or a direction's, hang together: they may have an order, a sum or a length.
    if isinstance(key, tuple) and not isinstance(answer_type, Direction | Region):
        return None if isinstance(answer_type, Vector) and answer_type.listed else _both(key, first, second)
    return None


def _both(right: Any, a: Any, b: Any) -> Any:
    if all(isinstance(value, tuple) for value in (right, a, b)):
        return tuple(map(_both, right, a, b))
    return b if a == right else right if a == b else a


def _candidates(answer_type: AnswerType, options: list[Any], wrong: Sequence[Any], random: Random) -> Iterator[Any]:
    """Yield values that could be options. `options` grows as these are taken."""
    for value in wrong:
        # Two mistakes made together are as like the others as the key is, so "the most typical" tells nothing.
        if len(options) == OPTIONS - 1 and (both := _crossed(answer_type, *options)) is not None:
            yield both
        yield value
    for _ in range(400):
        if len(options) == OPTIONS - 1 and (both := _crossed(answer_type, *options)) is not None:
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


def _in_decimals(number: Any, decimals: int) -> str:
    text = rounding.show(rounding.rounded(number, decimals))
    # Only a number with a point is loaded as a decimal.
    return text if "." in text else text.replace("e", ".e") if "e" in text else text + "."


def stored_options(answer_type: AnswerType, key: Any, options: Sequence[Any], decimals: int) -> tuple[Any, ...]:
    """Return the options as a key holds them. If a root or a long fraction would mark one out, all are decimals."""
    if isinstance(answer_type, Direction):  # nor may an option's sign or scale
        options = [facing_right(option if answer_type.scaled else simplest(option)) for option in options]
    if answer_type.rounds:
        numbers = exact.numbers_in(list(options))
        longest = max((number.denominator for number in exact.numbers_in(key)), default=1)
        if any(type(n) is Closed or n.denominator > min(1000 * longest, 10**6) for n in numbers):
            return tuple(
                exact.map_numbers(lambda number: _in_decimals(number, decimals), option, list) for option in options
            )
    return tuple(map(answer_type.dump, options))
