"""The filters that an author's text may use on a value, such as {{ x | round(2) }} or {{ points | table }}.

They write it as TeX, round it, or show it as a table or a plot. `FILTERS`, at the end, lists them all.
authored.py gives them to the Jinja sandbox in which the text of an instructor's own question is filled in.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from jinja2 import TemplateError
from jinja2.filters import FILTERS as JINJA_FILTERS

from problems.answers import exact
from problems.answers.rounding import SHOWN_PLACES, Precision, is_unwieldy, rounded, show
from templates import notation
from templates.figures.plots import plane
from templates.passage import Table

MAX_PLACES, MAX_CLUSTERS, MAX_POINTS, MAX_SEPARATOR = 12, 6, 200, 20


class Tex(str):
    """A string that is TeX already, so it needs only its dollar signs."""


class Blocks(list[Any]):
    """A passage, such as a table or a plot, that is shown where an author's text names it."""


def as_maths(value: Any, decimals: bool) -> str:
    """Return a number, a vector or a matrix in TeX, without dollar signs.

    With `decimals`, a fraction that ends is written as a decimal. An exact form that is too long to read is rounded.
    """
    if isinstance(value, float):  # from the text's own arithmetic, whose last digits are noise
        return f"{value:.12g}"
    value = exact.map_numbers(lambda number: rounded(number, SHOWN_PLACES) if is_unwieldy(number) else number, value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, tuple | list):
        return str(value) if isinstance(value, str) else (notation.decimal if decimals else notation.tex)(value)
    if value and isinstance(value[0], tuple | list):
        return notation.matrix(value, decimals)
    return (notation.datum if decimals else notation.point)(value)


def _rounded(value: Any, places: int = 0) -> Any:
    """Return a number or list in decimals, with halves rounded up as people do. Jinja's own filter gives 67/100."""
    if not 0 <= places <= MAX_PLACES:
        raise TemplateError(f"round takes 0 to {MAX_PLACES} places")
    exactly = exact.map_numbers(
        lambda number: Fraction(f"{number:.12g}") if isinstance(number, float) else number, value
    )
    return exact.map_numbers(lambda number: rounded(number, Precision(int(places))), exactly)


def _points(value: Any) -> list[Any]:
    """Return a value as a list of points. A plain number is a point in one dimension."""
    if not isinstance(value, tuple | list) or not 0 < len(value) <= MAX_POINTS:
        raise TemplateError(f"table and plot take up to {MAX_POINTS} numbers, or a matrix with a point in each row")
    return [row if isinstance(row, tuple | list) else (row,) for row in value]


def _cell(value: Any) -> str:
    return value if isinstance(value, str) else f"${as_maths(value, decimals=True)}$"


def _as_table(value: Any, labels: Any = None, names: Sequence[str] = (), **columns: Any) -> Blocks:
    """Return a table with a row for each point. With `names`, each coordinate has a column of its own."""
    points = _points(value)
    columns = ({"label": labels} if labels is not None else {}) | columns
    if any(len(column) != len(points) for column in columns.values()) or len(names) not in (0, len(points[0])):
        raise TemplateError("table needs one entry in each column for each point, and one name for each coordinate")
    # A name of one letter is a symbol.
    more_headings = [name.replace("_", " ") if len(name) > 1 else f"${name}$" for name in columns]
    head = ["point", *(names or ["position"]), *more_headings]
    rows = []
    for number, (point, *more) in enumerate(zip(points, *columns.values()), 1):
        position = point if names else [point]
        rows.append([f"$x_{{{number}}}$", *map(_cell, position), *map(_cell, more)])
    return Blocks([Table(list(map(str, head)), rows)])


def _as_plot(value: Any, labels: Any = None, centroids: Any = None, point: Any = None, line: Any = None) -> Blocks:
    """Return a scatter plot. Its labels are two classes, or clusters from 1."""
    points, numbers = _points(value), [int(label) for label in labels or ()]
    if len(points[0]) > 2 or len(numbers) not in (0, len(points)):
        raise TemplateError("plot needs points in one or two dimensions, and one label for each if any")
    are_classes = set(numbers) <= {-1, 1} or set(numbers) <= {0, 1}
    if not are_classes and not set(numbers) <= set(range(1, MAX_CLUSTERS + 1)):
        raise TemplateError(f"plot's labels must be -1 and 1, 0 and 1, or clusters from 1 to {MAX_CLUSTERS}")
    places = [f"({', '.join(map(show, row))})" for row in points]
    described = [f"{place} labelled {label}" for place, label in zip(places, numbers)] or places
    scene = plane(
        f"A plot of the points {', '.join(described)}.",
        points,
        None if are_classes else numbers,
        _points(centroids) if centroids else None,
        classes=numbers if are_classes else None,
        extra=None if point is None else {"new": _points([point])[0]},
        lines=[line] if line else [],
    )
    return Blocks([scene])


def _joined(items: Sequence[Any], separator: str = ", ") -> Tex:
    return Tex(str(separator)[:MAX_SEPARATOR].join(as_maths(item, decimals=True) for item in items))


def _as_tex(write: Callable[..., str]) -> Callable[..., Tex]:
    return lambda *arguments: Tex(write(*arguments))


# Jinja's other filters are left out, since some can make a text of any length.
_FROM_JINJA = ("abs", "capitalize", "first", "float", "int", "last", "length", "lower", "max", "min", "sum", "upper")
_WRITERS = (notation.about, notation.column, notation.decimal, notation.matrix, notation.term, notation.tex)
FILTERS: dict[str, Callable[..., Any]] = {
    **{name: JINJA_FILTERS[name] for name in _FROM_JINJA},
    **{write.__name__: _as_tex(write) for write in _WRITERS},
    "round": _rounded,
    "join": _joined,
    "table": _as_table,
    "plot": _as_plot,
}
