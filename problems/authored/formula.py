"""The kind `formula`: values are drawn from the instructor's ranges, and answers are worked out from them.

    vary = { a = "1..9", b = "1..9" }
    text = "Find the mean of {{ a }} and {{ b }}."
    answer = "(a + b)/2"

`FormulaQuestion` checks such an entry of the quiz file, and builds a `Kind` (kind.py) from it, which is then drawn and
marked like a built-in one. A student's data are the drawn values, and the working is the value of every name.

The formulas are read by `problems/parsing/formula.py`, and never run as Python. A question has one ask, "answer", or
one for each [[question.part]], lettered from "a". A part with a `name` can be used by later parts, which then follow
through from the student's own answer to it.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache, cached_property, lru_cache
from string import ascii_lowercase
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from problems.answers import exact
from problems.answers.word import folded
from problems.authored.keys import PART_TYPES, key_of, listed, type_of
from problems.authored.keys import FormulaEntry as FormulaEntry
from problems.authored.keys import FormulaPart as FormulaPart
from problems.authored.ranges import check_name, spelt
from problems.authored.varying import FinalNames, Formula, Names, Values, Varying, value_of
from problems.errors import InputError, Undefined, unknown
from problems.kind import AnyKind, AnyOf, Ask, Given, Kind, Mistaken
from problems.parsing.plain.algebra import FUNCTIONS

MAX_VARIABLES, MAX_ANSWERS = 12, 50
# A formula whose last step rounds to some places, such as "round(a/b, 2)".
_ROUNDED = re.compile(r"\s*round\(.*, *[1-9]\s*\)\s*")
_TEXT_TYPES = ("word", "expression")


def _parts_of(entry: FormulaEntry) -> dict[str, FormulaPart]:
    """Return the parts by their asks. One that states variables is an expression, and may have the question's."""
    if entry.part and (entry.answer is not None or entry.mistakes or entry.type or entry.accept or entry.wrong):
        raise InputError("with [[question.part]], each part has its own answer, type, accept and mistakes.")
    if len(entry.part) > len(ascii_lowercase):
        raise InputError(f"a question may have up to {len(ascii_lowercase)} parts.")
    parts: dict[str, FormulaPart] = dict(zip(ascii_lowercase, entry.part)) if entry.part else {"answer": entry}
    for ask, part in parts.items():
        if part.type == "expression" or (part.variables and not part.type):
            parts[ask] = replace(part, type="expression", variables=part.variables or entry.variables)
    return parts


def _check(part: FormulaPart, taken: list[str]) -> None:
    """Refuse a part whose settings do not fit together. `taken` are the names that already stand for values."""
    if part.answer is None or part.answer == []:
        raise InputError('"answer" is missing.')
    if part.type and part.type not in PART_TYPES:
        raise unknown("type", part.type, PART_TYPES)
    if len(part.answers) + len(part.mistakes) + len(listed(part.wrong)) > MAX_ANSWERS:
        raise InputError(f"answer, accept, wrong and mistakes may have up to {MAX_ANSWERS} entries between them.")
    if _ROUNDED.fullmatch(spelt(part.answer)):
        raise InputError(
            "answer is rounded, so the exact value would be marked wrong. Leave out round, and set decimals if you "
            "want other places. If the rounding is what you ask for, do it in let."
        )
    if part.type in ("line", "region") and (clash := {"x", "y", "z", "x1", "x2", "x3"} & set(taken)):
        raise InputError(f'"{min(clash)}" is a coordinate in a {part.type}, so it cannot also name a value.')
    if (part.type == "expression") != bool(part.variables):
        raise InputError('variables, such as ["w"], are for type = "expression", which needs them.')
    if part.wrong and part.type != "word":
        raise InputError('wrong is for type = "word". For any other type, name the wrong answers under mistakes.')
    # A word may not be both right and wrong. `folded` is a word without its case and spacing.
    if part.type == "word":
        for word in {folded(spelt(word)) for word in part.answers} & set(map(folded, listed(part.wrong))):
            raise InputError(f'wrong lists "{word}", which is also an answer.')


def _unknowns(parts: list[FormulaPart]) -> Names:
    """Return a symbol for each variable that stays in an expression which the student is to give."""
    domains = {name: domain for part in parts for name, domain in part.domains.items()}
    if not domains:
        return {}
    from problems.authored.symbolic import variable  # SymPy takes longer to load than a class takes to mark

    # The first clash is refused. "sigma" may name the sigmoid function, but is too good a name for a variable to
    # forbid.
    for name in domains.keys() & {"e", "E", "pi", *FUNCTIONS} - {"sigma"}:
        raise InputError(f'variables cannot have "{name}", which is a function or a constant.')
    if len(domains) > MAX_VARIABLES:
        raise InputError(f"variables may list up to {MAX_VARIABLES} names.")
    return {name: variable(name, domain) for name, domain in domains.items()}


