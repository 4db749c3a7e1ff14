"""Write a passage (Markdown with TeX formulas, tables and figures) as markup for Typst, which typesets printed quizzes.

A paragraph is converted to HTML first (html.py), and that tree is written as Typst. typst_maths.py converts its
formulas. A figure is embedded as SVG. Calls such as #words, #numbers and #drawing are to the functions in
templates/exports/paper.typ.

Words only ever appear inside strings, so nobody's text can be Typst's own code.
"""

import re
from base64 import b64decode
from binascii import Error
from collections.abc import Callable
from functools import lru_cache
from html import escape
from xml.etree.ElementTree import Element, fromstring

from templates.figures.scene import Scene
from templates.figures.svg import svg
from templates.media.html import prose
from templates.media.typst_maths import in_line, string, unbroken
from templates.passage import Block, Passage, Table

SMALLEST_TYPE = 7  # points, and one less for a subscript
Picture = Callable[[bytes], str]  # keeps an image's bytes, and gives the path by which Typst finds them
_DATA = re.compile(r"data:image/[\w+.-]+;base64,(.*)")  # an image that is inside the text
_SIZE = re.compile(r'viewBox="0 0 ([0-9.]+) ([0-9.]+)"')  # a figure's width and height
# The size of some text in an SVG figure, as in <text font-size="12">. The groups are all that comes before the size,
# "tspan" if it is a subscript, and the size.
_TYPE = re.compile(r'(<(?:g|text|(tspan)) [^>]*?font-size=")([0-9.]+)')
# A figure's own list of fonts, which is replaced, or Typst would search all the system's for each text.
_FONT = re.compile(r'font-family="[^"]*"')
_LABEL = re.compile(r"[\w .,:?+−()-]{0,24}")  # a number or a few words, with no Markdown in them
_LETTER = re.compile(r"[A-Z0-9]{1,2}\.")  # an option's, which needs no bullet too
_UNSEEN = re.compile(r"\\(?:left|right|frac|text|mathbf)\b|\(data:[^)]*|[${}_^* ]")  # what takes next to no room
_COMMAND = re.compile(r"\\[a-zA-Z]+|[+=<>]")  # a symbol of TeX's, or a sign that has space round it
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")  # control characters and non-characters
# An image in Typst's markup, whose data stand between two private characters until it has been given a path.
_IMAGE = re.compile("#picture\\(\ue003([^\ue003]*)\ue003")
_WRAPPERS = {"strong": "strong", "em": "emph", "s": "strike", "blockquote": "quoted", "sub": "sub", "sup": "super"}
_WRAPPERS |= {f"h{level}": "subheading" for level in range(1, 7)}
# A sheet is written both as HTML and for Typst, and its figures are drawn only once for the two.
paper_svg = lru_cache(256)(svg)


def text(words: str) -> str:
    return f"#{string(words.replace(chr(10), ' '))}" if words else ""


def _tex(tex: str) -> str:
    """Return a formula as an element of our own, which carries it through the HTML to `_markup`."""
    return f"<tex>{escape(tex)}</tex>"


def _inside(element: Element) -> str:
    """Return the Typst markup of an element's contents. Spaces between paragraphs or lists are dropped."""
    may_hold_blocks = element.tag in ("passage", "blockquote", "li")
    holds_blocks = may_hold_blocks and any(child.tag in ("p", "ul", "ol") for child in element)

    def words(between: str | None) -> str:
        return text(between) if between and (between.strip() or not holds_blocks) else ""

    return words(element.text) + "".join([_markup(child) + words(child.tail) for child in element])


def _grid(rows: list[list[str]]) -> str:
    width = max(map(len, rows))
    cells = ",".join([f"[{cell}]" for row in rows for cell in row + [""] * (width - len(row))])
    return f"#words({width},{cells})" if width else ""


def _items(listing: Element) -> str:
    """Return the items of an HTML list as the arguments of a Typst one."""
    return ",".join(f"[{_inside(item)}]" for item in listing)


