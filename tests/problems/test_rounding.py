"""Whatever obeys the sentence beside the box is right, and no named mistake does."""

import re
from dataclasses import replace
from decimal import ROUND_DOWN, ROUND_HALF_UP, Decimal
from fractions import Fraction

import pytest
from sympy import Rational

from grader import mark_answer
from problems.answers import Classes, Direction, Line, Number, Set, Vector, exact
from problems.answers.reading import caution, doubt
from problems.answers.rounding import Precision
from problems.drawing.variant import Recipe, draw, with_class_precision
from problems.kind import Ask, Given, Kind, Settings
from problems.questions.marking import mark_question
from problems.questions.question import Part, Question
from templates.wording import Wording
from tests.topics.promises import recipe


def marked(question, *texts, kind=None):
    readings = {name: part.asked.read(text) for (name, part), text in zip(question.parts.items(), texts)}
    return list(mark_question(question, readings, 2, lambda _: kind).values())


def one_part(asked, key, **stated):
    return Question("formula", {}, {"q": Part("answer", "1", asked, answer=key, **stated)})


@pytest.mark.parametrize(
    ("kind", "key", "typed", "verdict"),
    [
        ("number", "964/10000", "0.10", "right"),
        ("number", "964/10000", "0.096", "right"),
        ("number", "964/10000", "0.09", "wrong"),
        ("number", "-996/100000", "-0.010", "right"),
        ("number", "94/1000", "0.10", "wrong"),
        ("vector", "[5/4, 0, 2, 0]", "[1.2499998, 1.6e-9, 1.9999997, 2e-9]", "right"),
        ("vector", "[5/4, 0, 2, 0]", "[1.25, 0.01, 2, 0]", "wrong"),
        ("vector", "[1/1000, 0]", "[0.001, 0.004]", "wrong"),
        ("direction", "(1, 0)", "(0.9999, 3e-8)", "right"),
        ("direction", "(1, 0)", "(0.001, 0.004)", "wrong"),
        ("number", "10000000019", "10000000018", "wrong"),
        ("number", "10000000019", "10000000020", "wrong"),
        ("number", "10000000019", "10000000018.0", "wrong"),
        ("number", "10000000019", "1.00000000e+10", "right"),
        ("number", "2^70", "1180591620717411303425", "wrong"),
        ("number", "2^70", "1.1805916207174113e+21", "right"),
        ("number", "30000000058/3", "10000000019", "right"),
        ("number", "1/30", "1/3 1/10", "unreadable"),
        ("number", "4", "2^3 1/2", "unreadable"),
        ("vector", "[1/3, 1/10]", "1/3 1/10", "right"),
        ("matrix", "[[1, 2], [3, 4]]", "[1 3; 2 4]’", "right"),
        ("matrix", "[[1, 2], [3, 4]]", "[1 3; 2 4]′", "right"),
        ("matrix", "[[1, 2], [3, 4]]", "“[1 3; 2 4].’”", "right"),
        ("matrix", "[[1, 2], [3, 4]]", "[1 2; 3 4]’", "wrong"),
        ("matrix", "[[1, 2], [3, 4]]", "‘[1 2; 3 4]’", "right"),
        ("direction", "(1, 2)", "1:2", "right"),
        ("direction", "(1, -2, 3)", "2 : -4 : 6", "right"),
        ("direction", "(1, 2)", "2:1", "wrong"),
        ("vector", "(1, 2)", "1:2", "unreadable"),
    ],
)
def test_the_sentence_with_two_significant_digits(kind, key, typed, verdict):
    assert mark_answer(kind, key, typed).verdict == verdict


