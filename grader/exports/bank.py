"""What the exports to Moodle's and Canvas's question banks share.

Those platforms draw one of a pool of variants for each student, and can mark only numbers and choices. So a part of any
other type is posed in one of those forms.

A `Wording` is one variant of a question with its words. A part's `asked` is the type of its answer, which describes its
own shape (problems/answers/shapes.py): `picks` if it is chosen from a few values, and `entry_layout` if it has a fixed
number of entries. The `depth` of those is 0 for one number, 1 for a list and 2 for a matrix. A named mistake is a known
way to go wrong, stored with the answer that it gives.
"""

import re
from base64 import b64decode
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Context, Decimal
from fractions import Fraction
from hashlib import sha256
from html import escape
from random import Random
from typing import Any, cast

import msgspec

from grader.kinds import issued_kind
from grader.store.key import Key, questions_of
from problems.answers import AnyType, Vector, rounding
from problems.answers.own import Own
from problems.errors import InputError
from problems.questions.forms import in_form
from problems.questions.question import Form, Part
from templates.figures.png import png
from templates.figures.scene import Scene
from templates.media.html import html
from templates.passage import Passage, part_title
from templates.wording import Wording, form_words

MOST_BOXES = 30  # the most check boxes, or points to label, in one part
MOST_DIGITS = 12  # of a number that stands for a list of labels
_PRECISE = Context(prec=18)
_EMBEDDED = re.compile(r'src="data:image/(\w+)[\w+]*;base64,([^"]*)"')  # an image in the instructor's text
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")  # control characters, which XML cannot hold


@dataclass(frozen=True)
class PosedPart:
    """A part as the platform asks it."""

    name: str
    part: Part
    prompt: Passage
    answer: str  # in Markdown
    converted: bool  # it is asked in another form than in the quiz


@dataclass
class Files:
    """A writer of HTML for a platform that keeps images as files, under `address`."""

    address: str
    table: str  # the HTML tag that opens a table
    draws: bool = True  # false where only the length of the HTML matters
    images: dict[str, bytes] = field(default_factory=dict)

    def _kept(self, image: bytes, ending: str) -> str:
        """Keep an image under a name made from its content, and return the attribute that points to it."""
        name = f"{sha256(image).hexdigest()[:16]}.{ending}"
        self.images[name] = image
        return f'src="{self.address}/{name}"'

    def _figure(self, scene: Scene) -> str:
        return f'<img {self._kept(png(scene) if self.draws else b"", "png")} alt="{escape(scene.alt)}">'

    def html(self, passage: Passage) -> str:
        """Return a passage as HTML, and keep its figures and images."""
        written = str(html(passage, mathjax, self._figure))
        # A wide table scrolls by itself, or the platform's side panel would hide its last columns.
        written = written.replace("<table>", f'<div style="overflow-x: auto">{self.table}')
        written = written.replace("</table>", "</table></div>")
        return _EMBEDDED.sub(lambda image: self._kept(b64decode(image[2] + "=="), image[1]), written)


def pool(key: Key, most: int) -> dict[str, list[Wording]]:
    """Return up to `most` different variants of each question, from those issued."""
    found: dict[str, dict[bytes, Wording]] = {name: {} for name in key.outline}
    record_by_variant = {record.variant: record for record in key.students.values()}
    # Twice as many students as variants are enough to fill the pool, where it can be filled.
    for record in list(record_by_variant.values())[: 2 * most]:
        for name, question in key.whole(questions_of(record.questions)).items():
            content = msgspec.json.encode([question.given, question.parts])
            found[name].setdefault(content, Wording(question, key.decimals))
    return {name: list(variants.values())[:most] for name, variants in found.items()}


def boxes(part: Part) -> dict[int, str]:
    """Return the label of each box that could be ticked, where the answer is a pick among numbered things."""
    picks = part.asked.picks
    if picks and picks.several:
        members = range(1, len(picks.values) + 1)
        return {member: f"{picks.noun.capitalize()} {member}" for member in members if member not in picks.barred}
    if picks and picks.positive_label is not None:  # a point is ticked if it is in the positive class
        return {point: f"Point {point}" for point in range(1, picks.points + 1)}
    return {}


def is_one_number(part: Part) -> bool:
    """Return whether the part's answer is one number as it stands."""
    layout = part.asked.entry_layout
    return layout is not None and layout.depth == 0


def option_letters(part: Part) -> tuple[str, ...]:
    """Return the letters of the part's options, or none if it is not a choice."""
    picks = part.asked.picks
    return picks.values if picks and picks.are_letters else ()


