"""Reading a figure: which of a few Beta densities is the posterior, and which have their mean above their mode."""

from collections.abc import Callable, Iterator
from typing import Annotated

from numpy.random import Generator
from sympy import Rational

from problems.answers import Set
from problems.drawing.numbered import one_of, only_place, shuffled
from problems.drawing.sieve import exact_point
from problems.drawing.twists import Twist, with_twist
from problems.errors import InputError
from problems.kind import Ask, Kind, Settings, about
from problems.maths.points import Points, places_of, ratio
from problems.questions.given import check_length, check_points
from problems.topics.estimation.beta import Beta, Tosses, sample_share

MAX_CURVES, MAX_PARAMETER = 6, 400
APART = 0.125  # the least gap between two peaks, and between a peak and an end


class Densities(Tosses, frozen=True, kw_only=True):
    curves: Annotated[Points, about("the two parameters of each curve in the figure")]
    backwards: Annotated[bool | None, about("the question prints the posterior, and asks for the prior")] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_points(curves=self.curves)
        check_length("each of the curves", self.curves[0], 2, "parameters in a Beta distribution")
        if len(self.curves) > MAX_CURVES or not all(1 < x <= MAX_PARAMETER for curve in self.curves for x in curve):
            raise InputError(f"curves may list {MAX_CURVES} pairs, each number above 1 and at most {MAX_PARAMETER}")

    @property
    def drawn(self) -> list[Beta]:
        return [Beta(*curve) for curve in self.curves]

    @property
    def posterior(self) -> Beta:
        return self.after(self.ones, self.zeros)

    def peaking_at(self, place: Rational | None) -> int:
        return only_place([curve.mode == place for curve in self.drawn], "curves")

    def number_of(self, density: Beta) -> int:
        return only_place([curve == density for curve in self.drawn], "curves")


def with_mode(mode: Rational, strength: Rational) -> Beta:
    """Return the density that peaks at `mode`, and is as narrow as `strength` observations make a flat prior."""
    return Beta(1 + mode * strength, 1 + (1 - mode) * strength)


class Finding(Settings, frozen=True):
    twist: Twist = None


def drawn_tosses(rng: Generator, s: Finding) -> Tosses:
    prior = exact_point(rng.choice(8, 2, replace=False) + 2)
    return Tosses(prior) if s.difficulty == "easy" and not s.twist else Tosses(prior, *rng.integers(1, 13, 2).tolist())


def mistaken_modes(tosses: Tosses, backwards: bool | None) -> dict[str, Rational | None]:
    """Return where each named mistake would put the peak, or None where it cannot be made."""
    posterior = tosses.after(tosses.ones, tosses.zeros)
    right, printed = (tosses.before, posterior) if backwards else (posterior, tosses.before)
    return {
        "parameters-swapped": 1 - right.mode,
        "data-ignored": printed.mode if tosses.ones + tosses.zeros else None,
        "prior-ignored": None if backwards else sample_share(tosses, right),
        "data-added": tosses.after(2 * tosses.ones, 2 * tosses.zeros).mode if backwards else None,
    }


def peaks(rng: Generator, mistaken: set[Rational], right: Beta, place: int, leaning: bool) -> list[Rational]:
    """Return the right curve's mode, and up to three more, of which `place` are left of it. Mistakes are tried first.

    With `leaning`, no peak is so near the middle that its longer tail is in doubt.
    """
    taken = [0.0, 1.0]

    def is_clear(position: float) -> bool:
        return min(abs(position - other) for other in taken) >= APART and not (leaning and 0.4 < position < 0.6)

    if not is_clear(own := float(right.mode)):
        return []
    taken.append(own)
    found, room = [right.mode], {"left": place, "right": 3 - place}
    for mode in (*shuffled(rng, sorted(mistaken)), *exact_point(rng.permutation(15) + 3, 20)):
        position = mode.p / mode.q
        side = "left" if position < own else "right"
        if room[side] and is_clear(position):
            taken.append(position)
            found.append(mode)
            room[side] -= 1
    return found


def leaning_curves(rng: Generator) -> Densities:
    """Return four curves that each lean plainly to one side. One, two or three of them peak left of the middle."""
    on_the_left = int(rng.integers(1, 4))
    left, mirrored = (rng.permutation([12, 25, 38]) + rng.integers(-2, 3) for _ in range(2))
    modes = exact_point([*left[:on_the_left], *(100 - mirrored[: 4 - on_the_left])], 100)
    curves = shuffled(rng, [tuple(with_mode(mode, ratio(int(rng.integers(5, 16))))) for mode in modes])
    return Densities(curves[0], curves=curves)


def propose(rng: Generator, s: Finding) -> Iterator[Densities]:
    """Yield sets of density curves.

    The right curve's place from the left and its rank by width are drawn first, so that neither tells anything.
    """
    while "curve" not in s.asks:
        yield leaning_curves(rng)
    place, width_rank = rng.integers(4, size=2).tolist()
    while True:
        tosses = drawn_tosses(rng, s)
        right = tosses.before if s.twist else tosses.after(tosses.ones, tosses.zeros)
        mistaken = {mode for mode in mistaken_modes(tosses, s.twist).values() if mode is not None}
        if len(modes := peaks(rng, mistaken, right, place, "skewed" in s.asks)) == 4:
            scales = shuffled(rng, [ratio(4, 3) ** (rank - width_rank) for rank in range(4) if rank != width_rank])
            others = [with_mode(mode, (right.a + right.b - 2) * scale) for mode, scale in zip(modes[1:], scales)]
            curves = shuffled(rng, [tuple(curve) for curve in (right, *others)])
            yield Densities(tosses.prior, tosses.ones, tosses.zeros, curves=curves, backwards=s.twist or None)


def peak_by(mistake: str) -> Callable[[Densities, Beta], int]:
    return lambda g, _: g.peaking_at(mistaken_modes(g, g.backwards)[mistake])


MISTAKES = ("parameters-swapped", "data-ignored", "prior-ignored", "data-added")
KIND: Kind[Densities, Beta] = Kind(
    name="beta-density",
    about="Read from a figure which Beta density is the posterior, or which have their mean above their mode.",
    given=Densities,
    work=lambda g: g.before if g.backwards else g.posterior,
    asks={
        "curve": Ask(
            about="which curve is the posterior, or the prior with no observations or with `backwards`",
            type=lambda g: one_of(g.curves),
            answer=Densities.number_of,
            mistakes=[(name, peak_by(name)) for name in MISTAKES],
            catches=MISTAKES,
            pictured=True,
        ),
        "skewed": Ask(
            about="the curves whose mean is greater than their mode",
            type=lambda g: Set(len(g.curves), "curve"),
            answer=lambda g, _: places_of(curve.mean > curve.mode for curve in g.drawn),
            mistakes=[("tail-reversed", lambda g, _: places_of(curve.mean < curve.mode for curve in g.drawn))],
            pictured=True,
        ),
    },
    settings=Finding,
    settle=lambda s: with_twist(s, "curve" in s.asks, 'the ask "curve"'),
    propose=propose,
    tabular=False,
)
