"""Lay out a plot (a `Plane`) in pixels: its axes, shaded cells, shapes, markers, names and legend.

A `Plane` (scene.py) says what is shown, in the data's own coordinates. `lay_out_plane`, at the end, turns it into a
`Drawing` (marks.py), which svg.py and png.py paint. A spot is a point or a centroid, a patch is a filled polygon, and a
stroke is a line. In pixels, y runs downwards.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from math import atan2, cos, pi, sin

from templates.figures.axes import BOTTOM, LEFT, RIGHT, SIDE, Axes, squared_axes, stretched_axes
from templates.figures.clipping import clipped, corners_of, paths_within, polygon_within
from templates.figures.marks import GREY, INK, TINT, Drawing, Marker, Patch, Stroke, Text, colour_of, shape_of, width_of
from templates.figures.names import Named, Names, along, lettered
from templates.figures.scene import XY, Plane, Shape


def _cells(scene: Plane, axes: Axes) -> Iterator[Patch]:
    """Yield each centre's Voronoi cell, by cutting the frame at its bisector with every other centre."""
    centres = [spot for spot in reversed(scene.spots) if spot.centre]
    sites = dict(zip(axes.pixels([spot.at for spot in centres]), [spot.group for spot in centres]))
    for (x, y), group in sites.items():
        corners = corners_of(axes.box)
        for other_x, other_y in sites:
            if other_x != x or other_y != y:  # keep the side that is nearer to (x, y)
                offset = other_x * other_x + other_y * other_y - x * x - y * y
                corners, _ = clipped(corners, 2 * (other_x - x), 2 * (other_y - y), offset)
        if len(corners) > 2:
            yield Patch(tuple(corners), colour_of(group), TINT)


def _borders(patches: list[Patch], axes: Axes) -> Iterator[Stroke]:
    """Yield the borders between the cells, each once."""
    left, top, right, bottom = axes.box
    for patch in patches:
        for start, end in pairwise(patch.corners + patch.corners[:1]):
            # Two cells go along their border in opposite directions, and only the one that goes forwards draws it.
            # Dividing by π keeps this sum from being 0 for a border of any simple slope, which neither would draw.
            forwards = end[0] - start[0] + (end[1] - start[1]) / pi > 0
            if forwards and left < (start[0] + end[0]) / 2 < right and top < (start[1] + end[1]) / 2 < bottom:
                yield Stroke((start, end), GREY, 1.4)


def _head(tail: XY, tip: XY) -> tuple[XY, ...]:
    """Return the three points of an arrow's head."""
    angle = atan2(tip[1] - tail[1], tip[0] - tail[0])
    one, other = ((tip[0] - 10 * cos(angle + turn), tip[1] - 10 * sin(angle + turn)) for turn in (0.4, -0.4))
    return one, tip, other


def _drawn(shape: Shape, axes: Axes) -> tuple[list[XY], list[Stroke]]:
    """Return the corners of the area that the shape shades, and the shape's strokes."""
    if shape.line:
        # The line a·x + b·y = c is rewritten in pixels, and cuts the frame.
        (a, b, c), (x0, y0, across, up) = shape.line, axes.mapping
        a, b = a / across, b / up if up else 0
        inside, cuts = clipped(corners_of(axes.box), -a, -b, -c - a * x0 - b * y0)
        paths = [sorted(cuts)] if len(cuts) == 2 else []
    else:
        points = axes.pixels(shape.points)
        inside = polygon_within(points, axes.box) if shape.shaded else []
        paths = list(paths_within(points, axes.box))
    colour = colour_of(shape.colour)
    # A dashed line and a closed outline are thinner.
    width = 1.4 if shape.dashed or (shape.points and shape.points[0] == shape.points[-1]) else 2
    strokes = [Stroke(tuple(path), colour, width, shape.dashed) for path in paths]
    if shape.arrow and paths:
        strokes.append(Stroke(_head(*paths[-1][-2:]), colour, 2))
    return inside if shape.shaded and len(inside) > 2 else [], strokes


