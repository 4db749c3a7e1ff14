from fractions import Fraction

import pytest
import sympy

from problems.answers import to_sympy
from problems.parsing.formula import calculate
from problems.parsing.values import Refused, Unreadable

NAMES = {"a": 2, "b": Fraction(7), "c": sympy.Rational(-1, 2), "v": (1, 2, 6)}


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("(a + b + c)/3", "17/6"),
        ("0.1 * a^3 - -a**2", "24/5"),
        ("b % a + b // a + c % 1", "9/2"),
        ("max(a, b) - min(v) + abs(c) + floor(c) + ceil(c)", "11/2"),
        ("sqrt(a)/2", "sqrt(2)/2"),
        ("log2(b) + ln(a)", "log(2) + log(7)/log(2)"),
        ("1/(1 + e^-a)", "1/(exp(-2) + 1)"),
        ("sqrt(8)/sqrt(a)", "2"),
        ("a if a > b else pi", "pi"),
        ("(a, b)/2", "(1, 7/2)"),
        ("mean(v) + comb(b, a) + gcd(a, 6)", "26"),
        ("v[0] + v[a] * v[-2] + [[1, 2], [3, 4]][1][0]", "16"),
        ("round(b/3) + round(b/3, 1)", "43/10"),
    ],
)
def test_values(formula, value):
    assert str(to_sympy(calculate(formula, NAMES))) == value


@pytest.mark.parametrize(
    ("formula", "truth"),
    [
        ("c < a < b and not a == b", True),
        ("a > b or b % 2 == 0", False),
        ("sqrt(8) == 2*sqrt(2) and sqrt(8) <= 2*sqrt(2) <= sqrt(8)", True),
        ("1/sqrt(3) != sqrt(3)/3 or 1/sqrt(3) < sqrt(3)/3 or 1/sqrt(3) > sqrt(3)/3", False),
        ("a == 2 or 1/(a - 2) > 0", True),
        ("a in v", True),
        ("len({a, b, 2}) == 3 or {a, b} != {b, a}", False),
    ],
)
def test_conditions(formula, truth):
    assert calculate(formula, NAMES) is truth


@pytest.mark.parametrize(
    "formula", ["1/(a - 2)", "sqrt(c)", "log(0)", "b % 0", "9^9^9", "exp(exp(exp(9)))", "round(5/2)", "round(-1/8, 2)"]
)
def test_numbers_that_give_no_value(formula):
    with pytest.raises(Refused):
        calculate(formula, NAMES)


@pytest.mark.parametrize(
    "formula",
    [
        "2a",
        "a = b",
        "d + 1",
        "open('f')",
        "a.real",
        "0x1f",
        "-" * 900 + "1",
        "7,850",
        "a < b, b < c",
        "v[3]",
        "v[c]",
        "a[0]",
    ],
)
def test_what_is_no_formula(formula):
    with pytest.raises(Unreadable) as fault:
        calculate(formula, NAMES)
    assert fault.type is Unreadable