@pytest.mark.parametrize(
    ("asked", "key", "stated", "right", "wrong"),
    [
        (Number(), "1/24", {"decimals": 2}, ["0.04", "0.0417", "1/24"], ["0.05", "1/25"]),
        (Number(), "1/24", {"decimals": 3}, ["0.042", "0.041"], ["0.04"]),
        (Number(), "0", {"decimals": 3}, ["-0.0004"], ["0.001"]),
        (Number(), "1/3", {"decimals": 2, "tolerance": "0.05"}, ["0.3", "3/8", "0.38"], ["0.39", "1/4"]),
        (Number(), "200", {"decimals": 2, "tolerance": "2%"}, ["196", "204.0"], ["204.01"]),
        (Line(), ["3", "-200", "1"], {"decimals": 2}, ["y = 0.02x - 0.01"], ["y = 0.03x"]),
        (Direction(2), ["1", "2"], {"decimals": 2}, ["(0.45, 0.89)", "(0.010, 0.020)"], ["(0.002, 0.001)"]),
    ],
)
def test_a_parts_own_sentence(asked, key, stated, right, wrong):
    verdicts = {text: marked(one_part(asked, key, **stated), text)[0].verdict for text in right + wrong}
    assert verdicts == dict.fromkeys(right, "right") | dict.fromkeys(wrong, "wrong")


def in_decimals(number, places, rounding):
    return f"{(Decimal(number.numerator) / number.denominator).quantize(Decimal(10) ** -places, rounding):f}"


@pytest.mark.parametrize(
    ("kind", "ask"),
    [("kernel-pca", "coefficients"), ("adaboost", "weights"), ("naive-bayes", "joints"), ("beta", "mean")],
)
def test_a_class_reads_one_sentence_that_passes_the_key_and_no_mistake(kind, ask):
    made, sentences = with_class_precision(recipe(kind, [ask])), set()
    for seed in range(12):
        question = draw(made, seed).question
        [sentence], part = Wording(question, 2).rounding("q"), question.parts["q"]
        sentences.add(sentence)
        places, key = int(re.search(r"correct to (\d) places\.", sentence)[1]), part.asked.load(part.answer)
        wrong = [part.asked.load(stored) for _, stored in part.mistakes]
        for rounding in (ROUND_HALF_UP, ROUND_DOWN):
            typed = [
                exact.map_numbers(lambda x, way=rounding, to=places: in_decimals(x, to, way), value)
                for value in (key, *wrong)
            ]
            verdicts = [marked(question, str(text).replace("'", ""))[0].verdict for text in typed]
            assert verdicts == ["right"] + ["wrong"] * len(wrong)
    assert len(sentences) == 1


class Whole(Given, frozen=True):
    n: int


def toy(asks, low=3, high=40):
    def propose(rng, settings):
        while True:
            yield Whole(int(rng.integers(low, high)))

    return Recipe("q", Kind("toy", Whole, lambda g: Rational(1, g.n), asks, propose), Settings(tuple(asks)))


def test_a_mistake_that_no_ask_catches_still_stays_wrong():
    nearly = [("one-more", lambda g, share: Rational(1, g.n + 1))]
    made = with_class_precision(toy({"share": Ask(lambda g: Number(), lambda g, share: share, nearly)}, 20, 90))
    for seed in range(30):
        variant = draw(made, seed)
        typed = f"{1 / (variant.given.n + 1):.{variant.question.parts['q'].decimals}f}"
        assert marked(variant.question, typed)[0].mistakes == ("one-more",)


def test_values_too_small_for_any_places_ask_for_significant_digits():
    tiny = toy({"tiny": Ask(lambda g: Number(), lambda g, share: share**9)})
    question = draw(with_class_precision(tiny), 0).question
    assert "significant digits" in Wording(question, 2).rounding()[0]
    assert marked(question, "0.00")[0].verdict == "wrong"


