"""Exact linear algebra for an author's formulas: rank, determinant, inverse and eigenvalues.

library.py offers these under NumPy's names. A matrix is a tuple of rows, whose entries may hold roots and logarithms.
So all arithmetic goes through arrays.py (`plus`, `minus`, `times` and `over`), which also counts its cost. `Unreadable`
says that the formula is wrong for any values, and `Refused` that it has no value for these ones.
"""

from fractions import Fraction
from typing import Any

from problems.parsing.arrays import (
    UnbrokenTie,
    described,
    matrix_product,
    minus,
    over,
    plus,
    scalar,
    shape_of,
    spend,
    times,
    total,
    transposed,
)
from problems.parsing.closed import Closed
from problems.parsing.values import Refused, Unreadable

MAX_EIGEN_ROWS = 6
Rows = tuple[tuple[Any, ...], ...]


def _checked(rows: Any, function: str, is_square: bool = True) -> Rows:
    """Return the rows, or refuse a value that is not the matrix which this function needs."""
    shape = shape_of(rows)
    if len(shape) != 2 or (is_square and shape[0] != shape[1]):
        raise Unreadable(f"{function} needs a {'square ' if is_square else ''}matrix, not {described(rows)}")
    checked: Rows = rows
    return checked


def diagonal_matrix(numbers: Any) -> Rows:
    spend(len(numbers) ** 2)
    places = range(len(numbers))
    return tuple(tuple(numbers[row] if row == column else Fraction(0) for column in places) for row in places)


def diagonal(value: Any) -> Any:
    """Return a matrix's diagonal, or the matrix that has this list as its diagonal."""
    if len(shape_of(value)) == 1:
        return diagonal_matrix(value)
    return tuple(row[index] for index, row in enumerate(_checked(value, "diag")))


def trace(rows: Any) -> Any:
    return total(diagonal(_checked(rows, "trace")))


def _eliminated(rows: Rows) -> tuple[list[list[Any]], list[int], Any]:
    """Return the reduced row echelon form, its pivots' columns, and the factor by which the determinant fell."""
    reduced, pivots, factor = [list(row) for row in rows], list[int](), Fraction(1)
    for column in range(len(rows[0])):
        top = len(pivots)
        pivot_row = next((index for index in range(top, len(rows)) if reduced[index][column] != 0), None)
        if pivot_row is None:
            continue
        reduced[top], reduced[pivot_row] = reduced[pivot_row], reduced[top]
        pivot = reduced[top][column]
        factor = times(times(factor, pivot), 1 if pivot_row == top else -1)
        reduced[top] = [over(entry, pivot) for entry in reduced[top]]
        for index, row in enumerate(reduced):
            if index != top and row[column] != 0:
                reduced[index] = [minus(entry, times(row[column], above)) for entry, above in zip(row, reduced[top])]
        pivots.append(column)
    return reduced, pivots, factor


def rank(rows: Any) -> Fraction:
    _, pivots, _ = _eliminated(_checked(rows, "rank", is_square=False))
    return Fraction(len(pivots))


def determinant(rows: Any) -> Any:
    if len(_checked(rows, "det")) == 2:  # with no division, so that an expression stays a polynomial
        return minus(times(rows[0][0], rows[1][1]), times(rows[0][1], rows[1][0]))
    _, pivots, factor = _eliminated(rows)
    return factor if len(pivots) == len(rows) else Fraction(0)


def inverse(rows: Any) -> Rows:
    size = len(_checked(rows, "inv"))
    identity = diagonal_matrix([Fraction(1)] * size)
    reduced, pivots, _ = _eliminated(tuple((*row, *unit) for row, unit in zip(rows, identity)))
    if pivots != list(range(size)):
        raise Refused("it inverts a singular matrix")
    return tuple(tuple(row[size:]) for row in reduced)


