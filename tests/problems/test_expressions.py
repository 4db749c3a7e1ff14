"""Expression and word answers."""

import tomllib
from pathlib import Path
from random import Random

import pytest
import sympy

from grader import mark_answer
from problems.answers import Expression, Word
from problems.questions.marking import mark_question
from problems.questions.question import Part, Question
from templates.media.terminal import terminal

CASES = tomllib.loads((Path(__file__).parent / "expression_spellings.toml").read_text("utf-8"))["case"]
ALLOWED = {
    "right": {"right"},
    "wrong": {"wrong"},
    "meant": {"right", "unreadable"},
    "mistaken": {"wrong", "unreadable"},
    "unclear": {"unreadable"},
}


def verdict(asked, key, typed, also=()):
    question = Question("formula", {}, {"q": Part("answer", "1", asked, answer=asked.dump(key), also=also)})
    return mark_question(question, {"q": asked.read(typed)}, 2, lambda _: None)["q"].verdict


def type_of(case):
    variables = case["variables"]
    domains = tuple(variables.values()) if isinstance(variables, dict) else ()
    return Expression(tuple(variables), domains, 2 if case["key"][0] == "[" else 1)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["key"])
def test_no_spelling_gets_a_false_verdict(case):
    asked = type_of(case)
    found = [(label, typed, verdict(asked, case["key"], typed)) for label in ALLOWED for typed in case.get(label, ())]
    assert [(label, typed, got) for label, typed, got in found if got not in ALLOWED[label]] == []


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["key"])
def test_what_a_student_is_shown_means_what_was_read(case):
    asked = type_of(case)
    for value in (asked.read(typed).value for typed in case["right"]):
        assert asked.read(value).value == value
        assert asked.accepts(value, asked.read(asked.tex(value)).value, 2), asked.tex(value)
        assert "\\" not in terminal([f"${asked.tex(value)}$"])


def test_against_sympys_own_algebra():
    x, y = sympy.symbols("x y")
    random, asked = Random(0), Expression(("x", "y"))

    def factor():
        return random.randint(1, 5) * random.choice((x, y, x * y, sympy.exp(x))) + random.randint(-4, 4)

    for _ in range(25):
        key, other = factor() * factor() / (factor() ** 2 + 1), factor()
        assert verdict(asked, str(key), str(sympy.expand(key))) == "right"
        assert verdict(asked, str(key), str(key + other / 10**20)) == "wrong"


@pytest.mark.parametrize(
    ("variables", "key", "typed", "expected"),
    [
        ({"s": "real"}, "s", "sqrt(s^2)", "wrong"),
        ({"s": "positive"}, "s", "sqrt(s^2)", "right"),
        (["s"], "s", "sqrt(s^2)", "unreadable"),
        (["s"], "log(s**2)", "2 ln s", "unreadable"),
        (["s"], "Max(0, s - 50)", "0", "wrong"),
        (["s"], "(s - 5)**2", "(s - 5)2", "unreadable"),
        (["s"], "log(2*s)", "log2s", "unreadable"),
        (["s"], "sqrt(s)", "s^1/2", "unreadable"),
        (["s"], "2**(s - 1)", "2^s-1", "unreadable"),
        (["s"], "2**s - 1", "2^s-1", "right"),
        (["s"], "1/(1 + exp(-s))", "1/1+e^-s", "unreadable"),
        (["s"], "s/3", "0.333s", "unreadable"),
        (["s"], "s", "exp(exp(exp(exp(99s))))", "wrong"),
        (["s"], "s", "9^9^9^9", "wrong"),
        (["s"], "s", "(" * 100 + "s" + ")" * 100, "unreadable"),
        (["s"], "s", "s+" * 1000 + "s", "unreadable"),
        (["s"], "s", "1/s " * 40, "unreadable"),
        (["s"], "s", "__import__('os')", "unreadable"),
        (["s"], "s", "...", "blank"),
    ],
)
def test_domains_and_limits(variables, key, typed, expected):
    assert verdict(type_of({"variables": variables, "key": key}), key, typed) == expected


def test_mark_answer_finds_the_variables_in_the_key():
    assert mark_answer("expression", "2*a*sqrt(w)", "√w·2a").verdict == "right"
    assert mark_answer("expression", "2*w", "-2w").why == "It has the wrong sign."


@pytest.mark.parametrize(
    ("expected", "texts"),
    [
        ("right", ["lasso", " LASSO. ", '"Lasso"', "l1", "L 1", "L-1", "$L_1$", "ℓ₁", r"\ell_1", '("lasso")']),
        ("wrong", ["ridge", "Elastic Net", "elastic-net"]),
        ("unreadable", ["laso", "not ridge", "lasso or ridge", "L0", "x" * 500]),
        ("blank", ["", "...", '""']),
    ],
)
def test_words(expected, texts):
    asked = Word(("ridge", "elastic net"))
    assert {text: verdict(asked, "lasso", text, ("L1",)) for text in texts} == dict.fromkeys(texts, expected)


def test_a_minus_sign_is_not_spacing():
    assert verdict(Word(("1",)), "-1", "1") == "wrong"