def test_a_later_part_is_right_from_accepted_roundings():
    number = Ask(lambda g: Number(), lambda g, share: share)
    asks = {
        "first": number,
        "second": replace(number, answer=lambda g, share: 2 * share),
        "sum": replace(
            number, answer=lambda g, share: 300 * share, follows={("first", "second"): lambda g, a, b: 100 * (a + b)}
        ),
        "half": replace(number, answer=lambda g, share: 150 * share, follows={"sum": lambda g, total: total / 2}),
    }
    made = replace(toy(asks), given=Whole(7))
    question = draw(made, 0).question

    def verdicts(*texts):
        return [mark.verdict for mark in marked(question, *texts, kind=made.kind)]

    assert verdicts("0.14", "0.28", "42", "21") == ["right"] * 4
    assert verdicts("0.14", "0.28", "42.57", "21.29") == ["right"] * 4  # the second was used exactly
    assert verdicts("0.2", "0.4", "60", "30") == ["wrong"] * 4


def test_work_is_held_to_the_more_lenient_of_two_revisions():
    old, strict, loose = (one_part(Number(), "964/10000", decimals=places) for places in (None, 4, 1))
    assert marked(strict.held_to(old, 2), "0.10")[0].verdict == "right"
    assert marked(strict, "0.10")[0].verdict == "wrong"
    assert loose.held_to(strict, 2) == loose == strict.held_to(loose, 2)


def test_a_reason_is_why_the_mark_was_lost():
    far, short = (marked(one_part(Number(), "1192/10000", decimals=2), text)[0] for text in ("0.5", "0.1"))
    assert (far.note, far.why) == ("", "It is not the right value.")
    assert short.why == "It has too few digits: give 2 decimal places."


def test_a_check_with_no_key_warns_of_too_few_places():
    assert caution(Number().read("2.33"), Precision(3)) == "2.33 has 2 decimal places. Unless it is exact, give 3."
    assert caution(Number().read("0.04"), 2).endswith("give 3.")
    assert not any(caution(Number().read(text), Precision(2)) for text in ("0.30", "2.5", "1/3", "33.3%", "0.1/3"))


def test_a_fraction_is_also_shown_as_the_decimal_that_was_asked_for():
    assert "0.042" in Wording(one_part(Number(), "1/24", decimals=3), 2).answer("q")[0]
    assert "about" not in Wording(one_part(Number(), "7/2", decimals=2), 2).answer("q")[0]


PENALTY = Number(whole=True, most=2, names=(("lasso", "1"), ("ridge", "2")))


@pytest.mark.parametrize(
    ("asked", "texts", "value"),
    [
        (
            Vector((2,), listed=True),
            ["Beta(43, 32)", r"\text{Beta}(43,32)", "a = 43, b = 32", "β = 32, α = 43"],
            (43, 32),
        ),
        (Set(5, "candidate"), ["w2, w4", "{w_2, w_{4}}", "w₂ and w₄", "candidates 2, 4"], (2, 4)),
        (Number(whole=True, most=4), ["P4", "L4", "P_4", "λ₄", "arrow 4", "point P4"], 4),
        (Classes(labels=(0, 1)), ["yes", "Yes."], 1),
        (Classes(labels=(0, 1)), ["no"], 0),
        (PENALTY, ["ridge", "Ridge", "L2", "2"], 2),
        (
            Vector((3,), listed=True, names=(("C", "1/2"),)),
            ["[0, C, C]", "0 C C", "[0, 2C/2, 0.5]"],
            (0, Fraction(1, 2), Fraction(1, 2)),
        ),
    ],
)
def test_the_prompts_own_notation(asked, texts, value):
    assert {text: asked.read(text).value for text in texts} == dict.fromkeys(texts, value)


@pytest.mark.parametrize("text", ["not ridge", "ridge or lasso", "all but 2", "P1 or P2"])
def test_other_words_are_not_guessed_at(text):
    assert PENALTY.read(text).value is None


def test_options_values_in_place_of_their_numbers_go_to_a_person():
    asked = Set(4, "option", values=("4", "1/2", "2", "1"))
    assert asked.read("{4, 0.5}").state == "refused"
    assert "options' values" in doubt(asked, (1, 3), asked.read("{2, 4}"), 2)
    assert not doubt(asked, (1, 3), asked.read("{2, 3}"), 2)
