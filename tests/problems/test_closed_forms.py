import pickle
import subprocess
import sys
import tomllib
from fractions import Fraction
from pathlib import Path
from random import Random

import numpy as np
import pytest
import sympy
from sympy import Rational, exp, log, pi, sqrt

from grader import mark_answer
from problems.answers import Number, Vector, exact, is_exact, rounding, to_sympy
from problems.answers.reading import doubt
from tests.support import ROOT

CASES = tomllib.loads(Path(__file__).with_name("closed_spellings.toml").read_text("utf-8"))["case"]
PRINTERS = {
    "str": str,
    "srepr": sympy.srepr,
    "latex": sympy.latex,
    "unicode": lambda value: sympy.pretty(value, use_unicode=True, wrap_line=False),
    "ascii": lambda value: sympy.pretty(value, use_unicode=False, wrap_line=False),
}


def closed_form(random):
    p, q = (Rational(random.randint(1, 12), random.randint(1, 5)) for _ in "pq")
    share = p / (p + q)
    shapes = [
        lambda: q * sqrt(p),
        lambda: q - sqrt(p),
        lambda: sqrt(q + sqrt(p)),
        lambda: p ** Rational(1, 3),
        lambda: q * log(1 + p),
        lambda: -(share * log(share) + (1 - share) * log(1 - share)) / log(2),
        lambda: 1 / (1 + q * exp(-p)),
        lambda: log(1 + exp(-p)) + q,
        lambda: exp(-p) / sqrt(2 * pi * q),
        lambda: (q + exp(p)) ** 2,
    ]
    return random.choice((1, -1)) * random.choice(shapes)()


FORMS = [exp(-2), 3 * exp(2), *(closed_form(Random(seed)) for seed in range(50))]


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['type']} {case['key']}")
def test_spellings(case):
    verdicts = {"right": "right", "wrong": "wrong", "review": "unreadable"}
    wanted = {typed: verdict for label, verdict in verdicts.items() for typed in case.get(label, ())}
    assert {typed: mark_answer(case["type"], case["key"], typed).verdict for typed in wanted} == wanted


def test_a_loaded_key_is_the_number_that_sympy_has():
    for form in FORMS:
        loaded = exact.load(exact.dump(form))
        assert abs(Fraction(loaded) / Fraction(str(form.evalf(70))) - 1) < 1e-60
        assert abs((to_sympy(loaded) - form).evalf(70)) < 1e-60
        assert rounding.tex(pickle.loads(pickle.dumps(loaded))) == rounding.tex(form)


@pytest.mark.parametrize("spell", [*PRINTERS.values(), rounding.show, rounding.tex], ids=[*PRINTERS, "show", "tex"])
def test_what_is_printed_reads_back_and_nothing_else_does(spell):
    for form in FORMS:
        # In ASCII a tall bracket is drawn with the signs for division and "or".
        allowed = ("right", "unreadable") if spell is PRINTERS["ascii"] and "\n" in spell(form) else ("right",)
        assert mark_answer("number", str(form), spell(form)).verdict in allowed, spell(form)
        assert mark_answer("number", str(form * Rational(9, 5)), spell(form)).verdict != "right"


@pytest.mark.parametrize("mode", ["unicode", "ascii"])
def test_a_picture_that_lost_its_margins_is_never_misread(mode):
    for form in FORMS:
        assert mark_answer("number", str(form), PRINTERS[mode](form).strip()).verdict != "wrong", PRINTERS[mode](form)


@pytest.mark.parametrize("mode", [*PRINTERS, "numpy"])
def test_a_printed_matrix_reads_back(mode):
    for seed in range(25):
        random = Random(seed)
        pool = FORMS if seed % 2 else [Rational(top, 2) for top in range(-9, 30)]
        rows, columns = random.randint(1, 3), random.randint(1, 3)
        matrix = sympy.Matrix(rows, columns, random.sample(pool, rows * columns))
        text = str(np.array(matrix, float)) if mode == "numpy" else PRINTERS[mode](matrix)
        allowed = ("right", "unreadable") if mode == "ascii" and seed % 2 else ("right",)
        assert mark_answer("matrix", str(matrix.tolist()), text).verdict in allowed, text


