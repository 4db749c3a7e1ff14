"""Mark one question: compare the reading of each part's answer with that part's key.

This is pure, and knows nothing of students, files or TAs' decisions. An answer is tried against the key, then against
the keys that follow from the student's own earlier answers. If it is neither right nor in doubt, it earns the credit of
the named mistake that gives it, or a share for its right entries.
"""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from hashlib import sha256
from typing import Any, Literal, TypeAlias

from msgspec import Struct
from msgspec.json import encode

from problems.answers import AnswerType, exact
from problems.answers.own import Own
from problems.answers.reading import Reading, doubt
from problems.questions.code import PLACES, Function
from problems.questions.following import KindOf, OwnKey, own_keys
from problems.questions.question import Part, Question

Verdict: TypeAlias = Literal["right", "partial", "wrong", "blank", "unreadable"]
DECIMALS = 2  # the places that a quiz asks for unless it says otherwise
NOTHING = Fraction(0)
MOST_REMEMBERED = 4096


class Mark(Struct, frozen=True):
    """The mark for one part.

    `marks` is None for an answer that could not be read. `mistakes` holds every named mistake that gives this answer.
    """

    verdict: Verdict
    marks: Fraction | None
    read_as: str = ""
    note: str = ""
    mistakes: tuple[str, ...] = ()
    why: str = ""  # what is wrong with it; unlike `note`, this tells something of the key

    @property
    def mistake(self) -> str | None:
        return self.mistakes[0] if len(self.mistakes) == 1 else None


_function_marks: dict[bytes, Mark] = {}  # remembered marks, by a digest of the part and of what the function returned


def mark_question(
    question: Question, readings: Mapping[str, Reading], decimals: int, kind_of: KindOf
) -> dict[str, Mark]:
    """Return each part's mark. `decimals` is the quiz's, for a part that states no precision of its own."""
    marks: dict[str, Mark] = {}
    for name, part in question.parts.items():
        followed: Iterable[OwnKey] = ()
        if part.follows:
            right = {other for other in part.follows if marks[other].verdict == "right" or marks[other].mistakes}
            followed = own_keys(question, part, readings, right, decimals, kind_of)
        if isinstance(part.code, Function) and readings[name].value:
            marks[name] = _function_mark(question, part, readings[name])
        else:
            marks[name] = _mark(question, part, readings[name], part.precision(decimals), followed)
    return marks


def _function_mark(question: Question, part: Part, reading: Reading) -> Mark:
    """Return the mark of a function. Most of a class returns the same values, so those are compared only once."""
    results = [(call.outcome.returned, call.outcome.fault) for call in reading.value]
    basis = sha256(encode([part, question.partial, question.credit, question.source, results, reading.note])).digest()
    if (mark := _function_marks.get(basis)) is None:
        if len(_function_marks) >= MOST_REMEMBERED:
            _function_marks.clear()
        mark = _function_marks[basis] = _mark(question, part, reading, PLACES, ())
    return mark


def _mark(question: Question, part: Part, reading: Reading, precision: int, followed: Iterable[OwnKey]) -> Mark:
    """Return one part's mark. `followed` has the keys that follow from the student's own earlier answers."""
    asked, value = part.asked, reading.value
    if reading.state == "misshapen" and reading.rivals:
        for stored in (part.answer, *part.also):
            if reason := doubt(asked, asked.load(stored), reading, precision):
                return Mark("unreadable", None, reading.read_as, reason)
    if value is None:  # it is blank, cannot be read, or has the wrong shape
        return _unmarked(reading)
    lacks_its_code = type(asked) is Own and asked.real is None  # as on a student's machine
    if part.is_written or lacks_its_code:
        return Mark("unreadable", None, reading.read_as, reading.note)
    key = asked.load(part.answer)
    keys = [key, *map(asked.load, part.also)]
    for right in keys:
        if asked.accepts(right, value, precision):
            return Mark("right", part.worth, reading.read_as, reading.note)
    mistakes_made = [mistake for mistake, wrong in part.mistakes if asked.accepts(asked.load(wrong), value, precision)]
    if reading.state == "misshapen":  # a matrix on its side has a value, and may be a named mistake
        share = min((Fraction(question.credit.get(mistake, 0)) for mistake in mistakes_made), default=NOTHING)
        return Mark(
            "partial" if share else "wrong", part.worth * share, reading.read_as, reading.note, tuple(mistakes_made)
        )
    made_on_own_answers = []
    for earlier, own_key, own_mistake in followed:
        if not own_mistake:
            if asked.accepts(own_key, value, precision):
                return Mark("right", part.worth, reading.read_as, f"Right, given your own answer to {earlier}.")
            keys.append(own_key)  # it can raise a doubt and earn shares, as the true key can
        elif own_mistake in dict(part.mistakes) and asked.accepts(own_key, value, precision):
            made_on_own_answers.append(own_mistake)
    mistakes_made = mistakes_made or made_on_own_answers
    for right in keys:
        # A person must decide if a less plain reading of the text would be right, or if the type itself cannot tell.
        if unsure := doubt(asked, right, reading, precision) or (not mistakes_made and asked.unsure(right, value)):
            return Mark("unreadable", None, reading.read_as, unsure)
    # In a formula question the author writes the key, and may have written a rounded one.
    if question.kind == "formula" and not mistakes_made and _may_be_rounding(asked, key, value, precision):
        return Mark("unreadable", None, reading.read_as, "It is right if the key is only a rounding of it.")
    entries_share = max(asked.share(right, value, precision) for right in keys) if question.partial else NOTHING
    # Of several possible mistakes none is certain, so the cheapest sets the price.
    share = min(
        (Fraction(question.credit.get(mistake, entries_share)) for mistake in mistakes_made), default=entries_share
    )
    verdict: Verdict = "partial" if share else "wrong"
    why = asked.why(key, value, precision)
    return Mark(verdict, part.worth * share, reading.read_as, reading.note, tuple(dict.fromkeys(mistakes_made)), why)


def _is_decimal(value: Any) -> bool:
    """Return whether each number of a value can be written out in full as a decimal."""
    return all(10**17 % Fraction(number).denominator == 0 for number in exact.numbers_in(value))


def _may_be_rounding(asked: AnswerType, key: Any, value: Any, precision: int) -> bool:
    """Return whether an author may have written the key as a rounding of this exact answer, as 0.693 is of ln 2."""
    if not asked.rounds or not _is_decimal(key):
        return False
    return (asked.is_scale_free or not _is_decimal(value)) and asked.confuses(key, value, precision)


def _unmarked(reading: Reading) -> Mark:
    """Return the mark for a reading that has no value to compare."""
    if reading.state == "blank":
        return Mark("blank", NOTHING, note=reading.note)
    if reading.state == "misshapen":
        return Mark("wrong", NOTHING, reading.read_as, reading.note)
    return Mark("unreadable", None, note=reading.note)
