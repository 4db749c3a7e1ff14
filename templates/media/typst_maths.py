"""Convert a TeX formula to the maths of Typst, which typesets printed quizzes.

The formula is converted to the MathML that pages show (mathml.py), and that tree is written as Typst, so that paper and
screen read a formula alike. `in_line` and `unbroken`, at the end, are the ways in. In Typst, `lr` makes brackets grow
with what they hold, `mat` is a matrix, and `attach` sets a script at the top (t) or the bottom (b).

Every character is written as an escape or inside a string, so nothing in a formula can be Typst's own code.
"""

import re
from functools import lru_cache
from xml.etree.ElementTree import Element, ParseError, fromstring

from templates.media.mathml import mathml

_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f]")  # characters that print nothing
_LENGTH = re.compile(r"-?[0-9]{0,2}\.?[0-9]{1,4}(?:em|pt|mm|cm)")  # a width that Typst knows
_PLAIN_NUMBER = re.compile(r"[0-9]+(?:\.[0-9]+)?")  # which needs no escapes
_OPENING, _CLOSING = "([{|‖⟨⌊⌈", ")]}|‖⟩⌋⌉"
_ACCENTS = {"^": "hat", "~": "tilde", "¯": "macron", "→": "arrow", "˙": "dot", "¨": "dot.double", "ˇ": "caron"}
_ACCENTS |= {"ˆ": "hat", "˜": "tilde"}
_OVER = {"―": "overline", "‾": "overline", "⏞": "overbrace"}
_UNDER = {"―": "underline", "_": "underline", "⏟": "underbrace"}
_STYLES = {"bold": "bold(upright({}))", "bold-italic": "bold({})", "normal": "upright({})", "double-struck": "bb({})",
           "script": "cal({})", "sans-serif": "sans({})", "monospace": "mono({})", "italic": "italic({})"}  # fmt: skip
_SCRIPTS = {"msub": ("b",), "msup": ("t",), "msubsup": ("b", "t"), "munder": ("b",), "mover": ("t",),
            "munderover": ("b", "t")}  # fmt: skip
_NOTHING = '""'


def string(text: str) -> str:
    """Return a Typst string that holds just this text."""
    return '"' + _CONTROL.sub(" ", text).replace("\\", "\\\\").replace('"', '\\"') + '"'


def _escapes(text: str) -> str:
    return "".join([f"\\u{{{ord(character):x}}}" for character in text])


def _token(element: Element) -> str:
    """Return the Typst maths of a letter, a number, a sign or some words."""
    text, style = element.text or "", _STYLES.get(element.get("mathvariant", ""), "{}")
    if element.tag == "mtext":
        return style.format(string(text.replace("\xa0", " ") if text.strip() else text))
    if element.tag == "mn":
        digits = text.removeprefix("−")
        return style.format(
            _escapes(text[: -len(digits)]) + digits if _PLAIN_NUMBER.fullmatch(digits) else string(text)
        )
    if text == "&":  # of an aligned environment
        return "&"
    if len(text) > 1 and text.strip("′"):  # a name such as ln, and not a run of primes
        return f"op({string(text)})"
    return style.format(_escapes(text)) if text else ""


def _table(table: Element) -> str:
    # The first column tells TeX's environments apart: `aligned` sets it to the right, and `cases` to the left.
    is_aligned, is_cases = (table.find(f"*/*[1][@columnalign='{side}']") is not None for side in ("right", "left"))
    between = "&" if is_aligned else ","
    rows = ";".join(between.join(_row(list(cell)) for cell in row) or _NOTHING for row in table) or _NOTHING
    return f"display(mat(delim:#none,augment:#none,{'align:#left,' if is_cases else ''}{rows}))"


def _is_delimiter(element: Element, among: str) -> bool:
    return element.tag == "mo" and (element.text or "") in among


def _is_tall(element: Element) -> bool:
    """Return whether the element is a matrix or a binomial, which MathML holds as a fraction with no line."""
    return element.tag == "mtable" or element.get("linethickness") == "0"


