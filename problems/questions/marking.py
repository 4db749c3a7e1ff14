"""From readings to verdicts and marks."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal, TypeAlias

from problems.answers.reading import Reading, doubt
from problems.errors import Undefined
from problems.questions.question import Part, Question
from problems.topics import kind_named

Verdict: TypeAlias = Literal["right", "partial", "wrong", "blank", "unreadable"]
DECIMALS = 2
NOTHING = Fraction(0)


@dataclass(frozen=True, slots=True)
class Mark:
    """`marks` is None for what could not be read. `mistakes` holds every named one that gives this answer."""

    verdict: Verdict
    marks: Fraction | None
    read_as: str = ""
    note: str = ""
    mistakes: tuple[str, ...] = ()
    why: str = ""  # what is wrong with it; unlike `note`, this tells something of the key

    @property
    def mistake(self) -> str | None:
        return self.mistakes[0] if len(self.mistakes) == 1 else None


def mark_question(question: Question, readings: Mapping[str, Reading], decimals: int) -> dict[str, Mark]:
    return {name: _mark(question, name, readings, decimals) for name in question.parts}


def _mark(question: Question, name: str, readings: Mapping[str, Reading], decimals: int) -> Mark:
    part, reading = question.parts[name], readings[name]
    asked, value = part.asked, reading.value
    if value is None:
        return _unmarked(reading)
    key = asked.load(part.answer)
    if asked.accepts(key, value, decimals):
        return Mark("right", part.worth, reading.read_as, reading.note)
    made = [mistake for mistake, wrong in part.mistakes if asked.accepts(asked.load(wrong), value, decimals)]
    if reading.state == "misshapen":  # a matrix on its side has a value, and may be a named mistake
        share = min((Fraction(question.credit.get(mistake, 0)) for mistake in made), default=NOTHING)
        return Mark("partial" if share else "wrong", part.worth * share, reading.read_as, reading.note, tuple(made))
    for earlier, own_key in _own_keys(question, part, readings, decimals):
        if own_key is not None and asked.accepts(own_key, value, decimals):
            return Mark("right", part.worth, reading.read_as, f"Right, given your own answer to {earlier}.")
    if unsure := doubt(asked, key, reading, decimals):
        return Mark("unreadable", None, reading.read_as, unsure)
    unpriced = asked.share(key, value, decimals) if question.partial else NOTHING
    # Of several possible mistakes none is certain, so the cheapest sets the price.
    share = min((Fraction(question.credit.get(mistake, unpriced)) for mistake in made), default=unpriced)
    verdict: Verdict = "partial" if share else "wrong"
    why = asked.why(key, value, decimals)
    return Mark(verdict, part.worth * share, reading.read_as, reading.note, tuple(dict.fromkeys(made)), why)


def _unmarked(reading: Reading) -> Mark:
    if reading.state == "blank":
        return Mark("blank", NOTHING, note=reading.note)
    if reading.state == "misshapen":
        return Mark("wrong", NOTHING, reading.read_as, reading.note)
    return Mark("unreadable", None, note=reading.note)


def _own_keys(
    question: Question, part: Part, readings: Mapping[str, Reading], decimals: int
) -> Iterator[tuple[str, Any]]:
    """Follow-through: this part's answer if the student's own answer to an earlier part were true."""
    for name in part.follows:
        earlier, reading = question.parts[name], readings[name]
        if reading.state != "read" or reading.value == earlier.asked.load(earlier.answer):
            continue
        if (value := earlier.unposed(reading.value)) is None:
            continue
        from problems.questions.given import exact, read_given  # SymPy takes longer to load than a class to mark

        kind = kind_named(question.kind)
        follow = kind.asks[part.ask].follows[earlier.ask]
        try:
            answer = follow(read_given(kind.given, question.given), exact(value))
        except Undefined:
            continue
        if answer is not None:
            stored: Any = part.type.dump(answer)
            yield name, part.posed(part.type.load(stored), decimals)
