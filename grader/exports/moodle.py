"""Export a quiz as Moodle XML, with a category for each question and a cloze question for each variant.

A variant is a question with one set of data. Moodle draws one from each category for each student, and marks it itself.
A cloze question is a text with blanks, each written as {WEIGHT:TYPE:ANSWERS}. bank.py draws the variants, cloze.py
writes the blanks, and templates/exports/moodle.xml.j2 has the XML. `write` is the way in.
"""

import re
from base64 import b64encode
from fractions import Fraction
from math import lcm
from typing import Any

from grader.exports import ExportRequest, bank, cloze
from grader.exports.bank import Files, PosedPart
from grader.store.folder import write_whole
from grader.store.results import decimal
from problems.questions.question import Form
from problems.words import counted
from templates.environment import render
from templates.passage import Passage
from templates.wording import Wording

# A brace that Moodle would take for the start of a blank to fill in, as in {1:NUMERICAL:=3} or {:.
_LIKE_A_BLANK = re.compile(r"\{(?=[0-9]*:)")


def _text(passage: Passage, blanks: list[str]) -> dict[str, Any]:
    """Return a passage as HTML with these blanks in its gaps, and the images that it needs."""
    files = Files("@@PLUGINFILE@@", '<table class="generaltable">')
    # Only blanks have bare braces, so that neither TeX nor the instructor's own words can pass for one.
    # &#8288; is an invisible character that breaks up what looks like a blank, and &#123; and &#125; are the braces.
    written = _LIKE_A_BLANK.sub("{&#8288;", files.html(passage)).replace("{", "&#123;").replace("}", "&#125;")
    # Moodle turns text such as (y) into a picture, unless its last character is written as a code.
    written = cloze.EMOTICON.sub(lambda match: f"{match[0][:-1]}&#{ord(match[0][-1])};", written)
    html = "".join(words + blank for words, blank in zip(written.split(cloze.GAP), [*blanks, ""]))
    return {"html": html, "files": {name: b64encode(image).decode() for name, image in files.images.items()}}


def _item(wording: Wording, parts: list[PosedPart]) -> dict[str, Any]:
    """Return the values that the XML template needs for one variant."""
    if parts[0].part.is_written:
        text, solution = _text(wording.situation() + parts[0].prompt, []), _text(wording.solution(), [])
        return {"text": text, "solution": solution, "essay": decimal(wording.question.worth, 4)}
    passage, blanks = wording.situation(), list[tuple[Fraction, str]]()
    for posed in parts:
        own = list(cloze.blanks(wording, posed))
        blanks += [(posed.part.worth / len(own), blank) for blank in own]
        passage += cloze.prompt(posed)
    scale = lcm(*(share.denominator for share, _ in blanks))  # Moodle takes only whole weights
    weighted = [f"{{{share * scale}:{blank}}}" for share, blank in blanks]
    return {
        "text": _text(passage + bank.rounding_rule(wording, parts), weighted),
        "solution": _text(bank.solution(wording, parts), []),
    }


def _posed_part(wordings: list[Wording], name: str) -> list[PosedPart]:
    """Return one part of each variant, in a form in which no named mistake earns more than it does in kmquiz."""
    if not any(cloze.rewards_a_mistake(wording, name) for wording in wordings):
        return [bank.posed(wording, name, cloze.form_for(wording, name)) for wording in wordings]
    form: Form = "number" if all(bank.one_number_tells(wording, name) for wording in wordings) else "choice"
    return [bank.posed(wording, name, form) for wording in wordings]


def _posed(wordings: list[Wording]) -> list[list[PosedPart]]:
    """Return the parts of each variant. Moodle would give a mark to a part that is worth 0, so that is left out."""
    parts = [_posed_part(wordings, name) for name, part in wordings[0].question.parts.items() if part.worth]
    return [[variants[index] for variants in parts] for index in range(len(wordings))]


def _note(name: str, wordings: list[Wording], variants: list[list[PosedPart]]) -> str:
    """Return what the instructor should know about one question in Moodle."""
    worth = decimal(wordings[0].question.worth)
    remarks = [f"{name}: {counted(len(wordings), 'variant')}; set its maximum mark to {worth}."]
    remarks += dict.fromkeys(note for parts in variants for note in bank.conversions(parts))
    if any(cloze.rewards_a_mistake(wording, posed.name) for wording in wordings for posed in variants[0]):
        remarks.append("In separate blanks a named mistake would earn marks. To have them anyway, set partial = true.")
    if any(len(list(cloze.blanks(wordings[0], posed))) > 1 for posed in variants[0] if not posed.part.is_written):
        remarks.append("Each blank earns its own share.")
    if any(cloze.has_boxes(posed.part) for posed in variants[0]):
        remarks.append("Each right tick earns its own share.")
    return " ".join(remarks)


def write(request: ExportRequest) -> list[str]:
    """Write the XML file, and return how to import it and how Moodle's marking differs."""
    key, path = request.key, request.file("moodle.xml")
    categories, notes = {}, []
    for name, wordings in bank.pool(key, request.variants).items():
        variants = _posed(wordings)
        # A question has no parts left if they are all worth 0.
        if variants[0]:
            categories[name] = list(map(_item, wordings, variants))
        notes.append(_note(name, wordings, variants) if variants[0] else f"{name} is left out: it is worth 0.")
    write_whole(path, bank.xml_safe(render("exports/moodle.xml.j2", sheet=key, categories=categories)))
    if key.intro:
        notes.append("The quiz's intro is not in a question bank: paste it into the quiz's description.")
    return [
        f"Wrote {path}. Import it into the question bank, and add one random question from each category.",
        *notes,
        "Moodle gives no follow-through marks. Keep its feedback hidden until the quiz closes: it has the solutions.",
    ]
