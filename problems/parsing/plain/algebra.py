"""Rewrite an expression in Unicode, LaTeX or Python as plain text, and split it into tokens.

This is the first step in reading an answer such as "2λw₁²". `plain_algebra` makes that "2 lambdaw1^(2)", and
`tokens_of` splits it by the question's own variables into 2, lambda, w1, ^, (, 2 and ). expressions.py parses those.

Both errors send the answer to a person. `Unreadable` says that the text has no sure meaning, so a notebook's saved
output may be read in its place. `Refused` says that it is past a limit, which no output could settle.
"""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from problems.parsing.plain.bracketless import JOIN
from problems.parsing.plain.decoration import without_decoration
from problems.parsing.plain.latex import without_latex
from problems.parsing.plain.rules import rewrite, rules
from problems.parsing.values import Refused, Unreadable

MAX_LENGTH, MAX_TOKENS = 4000, 400
GREEK = {
    "α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "ε": "epsilon", "ζ": "zeta", "η": "eta", "θ": "theta",
    "κ": "kappa", "λ": "lambda", "μ": "mu", "ν": "nu", "ξ": "xi", "π": "pi", "ρ": "rho", "σ": "sigma", "τ": "tau",
    "φ": "phi", "χ": "chi", "ψ": "psi", "ω": "omega",
}  # fmt: skip
# The names that authors give to Greek letters.
SHORT_GREEK = {"lam": "lambda", "lamb": "lambda", "lmbda": "lambda", "eps": "epsilon", "sig": "sigma"}
# Each key lists names that mean its function, or that mean themselves if that is "".
_FUNCTIONS = {
    "sqrt exp ln log log2 log10 sinh cosh tanh sech abs max min sign factorial comb frac binom pow": "",
    "sigmoid sigma expit logistic": "sigmoid", "relu": "relu", "maximum": "max", "minimum": "min", "sgn": "sign",
    "binomial": "comb", "power": "pow", "array matrix": "array",
}  # fmt: skip
FUNCTIONS = {name: meant or name for names, meant in _FUNCTIONS.items() for name in names.split()}

# Each key lists the signs that become its text. JOIN is an invisible mark that latex.py puts round a name such as \ln.
_SIGNS = {"‐‑‒–—―−": "-", "×·⋅∙•∗": "*", "÷⁄∕": "/", "∣": "|", "⟨": "(", "⟩": ")", "√": " sqrt ", JOIN: " "}
_PLAIN = {ord(sign): plain for signs, plain in _SIGNS.items() for sign in signs}
_PLAIN |= {ord(letter): f" {name}" for letter, name in GREEK.items()}
_PLAIN |= dict.fromkeys(map(ord, '"“”„`$\u200b\u2060\u2061\ufeff'), "")  # quotes, dollars and invisible characters
# These rewrites come before Unicode's own normalisation (NFKC), which would turn x² into x2.
_RAISED = rules(
    # "[a, b]ᵀ", "[a, b]^T" or "[a, b].T" → "[a, b]", at the very end. A row and a column are the same answer.
    (r"(?<=[)\]])(?:ᵀ|\^\{?(?:T|\\top)\}?|\.T)\s*(?=[\"'$]*$)", ""),
    # "3½" → "3 ?". It may be a sum or a product, and the "?" makes the parser give up, so that a person reads it.
    (r"(?<=[0-9])[¼-¾⅐-⅞]", " ?"),
    (r"[¼-¾⅐-⅞]", r"(\g<0>)"),  # "½x" → "(½)x"
    (r"[⁺⁻⁰¹²³⁴-⁹ⁿⁱᵃᵇᶜᵈᵏᵐᵖᵗᵘᵛʷˣʸᶻ]+", r"^(\g<0>)"),  # "x²" → "x^(²)"
    (r"[₀-₉ₑ₊]+", r"_{\g<0>}"),  # "w₁" → "w_{₁}"
    (r"\\[lr]?vert\b", "|"),  # "\lvert x \rvert" → "| x |"
    (r"\\(?:var)?(epsilon|phi|theta)\b", r" \1"),  # "\varphi" → " phi"
    # "e\lambda" → "e lambda". latex.py would drop the backslash, and so join the two names into one word.
    (r"\\(?!frac)(?=(?:alpha|beta|gamma|lambda|sigma|mu|xi)(?![a-z]))", " "),
)
# These rewrites come last.
_WORDS = rules(
    (r"\b(?:np|numpy|math|sp|sympy|torch)\.", ""),  # "np.exp(x)" → "exp(x)"
    (r"\\(?=[A-Za-z])", " "),  # "\eta" → " eta", for any LaTeX command that is left
    (r"\*\*", "^"),  # "x**2" → "x^2"
    (r"(?<=[A-Za-z])(?<![Ll]og)_(?:\{(\w+)\}|(?=\w))", r"\1"),  # "w_1" or "w_{1}" → "w1", but log_2 keeps its base
    (r"^\s*r?'(.*)'\s*$", r"\1"),  # "'x + 1'" → "x + 1"
    (r"[.;]\s*$", ""),  # "x + 1." → "x + 1"
)
# A number such as 12, .5 or 1e-3. In "2e-3x" the e may be Euler's number, so no letter or bracket may follow an
# exponent.
_NUMBER = re.compile(r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE]-?[0-9]+(?![A-Za-z(]))?")
# A letter, and any letters or digits after it, such as "xy" or "w1".
_LETTERS = re.compile(r"[^\W\d_][^\W_]*")


