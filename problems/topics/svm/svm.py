"""The widest separator through the origin: its weights, margin and support vectors."""

from collections.abc import Iterator
from typing import Annotated

from numpy.random import Generator

from problems.answers import Classes, Line, Number, Set, Vector
from problems.drawing.rounded import if_rounded
from problems.drawing.sieve import Array, exact_point, nonzero
from problems.drawing.two_classes import OnMargin, from_rows
from problems.kind import Ask, Kind, Settings, about
from problems.maths.linear import times
from problems.maths.points import squared_norm
from problems.maths.separators import classes_of, optimum, over_length, signed, times_signs
from problems.topics.svm.pairs import rows_on_a_line, rows_with_margin
from problems.topics.svm.separator import Hard, Separator

ON_POINTS = {"weights", "support", "alpha", "boundary", "pictured"}
SETS = {"support", "pictured"}


class Separating(Settings, frozen=True):
    n: Annotated[int, about("how many points", 2, 8)] = 0
    line: Annotated[bool, about("the points lie on a line, and not in the plane")] = False
    on_margin: OnMargin = False


def settle(s: Separating) -> Separating:
    asks = {*s.asks}
    shown = asks & {"weights", "boundary", "support"}
    s.require("pictured" not in asks or not shown, "ask", '"pictured" prints the weights and the margins')
    s.require(not s.on_margin or asks & SETS, "on_margin", 'only "support" and "pictured" depend on it')
    s.require(not asks & SETS or not 0 < s.n < 4, "n", "with fewer than 4 points the support vectors could be guessed")
    s.require(not s.line or "boundary" not in asks, "line", "on a line the boundary is always 0")
    return s.unless_stated(n=s.level(4, 5, 6) + 2 * ("pictured" in asks)) if asks & ON_POINTS or s.line else s


def propose(rng: Generator, s: Separating) -> Iterator[Hard]:
    d, pictured = 1 if s.line else 2 if s.n else s.level(2, 3, 4), "pictured" in s.asks
    # A point on the margin with α = 0 is what tells the two meanings of a support vector apart.
    idle = bool(SETS & {*s.asks}) and (s.on_margin or s.difficulty == "hard")
    for _ in range(5000):
        point = exact_point(nonzero(rng, 6, d)) if {"distance", "label"} & {*s.asks} else None
        if not s.n:
            yield Hard(w=exact_point(nonzero(rng, 9 if d == 2 else 6, d), 10 if point is None else 1), point=point)
            continue
        rows: Array | None
        if s.line:
            rows = rows_on_a_line(rng, s.n, mirrored=bool(SETS & {*s.asks} and rng.integers(2)))
        else:
            rows = rows_with_margin(rng, s.n, 10 if idle else s.level(3, 5, 8), 2 if pictured else 10, idle)
        if rows is not None and (data := from_rows(rng, rows)) and point not in data["points"]:
            w = optimum(signed(data["points"], data["y"])).w if pictured else None
            yield Hard(**data, w=w, point=point, on_margin=s.on_margin)


def suits(g: Hard, made: Separator, s: Separating) -> bool:
    """Return whether the new point is off the boundary, and on the side where a distance needs the absolute value."""
    return g.point is None or bool(g.score(made.w) if "label" in s.asks else g.score(made.w) < 0)


def weights_of(g: Hard) -> Vector:
    """Return the type of an answer that is the weight vector."""
    return Vector((g.size,), noun="weight vector")


def point_set(g: Hard) -> Set:
    """Return the type of an answer that is some of the training points."""
    return Set(len(g.y or ()))


def idle_points(g: Hard, made: Separator) -> list[int] | None:
    """Return the numbers of the points that are on the margin with α = 0, if those are not to be counted."""
    return None if g.on_margin else sorted({*made.touching} - {*made.best.support}) or None


