"""Choose the options of a part that is asked as a multiple choice.

The options are the key and three wrong values. Those come from a pool: the answers that the kind's named mistakes give,
and made-up near misses (near_misses.py). looks.py picks from the pool so that the key does not stand out. If two of the
picked values could be confused once they are rounded, one leaves the pool, and the pick is made again.
"""

from collections.abc import Sequence
from itertools import combinations, islice
from random import Random
from typing import Any

from problems.answers import exact, rounding
from problems.answers.base import AnswerType
from problems.errors import InputError
from problems.parsing.closed import Closed
from problems.questions.near_misses import far_misses, near_misses

OPTIONS = 4
MOST_MISTAKES = 5  # the most named mistakes that are considered as options


def _in_decimals(number: Any, decimals: int) -> str:
    """Return a number as rounded text that has a point, since only such text is loaded as a decimal."""
    text = rounding.show(rounding.rounded(number, decimals))
    if "." in text:
        return text
    return text.replace("e", ".e") if "e" in text else text + "."


def _stored(answer_type: AnswerType, values: Sequence[Any], decimals: int) -> list[Any]:
    """Return the values, the first of which is the key, as a key holds them.

    If a root or a long fraction would mark one out, all are decimals.
    """
    values = [answer_type.as_option(value) for value in values]  # such as every direction scaled in the same way
    if answer_type.rounds:
        numbers = exact.numbers_in(list(values))
        keys_denominator = max((number.denominator for number in exact.numbers_in(values[0])), default=1)
        largest_denominator = min(1000 * keys_denominator, 10**6)
        # A `Closed` is an irrational number in exact form, such as sqrt(2).
        if any(type(number) is Closed or number.denominator > largest_denominator for number in numbers):
            return [exact.map_numbers(lambda number: _in_decimals(number, decimals), value, list) for value in values]
    return list(map(answer_type.dump, values))


def _are_alike(answer_type: AnswerType, first: Any, second: Any, decimals: int) -> bool:
    return answer_type.confuses(first, second, decimals) or answer_type.confuses(second, first, decimals)


def options_for(
    answer_type: AnswerType, key: Any, wrong: Sequence[Any], decimals: int, random: Random
) -> tuple[Any, ...]:
    """Return the shuffled options, as a key holds them. `wrong` has the answers that the named mistakes give."""
    from problems.questions.looks import even_group  # it loads NumPy, which marking does not need

    mistakes = [value for place, value in enumerate(wrong) if value not in (key, *wrong[:place])][:MOST_MISTAKES]
    pool, mistake_count = [key, *mistakes, *near_misses(answer_type, key, mistakes, random)], len(mistakes)
    # The key is at place 0 in the pool, and the mistakes come next.
    reserve = far_misses(answer_type, key, random)  # made only as they are needed, if the pool runs short
    while len(pool) > 1:
        stored = _stored(answer_type, pool, decimals)
        shown = list(map(answer_type.load, stored))  # as the student will see them, which may be rounded
        group = even_group(answer_type, shown, mistake_count, min(OPTIONS, len(pool)), random)
        # Only the chosen group is checked for values that could pass for each other, because that is slow.
        pairs = combinations(group, 2)
        twin = next(
            (later for first, later in pairs if _are_alike(answer_type, pool[first], pool[later], decimals)), None
        )
        if twin is None:
            return tuple(stored[place] for place in random.sample(group, len(group)))
        del pool[twin]
        if twin <= mistake_count:
            mistake_count -= 1
        if len(pool) < OPTIONS:
            distinct = (
                far for far in reserve if not any(_are_alike(answer_type, far, kept, decimals) for kept in pool)
            )
            pool += list(islice(distinct, 1))
    raise InputError('form = "choice" cannot be met: this answer has no alternative to offer.')