class FormulaQuestion:
    """An author's formula question, checked, with the kind that is built from it."""

    def __init__(self, entry: FormulaEntry) -> None:
        self.parts = _parts_of(entry)
        self.varying = Varying(entry.vary, entry.let, entry.require, _unknowns([entry, *self.parts.values()]))
        taken = list(self.varying.taken)
        for ask, part in self.parts.items():
            with self.blamed(ask):
                _check(part, taken)
                if part.name:
                    check_name(part.name, taken)
                    taken.append(part.name)
        # The values come as a tuple of pairs, since a dict cannot be a cache's key.
        self._cached_work = lru_cache(64)(lambda items: self.work(dict(items)))
        self._counts_from_0 = cache(self._has_label_0)

    @contextmanager
    def blamed(self, ask: str) -> Iterator[None]:
        """Put the part's number in front of an error, if the question has parts."""
        try:
            yield
        except InputError as error:
            if ask == "answer":  # the one ask of a question that has no parts
                raise
            raise type(error)(f"part {ascii_lowercase.index(ask) + 1}: {error}") from None

    def work(self, values: Values, own: Names | None = None, before: str = "") -> dict[str, Any]:
        """Return every name's value, or those that are known `before` one part.

        Those in `own` stand in for the true ones, as a student's own answers do.
        """
        names = self.varying.names(values, shown=own)
        for ask, part in self.parts.items():
            if ask == before:
                break
            if own and part.name in own:
                names[part.name] = own[part.name]
            elif part.name:
                with self.blamed(ask):
                    is_symbolic = part.type == "expression"
                    names[part.name] = (
                        value_of("answer", part.answers[0], names) if is_symbolic else self.key(ask, names)
                    )
        return FinalNames(names)  # a dict that also caches the formulas worked out from it

    def key(self, ask: str, names: Names) -> Any:
        """Return one part's right answer, for these values of the names."""
        part = self.parts[ask]
        return key_of(part, "answer", part.answers[0], names, type_of(part, names), self._counts_from_0(ask))

    def _has_label_0(self, ask: str) -> bool:
        """Return whether a part's answer is labels that count from 0, as those of `argmin` do.

        One student's labels need not use the first cluster, so all the listed values are tried.
        """
        part = self.parts[ask]
        for values in self.varying.listed if part.type == "labels" else ():
            with suppress(Undefined):
                if 0 in exact.numbers_in(value_of("answer", part.answers[0], self.work(values, before=ask))):
                    return True
        return False

    def _class_labels(self, part: FormulaPart) -> tuple[int, int]:
        """Return the two labels of a part whose answer is classes. They must be the same for every student.

        A key of all ones does not show the other label, and passes for -1 and 1, so all the listed values are tried.
        """
        found = {(-1, 1)}
        for values in self.varying.listed:
            with suppress(Undefined):
                found.add(type_of(part, self.work(values)).labels)
        return max(found)  # any other pair that was seen comes after (-1, 1)

    def _ask(self, ask: str, earlier: Mapping[str, FormulaPart]) -> Ask[Any, Names]:
        """Return the ask for one part. `earlier` are the parts before it, by their asks."""
        part = self.parts[ask]

        classes = cache(lambda: self._class_labels(part))

        @lru_cache(64)
        def type_for(given: Given) -> Any:
            with self.blamed(ask):
                own = type_of(part, self._work(given))
                return replace(own, labels=classes()) if part.type == "classes" else own

        def answer_by(place: str, formula: Formula) -> Callable[[Any, Names], Any]:
            """Return the function that gives this formula's value as an answer. `place` names it in errors."""

            def answer(given: Given, names: Names) -> Any:
                own_type = type_for(given)
                with self.blamed(ask):
                    return key_of(part, place, formula, names, own_type, self._counts_from_0(ask))

            return answer

        right = answer_by("answer", part.answers[0])
        # The earlier parts that this one can follow through from: those that have a name, and a number or a list for an
        # answer.
        names_by_ask = {
            earlier_ask: source.name
            for earlier_ask, source in earlier.items()
            if source.name and source.type not in _TEXT_TYPES
        }

        def accepted(given: Given, names: Names) -> Iterator[Any]:
            for formula in part.answers[1:]:
                with suppress(Undefined):  # what is accepted must not change which values are drawn
                    yield answer_by("accept", formula)(given, names)

        mistakes = [
            (name, answer_by(f"mistakes.{name}", mistake.answer)) for name, mistake in part.named_mistakes.items()
        ]

        def mistaken(given: Given, names: Names) -> Iterator[Mistaken]:
            for name, wrong in mistakes:
                with suppress(InputError):  # a mistake that cannot be made on these values must not cost a right answer
                    yield Mistaken(name, wrong(given, names))

        # This takes the student's own answers to those parts, and returns every answer that then earns the marks.
        def follow_through(given: Given, *answers: Any) -> Any:
            # A name that is left out is worked out afresh, so a slip is followed through all the parts after it.
            own = dict(zip(names_by_ask.values(), exact.map_numbers(exact.as_fraction, answers)))
            slips = {name: value for name, value in own.items() if value != self._work(given)[name]}
            names = self.work(asdict(given), slips)
            return AnyOf([right(given, names), *accepted(given, names), *mistaken(given, names)])

        return Ask(
            type=type_for,
            answer=right,
            also=accepted,
            mistakes=mistakes,
            catches=list(part.mistakes),  # values for which one of these gives the right answer are not drawn
            follows={tuple(names_by_ask): follow_through} if names_by_ask else {},
        )

    def _work(self, given: Given) -> Names:
        """Return every name's value for one student's data. Several asks need it, so it is cached."""
        names: Names = self._cached_work(tuple(asdict(given).items()))
        return names

    @cached_property
    def kind(self) -> AnyKind:
        """Return the kind. Its `Given` is made here, with one field for each name under `vary`."""
        fields = [(name, str) for name in self.varying.ranges]
        given_type: Any = msgspec.defstruct("Drawn", fields, bases=(Given,), frozen=True)
        parts = list(self.parts.items())
        return Kind(
            name="formula",
            given=given_type,
            work=self._work,
            asks={ask: self._ask(ask, dict(parts[:index])) for index, (ask, _) in enumerate(parts)},
            propose=lambda rng, settings: (given_type(**values) for values in self.varying.proposals(rng)),
        )


def formula_kind(entry: FormulaEntry) -> AnyKind:
    """Return the kind of an entry that a key has stored, for follow-through."""
    return FormulaQuestion(entry).kind