def _pieces(children: list[Element]) -> list[str]:
    """Return the Typst maths for each element of a row.

    Brackets round a matrix or a binomial are its neighbours in the row, and grow with it.
    """
    pieces = list(map(_maths, children))
    for index, child in enumerate(children):
        if _is_tall(child) and index and _is_delimiter(children[index - 1], _OPENING):
            is_closed = index + 1 < len(children) and _is_delimiter(children[index + 1], _CLOSING)
            end = index + 2 if is_closed else index + 1
            # The pieces are joined into the first, and the others are left empty, so that every place stays.
            pieces[index - 1 : end] = [f"lr({''.join(pieces[index - 1 : end])})"] + [""] * (end - index)
    return pieces


def _row(children: list[Element]) -> str:
    joined = "".join(_pieces(children)) or _NOTHING
    is_fenced = len(children) > 1 and children[0].get("stretchy") == "true" and children[0].get("fence") == "true"
    return f"lr({joined})" if is_fenced and not _is_tall(children[1]) else joined


def _scripted(element: Element) -> str:
    """Return the Typst maths of an element with something above or below it: scripts, limits or an accent."""
    base, *scripts = [_maths(child) or _NOTHING for child in element] or [_NOTHING]
    mark = (element[-1].text or "") if len(element) == 2 else ""
    if element.tag == "mover" and mark in _ACCENTS:
        return f"accent({base},{_ACCENTS[mark]})"
    if rule := {"mover": _OVER, "munder": _UNDER}.get(element.tag, {}).get(mark):
        return f"{rule}({base})"
    if element.tag == "msup" and mark and not mark.strip("′"):
        return f"attach({base},tr:primes(#{len(mark)}))"
    places = ",".join(f"{place}:{script}" for place, script in zip(_SCRIPTS[element.tag], scripts))
    is_beside = element.tag in ("msub", "msup", "msubsup")  # and not straight above or below
    return f"attach({base},{places})" if is_beside else f"attach(limits({base}),{places})"


def _maths(element: Element) -> str:
    """Return the Typst maths of any MathML element."""
    tag = element.tag
    if tag in ("mi", "mn", "mo", "mtext"):
        return _token(element)
    if tag in _SCRIPTS:
        return _scripted(element)
    if tag in ("mfrac", "mroot") and len(element) == 2:
        first, second = (_maths(child) or _NOTHING for child in element)
        if tag == "mroot":
            return f"root({second},{first})"
        return f"mat(delim:#none,augment:#none,{first};{second})" if _is_tall(element) else f"frac({first},{second})"
    if tag == "mspace":
        if element.get("linebreak"):
            return f"\\ {_NOTHING}"
        width = element.get("width", "")
        return f"gap(#{width})" if _LENGTH.fullmatch(width) else ""
    if tag == "mtable":
        return _table(element)
    if tag == "mstyle" and element.get("displaystyle") == "true":
        tag = "display"
    wrappers = {"msqrt": "sqrt", "mphantom": "phantom", "menclose": "boxed", "mpadded": "lap", "display": "display"}
    return f"{wrappers[tag]}({_row(list(element))})" if tag in wrappers else _row(list(element))


@lru_cache(1 << 15)
def pieces_of(tex: str) -> tuple[str, ...]:
    """Return a formula's Typst maths, cut where a line may end. Text that is not TeX is shown as it was typed."""
    try:
        root = fromstring(mathml(tex))
    except ParseError:
        root = Element("code")
    if root.tag != "math":
        return (string(tex),)
    rows, found = [list(row) if row.tag == "mrow" else [row] for row in root], [""]
    children, ends = [child for row in rows for child in row], [row[-1] for row in rows if row]
    for index, (child, piece) in enumerate(zip(children, _pieces(children))):
        # Typst never ends a line at a comma, and a list of points can be wider than the page.
        is_space = child.tag == "mspace" or child.text == "\xa0"
        if index and children[index - 1].text == "," and (is_space or children[index - 1] in ends):
            found.append("" if is_space else piece)
        else:
            found[-1] += piece
    return tuple(piece or _NOTHING for piece in found)


def in_line(tex: str) -> str:
    """Return a formula as Typst markup inside a line of text, which may end between its pieces."""
    return " ".join([f"#tall(${piece}$)" if "mat(" in piece else f"${piece}$" for piece in pieces_of(tex)])


def unbroken(tex: str) -> str:
    """Return a formula as Typst maths in one piece, without dollar signs."""
    return "gap(#0.4em)".join(pieces_of(tex))
