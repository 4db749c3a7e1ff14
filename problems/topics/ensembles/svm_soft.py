"""The soft-margin SVM: slacks, the objective and complementary slackness."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from sympy import Rational

from problems.answers import Labels, Number, Set, Vector
from problems.drawing.sieve import Array, exact_point, grid_points, nonzero
from problems.drawing.two_classes import Count, OnMargin, from_rows
from problems.kind import Ask, Kind, Settings
from problems.maths.linear import ONE, ZERO, apply, combination
from problems.maths.points import Point, places_of, ratio, squared_norm, total
from problems.maths.separators import hinges
from problems.topics.ensembles import models
from problems.topics.ensembles.optimal_data import UNIT, rows_with_free_multiplier
from problems.topics.ensembles.slack import Slack, Soft

FROM_ALPHA = {"weights", "width"}
AT_OPTIMUM = {"alpha", "support", *FROM_ALPHA}
DRAWN = {"pictured", "ranges"}


class Softening(Settings, frozen=True):
    n: Count = 0
    on_margin: OnMargin = False


def settle(s: Softening) -> Softening:
    s.require(not s.on_margin or "support" in s.asks, "on_margin", 'only "support" depends on it')
    open_alpha = s.on_margin and {"alpha", *FROM_ALPHA} & {*s.asks}
    s.require(not open_alpha, "on_margin", "it puts a point on the margin, whose score does not settle its α")
    s.require(len(s.asks) == 1 or not DRAWN & {*s.asks}, "ask", '"pictured" and "ranges" each need their own question')
    s.require("known" not in s.asks or {*s.asks} <= {"known", "slacks"}, "ask", '"known" shows only some of the points')
    return s.unless_stated(n=s.level(5, 5, 6))


def _any_rows(rng: Generator, n: int, top: Array, bottom: int) -> Array | None:
    """Return signed rows for w = top/bottom, or None if there are none.

    One is misclassified, one is inside the margin, one is on it, one is beyond it, and the rest are anywhere.
    """
    grid = grid_points(rng, 81, 2, -4, 4)
    u = grid @ top / bottom
    places = [np.flatnonzero(where)[:1] for where in (u < 0, (u > 0) & (u < 1), u == 1, u > 1)]
    first = np.concatenate(places)
    return np.vstack([grid[first], np.delete(grid, first, axis=0)])[:n] if len(first) == 4 else None


def _optimal_rows(rng: Generator, s: Softening, top: Array, bottom: int) -> Array | None:
    """Return signed rows whose violators add up to `top`, or None.

    That makes w = top/bottom the optimum for C = 1/bottom.
    """
    grid, count = grid_points(rng, 121, 2, -5, 5), min(int(rng.integers(2, 4)), s.n - 1 - s.on_margin)
    u = grid @ top / bottom
    inside, on = grid[(u < 1) & grid.any(axis=1)], grid[u == 1][: int(s.on_margin)]
    tries = inside[rng.integers(len(inside), size=(100, count - 1))]
    last = top - tries.sum(axis=1)
    fine = np.flatnonzero((last @ top < bottom) & (abs(last).max(axis=1) <= 5) & last.any(axis=1))
    if not len(fine) or len(on) < s.on_margin:
        return None
    rows = np.vstack([tries[fine[0]], last[fine[0]], on, grid[u > 1]])[: s.n]
    return rows if len(rows) == s.n else None


def _drawn(rng: Generator, s: Softening) -> Iterator[Soft]:
    """Yield labelled points with their weights.

    For `pictured` a point is on a line or beyond its margin. For `ranges` none is on a line.
    """
    while True:
        top, bottom, grid = nonzero(rng, 2, 2), int(rng.integers(3, 6)), grid_points(rng, 121, 2, -5, 5)
        u = grid @ top / bottom
        between = (u > 1, (u > 0) & (u < 1), (u > -1) & (u < 0), u < -1)
        places = between if "ranges" in s.asks else (u > 1, u == 1, (u == 0) & grid.any(axis=1), u == -1)
        counts = 1 + rng.multinomial(s.n - 4, [1 / 4] * 4)
        rows = np.vstack([grid[where][:count] for where, count in zip(places, counts)])
        if len(rows) == s.n and (data := from_rows(rng, rows)):
            yield Soft(**data, w=exact_point(top, bottom))


def _points_on_margin(s: Softening) -> int:
    """Return how many points lie on the margin, where their multipliers must be solved for."""
    if s.on_margin or not AT_OPTIMUM & {*s.asks}:
        return 0
    return s.level(0, 0, 1) if FROM_ALPHA & {*s.asks} else s.level(0, 1, 2)


def _with_free_multiplier(rng: Generator, s: Softening) -> Iterator[Soft]:
    """Yield data with an α strictly between 0 and C. To name the support vectors, a second on the margin has α = 0."""
    touching = _points_on_margin(s)
    for _ in range(5000):
        found = rows_with_free_multiplier(rng, s.n, touching, idle=touching == 2 and "support" in s.asks)
        if found and (data := from_rows(rng, found[0])):
            w, price = exact_point(found[1], UNIT), ratio(found[2], UNIT)
            data |= {"scores": apply(data["points"], w)} if FROM_ALPHA & {*s.asks} else {"w": w}
            yield Soft(**data, C=price)


def propose(rng: Generator, s: Softening) -> Iterator[Soft]:
    asks = {*s.asks}
    if _points_on_margin(s):
        yield from _with_free_multiplier(rng, s)
        return
    if asks & DRAWN:
        yield from _drawn(rng, s)
    for _ in range(5000):
        top, bottom = nonzero(rng, 4, 2), int(rng.choice((2, 4, 5, 8, 10) if asks & AT_OPTIMUM else (2, 4, 5)))
        rows = _optimal_rows(rng, s, top, bottom) if asks & AT_OPTIMUM else _any_rows(rng, s.n, top, bottom)
        if rows is None or not (data := from_rows(rng, rows)):
            continue
        w, price = exact_point(top, bottom), ratio(1, bottom) if asks & AT_OPTIMUM else ratio(int(rng.integers(2, 6)))
        data |= {"C": price if asks != {"slacks"} else None, "on_margin": s.on_margin}
        if asks & FROM_ALPHA:
            yield Soft(**data, scores=apply(data["points"], w))
        elif s.difficulty == "easy" and "objective" not in asks:
            points = data.pop("points")
            yield Soft(**data, scores=apply(points, w))
        else:
            yield Soft(**data, w=w)


def errors_only(g: Soft, made: Slack) -> Point:
    return tuple([slack if slack >= 1 else ZERO for slack in made.slacks])


def unclipped(g: Soft, made: Slack) -> Point:
    return tuple([1 - score for score in made.scores])


def unsigned(g: Soft, made: Slack) -> Point:
    return hinges(g.scores or apply(g.points or (), made.w))


def ranges(slacks: Point) -> list[int]:
    return [1 + sum(bool(slack > end) for end in (0, 1, 2)) for slack in slacks]


def known(g: Soft, made: Slack) -> Point:
    """Return each multiplier that its point's score settles, and −1 for the others."""
    return tuple([g.price if u < 1 else -ONE if u == 1 and g.price else ZERO for u in made.scores])


