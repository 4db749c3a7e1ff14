"""A later part that is worked rightly from a student's own rounded answers is right (weeks 7 to 12)."""

import numpy as np
import pytest

from problems.answers import exact, rounding
from problems.drawing.variant import draw
from problems.questions.marking import mark_question
from tests.topics.floats import floats
from tests.topics.promises import recipe


def gain(g, entropy, children):
    return entropy - np.average(children, weights=[sum(g["left"]), sum(g["right"])])


def boundary(g, means, covariance):
    w = np.linalg.solve(covariance, means[1] - means[0])
    return "{:.8f}x + {:.8f}y = {:.8f}".format(*w, w @ means.mean(axis=0)).replace("+ -", "- ")


def boosted(g, alpha):
    weights = floats(g["weights"]) * np.exp(-alpha * np.multiply(g["y"], g["predicted"]))
    return weights / weights.sum()


def cross_entropy(g, output):
    return -np.log(output if floats(g["target"])[0] else 1 - output)


CHAINS = [
    ("split", ["entropy", "children", "gain"], {}, gain),
    ("gaussian-nb", ["means", "covariance", "boundary"], {}, boundary),
    ("naive-bayes", ["joints", "posterior"], {}, lambda g, joints: joints[1] / joints.sum()),
    ("perceptron-bound", ["radius", "margin", "bound"], {}, lambda g, radius, margin: (radius / margin) ** 2),
    ("svm", ["weights", "width"], {}, lambda g, w: 2 / np.linalg.norm(w)),
    ("adaboost", ["alpha", "weights"], {}, boosted),
    ("adaboost-rounds", ["errors", "alphas"], {}, lambda g, errors: np.log(1 / errors - 1) / 2),
    ("bagging", ["in_bag", "distinct"], {}, lambda g, inside: g["n"] * inside),
    ("network", ["output", "loss"], {"last": "sigmoid"}, cross_entropy),
]


def rounded_key(part):
    return exact.map_numbers(lambda number: rounding.rounded(number, part.precision(2)), part.type.load(part.answer))


@pytest.mark.parametrize(("kind", "asks", "settings", "work"), CHAINS, ids=[chain[0] for chain in CHAINS])
def test_working_from_rounded_answers_earns_every_mark(kind, asks, settings, work):
    made = recipe(kind, asks, **settings)
    for seed in range(12):
        question = draw(made, seed).question
        *earlier, _ = question.parts.values()
        values = list(map(rounded_key, earlier))
        last = work(question.given, *map(floats, values))
        texts = [part.type.typed(value) for part, value in zip(earlier, values)]
        texts.append(last if isinstance(last, str) else str(np.round(last, 6).tolist()))
        readings = {name: part.asked.read(text) for (name, part), text in zip(question.parts.items(), texts)}
        marks = mark_question(question, readings, 2, lambda _: made.kind)
        assert {mark.verdict for mark in marks.values()} == {"right"}, (seed, texts)
