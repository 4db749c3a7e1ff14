"""Maximum likelihood, and the MAP estimate under a flat or a decaying prior."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from math import comb
from typing import Annotated, Any

from msgspec.structs import replace as changed
from numpy.random import Generator
from sympy import Expr, Rational

from problems.answers import Number, Vector
from problems.drawing.sieve import exact_point
from problems.errors import InputError, Undefined
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.linear import ONE
from problems.maths.points import Point, ratio
from problems.questions.given import check_length, check_points, needed, on_a_line
from problems.topics.estimation import samples
from problems.topics.estimation.families import Family, Sample


class Mle(Given, frozen=True):
    family: Family
    values: Annotated[Point, about("the observations, or the different ones where there are `counts`")]
    counts: Annotated[tuple[Annotated[int, about("", 0, 10**9)], ...] | None, about("each value's frequency")] = None
    prior: Annotated[Point | None, about("the two ends of a flat prior; a Gaussian's is on its mean")] = None
    parameter: Annotated[Point | None, about("where to take the likelihood; unless stated, at the estimate")] = None
    candidates: Annotated[Point | None, about("the only values that the parameter may have")] = None
    category: Annotated[Rational | None, about("one value of a categorical distribution")] = None
    scale: Annotated[Rational, about("the least value of a Pareto distribution")] = ONE
    decay: Annotated[Rational | None, about("β of the prior β·exp(−βλ) or (β + 1)(1 − p)^β, in place of `prior`")] = (
        None
    )

    def __post_init__(self) -> None:
        check_points(values=on_a_line(self.values))
        check_length("counts", self.counts, len(self.values), "values")
        check_length("prior", self.prior, 2, "ends to an interval")
        if self.prior and self.prior[0] >= self.prior[1]:
            raise InputError("prior must give its lower end first")
        if self.decay is not None and (self.prior or self.decay <= 0 or self.family not in samples.DECAYING):
            raise InputError(
                'decay must be above 0, goes in place of "prior", and is for a Bernoulli, exponential or Poisson sample'
            )
        samples.check_sample(made := work(self))
        if self.parameter is not None:
            samples.check_parameters("parameter", made, self.parameter)
        for candidate in self.candidates or ():
            samples.check_parameters("each of the candidates", made, (candidate,))
        if self.category is not None and (self.family != "categorical" or self.category not in self.values):
            raise InputError("category must be one of the values of a categorical family")

    @staticmethod
    def givens_with_names(stated: Mapping[str, Any]) -> tuple[str, ...]:
        return ("values", "category") * (str(stated.get("family")).lower() in ("bernoulli", "categorical"))


class Sampling(Settings, frozen=True):
    family: Annotated[Family | None, about("unless stated, it depends on the difficulty")] = None
    n: Annotated[int, about("how many values are listed", 3, 12)] = 0
    table: Annotated[bool, about("give each value with its frequency")] = False
    flat: Annotated[bool | None, about("the prior of `map` is flat; unless stated, it decays where it can")] = None


def work(g: Mle) -> Sample:
    listed = sorted(g.values) if g.family == "categorical" and not g.counts else g.values
    return Sample(g.family, tuple(listed), g.counts or (1,) * len(g.values), g.scale)


def estimate(g: Mle, made: Sample) -> Any:
    return made.estimate if g.family in samples.SEVERAL else made.estimate[0]


def likelihood(g: Mle, made: Sample) -> Expr:
    return made.likelihood(g.parameter or made.estimate)


def decayed_peak(made: Sample, decay: Rational) -> Rational:
    """Return where the posterior is greatest under a decaying prior."""
    if made.family == "bernoulli":  # the prior counts as so many more zeros
        return made.ones / (made.n + decay)
    power, rate = made.power_and_rate
    return power / (rate + decay)


def decayed_mean(made: Sample, decay: Rational) -> Rational:
    """Return the posterior's mean under a decaying prior."""
    if made.family == "bernoulli":
        return (made.ones + 1) / (made.n + decay + 2)
    power, rate = made.power_and_rate
    return (power + 1) / (rate + decay)


def prior_mean(g: Mle, _: Sample) -> Rational | None:
    return g.decay and 1 / (g.decay + 2 if g.family == "bernoulli" else g.decay)


def most_probable(g: Mle, made: Sample) -> Expr:
    """Return the MAP estimate. Each likelihood has one peak, so a flat prior gives the allowed value nearest to it."""
    if g.decay:
        return decayed_peak(made, g.decay)
    (low, high), peak = needed(g.prior, '"prior"'), made.estimate[0]
    if g.family == "categorical":
        raise Undefined("one interval is no prior for several probabilities")
    nearest = low if peak < low else high if peak > high else peak
    beyond = (nearest > 1 and g.family == "bernoulli") or (nearest < peak and g.family == "uniform")
    if beyond or (nearest <= 0 < peak and g.family != "gaussian"):
        raise Undefined("the data are impossible under every value that the prior allows")
    return nearest


def share(g: Mle, made: Sample) -> Rational:
    return ratio(made.tally[needed(g.category, '"category"')], made.n)


def settle(s: Sampling) -> Sampling:
    asks = {*s.asks}
    usual = s.level("bernoulli", "exponential", "poisson" if asks & {"best", "likelihood"} else "gaussian")
    if "map" in asks and s.flat is None:
        # Under a flat prior the answer is the estimate or an end of the interval, which leaves little to guess.
        s = changed(s, flat=s.family not in (None, *samples.DECAYING))
    if s.flat is False:
        usual = s.level("bernoulli", "exponential", "poisson")
    s = s.unless_stated(family="categorical" if "probability" in asks else usual)
    s.require(s.flat is None or "map" in asks, "flat", 'only the ask "map" has a prior')
    s.require(
        s.flat is not False or s.family in samples.DECAYING,
        "family",
        'a decaying prior needs "bernoulli", "exponential" or "poisson"',
    )
    s.require("probability" not in asks or s.family == "categorical", "family", '"probability" needs "categorical"')
    s.require("map" not in asks or s.family != "categorical", "family", '"map" needs a prior on one parameter')
    s.require("best" not in asks or s.family not in samples.SEVERAL, "family", '"best" needs just one parameter')
    s.require(not (s.table and s.n), "n", "a table has its own size")
    return s


