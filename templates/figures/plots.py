"""Figures on axes. Numbers may be SymPy values, Fractions or floats; names are plain Unicode, such as "w*" or "x_1".

`lines`, `arrows`, `segments`, `boxes`, `polygons`, `ellipses` and `curves` each take a list of items, or a mapping
from name to item. An item is its geometry alone, or `dict(at=geometry, name="w", colour=1, dashed=true, shaded=true)`.
Colour 0 is ink, 1 is that of the first cluster or class (+1 or 1), 2 that of the second (−1 or 0), and so on.

    lines      (a, b, c) for a·x + b·y = c, or (a, c) in one dimension; `shaded` is the side where a·x + b·y ≥ c
    arrows     a tip, for an arrow from the origin, or (tail, tip)
    segments   two or more points, joined in order
    boxes      two opposite corners; shaded by default
    polygons   the corners in order; shaded by default
    ellipses   (centre, radius), or (centre, A, level, ...) for the contours (x − centre)ᵀA(x − centre) = level
    curves     points, a Python function of a float, or a SymPy expression in one symbol; the last two need `span`
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from math import cos, isfinite, pi, sin, sqrt
from typing import Any

from msgspec.structs import replace

from templates.figures.scene import XY, Plane, Shape, Spot
from templates.figures.values import caption, if_drawable, real, short, xy

MAX_NAMED = 24  # beyond this many points, their names would hide them
STEPS = 48  # along a curve


def _ellipse(centre: Any, form: Any, *levels: Any) -> Iterator[list[XY]]:
    """Yield the points of a circle, whose `form` is its radius, or of each contour of the matrix `form`."""
    rows = (form.tolist() if hasattr(form, "tolist") else form) if levels else ((1, 0), (0, 1))
    (x, y), (a, b), (c, d) = xy(centre), xy(rows[0]), xy(rows[1])
    # The unit circle through the inverse of A's Cholesky factor, which puts most points where the bends are.
    lean = (b + c) / 2 / a
    circle = [(cos(2 * pi * step / STEPS), sin(2 * pi * step / STEPS)) for step in (*range(STEPS), 0)]
    squeezed = [(u / sqrt(a), v / sqrt(d - a * lean**2)) for u, v in circle]
    for radius in [sqrt(real(level)) for level in levels] or [real(form)]:
        yield [(x + radius * (u - lean * v), y + radius * v) for u, v in squeezed]


def _curve(curve: Any, span: Sequence[Any] | None) -> list[XY]:
    """Return the points of a curve, which may be given as points, a function or a SymPy expression."""
    if hasattr(curve, "free_symbols"):
        from sympy import lambdify

        curve = lambdify(list(curve.free_symbols) or ["x"], curve, "math")
    if not callable(curve):
        return list(map(xy, curve))
    if not span:
        raise ValueError("a curve that is a function needs span=(from, to)")
    (low, high), points = xy(span), []
    for x in (low + (high - low) * step / STEPS for step in range(STEPS + 1)):
        try:
            points.append((x, real(curve(x))))
        except (ArithmeticError, ValueError):  # outside its domain, as the logarithm is at 0
            continue
    return [point for point in points if isfinite(point[1])]


def _paths(sort: str, geometry: Any, span: Sequence[Any] | None) -> list[Sequence[Any]]:
    """Return the paths that draw one item of this sort. The module's docstring gives each sort's geometry."""
    match sort:
        case "arrows":
            return [geometry if hasattr(geometry[0], "__len__") else ((0, 0), geometry)]
        case "segments":
            return [geometry]
        case "boxes":
            (x, y), (u, v) = geometry
            return [((x, y), (u, y), (u, v), (x, v), (x, y))]
        case "polygons":
            return [(*geometry, geometry[0])]
        case "ellipses":
            return list(_ellipse(*geometry))
        case "curves":
            return [_curve(geometry, span)]
    raise TypeError(f"a figure has no option {sort!r}")


def _shapes(sort: str, items: Any, span: Sequence[Any] | None) -> Iterator[Shape]:
    """Yield the shapes for one option of `plane`, such as `lines`, with their names and styles."""
    named = items.items() if isinstance(items, Mapping) else [("", item) for item in items or ()]
    for number, (name, item) in enumerate(named, 1):
        style: dict[str, Any] = {"name": name, "shaded": sort in ("boxes", "polygons")}
        style["colour"] = number if sort == "curves" else 0
        style |= item if isinstance(item, Mapping) else {"at": item}
        geometry, style["name"] = style.pop("at"), caption(style["name"])
        if sort == "lines":
            *normal, offset = geometry
            yield Shape(line=(*xy(normal), real(offset)), **style)
            continue
        for path in reversed(_paths(sort, geometry, span)):
            yield Shape(tuple(map(short, path)), arrow=sort == "arrows", **style)
            style["name"] = ""  # of an item's several contours, only one is named


def _classes(classes: Sequence[Any]) -> tuple[list[int], tuple[str, ...]]:
    """Return each point's place in the legend, and the legend. The positive class comes first in every figure."""
    found = {label for label in classes if label is not None}
    if found <= {1, -1} and -1 in found:
        names = {1: "+1", -1: "−1"}
    else:
        names = {label: caption(label) for label in ((1, 0) if found <= {0, 1} else sorted(found))}
    places = {label: place for place, label in enumerate(names, 1)}
    return [places.get(label, 0) for label in classes], tuple(f"class {name}" for name in names.values())


