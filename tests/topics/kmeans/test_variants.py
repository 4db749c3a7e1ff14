"""The K-means kinds teach what they are meant to, on data fit for hand work."""

from collections import Counter
from itertools import product
from statistics import multimode

import pytest

from grader.issuing.preview import variety
from problems.drawing.variant import draw
from problems.errors import InputError
from problems.topics import kind_named, kinds_of
from tests.topics.kmeans import oracle
from tests.topics.promises import LEVELS, check_variant, copying, followed_blindly, recipe, stored

KINDS = [*kinds_of(3), "concept"]
UNUSUAL = [
    {"dimensions": 1},
    {"dimensions": 3},
    {"k": 4},
    {"picked": 5},
    {"start": "labels"},
    {"start": "centroids"},
    {"empty": True, "start": "labels"},
    {"empty": True, "start": "centroids"},
]


def possible_asks(name, settings):
    barred = {"moved"} if settings.get("start") == "centroids" else set()
    barred |= {"slope", "vertex"} if "dimensions" in settings else set()
    barred |= {"neighbours"} if settings.get("dimensions") == 3 else set()
    barred |= {"unordered"} if "picked" in settings else set()
    return [ask for ask in kind_named(name).asks if ask not in barred]


@pytest.mark.parametrize(("name", "level", "form"), list(product(KINDS, LEVELS, ("typed", "number", "choice"))))
def test_all_asks_at_once(name, level, form):
    for seed in range(2 if form == "typed" else 1):
        check_variant(recipe(name, kind_named(name).asks, form, difficulty=level), seed)


@pytest.mark.parametrize(
    ("name", "settings"),
    [(n, s) for n, s in product(KINDS, UNUSUAL) if set(s) <= set(kind_named(n).setting_names)],
    ids=str,
)
def test_contract_with_unusual_settings(name, settings):
    if name == "kpp-table":  # its table has a column for each pick, and two at most
        with pytest.raises(InputError, match="picked: must be at most 2"):
            recipe(name, **settings)
        settings = {"picked": 2}
    for seed, level in enumerate(LEVELS):
        check_variant(recipe(name, possible_asks(name, settings), difficulty=level, **settings), seed)


@pytest.mark.parametrize("name", KINDS)
def test_variants_differ(name):
    [found] = variety([draw(recipe(name), seed).question for seed in range(300)])
    assert found.distinct >= 0.98
    by_chance = {"new-point": 0.4, "cluster-figure": 0.3}  # one label among three, and one clustering among four
    assert found.copying < by_chance.get(name, 0.1)


@pytest.mark.parametrize(
    ("name", "ask"), [(n, ask) for n in ("assign", "centroid", "bisector", "kpp-next") for ask in kind_named(n).asks]
)
def test_copying_earns_little_on_any_ask(name, ask):
    for level in LEVELS:
        assert (
            variety([draw(recipe(name, [ask], difficulty=level), seed).question for seed in range(120)])[0].copying
            < 0.1
        )


@pytest.mark.parametrize("level", LEVELS)
def test_assign_teaches_the_tie_rule_on_data_fit_for_hand_work(level):
    sizes = set()
    for seed in range(100):
        given = stored(draw(recipe("assign", difficulty=level), seed).question.given)
        points, centroids, labels = (
            oracle.exact(given["points"]),
            oracle.exact(given["centroids"]),
            given["labels"],
        )
        new = oracle.assign(points, centroids, labels)
        assert centroids == oracle.means(points, labels, len(centroids))
        assert labels != new != oracle.assign(points, centroids, None)
        assert len(set(map(tuple, points))) == len(points) and len(set(new)) == len(set(map(tuple, centroids)))
        assert all(x.denominator == 1 and abs(x) <= 13 for point in points + centroids for x in point)
        tied = [len({*sorted(oracle.d2(p, c) for c in centroids)[:2]}) == 1 for p in points]
        assert level != "hard" or any(tie and old != now for tie, old, now in zip(tied, labels, new))
        sizes.add(tuple(sorted(Counter(labels).values())))
    assert len(sizes) == 1


@pytest.mark.parametrize(("name", "start", "empty"), list(product(("step", "lloyd"), ("labels", "centroids"), (0, 1))))
def test_a_cluster_empties_only_when_asked_and_runs_are_equally_long(name, start, empty):
    made = recipe(name, start=start, empty=bool(empty))
    for seed in range(20):
        variant = draw(made, seed)
        assert len(set(variant.question.parts["q"].answer)) == made.settings.k - empty
        assert name == "step" or len(variant.working) == 3


def test_optimum_shows_a_fixed_point_that_is_not_the_best():
    for seed in range(20):
        question = draw(recipe("optimum"), seed).question
        points, candidates = oracle.exact(stored(question.given)["points"]), question.given["candidates"]
        assert len({oracle.objective(points, candidates[at - 1]) for at in question.parts["q"].answer}) > 1


def test_options_are_distinct_and_placed_independently():
    questions = [draw(recipe("centroid", ["centroids", "objective"], "choice"), seed).question for seed in range(200)]
    pairs = Counter(tuple(part.answer for part in question.parts.values()) for question in questions)
    assert len(pairs) == 16 and max(pairs.values()) < 30
    for part in (part for question in questions for part in question.parts.values()):
        assert len({part.type.tex(part.type.load(option)) for option in part.options}) == 4
        assert part.mistakes


@pytest.mark.parametrize(("name", "ask"), [("step", "objective"), ("lloyd", "objective"), ("kpp-next", "probability")])
def test_the_right_option_has_no_fixed_place_in_order_of_size(name, ask):
    parts = [draw(recipe(name, [ask], "choice"), seed).question.parts["q"] for seed in range(150)]
    places = Counter(sum(part.type.load(o) < part.unposed(part.answer) for o in part.options) for part in parts)
    assert max(places.values()) < 0.45 * len(parts)


@pytest.mark.parametrize("start", ["labels", "centroids"])
def test_manhattan_distance_does_not_end_a_run_where_squared_distance_does(start):
    for seed in range(15):
        question = draw(recipe("lloyd", start=start), seed).question
        points, labels = oracle.exact(stored(question.given)["points"]), question.parts["q"].answer
        means = oracle.means(points, labels, max(labels))
        distances = [[sum(abs(a - b) for a, b in zip(point, mean)) for mean in means] for point in points]
        assert any(row[label - 1] > min(row) for row, label in zip(distances, labels))


def test_the_options_for_a_line_do_not_tell_its_slope():
    paid = 0
    for seed in range(60):
        part = draw(recipe("bisector", form="choice"), seed).question.parts["q"]
        slopes = [a / b if b else None for a, b, _ in oracle.exact(list(part.options))]
        commonest = [letter for letter, slope in zip("ABCD", slopes) if slope in multimode(slopes)]
        paid += (part.answer in commonest) / len(commonest)
    assert paid < 0.4 * 60


@pytest.mark.parametrize(
    ("name", "ask", "level"),
    [("lloyd", "iterations", "easy"), ("optimum", "count", "easy"), ("new-point", "label", "hard")],
)
def test_the_commonest_count_or_label_is_no_better_than_a_guess(name, ask, level):
    parts = [draw(recipe(name, [ask], difficulty=level), seed).question.parts["q"] for seed in range(150)]
    rate, allowed = copying(parts)
    assert rate <= allowed and len({part.answer for part in parts}) >= 3


def test_a_neighbours_labels_and_moves_are_not_followed_through_on_few_points():
    assert followed_blindly(recipe("assign", ["labels", "moved"], difficulty="easy"), 1000) <= 0.02
