"""What the exports to Moodle's and Canvas's question banks share.

Those platforms draw one of a pool of variants for each student, and can mark only numbers and choices. So a part of any
other type is posed in one of those forms.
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
from problems.answers import AnyType, Classes, Labels, Matrix, Number, Set, rounding
from problems.answers.choice import Choice
from problems.answers.own import Own
from problems.errors import InputError
from problems.questions.forms import in_form
from problems.questions.question import Form, Part
from templates.figures.png import png
from templates.figures.scene import Scene
from templates.media.html import html
from templates.passage import Passage, part_title
from templates.wording import Wording, form_words

MOST_BOXES = 30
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
    table: str  # the tag that opens one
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
    # Twice as many students as variants are enough to fill the pool, where it can be filled.
    for record in list({record.variant: record for record in key.students.values()}.values())[: 2 * most]:
        for name, question in key.whole(questions_of(record.questions)).items():
            found[name].setdefault(
                msgspec.json.encode([question.given, question.parts]), Wording(question, key.decimals)
            )
    return {name: list(variants.values())[:most] for name, variants in found.items()}


def boxes(part: Part) -> dict[int, str]:
    """Return the label of each box that could be ticked, where the answer is a pick among numbered things."""
    asked = part.asked
    if isinstance(asked, Set):
        members = range(1, (asked.among or 0) + 1)
        return {member: f"{asked.noun.capitalize()} {member}" for member in members if member not in asked.barred}
    return {point: f"Point {point}" for point in range(1, (asked.n or 0) + 1)} if isinstance(asked, Classes) else {}


def fits_one_number(part: Part) -> bool:
    """Return whether the part's answer can be given as one number.

    Labels, classes and sets make one number that no other answer makes.
    """
    asked = part.asked
    if isinstance(asked, Labels):
        return asked.n <= 12 and (asked.k or 9) <= 9
    if isinstance(asked, Number):
        return not asked.whole or abs(part.answer) < 2**53  # the platforms compare floats
    return 0 < len(boxes(part)) <= MOST_BOXES


def mistakes_alike(part: Part) -> tuple[tuple[str, Any], ...]:
    """Return the part's mistakes without any transposed matrix, which fits neither the blanks nor the other options."""
    is_oblong = isinstance(part.asked, Matrix) and part.asked.rows != part.asked.columns
    return tuple(mistake for mistake in part.mistakes if not (is_oblong and len(mistake[1]) != len(part.answer)))


def _in_form(wording: Wording, name: str, form: Form) -> tuple[Part, set[str]]:
    """Return the part in another form, and the named mistakes that would pass in it."""
    part = wording.question.parts[name]
    typed = Part(
        part.ask,
        part.marks,
        cast(AnyType, part.asked),
        answer=part.answer,
        mistakes=mistakes_alike(part),
        also=part.also,
    )
    try:
        if isinstance(part.asked, Own):
            issued_kind(wording.question)  # which loads the type's code
        precision = part.precision(wording.decimals)
        return in_form(typed.with_precision(precision), form, precision, Random(f"{name} {wording.question.given}"))
    except Exception as error:  # an instructor's own type may raise anything
        raise InputError(
            f"{name} cannot go into a question bank: it has no blanks to fill in, and no options could be made for it "
            f"({error}). Give it more named mistakes, or keep it for notebooks or paper."
        ) from error


def one_number_tells(wording: Wording, name: str) -> bool:
    """Return whether the part's one number tells the key from every named mistake."""
    return not _in_form(wording, name, "number")[1]


def posed(wording: Wording, name: str, form: Form) -> PosedPart:
    """Return a part as the platform asks it, in this form."""
    part, prompt = wording.question.parts[name], wording.prompt(name)
    if len(wording.question.parts) > 1:
        prompt = [f"**{part_title(name)}.** {prompt[0]}", *prompt[1:]]
    answer = str(wording.answer(name)[0])
    if (
        part.is_written
        or isinstance(part.asked, Choice)
        or form == "typed"
        or (form == "number" and isinstance(part.asked, Number))
    ):
        return PosedPart(name, part, prompt, answer, False)
    new, _ = _in_form(wording, name, form)
    return PosedPart(name, new, prompt + form_words(new), f"{answer}, so the answer is {new.answer}", True)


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
