"""What the question banks of Moodle and Canvas share: a pool of variants, and parts in forms that they can mark."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Context, Decimal
from fractions import Fraction
from html import escape
from random import Random
from typing import cast

import msgspec

from grader.store.key import Key, questions_of
from problems.answers import AnyType, Labels, Number, Set, rounding
from problems.questions.forms import in_form
from problems.questions.question import Form, Part
from templates.passage import Passage, part_title
from templates.wording import Wording, form_words

_PRECISE = Context(prec=18)


@dataclass(frozen=True)
class Posed:
    """A part as the platform asks it."""

    name: str
    part: Part
    prompt: Passage
    answer: str  # in Markdown
    converted: bool


def pool(key: Key, most: int) -> dict[str, list[Wording]]:
    """Up to `most` different variants of each question, from those issued."""
    found: dict[str, dict[bytes, Wording]] = {name: {} for name in key.outline}
    # Twice as many students as variants are enough to fill the pool, where it can be filled.
    for record in list({record.variant: record for record in key.students.values()}.values())[: 2 * most]:
        for name, question in questions_of(record.questions).items():
            found[name].setdefault(msgspec.json.encode(question.given), Wording(question, key.decimals))
    return {name: list(variants.values())[:most] for name, variants in found.items()}


def fits_one_number(part: Part) -> bool:
    """Labels and sets make one number that no other answer makes."""
    asked = part.asked
    if isinstance(asked, Labels):
        return asked.n <= 12 and (asked.k or 9) <= 9
    return isinstance(asked, Number) or (isinstance(asked, Set) and (asked.among or 0) <= 30)


def posed(wording: Wording, name: str, form: Form) -> Posed:
    part, prompt = wording.question.parts[name], wording.prompt(name)
    if len(wording.question.parts) > 1:
        prompt = [f"**{part_title(name)}.** {prompt[0]}", *prompt[1:]]
    answer = str(wording.answer(name)[0])
    if part.form == "choice" or form == "typed" or (form == "number" and isinstance(part.asked, Number)):
        return Posed(name, part, prompt, answer, False)
    typed = Part(part.ask, part.marks, cast(AnyType, part.asked), answer=part.answer, mistakes=part.mistakes)
    new = in_form(typed, form, wording.decimals, Random(f"{name} {wording.question.given}"))[0]
    return Posed(name, new, prompt + form_words(new), f"{answer}, so the answer is {new.answer}", True)


def solution(wording: Wording, parts: list[Posed]) -> Passage:
    return wording.solution() + [f"**{part_title(each.name)}:** {each.answer}" for each in parts]


def rounding_rule(wording: Wording, parts: list[Posed]) -> Passage:
    return wording.rounding(fractions=False) if any(each.part.asked.rounds for each in parts) else []


def accepted(key: Fraction, decimals: int, whole: bool) -> Iterator[tuple[Fraction, Fraction]]:
    """The rounding rule, as values with their tolerances."""
    tolerance = Fraction(0) if whole else rounding.tolerance(key, decimals)
    yield key, tolerance
    if not whole and abs(key - (cut := rounding.cut_off(key, decimals))) > tolerance:
        yield Fraction(cut), Fraction(0)


def plain_decimal(number: Fraction) -> str:
    """Never in scientific notation, which importers have misread."""
    return format(_PRECISE.divide(Decimal(number.numerator), Decimal(number.denominator)), "f")


def mathjax(tex: str) -> str:
    return rf"\({escape(tex)}\)"


def xml_safe(text: str) -> str:
    """XML 1.0 has no way to write control characters."""
    return re.sub("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", " ", text)


def conversions(parts: list[Posed]) -> list[str]:
    forms = {"number": "one number", "choice": "a choice"}
    return [f"{each.name} is asked as {forms[each.part.form]}." for each in parts if each.converted]
