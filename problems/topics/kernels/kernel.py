"""A kernel's values, its matrix, and the size of its feature space."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import comb
from typing import Annotated

from numpy.random import Generator
from sympy import Expr, Rational, exp

from problems.answers import Matrix, Number
from problems.drawing.sieve import exact_points
from problems.drawing.twists import Twist, with_twist
from problems.errors import InputError, Undefined
from problems.kind import Ask, Given, Kind, about
from problems.maths.kernels import MAX_DEGREE, Kernel
from problems.maths.linear import dot, minus, transpose
from problems.maths.points import Point, Points, mean, squared_distance
from problems.questions.given import check_points, needed
from problems.topics.kernels import models
from problems.topics.kernels.gram import Choice, Gram, Rows, centred

INDIRECT = "the points are not printed: only their lengths and distances, or for the Gaussian kernel their dot products"


class Data(Given, frozen=True):
    points: Points | None = None
    d: Annotated[int, about("the dimension for `features`; that of the points unless stated", 1, 10**6)] | None = None
    degree: Annotated[int, about("p, for the kernel (1 + xᵀy)ᵖ")] | None = None
    sigma2: Annotated[Rational | None, about("σ², for the Gaussian kernel; with neither, the kernel is xᵀy")] = None
    features: Annotated[int, about("how many there are, to find the degree from", 1)] | None = None
    indirect: Annotated[bool | None, about(INDIRECT)] = None
    homogeneous: Annotated[bool | None, about("the kernel whose features are counted is (xᵀy)ᵖ, with no 1")] = None

    def __post_init__(self) -> None:
        if self.points is None and self.d is None:
            raise InputError('give "points", or their dimension "d"')
        check_points(points=self.points)
        Kernel(self.degree, self.sigma2)
        if self.indirect and not self.points:
            raise InputError('indirect needs "points"')
        if self.homogeneous and (self.points or not (self.degree or self.features)):
            raise InputError('homogeneous is for counting features, so give it with "d", and "degree" or "features"')
        if self.features and (self.degree or self.sigma2 or self.points):
            raise InputError('"features" is for finding the degree, so give it with "d" alone')

    @property
    def size(self) -> int:
        return self.d or len((self.points or ())[0])

    @property
    def pair(self) -> Gram:
        return Gram(Kernel(), (self.points or ())[:2])

    def monomials(self, degree: int) -> int:
        """Return how many features the kernel has with this degree. Its 1 counts as one more coordinate."""
        factors = self.size if self.homogeneous else self.size + 1
        return comb(factors + degree - 1, degree)


def value(g: Data, w: Gram) -> Expr:
    first, *others = needed(g.points, '"points"')
    if not others:
        raise Undefined("it needs two points")
    return w.kernel(first, others[0])


def features(g: Data, w: Gram) -> int:
    if g.sigma2 or g.features:
        raise Undefined("the Gaussian kernel has infinitely many" if g.sigma2 else "their number is given")
    return g.monomials(g.degree) if g.degree else g.size


def counted_otherwise(g: Data) -> int | None:
    """Return the count of features if the kernel had a 1 where it has none, or none where it has one."""
    return g.degree and Data(d=g.size, degree=g.degree, homogeneous=not g.homogeneous).monomials(g.degree)


def degree(g: Data, w: Gram) -> int:
    count = needed(g.features, '"features"')
    for power in range(1, MAX_DEGREE + 1):
        if g.monomials(power) == count:
            return power
    raise Undefined(f"no degree up to {MAX_DEGREE} gives {count} features")


def centred_first(g: Data, w: Gram) -> Rows:
    points = needed(g.points, '"points"')
    return w.kernel.matrix([minus(point, mean(points)) for point in points])


@dataclass(frozen=True)
class Misconverted(Kernel):
    """The kernel of a student who goes wrong between a dot product and a squared distance.

    They take the printed one for the other, or else lose the 2 of ‖x − y‖² = ‖x‖² + ‖y‖² − 2xᵀy.
    """

    takes_the_printed: bool = False

    def __call__(self, x: Point, y: Point) -> Expr:
        if x == y:
            return super().__call__(x, y)
        product, distance = dot(x, y), squared_distance(x, y)
        if self.sigma2:
            return exp(-(product if self.takes_the_printed else distance + product) / (2 * self.sigma2))
        taken = distance if self.takes_the_printed else 2 * product
        return (1 + taken) ** self.degree if self.degree else taken


def misconverted(takes_the_printed: bool) -> Callable[[Data, Gram], Gram | None]:
    def spoil(g: Data, _: Gram) -> Gram | None:
        kernel = Misconverted(g.degree, g.sigma2, takes_the_printed=takes_the_printed)
        return Gram(kernel, g.points) if g.indirect else None

    return spoil


class Sizes(Choice, frozen=True):
    n: Annotated[int, about("how many points a matrix has: 3, or 2 for an easy `matrix`", 2, 4)] = 0
    dimensions: Annotated[int, about("of the points: 2, or 3 when hard", 2, 4)] = 0
    twist: Twist = None


def settle(settings: Sizes) -> Sizes:
    s = settings.unless_stated(dimensions=settings.level(2, 2, 3))
    s.check()
    s.require("degree" not in s.asks or len(s.asks) == 1, "ask", 'any other ask would print the answer to "degree"')
    s.require("degree" not in s.asks or not s.degree, "degree", "it is the answer, so it must vary")
    counted = {"features", "degree"} & set(s.asks)
    s.require(s.family == "polynomial" or not counted, "family", "only the polynomial kernel's features are counted")
    with_matrix = {"matrix", "centred"} & set(s.asks)
    s.require(with_matrix or s.n in (0, 2), "n", "only a matrix takes more than 2 points")
    s = s.unless_stated(n=s.level(2 + ("centred" in s.asks), 3, 3) if with_matrix else 2)
    s = with_twist(s)
    has_degree = s.family == "polynomial" and "degree" not in s.asks
    return s.unless_stated(degree=s.level(2, 2 if with_matrix else 3, 3)) if has_degree else s


def propose(rng: Generator, s: Sizes) -> Iterator[Data]:
    if "degree" in s.asks:
        d, power = int(rng.integers(2, s.level(5, 7, 9))), int(rng.integers(2, 7))
        d += bool(s.twist)  # so that the counts are as large without the 1
        count = Data(d=d, degree=power, homogeneous=s.twist).monomials(power)
        yield Data(d=d, features=count, homogeneous=s.twist or None)
        return
    size = int(rng.integers(3, 21)) if "features" in s.asks else None
    while s.asks == ("features",):
        yield Data(d=size, homogeneous=s.twist or None, **s.drawn(rng))
    # Small dot products are far commoner than large ones, so the one that is asked for is drawn first.
    asked = "value" in s.asks and s.family != "gaussian"
    wanted, reach = rng.choice((*range(-16, -2), *range(1, 15))), 4 if asked or s.n == 2 else s.level(3, 3, 2)
    while True:
        sets = rng.integers(-reach, reach + 1, (256, s.n, s.dimensions))
        fits = (abs(sets).sum(2).min(1) > 0) & (((sets[:, 0] * sets[:, 1]).sum(1) == wanted) | (not asked))
        for points in map(exact_points, sets[fits]):
            if len(set(points)) == s.n:
                yield Data(points, size, indirect=s.twist or None, **s.drawn(rng))


def square(g: Data, centred: bool = False) -> Matrix:
    return Matrix(len(g.points or ()), len(g.points or ()), centred)


SLIPS = ("one-dropped", "one-outside", "two-dropped", "printed-number-used", "cross-term-halved")
KIND: Kind[Data, Gram] = Kind(
    name="kernel",
    about="A kernel's values, its matrix, and the size of its feature space.",
    given=Data,
    work=lambda g: Gram(Kernel(g.degree, g.sigma2), g.points),
    asks={
        "value": Ask(about="the kernel of the first two points", type=lambda g: Number(), answer=value, catches=SLIPS),
        "matrix": Ask(
            about="the kernel matrix K, not divided by n",
            type=square,
            answer=lambda g, w: w.matrix,
            mistakes=[("divided-by-n", lambda g, w: [[x / len(row) for x in row] for row in w.matrix])],
            catches=SLIPS,
            code=models.kernel_matrix,
        ),
        "centred": Ask(
            about="K − JK − KJ + JKJ, where every entry of J is 1/n",
            type=lambda g: square(g, centred=True),
            answer=lambda g, w: w.centred,
            mistakes=[
                ("centred-before-kernel", centred_first),
                ("not-centred", lambda g, w: w.matrix),
                ("last-term-dropped", lambda g, w: [[x - w.overall for x in row] for row in w.centred]),
            ],
            catches=("one-dropped", "two-dropped", "not-centred"),
            follows={"matrix": lambda g, own: centred(own) if own == transpose(own) else None},
            code=models.centred_matrix,
        ),
        "features": Ask(
            about="how many features the polynomial kernel has",
            type=lambda g: Number(whole=True),
            answer=features,
            mistakes=[
                ("constant-left-out", lambda g, w: features(g, w) - 1 if g.degree and not g.homogeneous else None),
                ("top-degree-only", lambda g, w: None if g.homogeneous else counted_otherwise(g)),
                ("lower-degrees-counted", lambda g, w: counted_otherwise(g) if g.homogeneous else None),
                ("orders-counted", lambda g, w: g.size**g.degree if g.homogeneous and g.degree else None),
            ],
        ),
        "degree": Ask(
            about="the degree that gives so many `features`", type=lambda g: Number(whole=True), answer=degree
        ),
    },
    mistakes=[
        ("one-dropped", lambda g, w: w.mistaken("one-dropped")),
        ("one-outside", lambda g, w: w.mistaken("one-outside")),
        ("two-dropped", lambda g, w: w.mistaken("two-dropped")),
        ("printed-number-used", misconverted(takes_the_printed=True)),
        ("cross-term-halved", misconverted(takes_the_printed=False)),
    ],
    settings=Sizes,
    settle=settle,
    propose=propose,
)
