"""Turn a student's questions, and the readings of their answers, into HTML, and make or read their notebook.

These functions run in worker processes. `stored` is a student's questions as the records hold them, with the key;
nothing of the key is in what is returned, unless the quiz is for practice.
"""

from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup
from msgspec.structs import replace

from grader.matching.choosing import answered_parts
from grader.operations.live import live_at
from grader.reading.attempts import read_attempt
from grader.reading.running import tried_on_examples, without_sound_code
from grader.reports import feedback
from grader.store.answers import Answer
from grader.store.key import Sheet, parts_of, questions_of
from grader.store.origins import Origin
from grader.store.results import Attempt
from grader.store.variants import StoredVariant
from grader.student.checking import Check, CheckedPart, check_answers
from grader.web.inputs import Input, input_for
from problems.answers import Number
from problems.errors import InputError
from problems.questions.code import Tested
from problems.questions.question import Part
from problems.words import unquoted
from templates.figures.scene import Scene
from templates.media.html import html
from templates.passage import without_figures
from templates.wording import Wording


class AnswerBox(NamedTuple):
    """One part, as it is asked. It holds nothing of the key."""

    name: str
    marks: str
    prompt: Markup
    rounding: Markup
    input: Input
    data_files: list[str]  # their names


class PosedQuestion(NamedTuple):
    """One question as a page shows it."""

    name: str
    situation: Markup
    boxes: list[AnswerBox]


class AnswerMessage(NamedTuple):
    """A message on how an answer is read. `look` is a verdict or a state, and a class of the style sheet."""

    look: str
    words: Markup


def warm_up() -> None:
    """Load the grammar and the converters."""
    Number().read("(1 + 2)/3")
    html(["*Find* $x^2$."])


def posed(name: str, wording: Wording) -> PosedQuestion:
    """Return a question's situation, and a box for each of its parts."""
    situation, boxes = wording.situation(), []
    for part_name, part in wording.question.parts.items():
        prompt = wording.prompt(part_name)
        field = input_for(part_name, part, situation + prompt)
        # The only figure moves to beside its buttons, where it can be tapped, unless other parts need it too.
        if field.figure and sum(isinstance(block, Scene) for block in situation + prompt) == 1:
            prompt = without_figures(prompt)
            situation = without_figures(situation) if len(wording.question.parts) == 1 else situation
        files = list(part.code.files) if isinstance(part.code, Tested) else []
        boxes.append(AnswerBox(part_name, part.marks, html(prompt), html(wording.rounding(part_name)), field, files))
    return PosedQuestion(name, html(situation), boxes)


def paper(sheet: Sheet, stored: bytes) -> list[PosedQuestion]:
    """Return all a student's questions, as their quiz page shows them."""
    return [
        posed(name, Wording(question, sheet.decimals)) for name, question in sheet.whole(questions_of(stored)).items()
    ]


def draw_for(folder: Path, *students: str) -> None:
    """Draw and keep these students' variants."""
    with live_at(folder).reading() as cases:
        cases.variants.draw_for(student for student in students if student in cases.students)


def notebook(sheet: Sheet, student: str, variant: StoredVariant, stored: bytes) -> bytes:
    """Return the file of a student's notebook."""
    from grader.issuing.drawing import Holder
    from grader.issuing.files import notebook_of

    # A lettered version's notebook is shared, so it names no student.
    return notebook_of(sheet, Holder("" if variant.version else student, variant.version), variant.code, stored)


def data_file(sheet: Sheet, stored: bytes, part_name: str, name: str) -> bytes | None:
    """Return a data file of one of the student's own parts, or None if the part has no such file."""
    part = parts_of(sheet.whole(questions_of(stored))).get(part_name)
    return part.code.data_files().get(name) if part and isinstance(part.code, Tested) else None


def as_typed(texts: Mapping[str, str]) -> dict[str, Answer]:
    """Return the texts of a form's boxes as answers."""
    return {name: Answer(text, in_cell=False) for name, text in texts.items()}


def _look(checked: CheckedPart) -> str:
    """Return the style in which the message on a checked part is shown."""
    if checked.state != "read" or checked.doubt:
        return "unreadable"
    if checked.mark:
        return checked.mark.verdict
    # With no key there is no mark, but code may still have passed or failed its example.
    passed = checked.part.code.feedback(checked.reading.value).passed if checked.part.code else None
    return {True: "right", False: "wrong", None: "read"}[passed]


def messages_on(sheet: Sheet, given: Mapping[str, Answer], in_full: bool) -> dict[str, AnswerMessage]:
    """Return a message on each answer. `in_full` tries code on its example and, in practice, says what is right."""
    if not (in_full and sheet.mode == "practice"):  # take the key away, so that no message can depend on it
        sheet = replace(
            sheet,
            mode="graded",
            outline={name: question.without_answers() for name, question in sheet.outline.items()},
        )
    parts = sheet.parts
    answers = {name: answer for name, answer in given.items() if not parts[name].is_written}
    answers = tried_on_examples(parts, answers) if in_full else without_sound_code(parts, answers)
    check = check_answers(sheet, answers, only=answers)
    messages = dict.fromkeys(given, AnswerMessage("blank", Markup()))
    for name, part in check.parts.items():
        if part.state != "blank":
            messages[name] = AnswerMessage(
                _look(part), Markup(unquoted(html(Check(sheet, {name: part}).passage(summary=False))))
            )
    return messages


def readings(sheet: Sheet, stored: bytes, given: Mapping[str, Answer], in_full: bool) -> dict[str, AnswerMessage]:
    """Return a message on each of a student's answers, as `messages_on` does."""
    return messages_on(replace(sheet, outline=sheet.whole(questions_of(stored))), given, in_full)


def notebook_from(sheet: Sheet, name: str, data: bytes, replaced_parts: Mapping[str, Part]) -> Attempt:
    """Return the attempt in an uploaded notebook.

    It may have been downloaded before an edit, so its answers to any `replaced_parts` are read too. A file that would
    earn nothing is refused, while the student can still put it right.
    """
    work = read_attempt(name, data, Origin(), {**replaced_parts, **sheet.parts})
    if work.fault:
        raise InputError(f"That file was not handed in: {work.fault}.")
    if work.quiz not in ("", sheet.quiz):
        raise InputError(f"That file was not handed in: it is a notebook of the quiz “{work.quiz}”.")
    if not answered_parts(work):
        raise InputError("That file was not handed in: every answer is blank. Save the notebook, and choose it again.")
    return replace(work, file="notebook.ipynb", digest=sha256(data).hexdigest()[:24])


def body_of(page: str) -> Markup:
    """Return the inside of a feedback page, to show within a page of the app."""
    return Markup(feedback.body_of(page))
