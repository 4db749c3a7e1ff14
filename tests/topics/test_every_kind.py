"""Every registered kind is held to the same promises, with no line of its own here."""

import json
import shlex
from dataclasses import replace

import pytest
import sympy

from grader import InputError, solve
from grader.issuing.quiz_file import read_quiz
from grader.kinds import find_kind
from grader.student.catalogue import described, example_command
from grader.student.typed_data import given_as_typed
from problems.answers import Number
from problems.drawing.contract import breaches
from problems.drawing.variant import draw, seed_of
from problems.topics import KINDS, kind_named
from templates.media.html import html
from tests.support import ROOT
from tests.topics.promises import LEVELS, check_key, check_variant, followed_blindly, followings, recipe

ASKS = [(name, ask) for name in KINDS for ask in kind_named(name).asks]
COURSE = ROOT.parent / "shared/cases/course.json"


@pytest.mark.parametrize(("name", "ask"), ASKS)
def test_every_difficulty_and_form(name, ask):
    for seed, level in enumerate(LEVELS):
        made = recipe(name, [ask], difficulty=level)
        check_variant(made, seed)
        for more in range(3, 5):
            check_key(draw(made, more).question)
    for form in ("number", "choice"):
        check_variant(recipe(name, [ask], form), 0)


@pytest.mark.parametrize(("name", "ask"), ASKS)
def test_only_a_pictured_ask_needs_its_figure(name, ask, tmp_path):
    path = tmp_path / "quiz.toml"
    path.write_text(f'name = "a"\nseed = "b"\n[[question]]\nkind = "{name}"\nask = "{ask}"\nfigure = false')
    if kind_named(name).asks[ask].pictured:
        with pytest.raises(InputError, match="is read from the figure"):
            read_quiz(path)
    else:
        wording = read_quiz(path).entries[0].worded(0)
        assert "figure" not in html(wording.situation() + wording.prompt("q1"))


@pytest.mark.parametrize(("name", "pair"), [(name, pair) for name in KINDS for pair in followings(name)], ids=str)
def test_a_copied_or_invented_pair_is_not_followed_through(name, pair):
    assert followed_blindly(recipe(name, pair), 34) <= 2 / 30  # the sweep holds a whole class to 2%


@pytest.mark.parametrize("name", KINDS)
def test_the_catalogues_example_can_be_solved(name):
    found = find_kind(name)
    assert found.kind.about and all(ask.about for ask in found.kind.asks.values()) and described(found)
    words = shlex.split(example_command(found))[3:]
    texts = {option.removeprefix("--"): text for option, text in zip(words[::2], words[1::2])}
    solution = solve(name, given_as_typed(found.kind, texts))
    assert next(iter(found.kind.asks)) in solution and "Answers" in solution.page()


def same(ours, theirs):
    if isinstance(theirs, list):
        return len(ours) == len(theirs) and all(map(same, ours, theirs))
    return abs(sympy.N(sympy.sympify(ours) - sympy.sympify(theirs), 40)) < 1e-30


@pytest.mark.skipif(not COURSE.exists(), reason="the course's own examples are not part of the project")
@pytest.mark.parametrize("name", [name for name in KINDS if KINDS[name] not in ("", "kmeans")])
def test_outside_worked_examples(name):
    for case in (case for case in json.loads(COURSE.read_bytes()) if case["kind"] == name):
        solution = solve(name, case["given"])
        assert all(same(solution[ask], answer) for ask, answer in case["answers"].items()), case["id"]
        assert "Answers" in solution.page()


def test_the_contract_catches_a_kind_that_breaks_it():
    made = recipe("centroid", ["objective"])

    class Lenient(Number, frozen=True):
        def accepts(self, key, value, decimals):
            return True

    lenient = {"objective": replace(made.kind.asks["objective"], type=lambda given: Lenient())}
    assert "is marked right" in breaches(replace(made, kind=replace(made.kind, asks=lenient)), 0)[0]
    seeds = iter(range(9))
    unseeded = replace(made.kind, propose=lambda rng, settings: [draw(made, next(seeds)).given])
    assert breaches(replace(made, kind=unseeded), 0) == ["the same seed gives another variant"]


def test_a_seed_never_changes():
    """Or a student who joins late, or a quiz issued again, would get other data than before."""
    assert seed_of("secret", "week3", "graded") >> 192 == 0x1CB2EB2810D560DE