def propose(rng: Generator, s: Sampling) -> Iterator[Mle]:
    assert s.family
    asks = {*s.asks}
    short = bool(asks & {"likelihood", "best"})  # these multiply a factor for each value
    n = s.n or (s.level(3, 4, 5) if short else s.level(5, 5, 6))
    if not s.n and s.family in ("bernoulli", "categorical"):  # one length would leave too few answers
        n = n + 3 if short else 0
    count = s.level(2, 3, 3)
    # The likeliest candidate would mostly be the middle one, so its place in order of size is drawn first.
    best_place = int(rng.integers(count)) if "best" in asks else 0
    while True:
        values, counts = samples.draw(rng, s.family, n, s.table, short)
        made = work(Mle(s.family, values, counts))
        if len(made.tally) < 2 + (s.family == "categorical"):
            continue
        candidates = samples.near_peak(rng, made, count) if "best" in asks else None
        if candidates and samples.nearest_place(made, candidates) != best_place:
            continue
        yield Mle(
            s.family,
            values,
            counts,
            prior=samples.interval(rng, made) if s.flat else None,
            decay=exact_point([rng.integers(2, 10)])[0] if s.flat is False else None,
            parameter=samples.parameters(rng, made) if "likelihood" in asks else None,
            candidates=candidates,
            category=exact_point([rng.integers(1, 4)])[0] if "probability" in asks else None,
        )


def suits(g: Mle, made: Sample, s: Sampling) -> bool:
    if g.candidates:
        (first, _), (second, _), *_ = made.ranked(g.candidates)
        if float(first) <= 1.05 * float(second) or ("estimate" in s.asks and made.estimate[0] in g.candidates):
            return False
    return not g.parameter or (g.parameter != made.estimate and bool(likelihood(g, made)))


def only(family: Family, answer: Any) -> Any:
    return lambda g, made: answer(g, made) if g.family == family else None


SLIPS = [
    ("zeros-counted", only("bernoulli", lambda g, made: 1 - made.estimate[0])),
    ("mean-for-rate", only("exponential", lambda g, made: made.mean)),
    ("twice-the-mean", only("uniform", lambda g, made: 2 * made.mean)),
    ("reciprocal", only("pareto", lambda g, made: 1 / made.estimate[0])),
    ("reciprocal", only("poisson", lambda g, made: 1 / made.mean if made.mean else None)),
]
KIND: Kind[Mle, Sample] = Kind(
    name="mle",
    about="Estimate a distribution's parameters from a sample, by maximum likelihood or under a prior.",
    given=Mle,
    work=work,
    asks={
        "estimate": Ask(
            about="the maximum likelihood estimate; a Gaussian's is its mean and variance",
            type=lambda g: Vector((len(work(g).estimate),), listed=True) if g.family in samples.SEVERAL else Number(),
            answer=estimate,
            mistakes=[
                *SLIPS,
                ("n-minus-1", only("gaussian", lambda g, made: (made.mean, made.squares(made.mean) / (made.n - 1)))),
                ("not-divided", only("categorical", lambda g, made: exact_point([*made.tally.values()]))),
            ],
            catches=("zeros-counted", "mean-for-rate", "twice-the-mean", "reciprocal", "n-minus-1"),
        ),
        "likelihood": Ask(
            about="the likelihood at `parameter`, or else at the estimate",
            type=lambda g: Number(),
            answer=likelihood,
            mistakes=[
                ("orders-counted", only("bernoulli", lambda g, made: likelihood(g, made) * comb(made.n, made.ones))),
                ("factorials-dropped", only("poisson", lambda g, made: likelihood(g, made) * made.factorials)),
                ("at-the-estimate", lambda g, made: made.likelihood(made.estimate) if g.parameter else None),
            ],
            catches=("orders-counted", "factorials-dropped"),
        ),
        "map": Ask(
            about="the MAP estimate under the flat `prior`, or the one with `decay`",
            type=lambda g: Number(),
            answer=most_probable,
            mistakes=[
                ("prior-ignored", lambda g, made: made.estimate[0]),
                ("prior-middle", lambda g, made: sum(g.prior) / 2 if g.prior else None),
                ("mean-for-mode", lambda g, made: decayed_mean(made, g.decay) if g.decay else None),
                ("prior-alone", prior_mean),
                *SLIPS[:3],
            ],
            catches=("prior-ignored", "prior-middle", "mean-for-mode", "prior-alone"),
        ),
        "best": Ask(
            about="which of the `candidates` is the most likely",
            type=lambda g: Number(whole=True, most=len(g.candidates or ())),
            answer=lambda g, made: made.likeliest(needed(g.candidates or None, '"candidates"')),
        ),
        "probability": Ask(
            about="the estimated probability of `category`",
            type=lambda g: Number(),
            answer=share,
            mistakes=[("equal-shares", lambda g, made: ratio(1, len(made.tally)))],
            catches=("equal-shares",),
        ),
    },
    mistakes=[
        ("counts-ignored", lambda g, made: replace(made, counts=(1,) * len(g.values)) if g.counts else None),
    ],
    settings=Sampling,
    settle=settle,
    propose=propose,
    suits=suits,
)
