"""The functions that an author's formula may call. Most are NumPy's, under NumPy's names, but exact.

Where the result would depend on how a tie is broken, as in argmax or in rounding a half, `UnbrokenTie` is raised, and
values that do that are never drawn.

`Unreadable` says that a formula is wrong for any values, and `Refused` that it has no value for these ones. The
arithmetic is that of arrays.py: `scalar` applies a named operation to single numbers, `entrywise` to each entry, and
`along` to all entries or to each row or column. `spend` counts steps against a formula's limit.
"""

import math
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from fractions import Fraction
from functools import partial, reduce
from inspect import signature
from typing import Any

from problems.parsing import functions, matrices
from problems.parsing.arrays import (
    UnbrokenTie,
    Unknown,
    along,
    entries_of,
    entrywise,
    matrix_product,
    minus,
    over,
    scalar,
    shape_of,
    spend,
    times,
    total,
    transposed,
)
from problems.parsing.values import Refused, Unreadable

MAX_COUNT = 150  # for factorials and binomial coefficients
_OF_WHOLE_NUMBERS: dict[str, Callable[..., int]] = {
    "gcd": math.gcd,
    "lcm": math.lcm,
    "factorial": math.factorial,
    "comb": math.comb,
}
# The functions of one number, which apply to each entry of a list.
_ENTRYWISE = "sqrt cbrt root exp ln log log2 log10 log1p sigmoid expit sinh cosh tanh sech abs floor ceil sign"


def _whole(number: Any) -> int:
    if not isinstance(number, Fraction | int) or number % 1:
        raise Unreadable("it has something else where a whole number belongs")
    return int(number)


def _of_whole_numbers(name: str, *numbers: Any) -> Any:
    """Return the result of gcd, lcm, factorial or comb, which take only whole numbers."""
    if any(isinstance(number, Unknown) for number in numbers):  # an expression in the student's variables
        return scalar(name, *numbers)
    if any(value % 1 or (name not in ("gcd", "lcm") and not 0 <= value <= MAX_COUNT) for value in numbers):
        raise Refused(f"{name} is given a number that is not whole, or is out of its range")
    spend(1)
    return Fraction(_OF_WHOLE_NUMBERS[name](*map(int, numbers)))


def _round(number: Any, places: Any = 0) -> Any:
    result = scalar("round", number, places)
    if abs(result - number) * Fraction(10) ** places == Fraction(1, 2):
        raise UnbrokenTie("it rounds an exact half, which people round up and Python to the even side")
    return result


def _some(items: Sequence[Any]) -> Sequence[Any]:
    """Return the items, or refuse an empty list."""
    if not items:
        raise Refused("it has an empty list where numbers belong")
    return items


def _mean(items: Sequence[Any]) -> Any:
    return over(total(items), len(_some(items)))


def _variance(items: Sequence[Any], ddof: Any = 0) -> Any:
    mean = _mean(items)
    return over(total([scalar("^", minus(item, mean), 2) for item in items]), len(items) - ddof)


