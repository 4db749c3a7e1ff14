"""What a student enters on a platform, by following the exported prompt."""

import re
from fractions import Fraction
from html import unescape

from grader.exports.bank import pool
from grader.store.key import read_key
from problems.answers.choice import Choice
from problems.questions.number_form import reduced


def variants(week):
    return [wording.question for wordings in pool(read_key(week.folder), 50).values() for wording in wordings]


def flat(value):
    return [x for item in value for x in flat(item)] if isinstance(value, tuple) else [value]


def option_letter(prompt, part, stored):
    """The letter under which the prompt lists this answer, if it does."""
    listed = re.findall(r"<strong>([A-D])\.</strong> \\\((.*?)\\\)", prompt)
    if isinstance(part.asked, Choice):
        return stored
    asked = part.asked
    read = {letter: asked.read(unescape(tex)).value for letter, tex in listed}
    return next((letter for letter, value in read.items() if asked.accepts(asked.load(stored), value, 2)), None)


def numbers(prompt, part, stored):
    value = part.asked.load(stored)
    if "in this form" in prompt or "first entry is 1" in prompt:
        return [Fraction(x) / Fraction(value[0]) if value[0] else Fraction(999) for x in value[1:]]
    if "not 0 is positive: " in prompt:
        return [Fraction(x) * (1 if next(filter(None, value), 1) > 0 else -1) for x in value]
    if (label := re.search(r"whose label is (.)", prompt)) and "2^i" in prompt and part.form == "typed":
        return [Fraction(sum(2**at for at, each in enumerate(value, 1) if each == int(label[1])))]
    if "digits of one number" in prompt and part.form == "typed":
        return [Fraction("".join(map(str, value)))]
    if "2^i" in prompt and part.form == "typed":
        return [Fraction(sum(2**member for member in value))]
    if part.form == "typed" and "Answer with one number" in prompt and getattr(part.asked, "is_point", False):
        return [sum(at * Fraction(entry) for at, entry in enumerate(value, 1))]
    if part.form == "typed" and "Answer with one number" in prompt:
        return [Fraction(reduced(part.asked, value))]
    return [Fraction(999) if x is None else Fraction(x) for x in flat(value)]


def ticks(prompt, stored):
    """The numbers of the boxes that stand for this answer."""
    label = re.search(r"Tick those whose label is (.)", prompt)
    return {at for at, each in enumerate(stored, 1) if each == int(label[1])} if label else set(stored)


def mistakes(part):
    """Those that can be entered: a matrix on its side may not fit."""
    return [wrong for name, wrong in part.mistakes if name != "transposed" or len(wrong) == len(part.answer)]


def prompts(text, question):
    """Each part's stretch of an item's text."""
    return re.split(r"<strong>Q[0-9]+[a-z]\.</strong>", text)[len(question.parts) > 1 :]


def spellings(number, part):
    """As a student would type it: in full, rounded, and cut off, to the part's places or two significant digits."""
    places = part.decimals or next(p for p in range(2, 20) if not number or abs(number) * 10**p >= 10)
    scale = 10**places
    return [float(number), round(number * scale) / scale, int(number * scale) / scale]
