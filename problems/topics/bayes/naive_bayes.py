"""Naive Bayes: from counts or given estimates to a point's posterior."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Annotated, Any, get_args

from msgspec.structs import replace as changed
from numpy.random import Generator

from problems.answers import Classes, Matrix, Number, Vector
from problems.drawing.rounded import if_rounded
from problems.drawing.sieve import exact_points, preferring
from problems.kind import Ask, Kind, Settings, about
from problems.maths.linear import minus
from problems.maths.points import Points, ratio, total
from problems.topics.bayes import models
from problems.topics.bayes.classes import shuffled_labels
from problems.topics.bayes.counting import Model, NaiveBayes, Smoothing, normalised
from problems.topics.bayes.telling_tables import telling_tables

ESTIMATING = {"estimates", "sum"}  # these need no new point
PATIENCE = 1500  # tries at a label that needs care
SLIPS = ["absent-skipped", "other-smoothing", "smoothing-skipped"]


class Sizes(Settings, frozen=True):
    n: Annotated[int, about("how many training points", 5, 12)] = 0
    features: Annotated[int, about("how many features", 2, 5)] = 0
    smoothing: Annotated[Smoothing | None, about("the points added to each class; `both` when hard, else `none`")] = (
        None
    )
    supplied: Annotated[bool, about("the question gives the prior and the estimates, and no points")] = False
    levels: Annotated[int, about("how many values a feature takes", 2, 3)] = 2
    terms: Annotated[int, about('how many estimates the ask "sum" adds; 1 asks for a single one', 1, 4)] = 0
    absent: Annotated[bool, about('the ask "sum" is about features that are 0')] = False
    zero: Annotated[bool, about("one class gives the new point a factor of 0")] = False


def settle(settings: Sizes) -> Sizes:
    asks, plain = set(settings.asks), settings.supplied or settings.levels > 2 or settings.zero
    s = settings.unless_stated(
        n=0 if settings.supplied else 10 if settings.levels > 2 else settings.level(7, 8, 8),
        features=settings.level(2, 3, 3),
        smoothing="none" if plain else settings.level("none", "none", "both"),
        terms=settings.level(2, 3, 3) * ("sum" in asks),
    )
    s.require(not plain or s.smoothing == "none", "smoothing", 'it cannot go with "supplied", "levels" or "zero"')
    s.require(not s.absent or "sum" in asks, "absent", 'it applies only to the ask "sum"')
    counted = asks & ESTIMATING - ({"sum"} if s.absent else set())
    s.require(not s.supplied or not (counted or s.n), "supplied", "there would be no points to count")
    s.require(s.levels == 2 or not (s.supplied or asks & ESTIMATING), "levels", "estimates are of binary features")
    s.require(not s.terms or "sum" in asks, "terms", 'it applies only to the ask "sum"')
    s.require(not s.zero or (asks - ESTIMATING and not s.supplied), "zero", "it needs counts and a new point")
    return s


def with_classes_swapped(g: NaiveBayes) -> NaiveBayes:
    """Return the same model, in which each class has the name of the other."""
    if g.estimates and g.prior:
        return changed(g, estimates=(g.estimates[1], g.estimates[0]), prior=1 - g.prior)
    return changed(g, y=tuple(1 - label for label in g.y or ()))


def needs_care(g: NaiveBayes) -> bool:
    """Return whether skipping the features that are 0 changes the label. Categories have no such feature."""
    return not g.binary or replace(work(g), absent_count=False).label != work(g).label


def _random_models(rng: Generator, s: Sizes) -> Iterator[NaiveBayes]:
    """Yield random tables, or random estimates if those are supplied."""
    while True:
        point = tuple(rng.integers(0, s.levels, s.features).tolist()) if {*s.asks} - ESTIMATING else None
        if s.supplied:
            first, second = exact_points(rng.integers(1, 10, (2, s.features)), 10)
            prior = ratio(int(rng.choice([2, 3, 4, 6, 7, 8])), 10)
            yield NaiveBayes(prior=prior, estimates=(first, second), point=point)
        else:
            smaller = int(rng.integers(2, (s.n + 1) // 2))
            y = tuple(shuffled_labels(rng, (smaller, s.n - smaller)).tolist())
            points = tuple(map(tuple, rng.integers(0, s.levels, (s.n, s.features)).tolist()))
            yield NaiveBayes(points, y, point=point, smoothing=s.smoothing or "none")


def _models_to_label(rng: Generator, s: Sizes) -> Iterator[NaiveBayes]:
    """Yield models whose label a careless student gets wrong."""
    if not s.supplied and s.levels == 2:
        return telling_tables(rng, s.n, s.features, s.smoothing or "none", s.zero)
    label = int(rng.integers(2))  # it is fixed first, or one label would be worth guessing
    labelled = (g if work(g).label == label else with_classes_swapped(g) for g in _random_models(rng, s))
    return preferring(labelled, needs_care, PATIENCE)


def propose(rng: Generator, s: Sizes) -> Iterator[NaiveBayes]:
    for g in _models_to_label(rng, s) if "label" in s.asks else _random_models(rng, s):
        cells = sorted(rng.choice(2 * s.features, s.terms, replace=False).tolist())
        entries = tuple([(cell // s.features, cell % s.features + 1) for cell in cells])
        yield changed(g, entries=entries or None, absent=s.absent)


def suits(g: NaiveBayes, made: Model, s: Sizes) -> bool:
    """Return whether the point has unlike features and no tie.

    A factor of 0 or a whole sum is refused too, since it would be too many students' answer.
    """
    if g.binary != (s.levels == 2) or (g.entries and total(made.terms).q == 1):
        return False
    if g.point is None:
        return made.estimates[0] != made.estimates[1]
    varied = len(set(g.point)) > 1 and made.likelihoods[1] != 1 and made.joints[0] != made.joints[1]
    return varied and made.joints.count(0) == s.zero


def resmoothed(g: NaiveBayes, made: Model) -> Model | None:
    """Return the model under the other way of smoothing, if the question smooths."""
    return None if g.smoothing == "none" else Model(g, "ones" if g.smoothing == "both" else "both")


def is_slip(g: NaiveBayes, own: Points) -> bool:
    """Return whether a table is only rounded, has one wrong estimate of six or more, or has another smoothing.

    Other students' tables often come nearly as close.
    """

    def wrong(rule: Smoothing) -> int:
        return sum(bool(100 * abs(gap) > 1) for pair in zip(own, Model(g, rule).estimates) for gap in minus(*pair))

    rules = get_args(Smoothing) if g.smoothing != "none" else ()
    return wrong(g.smoothing) <= (g.features > 2) or 0 in map(wrong, rules)


def from_estimates(answer: Callable[[Model], Any]) -> dict[str, Any]:
    """Return the rule by which this answer follows through from a student's own estimates."""
    return {"estimates": lambda g, own: answer(Model(g, g.smoothing, own)) if is_slip(g, own) else None}


