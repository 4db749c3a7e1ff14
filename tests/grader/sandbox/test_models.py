"""Every ask that offers the code form: its model solution against the exact key."""

import re
import warnings
from functools import cache, partial
from itertools import islice

import numpy as np
import pytest
from sklearn.metrics.pairwise import linear_kernel, polynomial_kernel, rbf_kernel

from grader.reading.running import Trial
from grader.sandbox.session import SandboxSession
from problems.drawing.hidden import HIDDEN, in_code_form, model_agrees, varied_variants
from problems.drawing.mutants import changed_sources, fixed_parameters
from problems.drawing.variant import Recipe
from problems.questions import wire
from problems.questions.code import CallOutcome
from problems.questions.marking import mark_question
from problems.questions.question import Question
from problems.questions.stated import settings_of
from problems.topics import KINDS, TOPICS, kind_named

OFFERED = [(kind, name) for kind in KINDS for name, ask in kind_named(kind).asks.items() if ask.code]


def recipe_of(kind, ask):
    return Recipe("q1", kind_named(kind), settings_of(kind_named(kind), [ask]), form="code")


@cache
def part_of(kind, ask):
    return in_code_form(recipe_of(kind, ask), 1, {})[1]["q1"]


def mark(part, outcomes):
    return mark_question(Question("any", {}, {"q1": part}), {"q1": part.code.reading(outcomes)}, 2, lambda _: None)[
        "q1"
    ]


def test_every_week_offers_it():
    assert {KINDS[kind] for kind, _ in OFFERED} == {topic.folder for topic in TOPICS.values() if topic.kinds}


@pytest.mark.parametrize(("kind", "ask"), OFFERED)
def test_no_hidden_data_are_passed_over_for_a_fault_in_the_model(kind, ask):
    recipe = recipe_of(kind, ask)
    for variant in islice(varied_variants(recipe, 2, {}), HIDDEN):
        assert model_agrees(recipe, variant.question.parts["q1"], variant), variant.given


@pytest.mark.parametrize(("kind", "ask"), OFFERED)
def test_a_constant_fails_and_each_mistake_is_named(kind, ask):
    part = part_of(kind, ask)
    calls = part.code.calls
    assert HIDDEN < len(calls) < 2 * HIDDEN
    assert mark(part, [CallOutcome(part.code.example_answer)] * len(calls)).verdict == "wrong"
    for name, stored in part.mistakes:
        marked = mark(part, [CallOutcome(call.type.show(value)) for call, value in zip(calls, part.code.load(stored))])
        assert marked.verdict == "wrong", name
        assert name in marked.mistakes


@pytest.mark.parametrize(("kind", "ask"), OFFERED)
def test_the_data_have_only_the_labels_that_the_task_promises(kind, ask):
    function = part_of(kind, ask).code
    for promised in re.findall(r"(-1|0) or \+?1\b", function.task):
        for call in function.calls:
            assert {*wire.unpacked(call.arguments["y"])} <= {int(promised), 1}


# The mutants that give the model's own answer on any data.
SCALES_EVERY_DISTANCE = {"((points[:, None, :] - centroids[None, :, :]) ** 2).sum", "((points - point) ** 2).sum"}
EQUIVALENT = {
    ("pca", "component"): {"centred.T @ centred / len(points) → centred.T @ centred"},  # the same eigenvectors
    ("kernel", "centred"): {"0 → 1"},  # the axis of a symmetric matrix
    ("em", "responsibilities"): {"2 * np.pi * variances → variances", "2 * np.pi → 2", "2 * np.pi → np.pi", "2 → 3"},
    ("perceptron", "weights"): {"right < len(y) → right <= len(y)"},  # one more point is checked again
}


def earns_the_marks(part, function):
    def outcome(call):
        return CallOutcome(
            wire.as_text(wire.packed(function(**{n: wire.unpacked(v) for n, v in call.arguments.items()})))
        )

    with warnings.catch_warnings(action="ignore"):
        try:
            return mark(part, list(map(outcome, part.code.calls))).verdict == "right"
        except Exception:
            return False


@pytest.mark.parametrize(("kind", "ask"), OFFERED)
def test_every_mutant_fails_unless_it_is_equivalent(kind, ask):
    part, model = part_of(kind, ask), kind_named(kind).asks[ask].code
    calls = [{name: wire.unpacked(value) for name, value in call.arguments.items()} for call in part.code.calls]
    mutants = [*changed_sources(part.code.model, "q1"), *fixed_parameters(model, calls)]
    assert earns_the_marks(part, model) and len(mutants) >= 3
    passing = {mutant.change for mutant in mutants if earns_the_marks(part, mutant.function)}
    scaling = {change for change in passing if change.partition(" → ")[0] in SCALES_EVERY_DISTANCE}
    assert passing - scaling <= EQUIVALENT.get((kind, ask), set())


def knn_with_three(points, y, k, point):
    return np.bincount(y[np.argsort(np.linalg.norm(points - point, axis=1), kind="stable")[:3]] + 1).argmax() - 1


def knn_with_any(points, y, k, point):
    return np.bincount(y[np.argsort(np.linalg.norm(points - point, axis=1), kind="stable")[:k]] + 1).argmax() - 1


def knn_by_sorted_pairs(points, y, k, point):
    labels = [label for _, label in sorted(zip(((points - point) ** 2).sum(axis=1), y))[:k]]
    return max(sorted(set(labels)), key=labels.count)


def least_squares(points, y, intercept):
    X = np.c_[np.ones(len(y)), points] if intercept else points
    return np.linalg.solve(X.T @ X, X.T @ y)


def kernel(points, degree, sigma2, width=2):
    if sigma2 is None:
        return polynomial_kernel(points, degree=degree, gamma=1) if degree else linear_kernel(points)
    return rbf_kernel(points, gamma=1 / (width * sigma2))


def score(points, y, alpha, point, degree):
    return sum(
        a * label * ((1 + x @ point) ** degree if degree else x @ point) for a, label, x in zip(alpha, y, points)
    )


@pytest.mark.parametrize(
    ("kind", "ask", "right", "wrong"),
    [
        ("knn", "label", knn_with_any, knn_with_three),
        ("knn", "label", knn_with_any, knn_by_sorted_pairs),
        ("least-squares", "weights", least_squares, lambda points, y, intercept: least_squares(points, y, False)),
        ("kernel", "matrix", kernel, partial(kernel, width=1)),
        ("kernel", "matrix", kernel, lambda degree, **rest: kernel(degree=degree and 2, **rest)),
        ("svm-dual", "score", score, lambda degree, **rest: score(degree=degree and 2, **rest)),
    ],
)
def test_code_that_was_written_apart_from_the_model_gets_its_due(kind, ask, right, wrong):
    for seed in range(3):
        part = in_code_form(recipe_of(kind, ask), seed, {})[1]["q1"]
        assert earns_the_marks(part, right) and not earns_the_marks(part, wrong)


def test_every_model_earns_full_marks_in_the_sandbox(sandbox):
    with SandboxSession() as session:
        for kind, ask in OFFERED:
            part = part_of(kind, ask)
            marked = mark(part, Trial("q1", ((1, part.code.model),), part.code).run(session).outcomes)
            assert marked.marks == 1, (kind, ask, marked.why)
