"""Lay a scene out as a `Drawing`: marks at places in pixels, which png.py and svg.py then paint.

Bar charts, trees and networks are laid out here, and plots in plot_layout.py.

A `Drawing` has a width, a height and a description, and then its layers: patches (filled polygons), a grid, rules
(hairlines), strokes, markers and texts. A `Text` is given its centre, its words, its colour and its size. In pixels, y
runs downwards.
"""

from itertools import pairwise
from math import dist

from msgspec.structs import replace

from templates.figures.clipping import corners_of
from templates.figures.marks import (
    GREY,
    INK,
    TINT,
    Drawing,
    Marker,
    Patch,
    Rule,
    Stroke,
    Text,
    colour_of,
    width_of,
)
from templates.figures.names import lettered
from templates.figures.plot_layout import lay_out_plane
from templates.figures.scene import XY, Bars, Network, Node, Plane, Scene, Tree

LEVEL, UNIT = 66, 16  # pixels between a tree's levels, and the radius of a network's unit


def lay_out(scene: Scene) -> Drawing:
    match scene:
        case Plane():
            return lay_out_plane(scene)
        case Bars():
            return _bars(scene)
        case Tree():
            return _tree(scene)
        case Network():
            return _network(scene)


def _bars(scene: Bars) -> Drawing:
    """Lay out a bar chart, with each bar's value at its end and its name below."""
    names = [lettered(name or " ") for name in scene.names or [f"x{index + 1}" for index in range(len(scene.heights))]]
    # The width that each bar has, with room for its value and its name.
    slot = round(
        max(40, *(width_of(text, 12) + 8 for text in scene.captions), *(2 * name.half_width + 8 for name in names))
    )
    high, low = max(0, *scene.heights), min(0, *scene.heights)
    scale = 130 / (high - low or 1)
    floor = 30 + round(high * scale)  # the height of 0, on which the bars stand
    foot = 191 if low < 0 else 173  # the height of the names, under any value below a negative bar
    patches, texts = [], []
    for index, (height, caption, (name, subscript, size, _)) in enumerate(zip(scene.heights, scene.captions, names)):
        x, end = slot * index + slot // 2 + 8, floor - round(height * scale)
        colour = colour_of(2 if index + 1 == scene.picked else 1)
        patches.append(Patch(tuple(corners_of((x - 14, end, x + 14, floor))), colour, 0.8))
        texts += [Text(x, end + (10 if height < 0 else -10), caption, INK), Text(x, foot, name, INK, size, subscript)]
    width = slot * len(names) + 16
    return Drawing(width, foot + 15, scene.alt, patches, None, [Rule(8, floor, width - 8, floor)], [], [], texts)


def _leaves(node: Node) -> list[str]:
    return [leaf for child in node.children for leaf in _leaves(child)] or [node.text]


def _tree(scene: Tree) -> Drawing:
    """Lay out a tree from the top down, with each node over the middle of its children."""
    drawing = Drawing(0, 0, scene.alt, [], None, [], [], [], [])
    # A leaf's place in this list gives its colour. The positive class comes first, as in every plot.
    leaves = sorted(set(_leaves(scene.root)), key=lambda leaf: (leaf not in ("1", "+1"), leaf))

    def half(node: Node) -> int:
        """Return half the width of a node's box, in pixels."""
        return max(round(width_of(node.text, 13) / 2) + 8, 15)

    def breadth(node: Node) -> int:
        """Return the width that a node and all below it need, in pixels."""
        return max(2 * half(node) + 10, 56, sum(map(breadth, node.children)))

    def place(node: Node, left: int, y: int) -> int:
        """Draw a node and all below it, and return the x of its middle."""
        start = left + (breadth(node) - sum(map(breadth, node.children))) // 2
        below = []  # the x of each child's middle
        for child in node.children:
            below.append(place(child, start, y + LEVEL))
            start += breadth(child)
        x = (below[0] + below[-1]) // 2 if below else left + breadth(node) // 2
        x = min(max(x, left + half(node) + 5), left + breadth(node) - half(node) - 5)
        drawing.strokes.extend(Stroke(((x, y + 13), (end, y + LEVEL - 13)), GREY, 1.4) for end in below)
        for end, branch in zip(below, scene.branches):
            drawing.texts.append(Text((x + 2 * end) // 3, y + LEVEL // 2 + 4, branch, GREY, backed=True))
        colour = INK if below or len(leaves) > 4 else colour_of(leaves.index(node.text) + 1)
        corners = corners_of((x - half(node), y - 13, x + half(node), y + 13))
        if not below:  # a leaf is shaded
            drawing.patches.append(Patch(tuple(corners), colour, TINT))
        drawing.strokes.append(Stroke((*corners, corners[0]), colour, 1))
        drawing.texts.append(Text(x, y, node.text, INK, 13))
        return x

    place(scene.root, 4, 20)
    return replace(drawing, width=breadth(scene.root) + 8, height=max(text.y for text in drawing.texts) + 20)


def _between(start: XY, end: XY, share: float) -> XY:
    return start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share


def _network(scene: Network) -> Drawing:
    """Lay out a network with a column of units for each layer, and any weights on the edges."""
    most = max(map(len, scene.units))
    # The pixels between two layers, and between two units of a layer.
    if scene.weights:
        across, down = 140, 92
    else:
        across, down = max(280 // len(scene.units), 70), 60 if scene.notes else 40
    top = 46 if scene.captions else 24
    # The centre of each unit. A layer with fewer units than the largest is centred on it.
    places = [
        [(36 + layer * across, top + (2 * unit + most - len(units)) * down // 2) for unit in range(len(units))]
        for layer, units in enumerate(scene.units)
    ]
    strokes, texts = [], [Text(layer[0][0], 12, text, GREY) for layer, text in zip(places, scene.captions)]
    for layer, (starts, ends) in enumerate(pairwise(places)):
        for row, end in enumerate(ends):
            for column, start in enumerate(starts):
                rim = UNIT / dist(start, end)  # the share of the edge that is hidden inside a unit
                strokes.append(Stroke((_between(start, end, rim), _between(end, start, rim)), GREY, 1))
                if scene.weights:
                    # Edges cross at simple fractions of their length, so weights stand clear of those.
                    x, y = _between(start, end, 0.5 if 1 in (len(starts), len(ends)) else 0.76)
                    texts.append(Text(round(x), round(y), scene.weights[layer][row][column], INK, 13, backed=True))
    markers = [Marker(x, y, "unit", colour_of(1)) for layer in places for x, y in layer]
    for spots, names in zip(places, scene.units):
        texts += [Text(x, y, name, INK, 14) for (x, y), name in zip(spots, names) if name]
    for spots, notes in zip(places, scene.notes):
        texts += [Text(x, y + UNIT + 11, note, GREY) for (x, y), note in zip(spots, notes)]
    height = top + (most - 1) * down + 24 + (16 if scene.notes else 0)
    return Drawing(places[-1][0][0] + 36, height, scene.alt, [], None, [], strokes, markers, texts)
