"""The coefficients of regression with a Gaussian kernel."""

from contextlib import suppress

from mpmath import MPContext
from sympy import Expr, Float, Matrix

from problems.answers import is_exact
from problems.errors import Undefined
from problems.maths.kernels import Kernel
from problems.maths.points import Point, Points, total

MAX_EXACT = 4  # different points, for a closed form
DIGITS = 200  # close points make a Gaussian's K so nearly singular that floats would get no digit right


def _in_floats(rows: Points, y: Point) -> list[Expr]:
    context = MPContext()
    context.dps = DIGITS
    *matrix, right = ([context.mpf(x.evalf(DIGITS)) for x in row] for row in (*rows, y))
    with suppress(ZeroDivisionError):
        inverse = context.inverse(context.matrix(matrix))
        if context.mnorm(inverse) < 10 ** (DIGITS // 3):
            return [Float(x, DIGITS) for x in inverse * context.matrix(right)]
    raise Undefined("the points are so close for this sigma2 that K is as good as singular")


def _by_cramer(rows: Points, y: Point) -> list[Expr]:
    swapped = [[*rows[:at], y, *rows[at + 1 :]] for at in range(len(rows))]
    bottom, *tops = (Matrix(entries).det(method="laplace").expand() for entries in (rows, *swapped))
    return [top / bottom for top in tops]


def gaussian_coefficients(kernel: Kernel, points: Points, y: Point) -> tuple[Expr, ...]:
    """Return the coefficients for a Gaussian kernel, exactly if they are short.

    Only equal points make K singular, and K⁺ shares one coefficient among them.
    """
    different = list(dict.fromkeys(points))
    means = tuple(total([label for x, label in zip(points, y) if x == at], points.count(at)) for at in different)
    rows = kernel.matrix(different)
    if len(rows) > MAX_EXACT or not is_exact(shared := _by_cramer(rows, means)):
        shared = _in_floats(rows, means)
    return tuple([shared[different.index(point)] / points.count(point) for point in points])
