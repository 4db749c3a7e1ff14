"""The figures that a template can call. Each returns a scene, or None where there is no honest picture."""

from collections.abc import Callable

from templates.figures.diagrams import bars, network, tree
from templates.figures.plots import graph, plane
from templates.figures.scene import Scene

FIGURES: dict[str, Callable[..., Scene | None]] = {
    "plane": plane,
    "graph": graph,
    "bars": bars,
    "tree": tree,
    "network": network,
}
