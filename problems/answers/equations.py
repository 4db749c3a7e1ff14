"""Read and write linear equations and inequalities, for the answer types `Line` and `Region`.

Each is held as a row of coefficients: (a, b, c) stands for a·x + b·y = c, or for a·x + b·y ≤ c.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import Any

from problems.answers import exact, rounding
from problems.answers.base import WrongShape
from problems.answers.closed_forms import is_sum
from problems.answers.multiples import Coefficients, leading, simplest
from problems.answers.nudging import nudged
from problems.answers.reading import Doubtful
from problems.parsing import dialects, values
from problems.parsing.closed import Closed
from problems.parsing.plain.rules import rewrite, rules
from problems.parsing.values import Either, Num, NumberStyle, Poly, Relation, Root, Seq, Unreadable, Value


def _vector_x(match: re.Match[str]) -> str:
    """Return the product with x spelt out if it is the whole point, as in (6, 2)·x but not in (2/3)x."""
    before = match.string[max(match.start() - 80, 0) : match.start()]
    # A pair in brackets that is not a function's arguments.
    return "*(x,y)" if re.search(r"(?<![A-Za-z])[(\[][^()\[\],]+, ?[^()\[\],]+[)\]]$", before) else match[0]


# Rewrites of the ways in which people state a line or a region, into plain comparisons in x, y and z.
_PLAINER = rules(
    (r"^(?:[A-Za-z]\w{0,20} ?:|[CLRV][0-9]? ?=)\s*", ""),  # "L: y = x" or "C1 = y < x" loses its name
    (r"^f\(x\)", "y"),  # "f(x) = 2x" → "y = 2x"
    # "{(x, y) ∈ R^2 : x < y}" → "x < y".
    (r"(?s)^\{ *(?:\(x1?, ?(?:y|x2)\)|x) *(?:∈ *R\^?[({]?2[)}]?)? *[:|](.*)\}$", r"\1"),
    (r"\bx\[([012])\]", lambda match: "xyz"[int(match[1])]),  # "x[0] + x[1]" → "x + y"
    (r"(\w{1,2}) *∈ *[(\[]([^,]{1,40}),([^,]{1,40}?)[)\]]", r"\2<=\1<=\3"),  # "x ∈ [1, 3]" → "1 <= x <= 3"
    # "(-oo < x)" or "(x < oo)" → "()". SymPy adds such bounds, which say nothing. The look-behinds take the closing
    # bracket only if the opening one was taken.
    (r"\(? ?(?:- ?oo < \w{1,2}|\w{1,2} < oo)(?:(?<=\(-oo < .)\)|(?<=\(. < oo)\))?", "()"),
    # "||x - (1, 3)||" → the root of the dot product of (x, y) - (1, 3) with itself.
    (r"\|\| *(?:x|\(x1?, ?(?:y|x2)\)) *- *(\([^()|]{1,60}\)) *\|\|", r"sqrt(((x,y)-\1)*((x,y)-\1))"),
    # "(6, 2)† x" → "(6, 2)*(x,y)", where † is a transpose. If a term in y follows, x is only the first coordinate.
    (r"(?<=[)\]])†? *[*@.]? *x\b(?! *[-+] *[^=<>]{0,40}y)", _vector_x),
    (r"(?<=[)\]]) *@", "*"),  # "[6, 2] @ [x, y]" → "[6, 2]* [x, y]", for NumPy's product
)
# Text that none of those rules can change.
_ORDINARY = re.compile(r"[-+*/0-9., xy<>=and]*")


def equation_spellings(text: str) -> Iterator[str]:
    """Yield each way in which the text could be meant, rewritten in the parser's own x, y and z.

    A `Doubtful` spelling is too far-fetched to earn marks, but sends the answer to a person if it is right.
    """
    text = text if _ORDINARY.fullmatch(text) else rewrite(text, _PLAINER)
    yield from dialects.decimal_commas(text)
    if joined := dialects.ungrouped(text):
        yield Doubtful(joined)


def comparisons_in(parsed: Value) -> Iterator[tuple[Value, str, Value]]:
    """Yield each comparison as its left side, its sign and its right side. A chain such as 1 < x < 3 gives two."""
    parsed = values.unwrap(parsed)
    if isinstance(parsed, Seq):
        for item in parsed.items:
            yield from comparisons_in(item)
    elif isinstance(parsed, Relation):
        yield from zip(parsed.sides, parsed.signs, parsed.sides[1:])
    elif isinstance(parsed, Either):
        raise WrongShape("it joins statements with “or”")
    else:
        raise Unreadable("it lacks a sign such as = or <= between two sides")


def row_of(left: Value, right: Value, dimensions: int) -> Coefficients:
    """Return the coefficients of left = right, with the variables on the left."""
    left, right = values.unwrap(left), values.unwrap(right)
    if isinstance(left, Root) and isinstance(right, Root):  # two distances are compared by their squares
        left, right = left.square, right.square
    # A polynomial's terms are keyed by their variables: (0,) is x, (0, 1) is xy, and () is the constant.
    # The variables are already on the left and the number on the right, so each keeps its spelling.
    if isinstance(left, Poly) and isinstance(right, Num) and () not in left.terms:
        terms, constant = left.terms, right
    else:
        terms = values.polynomial(values.subtract(left, right)).terms
        constant = terms.get((), values.ZERO) * values.MINUS_ONE
    used = [axes for axes, factor in terms.items() if axes and factor.value]
    if max(map(len, used), default=0) > 1:
        raise WrongShape("it is not linear")
    if not used or max(used)[0] >= dimensions:
        raise WrongShape(f"each comparison must involve {' or '.join('xyz'[:dimensions])}, and nothing else")
    numbers = [terms.get((axis,), values.ZERO) for axis in range(dimensions)] + [constant]
    if NumberStyle.DECIMAL not in [number.style for number in numbers]:
        return simplest([number.value for number in numbers])
    row = [rounding.as_typed(number) for number in numbers]
    # A variable that stands alone, like the y of y = 2x + 5.49, is no rounding of 0.998y. It fixes the scale.
    if alone := [axis for axis in range(dimensions) if numbers[axis] in (values.ONE, values.MINUS_ONE)]:
        row[alone[-1]] = numbers[alone[-1]].value
    return tuple(row)


def _coefficient(factor: Any, write: Callable[[Any], str]) -> str:
    """Return a coefficient's size as it stands before a variable: nothing for 1, and in brackets where needed."""
    # A `Closed` is an irrational number in exact form, such as sqrt(2).
    if type(factor) is not Closed:
        size = write(factor).lstrip("-")
        if size == "1":
            return ""
        return f"({size})" if "/" in size else size
    size = write(abs(factor))
    # Only a short form in TeX, such as a root, is clear without brackets. A logarithm ("l") would take the variable in.
    needs_brackets = "/" in size or is_sum(factor) or "l" in size or "\\" not in size
    return f"({size})" if needs_brackets else f"{size} "


