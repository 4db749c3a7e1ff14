"""The sentences that tell a student why a number, or a list of numbers, is wrong.

Each says only what the key and the answer themselves show. Named mistakes have their own words, in the templates.
`key` is the right number, `typed` is the student's, and `decimals` is the rounding rule (rounding.py).
"""

from collections.abc import Sequence
from fractions import Fraction

from problems.answers import rounding
from problems.answers.exact import TypedDecimal
from problems.words import counted

MOST_NAMED = 8


def listed(items: Sequence[object]) -> str:
    """Return the items as "a, b and c". Past `MOST_NAMED`, the rest are only counted."""
    words = [str(item) for item in items[:MOST_NAMED]]
    if len(items) > MOST_NAMED:
        words.append(f"{len(items) - MOST_NAMED} more")
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def nearly(key: Fraction, typed: Fraction, decimals: int) -> bool:
    """Return whether the number is within three units of the last place, and within a twentieth of the key."""
    gap = abs(Fraction(key) - Fraction(typed))
    return gap <= 3 * rounding.unit(key, decimals) and 20 * gap <= abs(Fraction(key))


def too_few_digits(key: Fraction, typed: Fraction, decimals: int) -> bool:
    """Return whether the number is the key, rounded or cut off at an earlier place."""
    if type(typed) is not TypedDecimal or not typed:
        return False
    if typed.denominator == 1:
        return False
    exact, last_place = Fraction(key), rounding.unit(key, decimals)
    earlier_places = (last_place * 10**fewer for fewer in range(1, decimals + 2))  # such as 0.01 and 0.1
    for place in earlier_places:
        if place < 1 and typed % place == 0:
            is_rounded, is_cut_off = abs(exact - typed) <= place / 2, typed == int(exact / place) * place
            if is_rounded or is_cut_off:
                return True
    return False


def fault(key: Fraction, typed: Fraction, decimals: int) -> str:
    """Return what is wrong with a number that did not pass, to follow "it", or "" if it is simply another number."""
    if rounding.has_tolerance(decimals):
        return "has the wrong sign" if rounding.close(-key, typed, decimals) else ""
    # Most wrong answers differ in size from the key by more than 1/3, or by 3 where no places are asked for. None of
    # the slow checks below can explain those. This is worked in whole numbers, with key = a/b and typed = c/d.
    (a, b), (c, d) = key.as_integer_ratio(), typed.as_integer_ratio()
    is_far = 3 * abs(abs(a * d) - abs(c * b)) > b * d * (1 if decimals else 9)
    if is_far and abs(a) < rounding.LARGE * b:  # a very large key is rounded to fewer places
        return ""
    if rounding.close(-key, typed, decimals):
        return "has the wrong sign"
    if too_few_digits(key, typed, decimals):
        return f"has too few digits: give {counted(rounding.places(key, decimals), 'decimal place')}"
    if type(typed) is not TypedDecimal and nearly(key, typed, decimals):
        if typed.denominator == key.denominator == 1:
            return "is off in its last digits"
        return "is near the answer but not equal to it, and only a decimal may be approximate"
    if typed.denominator > 1 and nearly(key, typed, decimals):
        return "is off in its last digits, as happens when a step is rounded too early"
    return ""


def wrong_labels(key: Sequence[int], value: Sequence[int]) -> str:
    """Return a sentence that names the places of the wrong labels."""
    wrong = [(place, "") for place, (right, typed) in enumerate(zip(key, value), 1) if right != typed]
    return wrong_entries(wrong, len(key), "label", "labels")


def wrong_entries(wrong: Sequence[tuple[object, str]], count: int, noun: str = "entry", plural: str = "entries") -> str:
    """Return a sentence that names the wrong entries. `wrong` holds each one's place and fault, out of `count`."""
    places, faults = [place for place, _ in wrong], {fault for _, fault in wrong}
    shared_fault = faults.pop() if len(faults) == 1 else ""
    if not wrong:
        return ""
    if len(wrong) == count:
        return f"Every {noun} {shared_fault or 'is wrong'}."
    rest = "the other is right" if count - len(wrong) == 1 else "the others are right"
    if len(wrong) == 1:
        return f"{noun.capitalize()} {places[0]} {shared_fault or 'is wrong'}; {rest}."
    remark = f" (each {shared_fault})" if shared_fault else ""
    return f"{plural.capitalize()} {listed(places)} are wrong{remark}; {rest}."
