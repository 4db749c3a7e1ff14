import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import sympy
from hypothesis import assume, given
from hypothesis import strategies as st

from grader import InputError, mark_answer
from tests.support import ROOT

TYPES = {
    "number": "1/3",
    "vector": "[(1, 2), (3, 4)]",
    "matrix": "[[1, 2], [3, sqrt(2)]]",
    "direction": "(1, sqrt(2))",
    "classes": "[1, -1]",
    "labels": "[1, 2, 1]",
    "set": "{1}",
    "line": "x=y",
    "region": "x<1",
}


def verdicts(path):
    rows = json.loads(path.read_text("utf-8"))
    return [(row, mark_answer(row["type"], row["key"], row["typed"]).verdict) for row in rows]


def test_spellings():
    assert [r for r, v in verdicts(Path(__file__).with_name("spellings.json")) if (v == "right") != r["right"]] == []


def test_an_entry_too_many_is_not_taken_for_a_decimal_comma():
    assert mark_answer("direction", "(1, -2)", "(1,-2,0)").verdict == "unreadable"
    assert mark_answer("vector", "(2, -3/2)", "[2,-1,5]").verdict == "unreadable"
    assert mark_answer("vector", "(2, -3/2)", "(2; -1,5)").verdict == "right"


def test_a_length_may_name_its_units():
    assert mark_answer("number", "2/sqrt(13)", "0.55 units").verdict == "right"


def test_outside_spellings():
    path = ROOT.parent / "shared/cases/spellings-public.json"
    if not path.exists():
        pytest.skip("other projects' cases are kept outside this repository")
    assert [row for row, verdict in verdicts(path) if (verdict == "right") != row["right"]] == []


def test_harder_spellings_are_right_or_go_to_a_person():
    marked = verdicts(Path(__file__).with_name("more_spellings.json"))
    assert [row for row, verdict in marked if verdict == "right" and not row["right"]] == []
    missed = {row["typed"]: verdict for row, verdict in marked if row["right"] and verdict != "right"}
    assert missed == {"four": "unreadable", "- 2\n- 5\n- 7": "unreadable"}