def fits_one_number(part: Part) -> bool:
    """Return whether the part's answer can be given as one number.

    Labels, classes and sets make one number that no other answer makes.
    """
    asked = part.asked
    picks, layout = asked.picks, asked.entry_layout
    if picks and layout and layout.are_labels:  # each label is one digit of the number
        return picks.points <= MOST_DIGITS and len(picks.values) <= 9
    if is_one_number(part):
        return asked.rounds or abs(part.answer) < 2**53  # the platforms compare floats
    return 0 < len(boxes(part)) <= MOST_BOXES


def mistakes_alike(part: Part) -> tuple[tuple[str, Any], ...]:
    """Return the part's mistakes without any transposed matrix, which fits neither the blanks nor the other options."""
    layout = part.asked.entry_layout
    # Only a true matrix, whose rows have no noun of their own, can be transposed, and a square one keeps its shape.
    if layout and layout.depth == 2 and not layout.row_noun and layout.rows != layout.columns:
        return tuple((mistake, rows) for mistake, rows in part.mistakes if len(rows) == len(part.answer))
    return part.mistakes


def _in_form(wording: Wording, name: str, form: Form) -> tuple[Part, set[str]]:
    """Return the part in another form, and the named mistakes that would pass in it."""
    part = wording.question.parts[name]
    asked = cast(AnyType, part.asked)
    if form == "number" and isinstance(asked, Vector) and asked.is_point:
        # A list's entries are weighted. A point's plain sum would pass them in any order, and is 1 for probabilities.
        asked = msgspec.structs.replace(asked, listed=True)
    typed = Part(
        part.ask,
        part.marks,
        asked,
        answer=part.answer,
        mistakes=mistakes_alike(part),
        also=part.also,
    )
    try:
        if isinstance(part.asked, Own):
            issued_kind(wording.question)  # this loads the code of an instructor's own answer type
        precision = part.precision(wording.decimals)
        return in_form(typed.with_precision(precision), form, precision, Random(f"{name} {wording.question.given}"))
    except Exception as error:  # an instructor's own type may raise anything
        raise InputError(
            f"{name} cannot go into a question bank: it has no blanks to fill in, and no options could be made for it "
            f"({error}). Give it more named mistakes, or keep it for notebooks or paper."
        ) from error


def one_number_tells(wording: Wording, name: str) -> bool:
    """Return whether the part's one number tells the key from every named mistake."""
    _, passing_mistakes = _in_form(wording, name, "number")
    return not passing_mistakes


def posed(wording: Wording, name: str, form: Form) -> PosedPart:
    """Return a part as the platform asks it, in this form."""
    part, prompt = wording.question.parts[name], wording.prompt(name)
    if len(wording.question.parts) > 1:
        prompt = [f"**{part_title(name)}.** {prompt[0]}", *prompt[1:]]
    answer = str(wording.answer(name)[0])
    # These need no conversion.
    if part.is_written or option_letters(part) or form == "typed" or (form == "number" and is_one_number(part)):
        return PosedPart(name, part, prompt, answer, converted=False)
    new, _ = _in_form(wording, name, form)
    return PosedPart(name, new, prompt + form_words(new), f"{answer}, so the answer is {new.answer}", converted=True)


def solution(wording: Wording, parts: list[PosedPart]) -> Passage:
    """Return the worked solution, followed by each part's answer."""
    return wording.solution() + [f"**{part_title(posed.name)}:** {posed.answer}" for posed in parts]


def rounding_rule(wording: Wording, parts: list[PosedPart]) -> Passage:
    """Return the sentence on rounding, if any part needs it."""
    return wording.rounding(fractions=False) if any(posed.part.asked.rounds for posed in parts) else []


def accepted(key: Fraction, decimals: int, whole: bool) -> Iterator[tuple[Fraction, Fraction]]:
    """Yield the values that the rounding rule accepts, each with its tolerance."""
    key = Fraction(key)  # a root or a logarithm is from here on just its digits
    tolerance = Fraction(0) if whole else rounding.tolerance(key, decimals)
    yield key, tolerance
    # The digits may also be cut off and not rounded, as 0.66 for 2/3.
    if not whole and abs(key - (cut := rounding.cut_off(key, decimals))) > tolerance:
        yield Fraction(cut), Fraction(0)


def plain_decimal(number: Fraction) -> str:
    """Return a number as a decimal, never in scientific notation, which importers have misread."""
    return format(_PRECISE.divide(Decimal(number.numerator), Decimal(number.denominator)), "f")


def mathjax(tex: str) -> str:
    return rf"\({escape(tex)}\)"


def xml_safe(text: str) -> str:
    return _NOT_XML.sub(" ", text)


def conversions(parts: list[PosedPart]) -> list[str]:
    """Return a note for the instructor on each part that the platform asks differently."""
    forms = {"number": "one number", "choice": "a choice"}
    essays = ["It is an essay, for you to mark there." for posed in parts if posed.part.is_written]
    return essays + [f"{posed.name} is asked as {forms[posed.part.form]}." for posed in parts if posed.converted]
