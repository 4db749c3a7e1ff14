"""Convert a TeX formula to MathML, which browsers show with no script. The way in is `mathml`, at the end.

latex2mathml is too slow for the thousands of formulas in a class's feedback, so the TeX that the templates write is
converted here, token by token (`by_hand`). A formula with anything else in it goes to the library whole (`by_library`).

Students' formulas differ mostly in their numbers. So each number is first replaced by a slot, which is one character
for private use. "x + 12" and "x + 7" then have one conversion, which is cached, and their numbers are put back
afterwards.
"""

import re
from functools import lru_cache
from html import escape, unescape
from itertools import cycle, pairwise

from templates.entities import in_ascii
from templates.media import symbols

_TOKEN = re.compile(
    r"""[0-9]+(?:\.[0-9]+)?                                                # a number
      | \\(?:text|mathrm|operatorname|mathbf|begin|end)\{[^{}\\$]*\}       # a command on plain words
      | \\[A-Za-z]+ | \\. | \S                                             # any other command or character""",
    re.VERBOSE,
)
# A number that TeX takes whole, such as the 2.5 of "x + 2.5". In x^23, x^ 23 and \frac12 TeX takes one digit at a time,
# so the look-behinds refuse a first digit that comes after a letter, a brace, a point or a script's sign.
_NUMBER = re.compile(r"([0-9](?<![\w^}.][0-9])(?<![_^] [0-9])[0-9]*(?:\.[0-9]+)?)")
_SLOTS = [chr(code) for code in range(0xE100, 0xF100)]  # characters for private use
# One of those characters. Each stands in for a number, so that formulas which differ only in their numbers are
# converted once.
_SLOT = re.compile(f"([{_SLOTS[0]}-{_SLOTS[-1]}])")
_ROW_GAP = re.compile(r"(?<=\\\\)\[[0-9.]+[a-z]{2}\]")  # \\[4pt]: the page's style spaces the rows
_END = ""  # the token after a formula's last
_SIDES = {"cases": ("left",), "aligned": ("right", "left")}  # how these environments align their columns
_LONG = 36  # characters of TeX, past which a formula may wrap


def _atoms(table: dict[str, str], form: str, operand: bool) -> dict[str, tuple[str, bool]]:
    return {token: (form.format(escape(sign)), operand) for token, sign in table.items()}


def _function(name: str) -> str:
    return f'<mo lspace="0.1em" rspace="0.1em">{escape(name)}</mo>'


# Each token's MathML, and whether a sign that follows it has something on its left.
_ATOMS = {
    **_atoms(symbols.LETTERS, "<mi>{}</mi>", True),
    **_atoms(symbols.UPRIGHT, '<mi mathvariant="normal">{}</mi>', True),
    **_atoms(symbols.RELATIONS | symbols.PRODUCTS | symbols.BIG | {",": ",", ";": ";"}, "<mo>{}</mo>", False),
    **_atoms(symbols.OPENING, '<mo stretchy="false">{}</mo>', False),
    **_atoms(symbols.CLOSING, '<mo stretchy="false">{}</mo>', True),
    **{
        bar: ('<mo stretchy="false" lspace="0" rspace="0">|</mo>', bar != r"\lvert")
        for bar in ("|", r"\lvert", r"\rvert")
    },
    **{"\\" + name: (_function(name), False) for name in symbols.FUNCTIONS},
}
# Each sign's MathML as a prefix, as in -3, and between two terms.
_SIGNS = {token: (f'<mo form="prefix">{sign}</mo>', f"<mo>{sign}</mo>") for token, sign in symbols.SIGNS.items()}
_DELIMITERS = symbols.OPENING | symbols.CLOSING | {".": ""}
# The signs after which a long formula may wrap.
_BREAKS = {f"<mo>{escape(sign)}</mo>" for sign in (*symbols.RELATIONS.values(), "+", "−", ",", "⋅", "×")}


def _fenced(left: str, inside: str, right: str) -> str:
    left, right = (f'<mo stretchy="true" fence="true">{sign}</mo>' if sign else "" for sign in (left, right))
    return f"<mrow>{left}{inside}{right}</mrow>"


