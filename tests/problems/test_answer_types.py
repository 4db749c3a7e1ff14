import re
from collections import Counter
from fractions import Fraction
from random import Random

import msgspec
import pytest
from sympy import Rational, exp, log, sqrt

from grader import mark_answer
from problems.answers import (
    AnswerType,
    Classes,
    Direction,
    Line,
    Matrices,
    Matrix,
    Number,
    Set,
    Vector,
    WrongShape,
    entries,
    exact,
    one_number,
)  # fmt: skip
from problems.questions.forms import in_form
from problems.questions.number_form import worked_reduction
from problems.questions.question import Part

KEYS = [
    (Number(), log(3) / 2),
    (Number(), exp(-60)),
    (Number(), exp(60)),
    (Number(whole=True), -4),
    (Vector((2,), noun="vector"), (sqrt(2), 1)),
    (Vector((3,), listed=True), (3, 1, 0)),
    (Vector((3,), listed=True), (Rational(1, 4), Rational(1, 4), Rational(1, 2))),
    (Matrix(2, 2), ((1, exp(-2)), (exp(-2), 1))),
    (Matrix(2, 3), ((1, 2, 3), (4, 5, 6))),
    (Matrices(((2, 1), (1, 2))), (((1,), (2,)), ((3, 4),))),
    (Direction(2), (1, 1 + sqrt(2))),
    (Direction(3), (0, -2, 4)),
    (Direction(2, unit=True), (sqrt(2) / 2, -sqrt(2) / 2)),
    (Direction(3, sign_only=True), (1, -3, 2)),
    (Classes(4), (1, -1, 1, 1)),
    (Classes(labels=(0, 1)), 0),
    (Line(), (2, Rational(1, 2), log(3))),
    (Line(), (1 + sqrt(2), -sqrt(3), 1)),
    (Line(1), (sqrt(2), 1)),
]


def posed(asked, key, form, seed=0):
    return in_form(Part("ask", "1", asked, answer=asked.dump(key)), form, 2, Random(seed))[0]


def options(asked, key, seed):
    part = posed(asked, key, "choice", seed)
    return [asked.load(option) for option in part.options], ord(part.answer) - ord("A")


@pytest.mark.parametrize("form", ["typed", "number", "choice"])
@pytest.mark.parametrize(("asked", "key"), KEYS, ids=str)
def test_every_type_in_every_form(asked, key, form):
    part = msgspec.json.decode(msgspec.json.encode(posed(asked, key, form)), type=Part)
    assert part.asked.accepts(part.asked.load(part.answer), part.asked.read(part.text).value, 2)
    if form == "choice":
        right = [asked.accepts(asked.load(asked.dump(key)), asked.load(option), 2) for option in part.options]
        assert right.count(True) == 1 and "ABCD"[right.index(True)] == part.answer
        assert len(right) == (2 if asked == Classes(labels=(0, 1)) else 4)
    if form == "number":
        for side in worked_reduction(asked, asked.load(asked.dump(key))).split(" = "):
            assert Number().read(side).value == exact.load(part.answer)


def test_no_option_stands_out():
    places = Counter()
    for seed in range(60):
        numbers, right = options(Number(), 1 / (1 + exp(-2)), seed)
        assert all(0 < number <= 1 and type(number) is exact.TypedDecimal for number in numbers)
        places[sorted(numbers).index(numbers[right])] += 1
    assert len(places) == 4 and max(places.values()) < 30
    for seed in range(10):
        assert all(abs(a * a + b * b - 1) < 0.03 for a, b in options(*KEYS[12], seed)[0])
        assert all(rows[0][1] == rows[1][0] for rows in options(*KEYS[7], seed)[0])
        assert all(list(row) == sorted(row, reverse=True) for row in options(*KEYS[5], seed)[0])
        assert all(sum(row) == 1 for row in options(*KEYS[6], seed)[0])


@pytest.mark.parametrize(
    "key", [Rational(999, 1000), 1 - exp(-9), Rational(10**400), Rational(1, 10**400), exp(800)], ids=range(5)
)
def test_a_key_at_the_end_of_its_range_still_has_four_options(key):
    assert all(len(set(options(Number(), key, seed)[0])) == 4 for seed in range(3))


def test_the_key_is_not_the_option_most_like_the_others():
    wins = 0
    for seed in range(100):
        matrices, right = options(*KEYS[8], seed)
        entries = [exact.numbers_in(rows) for rows in matrices]
        likeness = [sum(a == b for other in entries for a, b in zip(own, other)) for own in entries]
        wins += likeness.index(max(likeness)) == right
    assert wins < 38