MISCOUNTS = [
    ("every-margin-point", lambda g, made: None if g.on_margin else made.touching),
    ("idle-point-taken", idle_points),
    ("positive-alpha-only", lambda g, made: made.best.support if g.on_margin else None),
]
KIND: Kind[Hard, Separator] = Kind(
    name="svm",
    about="The hard-margin SVM with no bias. It is found from the points, or given by its weights.",
    given=Hard,
    work=Separator,
    asks={
        "weights": Ask(
            about="the optimal w",
            type=weights_of,
            answer=lambda g, made: made.weights,
            mistakes=[
                ("bias-fitted", lambda g, made: made.biased),
                ("classes-swapped", lambda g, made: times(-1, made.w)),
            ],
            catches=("bias-fitted",),
        ),
        "width": Ask(
            about="the distance between the two supporting hyperplanes, 2/‖w‖",
            type=lambda g: Number(),
            answer=lambda g, made: 2 * made.margin,
            mistakes=[
                ("margin-for-width", lambda g, made: made.margin),
                ("root-dropped", lambda g, made: 2 / squared_norm(made.w)),
                ("bias-fitted", lambda g, made: over_length(2, made.biased)),
            ],
            catches=("margin-for-width",),
            follows={
                "weights": if_rounded(lambda g: Separator(g).w, lambda g, w: over_length(2, w)),
                "margin": if_rounded(lambda g: Separator(g).margin, lambda g, margin: 2 * margin),
            },
        ),
        "support": Ask(
            about="the support vectors",
            type=point_set,
            answer=lambda g, made: made.support,
            mistakes=MISCOUNTS,
        ),
        "boundary": Ask(
            about="the equation of the decision boundary",
            type=lambda g: Line(g.size),
            answer=lambda g, made: made.boundary,
            mistakes=[("supporting-line", lambda g, made, side=side: (*made.w, side)) for side in (1, -1)],
            follows={"weights": if_rounded(lambda g: Separator(g).w, lambda g, w: (*w, 0))},
        ),
        "distance": Ask(
            about="the distance from `point` to the boundary",
            type=lambda g: Number(),
            answer=lambda g, made: g.distance(made.w),
            mistakes=[
                ("score-for-distance", lambda g, made: abs(g.score(made.w))),
                ("root-dropped", lambda g, made: abs(g.score(made.w)) / squared_norm(made.w)),
                ("sign-kept", lambda g, made: over_length(g.score(made.w), made.w)),
            ],
            catches=("score-for-distance",),
            follows={"weights": Hard.distance},
        ),
        "alpha": Ask(
            about="the multipliers, where only one choice is optimal",
            type=lambda g: Vector((len(g.y or ()),), listed=True),
            answer=lambda g, made: made.best.only_alpha,
            mistakes=[
                ("signs-kept", lambda g, made: times_signs(made.best.alpha, g.y or ())),
            ],
            catches=("signs-kept",),
        ),
        "margin": Ask(
            about="the distance from the boundary to a supporting hyperplane, 1/‖w‖",
            type=lambda g: Number(),
            answer=lambda g, made: made.margin,
            mistakes=[
                ("width-for-margin", lambda g, made: 2 * made.margin),
                ("root-dropped", lambda g, made: 1 / squared_norm(made.w)),
            ],
            catches=("width-for-margin",),
            follows={
                "weights": if_rounded(lambda g: Separator(g).w, lambda g, w: over_length(1, w)),
                "width": if_rounded(lambda g: 2 * Separator(g).margin, lambda g, width: width / 2),
            },
        ),
        "label": Ask(
            about="the label of `point`",
            type=lambda g: Classes(labels=classes_of(g.y)),
            answer=lambda g, made: made.label,
        ),
        "pictured": Ask(
            about="the support vectors, read off a figure of the boundary and its margins",
            type=point_set,
            answer=lambda g, made: made.pictured,
            mistakes=MISCOUNTS,
            pictured=True,
        ),
    },
    settings=Separating,
    settle=settle,
    propose=propose,
    suits=suits,
)
