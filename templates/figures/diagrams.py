"""The figures without axes that a question's template can call: a bar chart, a decision tree and a neural network.

Each function returns a scene (scene.py), which says what is shown but not where, or None if it would be too crowded to
read. layout.py later places it in pixels. `alt` is the description for a reader who cannot see the figure.
"""

from collections.abc import Sequence
from typing import Any

from templates.figures.scene import Bars, Network, Node, Tree
from templates.figures.values import caption, if_drawable, real

MAX_BARS, MAX_UNITS = 12, 10


@if_drawable  # which gives None for a value that is past a float's range
def bars(alt: str, values: Sequence[Any], picked: int | None = None, names: Sequence[Any] = ()) -> Bars | None:
    """Return a chart with a bar for each value, called x₁, x₂, … or by `names`.

    The `picked` bar, counted from 1, stands out.
    """
    if not 0 < len(values) <= MAX_BARS:
        return None
    return Bars(alt, tuple(map(real, values)), tuple(map(caption, values)), picked or 0, tuple(map(caption, names)))


def _node(node: Any) -> Node:
    text, *children = node if isinstance(node, tuple | list) else [node]
    return Node(caption(text), tuple(map(_node, children)))


def tree(alt: str, root: Any, branches: Sequence[str] = ("yes", "no")) -> Tree:
    """Return a diagram of a tree.

    A node is a leaf's text or number, or (question, left, right): `("x_1 < 3", 1, ("x_2 <= 5", 0, 1))`.
    """
    return Tree(alt, _node(root), tuple(branches))


def _captions(rows: Any) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(map(caption, row)) for row in (rows.tolist() if hasattr(rows, "tolist") else rows))


def network(
    alt: str,
    layers: Sequence[Any],
    *,
    names: Sequence[Sequence[Any]] = (),
    biases: Sequence[Sequence[Any]] | None = None,
    captions: Sequence[str] = (),
) -> Network | None:
    """Return a diagram of a network.

    `layers` are the sizes, such as (3, 4, 1), or the weight matrices, with a row for each unit.

    `names` has a list of short texts or numbers for each layer, the input's too; `biases` has one for each layer after
    the input; `captions` stand over the layers. A layer of more than ten units has no picture.
    """
    weights = tuple(map(_captions, layers)) if hasattr(layers[0], "__len__") else ()  # none if `layers` are only sizes
    sizes = [len(weights[0][0]), *map(len, weights)] if weights else list(map(int, layers))
    if max(sizes) > MAX_UNITS:
        return None
    hidden_layers = len(sizes) - 2
    letters = [
        "x",
        *(["h"] if hidden_layers == 1 else [""] * hidden_layers),
        "y",
    ]  # hidden units are h only in a single layer
    usual = [
        [f"{letter}_{unit + 1}" if letter and size > 1 else letter for unit in range(size)]
        for letter, size in zip(letters, sizes)
    ]
    notes = tuple(tuple(f"bias {bias}" for bias in row) for row in _captions([(), *biases])) if biases else ()
    return Network(alt, _captions(names or usual), weights, notes, tuple(captions))
