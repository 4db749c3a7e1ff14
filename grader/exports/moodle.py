"""Moodle XML: a category for each question, with a cloze question for each variant."""

import re
from base64 import b64encode
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from html import escape
from math import lcm
from typing import Any

from grader.exports import Request, bank
from grader.exports.bank import Posed
from grader.store.folder import write_whole
from grader.store.results import decimal
from problems.answers import Line, Number, Vector, rounding
from problems.answers.base import counted
from problems.answers.choice import Choice
from problems.questions.question import Form, Part
from templates.environment import render
from templates.figures.png import png
from templates.figures.scene import Scene
from templates.media.html import html
from templates.media.terminal import plain
from templates.passage import Passage
from templates.wording import Wording

GAP = "\ue002"


@dataclass
class Text:
    """HTML, and the images that it names."""

    prefix: str
    html: str = ""
    files: dict[str, str] = field(default_factory=dict)

    def figure(self, scene: Scene) -> str:
        name = f"{self.prefix}{len(self.files) + 1}.png"
        self.files[name] = b64encode(png(scene)).decode()
        return f'<img src="@@PLUGINFILE@@/{name}" alt="{escape(scene.alt)}">'

    def add(self, passage: Passage) -> "Text":
        written = str(html(passage, bank.mathjax, self.figure)).replace("<table>", '<table class="generaltable">')
        # Only blanks have bare braces, so that neither TeX nor the instructor's own words can pass for one.
        self.html += re.sub(r"\{(?=[0-9]*:)", "{&#8288;", written).replace("{", "&#123;").replace("}", "&#125;")
        return self


def _form(part: Part) -> Form:
    asked = part.asked
    if bank.fits_one_number(part):
        return "number"
    whole_vector = isinstance(asked, Vector) and None not in part.answer
    return "typed" if whole_vector or (isinstance(asked, Line) and part.answer[0] != "0") else "choice"


def _numbers(part: Part, stored: Any) -> list[Fraction | None]:
    """What goes in each blank."""
    asked, value = part.asked, part.asked.load(stored)
    if isinstance(asked, Line):
        return [factor / value[0] if value[0] else None for factor in value[1:]]
    if isinstance(asked, Vector) and len(asked.shape) == 2:
        return [number for row in value for number in row or [None] * asked.shape[1]]
    return list(value) if isinstance(asked, Vector) else [value]


def _layout(part: Part) -> Passage:
    asked = part.asked
    if isinstance(asked, Line):
        terms = "".join(f" + {GAP} ${variable}$" for variable in "yz"[: asked.dimensions - 1])
        return [f"Give it in this form: $x${terms} = {GAP}"]
    if not isinstance(asked, Vector):
        return [f"Answer: {GAP}"]
    point = f"( {' , '.join(GAP * asked.shape[-1])} )"
    if asked.is_point:
        return [point]
    return [f"Point {n}: {GAP}" if asked.listed else f"Cluster {n}: {point}" for n in range(1, asked.shape[0] + 1)]


def _feedback(wording: Wording, name: str, mistakes: list[str]) -> str:
    """Inside a blank, ~ } # and the like would end the option, so they go as entities. Moodle decodes them once."""
    text = " ".join(plain(str(block)) for block in wording.mistakes(name, tuple(dict.fromkeys(mistakes))))
    as_html = escape(" ".join(text.split()), quote=False)
    return re.sub(r"[~{}#&\\/\"]", lambda match: f"&#{ord(match[0])};", as_html)


def _wrong(wording: Wording, name: str, mistakes: list[str], option: str, priced: bool) -> str:
    credit = min(Fraction(wording.question.credit.get(mistake, 0)) for mistake in mistakes) if priced else 0
    return f"%{round(100 * credit)}%{option}#{_feedback(wording, name, mistakes)}"


def _blanks(wording: Wording, each: Posed) -> Iterator[str]:
    part, decimals = each.part, wording.decimals
    asked = part.asked
    if isinstance(asked, Choice):
        made = {letter: [mistake for mistake, wrong in part.mistakes if wrong == letter] for letter in asked.letters}
        yield "MULTICHOICE:" + "~".join(
            f"={letter}"
            if letter == part.answer
            else _wrong(wording, each.name, names, letter, True)
            if names
            else letter
            for letter, names in made.items()
        )
        return
    whole, keys = isinstance(asked, Number) and asked.whole, _numbers(part, part.answer)

    def spelt(number: Fraction) -> list[str]:
        return [":".join(map(bank.plain_decimal, pair)) for pair in bank.accepted(number, decimals, whole)]

    for at, key in enumerate(keys):
        assert key is not None
        wrong: dict[Fraction, list[str]] = {}
        for mistake, stored in part.mistakes:
            number = _numbers(part, stored)[at]
            if number is not None and not rounding.confusable(key, number, decimals):
                wrong.setdefault(number, []).append(mistake)
        options = [f"={option}" for option in spelt(key)]
        options += [
            _wrong(wording, each.name, names, o, len(keys) == 1) for n, names in wrong.items() for o in spelt(n)
        ]
        yield "NUMERICAL:" + "~".join(options)


def _cloze(wording: Wording, parts: list[Posed]) -> dict[str, Any]:
    text = Text("figure").add(wording.situation())
    blanks: list[tuple[Fraction, str]] = []
    for each in parts:
        own = list(_blanks(wording, each))
        blanks += [(each.part.worth / len(own), blank) for blank in own]
        text.add(each.prompt + _layout(each.part))
    text.add(bank.rounding_rule(wording, parts))
    scale = lcm(*(share.denominator for share, _ in blanks))  # Moodle takes only whole weights
    filling = (f"{{{share * scale}:{blank}}}" for share, blank in blanks)
    text.html = re.sub(GAP, lambda _: next(filling), text.html)
    return {"text": text, "solution": Text("solution").add(bank.solution(wording, parts))}


def write(request: Request) -> list[str]:
    key, path = request.key, request.file("moodle.xml")
    categories, notes = {}, []
    for name, wordings in bank.pool(key, request.variants).items():
        question = wordings[0].question
        if not all(part.worth for part in question.parts.values()):
            notes.append(f"{name} is left out: Moodle would give a mark to a part that is worth 0.")
            continue
        variants = [[bank.posed(w, n, _form(part)) for n, part in w.question.parts.items()] for w in wordings]
        categories[name] = [_cloze(wording, parts) for wording, parts in zip(wordings, variants)]
        said = dict.fromkeys(note for parts in variants for note in bank.conversions(parts))
        if any(len(_numbers(each.part, each.part.answer)) > 1 for each in variants[0]):
            said["Each blank earns its own share."] = None
        notes.append(
            " ".join(
                [
                    f"{name}: {counted(len(wordings), 'variant')}; set its maximum mark to {decimal(question.worth)}.",
                    *said,
                ]
            )
        )
    write_whole(path, bank.xml_safe(render("exports/moodle.xml.j2", sheet=key, categories=categories)))
    return [
        f"Wrote {path}. Import it into the question bank, and add one random question from each category.",
        *notes,
        "Moodle gives no follow-through marks. Keep its feedback hidden until the quiz closes: it has the solutions.",
    ]
