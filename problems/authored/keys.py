"""The settings of a formula question, and the answer type and key that each of its parts gives.

A formula's value is written out as text, and then read by the part's answer type, just as a student's answer is. So a
key is always something that a student could type. formula.py builds the question from these.

`names` has the value of each name that a formula may use, for one student. `place` names the setting that a formula
came from, such as "answer", for errors.
"""

import re
from collections.abc import Mapping
from typing import Annotated, Any

import msgspec
from msgspec.structs import replace

from problems.answers import Expression, Set, Vector, Word, exact, rounding
from problems.answers.expression import Domain
from problems.answers.word import folded
from problems.authored.ranges import spelt
from problems.authored.varying import Formula, Names, value_of
from problems.errors import InputError, Undefined
from problems.kind import about
from problems.parsing.arrays import Unknown
from problems.parsing.values import Unreadable
from problems.questions.one_answer import TYPES

PART_TYPES = [*TYPES, "word"]
_TERM = re.compile(r"[A-Za-z_]\w*(?:\[[^\[\]]*\])*")  # a name in an equation, or an entry such as w[0]


class MistakeEntry(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A named mistake: the formula for the answer that it gives, and what to tell the student."""

    answer: Formula
    text: str = ""


class FormulaPart(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One [[question.part]] table, or the answer's settings in a question that has no parts."""

    text: str
    answer: Formula | None = None
    type: str = ""
    variables: Annotated[str | list[str] | dict[str, Domain], about("those of an expression")] = []
    accept: Annotated[Formula, about("other answers that also earn the marks")] = []
    wrong: Annotated[str | list[str], about("words that earn nothing; any other word goes to review")] = []
    mistakes: dict[str, Formula | MistakeEntry] = {}
    solution: str = ""
    hint: str = ""
    name: Annotated[str, about("by which later parts and the solution may use its answer")] = ""

    @property
    def named_mistakes(self) -> dict[str, MistakeEntry]:
        """Return each mistake as an entry, though it may be stated as a bare formula."""
        return {
            name: stated if isinstance(stated, MistakeEntry) else MistakeEntry(stated)
            for name, stated in self.mistakes.items()
        }

    @property
    def domains(self) -> Mapping[str, Domain]:
        """Return the values that each variable of an expression may take."""
        return self.variables if isinstance(self.variables, dict) else dict.fromkeys(listed(self.variables), "real")

    @property
    def answers(self) -> list[Formula]:
        """Return the answer, and then the others that earn the marks."""
        stated: Any = self.answer
        return [*(listed(stated) if self.type == "word" else [stated]), *listed(self.accept)]


class FormulaEntry(FormulaPart, frozen=True, kw_only=True):
    """A whole formula question: the values that vary, and its parts. Without parts, it is its own one part."""

    vary: dict[str, Any] = {}
    let: dict[str, Formula] = {}
    require: str | list[str] = []
    part: list[FormulaPart] = []


def listed(stated: Any) -> list[Any]:
    """Return a setting as a list, since one value may stand for a list of one."""
    return stated if isinstance(stated, list) else [stated]


def _shown(value: Any) -> str:
    """Return a formula's value as a student would type it. True and False become 1 and 0."""
    if isinstance(value, tuple):
        return "[" + ", ".join(map(_shown, value)) + "]"
    return str(value) if isinstance(value, Unknown) else rounding.show(int(value) if isinstance(value, bool) else value)


def _word(place: str, stated: Formula, names: Names) -> str:
    """Return a word as it stands, unless it is a name from vary or let, or a formula that starts with a quoted word."""
    text = spelt(stated).strip()
    word = value_of(place, text, names) if isinstance(names.get(text), str) or text[:1] in ("'", '"') else text
    if not isinstance(word, str) or not folded(word) or "{{" in word:
        raise InputError(f"{place} must be a word, the name of one from vary or let, or \"'yes' if a > b else 'no'\".")
    return word


def _key_text(part: FormulaPart, place: str, formula: Formula, names: Names) -> str:
    """Return the text of a formula's value, or refuse one that does not suit the part's type."""
    if part.type in ("line", "region"):  # x, y and z stay, so the answer's own grammar reads it

        def filled(term: re.Match[str]) -> str:
            return f"({_shown(value_of(place, term[0], names))})" if term[0].partition("[")[0] in names else term[0]

        return _TERM.sub(filled, spelt(formula))
    value = value_of(place, formula, names)
    entries = exact.numbers_in(value)
    if isinstance(value, bool):
        raise InputError(f'{place} is true or false, not a number. Write "1 if ... else 0".')
    if any(isinstance(entry, str) for entry in entries):
        raise InputError(f'{place} is a word, so it needs type = "word".')
    # An `Unknown` is a value that still has one of the student's variables in it, such as 2w.
    if part.type != "expression" and any(isinstance(entry, Unknown) for entry in entries):
        raise InputError(f'{place} has the variables in it, so it needs type = "expression".')
    if not entries and not _is_set(part):
        raise Undefined(f"{place} has no value: it is an empty list.")
    return _shown(value)


def _is_set(part: FormulaPart) -> bool:
    """Return whether the answer is a set, by its stated type or by being written in braces."""
    return part.type == "set" or (not part.type and spelt(part.answer).lstrip()[:1] == "{")


def type_of(part: FormulaPart, names: Names) -> Any:
    """Return the part's answer type, for these values."""
    if part.type == "word":
        right = {folded(_word("answer", word, names)) for word in part.answers}
        wrong = (_word("wrong", word, names) for word in listed(part.wrong))
        return Word(tuple(word for word in wrong if folded(word) not in right))
    if part.type == "expression":
        size = len(exact.numbers_in(value_of("answer", part.answers[0], names)))
        stated = tuple(part.domains.values()) if isinstance(part.variables, dict) else ()
        return Expression(tuple(part.domains), stated, size)
    text = _key_text(part, "answer", part.answers[0], names)
    # Braces without a stated type make a set only if the formula's value is a list.
    if _is_set(part) and (part.type or text[0] == "["):
        return Set(noun="member")
    if text.startswith("["):
        by_shape = "matrix" if text.startswith("[[") else "vector"
    else:
        by_shape = "number"
    asked = TYPES[part.type or by_shape](text)  # this infers the type's size from the key's text
    return replace(asked, noun="vector") if isinstance(asked, Vector) and len(asked.shape) == 1 else asked


def key_of(part: FormulaPart, place: str, formula: Formula, names: Names, asked: Any, from_0: bool = False) -> Any:
    """Return the value of the answer or of a mistake, as the type `asked` holds it.

    `from_0` says that the formula gives labels which count from 0, even where this student's happen to have no 0.
    """
    if part.type == "word":
        return _word(place, formula, names)
    text = _key_text(part, place, formula, names)
    if from_0:
        text = _shown(exact.map_numbers(lambda label: label + 1, value_of(place, formula, names)))
    if part.type == "expression":
        try:
            return asked.dump(text)
        except Unreadable as reason:
            raise InputError(f"{place} gives {text[:60]}, which no student could type: {reason}.") from None
    reading = asked.read(text)
    if reading.state == "read":
        return reading.value
    # Some values leave no line and no direction, as 0x + 0y = 1 does, and some an answer that is past the limits.
    has_none = reading.state == "refused" or (
        part.type in ("line", "region", "direction") and reading.state != "unreadable"
    )
    # `Undefined` only has these values passed over, while a plain `InputError` refuses the question.
    raise (Undefined if has_none else InputError)(
        f"{place} gives {text[:60]}, which does not fit the answer's type. {reading.note}"
    )
