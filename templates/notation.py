"""How the templates of questions write numbers, points, matrices, sums and tables.

Each kind of question has a Jinja template for its prompt and its worked solution. The functions in `FILTERS` are
offered there as filters, as in `{{ centroid | point }}`, and return TeX without dollar signs unless they say otherwise.
Those in `BLOCKS` return tables. scripts.py adds both to the templates' environment.
"""

from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from fractions import Fraction
from functools import lru_cache
from operator import attrgetter
from typing import Any

from sympy import Rational

from problems.answers import exact, rounding
from problems.answers.equations import equation
from problems.answers.exact import TypedDecimal
from problems.answers.rounding import SHOWN_PLACES
from problems.answers.vector import point_tex
from problems.maths.halfplanes import lowest_terms
from problems.maths.points import squared_norm
from problems.parsing.closed import Closed
from templates.passage import Table, table

LONGEST_SUM = 9  # terms. A longer sum is cut short with dots
DECIMAL_ENDS = 10**8  # a fraction whose denominator divides this is a decimal of up to 8 places
# Someone whose own data are decimals wants the working in decimals too.
in_decimals = ContextVar("in_decimals", default=False)
_top_and_bottom = attrgetter("p", "q")  # of a SymPy rational


def _is_rational(number: Any) -> bool:
    """Return whether this is a whole number or a fraction. A `Closed`, such as sqrt(2), only acts as one."""
    return hasattr(number, "denominator") and type(number) is not Closed


def _shown(number: Any) -> Any:
    return rounding.rounded(number, SHOWN_PLACES) if in_decimals.get() else number


@lru_cache(1 << 14)
def _remembered(write: Callable[[Any], str], top: int, bottom: int, _in_decimals: bool) -> str:
    """Return a fraction as `write` writes it, from a cache.

    A class's questions have the same few numbers, and plain integers hash far faster than SymPy's. `_in_decimals` is
    only part of the cache's key, since the result depends on that setting.
    """
    return write(_shown(Fraction(top, bottom)))


def tex(number: Any) -> str:
    if isinstance(number, Rational):
        return _remembered(rounding.tex, number.p, number.q, in_decimals.get())
    return rounding.tex(_shown(number))


def cell(value: Any) -> str:
    """Return a number or any other value, as a table's cell."""
    if isinstance(value, Rational):
        return _remembered(rounding.show, value.p, value.q, in_decimals.get())
    if _is_rational(value):
        return rounding.show(_shown(value))
    return f"${tex(value)}$" if hasattr(value, "evalf") or type(value) is Closed else str(value)  # `evalf` is SymPy's


def decimal(number: Any) -> str:
    """Return a number's TeX, as a decimal if it ends within 8 places, which is how people give data."""
    if not _is_rational(number) or DECIMAL_ENDS % number.denominator:
        return tex(number)
    return str(number.numerator) if number.denominator == 1 else rounding.show(TypedDecimal(exact.as_fraction(number)))


def shortened(number: Any) -> Any:
    """Return the number rounded for reading, where its exact value is too long to help."""
    return rounding.rounded(number, SHOWN_PLACES)


def point(numbers: Sequence[Any] | None) -> str:
    return _point(numbers, is_datum=False) if numbers else point_tex(None, tex)


def datum(numbers: Sequence[Any]) -> str:
    """Return a point of the given data, in decimals if they all end."""
    return _point(numbers, is_datum=True)


def _point(numbers: Sequence[Any], is_datum: bool) -> str:
    try:
        return _remembered_point(is_datum, in_decimals.get(), *map(_top_and_bottom, numbers))
    except AttributeError:  # they are not all SymPy's rationals
        return _written_point(tuple(numbers), is_datum)


@lru_cache(1 << 13)
def _remembered_point(is_datum: bool, _in_decimals: bool, *ratios: tuple[int, int]) -> str:
    return _written_point(tuple([Fraction(*ratio) for ratio in ratios]), is_datum)


