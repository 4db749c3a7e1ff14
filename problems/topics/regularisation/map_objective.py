"""From a noise model and a prior on the weights, to the objective that the MAP estimate minimises, and its λ."""

from collections.abc import Callable, Iterator
from typing import Annotated

import numpy as np
from msgspec.structs import replace
from numpy.random import Generator

from problems.answers import Number
from problems.drawing.numbered import one_of, picked, shuffled
from problems.drawing.sieve import exact_point
from problems.errors import Undefined
from problems.kind import Ask, Kind, Settings, about
from problems.maths.points import Points
from problems.topics.regularisation.beliefs import (
    IN_THE_FACTOR,
    IN_THE_SHAPE,
    PRIORS,
    Beliefs,
    Halved,
    Noise,
    Objective,
    Prior,
    Slip,
    possible,
    work,
)


def with_penalty(g: Beliefs, objective: Objective) -> Objective:
    if g.prior == "flat":
        raise Undefined("a flat prior gives no penalty")
    return objective


def spoiling(name: str, slips: dict[str, Slip]) -> Callable[[Beliefs, Objective], Objective | None]:
    return lambda g, right: slips[name](g, right) if name in possible(g, slips) else None


def picking(name: str) -> Callable[[Beliefs, Objective], int | None]:
    return lambda g, right: g.number_of(wrong) if (wrong := spoiling(name, IN_THE_SHAPE)(g, right)) else None


class Believing(Settings, frozen=True):
    noise: Annotated[Noise | None, about("unless stated, Gaussian; when hard, some students have each")] = None
    prior: Annotated[Prior | None, about(f"{PRIORS}; unless stated, Gaussian when easy and otherwise drawn")] = None
    halved: Halved = False
    symbolic: Annotated[bool, about("`objective` is in symbols, as `formula` always is")] = False


def settle(s: Believing) -> Believing:
    s.require(len(s.asks) == 1, "ask", "one answer would give the other away")
    s.require(s.prior != "flat" or s.asks == ("objective",), "prior", "a flat prior has no λ")
    s.require(not s.symbolic or "lam" not in s.asks, "symbolic", 'the ask "formula" is "lam" in symbols')
    return s


def crossed_options(rng: Generator, g: Beliefs, s: Believing) -> Points:
    """Return the objectives with neither, either and both of two slips, so that no one is the typical one."""
    in_factor = possible(g, IN_THE_FACTOR)
    if "objective" in s.asks:
        first = IN_THE_SHAPE[picked(rng, possible(g, IN_THE_SHAPE))]
    else:
        first = IN_THE_FACTOR[in_factor.pop(0)]
    right = work(g)
    other = IN_THE_FACTOR[picked(rng, in_factor)](g, right)
    return shuffled(rng, [objective.row for objective in (right, other, first(g, right), first(g, other))])


def propose(rng: Generator, s: Believing) -> Iterator[Beliefs]:
    noises: list[Noise] = ["gaussian", "laplace"] if s.difficulty == "hard" or s.prior == "flat" else ["gaussian"]
    priors: list[Prior] = s.level(["gaussian"], ["gaussian", "laplace"], ["precision", "laplace"])
    noise, prior = s.noise or picked(rng, noises), s.prior or picked(rng, priors)
    in_symbols = s.symbolic or "formula" in s.asks or prior == "flat"
    while True:
        # A variance is a square, so that the mistake of taking the deviation is rational too.
        sizes = rng.choice(np.arange(2, 10), 2, replace=False) ** (1 + (noise == "gaussian"), 1 + (prior == "gaussian"))
        g = Beliefs(noise, prior, None if in_symbols else exact_point(sizes), s.halved)
        yield g if "lam" in s.asks else replace(g, options=crossed_options(rng, g, s))


def suits(g: Beliefs, right: Objective, s: Believing) -> bool:
    return not g.options or len(set(map(g.as_printed, g.offered))) == len(g.options)


KIND: Kind[Beliefs, Objective] = Kind(
    name="map-objective",
    about="From a noise model and a prior, to the objective that the MAP estimate minimises, and its λ.",
    given=Beliefs,
    work=work,
    asks={
        "objective": Ask(
            about="which of the `options` the MAP estimate minimises",
            type=lambda g: one_of(g.options),
            answer=Beliefs.number_of,
            mistakes=[(name, picking(name)) for name in IN_THE_SHAPE],
        ),
        "formula": Ask(
            about="which of the `options` has the right λ, in symbols",
            type=lambda g: one_of(g.options),
            answer=lambda g, objective: g.number_of(with_penalty(g, objective)),
        ),
        "lam": Ask(
            about="the λ that makes the penalised fit the MAP estimate",
            type=lambda g: Number(),
            answer=lambda g, objective: g.lam(with_penalty(g, objective)),
            catches=tuple(IN_THE_FACTOR),
        ),
    },
    mistakes=[(name, spoiling(name, IN_THE_FACTOR)) for name in IN_THE_FACTOR],
    settings=Believing,
    settle=settle,
    propose=propose,
    suits=suits,
    tabular=False,
)