def _median(items: Sequence[Any]) -> Any:
    ordered = sorted(_some(items))
    return _mean([ordered[len(items) // 2], ordered[(len(items) - 1) // 2]])


def _place_of(extreme: str, items: Sequence[Any]) -> Fraction:
    """Return the index of the "min" or the "max" of the items."""
    best = scalar(extreme, *_some(items))
    places = [index for index, item in enumerate(items) if item == best]
    if len(places) > 1:
        raise UnbrokenTie(f"arg{extreme} meets a tie")
    return Fraction(places[0])


def _argsort(items: Any) -> tuple[Fraction, ...]:
    if len(set(items)) < len(items):
        raise UnbrokenTie("argsort meets a tie")
    return tuple(map(Fraction, sorted(range(len(items)), key=items.__getitem__)))


def _norm(value: Any, ord: Any = 2, axis: Any = None) -> Any:
    if ord not in (1, 2) or (ord == 1 and axis is None and len(shape_of(value)) > 1):
        raise Unreadable("norm takes an order of 1 or 2, and that of a whole matrix is always Frobenius's")
    return along(matrices.length, value, axis) if ord == 2 else along(total, call("abs", [value], {}), axis)


def _softmax(scores: Any) -> Any:
    if len(shape_of(scores)) > 1:
        return tuple(map(_softmax, scores))
    powers = call("exp", [scores], {})
    return entrywise(over, powers, total(powers))


def _entropy(counts: Any) -> Any:
    """Return the entropy in bits of these counts or probabilities."""
    shares = [over(count, total(counts)) for count in _some(counts)]
    return total([times(share, scalar("log2", over(1, share))) for share in shares if share])


def _covariance(points: Any) -> Any:
    """Return the covariance matrix of the rows, divided by their number."""
    centred = entrywise(minus, points, along(_mean, points, 0))
    return entrywise(over, matrix_product(transposed(centred), centred), len(points))


def _filled(number: int, shape: Any) -> Any:
    """Return a vector or a matrix of this shape, with the same number in every entry."""
    sizes = [_whole(size) for size in (shape if isinstance(shape, tuple) else (shape,))]
    spend(math.prod(max(size, 1) for size in sizes))
    filled: Any = Fraction(number)
    for size in reversed(sizes):
        filled = (filled,) * size
    return filled


def _range(*ends: Any) -> tuple[Fraction, ...]:
    if len(ends) == 3 and not ends[2]:
        raise Unreadable("range has a step of 0")
    numbers = range(*map(_whole, ends))
    spend(len(numbers[: 10**6]))  # `len` itself fails on a huge range
    return tuple(map(Fraction, numbers))


def _choose(condition: Any, then: Any, otherwise: Any) -> Any:
    return entrywise(lambda holds, first, second: first if holds else second, condition, then, otherwise)


def _column_stack(columns: Any) -> Any:
    blocks = [transposed(block) if len(shape_of(block)) == 2 else (block,) for block in columns]
    return transposed(tuple(column for block in blocks for column in block))


def _reduction(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    """Return a function that takes a list or a matrix with an optional axis, or else the numbers one by one."""

    def reduced(*arguments: Any, axis: Any = None, **options: Any) -> Any:
        # mean(X, 0) gives the axis. max(v, 0) would too in NumPy, but is more often meant entry by entry.
        if len(arguments) == 2 and isinstance(arguments[0], tuple) and name not in ("min", "max") and axis is None:
            return along(partial(function, **options), arguments[0], _whole(arguments[1]))
        if len(arguments) > 1 and any(isinstance(argument, tuple) for argument in arguments):
            raise Unreadable("it gives a list and something else: write axis=0 or axis=1, or use maximum or minimum")
        return along(partial(function, **options), arguments[0] if len(arguments) == 1 else arguments, axis)

    return reduced


# The functions that make one value of a list.
_REDUCTIONS: dict[str, Callable[..., Any]] = {
    "sum": total,
    "prod": lambda items: reduce(times, items, Fraction(1)),
    "mean": _mean,
    "median": _median,
    "var": _variance,
    "std": lambda items, ddof=0: scalar("sqrt", _variance(items, ddof)),
    "min": lambda items: scalar("min", *_some(items)),
    "max": lambda items: scalar("max", *_some(items)),
    "argmin": partial(_place_of, "min"),
    "argmax": partial(_place_of, "max"),
    "all": all,
    "any": any,
}
LIBRARY: dict[str, Callable[..., Any]] = {
    **{name: partial(entrywise, partial(scalar, name)) for name in _ENTRYWISE.split()},
    **{name: partial(entrywise, partial(_of_whole_numbers, name)) for name in _OF_WHOLE_NUMBERS},
    **{name: _reduction(name, function) for name, function in _REDUCTIONS.items()},
    "round": partial(entrywise, _round),
    "maximum": partial(entrywise, partial(scalar, "max")),
    "minimum": partial(entrywise, partial(scalar, "min")),
    "relu": lambda value: entrywise(partial(scalar, "max"), value, 0),
    "softmax": _softmax,
    "entropy": _entropy,
    "where": _choose,
    "len": lambda *items: Fraction(len(items[0] if len(items) == 1 else items)),
    "sorted": lambda *items, reverse=False: tuple(
        sorted(items[0] if len(items) == 1 else items, reverse=bool(reverse))
    ),
    "argsort": _argsort,
    "unique": lambda value: tuple(sorted(set(entries_of(value)))),
    "cumsum": lambda items: tuple(total(items[: index + 1]) for index in range(len(items))),
    "range": _range,
    "zip": lambda *lists: tuple(zip(*lists)),
    "concatenate": lambda lists: tuple(item for items in lists for item in items),
    "column_stack": _column_stack,
    "array": lambda value: value,
    "ones": partial(_filled, 1),
    "zeros": partial(_filled, 0),
    "eye": lambda size: matrices.diagonal_matrix(_filled(1, _whole(size))),
    "diag": lambda *items: matrices.diagonal(items[0] if len(items) == 1 else items),
    "transpose": transposed,
    "dot": matrix_product,
    "outer": lambda left, right: tuple(entrywise(times, entry, right) for entry in left),
    "norm": _norm,
    "cov": _covariance,
    "trace": matrices.trace,
    "det": matrices.determinant,
    "rank": matrices.rank,
    "inv": matrices.inverse,
    "pinv": matrices.pseudo_inverse,
    "solve": lambda rows, right: matrix_product(matrices.inverse(rows), right),
    "eigvals": matrices.eigenvalues,
    "eigvec": matrices.eigenvector,
    "diff": lambda expression, variable: entrywise(partial(scalar, "diff"), expression, variable),
}
_ALSO_CALLED = {
    "binomial": "comb", "eigenvalues": "eigvals", "eigenvector": "eigvec", "identity": "eye", "matrix_rank": "rank",
    "sort": "sorted", "arange": "range", "matmul": "dot",
}  # fmt: skip


def call(dotted_name: str, arguments: Sequence[Any], options: dict[str, Any]) -> Any:
    """Return the result of a call. The name may start with a module, as np.linalg.inv does."""
    name = dotted_name.rpartition(".")[2]
    if function := LIBRARY.get(_ALSO_CALLED.get(name, name)):
        try:
            signature(function).bind(*arguments, **options)
        except TypeError:
            raise Unreadable(f"{name} is given the wrong arguments") from None
        return function(*arguments, **options)
    if functions.known(dotted_name) and not options:  # one that students' answers may use too, such as Fraction
        return entrywise(partial(scalar, dotted_name), *arguments)
    close = get_close_matches(name, LIBRARY, n=1)
    raise Unreadable(f"there is no function “{name[:40]}”" + (f"; the nearest is {close[0]}" if close else ""))