def work(g: NaiveBayes) -> Model:
    return Model(g, g.smoothing)


def probability(
    words: str, answer: Callable[[Model], Any], follows: Mapping[str, Any], **mistakes: Callable[[Model], Any]
) -> Ask[Any, Any]:
    """Return an ask for one probability. Each keyword names a mistake, and gives the probability that it takes."""
    return Ask(
        about=words,
        type=lambda g: Number(),
        answer=lambda g, made: answer(made),
        mistakes=[(name.replace("_", "-"), lambda g, made, f=f: f(made)) for name, f in mistakes.items()],
        catches=SLIPS,
        follows={**from_estimates(answer), **follows},
    )


KIND: Kind[NaiveBayes, Model] = Kind(
    name="naive-bayes",
    about="Estimate a naive Bayes model by counting, and weigh the two classes for a new point.",
    given=NaiveBayes,
    work=work,
    asks={
        "posterior": replace(
            probability(
                "P(y = 1 | x)",
                lambda made: made.posterior,
                {"joints": if_rounded(lambda g: work(g).joints, lambda g, joints: normalised(joints))},
                joint_taken=lambda made: made.joints[1],
                likelihood_taken=lambda made: made.likelihoods[1],
                prior_dropped=lambda made: normalised(made.likelihoods),
                other_class=lambda made: 1 - made.posterior,
            ),
            code=models.posterior,
        ),
        "likelihood": probability(
            "P(x | y = 1)",
            lambda made: made.likelihoods[1],
            {},
            joint_taken=lambda made: made.joints[1],
            posterior_taken=lambda made: made.posterior,
            other_class=lambda made: made.likelihoods[0],
        ),
        "joint": probability(
            "P(x, y = 1)",
            lambda made: made.joints[1],
            {"likelihood": if_rounded(lambda g: work(g).likelihoods[1], lambda g, own: own * work(g).priors[1])},
            likelihood_taken=lambda made: made.likelihoods[1],
            posterior_taken=lambda made: made.posterior,
            other_class=lambda made: made.joints[0],
        ),
        "joints": Ask(
            about="P(x, y = 0) and P(x, y = 1)",
            type=lambda g: Vector((2,), listed=True),
            answer=lambda g, made: made.joints,
            mistakes=[
                ("prior-dropped", lambda g, made: made.likelihoods),
                ("classes-swapped", lambda g, made: made.joints[::-1]),
            ],
            catches=SLIPS,
            follows=from_estimates(lambda made: made.joints),
        ),
        "estimates": Ask(
            about="P(feature = 1 | y), with a row for class 0 and then one for class 1",
            type=lambda g: Matrix(2, g.features),
            answer=lambda g, made: made.estimates,
            mistakes=[("classes-swapped", lambda g, made: made.estimates[::-1])],
            code=models.estimates,
        ),
        "label": Ask(
            about="the predicted class; a tie predicts 1",
            type=lambda g: Classes(labels=g.classes),
            answer=lambda g, made: made.label,
        ),
        "sum": Ask(
            about="one estimate, or the sum of a few",
            type=lambda g: Number(),
            answer=lambda g, made: total(made.terms),
            mistakes=[("zeros-counted", lambda g, made: len(made.terms) - total(made.terms))],
            catches=SLIPS[1:],
        ),
    },
    mistakes=[
        ("absent-skipped", lambda g, made: replace(made, absent_count=False) if g.point and g.binary else None),
        ("other-smoothing", resmoothed),
        ("smoothing-skipped", lambda g, made: None if g.smoothing == "none" else Model(g, "none")),
        (
            "prior-unsmoothed",
            lambda g, made: None if g.smoothing == "none" else replace(made, own_prior=Model(g, "none").priors[1]),
        ),
    ],
    settings=Sizes,
    settle=settle,
    propose=propose,
    suits=suits,
)
