"""Write one printed sheet as Typst markup, which calls the functions in templates/exports/paper.typ.

The layout is decided here, from estimated heights: a figure stands beside the words where there is room, and a
question's data stay on the page of its first part.

Typst is the typesetter that makes the PDF (typesetting.py). `SheetWriter.markup` is the way in. Each part gets a box,
with bubbles to fill in where a scanner can read the answer from those (grader/scans/bubbles.py), and otherwise with
room to write. Lengths are in points, of which there are 72 to an inch.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from grader.exports.fonts import unprintable
from grader.exports.grids import BubbleGrid, drawing_for
from grader.scans.layout import ID_BOX, Bubbles
from grader.store.key import Sheet
from grader.store.results import decimal
from problems.questions.question import Part
from problems.words import unquoted
from templates.media.typst import Picture, figure, length_of, text, typst, width_of
from templates.media.typst_maths import string
from templates.passage import Block, Passage, Table
from templates.wording import Wording

# In points: the text's width, the least that a column of words needs, and a height that surely fits on a page.
WIDTH, COLUMN, SHORT = 520, 240, 340
GUTTER = 12  # points between the words and a figure beside them
SCALE = 0.48  # points to a pixel, for a figure that stands beside the words
CORRECTION = 55  # the least width in points for writing beside bubbles
ID_LINE = 34  # the height in points of a box for an id that is only written
# Sentences of a prompt that are for a student who types, and so are taken out.
_LIST_THEM = "Give the numbers of all the options that apply."
_TYPE_ROOTS = "You can also type roots and logarithms, with `sqrt` and `ln`. "
_HOW_TO_MARK = (
    "Only what is in the boxes is marked. Fill each bubble that you choose, with a dark pen or pencil. To change one, "
    "rub it out well, or cross it out and write your answer in the box. Keep the corner codes clean."
)


class Heading(NamedTuple):
    """The details by which a sheet says whose it is."""

    label: str  # a student's id, or such as "Version A" or "Spare 3"
    name: str = ""
    variant: str = ""
    asks_id: Literal["never", "once", "on every page"] = "never"  # copies of a master have the same codes


@dataclass(frozen=True)
class Style:
    """The settings that all the sheets of an export share."""

    paper: str  # its size, by Typst's name
    with_number_grids: bool  # numbers are given in bubbles too, and not only choices
    id_places: tuple[int, ...]  # the places in an id that tell the class apart
    id_bubbles: BubbleGrid | None  # the bubbles for those places, or None if the id is only written


class _PartMarkup(NamedTuple):
    """One part's prompt and answer box."""

    markup: str
    height: float  # an estimate, in points
    fits_a_column: bool  # it is narrow enough to stand beside a figure


def expected(part: Part) -> str:
    return unquoted(part.asked.expected)


def _marks(worth: Any) -> str:
    return f"{decimal(worth)} {'mark' if worth == 1 else 'marks'}"


def _box_height(part: Part) -> int:
    """Return the points for a handwritten answer. They depend on the type alone, and so do not tell the key's size."""
    asked = part.asked
    if part.code or part.is_written:
        return 200 if part.code else 150
    least = 40 if "list" in asked.expected else 36
    return max(least, 16 + 18 * getattr(asked, "rows", 1))


