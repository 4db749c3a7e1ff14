"""What the K-means templates use, beyond what every kind has."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from problems.maths.points import greatest, least
from problems.topics.kmeans.maths.seeding import least_likely
from problems.topics.kmeans.mistakes import first_misscore, first_slip
from templates import notation
from templates.notation import added, cell, datum, listed, point
from templates.passage import Table


def members(points: Sequence[Any], labels: Sequence[int], cluster: int) -> list[Any]:
    return [member for member, label in zip(points, labels) if label == cluster]


def points_summed(points: Sequence[Any]) -> str:
    return added(map(datum, points))


def centroids(points: Sequence[Any], only: Sequence[int] = ()) -> str:
    pairs = [(k, centre) for k, centre in enumerate(points, 1) if centre and (not only or k in only)]
    return listed(rf"$\mu_{{{k}}} = {point(centre)}$" for k, centre in pairs)


def cluster_table(points: Sequence[Any], labels: Sequence[int] | None, upright: bool = False, **rows: Any) -> Table:
    return notation.data_table(points, None, "x", upright, **({"cluster": labels} if labels else {}), **rows)


def _distance_cells(distances: Sequence[Any]) -> list[str]:
    """Return a cell for each distance, with the least in bold.

    Inside a formula, bold would be lost on screen readers and in terminals.
    """
    nearest = least(distances)
    return [f"**{cell(d)}**" if k in nearest else cell(d) for k, d in enumerate(distances, 1) if d is not None]


def pass_table(made: Any, letter: str = "x") -> Table:
    """Return a table of every squared distance in a pass, with its ties marked."""
    kept = [k for k, centroid in enumerate(made.centroids, 1) if centroid]
    head = ["point", *[rf"to $\mu_{{{k}}}$" for k in kept], *["was"] * bool(made.before), "goes to"]
    rows = []
    for at, (position, label) in enumerate(zip(made.after.points, made.labels)):
        was = [str(made.before[at])] if made.before else []
        remarks = ["tie"] * (len(made.nearest[at]) > 1) + ["moves"] * (was not in ([], [str(label)]))
        outcome = f"{label} ({', '.join(remarks)})" if remarks else str(label)
        rows.append(
            [f"${letter}_{{{at + 1}}}$ ${datum(position)}$", *_distance_cells(made.distances[at]), *was, outcome]
        )
    return Table(head, rows)


def score_table(draw: Any, probabilities: bool = True) -> Table:
    several = len(draw.chosen) > 1
    head = ["point", *[f"to $x_{{{pick}}}$" for pick in draw.chosen if several], "score"]
    rows = [
        [f"$x_{{{number}}}$ ${datum(position)}$", *(_distance_cells(distances) if several else []), cell(score)]
        for number, (position, distances, score) in enumerate(zip(draw.points, draw.distances, draw.scores), 1)
    ]
    if probabilities:
        return Table([*head, "probability"], [[*row, cell(p)] for row, p in zip(rows, draw.probabilities)])
    return Table(head, rows)


def shaded_sides(rows: Sequence[Sequence[Any]]) -> list[dict[str, Any]]:
    """Return the edges as lines for a figure, with their signs turned.

    An edge is ax + by ≤ c, and a figure shades where ax + by ≥ c.
    """
    return [{"at": [-factor for factor in row], "shaded": True, "colour": 1} for row in rows]


def side_by_side(points: Sequence[Any], labellings: Sequence[Sequence[int]]) -> dict[str, Any]:
    """Return the options of one figure that has a numbered box for each labelling, two to a row."""
    places = np.array(points, float)
    places -= (places.min(axis=0) + places.max(axis=0)) / 2
    places *= 8.5 / (abs(places).max() or 1)
    middles = [np.array([10 + 22 * (number % 2), -10 - 24 * (number // 2)]) for number in range(len(labellings))]
    top_edges = {f"box {number}": [(x - 10, y + 10), (x - 4, y + 10)] for number, (x, y) in enumerate(middles, 1)}
    return {
        "points": [tuple(place + middle) for middle in middles for place in places],
        "labels": [label for labels in labellings for label in labels],
        "boxes": [{"at": (middle - 10, middle + 10), "shaded": False} for middle in middles],
        "segments": top_edges,
        "frame": [(0, middles[-1][1] - 10), (42, 4)],
    }


FILTERS = (
    centroids,
    first_misscore,
    first_slip,
    greatest,
    least_likely,
    members,
    points_summed,
    shaded_sides,
    side_by_side,
)
BLOCKS = (cluster_table, pass_table, score_table)