def test_a_transpose_is_a_named_mistake():
    for key, typed in ("[[1, 2], [3, 4]]", "[1 3; 2 4]"), ("[[1, 2, 3], [4, 5, 6]]", "[1 4; 2 5; 3 6]"):
        mark = mark_answer("matrix", key, typed)
        assert (mark.verdict, mark.mistake) == ("wrong", "transposed")
    assert posed(*KEYS[8], "typed").mistakes == (("transposed", [["1", "4"], ["2", "5"], ["3", "6"]]),)
    assert posed(*KEYS[7], "typed").mistakes == ()


def test_where_the_length_counts_only_the_sign_is_free():
    asked = Direction(2, unit=True)
    key = asked.load(["3/5", "4/5"])
    verdicts = [asked.accepts(key, asked.read(text).value, 2) for text in ("(-0.6, -0.8)", "(3, 4)", "(0.6, -0.8)")]
    assert verdicts == [True, False, False]
    assert "not unit length" in asked.why(key, asked.read("(3, 4)").value, 2)


def test_a_type_of_ones_own_needs_two_members():
    class Interval(AnswerType, frozen=True):
        expected = "an interval, as [a, b]"

        def fit(self, parsed):
            low, high = map(one_number, entries(parsed, 2))
            if low > high:
                raise WrongShape("its ends are the wrong way round")
            return low, high

    asked, key = Interval(), (1, sqrt(5))
    for form in ("typed", "number", "choice"):
        part = posed(asked, key, form)
        assert part.asked.accepts(part.asked.load(part.answer), part.asked.read(part.text).value, 2)
    assert asked.read("3 2").state == "misshapen"
    assert asked.why(asked.load(asked.dump(key)), asked.read("1, 2.2").value, 2).startswith("Entry 2 has too few")


@pytest.mark.parametrize(
    ("kind", "key", "typed", "why"),
    [
        ("number", "2/3", "0.7", "It has too few digits: give 2 decimal places."),
        ("number", "1/17", "0.06", "It has too few digits: give 3 decimal places."),
        ("number", "2/3", "0.68", "It is off in its last digits, as happens when a step is rounded too early."),
        (
            "number",
            "2/3",
            "67/100",
            "It is near the answer but not equal to it, and only a decimal may be approximate.",
        ),
        ("number", "2/3", "-0.67", "It has the wrong sign."),
        ("number", "2/3", "5", "It is not the right value."),
        ("vector", "(1, 2, 3)", "(1, -2, 3)", "Entry 2 has the wrong sign; the others are right."),
        ("vector", "[(1, 2), None]", "[(1, 2), (0, 0)]", "Point 2 is wrong; the other is right."),
        ("matrix", "[[1, 2], [3, 4]]", "[1 5; 3 9]", "Entries (1, 2) and (2, 2) are wrong; the others are right."),
        ("classes", "[1, -1, 1]", "-1 1 -1", "Every label is wrong."),
        ("set", "{1, 2, 5}", "{2, 3}", "It leaves out points 1 and 5, and should not have point 3."),
        ("line", "2x + y = 3", "y = 1 - 2x", "It has the right direction, but the wrong constant."),
        ("line", "2x + y = 3", "x + y = 3", "It does not have the right direction."),
        ("line", "2x + 3y = 5", "y = -0.7x + 1.7", "Its coefficients are near the right ones, but not near enough"),
        ("direction", "(1, 2)", "(0.4, 0.9)", "It is near the right direction, but not near enough"),
        ("direction", "(1, 2)", "(0.9, 0.4)", "It is not a multiple of the right vector."),
        ("region", "x < 1, y < 1", "x < 1, y < 0", "It has 1 of the region's 2 edges, and 1 inequality that cuts"),
    ],
)
def test_reasons(kind, key, typed, why):
    assert mark_answer(kind, key, typed).why.startswith(why)