def _row(tokens: list[str], ends: tuple[str, ...]) -> list[str]:
    """Return the MathML of the tokens up to one of `ends`, which is left in the list.

    The tokens are in reverse order, and are removed as they are used. Raise LookupError for TeX that this module does
    not know.
    """
    row: list[str] = []
    operand = False  # whether the last item can be the left side of a sign
    while True:
        token = tokens.pop()
        if token in _ATOMS:
            item, operand = _ATOMS[token]
        elif token in _SIGNS:
            as_prefix, between_terms = _SIGNS[token]
            item, operand = between_terms if operand else as_prefix, False
        elif token in ends:
            tokens.append(token)
            return row
        elif token in ("_", "^"):
            item = _scripted(row.pop(), token, tokens)
        elif token in symbols.SPACES:
            item = f'<mspace width="{symbols.SPACES[token]}em"></mspace>'
        else:
            item, operand = _compound(token, tokens), True
        row.append(item)


def _until(tokens: list[str], end: str) -> str:
    """Return the MathML of the tokens up to `end`, as one element, and drop `end`."""
    row = _row(tokens, (end,))
    tokens.pop()
    return row[0] if len(row) == 1 else f"<mrow>{''.join(row)}</mrow>"


def _argument(tokens: list[str]) -> str:
    """Return the MathML of a command's next argument: a group in braces, or one token."""
    token = tokens.pop()
    if token == "{":
        return _until(tokens, "}")
    if _SLOT.match(token):
        raise LookupError("TeX would take only the number's first digit")
    if "0" <= token[0] <= "9" and token[1:]:  # TeX takes one digit: \frac12 is a half
        tokens += reversed(_TOKEN.findall(token[1:]))
        token = token[0]
    if token in _ATOMS:
        item, _ = _ATOMS[token]
        return item
    if token in _SIGNS:
        as_prefix, _ = _SIGNS[token]
        return as_prefix
    return _compound(token, tokens)


def _scripted(base: str, mark: str, tokens: list[str]) -> str:
    """Return `base` with the subscript or power that `mark` starts, and the other one if it follows."""
    first = _argument(tokens)
    if tokens[-1] != ("^" if mark == "_" else "_"):
        return f"<msub>{base}{first}</msub>" if mark == "_" else f"<msup>{base}{first}</msup>"
    tokens.pop()
    second = _argument(tokens)
    return f"<msubsup>{base}{first + second if mark == '_' else second + first}</msubsup>"


def _table(name: str, tokens: list[str]) -> str:
    """Return the MathML of an environment, such as a matrix, whose start has just been read."""
    (left, right), end = symbols.FENCES[name], rf"\end{{{name}}}"
    rows: list[list[str]] = [[]]
    while True:
        rows[-1].append("".join(_row(tokens, ("&", "\\\\", end))))
        if (mark := tokens.pop()) == end:
            break
        if mark != "&":
            rows.append([])
    cells = [f'<mtd columnalign="{side}">' for side in _SIDES.get(name, ())] or ["<mtd>"]
    lines = ["".join(f"{cell}{text}</mtd>" for cell, text in zip(cycle(cells), row)) for row in rows if row != [""]]
    return _fenced(left, f"<mtable><mtr>{'</mtr><mtr>'.join(lines)}</mtr></mtable>", right)


