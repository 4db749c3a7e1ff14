"""The data of a `kernel-pca` question, and the component that they give."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

from sympy import Expr, Rational

from problems.errors import InputError, Undefined
from problems.kind import Given, about
from problems.maths.eigen import Entries, Spectrum, exactly, length, square_root, with_length
from problems.maths.kernels import Kernel
from problems.maths.points import Point, Points, ratio
from problems.questions.given import check_length, check_numbers, check_points, needed
from problems.topics.kernels.gram import Gram


class Data(Given, frozen=True):
    points: Points | None = None
    degree: Annotated[int, about("p, for the kernel (1 + xᵀy)ᵖ")] | None = None
    sigma2: Annotated[Rational | None, about("σ², for the Gaussian kernel; with neither, the kernel is xᵀy")] = None
    eigenvalue: Annotated[Expr | None, about("of the centred K, in place of points")] = None
    eigenvector: Annotated[Entries, about("its eigenvector, of any length")] | None = None
    variances: Annotated[Point, about("the covariance matrix's eigenvalues, in place of points")] | None = None
    n: Annotated[int, about("how many points, where nothing else shows it", 1)] | None = None
    component: Annotated[int, about("which one, from 1", 1)] = 1
    hinted: Annotated[bool, about("the question prints the eigenvectors of the centred K, in no useful order")] = False

    def __post_init__(self) -> None:
        if [self.points, self.eigenvalue, self.variances].count(None) != 2:
            raise InputError('give exactly one of "points", "eigenvalue" and "variances"')
        check_points(points=self.points)
        Kernel(self.degree, self.sigma2)
        if self.eigenvector is not None and (self.eigenvalue is None or not any(self.eigenvector)):
            raise InputError('an eigenvector needs its "eigenvalue", and cannot be zero')
        if min([self.eigenvalue or 0, *(self.variances or ())]) < 0:
            raise InputError("neither a kernel matrix nor a covariance matrix has a negative eigenvalue")
        if self.hinted and not self.points:
            raise InputError('"hinted" needs "points"')
        if self.n:
            check_length("points" if self.points else "eigenvector", self.points or self.eigenvector, self.n)
        if self.variances is not None and not 0 < sum(map(bool, self.variances)) <= (self.n or 0):
            raise InputError('"variances" needs "n", and from 1 to n of them must be above 0')
        if self.eigenvalue is None:
            check_numbers("component", [self.component], len(self.points or self.variances or ()), "the components")

    @property
    def count(self) -> int:
        return len(self.points or self.eigenvector or ()) or needed(self.n, '"n" or "eigenvector"')


@dataclass(frozen=True)
class Component:
    given: Data
    gram: Gram
    centring: bool = True

    @cached_property
    def spectrum(self) -> Spectrum:
        return Spectrum(self.gram.centred if self.centring else self.gram.matrix)

    @property
    def values(self) -> Entries:
        if variances := self.given.variances:
            return tuple(sorted([self.given.count * x for x in variances if x], reverse=True))
        return self.spectrum.values

    @property
    def value(self) -> Expr:
        g = self.given
        return (*self.values, *[ratio(0)] * g.component)[g.component - 1] if g.eigenvalue is None else g.eigenvalue

    @cached_property
    def vector(self) -> Entries:
        g = self.given
        if self.value.is_zero:
            raise Undefined("the eigenvalue is 0, so there is no such component")
        return self.spectrum.vector(g.component) if g.points else needed(g.eigenvector, '"points" or "eigenvector"')

    @property
    def eigenpairs(self) -> list[tuple[Entries, Expr]]:
        """Return each eigenvector with its eigenvalue, sorted by the vectors so that their order tells nothing."""
        return sorted((self.spectrum.vector(place), value) for place, value in enumerate(self.values, 1))

    @property
    def root(self) -> Expr:
        return square_root(self.value)

    @property
    def length(self) -> Expr:
        return length(self.vector)

    def sized(self, size: Expr | int) -> Entries:
        return exactly(with_length(size, self.vector))
