"""The three kernel functions of the course (linear, polynomial and Gaussian), evaluated exactly on SymPy's numbers.

The topics on kernels and support vector machines make a `Kernel` from a question's data, and call it on two points.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from sympy import Expr, Rational, exp

from problems.errors import InputError, Undefined
from problems.maths.linear import dot
from problems.maths.points import Point, squared_distance

MAX_DEGREE = 20
MAX_EXPONENT = 5000  # the largest power of e that a key can hold


@dataclass(frozen=True)
class Kernel:
    """A kernel function, which is (1 + xᵀy)ᵖ with a `degree`, exp(−‖x − y‖²/(2σ²)) with `sigma2`, and otherwise xᵀy."""

    degree: int | None = None
    sigma2: Rational | None = None
    constant: int = 1  # the 1 of the polynomial kernel. It is 0 for the mistake of forgetting it

    def __post_init__(self) -> None:
        if self.degree is not None and self.sigma2 is not None:
            raise InputError('give "degree" for a polynomial kernel or "sigma2" for a Gaussian one, not both')
        if self.degree is not None and not 1 <= self.degree <= MAX_DEGREE:
            raise InputError(f"degree must be from 1 to {MAX_DEGREE}")
        if self.sigma2 is not None and self.sigma2 <= 0:
            raise InputError("sigma2 must be above 0")

    def __call__(self, x: Point, y: Point) -> Expr:
        if self.sigma2 is not None:
            if (power := squared_distance(x, y) / (2 * self.sigma2)) > MAX_EXPONENT:
                raise Undefined(
                    f"two points are so far apart for this sigma2 that their kernel is below exp(-{MAX_EXPONENT}), "
                    "which is as good as 0 but too small to write exactly; raise sigma2, or scale the points down"
                )
            return exp(-power)
        return dot(x, y) if self.degree is None else (self.constant + dot(x, y)) ** self.degree

    def against(self, points: Sequence[Point], point: Point) -> tuple[Expr, ...]:
        """Return the kernel's value between each of `points` and one other point."""
        return tuple([self(other, point) for other in points])

    def matrix(self, points: Sequence[Point]) -> tuple[tuple[Expr, ...], ...]:
        """Return the kernel matrix, which has the kernel's value for every pair of the points."""
        return tuple([self.against(points, point) for point in points])