def equation(row: Sequence[Any], sign: str, write: Callable[[Any], str]) -> str:
    """Return a row of coefficients as text such as "2x - y = 3". `write` writes one number, plainly or in TeX."""
    terms = ""
    for factor, variable in zip(row[:-1], "xyz"):
        if factor:
            factor = factor if hasattr(factor, "denominator") else exact.as_fraction(factor)
            terms += (" - " if factor.numerator < 0 else " + ") + _coefficient(factor, write) + variable
    left = terms.removeprefix(" + ") if terms.startswith(" + ") else "-" + terms.removeprefix(" - ")
    return f"{left} {sign} {write(row[-1])}"


def number_form_terms_of(row: Coefficients) -> list[tuple[int, Any]]:
    """Return the row's terms in the number form: its coefficients, scaled so that the first is 1 or -1."""
    return [(1, factor / abs(leading(row))) for factor in row]


def nudged_row(row: Coefficients, random: Random) -> Coefficients:
    """Return the row with one coefficient changed a little, for a wrong option."""
    index = random.randrange(len(row))
    step = random.choice((-3, -2, -1, 1, 2, 3))
    moved = (
        *row[:index],
        nudged(row[index], random) if type(row[index]) is Closed else row[index] + step,
        *row[index + 1 :],
    )
    return simplest(moved) if any(moved[:-1]) else row