def test_every_reason_about_a_number_is_true():
    seen = Counter()
    for seed in range(1500):
        random = Random(seed)
        key = Fraction(random.randint(-400, 400), random.randint(1, 99))
        x = random.choice((1, 1, 1, -1)) * float(key) * (1 + random.choice((0, 0, 0.02, 1)) * random.uniform(-1, 1))
        text = random.choice((f"{x:.1f}", f"{x:.2f}", f"{x:.3f}", f"{round(x * 100)}/100"))
        mark, typed = mark_answer("number", str(key), text), Fraction(text)
        claims = {
            "sign": key * typed < 0 and abs(key + typed) < 0.01,
            "too few digits": "/" not in text and abs(key - typed) < 10 ** -len(str(float(typed)).partition(".")[2]),
            "last digits": "/" not in text and 0 < abs(key - typed) <= Fraction(3, 100),
            "near the answer": "/" in text and 0 < abs(key - typed) <= Fraction(3, 100),
            "not the right value": key != typed,
        }
        if mark.verdict == "wrong":
            [claim] = [claim for claim in claims if claim in mark.why]
            assert claims[claim], (key, text, mark.why)
            seen[claim] += 1
    assert len(seen) == 5


def test_every_reason_about_entries_names_just_the_wrong_ones():
    for seed in range(300):
        random = Random(seed)
        key, typed = ([random.choice((-1, 1)) for _ in range(5)] for _ in "kt")
        wrong = [at for at in range(1, 6) if key[at - 1] != typed[at - 1]]
        sets = [str([at for at in range(1, 6) if labels[at - 1] > 0]) for labels in (key, typed)]
        for mark in mark_answer("vector", key, typed), mark_answer("classes", key, typed), mark_answer("set", *sets):
            named = range(1, 6) if mark.why.startswith("Every") else map(int, re.findall("[0-9]", mark.why))
            assert sorted(named) == wrong


def test_every_reason_about_a_line_or_a_matrix_is_true():
    for seed in range(300):
        random = Random(seed)
        (a, b, c, d), (p, q, r, s) = ([random.choice((-2, 1, 2)) for _ in range(4)] for _ in "kt")
        line = mark_answer("line", f"{a}x + {b}y = {c}", f"{p}x + {q}y = {r}")
        assert ("has the right direction" in line.why) == (a * q == b * p and a * r != c * p)
        assert ("does not have" in line.why) == (a * q != b * p)
        why = mark_answer("matrix", [[a, b], [c, d]], [[p, q], [r, s]]).why
        wrong = [place for place, x, y in zip(("1, 1", "1, 2", "2, 1", "2, 2"), (a, b, c, d), (p, q, r, s)) if x != y]
        assert ("transpose" in why) == (bool(wrong) and (a, c, b, d) == (p, q, r, s))
        assert "transpose" in why or re.findall("[12], [12]", why) == (wrong if len(wrong) < 4 else [])


def test_a_slip_is_near_and_another_students_answer_seldom_is():
    slips = [
        (Number(), "14/3", "4.7"),
        (Number(), "14/3", "-14/3"),
        (Vector((2, 2)), "(1, 2), (3, 4)", "(1, 2), (3, 5)"),
        (Set(8), "{1, 2, 3}", "{1, 2}"),
        (Line(), "2x + y = 3", "2x + y = 4"),
    ]
    for asked, key, typed in slips:
        assert asked.near(asked.read(key).value, asked.read(typed).value, 2)
    random = Random(0)
    draws = {
        Number(): lambda: Fraction(random.randint(1, 60), random.randint(1, 6)),
        Number(whole=True): lambda: Fraction(random.randint(1, 6)),
        Vector((2, 2)): lambda: tuple((Fraction(random.randint(0, 9)), Fraction(random.randint(0, 9))) for _ in "ab"),
        Classes(6): lambda: tuple(random.choice((-1, 1)) for _ in range(6)),
        Set(7): lambda: tuple(sorted(random.sample(range(1, 8), random.randint(1, 3)))),
    }
    for asked, draw in draws.items():
        pairs = [(draw(), draw()) for _ in range(400)]
        assert sum(asked.near(a, b, 2) for a, b in pairs if a != b) < 48, asked


def test_a_list_with_one_certain_entry_has_wrong_options():
    certain = Vector((3,), listed=True).load(["0", "1", "0"])
    assert len({Vector((3,), listed=True).nudge(certain, Random(seed)) for seed in range(40)} - {certain}) >= 3


def test_labels_that_may_start_from_0_though_they_have_none_go_to_a_person():
    verdicts = [mark_answer("labels", "[2, 2, 3]", typed).verdict for typed in ("[1, 1, 2]", "[0, 0, 1]", "[2, 2, 3]")]
    assert verdicts == ["unreadable", "wrong", "right"]