@pytest.mark.parametrize(
    ("kind", "key", "typed", "verdict"),
    [
        ("number", "1/8", "0.13", "right"),
        ("number", "1/8", "0.12", "right"),
        ("number", "1/8", "0.1301", "wrong"),
        ("number", "-2/3", "-0.66", "right"),
        ("number", "-0.4", "0.4", "wrong"),
        ("number", "1/465", "0.0022", "right"),
        ("number", "1/465", "0.002", "wrong"),
        ("number", "3e-12", "0", "wrong"),
        ("number", "0", "1e-16", "right"),
        ("number", "0", "0.01", "wrong"),
        ("number", "501/250", "2", "right"),
        ("number", "501/250", "200/100", "wrong"),
        ("number", "2/3", "2 ⅓", "wrong"),
        ("number", "199/6", "round(199/6,2)", "right"),
        ("number", "2/3", "0.(6)", "right"),
        ("number", "1/6", "0.1(6)", "unreadable"),
        ("number", "-4", "-2^2", "right"),
        ("number", "1", "1,000", "unreadable"),
        ("number", "9", "6/2(1+2)", "unreadable"),
        ("number", "1/3", "", "blank"),
        ("number", "1/3", "__import__('os').getpid()", "unreadable"),
        ("number", "1/1640", "1/1,640", "unreadable"),
        ("number", "2400", "2 * 1,200", "unreadable"),
        ("vector", "(1200, 2500)", "(1,200, 2,500)", "unreadable"),
        ("vector", "(1200, 2500)", "1,200 2,500", "unreadable"),
        ("vector", "(1200, 3)", "(1,200; 3)", "unreadable"),
        ("vector", "(1, 200)", "(1,200)", "right"),
        ("vector", "(1/8, 3)", "(0,125; 3)", "right"),
        ("matrix", "[[1200, 2], [3, 4]]", "[[1,200, 2],[3, 4]]", "unreadable"),
        ("matrix", "[[1200, 2], [3, 4]]", "1,200 2; 3 4", "unreadable"),
        ("matrix", "[[1, 200], [3, 400]]", "[[1,200], [3,400]]", "right"),
        ("set", "{3, 1200}", "3, 1,200", "unreadable"),
        ("set", "{1, 3, 200}", "{1,200, 3}", "right"),
        ("line", "y = 1200x + 3", "y = 1,200x + 3", "unreadable"),
        ("region", "x <= 1200", "x <= 1,200", "unreadable"),
        ("number", "1/3", "1:3", "right"),
        ("number", "1/4", "1:3", "unreadable"),
        ("number", "1/5", "1:3", "wrong"),
        ("number", "14/3", "5254199565265579/1125899906842624", "right"),
        ("number", "exp(-1/2)", "e^-1/2", "unreadable"),
        ("number", "1/(2*log(2))", "1/2ln2", "unreadable"),
        ("set", "{1, 2, 3, 6}", "1-3, 6", "right"),
        ("set", "{1, 3}", "1-3", "unreadable"),
        ("set", "{1, 3, 5}", "1-3-5", "unreadable"),
        ("set", "{-2, -1}", "[-2 -1]", "right"),
        ("set", "{-2, 1}", "[-2 -1]", "wrong"),
        ("set", "{-1, 3}", "3 -1", "right"),
        ("set", "{1, 3}", "3 -1", "wrong"),
        ("set", "{1, 2, 3}", "1 -3", "unreadable"),
        ("set", "{1, 3}", "3-1", "unreadable"),
        ("set", "{-1, 0, 1, 2}", "-1 to 2", "right"),
        ("set", "{-2, 2}", "-2..2", "wrong"),
        ("set", "{4, 6}", "{2*3-4}", "unreadable"),
        ("set", "{1, 3, 4, 5}", "1, 3...5", "right"),
        ("set", "{1, 2, 3}", "1… 3", "right"),
        ("number", "36", "3...6", "unreadable"),
        ("vector", "(1/3, 2/3)", "0.333... 0.666...", "right"),
        ("line", "5x - 9y = 23", "0.49x - 0.87y = 2.23", "right"),
        ("line", "5x - 9y = 23", "0.48x - 0.87y = 2.23", "right"),
        ("line", "5x - 9y = 23", "0.49x - 0.87y = 2.33", "wrong"),
        ("line", "5x - 9y = 23", "0.49x + 0.87y = 2.23", "wrong"),
        ("region", "5x - 9y <= 23", "-0.49x + 0.87y >= -2.23", "right"),
        ("region", "5x - 9y <= 23", "0.49x - 0.87y >= 2.23", "wrong"),
        ("vector", "(3/2, 5/2)", "[(1,5),(2,5)]", "wrong"),
        ("vector", "[(1, 2), None]", "[[1. 2.]\n [nan nan]]", "right"),
        ("labels", "[1, 2]", "[1.001, 2]", "wrong"),
        ("line", "2x + 3y = 5", "y = -0.67x + 1.67", "right"),
        ("line", "2x + 3y = 5", "y = -0.7x + 1.67", "wrong"),
        ("line", "x = 1", "x^2 = 1", "wrong"),
        ("line", "3x + y = 16", "||x - (1,3)||^2 = ||x - (7,5)||^2", "right"),
        ("line", "3x + y = 16", "(6, 2)·x = 32", "right"),
        ("region", "2x + y <= 3 and 2x - y <= -1", "2x+y<=3,2x-y<=-1", "right"),
        ("region", "3x + y <= 1 and x >= 0", "x + 0.33y <= 0.33, x >= 0", "right"),
        ("region", "x <= 1", "x <= 1 and x >= 2", "wrong"),
        ("region", "x <= 1 and y <= 1", "x <= 1, y <= 1, x + y <= 2", "right"),
        ("region", "x <= 1 and y <= 1", "x <= 1, y <= 1, 100x + 100y <= 199", "wrong"),
    ],
)
def test_rules(kind, key, typed, verdict):
    assert mark_answer(kind, key, typed).verdict == verdict


def test_an_unreadable_answer_is_told_the_place_and_the_form():
    note = mark_answer("vector", "(1, 2)", "(1, 2 ?)").note
    assert "“?)” is not expected after “(1, 2”" in note and "as (x, y)" in note
    assert "1.333 or 1333" in mark_answer("number", "1", "1,333").note