def pseudo_inverse(rows: Any) -> Rows:
    """Return A⁺, from A = CF, where C has the independent columns of A and F the rows of its echelon form."""
    reduced, pivots, _ = _eliminated(_checked(rows, "pinv", is_square=False))
    if not pivots:  # every entry is 0, and so is every entry of the pseudo-inverse
        return tuple(zip(*rows))
    c_transposed = tuple(transposed(rows)[column] for column in pivots)
    f_transposed = tuple(zip(*reduced[: len(pivots)]))
    middle = inverse(matrix_product(matrix_product(c_transposed, rows), f_transposed))
    result: Rows = matrix_product(matrix_product(f_transposed, middle), c_transposed)
    return result


def _quadratic_roots(their_sum: Any, their_product: Any) -> list[Any]:
    """Return the two numbers that have this sum and this product, the larger first."""
    half = over(their_sum, 2)
    square = minus(times(half, half), their_product)
    if square < 0:
        raise Refused("the eigenvalues are not real")
    return [plus(half, scalar("sqrt", square)), minus(half, scalar("sqrt", square))]


def _factored_roots(rows: Rows) -> list[Any]:
    """Return a larger matrix's eigenvalues, if its characteristic polynomial has only factors of degree 1 or 2."""
    import sympy  # it takes longer to load than a class takes to mark

    if len(rows) > MAX_EIGEN_ROWS or any(type(entry) is Closed for row in rows for entry in row):
        raise Unreadable(f"eigenvalues need a 2 × 2 matrix, or up to {MAX_EIGEN_ROWS} rows of fractions")
    spend(40 * len(rows) ** 2)  # a rough price for SymPy's factoring, in steps of arithmetic
    roots = []
    _, factors = sympy.Matrix(rows).charpoly().factor_list()
    for factor, count in factors:
        # The coefficients after the leading 1: x + b has the root -b, and x² + bx + c has the sum -b and product c.
        _, *rest = (Fraction(number.p, number.q) for number in factor.monic().all_coeffs())
        if len(rest) > 2:
            raise Refused("the eigenvalues are the roots of a cubic or worse, which nobody could find by hand")
        roots += ([-rest[0]] if len(rest) == 1 else _quadratic_roots(-rest[0], rest[1])) * count
    return roots


def eigenvalues(rows: Any) -> tuple[Any, ...]:
    """Return the eigenvalues, largest first, each as often as it is repeated."""
    if len(_checked(rows, "eigvals")) == 2:
        return tuple(_quadratic_roots(trace(rows), determinant(rows)))
    return tuple(sorted(_factored_roots(rows), reverse=True))


def length(vector: Any) -> Any:
    return scalar("sqrt", total([times(entry, entry) for entry in vector]))


def _null_vector(rows: Rows) -> list[Any]:
    """Return a vector that the matrix takes to 0, of a matrix that lacks exactly one in rank."""
    if len(rows) == 2:  # with no division, so that its form stays short
        first, second = next(filter(any, rows))
        return [second, times(-1, first)]
    reduced, pivots, _ = _eliminated(rows)
    [free] = set(range(len(rows))) - set(pivots)
    return [
        Fraction(1) if column == free else times(-1, reduced[pivots.index(column)][free]) for column in range(len(rows))
    ]


def eigenvector(rows: Any, place: Any = 0) -> tuple[Any, ...]:
    """Return the unit eigenvector of the eigenvalue at this place from 0. Its first entry that is not 0 is positive."""
    found = eigenvalues(rows)
    if place not in range(-len(found), len(found)):
        raise Unreadable(f"the eigenvectors are numbered from 0 to {len(found) - 1}")
    value = found[int(place)]
    if found.count(value) > 1:
        raise UnbrokenTie("the eigenvalue is repeated, so its direction is not unique")
    shift = diagonal_matrix([value] * len(rows))
    vector = _null_vector(tuple(tuple(map(minus, *pair)) for pair in zip(rows, shift)))
    scale = times(length(vector), 1 if next(filter(None, vector)) > 0 else -1)
    return tuple(over(entry, scale) for entry in vector)
