"""The covariance matrix, its components, and the variance that they hold."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from sympy import Expr

from problems.answers import Direction, Matrix, Number, Vector
from problems.errors import Undefined
from problems.kind import Ask, Kind
from problems.maths.eigen import Entries, exactly, length, with_length
from problems.maths.linear import ZERO, transpose
from problems.maths.points import least, mean
from problems.questions.given import needed
from problems.topics.pca import models
from problems.topics.pca.analysis import Analysis, Data, about_centre, analyse
from problems.topics.pca.clouds import Choices, propose, settle


def as_asked(g: Data, direction: Entries) -> Entries:
    return exactly(with_length(1, direction) if g.unit else direction)


def variance(g: Data, w: Analysis) -> Expr:
    return w.along(g.axis) if g.direction else exactly(w.values[0])


def error(g: Data, w: Analysis) -> Expr:
    return w.total - w.along(g.axis) if g.direction else exactly(w.dropped(g.k))


def scores(g: Data, w: Analysis) -> Entries:
    # Only the working that forgets to centre meets this, and its answer would be slow to find.
    if w.centred == g.points and any(mean(needed(g.points, '"points"'))):
        raise Undefined("the points are not centred")
    return exactly(w.scores(w.first))


def arrow(g: Data, w: Analysis, sign: int = -1) -> int:
    best = least([sign * w.along(arrow) for arrow in needed(g.arrows, '"arrows"')])
    if len(best) > 1:
        raise Undefined("two arrows hold the same variance")
    return best[0]


def not_centred(g: Data, w: Analysis) -> Analysis | None:
    return about_centre(g.points, (ZERO,) * g.d, len(g.points)) if g.points and any(w.centre) and not g.arrows else None


def by_n_minus_one(g: Data, w: Analysis) -> Analysis | None:
    return about_centre(g.points, w.centre, len(g.points) - 1) if g.points and len(g.points) > 1 else None


def scaled(answer: Callable[[Data, Analysis], Any]) -> tuple[str, Callable[[Data, Analysis], Any]]:
    """Return the mistake of dividing by n − 1, which changes only the answers that have the variance's units."""
    return "divided-by-n-minus-one", lambda g, w: answer(g, wrong) if (wrong := by_n_minus_one(g, w)) else None


def from_covariance(answer: Callable[[Data, Analysis], Any]) -> dict[str, Callable[[Data, Any], Any]]:
    """Return the rule by which an answer follows through from a student's own covariance.

    Nothing follows from the eigenvalues: with only two, another student's are too often a slip away.
    """

    def from_matrix(g: Data, own: Any) -> Any:
        rational = all(x is not None and x.is_Rational for row in own for x in row)
        return answer(g, Analysis(own)) if rational and own == transpose(own) else None

    return {"covariance": from_matrix}


def share_ask(about: str, whole: int) -> Ask[Data, Analysis]:
    def answer(g: Data, w: Analysis) -> Expr:
        return exactly(whole * w.explained(g.k))

    return Ask(
        about=about,
        type=lambda g: Number(percent=whole == 100),
        answer=answer,
        mistakes=[
            ("dropped-for-kept", lambda g, w: whole - answer(g, w)),
            ("one-eigenvalue-only", lambda g, w: whole * w.values[g.k - 1] / w.total if g.k > 1 else None),
        ],
        catches=("not-centred", "not-sorted", "dropped-for-kept"),
        follows=from_covariance(answer),
    )


def suits(g: Data, w: Analysis, s: Choices) -> bool:
    if g.arrows:
        *_, second, best = sorted(map(w.along, g.arrows))
        return bool(2 * best > 3 * second) and len(set(g.points or ())) == len(g.points or ())
    # An axis for a component could be read off without any work.
    slanted = not {"component", "scores"} & set(s.asks) or sum(map(bool, w.first)) > 1
    return len(set(w.values)) == g.d and slanted


SLIPS = ("not-centred", "divided-by-n-minus-one")


