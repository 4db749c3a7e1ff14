"""Rewrite a student's answer as the plain text that the grammar reads. This is the first step in reading any answer.

Answers are pasted from anywhere, so they come in Unicode, LaTeX and Python's own printing. `tidy` turns "$−2 × √3$"
into "-2 * sqrt(3)". A few signs are left for the grammar itself, such as † for a transpose.

The rules run in the order that `_translated` gives. NFKC is Unicode's own normalisation, which turns look-alikes such
as full-width digits into plain ones. `JOIN` (U+2062) is an invisible mark that keeps two names apart.
"""

import re
import unicodedata

from problems.parsing.plain.bracketless import JOIN, with_brackets
from problems.parsing.plain.decoration import without_decoration
from problems.parsing.plain.latex import without_latex
from problems.parsing.plain.pretty_printed import flattened
from problems.parsing.plain.rules import rewrite, rules
from problems.parsing.values import Refused

MAX_LENGTH = 10_000


def _plain_fraction(match: re.Match[str]) -> str:
    """Return a fraction sign such as ½ as 1/2, with any whole number before it."""
    whole, gap, sign = match.groups()
    fraction = unicodedata.normalize("NFKC", sign).replace("⁄", "/")
    # U+2064 is the invisible plus: 3½ is one number, whatever else spaces may separate.
    return whole + (" " if gap else "\u2064") + fraction if whole else f"({fraction})"


# These come before NFKC, which would turn x² into x2 and 3½ into 31/2.
_RAISED = rules(
    # "½" or "¹⁄₂" → "(1/2)", and "3½" → a mixed number. In "√3½" the 3 belongs to the root, so it is not taken.
    (r"(?:(?<![√∛])([0-9])(\s?))?([¼-¾⅐-⅞]|[⁰¹²³⁴-⁹]{1,9}[⁄/][₀-₉]+)", _plain_fraction),
    (r"[⁺⁻]?[⁰¹²³⁴-⁹]+", r"^(\g<0>)"),  # "e⁻²" → "e^(⁻²)"
    (r"[₀-₉ₑ]+", r"_{\g<0>}"),  # "log₂" → "log_{₂}"
    ("ᵀ|⊤", "†"),  # "[1, 2]ᵀ" → "[1, 2]†"
    ("″", '"'),  # what word processors make of quotes
)
# Each key lists the signs that become its text.
_SIGNS = {
    "‐‑‒–—―−﹣": "-", "×·⋅∙•∗✕": "*", "÷⁄∕": "/", "≤⩽≦": "<=", "≥⩾≧": ">=", "≈≃≅": "=",
    "∧∩": " and ", "∨∪": " or ", "∅Ø⌀φϕ": "{}", "⟨〈": "(", "⟩〉": ")", "、،": ",", "‖∥": "||",
    "‚“”„«»\u200b\u200c\u200d\u200e\u200f\u2060\ufeff": "", "μ": "mu", "→↦": ":",
    "⟹⇔⟺": "⇒", "∞": "oo", "α": "alpha", "β": "beta", "λ": "lambda", "ξ": "xi", "σ": "sigma",
    "π": f"{JOIN}pi{JOIN}", "√": f"{JOIN}sqrt{JOIN}", "∛": f"{JOIN}cbrt{JOIN}", "∜": f"{JOIN}root[4]",
}  # fmt: skip
_PLAIN = {ord(sign): plain for signs, plain in _SIGNS.items() for sign in signs}


def _without_dtype(match: re.Match[str]) -> str:
    """Return what replaces a dtype argument, which is usually nothing.

    But dtype=int cuts fractions off, so beside fractions it stays, and the saved output must say what is left.
    """
    return match[0] if "int" in match[0] and re.search(r"/|\.[0-9]", match.string) else ""  # 1/2 or 0.5


