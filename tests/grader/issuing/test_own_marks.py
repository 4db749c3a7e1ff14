"""The marks of an instructor's own questions, where the student or the author has made a usual slip."""

import pytest

from grader import InputError
from grader.issuing.quiz_file import read_quiz
from grader.issuing.variants import draw_questions
from grader.kinds import issued_kind
from problems.questions.marking import mark_question
from tests.support import quiz

FORMULA = 'kind = "formula"; text = "Find it."; '
FIRST_PART = '{ name = "p", text = "?", answer = "1/3", accept = ["1/9"], mistakes.odds = "2/7" }'


def last_verdict(tmp_path, settings, *typed):
    (tmp_path / "quiz.toml").write_text(quiz(FORMULA + settings))
    question = draw_questions(read_quiz(tmp_path / "quiz.toml"), "ant")["q1"].question
    readings = {name: part.asked.read(text) for (name, part), text in zip(question.parts.items(), typed)}
    return list(mark_question(question, readings, 2, issued_kind).values())[-1].verdict


@pytest.mark.parametrize(
    ("answer", "earlier", "later", "verdict"),
    [
        ("100*p", "0.29", "29", "right"),
        ("100*p", "0.29", "28.57", "right"),
        ("100*p", "0.11", "11.11", "right"),
        ("100*p", "0.33", "28.57", "wrong"),
        ("100*p", "0.9", "90", "wrong"),
        ("100*p", "2/7", "28.57%", "unreadable"),
        ("log2(p)", "2/7", "log(2/7)", "unreadable"),
        ("[p, 2*p, 3*p]", "2/7", "[2/7, 4/7, 1/7]", "partial"),
        ("[p, 2*p, 3*p]", "0.9", "[0.9, 1.8, 2]", "wrong"),
    ],
)
def test_a_key_that_follows_from_a_slip_is_as_good_as_the_true_one(tmp_path, answer, earlier, later, verdict):
    parts = f'partial = true; part = [{FIRST_PART}, {{ text = "?", answer = "{answer}" }}]'
    assert last_verdict(tmp_path, parts, earlier, later) == verdict


@pytest.mark.parametrize(
    ("settings", "typed", "verdict"),
    [
        ("answer = 0.33", "1/3", "unreadable"),
        ("answer = 0.66", "2/3", "unreadable"),
        ("answer = 0.693", "ln(2)", "unreadable"),
        ('answer = "np.round([1/3, 2/3], 2)"', "[1/3, 2/3]", "unreadable"),
        ('answer = [0.45, 0.89]; type = "direction"', "(1, 2)", "unreadable"),
        ('answer = "y = 0.33*x + 1"; type = "line"', "y = x/3 + 1", "unreadable"),
        ("answer = 0.33", "0.333", "right"),
        ("answer = 0.35", "1/3", "wrong"),
        ('answer = "1/3"', "33/100", "wrong"),
        ('answer = "pi"', "22/7", "wrong"),
        ('answer = "1/8"', "12/100", "wrong"),
        ('answer = [4, 9]; type = "direction"', "(1, 2)", "wrong"),
    ],
)
def test_an_exact_answer_is_not_wrong_for_a_key_that_its_author_rounded(tmp_path, settings, typed, verdict):
    assert last_verdict(tmp_path, settings, typed) == verdict


def test_an_eigenvector_needs_its_type(tmp_path, issue):
    settings = 'answer = "eigvec([[2, 1], [1, 2]], 0)"'
    assert last_verdict(tmp_path, settings, "(0.71, 0.71)") == "right"  # as in a quiz that is already out
    with pytest.raises(InputError, match=r'question q1: .* type = "direction"'):
        issue(quiz(FORMULA + settings))
    issue(quiz(f'{FORMULA}{settings}; type = "vector"'))


@pytest.mark.parametrize(
    ("answer", "typed", "verdict"),
    [
        ("5/2", "2.5 (5/2)", "unreadable"),
        ("sqrt(2)", "√2 (1.41)", "unreadable"),
        ("sqrt(2)", "1.41 (sqrt(2))", "unreadable"),
        ("sqrt(2)", "√2, 1.41", "unreadable"),
        ("[1/3, 2/3]", "0.33 (1/3), 0.67 (2/3)", "unreadable"),
        ("[1/3, 2/3]", "(0·33, 0·67)", "unreadable"),
        ("1234567", "12,34,567", "right"),
        ("25/4", "2.5 (5/2)", "right"),
        ("10", "2·5", "right"),
        ("3", "2.5 (5/2)", "wrong"),
        ("2/3", "2/3, 1/3", "wrong"),
        ("[1, 2]", "(1, 2) (3, 4)", "wrong"),
    ],
)
def test_one_number_is_not_wrong_for_looking_like_two(tmp_path, answer, typed, verdict):
    assert last_verdict(tmp_path, f'answer = "{answer}"', typed) == verdict


@pytest.mark.parametrize(
    ("typed", "verdict"),
    [
        (["0.33", "66"], "partial"),
        (["2/7", "400/7"], "partial"),
        (["2/7", "200/7"], "right"),
        (["0.9", "180"], "wrong"),
        (["2/7", "400/7", "407/7"], "right"),
    ],
)
def test_a_named_mistake_on_top_of_a_slip_earns_its_credit(tmp_path, typed, verdict):
    second = '{ name = "s", text = "?", answer = "100*p", mistakes.doubled = "200*p" }'
    parts = [FIRST_PART, second, '{ text = "?", answer = "s + 1" }'][: len(typed)]
    assert last_verdict(tmp_path, f"credit.doubled = 0.5; part = [{', '.join(parts)}]", *typed) == verdict