def went_too_far(g: Data, w: Analysis) -> int | None:
    """Return one component more than is needed, if there is one."""
    count = w.enough(g.wanted) + 1
    return count if count <= len(w.values) else None


KIND: Kind[Data, Analysis] = Kind(
    name="pca",
    about="The covariance matrix, its components, and the variance that they hold.",
    given=Data,
    work=analyse,
    asks={
        "component": Ask(
            about="the first principal component",
            type=lambda g: Direction(g.d, unit=g.unit),
            answer=lambda g, w: as_asked(g, w.first),
            mistakes=[("least-variance", lambda g, w: as_asked(g, w.spectrum.vector(g.d)))],
            catches=("not-centred", "least-variance"),
            follows=from_covariance(lambda g, w: as_asked(g, w.first)),
            code=models.first_component,
        ),
        "covariance": Ask(
            about="the covariance matrix, dividing by n",
            type=lambda g: Matrix(g.d, g.d),
            answer=lambda g, w: w.covariance,
            mistakes=[
                scaled(lambda g, w: w.covariance),
                ("not-divided", lambda g, w: g.points and about_centre(g.points, w.centre, 1).covariance),
            ],
            catches=SLIPS,
            code=models.covariance_of,
        ),
        "eigenvalues": Ask(
            about="all its eigenvalues, largest first",
            type=lambda g: Vector((g.d,), listed=True),
            answer=lambda g, w: exactly(w.values),
            mistakes=[scaled(lambda g, w: w.values), ("smallest-first", lambda g, w: w.values[::-1])],
            catches=SLIPS,
            follows=from_covariance(lambda g, w: exactly(w.values)),
        ),
        "variance": Ask(
            about="the variance along `direction`, or else along the first component",
            type=lambda g: Number(),
            answer=variance,
            mistakes=[
                scaled(variance),
                ("not-normalised", lambda g, w: w.form(g.axis) if g.squared_length != 1 else None),
            ],
            catches=(*SLIPS, "not-normalised"),
            follows=from_covariance(variance),
        ),
        "explained": share_ask("the share of the variance in the top `k` components", 1),
        "percentage": share_ask("the same, as a percentage", 100),
        "needed": Ask(
            about="the least k that holds at least `share` of the variance",
            type=lambda g: Number(whole=True),
            answer=lambda g, w: w.enough(g.wanted),
            mistakes=[("stopped-short", lambda g, w: w.enough(g.wanted) - 1 or None), ("went-too-far", went_too_far)],
        ),
        "error": Ask(
            about="the mean squared residue off `direction`, or else off the top `k` components",
            type=lambda g: Number(),
            answer=error,
            mistakes=[scaled(error), ("kept-for-dropped", lambda g, w: w.total - error(g, w))],
            catches=(*SLIPS, "not-sorted", "kept-for-dropped"),
            follows=from_covariance(error),
        ),
        "scores": Ask(
            about="each centred point's coordinate along the first component, up to sign",
            type=lambda g: Direction(len(needed(g.points, '"points"')), sign_only=True),
            answer=scores,
            mistakes=[
                ("raw-points-projected", lambda g, w: replace(w, centred=g.points).scores(w.first)),
                ("not-normalised", lambda g, w: tuple([x * length(w.first) for x in w.scores(w.first)])),
            ],
            catches=("not-normalised",),
        ),
        "arrow": Ask(
            about="which arrow in a figure is nearest to the first component",
            type=lambda g: Number(whole=True, most=len(g.arrows or ())),
            answer=arrow,
            mistakes=[("least-variance", lambda g, w: arrow(g, w, 1))],
            pictured=True,
        ),
    },
    mistakes=[
        ("not-centred", not_centred),
        ("not-sorted", lambda g, w: Analysis(None, g.eigenvalues) if g.eigenvalues not in (None, w.listed) else None),
    ],
    settings=Choices,
    settle=settle,
    propose=propose,
    suits=suits,
)
