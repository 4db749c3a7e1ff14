r"""Write a TeX formula on one line of Unicode, for a terminal or a screen reader.

For example, \frac{1}{2} x^2 becomes (1/2)x². The formula is converted to MathML (mathml.py), and that tree is then
written as text, so a terminal knows all the TeX that a page does. Most of the work is in adding the brackets and spaces
that one line needs, where a page has a fraction bar or a raised position.
"""

import re
from functools import lru_cache
from unicodedata import normalize
from xml.etree.ElementTree import Element, ParseError, fromstring

from templates.media import symbols
from templates.media.mathml import mathml

_RAISED = dict(zip("0123456789−+⊤T∗′", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺ᵀᵀ*′"))
_LOWERED = dict(zip("0123456789ijkn=+−", "₀₁₂₃₄₅₆₇₈₉ᵢⱼₖₙ₌₊₋"))
_ACCENTS = {"ˆ": "\u0302", "^": "\u0302", "¯": "\u0304", "―": "\u0304", "˜": "\u0303", "~": "\u0303", "→": "\u20d7"}
# The signs that get a space on each side.
_SPACED = {*symbols.RELATIONS.values(), *symbols.PRODUCTS.values(), *symbols.SIGNS.values(), "·"}
# A number, or one letter with its scripts and accents, perhaps under a root: 2.5, x1, x² or √n. A null character stands
# for a whole bracket (see `_collapsed`).
_ONE_THING = re.compile(r"√?(?:[0-9.]+|[^\W\d][0-9]*|\0)[⁰¹²³⁴-⁹₀-₉ᵢⱼₖₙᵀ⁻\u0300-\u036f]*")
_BRACKETED = re.compile(r"\([^()]*\)|\[[^][]*\]|‖[^‖]*‖[0-9]?")  # an innermost pair


def _collapsed(text: str) -> str:
    """Return the text with a null character in place of each bracketed part."""
    while (shorter := _BRACKETED.sub("\0", text)) != text:
        text = shorter
    return text


def _unit(text: str) -> str:
    """Return the text, in brackets unless it reads as one thing without them."""
    return text if _ONE_THING.fullmatch(_collapsed(text)) else f"({text})"


def _script(text: str, mark: str, small: dict[str, str]) -> str:
    """Return a subscript or a power in Unicode's small characters if it has them all, or else after `mark`."""
    text = text.replace(" ", "")
    return "".join(map(small.__getitem__, text)) if set(text) <= small.keys() else mark + _unit(text)


def _is_function(element: Element) -> bool:
    while element.tag in ("msub", "msup", "msubsup", "munder", "munderover"):
        element = element[0]
    name = element.text or ""
    return name in symbols.BIG.values() or name in symbols.FUNCTIONS or (element.tag == "mo" and name.isalpha())


def _row(children: list[Element]) -> str:
    """Return a row of elements as text, with the spaces and brackets that one line needs."""
    texts = [*map(_text, children), ""]
    written = ""
    for child, text, following in zip(children, texts, texts[1:]):
        # Beside a factor or after a function, a bare 1/2 would take the wrong thing under its line.
        # The patterns are the start of a factor and the end of one.
        touches = re.match(r"[\w(\[√‖/∑]", following) or re.search(r"[\w)/] ?$", written)
        if child.tag == "mfrac" and touches and not child.get("linethickness"):  # only a binomial states one
            text = f"({text})"
        elif (child.tag == "msqrt" and following[:1].isalnum()) or (child.tag == "msup" and "^" in text):
            if following[:1].isalnum():  # or it would seem to be under the root, or in the power
                text += " "
        elif _is_function(child):
            space_before = " " if written[-1:].isalnum() else ""
            space_after = "" if following.startswith("(") else " "
            text = space_before + text + space_after
        written += text
    return written


def _text(element: Element) -> str:
    """Return any MathML element as text."""
    children, own = list(element), element.text or ""
    if element.tag in ("math", "mrow", "mtd", "mstyle", "mpadded", "msqrt"):
        return "√" + _unit(_row(children)) if element.tag == "msqrt" else _row(children)
    parts = [_text(child).strip() for child in children]
    if element.tag in ("msub", "msup", "msubsup") and children[0].tag in ("mfrac", "mrow", "msqrt"):
        parts[0] = f"({parts[0]})" if children[0].tag == "msqrt" else _unit(parts[0])
    match element.tag, parts:
        case "mfrac", [top, bottom] if element.get("linethickness") == "0":
            return f"{top} choose {bottom}"
        case "mfrac", [top, bottom]:
            has_several_terms = any(sign in _collapsed(top) for sign in " /")
            return f"({top})/{_unit(bottom)}" if has_several_terms else f"{top}/{_unit(bottom)}"
        case "msub" | "msubsup" | "munder" | "munderover", [base, below, *above]:
            # Points are called x1 and x2 in a terminal, as they are typed.
            lowered = below if below.isdigit() and not base[-1:].isdigit() else _script(below, "_", _LOWERED)
            return base + lowered + "".join(_script(part, "^", _RAISED) for part in above)
        case "mover", [base, above] if above in _ACCENTS:
            return normalize("NFC", base + _ACCENTS[above])
        case "msup" | "mover", [base, above]:
            return base + _script(above, "^", _RAISED)
        case "mroot", [base, degree]:
            return f"{_unit(base)}^(1/{degree})"
        case "mtr", _:
            return ", ".join(part.rstrip(",") for part in parts).replace(", = ", " = ")
        case "mtable", _:
            is_cases = element.find("mtr/mtd[1][@columnalign='left']") is not None  # its brace needs closing
            return "; ".join(parts) + ("}" if is_cases else "")
        case "mspace", _:
            return " "
        case "mo", _ if own in _SPACED and element.get("form") != "prefix":
            return f" {own} "
        case "mo", _:
            return f"{own} " if own in (",", ";") else own
    # Bold and italic letters lie beyond U+FFFF, and become plain ones.
    return "".join(parts) or "".join(normalize("NFKC", sign) if sign > "\uffff" else sign for sign in own)


@lru_cache(4096)
def linear(tex: str) -> str:
    """Return TeX as one line of plain text.

    A matrix has commas between its entries and semicolons between its rows: [1, 2; 3, 4].
    """
    try:
        root = fromstring(mathml(tex))
    except ParseError:  # a control character
        return tex
    return " ".join(_text(root).split()).translate({ord("−"): "-", ord("⋅"): "·", ord("∣"): "|"})
