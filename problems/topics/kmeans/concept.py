"""Which statements hold. Their words and reasons are in templates/topics/kmeans/concept.toml."""

from collections.abc import Iterator
from typing import NamedTuple

from numpy.random import Generator

from problems.answers import Set
from problems.errors import InputError, unknown
from problems.kind import Ask, Given, Kind, Settings

MAX_STATEMENTS = 12


class Fact(NamedTuple):
    holds: bool
    level: int  # 0 is easy, 2 is hard
    idea: str  # one statement of an idea gives the others away, so a question takes one at most


FACTS = {
    "always-stops": Fact(True, 0, "stopping"),
    "can-cycle": Fact(False, 1, "stopping"),
    "no-labelling-twice": Fact(True, 1, "stopping"),
    "pass-bound": Fact(True, 2, "stopping"),
    "objective-falls": Fact(True, 0, "descent"),
    "objective-can-rise": Fact(False, 0, "descent"),
    "every-point-gains": Fact(False, 2, "descent"),
    "always-optimal": Fact(False, 0, "optimum"),
    "optimum-is-fixed": Fact(True, 2, "optimum"),
    "fixed-points-equal": Fact(False, 1, "optimum"),
    "mean-minimises": Fact(True, 0, "mean"),
    "mean-minimises-distance": Fact(False, 2, "mean"),
    "mean-is-a-point": Fact(False, 0, "member"),
    "more-clusters-no-worse": Fact(True, 1, "choosing-k"),
    "more-clusters-any-run": Fact(False, 2, "choosing-k"),
    "k-equals-n": Fact(True, 0, "choosing-k"),
    "point-moves-once": Fact(False, 1, "moves"),
    "cluster-can-empty": Fact(True, 1, "empty"),
    "never-empty": Fact(False, 2, "empty"),
    "tie-stays": Fact(True, 0, "tie"),
    "tie-always-smallest": Fact(False, 0, "tie"),
    "any-tie-stays": Fact(False, 2, "tie"),
    "tie-on-bisector": Fact(True, 1, "boundary"),
    "boundary-through-centroids": Fact(False, 0, "boundary"),
    "bigger-cluster-pushes": Fact(False, 1, "boundary"),
    "start-matters": Fact(True, 0, "start"),
    "same-start-same-end": Fact(True, 1, "start"),
    "point-order-matters": Fact(False, 2, "start"),
    "shift-keeps-labels": Fact(True, 1, "scale"),
    "stretch-keeps-labels": Fact(False, 2, "scale"),
    "cells-convex": Fact(True, 0, "convex"),
    "finds-rings": Fact(False, 1, "convex"),
    "cell-half-planes": Fact(True, 1, "edges"),
    "all-cells-touch": Fact(False, 1, "edges"),
    "cells-bounded": Fact(False, 0, "bounded"),
    "some-cell-unbounded": Fact(True, 2, "bounded"),
    "vertex-equidistant": Fact(True, 2, "vertex"),
    "vertex-is-mean": Fact(False, 2, "vertex"),
    "first-pick-uniform": Fact(True, 0, "first-pick"),
    "always-farthest": Fact(False, 0, "next-pick"),
    "farthest-most-likely": Fact(True, 1, "next-pick"),
    "twice-as-far": Fact(False, 1, "next-pick"),
    "never-picked-twice": Fact(True, 0, "repeat"),
    "scores-never-rise": Fact(True, 2, "scores"),
    "probabilities-never-rise": Fact(False, 2, "scores"),
    "seeding-is-optimal": Fact(False, 1, "seeding"),
    "orders-equally-likely": Fact(False, 2, "order"),
    "scaling-keeps-probabilities": Fact(True, 2, "order"),
}


class OwnStatement(Given, frozen=True):
    text: str
    true: bool
    reason: str = ""


class Concept(Given, frozen=True):
    statements: tuple[str | OwnStatement, ...]

    def __post_init__(self) -> None:
        if not 0 < len(self.statements) <= MAX_STATEMENTS:
            raise InputError(f"statements must list 1 to {MAX_STATEMENTS}")
        for statement in self.statements:
            if isinstance(statement, str) and statement not in FACTS:
                raise unknown("statement", statement, FACTS)


def truths(given: Concept) -> list[bool]:
    return [FACTS[each].holds if isinstance(each, str) else each.true for each in given.statements]


def settle(settings: Settings) -> Settings:
    s = settings.unless_stated(n=settings.level(5, 5, 6))
    s.require(2 <= s.n <= MAX_STATEMENTS, "n", f"a question has 2 to {MAX_STATEMENTS} statements")
    return s


def propose(rng: Generator, s: Settings) -> Iterator[Concept]:
    """Everyone has the same mix of levels."""
    mix = s.level((0, 0, 0, 1), (1, 0, 1, 2), (2, 1, 2))
    names = list(FACTS)
    while True:
        shuffled = [names[at] for at in rng.permutation(len(names))]
        chosen: dict[str, str] = {}
        for place in range(s.n):
            fresh = [name for name in shuffled if FACTS[name].idea not in chosen]
            name = next((name for name in fresh if FACTS[name].level == mix[place % len(mix)]), fresh[0])
            chosen[FACTS[name].idea] = name
        yield Concept(tuple(rng.permutation(list(chosen.values())).tolist()))


KIND: Kind[Concept, list[bool]] = Kind(
    name="concept",
    given=Concept,
    work=truths,
    asks={
        "true": Ask(
            type=lambda g: Set(len(g.statements), "statement"),
            answer=lambda g, holding: [number for number, holds in enumerate(holding, 1) if holds],
        )
    },
    mistakes=[("listed-the-false", lambda g, holding: [not holds for holds in holding])],
    takes=("n",),
    settle=settle,
    propose=propose,
    suits=lambda g, holding, s: any(holding) and not all(holding),
)
