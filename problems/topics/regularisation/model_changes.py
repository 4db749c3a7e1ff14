"""Which changes to a regression model lower its variance, its bias or its training error."""

from collections.abc import Iterator
from typing import Annotated, Literal, TypeAlias

from numpy.random import Generator

from problems.answers import Set
from problems.drawing.numbered import shuffled
from problems.errors import InputError, Undefined
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.points import places_of

Lever: TypeAlias = Literal["degree", "features", "lam", "points", "budget", "prior", "precision"]
# Raising any other lever leaves the fit freer to follow the noise in its training set.
RESTRAINING = ("lam", "precision", "points")
MAX_CHANGES = 12


class Change(Given, frozen=True):
    lever: Lever
    raised: bool = True

    @property
    def frees_the_fit(self) -> bool:
        return self.raised != (self.lever in RESTRAINING)


class Changes(Given, frozen=True):
    changes: Annotated[tuple[Change, ...], about("each has a `lever`, and whether it is `raised`")]

    def __post_init__(self) -> None:
        if not 0 < len(self.changes) <= MAX_CHANGES:
            raise InputError(f"changes must list 1 to {MAX_CHANGES}")


def freeing_the_model(g: Changes, freeing: list[bool]) -> list[int]:
    if any(change.lever == "points" for change in g.changes):
        raise Undefined("the number of points has a plain effect only on the variance")
    return places_of(freeing)


def penalty_reversed(g: Changes, freeing: list[bool]) -> list[bool] | None:
    """Return the verdicts of a student for whom a larger λ is a more complex model."""
    if all(change.lever != "lam" for change in g.changes):
        return None
    return [frees != (change.lever == "lam") for change, frees in zip(g.changes, freeing)]


def settle(s: Settings) -> Settings:
    s.require(len(s.asks) == 1, "ask", "one answer would give the others away")
    return s


def propose(rng: Generator, s: Settings) -> Iterator[Changes]:
    """Yield changes to a model.

    Easy changes name the model's size. Harder ones restate the penalty as a constraint or a prior.
    """
    levers: list[Lever] = ["degree", "lam", "features", "points" if s.asks == ("variance",) else "budget"]
    levers += s.level([], ["prior"], ["prior", "precision"])
    while True:
        yield Changes(shuffled(rng, [Change(lever, bool(rng.integers(2))) for lever in levers]))


def change_set(g: Changes) -> Set:
    return Set(len(g.changes), "change")


# The working is whether each change leaves the fit freer.
KIND: Kind[Changes, list[bool]] = Kind(
    name="model-changes",
    about="Which changes to a regression model lower its variance, its bias or its training error.",
    given=Changes,
    work=lambda g: [change.frees_the_fit for change in g.changes],
    asks={
        "variance": Ask(
            about="the changes that tend to lower the variance",
            type=change_set,
            answer=lambda g, freeing: places_of(not frees for frees in freeing),
        ),
        "bias": Ask(about="those that tend to lower the bias", type=change_set, answer=freeing_the_model),
        "training": Ask(about="those that tend to lower the training error", type=change_set, answer=freeing_the_model),
    },
    mistakes=[
        ("trend-reversed", lambda g, freeing: [not frees for frees in freeing]),
        ("penalty-reversed", penalty_reversed),
    ],
    settle=settle,
    propose=propose,
    suits=lambda g, freeing, s: any(freeing) and not all(freeing),
    tabular=False,
)
