"""The registry of question kinds. Each is one module here and one template in templates/kinds."""

from importlib import import_module

from problems.errors import unknown
from problems.kind import AnyKind

# Modules are named, not imported: marking a class seldom needs SymPy, and never NumPy.
KINDS = {
    "assign": "assign",
    "centroid": "centroid",
    "step": "step",
    "lloyd": "lloyd",
    "new-point": "new_point",
    "optimum": "optimum",
    "bisector": "bisector",
    "voronoi": "voronoi",
    "kpp-next": "kpp_next",
    "kpp-sequence": "kpp_sequence",
    "concept": "concept",
}


def kind_named(name: str) -> AnyKind:
    if name not in KINDS:
        raise unknown("kind", name, KINDS)
    kind: AnyKind = import_module(f"{__name__}.kmeans.{KINDS[name]}").KIND
    return kind
