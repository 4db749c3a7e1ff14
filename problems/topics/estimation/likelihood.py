"""Choosing the expression for a sample's likelihood, or for its logarithm."""

from collections.abc import Callable, Iterator, Sequence
from typing import Annotated

from numpy.random import Generator

from problems.drawing.numbered import one_of, only_place, picked, shuffled
from problems.drawing.sieve import exact_point
from problems.errors import InputError
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.linear import ONE, dot
from problems.maths.points import Point, Points, ratio, total
from problems.questions.given import check_length, check_points, on_a_line
from problems.topics.estimation.terms import FAMILIES, SLIPS, Factor, Name

MAX_OPTIONS = 8


class Expressions(Given, frozen=True):
    family: Name
    options: Annotated[tuple[Points, ...], about("each has a row for each term, as the top of this page says")]
    values: Annotated[Point | None, about("the observations; without them the options are in symbols")] = None

    def __post_init__(self) -> None:
        if not 0 < len(self.options) <= MAX_OPTIONS:
            raise InputError(f"options must list 1 to {MAX_OPTIONS} expressions")
        for option in self.options:
            check_length("each of the options", option, len(self.right), "terms in this family")
            for factor in option:
                check_length("each row of an option", factor, len(self.right[0]), "multiples in a factor")
        check_points(values=on_a_line(self.values))
        for value in self.values or ():
            if not FAMILIES[self.family].allows(value):
                raise InputError(f"values has {value}, which this {self.family} distribution never gives")

    @property
    def right(self) -> list[Factor]:
        return [term.right for term in FAMILIES[self.family].terms]

    @property
    def statistics(self) -> Point:
        return tuple(map(total, zip(*map(FAMILIES[self.family].statistics, self.values or ()))))

    def as_printed(self, factors: Sequence[Factor]) -> Points:
        """Return each factor as one number where there are values, and otherwise as all its multiples."""
        if self.values:
            return tuple([(dot(factor, (ONE, *self.statistics)),) for factor in factors])
        return tuple([tuple(map(ratio, factor)) for factor in factors])

    def matches(self, factors: Sequence[Factor]) -> list[bool]:
        return [self.as_printed(option) == self.as_printed(factors) for option in self.options]

    @property
    def answer(self) -> int:
        return only_place(self.matches(self.right), "options")


def with_slip(name: str) -> Callable[[Expressions, None], int | None]:
    """Return the mistake that picks the option which has this slip in one term, and is right in the others."""

    def pick(g: Expressions, _: None) -> int | None:
        for place, term in enumerate(FAMILIES[g.family].terms):
            if name in term.slips:
                found = g.matches([*g.right[:place], term.slips[name], *g.right[place + 1 :]])
                if any(found):
                    return found.index(True) + 1
        return None

    return pick


class Writing(Settings, frozen=True):
    family: Annotated[Name | None, about("unless stated, each student has one of those of the difficulty")] = None
    symbolic: Annotated[bool | None, about("the sample is x₁ to xₙ and has no numbers, as when hard")] = None


def settle(s: Writing) -> Writing:
    s.require(len(s.asks) == 1, "ask", "one answer would give the other away")
    return s


def propose(rng: Generator, s: Writing) -> Iterator[Expressions]:
    """Yield sets of expressions to choose from.

    The first term and the last are each right or wrong, so the right option is no more typical than the others.
    """
    usual: list[Name] = s.level(
        ["bernoulli", "categorical"], ["exponential", "poisson"], ["geometric", "gaussian", "laplace"]
    )
    name = s.family or picked(rng, usual)
    symbolic = s.difficulty == "hard" if s.symbolic is None else s.symbolic
    (first, *middle, last), (low, high) = FAMILIES[name].terms, FAMILIES[name].drawn_from
    while True:
        firsts, lasts = ([term.right, picked(rng, list(term.slips.values()))] for term in (first, last))
        options = [(start, *[term.right for term in middle], end) for start in firsts for end in lasts]
        exact = [tuple([tuple(map(ratio, factor)) for factor in option]) for option in options]
        count = int(rng.integers(8, 13) if high - low < 3 else rng.integers(4, 7))
        values = None if symbolic else exact_point(rng.integers(low, high + 1, count))
        yield Expressions(name, shuffled(rng, exact), values)


def suits(g: Expressions, _: None, s: Writing) -> bool:
    printed = list(map(g.as_printed, g.options))
    return len(set(printed)) == len(printed) and all(any(factor) for option in printed for factor in option)


def choosing(what: str) -> Ask[Expressions, None]:
    return Ask(
        about=f"which option is {what}",
        type=lambda g: one_of(g.options),
        answer=lambda g, _: g.answer,
        mistakes=[(name, with_slip(name)) for name in SLIPS],
    )


KIND: Kind[Expressions, None] = Kind(
    name="likelihood",
    about="Choose the expression for a sample's likelihood, or for its logarithm.",
    given=Expressions,
    work=lambda g: None,
    asks={
        "logarithm": choosing("the log-likelihood, apart from an added constant"),
        "product": choosing("the likelihood, apart from a constant factor"),
    },
    settings=Writing,
    settle=settle,
    propose=propose,
    suits=suits,
    tabular=False,
)
