from io import BytesIO
from itertools import combinations
from math import dist
from xml.etree import ElementTree

import pytest
from PIL import Image

from grader import solve
from grader.student.coaching import fresh
from templates.figures.layout import lay_out
from templates.figures.plots import plane
from templates.figures.png import png
from templates.figures.scene import Bars, Plane
from templates.figures.svg import svg

KMEANS = "assign centroid step lloyd new-point bisector voronoi kpp-next kpp-sequence optimum".split()  # noqa: SIM905


def scenes(passage):
    return [block for block in passage if isinstance(block, Plane | Bars)]


def check_each_name_points_to_its_marker(scene, drawing):
    places = [(marker.x, marker.y) for marker in drawing.markers if marker.shape != "ring"][: len(scene.spots)]
    led = {stroke.points[0] for stroke in drawing.strokes if stroke.width == 1}
    for own, name in zip(places, drawing.texts):
        away = [dist((name.x, name.y), place) for place in places]
        assert min(away) == dist((name.x, name.y), own) or own in led


@pytest.mark.parametrize("kind", KMEANS)
def test_figures_have_alt_text_and_names_that_do_not_collide(kind):
    for seed in range(15):
        wording = fresh(kind, seed=seed)[1]
        assert scenes(wording.situation()) and scenes(wording.solution())
        for scene in scenes(wording.situation() + wording.solution()):
            drawing = lay_out(scene)
            assert Image.open(BytesIO(png(scene))).size == (drawing.width, drawing.height)
            assert ElementTree.fromstring(svg(scene)).get("aria-label") == scene.alt != ""
            names = [text for text in drawing.texts if text.subscript]
            assert all(abs(a.x - b.x) >= 12 or abs(a.y - b.y) >= 12 for a, b in combinations(names, 2))
            if isinstance(scene, Plane):
                check_each_name_points_to_its_marker(scene, drawing)


@pytest.mark.parametrize("kind", KMEANS)
def test_a_question_draws_nothing_that_is_not_given(kind):
    question = (wording := fresh(kind, seed=1)[1]).question
    for scene in scenes(wording.situation()):
        assert isinstance(scene, Plane) and not scene.cells and not scene.shapes
        assert any(spot.centre for spot in scene.spots) == ("centroids" in question.given)
        clusters = [spot.group for spot in scene.spots if spot.group and not spot.centre]
        assert clusters == list(question.given.get("labels", ()))


def test_the_axes_have_one_scale_and_clusters_differ_in_shape():
    origin, right, up = lay_out(plane("", [(0, 0), (3, 0), (0, 3)], [1, 2, 3])).markers[:3]
    assert right.x - origin.x == origin.y - up.y > 0
    assert len({origin.shape, right.shape, up.shape}) == 3


@pytest.mark.parametrize("points", [[[0, 0]], [["1e-9", 0], [0, "2e-9"]], [[10**20, 1], [-5, 10**25]], [[5], [5]]])
def test_data_of_any_scale_can_be_drawn(points):
    [scene, *_] = scenes(solve("lloyd", points=points, centroids=points).passage())
    assert 100 < Image.open(BytesIO(png(scene))).width < 700


def test_a_run_has_a_frame_for_each_pass():
    solution = solve("lloyd", points=[0, 2, 3, 10], centroids=[0, 2])
    assert [scene.title for scene in scenes(solution.passage())] == ["Pass 1", "Pass 2", "Pass 3", "Pass 4"]
