"""The ways in which a student can order a choice's options at sight. They share no code with the option builder."""

import re
from difflib import SequenceMatcher
from fractions import Fraction

from problems.answers.exact import numbers_in

PLAIN_FACTORS = {Fraction(-1), Fraction(2), Fraction(1, 2)}


def likeness(first, second):
    """Return the share of their numbers and signs that two texts have in common, in the same order."""
    return SequenceMatcher(None, *(re.findall(r"[\w.]+|[-+]", text) for text in (first, second))).ratio()


def is_plain_edit(first, second):
    """Return whether one list of numbers is the other negated, doubled, halved or taken from 1."""
    pairs = list(zip(first, second))
    is_multiple = any(all(a == factor * b for a, b in pairs) for factor in PLAIN_FACTORS)
    return is_multiple or all(a + b == 1 for a, b in pairs)


def distance(first, second):
    return sum(abs(a - b) for a, b in zip(first, second))


def looks_of(part):
    """Return, for each look, a number for each option of the part."""
    options = list(map(part.type.load, part.options))
    texts = list(map(part.type.show, options))
    numbers = [list(map(Fraction, numbers_in(option))) for option in options]

    def against_the_others(compare, things):
        return [[compare(own, other) for other in things if other is not own] for own in things]

    return {
        "values": list(map(sum, numbers)),
        "lengths": list(map(len, texts)),
        "denominators": [sum(number.denominator - 1 for number in row) for row in numbers],
        "likeness to the others": list(map(sum, against_the_others(likeness, texts))),
        "plain edits": list(map(sum, against_the_others(is_plain_edit, numbers))),
        "distance from the nearest": list(map(min, against_the_others(distance, numbers))),
    }
