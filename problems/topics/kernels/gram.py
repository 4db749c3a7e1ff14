"""What the kinds of this week share: a kernel matrix, its centring, and the settings that choose a kernel."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, Literal

from numpy.random import Generator
from sympy import Add, Expr

from problems.errors import Undefined
from problems.kind import Settings, about
from problems.maths.eigen import Entries, is_rational
from problems.maths.kernels import Kernel
from problems.maths.linear import dot, gram
from problems.maths.points import Point, Points, ratio, squared_distance, total
from problems.questions.given import needed

Rows = tuple[Entries, ...]
MAX_POINTS, MAX_GAUSSIAN_POINTS = 50, 8


def average(numbers: Sequence[Expr]) -> Expr:
    return total(numbers, len(numbers)) if is_rational(numbers) else Add(*numbers) / len(numbers)


def centred(rows: Rows) -> Rows:
    """Return the centred matrix K − JK − KJ + JKJ, for a symmetric K."""
    means = list(map(average, rows))
    overall = average(means)
    return tuple([tuple([x - a - b + overall for x, b in zip(row, means)]) for row, a in zip(rows, means)])


@dataclass(frozen=True)
class OneOutside(Kernel):
    """The slip of (xᵀy)ᵖ + 1 for (1 + xᵀy)ᵖ."""

    def __call__(self, x: Point, y: Point) -> Expr:
        return dot(x, y) ** self.degree + 1


@dataclass(frozen=True)
class Gram:
    kernel: Kernel
    points: Points | None

    @cached_property
    def matrix(self) -> Rows:
        points = needed(self.points, '"points"')
        if len(points) > (most := MAX_GAUSSIAN_POINTS if self.kernel.sigma2 else MAX_POINTS):
            raise Undefined(f"this kernel's matrix is worked out for at most {most} points")
        return self.kernel.matrix(points)

    @property
    def products(self) -> Rows:
        return gram(self.points or ())

    @property
    def distances(self) -> Rows:
        return tuple([tuple([squared_distance(x, y) for y in self.points or ()]) for x in self.points or ()])

    @property
    def means(self) -> Entries:
        return tuple(map(average, self.matrix))

    @property
    def overall(self) -> Expr:
        return average(self.means)

    @cached_property
    def centred(self) -> Rows:
        return centred(self.matrix)

    def mistaken(self, name: str) -> "Gram | None":
        kernel = self.kernel
        if name == "two-dropped":
            return replace(self, kernel=Kernel(sigma2=kernel.sigma2 / 2)) if kernel.sigma2 else None
        wrong = replace(kernel, constant=0) if name == "one-dropped" else OneOutside(kernel.degree)
        return replace(self, kernel=wrong) if kernel.degree else None


class Choice(Settings, frozen=True):
    family: Annotated[Literal["polynomial", "gaussian", "linear"], about("which kernel")] = "polynomial"
    degree: Annotated[int, about("of the polynomial kernel", 2, 4)] = 0

    def drawn(self, rng: Generator) -> dict[str, Any]:
        """Return the givens that name the kernel."""
        if self.family == "gaussian":
            return {"sigma2": ratio(int(rng.integers(2, 11)))}
        return {"degree": self.degree} if self.family == "polynomial" else {}

    def check(self) -> None:
        self.require(self.family == "polynomial" or not self.degree, "degree", "only the polynomial kernel has one")