class Token(NamedTuple):
    """One word or sign of a typed expression."""

    kind: str  # "number", "variable", "constant", "function", "sign" or "end"
    text: str


def plain_algebra(text: str) -> str:
    """Return an expression as plain text, without LaTeX, Unicode signs or Python's modules."""
    if len(text) > MAX_LENGTH:
        raise Refused(f"it is longer than {MAX_LENGTH:,} characters")
    text = without_latex(rewrite(without_decoration(text.strip()), _RAISED))
    text = unicodedata.normalize("NFKC", text).translate(_PLAIN)
    return rewrite(text.replace("‘", "'").replace("’", "'"), _WORDS).strip()


def letter_and_index(variable: str) -> tuple[str, str]:
    """Return a variable's letter, in full if it is Greek, and its subscript: ("lambda", "1") for lam_1 or lam1."""
    letter, _, index = variable.partition("_")
    stem = letter.rstrip("0123456789")
    return SHORT_GREEK.get(stem, stem), letter[len(stem) :] + index


@lru_cache(256)
def _vocabulary(variables: tuple[str, ...]) -> Mapping[str, Token]:
    """Return what each name means, longest first. A variable wins over a function or constant of the same name."""
    known = {"pi": Token("constant", "pi"), "e": Token("constant", "e"), "E": Token("constant", "e")}
    for name, meant in FUNCTIONS.items():
        known |= dict.fromkeys(
            (name, name.title(), name.upper(), name.replace("relu", "ReLU")), Token("function", meant)
        )
    if not {"c", "C"} & {*variables}:
        known["C"] = Token("function", "comb")  # as in C(n, k)
    for variable in variables:  # W is taken for w, unless it means something else
        known.setdefault(variable.swapcase().replace("_", ""), Token("variable", variable))
    for variable in variables:
        letter, index = letter_and_index(variable)
        for spelling in (letter, *(short for short, full in SHORT_GREEK.items() if full == letter)):
            known[spelling + index] = Token("variable", variable)
    known |= {variable.replace("_", ""): Token("variable", variable) for variable in variables}
    return dict(sorted(known.items(), key=lambda item: -len(item[0])))


def tokens_of(text: str, variables: Sequence[str]) -> list[Token]:
    """Return the tokens of plain text. A run of letters is split into known names, as 2xy is."""
    vocabulary, position = _vocabulary(tuple(variables)), 0
    tokens: list[Token] = []
    while position < len(text):
        if len(tokens) > MAX_TOKENS:
            raise Refused(f"it has more than {MAX_TOKENS} numbers, names and signs")
        if number := _NUMBER.match(text, position):
            tokens.append(Token("number", number[0]))
            position = number.end()
        elif word := _LETTERS.match(text, position):
            name = next((name for name in vocabulary if word[0].startswith(name)), None)
            if name is None:  # the error quotes the whole word, though its start may have been understood
                whole = next(found[0] for found in _LETTERS.finditer(text) if found.end() > position)
                raise Unreadable(f"it has “{whole[:30]}”, and may use only {', '.join(variables)}")
            tokens.append(vocabulary[name])
            position += len(name)
        else:
            if not text[position].isspace():
                tokens.append(Token("sign", text[position]))
            position += 1
    return tokens