def _markup(element: Element) -> str:
    """Return the Typst markup of one element of a paragraph's HTML."""
    tag = element.tag
    if tag == "tex":
        return in_line(element.text or "")
    # A paragraph that is nothing but one formula is displayed on a line of its own.
    if tag == "p" and [child.tag for child in element] == ["tex"] and not (element.text or element[0].tail):
        return f"#displayed($ {unbroken(element[0].text or '')} $)"
    if tag in ("code", "pre"):
        code = string("".join(element.itertext()).rstrip("\n"))
        return f"#raw({code},block:true)" if tag == "pre" else f"#raw({code})"
    if tag == "ul":
        lettered = all(_LETTER.fullmatch(item.findtext(".//strong") or "") for item in element)
        return f"#list(marker:none,{_items(element)})" if lettered else f"#list({_items(element)})"
    if tag == "ol":
        return f"#enum(start:{int(element.get('start', 1))},{_items(element)})"
    if tag == "table":
        return _grid([list(map(_inside, row)) for row in element.iter("tr")])
    if tag == "img":
        data = _DATA.fullmatch(element.get("src", ""))
        return f"#picture(\ue003{data[1]}\ue003)" if data else text(f"[{element.get('alt') or 'image'}]")
    if tag == "a" and (address := element.get("href")) != "".join(element.itertext()):
        return _inside(element) + text(f" ({address})")  # paper has no links
    breaks = {"p": "#parbreak()", "br": "#linebreak()", "hr": "#line(length:100%)"}
    return f"#{_WRAPPERS[tag]}[{_inside(element)}]" if tag in _WRAPPERS else _inside(element) + breaks.get(tag, "")


@lru_cache(1 << 14)
def _prose(markdown: str, inline: bool = False) -> str:
    """Return Markdown as Typst markup, by way of its HTML."""
    markdown = _NOT_XML.sub(" ", markdown).replace("\ue003", "")
    return _inside(fromstring(f"<passage>{_NOT_XML.sub(' ', prose(markdown, _tex, inline))}</passage>"))


@lru_cache(64)
def _bytes(data: str) -> bytes:
    try:
        return b64decode(data)
    except Error:
        return b""


def figure(scene: Scene, scale: float = 0.65) -> tuple[str, float, float]:
    """Return a figure's Typst markup, and its width and height in points, at `scale` points to a pixel."""
    drawn = paper_svg(scene)
    size = _SIZE.search(drawn)
    assert size
    width, height = (float(pixels) * scale for pixels in size.groups())

    def legible(match: re.Match[str]) -> str:
        opening, is_subscript, pixels = match.groups()
        least_points = SMALLEST_TYPE - 1 if is_subscript else SMALLEST_TYPE
        return f"{opening}{max(float(pixels), least_points / scale):.1f}"

    drawn = _TYPE.sub(legible, drawn)
    drawn = _FONT.sub('font-family="KmquizFigures"', drawn)
    return f"#drawing({string(drawn)},{width:.1f}pt)", width, height


@lru_cache(1 << 14)
def _entry(cell: str) -> str | None:
    """Return a cell as Typst maths if it has only formulas and short labels, or else None."""
    pieces = cell.split("$")  # labels and formulas, by turns
    # An even count means an unpaired dollar sign, and an empty formula means a displayed one, between $$.
    if len(pieces) % 2 == 0 or not all(map(_LABEL.fullmatch, pieces[::2])) or not all(pieces[1::2]):
        return None
    written = [unbroken(piece) if index % 2 else string(piece) for index, piece in enumerate(pieces) if piece]
    return "".join(written) or string("")


@lru_cache(1 << 14)
def length_of(markdown: str) -> int:
    """Return about how many characters the Markdown has once it is typeset."""
    return len(_COMMAND.sub("..", _UNSEEN.sub("", markdown)))


def width_of(table: Table) -> int:
    """Return an estimate of the table's width in points, which is seldom too small."""
    return sum(6 + round(4.7 * max(map(length_of, column))) for column in zip(table.head, *table.rows))


def _table(table: Table, room: float) -> str:
    """Return a table's markup. A short one of numbers is set as one matrix, and any other cell by cell."""
    rows = [table.head, *table.rows]
    entries = [list(map(_entry, row)) for row in rows]
    if 1 < len(rows) <= 20 and all(row and all(row) for row in entries):
        matrix = ";".join(",".join(filter(None, row)) for row in entries)
        return f"#numbers({width_of(table) / room:.2f},$display(mat({matrix}))$)"
    return _grid([[_prose(cell, inline=True) for cell in row] for row in rows])


def _block(block: Block, room: float) -> str:
    if isinstance(block, str):
        return _prose(block)
    return _table(block, room) if isinstance(block, Table) else figure(block)[0]


def typst(passage: Passage, picture: Picture, room: float) -> str:
    """Return the passage as Typst markup. `room` is the least width, in points, in which it may be set."""
    markup = "".join([_block(block, room) for block in passage])
    return _IMAGE.sub(lambda image: f"#picture({string(picture(_bytes(image[1])))}", markup)
