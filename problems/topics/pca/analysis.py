"""The data of a `pca` question, and their principal components."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from math import hypot, sqrt
from typing import Annotated

from sympy import Expr, Rational

from problems.errors import InputError, Undefined
from problems.kind import Given, about
from problems.maths.eigen import Entries, Spectrum, inner, length, with_length
from problems.maths.linear import ZERO, minus, scatter, times, transpose
from problems.maths.points import Point, Points, mean, ratio, total
from problems.questions.given import alone, check_numbers, check_points, needed

USUAL_SHARE = ratio(95, 100)
ROUNDING = ratio(1, 10**13)  # of the largest eigenvalue: rounding a root in a singular matrix moves its 0 by less


class Data(Given, frozen=True):
    points: Points | None = None
    covariance: Points | None = None
    eigenvalues: Annotated[Point, about("of the covariance matrix, in any order")] | None = None
    direction: Annotated[Entries, about("of any length; without it, the top components are used")] | None = None
    k: Annotated[int, about("how many components are kept; 1 unless stated")] = 1
    share: Annotated[Rational | None, about("of the variance; 0.95 unless stated")] = None
    unit: Annotated[bool, about("the component must have length 1")] = False
    arrows: Annotated[Points, about("directions to choose among")] | None = None

    def __post_init__(self) -> None:
        if [self.points, self.covariance, self.eigenvalues].count(None) != 2:
            raise InputError('give exactly one of "points", "covariance" and "eigenvalues"')
        check_points(
            points=self.points,
            covariance=self.covariance,
            eigenvalues=alone(self.eigenvalues),
            direction=alone(self.direction),
            arrows=self.arrows,
        )
        if self.covariance and self.covariance != transpose(self.covariance):
            raise InputError("covariance must be square and symmetric")
        spectrum = Spectrum(self.covariance).values if self.covariance else (ZERO,)
        if min(self.eigenvalues or (0,)) < 0 or spectrum[-1] < -ROUNDING * spectrum[0]:
            raise InputError("a covariance matrix has no negative eigenvalue, but this one has")
        if not all(map(any, [*(self.arrows or ()), self.direction or (1,)])):
            raise InputError("the zero vector has no direction")
        check_numbers("k", [self.k], self.d, "the components")
        if not 0 < self.wanted <= 1:
            raise InputError("share must be above 0 and at most 1: write 95% as 0.95")

    @property
    def d(self) -> int:
        return len(self.eigenvalues or (self.points or self.covariance or ())[0])

    @property
    def wanted(self) -> Rational:
        return USUAL_SHARE if self.share is None else self.share

    @property
    def axis(self) -> Entries:
        return needed(self.direction, '"direction"')

    @property
    def squared_length(self) -> Expr:
        return inner(self.axis, self.axis)


@dataclass(frozen=True)
class Analysis:
    matrix: Points | None
    listed: Entries | None = None  # eigenvalues that are known without the matrix, in the order to use
    centre: Point = ()
    centred: Points | None = None

    @property
    def covariance(self) -> Points:
        return needed(self.matrix, '"points" or "covariance"')

    @property
    def scatter(self) -> Points:
        return scatter(self.centred or ())

    @cached_property
    def spectrum(self) -> Spectrum:
        return Spectrum(self.covariance)

    @cached_property
    def scatter_spectrum(self) -> Spectrum:
        """Return the spectrum of n times the covariance, in which a person avoids fractions."""
        return Spectrum(self.scatter)

    @property
    def values(self) -> Entries:
        return self.listed or self.spectrum.values

    @property
    def total(self) -> Rational:
        return total(row[at] for at, row in enumerate(self.matrix)) if self.matrix else sum(self.values, ZERO)

    @cached_property
    def first(self) -> Entries:
        return self.spectrum.vector(1)

    @property
    def unit_first(self) -> Entries:
        return with_length(1, self.first)

    def scores(self, along: Entries) -> Entries:
        points = needed(self.centred, '"points"')
        return times(1 / length(along), tuple([inner(point, along) for point in points]))

    def drawn(self, directions: Sequence[Entries], name: str = "") -> dict[str, tuple[Point, list[float]]]:
        """Return arrows from the mean for a figure, all of one length so that their length gives nothing away."""
        reach, arrows = sqrt(self.total), {}
        for number, direction in enumerate(directions, 1):
            scale = reach / hypot(*direction)
            arrows[name or str(number)] = (
                self.centre,
                [float(at) + scale * float(x) for at, x in zip(self.centre, direction)],
            )
        return arrows

    def image(self, direction: Entries) -> Entries:
        """Return the covariance matrix times the direction."""
        return tuple([inner(row, direction) for row in self.covariance])

    def form(self, direction: Entries) -> Expr:
        return inner(direction, self.image(direction))

    def along(self, direction: Entries) -> Expr:
        return self.form(direction) / inner(direction, direction)

    def kept(self, k: int) -> Expr:
        return self.total if k == len(self.values) else sum(self.values[:k], ZERO)

    def dropped(self, k: int) -> Expr:
        return self.total - self.kept(k) if self.values[0].is_Rational else sum(self.values[k:], ZERO)

    def explained(self, k: int) -> Expr:
        if not self.total:
            raise Undefined("the data have no variance")
        return self.kept(k) / self.total

    def enough(self, share: Rational) -> int:
        self.explained(1)
        sums = accumulate(self.values[:-1])
        # Rounded eigenvalues may add up to a hair less than the whole, so stop where only zeros are left.
        return next(
            (k for k, held in enumerate(sums, 1) if held >= share * self.total or not self.values[k]), len(self.values)
        )


def about_centre(points: Points, centre: Point, divisor: int) -> Analysis:
    centred = tuple([minus(point, centre) for point in points])
    return Analysis(tuple([times(ratio(1, divisor), row) for row in scatter(centred)]), None, centre, centred)


def analyse(g: Data) -> Analysis:
    if g.points:
        return about_centre(g.points, mean(g.points), len(g.points))
    return Analysis(g.covariance, g.eigenvalues and tuple(sorted(g.eigenvalues, reverse=True)))