def _height(passage: Passage) -> int:
    """Return about how many points a passage takes in a column. Measuring it would double the time."""

    def lines(block: Block) -> float:
        if isinstance(block, str):
            breaks = block.count("\n") + block.count("\\\\")  # the second is a new row of a matrix
            for_an_image = 20 if "![" in block else 0
            return 1 + length_of(block) / 55 + breaks + for_an_image  # a line holds about 55 characters
        if isinstance(block, Table):  # a row grows by a line for each 30 characters of its longest cell
            return sum(1.2 + max(map(len, row), default=0) // 30 for row in block.rows) + 2
        return 22  # a figure

    return round(12 * sum(map(lines, passage)))  # a line is 12 points high


def _drawn(drawing: BubbleGrid | None) -> str:
    """Return the markup that draws a box's bubbles, squares and labels."""
    if not drawing:
        return "none"
    groups = [group for grid in drawing.bubbles.grids for group in grid]
    rings = "".join(f"({x},{y})," for group in groups for x, y in group.centres)
    cells = "".join(f"({group.cell[0]},{group.cell[1]})," for group in groups if group.cell)
    labels = "".join(f"({label.x},{label.y},{string(label.text)},{label.anchor})," for label in drawing.labels)
    return f"bubbles(({rings}),({cells}),({labels}))"


def _together(markup: str, height: float) -> str:
    """Return markup that is kept on one page, if it is short enough for that."""
    return f"#together({str(height <= SHORT).lower()})[{markup}]"


@dataclass
class SheetWriter:
    """A writer of one sheet's markup, which notes the bubbles that it draws."""

    sheet: Sheet
    style: Style
    picture: Picture  # keeps an image's bytes, and returns the path by which Typst finds them
    bubbles: dict[str, Bubbles] = field(default_factory=dict)  # by part

    def _part(self, name: str, wording: Wording) -> _PartMarkup:
        """Return one part's markup, and note its bubbles if it has any."""
        part = wording.question.parts[name]
        prompt = wording.prompt(name)
        if drawing := drawing_for(part, part.precision(wording.decimals), self.style.with_number_grids):
            self.bubbles[name] = drawing.bubbles
            prompt = [block for block in prompt if block != _LIST_THEM]
        prompt += [str(sentence).replace(_TYPE_ROOTS, "") for sentence in wording.rounding(name)]
        title, has_siblings = self.sheet.heading(name), len(wording.question.parts) > 1
        label = f"#strong[{text(f'{title} ({_marks(part.worth)}). ')}]" if has_siblings else ""
        first, last = typst(prompt[:-1], self.picture, COLUMN), typst(prompt[-1:], self.picture, COLUMN)
        first, last = (label + first, last) if first else ("", label + last)
        caption, height = (drawing.instruction, drawing.height) if drawing else (expected(part), _box_height(part))
        # A box of bubbles has room for a correction but not for working, since any writing in it calls a person.
        width = min(WIDTH, max(COLUMN - GUTTER, drawing.bubbles.width + CORRECTION)) if drawing else 0
        size = f"{f'{width}pt' if drawing else '100%'},{height}pt"
        box = f"answer-box({string(name)},[{text(title)}],[{text(caption)}],{size},{_drawn(drawing)})"
        fits_a_column = width <= COLUMN - GUTTER
        return _PartMarkup(f"{first}#answer([{last}],{box})", _height(prompt) + height, fits_a_column)

    def _question(self, name: str, wording: Wording) -> str:
        """Return a question as Typst markup.

        A page may end between two parts, but the data stay with the first part, and with all parts beside a figure.
        """
        situation = wording.situation()
        parts = [self._part(part, wording) for part in wording.question.parts]
        scenes = [block for block in situation if not isinstance(block, str | Table)]
        # Only a lone figure can stand beside the words. Otherwise the full width leaves no room for a column.
        drawn, width, height = figure(scenes[0], SCALE) if len(scenes) == 1 else ("", WIDTH, 0)
        # The situation is split into what stands above, at full width, and what stands in a column beside the figure.
        above, column = situation, Passage()
        # The figure must leave room for a column, and must not be a flat strip.
        if is_beside := WIDTH - width >= COLUMN and height > width / 3:
            words = [block for block in situation if block is not scenes[0]]
            # A table that is too wide for the column goes above it, with the words that lead up to it.
            is_wide = [isinstance(block, Table) and width_of(block) > 1.1 * (WIDTH - width) for block in words]
            split = max((place for place, wide in enumerate(is_wide, 1) if wide), default=0)
            above, column = words[:split], words[split:]
        markup, filled = typst(column, self.picture, WIDTH - width - GUTTER), float(_height(column))
        # Add parts to the column until it is about as tall as the figure. `filled` is its height so far.
        placed = 0
        for part in parts if is_beside else ():
            if not part.fits_a_column or (placed and filled + 15 >= height):
                break
            markup, filled, placed = markup + part.markup, filled + part.height, placed + 1
        markup = f"#beside([{markup}],[{drawn}],{width:.1f}pt)" if is_beside else markup
        filled = max(filled, height)
        if not placed:
            markup, filled, placed = markup + parts[0].markup, filled + parts[0].height, 1
        heading = f"#title([{text(self.sheet.heading(name))}],[{text(_marks(wording.question.worth))}])"
        opening = _together(heading + typst(above, self.picture, WIDTH) + markup, _height(above) + filled)
        return f"#v(3pt){opening}{''.join(_together(part.markup, part.height) for part in parts[placed:])}\n"

    def _id_box(self) -> tuple[str, float]:
        """Return the markup and the height of the box in which a student says who they are."""
        drawing = self.style.id_bubbles
        if drawing:
            self.bubbles[ID_BOX] = drawing.bubbles
        caption, height = (drawing.instruction, drawing.height) if drawing else ("Write your id and name.", ID_LINE)
        return f"answer-box({string(ID_BOX)},[You],[{text(caption)}],100%,{height}pt,{_drawn(drawing)})", height

    def markup(self, heading: Heading, wordings: Mapping[str, Wording]) -> str:
        """Return the whole sheet, for these questions."""
        sheet = self.sheet
        name = "" if unprintable(heading.name) else heading.name
        facts = (sheet.title, heading.label, name, heading.variant, _marks(sheet.worth))
        questions = "".join(self._question(question, wording) for question, wording in wordings.items())
        opening = typst([sheet.intro] if sheet.intro else [], self.picture, WIDTH)
        opening += f"#small[{text(_HOW_TO_MARK)}]#parbreak()" if self.bubbles else ""
        header = ""
        if heading.asks_id == "once":
            opening = f"#{self._id_box()[0]}{opening}"
        elif heading.asks_id == "on every page":
            header = ",header:{},header-height:{}pt".format(*self._id_box())
        listed = ",".join(f"[{text(fact)}]" for fact in facts)
        return f'#sheet("{self.style.paper}",{listed}{header})[{opening}\n{questions}]\n'
