"""The controls for each answer type: buttons, a grid, a figure to tap, and keys for a phone.

Each is a view of the part's text box, and only that text is sent and marked. A control is chosen from the part
without its answers, as a graded notebook has it, and from the figure that the question shows. So none can hint.
"""

from dataclasses import dataclass
from math import prod
from unicodedata import normalize

from markupsafe import Markup

from problems.answers import AnswerType, Classes, Direction, Labels, Line, Matrices, Matrix, Number, Region, Set, Vector
from problems.answers.choice import Choice
from problems.questions.question import Part
from problems.words import unquoted
from templates.figures.layout import lay_out
from templates.figures.scene import Plane
from templates.figures.svg import svg
from templates.passage import Passage
from templates.titles import in_words

MOST_BUTTONS, MOST_CELLS = 24, 64  # a larger answer is quicker to type
CODE_LINES, PROSE_LINES = 10, 6
# What each key shows, what a screen reader calls it, and what it types. The caret goes inside a pair of brackets.
SIGN_KEYS = (("−", "minus", "-"), ("+", "plus", "+"), ("/", "over", "/"))
BRACKET_KEYS = (("(", "open a bracket", "()"), (")", "close the bracket", ")"))
FUNCTION_KEYS = (("√", "square root", "sqrt()"), ("^", "to the power", "^"), ("eˣ", "exponential", "exp()"))
Key = tuple[str, str, str]


@dataclass(frozen=True)
class Buttons:
    """A set of radio buttons or check boxes. With `rows`, each row has its own set of radio buttons."""

    values: tuple[str, ...]
    noun: str = ""  # what the values number, such as "point"
    rows: tuple[str, ...] = ()
    several: bool = False

    @property
    def are_worded(self) -> bool:
        """Return whether the question lists a text for each value, which can then stand beside its button."""
        return self.noun in ("option", "statement")


@dataclass(frozen=True)
class InputGrid:
    """A box for each entry. `depth` is 1 for a list, 2 for a list of rows, and 3 for a list of matrices."""

    shapes: tuple[tuple[int, int], ...]  # the rows and columns of each matrix
    depth: int
    row_noun: str = ""  # what a row is, where the rows are not those of a matrix


@dataclass(frozen=True)
class Figure:
    """The question's figure, with each point's place in percent of its width and height."""

    svg: Markup
    letter: str  # what the points' names start with
    places: tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class Input:
    """The description of the controls with which a page takes one part's answer."""

    name: str
    expected: str
    buttons: Buttons | None = None
    grid: InputGrid | None = None
    figure: Figure | None = None
    keys: tuple[Key, ...] = ()
    has_keypad: bool = False  # a phone shows its digits, and `keys` supply the rest
    lines: int = 1
    starter: str = ""
    is_code: bool = False


def _numbers(count: int) -> tuple[str, ...]:
    return tuple(str(number) for number in range(1, count + 1))


def _buttons(asked: AnswerType) -> Buttons | None:
    """Return the buttons for a type whose answers are picked from a few values, or None."""
    match asked:
        case Choice():
            return Buttons(tuple(asked.letters), "option")
        case Set(among=int(count)) if count <= MOST_BUTTONS:
            return Buttons(_numbers(count), asked.noun, several=True)
        case Number(most=int(count)) if 0 < count <= MOST_BUTTONS:
            return Buttons(_numbers(count))
        case Labels(k=int(count)) if max(asked.n, count) <= MOST_BUTTONS:
            return Buttons(_numbers(count), rows=_numbers(asked.n))
        case Classes() if (asked.n or 0) <= MOST_BUTTONS:
            return Buttons(tuple(asked.either.split(" or ")), rows=_numbers(asked.n or 0))
    return None


def _grid(asked: AnswerType) -> InputGrid | None:
    """Return the grid for a type whose answers have a fixed number of entries, or None."""
    match asked:
        case Vector(shape=(size,) | (size, 1)) | Direction(size=size) | Labels(n=size) if size > 1:
            grid = InputGrid(((1, size),), depth=1)
        case Vector(shape=(count, size)) if size > 1:
            grid = InputGrid(((count, size),), depth=2, row_noun=in_words(asked.noun))
        case Matrix():
            grid = InputGrid(((asked.rows, asked.columns),), depth=2)
        case Matrices():
            grid = InputGrid(asked.shapes, depth=3)
        case _:
            return None
    return grid if sum(map(prod, grid.shapes)) <= MOST_CELLS else None


def _keys(asked: AnswerType) -> tuple[Key, ...]:
    """Return the extra keys that a phone's number pad needs for this type, or none if it takes words."""
    if isinstance(asked, Line | Region):
        signs = ["="] if isinstance(asked, Line) else ["≤", "≥", "and"]
        letters = [(letter, letter, letter) for letter in "xyz"[: asked.dimensions]]
        return (*letters, *SIGN_KEYS, *((sign, sign, f" {sign} ") for sign in signs))
    if isinstance(asked, Set):
        return ((",", "comma", ", "), SIGN_KEYS[0])
    if not isinstance(asked, Number | Vector | Direction | Matrix | Matrices):
        return ()
    logarithm = ("log₂", "logarithm to base 2", "log2()") if asked.log2 else ("ln", "natural logarithm", "ln()")
    return (*SIGN_KEYS, *BRACKET_KEYS, *FUNCTION_KEYS, logarithm)


def _point_letters(buttons: Buttons) -> tuple[str, ...]:
    """Return the letters that a figure's points may be named with, if tapping them is to work these buttons."""
    if buttons.rows == buttons.values:
        return ()  # the answer is an order, so a row is a place in it, and not a point
    if buttons.rows or buttons.noun == "point":
        return ("x", "p", "P")
    return {"cluster": ("μ",), "": ("P", "")}.get(buttons.noun, ())


def _figure(shown: Passage, buttons: Buttons) -> Figure | None:
    """Return the figure whose numbered points are exactly those that the buttons are about, if there is one."""
    numbers = buttons.rows or buttons.values
    for scene in (block for block in shown if isinstance(block, Plane)):
        drawing = lay_out(scene)
        markers = {normalize("NFKC", marker.name): marker for marker in drawing.markers}  # P₁ is P1
        for letter in _point_letters(buttons):
            names = [letter + number for number in numbers]
            if set(names) <= markers.keys() and f"{letter}{len(names) + 1}" not in markers:
                places = [(markers[name].x / drawing.width, markers[name].y / drawing.height) for name in names]
                return Figure(Markup(svg(scene)), letter, tuple((100 * x, 100 * y) for x, y in places))
    return None


def input_for(name: str, part: Part, shown: Passage) -> Input:
    """Return the controls for one part of a question. `shown` is its situation and its prompt."""
    if part.code:
        return Input(name, unquoted(part.asked.expected), lines=CODE_LINES, starter=part.code.starter, is_code=True)
    asked = part.without_answers().asked
    expected = unquoted(asked.expected)
    if part.is_written:
        return Input(name, expected, lines=PROSE_LINES)
    if buttons := _buttons(asked):
        return Input(name, expected, buttons, figure=_figure(shown, buttons))
    keys = _keys(asked)
    return Input(name, expected, grid=_grid(asked), keys=keys, has_keypad=bool(keys))
