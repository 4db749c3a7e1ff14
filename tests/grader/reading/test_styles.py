"""Students' ways of working, run in a real kernel: each gets its mark or goes to a person, and few do that."""

import json
import sys
from collections import Counter
from pathlib import Path

import pytest

from grader.reading.attempts import read_attempt
from grader.reading.meaning import meanings, settled, settles
from grader.reading.running import run_all, trials_of
from grader.store.origins import Origin
from problems.answers import Labels, Line, Number, Region, Set, Vector
from problems.answers.choice import Choice
from problems.questions.marking import mark_question
from problems.questions.question import Part, Question
from tests.grader.reading.styles import kernel, played, styles_in

STYLES = list(styles_in(Path(__file__).with_name("styles.txt")))
HARD = list(styles_in(Path(__file__).with_name("hard_styles.txt")))


def type_of(style):
    entries = style.value.count(",") + 1
    return {
        "number": Number(),
        "whole": Number(whole=True),
        "vector": Vector((entries // 2, 2) if style.value.startswith("[") else (entries,)),
        "labels": Labels(entries),
        "set": Set(5),
        "line": Line(),
        "region": Region(),
        "choice": Choice(4),
    }[style.type]


def outcome(style, answer):
    asked = type_of(style)
    question = Question("", {}, {"q1": Part("", "1", asked, answer=asked.dump(asked.read(style.value).value))})
    readings, doubts = meanings(question, {"q1": answer} if answer else {}, 2)
    verdict = mark_question(question, readings, 2, lambda _: None)["q1"].verdict
    return "review" if doubts["q1"] or verdict == "unreadable" else verdict


@pytest.fixture(scope="module")
def client():
    with kernel() as started:
        yield started


def answer_of(client, style):
    parts = {"q1": Part("", "1", type_of(style))}
    return read_attempt("a.ipynb", played(client, style), Origin(), parts).answers.get("q1")


@pytest.fixture(scope="module")
def answers(client):
    return [answer_of(client, style) for style in STYLES]


@pytest.fixture(scope="module")
def hard_answers(client):
    return [answer_of(client, style) for style in HARD]


def test_no_hard_style_is_marked_wrongly(hard_answers):
    outcomes = {style.name: outcome(style, answer) for style, answer in zip(HARD, hard_answers)}
    assert [name for name, verdict in outcomes.items() if verdict == "wrong"] == []
    assert list(outcomes.values()).count("right") >= 20


def test_no_style_is_marked_wrongly_and_only_the_doubtful_go_to_review(answers):
    outcomes = {style.name: outcome(style, answer) for style, answer in zip(STYLES, answers)}
    assert outcomes == {style.name: "review" if style.doubtful else "right" for style in STYLES}
    assert len(outcomes) == len(STYLES) and sum(style.doubtful for style in STYLES) <= len(STYLES) / 10


def after_the_sandbox(style, answer):
    waiting = list(trials_of({"q1": Part("", "1", type_of(style))}, {"q1": answer} if answer else {}, 2, True))
    return waiting[0].answer(answer, run_all(waiting)[0]) if waiting else answer


@pytest.mark.skipif(sys.platform != "linux", reason="some styles need pandas in the sandbox")
def test_the_sandbox_settles_most_doubts_and_none_wrongly(answers, hard_answers):
    pairs = list(zip(STYLES + HARD, answers + hard_answers))
    before = Counter(outcome(style, answer) for style, answer in pairs)
    after = {style.name: outcome(style, after_the_sandbox(style, answer)) for style, answer in pairs}
    assert [name for name, verdict in after.items() if verdict not in ("right", "review")] == []
    assert list(after.values()).count("review") < before["review"] / 2


def test_one_run_from_the_top_does_not_overrule_a_cell_that_was_run_for_each_pass(client):
    [style] = [each for each in HARD if each.name == "one cell run for each pass"]
    answer = answer_of(client, style)
    assert settles(answer, Number(), 2)
    assert [outcome(style, settled(answer, value)) for value in ("4.0", "1.0")] == ["review", "right"]


def test_pythons_log_is_not_silently_taken_in_the_questions_base():
    shown = {"output_type": "execute_result", "data": {"text/plain": "2.0794415416798357"}}
    source = "from math import log\nq1 = log(8)\nq1"
    cell = {"cell_type": "code", "source": source, "execution_count": 1, "outputs": [shown]}
    question = Question("", {}, {"q1": Part("", "1", Number(log2=True), answer="3")})
    found = read_attempt("a.ipynb", json.dumps({"cells": [cell]}).encode(), Origin(), question.parts)
    assert "saved output shows 2.079" in meanings(question, found.answers, 2)[1]["q1"]