def _name_shape(shape: Shape, inside: list[XY], own: list[Stroke], strokes: list[Stroke], names: Names) -> None:
    """Place a shape's name: inside a shaded region, at an arrow's tip, or else somewhere along its line."""
    others = [place for stroke in strokes if stroke not in own for place in along(stroke.points, 8)]
    region = bool(inside and shape.points)
    if region:
        xs, ys = zip(*inside)
        anchors = [((min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2)]
    elif shape.arrow:
        anchors = [own[0].points[-1]]
    else:
        anchors = [place for stroke in own for place in along(stroke.points, 16)][::-1]
        anchors = anchors[:: len(anchors) // 16 + 1]  # at most 16, evenly spread
    names.beside_shape(shape.name, colour_of(shape.colour), anchors, others, region)


@lru_cache(256)
def _legend(groups: frozenset[int], names: tuple[str, ...], top: int) -> tuple[list[Marker], list[Text], int]:
    """Return the markers, the texts and the right edge of the legend for these groups."""
    shown = sorted(groups - {0})[:8]
    markers, texts, x = [], [], LEFT + 8
    for group in shown:
        usual = f"cluster {group}" if len(shown) <= 3 else str(group)
        name = names[group - 1] if group <= len(names) else usual
        width = round(width_of(name, 12))
        markers.append(Marker(x, top + 14, shape_of(group), colour_of(group)))
        texts.append(Text(x + 11 + width // 2, top + 14, name, INK))
        x += width + 30
    return markers, texts, x - 14


def _markers(scene: Plane, axes: Axes) -> tuple[list[Marker], list[Named]]:
    """Return the markers of the points that are in view, and what is needed to place their names."""
    left, top, right, bottom = axes.box
    x0, y0, across, up = axes.mapping
    markers, named = [], []
    for spot in scene.spots:
        x, y, colour = int(x0 + spot.at[0] * across + 0.5), int(y0 + spot.at[1] * up + 0.5), colour_of(spot.group)
        if left <= x <= right and top <= y <= bottom:
            markers.append(Marker(x, y, "cross" if spot.centre else shape_of(spot.group), colour, spot.name))
            if spot.ringed:
                markers.append(Marker(x, y, "ring", INK))
            named.append((x, y, spot.centre or spot.ringed, spot.name, colour))
    return markers, named


def _axes(scene: Plane, top: int) -> Axes:
    seen = [spot.at for spot in scene.spots] + [point for shape in scene.shapes for point in shape.points]
    # A stated frame fixes the view. Otherwise the view takes in all that is drawn, and the places in `include`.
    seen = list(scene.frame) or [*seen, *scene.include] or [(0, 0)]
    return stretched_axes(seen, top) if scene.stretched else squared_axes(seen, scene.flat, bool(scene.frame), top)


def lay_out_plane(scene: Plane) -> Drawing:
    """Return the drawing of a plot."""
    heading = 22 if scene.title else 0  # the height that the title takes
    groups = frozenset([spot.group for spot in scene.spots if not spot.centre])
    legend_markers, legend_texts, width = _legend(groups, scene.legend, heading)
    x_title, y_title = (*scene.axes, "", "")[:2]
    axes = _axes(scene, top=10 + heading + (20 if legend_markers else 0) + (16 if y_title else 0))
    left, top, right, bottom = axes.box

    patches = list(_cells(scene, axes)) if scene.cells else []
    strokes = list(_borders(patches, axes))
    for link in scene.links:
        strokes += [Stroke(tuple(path), GREY, 1) for path in paths_within(axes.pixels(link), axes.box)]
    shapes = []
    for shape in (*[Shape(line=line) for line in scene.lines], *scene.shapes):
        inside, own = _drawn(shape, axes)
        patches += [Patch(tuple(inside), colour_of(shape.colour), TINT)] if inside else []
        strokes += own
        shapes.append((shape, inside, own))

    markers, named = _markers(scene, axes)
    names = Names(axes.box, named, strokes, scene.flat)
    for shape, inside, own in shapes:
        if shape.name and own:
            _name_shape(shape, inside, own, strokes, names)
            width = max(width, names.texts[-1].x + lettered(shape.name).half_width)

    texts, width = names.texts + legend_texts, max(width, right + RIGHT)
    if scene.title:
        width = max(width, min(round(width_of(scene.title, 14)) + 16, 2 * SIDE))
        texts.append(Text(width // 2, 14, scene.title, INK, 14))
    if x_title:
        texts.append(Text((left + right) // 2, bottom + 29, x_title, INK, 13))
    if y_title:
        texts.append(Text(max(left, round(width_of(y_title, 13) / 2) + 6), top - 15, y_title, INK, 13))
    height, strokes = bottom + BOTTOM + (16 if x_title else 0), strokes + names.leaders
    return Drawing(
        width, height, scene.alt, patches, axes.grid, axes.through_origin, strokes, markers + legend_markers, texts
    )
