"""How week 7 draws and lists a decision tree, and writes inner products."""

from collections.abc import Sequence
from typing import Any

from problems.maths.linear import apply, dot
from problems.maths.points import Point
from problems.topics.trees.entropy import Counts, entropy
from problems.topics.trees.growing import Candidate, Condition, Place
from problems.topics.trees.leaves import Node, Turn
from problems.topics.trees.neighbours import Knn
from templates.figures.values import caption
from templates.notation import columns, decimal, term
from templates.passage import Table


def _plainly(threshold: Any) -> str:
    """Return a threshold as a figure prints it."""
    return caption(threshold) if "frac" in decimal(threshold) else decimal(threshold)


def outline(node: Node | int, inclusive: bool, hidden: Node | None = None) -> Any:
    """Return a tree as the tree figure takes it. The threshold of the `hidden` question is called t."""
    if isinstance(node, int):
        return node
    asked = f"x_{node.feature} {'<=' if inclusive else '<'} {'t' if node is hidden else _plainly(node.threshold)}"
    return asked, outline(node.yes, inclusive, hidden), outline(node.no, inclusive, hidden)


def conditions(turns: Sequence[Turn], inclusive: bool, hidden: Node | None = None) -> str:
    """Return what holds of a point that gives these answers. The threshold of the `hidden` question is called t."""
    signs = (">", r"\le") if inclusive else (r"\ge", "<")
    return ", ".join(
        f"$x_{{{node.feature}}} {signs[yes]} {'t' if node is hidden else decimal(node.threshold)}$"
        for node, yes in turns
    )


def path(branches: Sequence[Condition]) -> str:
    """Return what holds on the way to a node of a grown tree."""
    written = [f"$f_{{{feature}}} {sign} {decimal(value)}$" for feature, sign, value in branches]
    return ", ".join(written).replace(">=", r"\ge")


def question(candidate: Candidate) -> str:
    return f"the value of $f_{{{candidate.feature}}}$" if candidate.threshold is None else path(candidate.branches[:1])


def entropy_of(counts: Counts) -> str:
    return f"{entropy(counts).roughly:.4f}".removesuffix(".0000")


def grown_outline(places: Sequence[Place], names_branches: object) -> Any:
    """Return a grown tree as the figure takes it. Where "yes" and "no" will not do, each node names its branch."""
    by_path = {place.path: place for place in places}

    def text(condition: Condition) -> str:
        return f"f_{condition.feature} {condition.sign} {_plainly(condition.value)}"

    def node(place: Place) -> Any:
        branch = f"{text(place.path[-1])}: " if names_branches and place.path else ""
        if not (asked := place.question):
            return f"{branch}{place.label}"
        words = f"ask f_{asked.feature}" if names_branches else text(asked.branches[0])
        return branch + words, *[node(by_path[*place.path, condition]) for condition in asked.branches]

    return node(places[0])


def feature_table(points: Sequence[Any], labels: Sequence[int]) -> Table:
    """Return a table with a row for each point and a column for each feature."""
    names = [f"$x_{{{number}}}$" for number in range(1, len(points) + 1)]
    features = {f"$f_{{{at}}}$": [f"${decimal(x)}$" for x in column] for at, column in enumerate(zip(*points), 1)}
    return columns({"point": names, **features, "label": labels})


def product_table(g: Knn) -> Table:
    """Return the labels, and the inner products of each training point with every other and with the new point."""
    names = [f"x_{{{number}}}" for number in range(1, len(g.points) + 1)]
    others = dict(zip(names, g.points)) | ({"z": g.point} if g.point else {})
    products = {f"${name}$": apply(g.points, point) for name, point in others.items()}
    return columns({"point": [f"${name}$" for name in names], "label": g.y, **products})


def distance_from_products(a: Point, b: Point) -> str:
    """Return the squared distance between two points, written out from their inner products."""
    return rf"{decimal(dot(a, a))} - 2 \cdot {term(dot(a, b), decimals=True)} + {decimal(dot(b, b))}"


FILTERS = (conditions, distance_from_products, entropy_of, grown_outline, outline, path, question)
BLOCKS = (feature_table, product_table)
