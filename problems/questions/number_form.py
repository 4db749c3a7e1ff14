"""The number form: one number that stands for a whole answer, for platforms that can only take a number.

For example, the list [3, 5, 2] is given as 3 + 2·5 + 3·2 = 19. Each answer type says how its number is made, in
`number_form_rule` and `number_form_terms`. `asked` is the answer type, and `value` is an answer of that type.
"""

from fractions import Fraction
from typing import Any

from problems.answers import (
    AnswerType,
    exact,
    rounding,
)
from problems.answers.closed_forms import is_sum


def reduced(asked: AnswerType, value: Any) -> Fraction:
    """Return the one number that stands for this value."""
    return sum((weight * number for weight, number in asked.number_form_terms(value)), Fraction(0))


def worked_reduction(asked: AnswerType, value: Any) -> str:
    """Return the sum that gives the one number, in TeX."""
    terms = []
    for weight, number in asked.number_form_terms(value):
        text = rounding.tex(number)
        text = rf"\left({text}\right)" if text[0] == "-" or is_sum(number) else text
        terms.append(text if weight == 1 else rf"{weight} \cdot {text}")
    # Storing the sum and loading it again lets SymPy simplify any roots and logarithms in it.
    total = rounding.tex(exact.load(exact.dump(reduced(asked, value))))
    return f"{' + '.join(terms)} = {total}" if len(terms) > 1 else total
