"""The samples and parameters that each family allows, and random ones."""

from math import floor

import numpy as np
from numpy.random import Generator
from sympy import Rational

from problems.drawing.sieve import exact_point, shares_of
from problems.errors import InputError
from problems.maths.points import Point, ratio, total
from problems.questions.given import check_length
from problems.topics.estimation.families import Family, Sample

SEVERAL = ("categorical", "gaussian")  # the families with more than one parameter
DECAYING = ("bernoulli", "exponential", "poisson")  # the families whose prior may decay
RANGES = {
    "bernoulli": (0, 1), "categorical": (1, 3), "gaussian": (-6, 12), "poisson": (0, 9), "exponential": (1, 30),
    "uniform": (1, 60), "pareto": (2, 9),
}  # fmt: skip


def check_sample(sample: Sample) -> None:
    family, values = sample.family, sample.values
    if not sample.n:
        raise InputError("counts must not all be 0")
    if sample.scale <= 0 or (sample.scale != 1 and family != "pareto"):
        raise InputError("scale must be above 0, and is only for the Pareto family")
    if family == "bernoulli" and not ({*values} <= {0, 1} or {*values} <= {-1, 1}):
        raise InputError("a Bernoulli sample's values must be 0 and 1, or −1 and +1")
    if family == "poisson" and any(value.q > 1 for value in values):
        raise InputError("a Poisson sample's values must be whole numbers")
    least = {"poisson": 0, "exponential": 0, "uniform": 0, "pareto": sample.scale}.get(family)
    if least is not None and min(values) < least:
        raise InputError(f"values has {min(values)}, but this {family} distribution starts at {least}")


def check_parameters(name: str, sample: Sample, parameters: Point) -> None:
    size = {"categorical": len(sample.tally), "gaussian": 2}.get(sample.family, 1)
    check_length(name, parameters, size, "parameters in this family")
    if sample.family in ("bernoulli", "categorical"):
        if not all(0 <= p <= 1 for p in parameters) or (sample.family == "categorical" and total(parameters) != 1):
            raise InputError(f"{name} must be from 0 to 1, and a categorical distribution's must add up to 1")
    elif parameters[-1] <= 0:
        raise InputError(f"{name} must {'have a variance' if size == 2 else 'be'} above 0")


def draw(rng: Generator, family: Family, n: int, table: bool, short: bool) -> tuple[Point, tuple[int, ...] | None]:
    """Return random values, and their frequencies if they are a table. With `n` at 0, the list's length varies."""
    low, high = RANGES[family]
    high = min(high, low + 5) if short and family not in ("uniform", "exponential") else high
    unit = 10 if family == "exponential" else 1  # whole waiting times would crowd the rates below 1/4
    if table:
        values = np.sort(rng.choice(np.arange(low, high + 1), min(4, high - low + 1), replace=False))
        return exact_point(values, unit), tuple(rng.integers(1, 4 if short else 16, len(values)).tolist())
    n = n or int(rng.integers(9, 16))
    if family == "bernoulli":
        return exact_point((rng.permutation(n) < rng.integers(1, n)).astype(int)), None
    values = rng.integers(low, high + 1, n)
    if family == "gaussian":  # a whole mean keeps the squares short
        values[-1] -= values.sum() % n
    return exact_point(values, unit), None


def _step(sample: Sample) -> Rational:
    return ratio(1, {"uniform": 1, "gaussian": 2, "poisson": 2}.get(sample.family, 10))


def near_peak(rng: Generator, sample: Sample, count: int) -> Point:
    """Return different round values of the first parameter, about its estimate."""
    step = _step(sample)
    peak = floor(float(sample.estimate[0] / step))
    places = np.arange(peak - 3, peak + 5)
    if sample.family != "gaussian":
        places = places[(places > 0) & ((places < 10) | (sample.family != "bernoulli"))]
    return exact_point(rng.choice(places, count, replace=False), step.q)


def nearest_place(sample: Sample, candidates: Point) -> int:
    """Return the place, from 0 and in order of size, of the candidate that is nearest to the estimate."""
    return int(abs(np.sort(np.array(candidates, float)) - float(sample.estimate[0])).argmin())


def interval(rng: Generator, sample: Sample) -> Point:
    """Return the ends of a flat prior near the estimate. One that holds the estimate is passed over later."""
    low, high = sorted(near_peak(rng, sample, 2))
    return low - _step(sample) * int(rng.integers(2)) / 2, high + _step(sample) * int(rng.integers(2)) / 2


def parameters(rng: Generator, sample: Sample) -> Point:
    if sample.family == "categorical":
        return exact_point(shares_of(rng, 10, 3), 10)
    if sample.family == "bernoulli":
        return exact_point([rng.integers(1, 10)], 10)
    spread = exact_point([rng.choice([2, 4, 5, 8])]) if sample.family == "gaussian" else ()
    return near_peak(rng, sample, 1) + spread
