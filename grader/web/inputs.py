"""The controls for each answer type: buttons, a grid, a figure to tap, and keys for a phone.

Each is a view of the part's text box, and only that text is sent and marked. A control is chosen from the part
without its answers, as a graded notebook has it, and from the figure that the question shows. So none can hint.

A part's `asked` is the type of its answer, which describes its own shape (problems/answers/shapes.py): `picks` if it is
chosen from a few values, `entry_layout` if it has a fixed number of entries, and `comparisons` if it is an equation or
some inequalities.
"""

from dataclasses import dataclass
from unicodedata import normalize

from markupsafe import Markup

from problems.answers import AnswerType
from problems.answers.shapes import numbers_up_to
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
MINUS_KEY = ("−", "minus", "-")
SIGN_KEYS = (MINUS_KEY, ("+", "plus", "+"), ("/", "over", "/"))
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
    expected: str  # what sort of answer is wanted, in words
    buttons: Buttons | None = None
    grid: InputGrid | None = None
    figure: Figure | None = None
    keys: tuple[Key, ...] = ()
    has_keypad: bool = False  # a phone shows its digits, and `keys` supply the rest
    lines: int = 1
    starter: str = ""
    is_code: bool = False


def _buttons(asked: AnswerType) -> Buttons | None:
    """Return the buttons for a type whose answers are picked from a few values, or None."""
    picks = asked.picks
    if not (picks and picks.values):
        return None
    if max(len(picks.values), picks.points) > MOST_BUTTONS and not picks.are_letters:
        return None
    return Buttons(picks.values, picks.noun, rows=numbers_up_to(picks.points), several=picks.several)


def _grid(asked: AnswerType) -> InputGrid | None:
    """Return the grid for a type whose answers have a fixed number of entries, or None."""
    layout = asked.entry_layout
    if layout is None:
        return None
    cells = sum(rows * columns for rows, columns in layout.shapes)
    if cells > MOST_CELLS:
        return None
    is_list_of_numbers = layout.depth <= 1 or (layout.row_noun and layout.columns == 1)
    if is_list_of_numbers:
        return InputGrid(((1, cells),), depth=1) if cells > 1 else None
    return InputGrid(layout.shapes, layout.depth, in_words(layout.row_noun))


def _keys(asked: AnswerType) -> tuple[Key, ...]:
    """Return the extra keys that a phone's number pad needs for this type, or none if it takes words."""
    if comparisons := asked.comparisons:
        signs = ["≤", "≥", "and"] if comparisons.are_inequalities else ["="]
        letters = [(letter, letter, letter) for letter in comparisons.variables]
        return (*letters, *SIGN_KEYS, *((sign, sign, f" {sign} ") for sign in signs))
    if asked.picks and asked.picks.several:
        return ((",", "comma", ", "), MINUS_KEY)
    if asked.entry_layout is None or asked.entry_layout.are_labels:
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
            # Every button has its point, and the figure has no further point that lacks a button.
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
