"""What the review queue shows for an answer on paper: its scanned pages, and the likely things that it says.

A TA does not give marks for handwriting, but says what is written: a transcript, which is then marked like a typed
answer. The key and each named mistake are offered, so that most take one key press.

A script is one student's scanned answer sheet, with all its pages.
"""

from fractions import Fraction
from typing import Any, NamedTuple

from markupsafe import Markup

from grader.grading.cases import Cases
from grader.store.scans import Page, Script
from problems.answers import AnswerType, exact
from problems.answers.rounding import rounded
from problems.errors import InputError
from problems.questions.question import Part, Question
from templates.media.html import html
from templates.passage import part_title
from templates.wording import Wording

MOST_OFFERED = 9  # one for each digit key


class OfferedTranscript(NamedTuple):
    """A wrong answer that may be written in the box."""

    transcript: str
    shown: Markup
    mistakes: list[str]


class OnPaper(NamedTuple):
    """The scans of one part's box, and the transcripts that are offered for it."""

    pages: list[Page]  # none if the page is missing, and several if it is doubled
    other_pages: list[Page]  # of the same sheet, on any of which the student may have gone on writing
    right: str | None  # the key as a transcript. None if only a person can mark the part
    wrong: list[OfferedTranscript]
    why_type: str = ""  # why a wrong answer should be typed, and not just given no marks


def script_of(cases: Cases, student: str) -> Script | None:
    """Return the student's scanned sheet, if that is the attempt that counts."""
    attempt = cases.of(student).attempt if cases.state.scans.scripts and student in cases.students else None
    return cases.state.scans.scripts.get(attempt.id) if attempt else None


def pages_with(script: Script | None, part: str) -> list[Page]:
    """Return the copies of the page that has a part's box."""
    return script.copies.get(script.sheet.parts.get(part, 0), []) if script else []


def _as_written(number: Fraction, precision: int) -> Fraction:
    """Return a number as a student would write it. A mistake's root may be stored as a very long fraction."""
    return rounded(number, precision + 2) if type(number) is Fraction and number.denominator > 10**4 else number


def _shown(asked: AnswerType, value: Any, precision: int) -> Markup:
    """Return a value as a formula and, since students write either, in decimals too."""
    forms = [asked.tex(value)]
    if asked.rounds and not asked.is_text:
        forms.append(asked.tex(exact.map_numbers(lambda number: rounded(number, precision), value)))
    return html([" or ".join(f"${form}$" for form in dict.fromkeys(forms))])


def _offers(part: Part, precision: int) -> list[OfferedTranscript]:
    """Return the wrong answers to offer: each named mistake's, and for a choice every other letter."""
    asked, mistakes = part.asked, dict[str, list[str]]()
    if asked.picks and asked.picks.are_letters:
        mistakes = {letter: [] for letter in asked.picks.values if letter != part.answer}
    for name, stored in part.mistakes:
        value = asked.load(stored)
        if asked.rounds and not asked.is_text:
            value = exact.map_numbers(lambda number: _as_written(number, precision), value)
        mistakes.setdefault(asked.show(value), []).append(name.replace("-", " "))
    # Only a text that kmquiz can read back can be offered as a transcript.
    values = {text: value for text in mistakes if (value := asked.read(text).value) is not None}
    offers = [
        OfferedTranscript(text, _shown(asked, value, precision), mistakes[text]) for text, value in values.items()
    ]
    return offers[:MOST_OFFERED]


def _why_type(question: Question, name: str) -> str:
    """Return why a wrong answer to this part is worth transcribing, or "" if it can only earn nothing."""
    # A part's `follows` names the earlier parts from whose wrong answers it can still earn marks.
    if later := [other for other, part in question.parts.items() if name in part.follows]:
        return f"{' and '.join(map(part_title, later))} may follow from it"
    if earlier := question.parts[name].follows:
        return f"it may follow from their {' and '.join(map(part_title, earlier))}"
    return "it may earn part of the marks" if question.partial else ""


def on_paper(script: Script | None, wording: Wording, name: str) -> OnPaper:
    """Return what the queue shows for one part of a student's script."""
    question, pages = wording.question, pages_with(script, name)
    part = question.parts[name]
    other_pages = [page for page in script.pages if page not in pages] if script else []
    if part.is_written or part.code:
        return OnPaper(pages, other_pages, None, [])
    offers = _offers(part, part.precision(wording.decimals))
    return OnPaper(pages, other_pages, part.text, offers, _why_type(question, name))


def check_transcript(question: Question, name: str, transcript: str) -> None:
    """Refuse a transcript that kmquiz cannot mark, since the item would only come back to the queue."""
    part = question.parts[name]
    if transcript and (part.is_written or part.code):
        raise InputError("Only a person can mark this part. Give its marks.")
    if transcript and (reading := part.asked.read(transcript)).value is None:
        raise InputError(f"{reading.note} If that is what they wrote, give the marks yourself.")
