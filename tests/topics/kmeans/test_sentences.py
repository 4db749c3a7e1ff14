"""What feedback says of a mistake in the rules is true of the answer that it is said of."""

import json
import re
from dataclasses import replace

import pytest

from problems.drawing.variant import draw
from problems.questions.given import read_given
from problems.topics.kmeans.step import Outset
from templates.wording import Wording
from tests.topics.kmeans import oracle
from tests.topics.promises import recipe

RULES = {
    "tie-to-smallest": lambda nearest, now: nearest[0],
    "tie-to-largest": lambda nearest, now: now if now in nearest else nearest[-1],
    "kept-when-not-nearest": lambda nearest, now: now if now and len(nearest) > 1 else nearest[0],
    "manhattan": lambda nearest, now: now if now in nearest else nearest[0],
}
# The pass, the point, and the cluster that the wrong rule gives it.
CLAIM = re.compile(r"(?s)(?:In pass (\d+), )?.*?x_\{(\d+)\}.*?(?:rule that sends it to|(?<=\$ )to) cluster (\d+)")


def passes_under(name, points, centroids, labels):
    def place(point, now):
        gaps = {k: [abs(a - b) for a, b in zip(point, c)] for k, c in enumerate(centroids, 1) if c}
        far = {k: sum(gap if name == "manhattan" else [each**2 for each in gap]) for k, gap in gaps.items()}
        return RULES[name]([k for k in far if far[k] == min(far.values())], now)

    passes = [labels or [0] * len(points)]
    while len(passes) < 2 or (passes[-1] != passes[-2] and len(passes) < 30):
        passes.append([place(point, now) for point, now in zip(points, passes[-1])])
        centroids = oracle.means(points, passes[-1], len(centroids))
    return passes


@pytest.mark.parametrize(
    ("kind", "ask"), [("lloyd", "labels"), ("lloyd", "objective"), ("assign", "moved"), ("step", "objective")]
)
def test_a_wrong_rule_does_what_is_said_and_gives_the_answer(kind, ask):
    checked = 0
    for seed in range(20):
        question = draw(recipe(kind, [ask], difficulty="hard", start="labels"), seed).question
        [(name, part)], given = question.parts.items(), json.loads(json.dumps(question.given))
        points, labels = oracle.exact(given["points"]), given["labels"]
        centroids = oracle.exact(given.get("centroids")) or oracle.means(points, labels, max(labels))
        for mistake, answer in (each for each in part.mistakes if each[0] in RULES):
            said = " ".join(Wording(question, 2).mistakes(name, (mistake,))).partition("** ")[2]
            number, point, cluster = CLAIM.match(said).groups("1")
            passes = passes_under(mistake, points, centroids, labels)
            last = passes[-1 if kind == "lloyd" else 1]
            moved = [at for at, (a, b) in enumerate(zip(labels, last), 1) if a != b]
            assert passes[int(number)][int(point) - 1] == int(cluster)
            assert oracle.exact(answer) == {"labels": last, "moved": moved}.get(ask, oracle.objective(points, last))
            checked += 1
    assert checked >= 5


def test_a_point_that_moves_again_is_not_said_to_end_where_the_slip_put_it():
    points = [[3, -3], [4, -1], [0, 3], [2, -5], [2, 3], [0, 0], [-2, 2], [1, 6], [-1, -2]]
    outset = read_given(Outset, {"points": points, "labels": [1, 2, 2, 3, 2, 1, 3, 1, 3]})
    question = draw(replace(recipe("lloyd"), given=outset), 0).question
    assert ("tie-to-smallest", [3, 3, 1, 3, 2, 1, 1, 2, 3]) in question.parts["q"].mistakes
    said = " ".join(Wording(question, 2).mistakes("q", ("tie-to-smallest",)))
    assert "In pass 1" in said and "a rule that sends it to cluster 1" in said and "has it in" not in said