def on_margin_taken_as(value: Rational, made: Slack) -> list[Rational] | None:
    """Return the multipliers of someone who gives this value to every point on the margin."""
    return [value if score == 1 else alpha for score, alpha in zip(made.scores, made.alpha)] if made.touching else None


def weights_from_slack_alone(g: Soft, made: Slack) -> Point | None:
    return made.from_violators if made.touching else None


def each_point(g: Soft) -> Vector:
    return Vector((len(g.y),), listed=True)


def each_multiplier(g: Soft) -> Vector:
    """Return the type of a list of multipliers, in which a student may write C for its value."""
    return Vector((len(g.y),), listed=True, names=() if g.C is None else (("C", str(g.C)),))


SLACKS = {"errors-only": errors_only, "negative-slack": unclipped, "labels-ignored": unsigned}
KIND: Kind[Soft, Slack] = Kind(
    name="svm-soft",
    about="The soft-margin SVM with no bias: its slacks, objective, multipliers and support vectors.",
    given=Soft,
    work=Slack,
    asks={
        "slacks": Ask(
            about="each point's slack",
            type=each_point,
            answer=lambda g, made: made.slacks,
            mistakes=[*SLACKS.items()],
            catches=[*SLACKS],
        ),
        "objective": Ask(
            about="‖w‖²/2 + CΣξᵢ",
            type=lambda g: Number(),
            answer=lambda g, made: made.objective(made.slacks),
            mistakes=[
                *[(name, lambda g, made, of=of: made.objective(of(g, made))) for name, of in SLACKS.items()],
                ("half-dropped", lambda g, made: made.objective(made.slacks) + squared_norm(made.w) / 2),
                ("price-dropped", lambda g, made: squared_norm(made.w) / 2 + total(made.slacks)),
            ],
            catches=("errors-only", "half-dropped", "price-dropped"),
            follows={"slacks": lambda g, slacks: Slack(g).objective(slacks)},
            code=models.soft_objective,
            floats=lambda g, made: g.w,
        ),
        "alpha": Ask(
            about="the multipliers, taking w to be optimal",
            type=each_multiplier,
            answer=lambda g, made: made.alpha,
            mistakes=[
                ("errors-only", lambda g, made: [g.price if slack else ZERO for slack in errors_only(g, made)]),
                ("margin-as-zero", lambda g, made: on_margin_taken_as(ZERO, made)),
                ("margin-as-price", lambda g, made: on_margin_taken_as(g.price, made)),
            ],
            catches=("errors-only", "margin-as-zero", "margin-as-price"),
        ),
        "support": Ask(
            about="the support vectors, taking w to be optimal",
            type=lambda g: Set(len(g.y)),
            answer=lambda g, made: made.support,
            mistakes=[
                ("errors-only", lambda g, made: places_of(errors_only(g, made))),
                ("margin-left-out", lambda g, made: made.violators),
                ("every-margin-point", lambda g, made: made.violators + made.touching),
            ],
            catches=("errors-only",),
        ),
        "weights": Ask(
            about="the optimal w, from the scores or from the points alone",
            type=lambda g: Vector((len(Slack(g).rows[0]),), noun="weight vector"),
            answer=lambda g, made: made.weights,
            mistakes=[
                ("labels-dropped", lambda g, made: combination(made.alpha, g.points or ())),
                ("margin-as-zero", weights_from_slack_alone),
            ],
            catches=("labels-dropped", "margin-as-zero"),
        ),
        "width": Ask(
            about="2/‖w‖",
            type=lambda g: Number(),
            answer=lambda g, made: made.width,
            mistakes=[("margin-for-width", lambda g, made: made.width / 2)],
        ),
        "pictured": Ask(
            about="each point's slack, read off a figure of the boundary and its margins",
            type=each_point,
            answer=lambda g, made: made.pictured,
            mistakes=[("negative-slack", unclipped), ("labels-ignored", unsigned)],
            catches=("labels-ignored",),
            pictured=True,
        ),
        "ranges": Ask(
            about="from such a figure, 1 for a slack of 0, 2 for one up to 1, 3 for one up to 2, and 4 for more",
            type=lambda g: Labels(len(g.y), 4),
            answer=lambda g, made: ranges(made.pictured),
            mistakes=[(name, lambda g, made, of=of: ranges(of(g, made))) for name, of in SLACKS.items()],
            catches=("errors-only", "labels-ignored"),
            pictured=True,
        ),
        "known": Ask(
            about="the multipliers as far as the scores settle them, with −1 for a point on the margin",
            type=each_multiplier,
            answer=known,
            mistakes=[
                ("margin-as-zero", lambda g, made: [max(alpha, ZERO) for alpha in known(g, made)]),
                ("slack-unsettled", lambda g, made: [-ONE if alpha else ZERO for alpha in known(g, made)]),
                (
                    "sides-swapped",
                    lambda g, made: [own if own < 0 else g.price - own for own in known(g, made)],
                ),
            ],
        ),
    },
    settings=Softening,
    settle=settle,
    propose=propose,
)
