from fractions import Fraction
from io import BytesIO
from math import dist
from random import Random
from xml.etree import ElementTree

import msgspec
import pytest
from PIL import Image, ImageColor, ImageFont
from sympy import Matrix, Rational, Symbol, exp, log, sqrt

from templates.figures.diagrams import bars, network, tree
from templates.figures.layout import lay_out
from templates.figures.marks import TINT, colour_of
from templates.figures.plots import graph, plane
from templates.figures.png import png
from templates.figures.scene import Scene
from templates.figures.stamps import FONT
from templates.figures.svg import svg

u = Symbol("u")
POINTS = [(1, 2), (sqrt(2), Fraction(-5, 2)), (-2.5, Rational(1, 2))]
SCENES = {
    "margins": plane(
        "a", POINTS, classes=[1, -1, -1], lines={"<b>": (1, 1, 0), "+1": {"at": (1, 1, 1), "dashed": True}}
    ),
    "arrows": plane("a", POINTS, arrows={"A": (3, 4), "B": ((1, 1), (0, 2)), "none": (0, 0)}, axes=("x_1", "x_2")),
    "contours": plane("a", ellipses=[((2, 3), Matrix([[2, 1], [1, 2]]), 1, 4)], polygons=[[(1, 0), (0, 1), (-1, 0)]]),
    "regions": plane("a", boxes={"R_1": ((0, 0), (3, 99))}, frame=((0, 0), (6, 6)), extra={"far": (50, 50)}),
    "a line of values": plane("a", [1, 2, 4], classes=[0, 0, 1], lines=[{"at": (1, 3), "shaded": True}]),
    "curves": graph("a", {"σ": 1 / (1 + exp(-u)), "ln": log(u), "flat": lambda x: 1}, (-2, 3), axes=("u", "loss")),
    "bars": bars("a", [Rational(1, 3), sqrt(2), -0.25, 0], 2, names=["λ_1", "b", "c", "d"]),
    "empty bars": bars("a", [0, 0]),
    "tree": tree("a", ("x_1 < 3", 1, ("x_2 <= -5", 0, 1))),
    "network": network(
        "a", [[[1, -2], [0, 3]], Matrix([[4, 5]])], biases=[[0, 1], [2]], captions=["in", "ReLU", "out"]
    ),
}


def picture(scene):
    return Image.open(BytesIO(png(scene))).convert("RGB")


@pytest.mark.parametrize("scene", SCENES.values(), ids=SCENES)
def test_a_scene_is_stored_small_and_both_painters_show_all_of_it(scene):
    stored = msgspec.json.encode(scene)
    assert msgspec.json.decode(stored, type=Scene) == scene and len(stored) < 3000
    drawing, image = lay_out(scene), picture(scene)
    written = ["".join(text.itertext()) for text in ElementTree.fromstring(svg(scene)).iterfind(".//{*}text")]
    for text in drawing.texts:
        assert text.text + text.subscript in written
        assert image.crop((text.x - 8, text.y - 7, text.x + 8, text.y + 7)).convert("L").getextrema()[0] < 170
    for marker in drawing.markers:
        assert marker.shape in ("ring", "unit") or image.getpixel((marker.x, marker.y)) == ImageColor.getrgb(
            marker.colour
        )


def test_a_line_is_painted_where_it_lies_with_its_own_side_shaded():
    line = {"at": (2, -1, 1), "shaded": True, "colour": 2}
    scene = plane("a", [(0, 0), (1, 1)], letter="", lines=[line], frame=((-4, -4), (4, 4)))
    origin, unit = lay_out(scene).markers
    image, orange = picture(scene), ImageColor.getrgb(colour_of(2))

    def at(x, y):
        return image.getpixel((round(origin.x + x * (unit.x - origin.x)), round(origin.y + y * (unit.y - origin.y))))

    assert at(2, 3) == at(-1, -3) == orange and at(-2.5, 0.5) == (255, 255, 255)
    assert dist(at(2.5, 0.5), [255 + (channel - 255) * TINT for channel in orange]) < 3


def test_a_contour_lies_on_its_level():
    outer, inner = SCENES["contours"].shapes[:2]
    for shape, level in ((outer, 4), (inner, 1)):
        heights = [2 * (x - 2) ** 2 + 2 * (x - 2) * (y - 3) + 2 * (y - 3) ** 2 for x, y in shape.points]
        assert heights == pytest.approx([level] * len(heights), abs=0.01)


@pytest.mark.parametrize(("classes", "legend"), [([-1, 1], ["class +1", "class −1"]), ([0, 1], ["class 1", "class 0"])])
def test_the_positive_class_has_one_look_and_the_other_differs_in_shape(classes, legend):
    drawing = lay_out(plane("a", [(0, 0), (1, 1)], classes=classes, letter=""))
    negative, positive, *keys = [(marker.shape, marker.colour) for marker in drawing.markers]
    assert keys == [positive, negative] and (positive[0], negative[0]) == ("circle", "square")
    assert [text.text for text in drawing.texts] == legend


def test_a_weight_stands_on_the_edge_from_its_column_to_its_row():
    drawing = lay_out(network("a", [[[11, 12, 13], [21, 22, 23]]]))
    places = {text.text: (text.x, text.y) for text in drawing.texts}
    for row, unit in enumerate(["y₁", "y₂"], 1):
        for column, source in enumerate(["x₁", "x₂", "x₃"], 1):
            start, weight, end = places[source], places[f"{row}{column}"], places[unit]
            assert dist(start, weight) + dist(weight, end) - dist(start, end) < 0.1


def test_yes_goes_left():
    texts = sorted(lay_out(tree("a", ("x < -1", "A", "B"))).texts, key=lambda text: text.x)
    assert [text.text for text in texts] == ["A", "yes", "x < −1", "no", "B"]


@pytest.mark.parametrize("seed", range(60))
def test_any_mix_of_shapes_at_any_scale_is_drawn_inside_the_picture(seed):
    random = Random(seed)
    scale = random.choice([1, 1, 1, 1e-7, 0.1, 1e9])

    def some(count):
        return [(random.randint(-3, 3) * scale, random.randint(-3, 3) * scale) for _ in range(count)]

    options = {
        "points": some(random.randint(1, 9)),
        "centroids": some(3),
        "cells": True,
        "links": [some(2)],
        "lines": {"a long name for a line": {"at": (*some(1)[0], scale**2), "shaded": True, "dashed": True}},
        "arrows": {"A": some(2), "B": some(1)[0]},
        "boxes": {"R": some(2)},
        "ellipses": {"E": (some(1)[0], scale)},
        "curves": {"C": some(4)},
        "frame": some(2),
    }
    scene = random.choice([plane, graph])("a", **{name: it for name, it in options.items() if random.random() < 0.6})
    (width, height), drawing = picture(scene).size, lay_out(scene)
    places = [(each.x, each.y) for each in (*drawing.markers, *drawing.texts)]
    places += [point for stroke in drawing.strokes for point in stroke.points]
    assert all(0 <= x <= width and 0 <= y <= height for x, y in places) and max(width, height) < 500


def test_three_dimensions_have_no_picture():
    assert plane("a", [(1, 2, 3)]) is None and plane("a", arrows=[(1, 2, 3)]) is None


def test_the_font_has_the_signs_that_names_use():
    font = ImageFont.truetype(FONT, 30)
    assert all(bytes(font.getmask(sign)) != bytes(font.getmask("\ue123")) for sign in "αθλμξσΣ−≤≥₁₉ᵢᵀ²ŵŷ‖√·")
