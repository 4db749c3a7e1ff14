"""Rewrite a list or a number in each of the ways in which it could be meant.

"1,5" may be one number or two, and "1 -2" two numbers or a subtraction. Nothing is decided here: the answer type tries
every spelling, and keeps those that have the shape that was asked for.

Each pattern whose comment calls it "a quick sign" is a cheap test, which spares most answers the slower pattern.
"""

import re
from collections.abc import Iterator

from problems.parsing.plain.rules import rewrite, rules

# A place where one entry of a list ends and the next begins, with no comma.
_GAP = re.compile(
    r"(?<=[0-9A-Za-z.)\]}%])\s+(?=[-+]?[0-9A-Za-z.(\[{\\])"  # the space in "1 2" or "1 -2", but none in "1 - 2"
    r"|(?<=\))(?=\()|(?<=\])(?=\[)"  # the middle of "(1, 2)(3, 4)" or "[1, 2][3, 4]"
)
# A quick sign of such a place.
_MAY_HAVE_GAP = re.compile(r"\s(?<!,\s)|[)\]][(\[]")
# A line break that is not just after or before a bracket, separator or operator.
_LINE_BREAK = re.compile(r"(?<=[^\s,;(\[{+*/=&-])[ \t]*\r?\n\s*(?=[^\s,;)\]}+*/=&])")
# The "0,5" that means 0.5. The look-arounds rule out a number that has a point or another comma, as in 1.5,2 or 1,2,3.
_DECIMAL_COMMA = re.compile(r"(?<![0-9.])(?<![0-9],)([0-9]+),([0-9]+)(?![0-9.]|,[0-9])")
# A quick sign of one.
_COMMA_IN_DIGITS = re.compile(",(?<=[0-9],)[0-9]")
# A call such as round(1/3,2), or a pair such as (1,5). In neither is a comma a decimal point.
_BRACKETED_PAIR = re.compile(r"[A-Za-z]\(|[(\[{]\s*[-+]?[0-9]+,[0-9]+\s*[)\]}]")
_PRINTED_ROW = re.compile(r"\[ ?-?[0-9.]+(?: +-[0-9.]+)+ *\]")  # NumPy's [ 4 -2] is no subtraction
# 1,640 or 1 640.5, or in lakhs 12,34,567.
_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2}(?:([, ])[0-9]{3}(?:\1[0-9]{3})*|(?:,[0-9]{2})+,[0-9]{3})(?:\.[0-9]+)?")
# A number such as 1,640 among other text. It must be whole, and not a piece of 0.1,640 or 1,6400.
_GROUPED = re.compile(r"(?<![0-9.])[1-9][0-9]{0,2}(?:,[0-9]{3})+(?![0-9])")
# A quick sign of one.
_MAY_BE_GROUPED = re.compile(",[0-9]{3}")
_AND = rules((r"(?i),?\s{0,9}(?:\band\b|&)", ","))  # "and" or "&" between entries
# Two spaces or a tab between entries, as in a printed table.
_WIDE_GAP = re.compile(r"(?<=[0-9A-Za-z.)\]}])(?: {2,}|\t) *(?=[-+]?[0-9A-Za-z.(\[{\\])")
# A space after a number that multiplies a function, as in 2 ln(3).
_FACTOR_GAP = re.compile(r"(?<=[0-9]) (?=[a-z]\w+\()")
# One factor before a whole list, as in 1/3 [6 -3; -3 6], or on a line above its rows, as MATLAB prints it.
_FACTORED = re.compile(
    r"(?s)(?P<factor>[^\s\[\],;]+) *(?:\* *)?\[(?P<rows>.*)\]"
    r"|(?P<matlab_factor>[0-9.]+e[-+][0-9]+) \*\s*\n(?P<matlab_rows>.*)"
)
# Where people leave out brackets or a sign, with what they may have meant.
_UNBRACKETED = rules(
    (r"(?<=/)([0-9]+[ \u2062]?(?:ln|log\w*)\([^()]*\))", r"(\1)"),  # "1/2 ln(3)" → "1/(2 ln(3))"
    (r"(?<![\w.])e(?=-[0-9])", "e^"),  # "e-2" → "e^-2", but not in 1e-2
    (r"\^(-?[0-9]+/[0-9]+)", r"^(\1)"),  # "e^-1/2" → "e^(-1/2)"
    (r"(?<=/)(1 ?\+ ?e(?:\^|xp)[^,;]{1,30})$", r"(\1)"),  # "1/1+e^-2" → "1/(1+e^-2)"
)
# A quick sign that one of those may apply.
_MAY_LACK_BRACKETS = re.compile(r"[\^l]|e[-x]")
# What reads as a product, and may be one number.
_NO_PRODUCT = rules(
    # "2.5 (5/2)" → "2.5", where the brackets only give the number again.
    (r"(?<=[0-9)]) (?:\((?:[^\s(),;]|\([^\s(),;]*\))+\)|\[[^\s\[\],;]+\])", ""),
    # "0*67" → "0.67", since a raised decimal point, as in 0·67, has become a star. No other sign may touch it.
    (r"(?<![\w.*/^])([0-9]+)\*([0-9]+)(?![\w.*/^])", r"\1.\2"),
)
# A quick sign that one of those may apply.
_MAY_BE_NO_PRODUCT = re.compile(r"[0-9)] [(\[]|\*[0-9]")