def _written_point(numbers: tuple[Any, ...], is_datum: bool) -> str:
    ends = is_datum and all(DECIMAL_ENDS % x.denominator == 0 for x in numbers if _is_rational(x))
    return point_tex(numbers, decimal if ends else tex)


def matrix(rows: Iterable[Iterable[Any]], decimals: bool = False) -> str:
    lines = [" & ".join(map(decimal if decimals else tex, row)) for row in rows]
    return r"\begin{bmatrix} " + r" \\ ".join(lines) + r" \end{bmatrix}"


def column(numbers: Iterable[Any], decimals: bool = False) -> str:
    return matrix([[number] for number in numbers], decimals)


def term(number: Any, decimals: bool = False) -> str:
    """Return a number's TeX, in brackets if it needs them to follow a sign or be raised to a power."""
    written = decimal(number) if decimals else tex(number)
    if written.replace(".", "").isdigit():
        return written
    return rf"\left({written}\right)" if "frac" in written else f"({written})"


def about(number: Any) -> str:
    """Return a number's TeX, followed by its decimal value if it is not whole."""
    if getattr(number, "denominator", 0) == 1 or in_decimals.get():
        return tex(number)
    short = rounding.rounded(number, 3)
    return tex(number) + (" = " if exact.as_fraction(number) == short else r" \approx ") + rounding.tex(short)


def added(terms: Iterable[str]) -> str:
    """Return a sum of terms in TeX, in which "+ -3" is "- 3"."""
    terms = list(terms)
    return " + ".join(terms if len(terms) <= LONGEST_SUM else [*terms[:3], r"\dots", terms[-1]]).replace("+ -", "- ")


def summed(numbers: Iterable[Any]) -> str:
    """Return a sum of numbers, written out."""
    return added(map(tex, numbers))


def products(a: Iterable[Any], b: Iterable[Any]) -> str:
    """Return a dot product, written out."""
    return added(rf"{term(x)} \cdot {term(y)}" for x, y in zip(a, b))


def squares(a: Sequence[Any], b: Sequence[Any]) -> str:
    """Return a squared distance, written out."""
    return added(f"({decimal(x)} - {tex(y) if y.numerator >= 0 else term(y)})^2" for x, y in zip(a, b))


def listed(items: Iterable[Any], word: str = "and") -> str:
    """Return the items in words, as "a, b and c"."""
    *most, last = map(str, items)
    return f"{', '.join(most)} {word} {last}" if most else last


def named(numbers: Iterable[int], letter: str = "x") -> str:
    """Return some points' names in Markdown, such as "$x_1$ and $x_3$"."""
    return listed([f"${letter}_{{{number}}}$" for number in numbers] or ["no point"])


def line(row: Sequence[Any], sign: str = "=", simplified: bool = False) -> str:
    """Return the coefficients (a, b, c) as the equation ax + by = c, or with another sign."""
    return equation(lowest_terms(row) if simplified else row, sign, tex)


def data_table(
    points: Sequence[Any], labels: Sequence[int] | None = None, letter: str = "x", upright: bool = False, **rows: Any
) -> Table:
    """Return a table with a column for each point, or a row for each if there are too many. Each keyword adds a row."""
    lines = [
        ["point", *[f"${letter}_{{{number}}}$" for number in range(1, len(points) + 1)]],
        ["position", *[f"${datum(position)}$" for position in points]],
        *([["label", *map(cell, labels)]] if labels else []),
        *([name if "$" in name else name.replace("_", " "), *map(cell, row)] for name, row in rows.items()),
    ]
    if upright or len(points) * len(points[0]) > 18 or len(points) > 12:
        lines = [list(cells) for cells in zip(*lines)]
    return Table(lines[0], lines[1:])


def columns(named_columns: dict[str, Iterable[Any]]) -> Table:
    """Return a table from its headings and columns."""
    return table(named_columns, zip(*[map(cell, values) for values in named_columns.values()]))


FILTERS = (
    about, added, cell, column, datum, decimal, line, listed, matrix, named, point, products, shortened,
    squared_norm, squares, summed, term, tex,
)  # fmt: skip
BLOCKS = (table, data_table, columns)
