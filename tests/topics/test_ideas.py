"""The kinds of weeks 1 to 6 that ask about ideas, figures and chains, on data that were worked by hand."""

import pytest

from grader import solve
from grader.issuing.quiz_file import read_quiz
from grader.issuing.starter import init
from problems.drawing.variant import draw
from problems.errors import InputError
from templates.media.terminal import terminal
from templates.wording import Wording
from tests.topics.promises import check_variant, recipe
from tests.topics.worked import mistaken

SLANT = {"point": [1, 3], "direction": [1, 1], "multiples": [1, 2, 3, 4]}
AXES = {"components": [[1, 1, 0], [0, 0, 1]], "candidates": [[1, -1, 1], [1, 0, 0], [-1, 1, 0]]}
WAITS = {"family": "exponential", "values": [1, 2, 4]}
WAITS["options"] = [[[0, 1, 0], [0, 0, 1]], [[0, 1, 0], [0, 0, -1]], [[1, 0, 0], [0, 0, -1]]]
HUMPS = {"weights": [0.6, 0.4], "means": [0, 10], "deviations": [2, 1], "component": 2}
PEAKS = {"prior": [2, 4], "ones": 5, "zeros": 1, "curves": [[2, 4], [7, 5], [5, 7], [6, 2]]}
SPLIT = {"values": [0, 2], "responsibilities": [0.75, 0.25], "variance": 1}
OUTLIER = {"points": [[0, 0], [1, 0], [2, 0], [3, 8]], "lines": [[0, 0], [2, 0]]}
SEGMENTS = {"points": [[0, 2], [4, 2], [5, 7]], "lines": [[0, 1]], "ends": [[0, 0], [3, 3], [7, 7]]}
NORMAL = {"noise": "gaussian", "prior": "gaussian", "sizes": [4, 9]}
SWEEP = {"knob": "lam", "values": [10, 1, 0.1], "training": [5, 2, 1], "validation": [5.5, 3, 6]}
TRENDS = {"knob": "lam", "curves": [[1, 2, 5], [6, 2, 1], [8, 5, 7], [1, 1, 1]]}
TWO_MODELS = {"knob": "lam", "models": [2, 7], "curves": [[1, 2, 5], [6, 2, 1], [3, 4, 8], [9, 5, 3]]}
CANDIDATES = {"plain": [4, -1], "weights": [[3, -0.5], [0, -2], [2, 0]]}
CHANGES = {"changes": [{"lever": "lam"}, {"lever": "degree"}, {"lever": "prior", "raised": False}]}
PAIRS = {"points": [[0, 0], [1, 0], [9, 0], [10, 0]], "candidates": [[1, 2, 2, 1], [1, 1, 2, 2], [1, 2, 2, 2]]}


@pytest.mark.parametrize(
    ("kind", "ask", "given", "expected"),
    [
        ("proxy", "best", SLANT, {"": 2, "moved-vertically": 1, "moved-horizontally": 3}),
        ("next-component", "next", AXES, {"": 3, "first-checked-alone": 1, "latest-checked-alone": 2}),
        ("kernel-degree", "degree", {"factors": [[[1, 2, 1]], [[1, 0, 1], [3, 0, 0]]]}, {"": 4, "largest-power": 2}),
        ("kpp-table", "probability", {"distances": [1, 2, 3], "target": 2}, {"": "2/7", "unsquared-scores": "1/3"}),
        (
            "kpp-table",
            "ratio",
            {"distances": [[1, 2], [4, 3]], "target": 2, "other": 1},
            {"": "9", "farthest-pick": "4"},
        ),
        ("likelihood", "logarithm", WAITS, {"": 2, "sign-flipped": 1, "factor-once": 3}),
        ("histogram", "heaviest", HUMPS, {"": 1, "heights-for-areas": 2}),
        ("histogram", "mean", HUMPS, {"": 10, "overall-mean": 4}),
        ("beta-density", "curve", PEAKS, {"": 2, "parameters-swapped": 3, "data-ignored": 1, "prior-ignored": 4}),
        ("beta-density", "skewed", PEAKS, {"": [1, 3], "tail-reversed": [2, 4]}),
        ("em-rounds", "first", SPLIT, {"": ["1/2", "3/2"], "hard-assignment": ["0", "2"]}),
        ("em-rounds", "responsibilities", SPLIT, {"": ["1/(exp(-1) + 1)", "1/(1 + E)"]}),
        ("fit-figure", "better", OUTLIER, {"": 2, "errors-unsquared": 1}),
        ("fit-figure", "residuals", SEGMENTS, {"": [1], "perpendicular-taken": [2], "horizontal-taken": [3]}),
        ("map-objective", "lam", NORMAL, {"": "4/9", "ratio-inverted": "9/4", "deviation-for-variance": "2/3"}),
        ("map-objective", "lam", {**NORMAL, "prior": "laplace"}, {"": "8/9", "half-misplaced": "4/9"}),
        ("map-objective", "lam", {**NORMAL, "prior": "laplace", "halved": True}, {"": "4/9"}),
        ("map-objective", "lam", {**NORMAL, "prior": "precision"}, {"": "36", "precision-as-variance": "4/9"}),
        ("penalty-weights", "ridge", {"weights": [[3, 0], [4, 1], [2, 0.5]]}, {"": 3, "penalties-swapped": 1}),
        ("error-curves", "bias", TRENDS, {"": 1, "ends-swapped": 2, "total-taken": 3}),
        ("error-curves", "variance", TWO_MODELS, {"": 2, "ends-swapped": 1, "models-swapped": 4}),
        ("error-curves", "bias", TWO_MODELS, {"": 3, "ends-swapped": 4, "models-swapped": 1}),
        ("penalty-weights", "lasso", CANDIDATES, {"": 3, "penalties-swapped": 1, "impossible-taken": 2}),
        ("mle", "map", {"family": "bernoulli", "values": [1, 1, 0], "decay": 2}, {"": "2/5", "mean-for-mode": "3/7"}),
        ("model-changes", "variance", CHANGES, {"": [1, 3], "trend-reversed": [2], "penalty-reversed": [3]}),
        ("model-choice", "best", SWEEP, {"": 2, "least-training-error": 3, "least-gap": 1}),
        ("model-choice", "overfitting", SWEEP, {"": [3], "underfitting-taken": [1]}),
        ("cluster-figure", "converged", PAIRS | {"candidates": PAIRS["candidates"][1:]}, {"": 1}),
    ],
)
def test_the_key_and_the_mistakes_as_worked_by_hand(kind, ask, given, expected):
    assert expected.items() <= mistaken(kind, ask, given).items()
    assert "Answers" in solve(kind, given).page()


