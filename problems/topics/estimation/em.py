"""One step of EM, for one component of a Gaussian mixture on a line."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from msgspec.structs import replace as changed
from numpy.random import Generator
from sympy import Expr, Rational

from problems.answers import Number, Vector
from problems.drawing.sieve import exact_point, shares_of
from problems.errors import Undefined
from problems.kind import Ask, Kind, Settings, about
from problems.maths.exponentials import shortened
from problems.maths.linear import ONE
from problems.maths.points import Point, root, total
from problems.topics.estimation import models
from problems.topics.estimation.steps import Mixed, Step


class Stepping(Settings, frozen=True):
    n: Annotated[int, about("how many values", 1, 8)] = 0
    components: Annotated[int, about("how many components, where `responsibilities` is asked", 2, 3)] = 0


def settle(s: Stepping) -> Stepping:
    if "responsibilities" not in s.asks:
        s.require(not s.components, "components", 'only the ask "responsibilities" prints the mixture')
        s = s.unless_stated(n=s.level(4, 5, 6))
    else:
        s = s.unless_stated(n=s.level(1, 2, 2) if len(s.asks) == 1 else 3, components=s.level(2, 2, 3))
        s.require(s.n <= 4, "n", "more than 4 responsibilities are too many to work by hand")
    s.require(s.n >= 3 or s.asks == ("responsibilities",), "n", "an M step needs at least 3 values")
    return s


def mixtures(rng: Generator, s: Stepping) -> Iterator[Mixed]:
    k = s.components
    while True:
        tenths = shares_of(rng, 10, k)
        shift, own = int(rng.integers(-5, 6)), int(rng.integers(k))
        means, values = (np.sort(rng.choice(6, size, replace=False)) + shift for size in (k, s.n))
        variances = np.full(k, rng.choice([2, 4])) if s.difficulty == "easy" else rng.permutation([1, 4, 4][:k])
        joint = tenths / np.sqrt(variances) * np.exp(-((values[:, None] - means) ** 2) / (2 * variances))
        if np.all(abs(joint[:, own] / joint.sum(axis=1) - 0.5) < 0.45):  # nearer 0 or 1, a guess would do
            weights = exact_point(tenths, 10)
            yield Mixed(exact_point(values), weights, exact_point(means), exact_point(variances), own + 1)


def propose(rng: Generator, s: Stepping) -> Iterator[Mixed]:
    if s.components:
        yield from mixtures(rng, s)
    while True:
        values = np.sort(rng.choice(11, s.n, replace=False)) + rng.integers(-9, 5)
        tenths = rng.integers(1, 10, (32, s.n))
        if "variance" in s.asks:  # about a mean that is whole, or a half
            tenths = tenths[s.level(1, 1, 2) * (tenths @ values) % tenths.sum(axis=1) == 0]
        for row in tenths[:1]:
            yield Mixed(exact_point(values), responsibilities=exact_point(row, 10))


def misread(g: Mixed, **changes: Point) -> Step | None:
    """Return the step that follows from a mistake in the E step."""
    return None if g.responsibilities else Step(changed(g, **changes), rough=True)


def sigma_dropped(g: Mixed, made: Step) -> Step | None:
    """Return the step of a student who leaves 1/σ out of each density, which is to multiply each weight by its σ."""
    if g.responsibilities or len(set(g.variances or ())) == 1:
        return None
    scaled = [weight * root(variance) for weight, variance in zip(g.weights or (), g.variances or ())]
    return misread(g, weights=tuple([weight / total(scaled) for weight in scaled]))


def unweighted(g: Mixed) -> Step:
    return Step(Mixed(g.values, responsibilities=(ONE,) * len(g.values)))


def own_step(g: Mixed, shares: Point) -> Step:
    if not all(0 <= share <= 1 for share in shares):
        raise Undefined("they are no responsibilities")
    return Step(Mixed(g.values, responsibilities=tuple([shortened(Rational(share.evalf(15))) for share in shares])))


def old_mean(g: Mixed, made: Step) -> Expr | None:
    return made.roughly.average(2, g.means[g.component - 1]) if g.means else None


def mixture_size(g: Mixed) -> int:
    return len(g.weights or ())


KIND: Kind[Mixed, Step] = Kind(
    name="em",
    about="The E step or the M step of EM, for one component of a Gaussian mixture on a line.",
    given=Mixed,
    work=Step,
    asks={
        "responsibilities": Ask(
            about="the component's responsibility for each value",
            type=lambda g: Vector((len(g.values),), listed=True),
            answer=lambda g, made: made.shares,
            mistakes=[("other-components", lambda g, made: [1 - share for share in made.roughly.shares])],
            catches=("weight-taken", "weights-ignored", "half-dropped", "sigma-dropped", "other-components"),
            code=models.e_step,
        ),
        "mean": Ask(
            about="its new mean",
            type=lambda g: Number(),
            answer=lambda g, made: made.mean,
            mistakes=[
                ("divided-by-n", lambda g, made: made.roughly.moment(1) / len(g.values)),
                ("unweighted", lambda g, made: unweighted(g).mean),
            ],
            catches=("divided-by-n", "unweighted"),
            follows={"responsibilities": lambda g, shares: own_step(g, shares).mean},
            code=models.new_mean,
        ),
        "variance": Ask(
            about="its new variance, about the new mean",
            type=lambda g: Number(),
            answer=lambda g, made: made.variance,
            mistakes=[
                ("divided-by-n", lambda g, made: made.roughly.variance * made.roughly.weight),
                ("unweighted", lambda g, made: unweighted(g).variance),
                ("old-mean", old_mean),
            ],
            catches=("divided-by-n", "unweighted", "old-mean"),
            follows={
                "responsibilities": lambda g, shares: own_step(g, shares).variance,
                "mean": lambda g, mean: Step(g, rough=True).average(2, mean),
            },
            code=models.new_variance,
        ),
        "weight": Ask(
            about="its new weight",
            type=lambda g: Number(),
            answer=lambda g, made: made.weight,
            mistakes=[("not-divided", lambda g, made: made.roughly.mass)],
            follows={"responsibilities": lambda g, shares: own_step(g, shares).weight},
        ),
    },
    mistakes=[
        ("weight-taken", lambda g, made: misread(g, means=(ONE,) * (k := mixture_size(g)), variances=(ONE,) * k)),
        ("weights-ignored", lambda g, made: misread(g, weights=tuple([ONE / mixture_size(g) for _ in g.means or ()]))),
        ("half-dropped", lambda g, made: misread(g, variances=tuple([variance / 2 for variance in g.variances or ()]))),
        (
            "variance-squared",
            lambda g, made: misread(g, variances=tuple([variance**2 for variance in g.variances or ()])),
        ),
        ("sigma-dropped", sigma_dropped),
    ],
    idle=("weight-taken",),
    settings=Stepping,
    settle=settle,
    propose=propose,
)
