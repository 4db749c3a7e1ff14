"""From readings to verdicts and marks."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal, TypeAlias

from problems.answers import AnyType, Labels, Line, Number, Region, Set, Vector
from problems.answers.base import Reading
from problems.answers.vector import list_text
from problems.errors import InputError, Undefined, unknown
from problems.parsing import dialects
from problems.parsing.evaluate import evaluate
from problems.parsing.plain.tidy import tidy
from problems.parsing.values import Seq, Unreadable, unwrap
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
    if reading.state != "read":
        return _unmarked(reading)
    asked, value = part.asked, reading.value
    key = asked.load(part.answer)
    if asked.accepts(key, value, decimals):
        return Mark("right", part.worth, reading.read_as, reading.note)
    for earlier, own_key in _own_keys(question, part, readings, decimals):
        if asked.accepts(own_key, value, decimals):
            return Mark("right", part.worth, reading.read_as, f"Right, given your own answer to {earlier}.")
    made = [mistake for mistake, wrong in part.mistakes if asked.accepts(asked.load(wrong), value, decimals)]
    unpriced = asked.share(key, value, decimals) if question.partial else NOTHING
    # Of several possible mistakes none is certain, so the cheapest sets the price.
    share = min((Fraction(question.credit.get(mistake, unpriced)) for mistake in made), default=unpriced)
    verdict: Verdict = "partial" if share else "wrong"
    return Mark(verdict, part.worth * share, reading.read_as, reading.note, tuple(dict.fromkeys(made)))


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


def _shape(key: str) -> tuple[int, ...]:
    for spelling in dialects.spaced(list_text(tidy(key))):
        try:
            parsed = unwrap(evaluate(spelling))
        except Unreadable:
            continue
        items = parsed.items if isinstance(parsed, Seq) else (parsed,)
        sizes = [len(item.items) for item in items if isinstance(item, Seq)]
        return (len(items), sizes[0]) if sizes else (len(items), 1) if None in items else (len(items),)
    return (1,)


def _type_of(name: str, key: str) -> AnyType:
    dimensions = 3 if "z" in key or "x3" in key.replace("_", "") else 2
    match name:
        case "number":
            return Number()
        case "vector":
            return Vector(_shape(key))
        case "labels":
            return Labels(_shape(key)[0])
        case "set":
            return Set()
        case "line":
            return Line(dimensions)
        case "region":
            return Region(dimensions)
    raise unknown("answer type", name, ["number", "vector", "labels", "set", "line", "region"])


def mark_answer(type: str, key: str, typed: str, decimals: int = DECIMALS) -> Mark:
    """Mark one typed answer against a key, both given as text."""
    key, typed = str(key), str(typed)
    try:
        answer_type = _type_of(type, key)
    except Unreadable as reason:
        raise InputError(f"the key cannot be read: {reason}") from None
    right, reading = answer_type.read(key), answer_type.read(typed)
    if right.state != "read":
        raise InputError(f"the key “{key}” is not a {type}. {right.note}")
    if reading.state != "read":
        return _unmarked(reading)
    accepted = answer_type.accepts(right.value, reading.value, decimals)
    return Mark("right" if accepted else "wrong", Fraction(accepted), reading.read_as, reading.note)
