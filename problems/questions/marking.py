"""From readings to verdicts and marks."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, TypeAlias

from problems.answers.own import Own
from problems.answers.reading import Reading, doubt
from problems.questions.following import KindOf, own_keys
from problems.questions.question import Question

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


def mark_question(
    question: Question, readings: Mapping[str, Reading], decimals: int, kind_of: KindOf
) -> dict[str, Mark]:
    return {name: _mark(question, name, readings, decimals, kind_of) for name in question.parts}


def _mark(question: Question, name: str, readings: Mapping[str, Reading], decimals: int, kind_of: KindOf) -> Mark:
    part, reading = question.parts[name], readings[name]
    asked, value = part.asked, reading.value
    if value is None:
        return _unmarked(reading)
    if part.is_written or (type(asked) is Own and asked.real is None):  # the latter as in a practice notebook
        return Mark("unreadable", None, reading.read_as, reading.note)
    key = asked.load(part.answer)
    if asked.accepts(key, value, decimals):
        return Mark("right", part.worth, reading.read_as, "" if reading.cautions else reading.note)
    made = [mistake for mistake, wrong in part.mistakes if asked.accepts(asked.load(wrong), value, decimals)]
    if reading.state == "misshapen":  # a matrix on its side has a value, and may be a named mistake
        share = min((Fraction(question.credit.get(mistake, 0)) for mistake in made), default=NOTHING)
        return Mark("partial" if share else "wrong", part.worth * share, reading.read_as, reading.note, tuple(made))
    for earlier, own_key in own_keys(question, part, readings, decimals, kind_of):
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
