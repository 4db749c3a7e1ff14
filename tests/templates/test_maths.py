import re
from html import unescape
from unicodedata import normalize
from xml.etree.ElementTree import fromstring

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from latex2mathml.converter import convert

from templates.media import symbols
from templates.media.linear import linear
from templates.media.mathml import by_hand, mathml

LOOK_ALIKES = str.maketrans({"⋅": "·", "ˆ": "^", "˜": "~", "∗": "*", "∼": "~", "∅": "⌀", "⊥": "⟂", "⧸": "/"})


def outline(element):
    """The signs in order, inside the fractions, scripts, roots and cells that hold them."""
    parts = [outline(child) for child in element]
    if element.tag in ("mfrac", "msub", "msup", "msubsup", "mover", "mtable", "mtr"):
        return f"{element.tag}<{'@'.join(parts)}>"
    own = "".join(normalize("NFKC", (element.text or "").translate(LOOK_ALIKES)).split()) + "".join(parts)
    return f"root<{own}>" if element.tag == "msqrt" else own


def agree(tex):
    theirs = re.sub(' xmlns="[^"]*"', "", convert(tex))
    assert outline(fromstring(f"<math>{by_hand(tex)}</math>")) == outline(fromstring(theirs))


FORMS = [
    "A + B", "A - B", "A = -B", r"A \cdot B", r"\frac{A}{B}", r"\sqrt{A}", "x_{A}", "e^{A}", "x_{A}^{B}", "x^{A}_{B}",
    r"\left(A, B\right)", r"\left[A\right]^{B}", "(A)^{B}", r"\ln A", r"\log_2 A", r"\lVert A \rVert^2", r"\hat{y} A",
    r"\sum_{i=1}^{n} A", r"\begin{bmatrix} A & B \\ 1 & 2 \end{bmatrix}", r"\begin{pmatrix} A \\ B \end{pmatrix}",
    r"\begin{cases} A & \text{if } x \ge 0 \\ B & \text{otherwise} \end{cases}",
]  # fmt: skip
FORMULAS = st.recursive(
    st.sampled_from(["x", r"\mu", r"\mathbf{w}", "(3, -4)", "970.79", "97000079"]) | st.integers(0, 10**6).map(str),
    lambda inner: st.builds(lambda f, a, b: f.replace("A", a).replace("B", b), st.sampled_from(FORMS), inner, inner),
    max_leaves=6,
)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(FORMULAS)
def test_our_converter_agrees_with_the_library(tex):
    agree(tex)


def test_each_symbol_is_the_librarys():
    tables = "LETTERS UPRIGHT SIGNS PRODUCTS RELATIONS OPENING CLOSING BIG"
    for token in {token for table in tables.split() for token in getattr(symbols, table)} - {"<", r"\lt"}:
        agree(f"a {token} b")


@pytest.mark.parametrize(
    ("tex", "said"),
    [
        (r"\frac 12", "mfrac<1@2>"),
        (r"\frac123", "mfrac<1@2>3"),
        (r"\begin{matrix} 1 \\[4pt] 2 \end{matrix}", "mtable<mtr<1>@mtr<2>>"),
        ("x^23", "msup<x@2>3"),
        ("x^{12}_{34} - 5", "msubsup<x@34@12>−5"),
        ("x^ 23", "msup<x@2>3"),
        ("1 + \ue100", "1+\ue100"),
        (r"\text{week 12} 3", "week123"),
        (r"\sqrt[3]{8} \in \mathbb{R}", "83∈R"),
        ("+".join("7" * 120), "+".join("7" * 120)),
    ],
)
def test_digits_stay_where_tex_puts_them(tex, said):
    assert outline(fromstring(mathml(tex))) == said


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*'{}^_&<"x1-\\(', r"\frac", r"\left", r"\right", r"\sqrt ", r"\begin{cases}", r"\\"])))
def test_any_tex_gives_well_formed_markup_that_keeps_its_source(tokens):
    root = fromstring(mathml(tex := "".join(tokens)))
    assert unescape(root.get("alttext", root.text or "")) == tex and isinstance(linear(tex), str)


def test_a_minus_is_spaced_as_a_sign_or_a_subtraction():
    signs = [sign.get("form") for sign in fromstring(mathml("-1 - (-2) - x^2 = -3")).iter("mo") if sign.text == "−"]
    assert signs == ["prefix", None, "prefix", None, "prefix"]


@pytest.mark.parametrize(
    ("tex", "text"),
    [
        (r"\lVert x_{1} - \mu_{2} \rVert^2 = \frac{1 + 2}{3}", "‖x1 - μ2‖² = (1 + 2)/3"),
        (r"\begin{bmatrix} 1 & -\frac{1}{2} \\ 3 & 4 \end{bmatrix}^{-1}", "[1, -1/2; 3, 4]⁻¹"),
        (r"\begin{cases} 1 & \text{if } u < 0 \\ 0 & \text{otherwise} \end{cases}", "{1, if u < 0; 0, otherwise}"),
        (r"\frac{1}{2}\ln 3 - \log_2 \frac{1}{3}", "(1/2)ln 3 - log2 (1/3)"),
        (r"\frac{1}{2\sqrt{2}} + \frac{\sqrt{a + b}}{2n}", "1/(2√2) + √(a + b)/(2n)"),
        (r"\frac{\frac{1}{2}}{\frac{3}{4}}", "(1/2)/(3/4)"),
        (r"\frac{1}{1 + e^{-2u}}", "1/(1 + e^(-2u))"),
        (r"\hat{y} = \sum_{i=1}^{n} \alpha_i \mathbf{w}^\top x_i", "ŷ = ∑ᵢ₌₁^n αᵢwᵀxᵢ"),
        (r"\left(-\frac{7}{3}, 2\right),\ \lbrace 1, 2 \rbrace", "(-7/3, 2), {1, 2}"),
        (r"\frac{(1, 2) + (3, 4)}{2} \cdot \sqrt{2} x", "((1, 2) + (3, 4))/2 · √2 x"),
    ],
)
def test_a_terminal_shows_a_formula_with_one_reading(tex, text):
    assert linear(tex) == text
