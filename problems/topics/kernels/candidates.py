"""Functions of two points in the plane. Each form has an exact rule for when it is a kernel."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import combinations
from math import comb, cos, exp, sin
from typing import Annotated, Literal, NamedTuple, TypeAlias

from problems.kind import Given, about

Form: TypeAlias = Literal["power", "sum", "weighted", "product", "crossed", "distance", "exponential", "wave"]
Factor: TypeAlias = Annotated[int, about("", -9, 9)]
Spot: TypeAlias = tuple[int, int]
# A feature (c, i, j) is √c times x₁ to the i times x₂ to the j.
Features: TypeAlias = tuple[tuple[int, int, int], ...]
_TRIED = (
    (0, 0), (1, 0), (0, 1), (1, 1), (1, -1), (2, 0), (0, 2), (2, 1), (1, 2), (2, 2), (3, 0), (0, 3), (4, 0), (0, 4),
)  # fmt: skip


class Witness(NamedTuple):
    fault: Literal["asymmetric", "negative", "determinant"]
    x: Spot
    y: Spot


class Candidate(Given, frozen=True):
    """The manual's page for this week lists the forms."""

    form: Form
    a: Factor = 1
    b: Factor = 1
    p: Annotated[int, about("", 1, 4)] = 1

    def __call__(self, x: Spot, y: Spot) -> float:
        a, b, p = self.a, self.b, self.p
        product, squared = x[0] * y[0] + x[1] * y[1], (x[0] - y[0]) ** 2 + (x[1] - y[1]) ** 2
        forms: dict[Form, Callable[[], float]] = {
            "power": lambda: (a * product + b) ** p,
            "sum": lambda: a * product**p + b,
            "weighted": lambda: a * (x[0] * y[0]) ** p + b * (x[1] * y[1]) ** p,
            "product": lambda: (x[0] + a * x[1]) * (y[0] + b * y[1]),
            "crossed": lambda: a * product + b * (x[0] * y[1] + x[1] * y[0]),
            "distance": lambda: a * squared + b,
            "exponential": lambda: b * exp(a * squared),
            "wave": lambda: product * (a * cos(x[0] - y[0]) + b * sin(x[0] - y[0])),
        }
        return forms[self.form]()

    @property
    def features(self) -> Features | None:
        """Return the features of a form that is a sum of c·(x₁y₁)ⁱ(x₂y₂)ʲ, or else None.

        Such a sum is a kernel exactly when no c is negative.
        """
        a, b, p = self.a, self.b, self.p
        if self.form == "power":
            weights = [comb(p, k) * a**k * b ** (p - k) for k in range(p + 1)]
        elif self.form == "sum":
            weights = [b, *[0] * (p - 1), a]
        else:
            return tuple(term for term in ((a, p, 0), (b, 0, p)) if term[0]) if self.form == "weighted" else None
        return tuple((c * comb(k, j), k - j, j) for k, c in enumerate(weights) if c for j in range(k + 1))

    @property
    def valid(self) -> bool:
        a, b = self.a, self.b
        if (features := self.features) is not None:
            return all(c > 0 for c, _, _ in features)
        return {
            "product": a == b,
            "crossed": a >= abs(b),
            "distance": a == 0 and b >= 0,
            "exponential": b == 0 or (b > 0 and a <= 0),
            "wave": a >= 0 and b == 0,
        }[self.form]

    @property
    def witness(self) -> Witness | None:
        return _witness(self)


@cache
def _witness(k: Candidate) -> Witness | None:
    """Return one or two small points that show that it is no kernel."""

    def faults() -> Iterator[Witness]:
        pairs = list(combinations(_TRIED, 2))
        yield from (Witness("asymmetric", x, y) for x, y in pairs if abs(k(x, y) - k(y, x)) > 1e-9)
        yield from (Witness("negative", x, x) for x in _TRIED if k(x, x) < 0)
        yield from (Witness("determinant", x, y) for x, y in pairs if k(x, x) * k(y, y) < k(x, y) ** 2 * (1 - 1e-9))

    return next(faults(), None)