def and_as_comma(text: str) -> str:
    """Return the text with a comma for each "and" or "&"."""
    return rewrite(text, _AND) if "&" in text or "and" in text.lower() else text


def lines_as(separator: str, text: str) -> str:
    """Return the text with the separator at each line break that stands between two entries."""
    return _LINE_BREAK.sub(separator, text) if "\n" in text else text


def spaced(text: str) -> Iterator[str]:
    """Yield the text as typed, then with spaces taken to separate entries, then with each line taken as a row."""
    if not _PRINTED_ROW.search(text):
        yield text
    # A space after a comma parts nothing, and most answers have no other.
    yield _GAP.sub(",", text) if _MAY_HAVE_GAP.search(text) else text
    if "\n" in text:
        yield _GAP.sub(",", lines_as(";", text))


def decimal_commas(text: str) -> Iterator[str]:
    """Yield the text as typed, then with 0,5 as one number.

    In (1,5) and in round(1/3,2) the comma can only be a separator.
    """
    yield text
    if _COMMA_IN_DIGITS.search(text) and not _BRACKETED_PAIR.search(text):
        yield _DECIMAL_COMMA.sub(r"\1.\2", text)


def listed(text: str) -> Iterator[str]:
    """Yield the spellings from `spaced`, and those of a list whose entries are products or have a common factor."""
    # "1/3 [6 -3]" is spelt "(1/3)([6,-3])".
    if factored := text[:1] != "[" and _FACTORED.fullmatch(text):
        is_matlabs = factored["matlab_factor"] is not None
        factor, rows = (
            factored.group("matlab_factor", "matlab_rows") if is_matlabs else factored.group("factor", "rows")
        )
        yield from (f"({factor})({spelling})" for spelling in spaced(f"[{rows.strip()}]"))
        if is_matlabs:
            return
    yield from spaced(text)
    # The space in "2 ln(3)" may be a product. Then only wide gaps part the entries, or all the other spaces do.
    if " " in text and _FACTOR_GAP.search(text):
        yield _WIDE_GAP.sub(",", lines_as(";", text))
        yield from spaced(_FACTOR_GAP.sub("*", text))


def regrouped(text: str) -> str:
    """Return the text with the brackets that its writer may have had in mind."""
    return rewrite(text, _UNBRACKETED) if _MAY_LACK_BRACKETS.search(text) else text


def without_products(text: str) -> str:
    """Return the text with one number for each product that its writer may not have meant as one."""
    return rewrite(text, _NO_PRODUCT) if _MAY_BE_NO_PRODUCT.search(text) else text


def thousands(text: str) -> Iterator[str]:
    """Yield the text without its thousands separators, if it is one number that could have them."""
    if _THOUSANDS.fullmatch(text):
        yield text.replace(",", "").replace(" ", "")


def ungrouped(text: str) -> str:
    """Return the text with each 1,640 in it as one number, or "" if it has no comma that could mark thousands."""
    if not _MAY_BE_GROUPED.search(text):
        return ""
    joined = _GROUPED.sub(lambda number: number[0].replace(",", ""), text)
    return "" if joined == text else joined