@pytest.mark.parametrize(
    "typed",
    ["9**9**9", "1e999999999", "(" * 50_000, "(" * 4000 + "1" + ")" * 4000, "9" * 5000, "-" * 9000 + "1",
     "2^" * 4000 + "2", "[[[1]*999]*999]*999", "10^299*10^299", "round(1, 10**9)", "(x+y+z)^99", "1/0"],
    ids=lambda typed: typed[:12],
)  # fmt: skip
def test_past_a_limit_an_answer_is_refused(typed):
    assert mark_answer("labels", "[1, 2]", typed).verdict == "unreadable"


def test_a_bad_key_or_type_is_an_error():
    for arguments in (("number", "(", "1"), ("vector", "9" * 20_000, "1"), ("tensor", "1", "1")):
        with pytest.raises(InputError):
            mark_answer(*arguments)


fractions = st.fractions(-50, 50, max_denominator=30)
NUMBERS = [
    str,
    repr,
    lambda x: f"{float(x)}",
    lambda x: repr(np.float64(x)),
    lambda x: f"{x.numerator * 3}/{x.denominator * 3}",
    lambda x: sympy.latex(sympy.Rational(x)),
    lambda x: sympy.srepr(sympy.Rational(x)),
    lambda x: str(x).replace("-", "−"),
    lambda x: f"{float(x) * 100:.4f}%",
]
LISTS = ["({}, {})", "[{},{}]", "{}; {}", "np.array([{}, {}])", '"{}, {}"', "x = {}, y = {}", "[\n  {},\n  {},\n]"]


@given(fractions, fractions, st.sampled_from(NUMBERS), st.sampled_from([-1, Fraction(1, 50), 2]))
def test_any_value_reads_back_and_no_other_does(a, b, spell, change):
    assert mark_answer("number", str(a), spell(a)).verdict == "right"
    assert mark_answer("number", str(a), spell(a + change)).verdict == "wrong"
    for layout in LISTS:
        assert mark_answer("vector", f"({a}, {b})", layout.format(spell(a), spell(b))).verdict == "right"
        assert mark_answer("vector", f"({a}, {b})", layout.format(spell(a), spell(b + change))).verdict == "wrong"


@given(st.lists(st.tuples(fractions, fractions), min_size=2, max_size=4), st.sampled_from([str, repr]))
def test_what_numpy_and_sympy_print_reads_back(rows, show):
    key = str([f"({a}, {b})" for a, b in rows])
    for printed in (show(np.array(rows, float)), show(sympy.Matrix(rows)), sympy.latex(sympy.Matrix(rows))):
        assert mark_answer("vector", key, printed).verdict == "right"


@given(*[st.integers(-9, 9)] * 3, fractions, st.sampled_from([str, sympy.latex]))
def test_any_multiple_of_a_line_or_half_plane(a, b, c, scale, spell):
    assume((a or b) and scale)
    x, y = sympy.symbols("x y")
    left, right = (a * x + b * y) * sympy.Rational(scale), c * sympy.Rational(scale)
    assert mark_answer("line", f"{a}x + {b}y = {c}", spell(sympy.Eq(left, right))).verdict == "right"
    assert mark_answer("line", f"{a}x + {b}y = {c}", spell(sympy.Eq(left, right + 1))).verdict == "wrong"
    assert mark_answer("region", f"{a}x + {b}y <= {c}", spell(left <= right)).verdict == ("wrong", "right")[scale > 0]


PIECES = [
    *"0123456789()[]{},;:.+-*/^%=<>|&xyz \n\"'\\½²−†√πe─⎡⎛",
    "ln",
    "log_",
    "exp(",
    "\\frac",
    "sqrt(",
    "None",
    " and ",
    " or ",
    "Eq(",
    "set(",
    "mu1=",
]


@given(st.one_of(st.text(max_size=30), st.lists(st.sampled_from(PIECES), max_size=14).map("".join)))
def test_any_text_gets_a_verdict(typed):
    for kind, key in TYPES.items():
        assert mark_answer(kind, key, typed).verdict in ("right", "wrong", "blank", "unreadable")
