"""A tree that is grown from a table."""

import numpy as np
import pytest

from grader import InputError, solve
from tests.topics.floats import floats
from tests.topics.trees.oracle import agrees
from tests.topics.worked import check_solved, mistaken

# The weather table of J. R. Quinlan, "Induction of Decision Trees" (1986).
WEATHER = """sunny hot high weak no, sunny hot high strong no, overcast hot high weak yes, rain mild high weak yes,
rain cool normal weak yes, rain cool normal strong no, overcast cool normal strong yes, sunny mild high weak no,
sunny cool normal weak yes, rain mild normal weak yes, sunny mild normal strong yes, overcast mild high strong yes,
overcast hot normal weak yes, rain mild high strong no"""


def test_named_categories_grow_the_textbook_tree():
    rows = [row.split() for row in WEATHER.split(",")]
    new = ["sunny", "cool", "high", "strong"]
    solution = solve("tree-grow", points=[row[:4] for row in rows], y=[row[4] for row in rows], point=new)
    assert np.allclose(floats(solution["gains"]), [0.246, 0.029, 0.151, 0.048], atol=0.001)
    assert (solution["features"], solution["leaves"], solution["label"]) == ([1, 4, 3], 5, "no")
    assert "thresholds" not in solution and "<svg" in solution.page()


@pytest.mark.parametrize(
    "given",
    [
        {"points": [[0, 0], [0, 1], [1, 0], [1, 1]], "y": [0, 1, 1, 0], "point": [0, 1]},  # no first question gains
        {"points": [1, 1, 2], "y": [-1, 1, 1], "point": [0]},  # equal points with two labels
        {"points": [[1, 5], [2, 5]], "y": [1, 1], "point": [0, 0]},
        {"points": [[0, 1], [1, 2], [2, 3], [2, 4]], "y": [0, 1, 2, 2], "categorical": [1], "point": [7, 1]},
    ],
)
def test_odd_tables(given):
    check_solved(agrees, "tree-grow", given)


@pytest.mark.parametrize("seed", range(4))
def test_random_tables_of_three_classes(seed):
    rng = np.random.default_rng(seed)
    table = {"points": (rng.integers(0, 9, (30, 3)) / 2).tolist(), "y": rng.integers(3, size=30).tolist()}
    check_solved(agrees, "tree-grow", table | {"point": [1, 2, 3]} | ({"max_depth": seed} if seed else {}))


def test_ranking_the_features_once_is_a_named_mistake():
    # The third feature follows the first but for one point, so it gains little once the first is known.
    points = [[5, 0, 6], [5, 8, 6], [5, 8, 6], [5, 8, 1], *[[9, 8, 1]] * 4]
    found = mistaken("tree-grow", "features", {"points": points, "y": [1, 0, 0, 0, 1, 1, 1, 1], "max_depth": 2})
    assert found[""] == [1, 2] and found["root-gains-reused"] == [1, 3]


def test_a_table_past_the_limit_is_refused():
    with pytest.raises(InputError, match="at most 200 points"):
        solve("tree-grow", points=list(range(201)), y=[0] * 201)
