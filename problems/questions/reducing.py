"""The number form: the one number that stands for an answer, and how a student is told to make it."""

from fractions import Fraction
from typing import Any

from problems.answers import (
    AnswerType,
    Classes,
    Direction,
    Labels,
    Line,
    Matrices,
    Matrix,
    Number,
    Region,
    Set,
    Vector,
    exact,
    rounding,
)
from problems.answers.multiples import Coefficients, facing_right, leading
from problems.answers.own import Own
from problems.answers.writing import is_sum

_BY_PLACE = r"Give $s_1 + 2s_2 + 3s_3 + \dots$, where $s_i$ is entry $i$ of your answer."


def _real(asked: AnswerType) -> AnswerType:
    return asked.real or asked if isinstance(asked, Own) else asked


def _scaled(row: Coefficients) -> list[tuple[int, Any]]:
    """Return the row's summands, scaled to a first coefficient of 1 or -1."""
    return [(1, factor / abs(leading(row))) for factor in row]


def _summands(asked: AnswerType, value: Any) -> list[tuple[int, Any]]:
    """Return the weights and numbers whose products add up to the one number."""
    match asked := _real(asked):
        case Labels():
            return [(1, int("".join(map(str, value))))]
        case Set():  # powers of two, so that no other set gives the same number
            return [(1, 2 ** int(member)) for member in value]
        case Classes() if asked.n:
            return [(1, 2**at) for at, label in enumerate(value, 1) if label == max(asked.labels)]
        case Line():
            return _scaled(facing_right(value))
        case Region():
            return [summand for row in value for summand in _scaled(row)]
        case Vector():  # lists are weighted, because probabilities always add up to 1
            items = enumerate(value, 1)
            return [(1 if asked.is_point else at, number) for at, item in items for number in exact.numbers_in(item)]
        case Matrix(centred=True):
            return [(at**2, number) for at, number in enumerate(exact.numbers_in(value), 1)]
        case Direction():
            value = facing_right(value) if asked.scaled else tuple(x / leading(value) for x in value)
    return list(enumerate(exact.numbers_in(value), 1))


def reduced(asked: AnswerType, value: Any) -> Fraction:
    return sum((weight * number for weight, number in _summands(asked, value)), Fraction(0))


def worked_reduction(asked: AnswerType, value: Any) -> str:
    """Return the sum that gives the one number, in TeX."""
    terms = []
    for weight, number in _summands(asked, value):
        text = rounding.tex(number)
        text = rf"\left({text}\right)" if text[0] == "-" or is_sum(number) else text
        terms.append(text if weight == 1 else rf"{weight} \cdot {text}")
    total = rounding.tex(exact.load(exact.dump(reduced(asked, value))))
    return f"{' + '.join(terms)} = {total}" if len(terms) > 1 else total


def _weighted_sum(count: int) -> str:
    terms = [f"{place if place > 1 else ''}s_{{{place}}}" for place in range(1, count + 1)]
    return " + ".join(terms if len(terms) < 5 else [*terms[:3], r"\dots", terms[-1]])


def _of_list(count: int) -> str:
    return f"Give ${_weighted_sum(count)}$, where $s_i$ is entry $i$ of the list."


def _of_matrix(order: str, centred: bool = False) -> str:
    weighted = "s_1 + 4s_2 + 9s_3 + 16s_4" if centred else "s_1 + 2s_2 + 3s_3"
    squares = ", with the squares as weights" * centred
    return rf"List the entries {order} as $s_1, s_2, \dots$, and give ${weighted} + \dots${squares}."


def reduction(asked: AnswerType) -> str:
    """Return how a student makes the one number, in Markdown, or "" where the answer is one already."""
    match asked := _real(asked):
        case Number():
            return ""
        case Labels():
            return "Write the labels in order as the digits of one number."
        case Set():
            return f"Give the sum of $2^i$ over the {asked.noun} numbers $i$ in your answer (0 if there are none)."
        case Classes(n=None):
            return f"Give the label, {asked.either}."
        case Classes(labels=pair):
            return f"Give the sum of $2^i$ over the places $i$, from 1, whose label is {max(pair)} (0 if none is)."
        case Line():
            return (
                f"Write it as ${asked.form}$, scaled so that the first coefficient that is not 0 is 1. "
                "Give the sum of all the coefficients and the right-hand side."
            )
        case Region():
            form = Line(asked.dimensions).form.replace("=", r"\le")
            return (
                f"Write one inequality ${form}$ for each {asked.noun}, needed or not, scaled so that the first "
                "coefficient that is not 0 is 1 or −1. Give the sum of all the coefficients and right-hand sides."
            )
        case Vector(is_point=True):
            return "Give the sum of its coordinates."
        case Vector(shape=[count]):
            return _of_list(count)
        case Vector():
            each = f"$s_k$ is the sum of the coordinates of {asked.noun} $k$ (0 if it has none)"
            return f"Give ${_weighted_sum(asked.shape[0])}$, where {each}."
        case Matrix():
            return _of_matrix("row by row", asked.centred)
        case Matrices():
            return _of_matrix("matrix by matrix, row by row,")
        case Direction(scaled=True):
            return f"Choose the sign so that its first entry that is not 0 is positive. {_of_list(asked.size)}"
        case Direction():
            return f"Scale it so that its first entry that is not 0 is 1. {_of_list(asked.size)}"
    return _BY_PLACE
