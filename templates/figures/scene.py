"""The scenes: what a figure shows, in the data's own coordinates, before anything has a place in pixels.

A question's template makes a scene by plots.py or diagrams.py, and layout.py turns it into a drawing. Floats are fine
here: no verdict depends on a picture. Scenes are stored with each question's words, so a new field goes last and has a
default.
"""

from typing import TypeAlias

from msgspec import Struct

XY: TypeAlias = tuple[float, float]


class Spot(Struct, frozen=True, array_like=True):
    """A point or a centroid on a plot."""

    at: XY
    group: int  # its cluster's or class's place in the legend; 0 is none
    name: str = ""
    centre: bool = False  # it is its group's centre
    ringed: bool = False


class Shape(Struct, frozen=True, omit_defaults=True):
    """A path through `points`, or the whole line a·x + b·y = c."""

    points: tuple[XY, ...] = ()
    line: tuple[float, ...] = ()
    name: str = ""
    colour: int = 0
    dashed: bool = False
    shaded: bool = False  # inside the path, or where a·x + b·y ≥ c
    arrow: bool = False


class Plane(Struct, frozen=True, tag=True, omit_defaults=True):
    """A plot of points and shapes on axes. Like every scene, it has its description in `alt`."""

    alt: str
    spots: tuple[Spot, ...]
    flat: bool = False  # data in one dimension
    cells: bool = False  # shade each centre's Voronoi cell
    lines: tuple[tuple[float, ...], ...] = ()  # a·x + b·y = c
    links: tuple[tuple[XY, XY], ...] = ()
    title: str = ""
    shapes: tuple[Shape, ...] = ()
    legend: tuple[str, ...] = ()  # the classes' names
    axes: tuple[str, ...] = ()  # their names
    frame: tuple[XY, ...] = ()  # opposite corners, where the figure is cut off
    include: tuple[XY, ...] = ()  # unmarked places that are in view
    stretched: bool = False  # each axis has its own scale


class Bars(Struct, frozen=True, tag=True, omit_defaults=True):
    """A bar chart. `picked` is the bar that stands out, counted from 1."""

    alt: str
    heights: tuple[float, ...]
    captions: tuple[str, ...]
    picked: int = 0
    names: tuple[str, ...] = ()


class Node(Struct, frozen=True, array_like=True):
    """A tree's question with its children, or a leaf."""

    text: str
    children: tuple["Node", ...] = ()


class Tree(Struct, frozen=True, tag=True):
    """A decision tree. `branches` are the words on the edges to a node's children."""

    alt: str
    root: Node
    branches: tuple[str, ...]


class Network(Struct, frozen=True, tag=True, omit_defaults=True):
    """A neural network, layer by layer."""

    alt: str
    units: tuple[tuple[str, ...], ...]  # each layer's names
    weights: tuple[tuple[tuple[str, ...], ...], ...] = ()  # by layer, unit and input
    notes: tuple[tuple[str, ...], ...] = ()  # under each unit
    captions: tuple[str, ...] = ()  # over each layer


Scene: TypeAlias = Plane | Bars | Tree | Network