def _compound(token: str, tokens: list[str]) -> str:
    """Return the MathML of a number, a group, or a command with its arguments."""
    if "0" <= token[0] <= "9" or _SLOT.match(token):
        return f"<mn>{token}</mn>"
    if token in (r"\frac", r"\tfrac", r"\dfrac"):
        return f"<mfrac>{_argument(tokens)}{_argument(tokens)}</mfrac>"
    if token == r"\left":
        left, inside = _DELIMITERS[tokens.pop()], "".join(_row(tokens, (r"\right",)))
        tokens.pop()
        return _fenced(left, inside, _DELIMITERS[tokens.pop()])
    if token == "{":
        return f"<mrow>{_until(tokens, '}')}</mrow>"
    if token == r"\sqrt" and tokens[-1] != "[":
        return f"<msqrt>{_argument(tokens)}</msqrt>"
    if token == r"\binom":
        return _fenced("(", f'<mfrac linethickness="0">{_argument(tokens)}{_argument(tokens)}</mfrac>', ")")
    if token in symbols.ACCENTS:
        return f'<mover accent="true">{_argument(tokens)}<mo stretchy="false">{symbols.ACCENTS[token]}</mo></mover>'
    match token[1:-1].partition("{"):  # a command on plain words, such as \text{if}, without its \ and }
        case "text", "{", words:
            return f"<mtext>{escape(words).replace(' ', chr(0xA0))}</mtext>"
        case "mathrm", "{", words if words.isalnum():
            return f'<mi mathvariant="normal">{words}</mi>'
        case "operatorname", "{", words:
            return _function(words)
        case "mathbf", "{", words if words.isalpha():
            return f"<mi>{''.join(map(symbols.bold, words))}</mi>"
        case "begin", "{", name:
            return _table(name, tokens)
    raise LookupError(token)


def _in_pieces(row: list[str]) -> str:
    """Return the row's MathML in pieces that end outside brackets.

    Browsers do not break a formula, but the page's style wraps these pieces.
    """
    depth = 0
    for index, item in enumerate(row):
        if item in _BREAKS:
            row[index] += "" if depth > 0 else "</mrow><mrow>"
        elif "stretchy" in item:  # it has a bracket. Plain round ones are <mo stretchy="false">(</mo> and its pair
            depth += item.count('"false">(') - item.count('"false">)')
    return f"<mrow>{''.join(row)}</mrow>"


@lru_cache(1 << 13)
def _with_slots(pieces: tuple[str, ...], is_long: bool) -> tuple[tuple[str, ...], list[int]]:
    """Return the MathML of the TeX that has these pieces between its numbers, and which number fills each slot.

    The MathML is in pieces too, of which every second one is a slot.
    """
    if any(map(_SLOT.search, pieces)):
        raise LookupError("the formula has a slot's character of its own")
    tokens = _TOKEN.findall(pieces[0] + "".join([_SLOTS[index] + piece for index, piece in enumerate(pieces[1:])]))
    row = _row([_END, *reversed(tokens)], (_END,))
    written = _SLOT.split(_in_pieces(row) if is_long else f"<mrow>{''.join(row)}</mrow>")
    return tuple(map(in_ascii, written)), [ord(slot) - ord(_SLOTS[0]) for slot in written[1::2]]


def by_hand(tex: str) -> str:
    """Return the MathML that goes inside <math>. Raise LookupError if the TeX is broken or is unknown here."""
    pieces = _NUMBER.split(tex)
    with_slots, order = _with_slots(tuple(pieces[::2]), len(tex) > _LONG)
    numbers, written = pieces[1::2], list(with_slots)
    written[1::2] = [numbers[index] for index in order]
    return "".join(written)


def by_library(tex: str) -> str | None:
    """Return what latex2mathml puts inside <math>, or None if it fails."""
    from xml.etree.ElementTree import tostring

    from latex2mathml.converter import convert_to_element

    try:
        root = convert_to_element(tex)
    except Exception:  # latex2mathml has no common error class, and an instructor's TeX may be anything
        return None
    for element in root.iter():
        element.attrib.pop("href", None)  # no formula may carry a link
        element.text = element.text and unescape(element.text)
        for before, sign in pairwise(element):
            # latex2mathml spaces every minus as a subtraction.
            closes = unescape(before.text or "") in symbols.CLOSING.values()
            if sign.text == "&#x02212;" and before.tag in ("mo", "mspace") and not closes:
                sign.set("form", "prefix")
    return "".join(tostring(child, encoding="unicode") for child in root)


@lru_cache(1 << 14)
def mathml(tex: str) -> str:
    """Return a formula as a <math> element, or as <code> if it is not TeX."""
    bare = _ROW_GAP.sub("", tex) if "\\\\[" in tex else tex
    try:
        inside: str | None = by_hand(bare)
    except (LookupError, RecursionError):
        inside = by_library(bare)
    return f"<code>{escape(tex)}</code>" if inside is None else f'<math alttext="{escape(tex)}">{inside}</math>'