@lru_cache(256)
def _usual_names(letter: str, count: int) -> tuple[str, ...]:
    """Return the names x1, x2, … of so many points, or empty names if there is no letter or there are too many."""
    return tuple([f"{letter}{number}" if letter and count <= MAX_NAMED else "" for number in range(1, count + 1)])


@if_drawable
def plane(
    alt: str,
    points: Sequence[Any] | None = None,
    labels: Sequence[int] | None = None,
    centroids: Sequence[Any] | None = None,
    *,
    classes: Sequence[Any] | None = None,
    legend: Sequence[str] = (),
    names: Sequence[Any] | None = None,
    letter: str = "x",
    ringed: Sequence[int] = (),
    extra: Mapping[str, Any] | None = None,
    cells: bool = False,
    links: Sequence[Sequence[Any]] = (),
    title: str = "",
    axes: Sequence[str] = (),
    include: Sequence[Any] = (),
    frame: Sequence[Any] = (),
    span: Sequence[Any] | None = None,
    **drawn: Any,
) -> Plane | None:
    """Return a plot of points and shapes (see above), to one scale.

    Data in three or more dimensions have no honest picture.

    `labels` are clusters from 1; `classes` are labels such as −1/+1 or 0/1, and `legend` renames either.
    Points are called x₁, x₂, … by `letter` ("" for no names), or by `names`. `ringed` counts from 1, and `extra` maps
    a name to one more ringed point. `cells` shades the centroids' Voronoi cells, and `links` are thin grey segments.
    `axes` names the two axes. The view takes in all but the lines, and the places in `include`, such as the origin;
    `frame`, two opposite corners, fixes it and cuts shapes off.
    """
    points, centroids, extra = points or (), centroids or (), extra or {}
    first = next((point for point in (*points, *centroids, *extra.values()) if point is not None), (0, 0))
    groups, known = _classes(classes) if classes else (labels or [0] * len(points), ())  # `known` is the usual legend
    if names is not None:
        names = list(map(caption, names))
    else:
        names = _usual_names(letter, len(points))
    spots = [Spot(xy(point), int(groups[i]), names[i], ringed=i + 1 in ringed) for i, point in enumerate(points)]
    spots += [Spot(xy(point), 0, caption(name), ringed=True) for name, point in extra.items()]
    spots += [Spot(xy(centroid), k, f"μ{k}", centre=True) for k, centroid in enumerate(centroids, 1) if centroid]
    return Plane(
        alt,
        tuple(spots),
        flat=not hasattr(first, "__len__") or len(first) == 1,
        cells=cells,
        links=tuple((xy(a), xy(b)) for a, b in links),
        title=title,
        shapes=tuple(shape for sort, items in drawn.items() for shape in _shapes(sort, items, span)),
        legend=tuple(map(caption, legend)) or known,
        axes=tuple(map(caption, axes)),
        frame=tuple(map(xy, frame)),
        include=tuple(map(xy, include)),
    )


def graph(alt: str, curves: Any = (), span: Sequence[Any] | None = None, **options: Any) -> Plane | None:
    """Return a plot of curves, with a scale for each axis.

    For example: `graph("Two losses", {"A": f, "B": g}, (-2, 3), axes=("u", "loss"))`.

    Curves take colours 1, 2, … and their names stand beside them. Give one with a jump or a corner as points.
    Every option of `plane` works, but `points` have no names unless you give `letter` or `names`.
    """
    scene = plane(alt, curves=curves, span=span, **{"letter": "", **options})
    return scene and replace(scene, stretched=True, flat=False)