@pytest.mark.parametrize(
    ("kind", "given", "options"),
    [
        ("likelihood", WAITS, ["3 ln λ + 7λ", "3 ln λ - 7λ", "ln λ - 7λ"]),
        (
            "likelihood",
            {"family": "geometric", "options": [[[0, 1, 0], [0, -1, 1]], [[1, 0, 0], [0, 0, 1]]]},
            ["n ln p + (∑ xᵢ - n)ln(1 - p)", "ln p + (∑ xᵢ)ln(1 - p)"],
        ),
        (
            "map-objective",
            {"noise": "gaussian", "prior": "laplace", "options": [[2, 1, 2, 1, -1], [1, 2, 0.5, -0.5, 1]]},
            ["∑(wᵀxᵢ - yᵢ)² + (2σ²/b)∑ |wⱼ|", "∑ |wᵀxᵢ - yᵢ| + (b/(2σ))∑ wⱼ²"],
        ),
    ],
)
def test_an_option_is_printed_as_its_numbers_say(kind, given, options):
    """The oracles read the numbers, and students read the print."""
    wording = solve(kind, given).wording
    printed = terminal(wording.prompt(next(iter(wording.question.parts)))).replace(" ", "")
    assert all(f"{number}.{option}".replace(" ", "") in printed for number, option in enumerate(options, 1))


@pytest.mark.parametrize(
    ("kind", "asks", "settings"),
    [
        *[("likelihood", ["product"], {"family": name, "symbolic": True}) for name in ("bernoulli", "categorical")],
        *[("likelihood", ["logarithm"], {"family": name}) for name in ("geometric", "gaussian", "laplace", "poisson")],
        ("map-objective", ["objective"], {"prior": "flat"}),
        ("map-objective", ["objective"], {"prior": "precision", "symbolic": True, "halved": True}),
        ("map-objective", ["formula"], {"noise": "laplace", "prior": "laplace"}),
        ("map-objective", ["lam"], {"noise": "laplace", "prior": "gaussian", "halved": True}),
        ("error-curves", ["bias"], {"twist": False}),
        ("histogram", ["components", "mean"], {}),
        ("em-rounds", ["first", "responsibilities", "means", "weight"], {}),
        ("kpp-table", ["probability", "ratio"], {"picked": 2, "squared": True}),
        ("mle", ["estimate", "map"], {"flat": False}),
    ],
)
def test_other_settings(kind, asks, settings):
    check_variant(recipe(kind, asks, **settings), 0)


@pytest.mark.parametrize(
    ("kind", "given", "message"),
    [
        ("proxy", {**SLANT, "direction": [0, 0]}, "no direction"),
        ("next-component", {"components": [[1, 1, 0], [1, 0, 0]]}, "perpendicular"),
        ("kpp-table", {"distances": [1, 2], "target": 3}, "numbered from 1 to 2"),
        ("likelihood", {**WAITS, "values": [-1]}, "never gives"),
        ("histogram", {**HUMPS, "means": [0, 1]}, "must exceed"),
        ("beta-density", {**PEAKS, "curves": [[1, 2]]}, "above 1"),
        ("em-rounds", {**SPLIT, "responsibilities": [1, 1]}, "each component"),
        ("map-objective", {**NORMAL, "sizes": [0, 1]}, "above 0"),
        ("penalty-weights", {"weights": [[1, 2], [2, 3]]}, "three fits"),
        ("mle", {"family": "gaussian", "values": [1, 2], "decay": 1}, "exponential or Poisson"),
    ],
)
def test_data_that_make_no_sense_are_refused(kind, given, message):
    with pytest.raises(InputError, match=message):
        solve(kind, given)


@pytest.mark.parametrize("kind", ["proxy", "histogram", "beta-density", "fit-figure", "error-curves", "cluster-figure"])
def test_a_figure_question_prints_none_of_its_data(kind):
    made = recipe(kind, twist=False) if kind == "error-curves" else recipe(kind)  # which names its two models
    texts = {terminal(Wording(draw(made, seed).question, 2).situation()) for seed in range(3)}
    assert len(texts) == 1


IDEAS = {"concept", "wrong-step", "kernel-degree", "likelihood", "map-objective", "penalty-weights"}


@pytest.mark.parametrize("week", range(1, 7))
def test_about_a_third_of_a_starters_marks_are_on_ideas(week, tmp_path):
    init(tmp_path, week=week)
    parts = [
        (entry.recipe.kind, part)
        for entry in read_quiz(tmp_path / "quiz.toml").entries
        for part in draw(entry.recipe, 0).question.parts.values()
    ]
    on_ideas = sum(part.worth for kind, part in parts if kind.name in IDEAS or kind.asks[part.ask].pictured)
    assert 0.3 <= on_ideas / sum(part.worth for _, part in parts) <= 0.4
