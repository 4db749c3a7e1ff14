"""`formula`: numbers drawn from the instructor's ranges, and answers worked out from them by our own parser."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache, lru_cache, partial
from string import ascii_lowercase
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from problems.answers import Set, exact, rounding
from problems.authored.ranges import Search, Values, check_name, choices_of, spelt
from problems.errors import InputError, Undefined, unknown
from problems.kind import AnyKind, Ask, Given, Kind
from problems.parsing.formula import calculate
from problems.parsing.values import Refused, Unreadable
from problems.questions.one_answer import TYPES

Formula = str | int | float | list[Any]
Names = Mapping[str, Any]
_WORD = re.compile(r"[A-Za-z_]\w*")  # a name in an equation
_ROUNDED = re.compile(r"\s*round\(.*, *[1-9]\s*\)\s*")  # to some places, as a formula's last step


class Mistake(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    answer: Formula
    text: str = ""


class FormulaPart(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    text: str
    answer: Formula | None = None
    type: str = ""
    mistakes: dict[str, Formula | Mistake] = {}
    solution: str = ""
    hint: str = ""
    name: str = ""  # by which later parts and the solution may use its answer

    @property
    def wrong(self) -> dict[str, Mistake]:
        return {name: each if isinstance(each, Mistake) else Mistake(each) for name, each in self.mistakes.items()}


class FormulaEntry(FormulaPart, frozen=True, kw_only=True):
    vary: dict[str, Any] = {}
    let: dict[str, Formula] = {}
    require: str | list[str] = []
    part: list[FormulaPart] = []

    @property
    def parts(self) -> dict[str, FormulaPart]:
        """By ask."""
        return dict(zip(ascii_lowercase, self.part)) if self.part else {"answer": self}

    @property
    def conditions(self) -> list[str]:
        return [self.require] if isinstance(self.require, str) else self.require


def _value(place: str, formula: Formula, names: Names) -> Any:
    try:
        return calculate(spelt(formula), names)
    except Refused as reason:
        raise Undefined(f"{place} has no value: {reason}.") from None
    except Unreadable as reason:
        raise InputError(f'{place} = "{spelt(formula)[:60]}" cannot be worked out: {reason}.') from None


@lru_cache(1 << 14)
def _drawn(text: str) -> Any:
    """A word, such as the name of a fruit, is only for the wording."""
    with suppress(Unreadable):
        return calculate(text, {})
    return text


def _shown(value: Any) -> str:
    return "[" + ", ".join(map(_shown, value)) + "]" if isinstance(value, tuple) else rounding.show(value)


def _key_text(part: FormulaPart, place: str, formula: Formula, names: Names) -> str:
    if part.type in ("line", "region"):  # x, y and z stay, so the answer's own grammar reads it
        return _WORD.sub(lambda word: f"({_shown(names[word[0]])})" if word[0] in names else word[0], spelt(formula))
    value = _value(place, formula, names)
    if isinstance(value, bool):
        raise InputError(f'{place} is true or false, not a number. Write "1 if ... else 0".')
    return _shown(value)


def _type(part: FormulaPart, names: Names) -> Any:
    text = _key_text(part, "answer", part.answer or 0, names)
    if part.type == "set" or (not part.type and text[0] == "[" and spelt(part.answer).lstrip()[0] == "{"):
        return Set(noun="member")
    return TYPES[part.type or ("matrix" if text.startswith("[[") else "vector" if text[0] == "[" else "number")](text)


def _answer(part: FormulaPart, place: str, formula: Formula, names: Names, asked: Any = None) -> Any:
    text = _key_text(part, place, formula, names)
    reading = (asked or _type(part, names)).read(text)
    if reading.state != "read":
        # Some values leave no line and no direction, as 0x + 0y = 1 does.
        fault = (
            Undefined if part.type in ("line", "region", "direction") and reading.state != "unreadable" else InputError
        )
        raise fault(f"{place} gives {text[:60]}, which does not fit the answer's type. {reading.note}")
    return reading.value


def _numbers(names: Names) -> dict[str, Any]:
    return {name: value for name, value in names.items() if not isinstance(value, str)}


def _named(entry: FormulaEntry, values: Values) -> dict[str, Any]:
    names = {name: _drawn(text) for name, text in values.items()}
    for name, formula in entry.let.items():
        names[name] = _value(f"let.{name}", formula, _numbers(names))
    return names


def work(entry: FormulaEntry, values: Values, own: Names | None = None) -> dict[str, Any]:
    """Every name's value. `own` has a student's answers, to stand for those of named parts."""
    names = _named(entry, values)
    for part in (part for part in entry.parts.values() if part.name):
        right = partial(_answer, part, "answer", part.answer or 0, _numbers(names))
        names[part.name] = own[part.name] if own and part.name in own else right()
    return names


def _ask(entry: FormulaEntry, part: FormulaPart, earlier: Mapping[str, FormulaPart], search: Search) -> Ask[Any, Names]:
    @cache
    def classes() -> tuple[int, int]:
        """The same two for everyone. A key of all ones does not show the other, and passes for -1 and 1."""
        found = {(-1, 1)}
        for values in search.listed():
            with suppress(Undefined):
                found.add(_type(part, _numbers(work(entry, values))).labels)
        return max(found)

    def asked(names: Names) -> Any:
        own = _type(part, _numbers(names))
        return replace(own, labels=classes()) if part.type == "classes" else own

    def giving(place: str, formula: Formula) -> Callable[[Any, Names], Any]:
        return lambda given, names: _answer(part, place, formula, _numbers(names), asked(names))

    right = giving("answer", part.answer or 0)

    def following(name: str) -> Callable[[Any, Any], Any]:
        return lambda g, own: right(g, work(entry, asdict(g), {name: exact.each(exact.as_fraction, own)}))

    return Ask(
        type=lambda given: asked(work(entry, asdict(given))),
        answer=right,
        mistakes=[(name, giving(f"mistakes.{name}", each.answer)) for name, each in part.wrong.items()],
        catches=list(part.mistakes),
        follows={ask: following(each.name) for ask, each in earlier.items() if each.name},
    )


def _meets(entry: FormulaEntry, values: Values) -> bool:
    with suppress(Undefined):
        names = _numbers(_named(entry, values))
        return all(_value("require", condition, names) for condition in entry.conditions)
    return False


def _check(entry: FormulaEntry) -> None:
    if entry.part and (entry.answer is not None or entry.mistakes or entry.type or len(entry.part) > 26):
        raise InputError("with [[question.part]], each of up to 26 parts has its own answer, type and mistakes.")
    taken = list(entry.vary)
    for name in [*entry.let, *(part.name for part in entry.parts.values() if part.name)]:
        check_name(name, taken)
        taken.append(name)
    for part in entry.parts.values():
        if part.answer is None:
            raise InputError('"answer" is missing.')
        if _ROUNDED.fullmatch(spelt(part.answer)):
            raise InputError(
                "answer is rounded, so the exact value would be marked wrong. Leave out round: students' decimals are "
                "marked to the quiz's decimals. If the rounding is what you ask for, do it in let."
            )
        if part.type and part.type not in TYPES:
            raise unknown("type", part.type, TYPES)
        if part.type in ("line", "region") and (clash := {"x", "y", "z", "x1", "x2", "x3"} & set(taken)):
            raise InputError(f'"{min(clash)}" is a coordinate in a {part.type}, so it cannot also name a value.')


def formula_kind(entry: FormulaEntry) -> AnyKind:
    _check(entry)
    search = Search(choices_of(entry.vary), partial(_meets, entry))
    drawn: Any = msgspec.defstruct("Drawn", [(name, str) for name in entry.vary], bases=(Given,), frozen=True)
    parts = list(entry.parts.items())
    return Kind(
        name="formula",
        given=drawn,
        work=lambda given: work(entry, asdict(given)),
        asks={ask: _ask(entry, part, dict(parts[:at]), search) for at, (ask, part) in enumerate(parts)},
        propose=lambda rng, settings: (drawn(**values) for values in search.proposals(rng)),
        suits=lambda given, names, settings: _meets(entry, asdict(given)),
    )


def untold(entry: FormulaEntry, printed: set[str]) -> list[str]:
    """The drawn values that an answer needs, and that nothing which is printed could tell."""

    def behind(names: set[str]) -> set[str]:
        for name, formula in reversed(entry.let.items()):
            names = names | set(_WORD.findall(spelt(formula))) if name in names else names
        return names

    needed = behind({name for part in entry.parts.values() for name in _WORD.findall(spelt(part.answer))})
    tied = (behind(set(_WORD.findall(condition))) & entry.vary.keys() for condition in entry.conditions)
    told = behind(printed).union(*(names for names in tied if len(names) > 1))
    return [name for name, values in choices_of(entry.vary).items() if name in needed - told and values[1:]]


def why_none(entry: FormulaEntry, decimals: int) -> str:
    """The cause, where no values could be drawn."""
    search = Search(choices_of(entry.vary), partial(_meets, entry))
    if not search.listed():
        return f"no values in vary were found that meet require = {entry.conditions}. Widen the one or ease the other."
    try:
        names = _numbers(work(entry, search.listed()[0]))
        for part in entry.parts.values():
            key = _answer(part, "answer", part.answer or 0, names)
            _type(part, names).dump(key)
            for name, mistake in part.wrong.items():
                if _type(part, names).confuses(key, _answer(part, name, mistake.answer, names), decimals):
                    return f"the mistake {name} gives the right answer, or too near it, for the values in vary."
    except Undefined as reason:
        return str(reason)
    return "no values in vary were found for which every answer exists and differs from its mistakes."