@pytest.mark.parametrize(
    ("value", "text", "tex"),
    [
        (sqrt(2) / 2, "sqrt(2)/2", r"\frac{\sqrt{2}}{2}"),
        (log(3) / 2, "ln(3)/2", r"\frac{1}{2} \ln 3"),
        (log(3, 2) - Rational(2, 3), "log2(3) - 2/3", r"\log_{2} 3 - \frac{2}{3}"),
        (1 / (1 + exp(-2)), "1/(1 + exp(-2))", r"\frac{1}{1 + e^{-2}}"),
        (log(8) / log(2), "3", "3"),
        (exact.load("hypot(log2(3), 1)"), "sqrt(1 + log2(3)*log2(3))", r"\sqrt{1 + \log_{2} 3 \log_{2} 3}"),
        (rounding.rounded(exp(-30), 2), "9.4e-14", r"9.4 \times 10^{-14}"),
    ],
)
def test_a_value_is_written_as_a_teacher_would(value, text, tex):
    assert (rounding.show(value), rounding.tex(value)) == (text, tex)


def test_only_real_closed_forms_are_exact():
    assert is_exact((sqrt(2), (1, Rational(1, 3)), None, 1 / (1 + exp(-800))))
    inexact = [0.5, sympy.Float(2), 0.5 * sqrt(2), sympy.zoo, sympy.nan, sympy.oo, sqrt(-2), sympy.Symbol("x"), "1"]
    assert [value for value in inexact if is_exact(value)] == []


def test_a_bare_log_has_the_base_that_the_question_prints():
    asked, bits, nats = Vector((1,), log2=True), (exact.load("log(3)/log(2)"),), (exact.load("log(3)"),)
    assert asked.read("log 3").value == bits and asked.read("np.log(3)").value == nats
    assert "natural" in doubt(asked, nats, asked.read("log(3)"), 2)
    assert not doubt(asked, bits, asked.read("ln(3)"), 2)
    assert Number(whole=True).read("log 8").state == "refused"
    assert Number().read("log 3").value == nats[0]


@pytest.mark.parametrize(
    "typed",
    ["exp(exp(exp(9)))", "e^e^e^9", "pi^9^9", "2^(10^200*sqrt(2))", "sigmoid(-10^99)", "sqrt 2" * 1600, "√" * 400 + "2",
     "+".join(f"ln({n})" for n in range(2, 400)), "exp(4000)*exp(4000)", "floor(exp(4000))", "ln(1 - sqrt(2))",
     "1/(sqrt(8) - 2sqrt(2))", "log(2, 1)", "root(2, 0)", "diag(" + "1," * 999 + ")", "1\n─\n" * 900 + "2"],
    ids=lambda typed: typed[:14].encode("ascii", "replace").decode(),
)  # fmt: skip
def test_past_a_limit_or_without_a_value_it_goes_to_a_person(typed):
    assert mark_answer("number", "1", typed).verdict == "unreadable"


def test_a_scale_past_the_limits_is_no_crash():
    assert mark_answer("line", "x = 3", "(e^-4000)x = exp(4000)").verdict == "unreadable"
    assert mark_answer("direction", "(e^-4000, 1)", "(exp(4000), 1)").verdict == "wrong"


def test_marking_needs_no_sympy_and_rational_marking_no_mpmath():
    program = """import sys; from grader import mark_answer
assert mark_answer("vector", "(1/3, 2)", "(0.33, 2)").verdict == "right" and "mpmath" not in sys.modules
assert mark_answer("line", "x + y = log(3)/2", "x + y = ln 3").why and "sympy" not in sys.modules"""
    subprocess.run([sys.executable, "-c", program], cwd=ROOT, check=True)
