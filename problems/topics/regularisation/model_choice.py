"""Choosing a degree or a λ from its training and validation errors, and telling overfitting from underfitting."""

from collections.abc import Iterator
from typing import Annotated, Literal, TypeAlias

import numpy as np
from numpy.random import Generator

from problems.answers import Set
from problems.drawing.numbered import one_of, only_place, picked
from problems.drawing.sieve import Array, exact_point
from problems.drawing.twists import Twist, with_twist
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.linear import minus
from problems.maths.points import Point, places_of
from problems.questions.given import alone, check_points

Knob: TypeAlias = Literal["degree", "lam"]
MODELS = 6


class Errors(Given, frozen=True):
    knob: Annotated[Knob, about("what differs among the models: a polynomial's degree, or ridge's λ")]
    values: Annotated[Point, about("each model's degree or λ")]
    training: Annotated[Point, about("each model's training error")]
    validation: Annotated[Point, about("each model's validation error")]
    test: Annotated[Point | None, about("each model's test error, which must play no part in the choice")] = None

    def __post_init__(self) -> None:
        check_points(
            values=[self.values], training=[self.training], validation=[self.validation], test=alone(self.test)
        )

    @property
    def best(self) -> int:
        return least_place(self.validation)

    def beside(self, number: int, freer: bool) -> list[int]:
        """Return the numbers of the models that are freer than this one, or of those that are less free."""
        chosen, wants_larger = self.values[number - 1], freer == (self.knob == "degree")
        return places_of(value > chosen if wants_larger else value < chosen for value in self.values)

    @property
    def overfitting(self) -> list[int]:
        return self.beside(self.best, freer=True)


def least_place(errors: Point) -> int:
    return only_place([error == min(errors) for error in errors], "models")


class Choosing(Settings, frozen=True):
    knob: Annotated[Knob | None, about("unless stated, the degree when easy and otherwise λ")] = None
    twist: Twist = None


def misleading_test(rng: Generator, validation: Array, best: int) -> Array:
    """Return test errors near the validation errors, except that the best model's is the second to fifth least."""
    test = validation + rng.integers(1, 4, MODELS)
    test[best] = np.sort(np.delete(test, best))[rng.integers(MODELS - 2)] + 1
    return np.asarray(test)


def propose(rng: Generator, s: Choosing) -> Iterator[Errors]:
    """Yield tables of training and validation errors.

    The errors are drawn from the least free model to the freest, and the rows are then put out of order.
    """
    usual: Knob = s.level("degree", "lam", "lam")
    knob = s.knob or usual
    best = int(rng.integers(1, MODELS - 1))
    while True:
        training = np.cumsum(rng.integers(3, 12, MODELS))[::-1]
        gaps = np.cumsum(rng.integers(1, np.where(np.arange(MODELS) <= best, 3, 30)))
        validation = training + gaps
        slopes = np.sign(np.diff(validation))
        if (slopes[:best] < 0).all() and (slopes[best:] > 0).all():
            lams = picked(rng, [(1000, 100, 30, 10, 3, 1), (500, 200, 50, 20, 5, 2)])
            order = rng.permutation(MODELS)
            values = np.arange(MODELS) + 1 if knob == "degree" else np.array(lams)
            errors = [training, validation] + ([misleading_test(rng, validation, best)] if s.twist else [])
            yield Errors(knob, exact_point(values[order]), *[exact_point(row[order], 10) for row in errors])


KIND: Kind[Errors, None] = Kind(
    name="model-choice",
    about="Choose a degree or a λ from its training and validation errors, and say which models overfit.",
    given=Errors,
    work=lambda g: None,
    asks={
        "best": Ask(
            about="the number of the model to choose",
            type=lambda g: one_of(g.values),
            answer=lambda g, _: g.best,
            mistakes=[
                ("least-training-error", lambda g, _: least_place(g.training)),
                ("least-gap", lambda g, _: least_place(minus(g.validation, g.training))),
                ("least-test-error", lambda g, _: g.test and least_place(g.test)),
            ],
            catches=("least-training-error", "least-gap", "least-test-error"),
        ),
        "overfitting": Ask(
            about="the models that overfit, compared with that one",
            type=lambda g: Set(len(g.values), "model"),
            answer=lambda g, _: g.overfitting,
            mistakes=[
                ("underfitting-taken", lambda g, _: g.beside(g.best, freer=False)),
                ("least-test-error", lambda g, _: g.test and g.beside(least_place(g.test), freer=True)),
            ],
            catches=("least-test-error",),
        ),
    },
    settings=Choosing,
    settle=with_twist,
    propose=propose,
    suits=lambda g, _, s: not g.test or g.test.count(min(g.test)) == 1,
)
