"""Export a quiz to Canvas as a QTI 1.2 zip, with a group for each question and an item for each variant.

QTI is the XML format in which Canvas imports quizzes. A variant is a question with one set of data, and an item is
Canvas's word for one question. Canvas draws one item from each group for each student, and marks it itself. bank.py
draws the variants and turns each part into something that an LMS can ask, a `PosedPart`. `write` is the way in, and the
XML is in templates/exports/canvas-*.xml.j2.
"""

from hashlib import sha256
from typing import Any

from grader.exports import ExportRequest, bank
from grader.exports.bank import Files, PosedPart
from grader.store.folder import write_zip
from grader.store.results import decimal
from problems.answers import rounding
from problems.errors import InputError
from problems.words import counted
from templates.environment import render
from templates.passage import Passage
from templates.wording import Wording

PLACES = 4  # Canvas rounds what a student types to this many, before it marks
FEEDBACK_BYTES = 4500  # Canvas will not save an item with over 5 KB, and it lengthens the addresses of images
_TABLE = '<table border="1" cellpadding="5" style="border-collapse: collapse">'


def _posed(wording: Wording) -> list[PosedPart]:
    """Return a question's parts as Canvas can ask them: one number or one choice, or else several drop-downs."""
    # Canvas would give a part that is worth 0 the same weight as the others, so it is left out, unless all are.
    parts = {name: part for name, part in wording.question.parts.items() if part.worth or not wording.question.worth}
    # Only drop-downs can hold several answers in one item, and separate items would be drawn apart.
    alone = len(parts) == 1
    posed = [
        bank.posed(wording, name, "number" if alone and bank.fits_one_number(part) and not part.also else "choice")
        for name, part in parts.items()
    ]
    # A part's `also` holds the further answers that the instructor has chosen to accept.
    if disputed := next((posed_part.name for posed_part in posed if posed_part.part.also), ""):
        raise InputError(f"{disputed} cannot go to Canvas, where only one option can be right. Remove its accept.")
    return posed


def _too_fine(posed: PosedPart, decimals: int) -> bool:
    """Return whether a part's answer needs more decimal places than Canvas keeps."""
    asked = posed.part.asked
    if not (bank.is_one_number(posed.part) and asked.rounds):
        return False
    key = asked.load(posed.part.answer)
    return rounding.places(key, posed.part.precision(decimals)) > PLACES


def _feedback(wording: Wording, parts: list[PosedPart], images: Files) -> str:
    """Return as much of the solution as Canvas holds: all, its words alone, or its first steps.

    The answers are always included.
    """
    whole = bank.solution(wording, parts)
    working, answers = whole[: -len(parts)], whole[-len(parts) :]
    words: Passage = [block for block in working if isinstance(block, str)]
    cut = "*The rest of the working is too long for Canvas.*"
    shorter = [[*words[:end], cut] for end in reversed(range(len(words)))]
    # A trial keeps none of its images, so that no unused figure of a solution is among the course's files.
    trial = Files(images.address, _TABLE, draws=False)
    fitting = (
        passage
        for passage in (working, words, *shorter)
        if len(trial.html(passage + answers).encode()) <= FEEDBACK_BYTES
    )
    return images.html(next(fitting, []) + answers)


def _item(identifier: str, wording: Wording, parts: list[PosedPart], images: Files) -> dict[str, Any]:
    """Return the values that the XML template needs for one variant."""
    text = images.html(wording.situation())
    for posed in parts:
        text += images.html(posed.prompt) + (f"<p>Answer: [part_{posed.name}]</p>" if len(parts) > 1 else "")
    part = parts[0].part
    asked, ranges = part.asked, []
    if bank.is_one_number(part):
        accepted = bank.accepted(asked.load(part.answer), part.precision(wording.decimals), whole=not asked.rounds)
        ranges = [(bank.plain_decimal(value - slack), bank.plain_decimal(value + slack)) for value, slack in accepted]
    if len(parts) > 1:
        item_type = "multiple_dropdowns"
    elif part.is_written:
        item_type = "essay"
    else:
        item_type = "numerical" if ranges else "multiple_choice"
    return {
        "id": identifier,
        "type": item_type,
        "text": text + images.html(bank.rounding_rule(wording, parts)),
        "solution": _feedback(wording, parts, images),
        "parts": parts,
        "ranges": ranges,
    }


def _markable(name: str, wordings: list[Wording]) -> list[tuple[Wording, list[PosedPart]]]:
    """Return the variants that Canvas can mark, each with its parts, or refuse the question if there are none."""
    variants = [(wording, _posed(wording)) for wording in wordings]
    kept = [(wording, parts) for wording, parts in variants if not _too_fine(parts[0], wording.decimals)]
    if not kept:
        _, first_parts = variants[0]
        raise InputError(
            f"{name} cannot go to Canvas, which rounds what students type to {PLACES} places: its answer, "
            f'{first_parts[0].part.text}, needs more. Rescale its data, or set form = "choice".'
        )
    return kept


def _note(name: str, wordings: list[Wording], exported: int, parts: list[PosedPart]) -> str:
    """Return what the instructor should know of one question, of whose variants so many were `exported`."""
    question = wordings[0].question
    remarks = [f"{name}: {counted(exported, 'variant')}.", *bank.conversions(parts)]
    if len({posed.part.worth for posed in parts}) > 1:
        remarks.append("Canvas weighs its parts equally. To keep their own marks, make each a question.")
    if len(parts) > 1:
        remarks.append("Its parts are drop-downs in one item, since Canvas cannot keep separate items together.")
    if exported < len(wordings):
        remarks.append(f"{len(wordings) - exported} are left out: their answers need more than {PLACES} places.")
    if question.partial or question.credit:
        remarks.append("Canvas gives no partial credit for it.")
    return " ".join(remarks)


def write(request: ExportRequest) -> list[str]:
    """Write the zip, and return how to import it and how Canvas's marking differs."""
    key, path = request.key, request.file("canvas.zip")
    images = Files("%24IMS-CC-FILEBASE%24/images", _TABLE)  # Canvas puts the address of the zip's files for this
    quiz = "kmquiz_" + sha256(f"{key.quiz} {key.secret}".encode()).hexdigest()[:16]
    groups, notes = [], []
    for name, wordings in bank.pool(key, request.variants).items():
        question, variants = wordings[0].question, _markable(name, wordings)
        items = [_item(f"{quiz}_{name}_{number}", *variant, images) for number, variant in enumerate(variants, 1)]
        groups.append({"name": name, "points": decimal(question.worth, PLACES), "items": items})
        _, first_parts = variants[0]
        notes.append(_note(name, wordings, len(variants), first_parts))
    total = decimal(key.worth, PLACES)
    intro = images.html([key.intro]) if key.intro else ""
    files = {f"images/{name}": image for name, image in images.images.items()}
    values = {"quiz": quiz, "sheet": key, "groups": groups, "images": files, "total": total, "intro": intro}
    documents = {
        "imsmanifest.xml": "manifest",
        f"{quiz}/{quiz}.xml": "items",
        f"{quiz}/assessment_meta.xml": "meta",
    }
    written = {
        name: bank.xml_safe(render(f"exports/canvas-{template}.xml.j2", **values))
        for name, template in documents.items()
    }
    write_zip(path, [*written.items(), *files.items()])
    return [
        f"Wrote {path}. In Canvas: Settings, Import Course Content, QTI .zip file.",
        *notes,
        "Canvas gives no follow-through marks. Results are hidden from students until you show them.",
    ]