# A final point after a bracket, a word, a decimal or a fraction, as in "(1, 2)." or "2.5.". That of "2." is a decimal
# point.
_FULL_STOP = re.compile(r"(?:[)\]}%a-zA-Z]|[./][0-9]+)\.$")
_WORDS = rules(
    (r",\s{0,200}(?:dtype|evaluate)\s*=\s*[\w.]+|\.tolist\(\)", _without_dtype),  # "a.tolist()" → "a"
    (r"\bEmptySet\b", "{}"),  # as SymPy prints it
    (r"\bnp\.nan\b", "nan"),  # as NumPy names it
    (r"(?i)(?<=[0-9 ])(?:percent|per cent)\b", "%"),  # "50 percent" → "50 %"
    (r"(?i)(?<![a-z])(x|z|c|mu|m|p|v|w|alpha|lambda|xi)(?:_\{([0-9]+)\}|_([0-9]+))", r"\1\2\3"),  # "x_1" → "x1"
    (r"\^\{?T\}?|(?<=[)\]])\.T\b", "†"),  # "[1, 2]^T" or "[1, 2].T" → "[1, 2]†"
    (r"(\.[0-9]+)\.{3,}(?![.0-9])|(?<=[0-9])\.{3,}(?!\.| ?[0-9])", r"\1"),  # "0.33..." → "0.33"; "3...6" is a range
    (r"(?<=[0-9])_(?=[0-9]{3}\b)", ""),  # "1_000" → "1000"
    (r" out of ", "/"),  # "3 out of 5" → "3/5"
    (r"\*\*", "^"),  # "2**3" → "2^3"
    ("=<|< =", "<="),  # slips in typing ≤
    ("=>|> =", ">="),  # and ≥
    ("==|~=", "="),  # Python's equality, and "about"
    (r"^\s*=", ""),  # "=1/3" → "1/3", as typed for a spreadsheet
    (r"\(=([^()]*)\)\s*$", r"=\1"),  # "7/3 (= 2.33)" → "7/3 = 2.33". By now any ≈ has become =
)
# A JOIN that does not stand between two letters or digits, and so keeps nothing apart. The one in "2", JOIN, "pi"
# stays.
_IDLE_JOIN = re.compile(r"(?<![A-Za-z0-9])\u2062+|\u2062+(?![A-Za-z0-9\u2062])")
# 0.(6), or 0.1(6).
_RECURRING = re.compile(r"\.([0-9]{0,20})\(([0-9]{1,9})\)")
# Quotes, the backticks of code and the dollars of mathematics. Python's prefix, as in r"...", goes too, unless it is
# the last letter of a word.
_QUOTES = re.compile(r"""(?<![\w)\]])[rRuU](?=["'])|["'`$]""")
# What phones and word processors make of an apostrophe.
_APOSTROPHES = str.maketrans(dict.fromkeys("‘’´′ʼ＇", "'"))
# An apostrophe after a bracket, as in [1 2; 3 4]' or [1 2; 3 4].'
_PRIME = re.compile(r"(?<=[)\]]) ?\.?'")
# A quote between two digits. Spain writes 3'6 for 3.6, and Switzerland 3'600 for 3600.
_QUOTE_IN_NUMBER = re.compile(r"(?<![0-9])[0-9]+['`][0-9]+")
# Anything that a rule may have to rewrite: a character that "2x + y <= 3 and x > 0" or "[1/2, 0.5]" would not have, or
# a pair of signs such as ** or =<. Most answers have none, and skipping the rules for them is most of the speed of
# marking.
_NEEDS_WORK = re.compile(r'[^-+/*0-9.,;()\[\]{} xy<>="and]|\.\.\.|\*\*|[=<>] ?[<>]|[=<>] =|==|^\W*=|\(=')


def _recurring(match: re.Match[str]) -> str:
    """Return 0.(6) as a decimal with enough digits to be rounded rightly."""
    if match[1]:  # there are digits before the bracket, so 0.1(6) may also be 0.1 times 6
        raise Refused(f"“{match[0]}” can end a recurring decimal or a product")
    return "." + match[2] * 12


def tidy(text: str) -> str:
    """Return an answer as plain text, or raise `Refused` if it is too long or has two meanings."""
    if len(text) > MAX_LENGTH:
        raise Refused(f"it is longer than {MAX_LENGTH:,} characters")
    text = flattened(text) if "\n" in text else text
    # "{,}" is how LaTeX writes a decimal comma.
    text = _RECURRING.sub(_recurring, text.replace("{,}", ","))
    text = _translated(text) if _NEEDS_WORK.search(text) else text.replace('"', "")
    # A full stop or a semicolon at the very end only ends the sentence, unless it is the point of a number like 2.
    text = text.strip().rstrip(";").rstrip()
    return text[:-1] if text[-1:] == "." and _FULL_STOP.search(text[-40:]) else text


def _translated(text: str) -> str:
    """Return the text after all the rewriting rules, which most answers do not need."""
    text = text.translate(_APOSTROPHES)
    if quoted := _QUOTE_IN_NUMBER.search(text):
        raise Refused(f"the mark in “{quoted[0]}” may be a decimal point, or may group digits")
    if text.count("'") % 2:  # an odd one closes no quotation, so it may be MATLAB's transpose
        text = _PRIME.sub("†", text, 1)
    text = without_decoration(text.strip(" \n\"'"))
    if not text.isascii():
        text = unicodedata.normalize("NFKC", rewrite(text, _RAISED)).translate(_PLAIN)
    text = with_brackets(rewrite(without_latex(_QUOTES.sub("", text)), _WORDS))
    return _IDLE_JOIN.sub("", text) if JOIN in text else text
