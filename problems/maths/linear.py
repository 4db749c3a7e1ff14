"""Vectors and matrices as tuples of SymPy rationals. A matrix is its rows.

SymPy's own Matrix takes a millisecond for what these do in microseconds. For the same reason, the inner
loops work on whole numerators and denominators, which a Rational calls `p` and `q`.
"""

from collections.abc import Iterable, Sequence
from math import lcm

from sympy import Add, Expr, Rational

from problems.errors import Undefined
from problems.maths.halfplanes import whole_multiple
from problems.maths.points import Point, Points, ratio, total

ZERO, HALF, ONE = ratio(0), ratio(1, 2), ratio(1)


def dot(a: Iterable[Rational | int], b: Iterable[Rational | int]) -> Rational:
    """Return the dot product. The sum is kept as `top / bottom`, and made a Rational only at the end."""
    top, bottom = 0, 1
    for x, y in zip(a, b):
        scale = x.denominator * y.denominator
        common = lcm(bottom, scale)
        top, bottom = top * (common // bottom) + x.numerator * y.numerator * (common // scale), common
    return ratio(top, bottom)


def weighted(weights: Iterable[Expr | None], values: Iterable[Expr]) -> Expr:
    """Return the dot product of any closed forms, using SymPy's slower arithmetic.

    A weight of None leaves its value out.
    """
    return Add(*[weight * value for weight, value in zip(weights, values) if weight is not None])


def plus(a: Point, b: Point) -> Point:
    return tuple(map(total, zip(a, b)))


def minus(a: Point, b: Point) -> Point:
    return tuple([ratio(x.p * y.q - y.p * x.q, x.q * y.q) for x, y in zip(a, b)])


def times(factor: Expr | int, a: Point) -> Point:
    return tuple([factor * x for x in a])


def transpose(rows: Sequence[Point]) -> Points:
    return tuple(zip(*rows))


def apply(rows: Sequence[Point], vector: Sequence[Rational | int]) -> Point:
    """Return the matrix times the vector."""
    return tuple([dot(row, vector) for row in rows])


def combination(weights: Sequence[Rational | int], points: Sequence[Point]) -> Point:
    """Return the sum of each point times its weight: Xy, where X has the points as its columns."""
    return apply(transpose(points), weights)


def product(a: Sequence[Point], b: Sequence[Point]) -> Points:
    """Return the matrix product ab."""
    columns = transpose(b)
    return tuple([apply(columns, row) for row in a])


def gram(points: Sequence[Point]) -> Points:
    """Return every pair's dot product: XᵀX, where X has the points as its columns."""
    return tuple([apply(points, point) for point in points])


def scatter(points: Sequence[Point]) -> Points:
    """Return the sum of xxᵀ over the points: XXᵀ."""
    return gram(transpose(points))


def plus_diagonal(rows: Sequence[Point], amount: Rational) -> Points:
    """Return the matrix plus `amount` times the identity."""
    return tuple([(*row[:index], row[index] + amount, *row[index + 1 :]) for index, row in enumerate(rows)])


def with_constant(points: Sequence[Point], intercept: bool = True) -> Points:
    """Return the points with a constant 1 as their first feature, if the model has an intercept."""
    return tuple([(ONE, *point) for point in points] if intercept else points)


def _reduced(rows: Iterable[Sequence[Rational]]) -> dict[int, tuple[int, ...]]:
    """Return each pivot's row by its column, after Gauss-Jordan elimination in whole numbers."""
    pivots: dict[int, tuple[int, ...]] = {}

    def cleared(row: tuple[int, ...], column: int, by: tuple[int, ...]) -> tuple[int, ...]:
        """Return a combination of the two rows that has 0 in this column."""
        return whole_multiple([x * by[column] - y * row[column] for x, y in zip(row, by)]) if row[column] else row

    for row in map(whole_multiple, rows):
        for column, pivot in pivots.items():
            row = cleared(row, column, pivot)
        if (first := next((index for index, x in enumerate(row) if x), None)) is not None:
            pivots = {column: cleared(pivot, first, row) for column, pivot in pivots.items()} | {first: row}
    return pivots


def rank(rows: Sequence[Point]) -> int:
    return len(_reduced(rows))


def _a_solution(rows: Sequence[Point], right: Sequence[Rational]) -> tuple[Point, int]:
    """Return one solution of equations that have one, and their rank. Free unknowns are 0."""
    pivots = _reduced((*row, value) for row, value in zip(rows, right))
    unknowns = range(len(rows[0]))
    solution = tuple(
        [ratio(pivots[index][-1], pivots[index][index]) if index in pivots else ZERO for index in unknowns]
    )
    return solution, len(pivots.keys() & unknowns)


def solve(rows: Sequence[Point], right: Sequence[Rational]) -> Point:
    """Return the one solution of a square system."""
    solution, independent = _a_solution(rows, right)
    if independent < len(rows):
        raise Undefined("the matrix is singular")
    return solution


def inverse(rows: Sequence[Point]) -> Points:
    size = range(len(rows))
    return transpose([solve(rows, [ratio(int(i == j)) for i in size]) for j in size])


def shortest_solution(symmetric: Sequence[Point], right: Sequence[Rational]) -> Point:
    """Return A⁺b for a symmetric A: the shortest of the vectors that come nearest to solving Ax = b."""
    solution, independent = _a_solution(symmetric, right)
    if independent == len(symmetric):
        return solution
    # It lies in A's range, so it is Az, and its normal equations are A³z = Ab.
    cube = product(gram(symmetric), symmetric)
    z, _ = _a_solution(cube, apply(symmetric, right))
    return apply(symmetric, z)


def least_squares(points: Sequence[Point], y: Sequence[Rational], penalty: Rational = ZERO) -> Point:
    """Return the least-squares weights, (XXᵀ + λI)⁺Xy."""
    return shortest_solution(plus_diagonal(scatter(points), penalty), combination(y, points))
