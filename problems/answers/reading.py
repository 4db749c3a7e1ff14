"""Read a student's tidied text as an answer of a given type.

One text can often be meant in several ways: "1,5" may be one number or two, and "log" may have any base. Each way is
evaluated and fitted to the type. If the plain ways that fit all agree, that is the reading; if they differ, the text is
refused and goes to a person. A far-fetched way earns no marks, but is kept as a rival: where a rival would be right,
`doubt` sends the answer to a person instead of marking it wrong.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from enum import Enum
from fractions import Fraction
from itertools import islice, product
from typing import Any, Literal, Protocol

from msgspec import Struct
from msgspec.structs import replace

from problems.answers import rounding
from problems.answers.exact import TypedDecimal, numbers_in
from problems.answers.shapes import EntryLayout
from problems.parsing.dialects import regrouped, without_products
from problems.parsing.evaluate import evaluate
from problems.parsing.plain.bracketless import JOIN
from problems.parsing.values import Refused, Seq, Unreadable, Value
from problems.words import counted

# A list beside * or +, as in "2 * [1, 2]" or "[1] + [2]". Python repeats or joins it, and mathematics scales or adds
# it.
_LIST_ARITHMETIC = re.compile(r"\]\)? *[*+]|\* *\(?\[")
# The "log" of log(2), whose base is in doubt. That of np.log(2) or log2(2) is not.
_BARE_LOG = re.compile(r"(?<![a-z.])log(?=\()")
# A decimal such as 0.25, with its places as the group. 2.5e-3 and 2.5% do not count, since their places mean otherwise.
_DECIMAL = re.compile(r"(?<![0-9.])[0-9]*\.([0-9]+)(?![0-9eE%])")
# What a bare "log" may be, where 0 stands for the natural logarithm.
_BASES = {0: "natural", 2: "to base 2", 10: "to base 10"}


class ListArithmetic(Enum):
    """What `[1] * 3` may mean in an answer. Each value lists the settings of `evaluate`'s `python_lists` to try."""

    MATHS = (False,)  # it scales the list
    PYTHON = (True,)  # it repeats the list
    EITHER = (False, True)


class WrongShape(Exception):
    """An answer can be read, but is not the kind of thing that the prompt asks for.

    Its `value` may still be a named mistake.
    """

    def __init__(self, reason: str, value: Any = None) -> None:
        super().__init__(reason)
        self.value = value


class Doubtful(str):
    """A spelling that is too far-fetched to earn marks, but sends the answer to a person if it is right."""


class Reading(Struct, frozen=True):
    """The result of reading a student's text. It knows nothing of the key, so a graded notebook may show all of it.

    `rivals` are the values that it may less plainly mean, each with the condition on which it does.
    """

    # "misshapen" is readable but not what was asked, and scores 0. "unreadable" and "refused" go to a person; running
    # the student's cell may settle the first, but not the second.
    state: Literal["read", "blank", "misshapen", "unreadable", "refused"]
    value: Any = None
    read_as: str = ""  # the value as it is shown back to the student
    note: str = ""
    rivals: tuple[tuple[Any, str], ...] = ()
    spelling: str = ""  # the plain text that gave the value


class Readable(Protocol):
    """The part of `AnswerType` that reading needs. That class imports this module, so it cannot be named here."""

    @property
    def log2(self) -> bool: ...
    @property
    def expected(self) -> str: ...
    @property
    def rounds(self) -> bool: ...
    @property
    def entry_layout(self) -> EntryLayout | None: ...
    def fit(self, parsed: Value) -> Any: ...
    def show(self, value: Any) -> str: ...
    def accepts(self, key: Any, value: Any, decimals: int) -> bool: ...


class NotedValue(Struct, frozen=True):
    """A value with a note that tells the student how it was taken. `fit` may return one in place of a bare value."""

    value: Any
    note: str


def _reading(asked: Readable, text: str, python_lists: bool, base: int) -> Reading:
    """Return the reading of one spelling, with one meaning for list arithmetic and one base for a bare "log"."""
    found = asked.fit(evaluate(text, python_lists=python_lists, log_base=base))
    value, note = (found.value, found.note) if type(found) is NotedValue else (found, "")
    return Reading("read", value, asked.show(value), note, spelling=text)


def _flattened(parsed: Value) -> list[Value]:
    """Return the entries of a list in order, without any of its brackets."""
    return [entry for item in parsed.items for entry in _flattened(item)] if isinstance(parsed, Seq) else [parsed]


def _rebracketed(asked: Readable, spellings: Iterable[str]) -> Iterator[tuple[Any, str]]:
    """Yield the rivals of an answer that has as many numbers as were asked for, but groups them otherwise.

    An example is "2, 4, 1, 2" for the two points (2, 4) and (1, 2).
    """
    layout = asked.entry_layout
    if not layout:
        return
    for spelling in spellings:
        with suppress(Unreadable, WrongShape):
            numbers = _flattened(evaluate(spelling, log_base=2 if asked.log2 else 0))
            if len(numbers) != sum(rows * columns for rows, columns in layout.shapes):
                continue
            unused = iter(numbers)
            matrices = [
                Seq(tuple(Seq(tuple(islice(unused, columns))) for _ in range(rows))) for rows, columns in layout.shapes
            ]
            found = asked.fit(Seq(tuple(matrices)))
            value = found.value if type(found) is NotedValue else found
            yield value, f"it means {asked.show(value)}"


def caution(reading: Reading, decimals: int) -> str:
    """Return a warning of a decimal that has fewer places than were asked for, or "".

    It is for a check that has no key. A mark gives the true reason in its place.
    """
    if rounding.has_tolerance(decimals):
        return ""
    numbers = {abs(number) for number in numbers_in(reading.value) if type(number) is TypedDecimal}
    for decimal in _DECIMAL.finditer(reading.spelling):
        number, written = Fraction(decimal[0]), len(decimal[1])
        needed = rounding.places(number, decimals)
        is_surely_exact = number.denominator in (1, 2, 4)  # halves and quarters nearly always are
        if number in numbers and written < needed and not is_surely_exact:
            return f"{decimal[0]} has {counted(written, 'decimal place')}. Unless it is exact, give {needed}."
    return ""


def read_spellings(asked: Readable, text: str, spellings: Iterable[str], lists: ListArithmetic) -> Reading:
    """Return the one reading on which all the plain spellings that fit agree, with the others as its rivals.

    `asked` is the answer type. `spellings` are the ways in which `text` could be meant, with the plainest first.
    """
    readings: list[Reading] = []
    rivals: list[tuple[Any, str]] = []
    faults: list[Exception] = []
    usual_base = 2 if asked.log2 else 0
    distinct = dict.fromkeys(spellings)
    # The student may have left out brackets, or not have meant a product. Those are tried last, and only as rivals.
    plainest = next(iter(distinct))
    distinct.setdefault(Doubtful(regrouped(plainest)))
    distinct.setdefault(Doubtful(without_products(plainest)))
    for spelling in distinct:
        bases = _BASES if "log" in spelling and _BARE_LOG.search(spelling) else (usual_base,)
        list_meanings = lists.value if "[" in spelling and _LIST_ARITHMETIC.search(spelling) else (False,)
        for python_lists, base in product(list_meanings, bases):
            is_plain = base == usual_base and type(spelling) is not Doubtful
            try:
                reading = _reading(asked, spelling, python_lists, base)
            except (Unreadable, WrongShape) as fault:
                if is_plain:
                    faults.append(fault)
                continue
            if not is_plain:
                condition = f"it means {reading.read_as}" if base == usual_base else f"its log is {_BASES[base]}"
                rivals.append((reading.value, condition))
            elif all(reading.value != other.value for other in readings):
                readings.append(reading)
    if len(readings) > 1:
        raise Refused(f"it can mean {readings[0].read_as} or {readings[1].read_as}")
    if rivals and not readings:
        _, condition = rivals[0]
        raise Refused(f"it has the form of an answer only if {condition}")
    if readings:
        found = readings[0]
    else:
        found, rivals = _misshapen(asked, text, faults), list(_rebracketed(asked, distinct))
    return replace(found, rivals=tuple(rivals)) if rivals else found


def _misshapen(asked: Readable, text: str, faults: list[Exception]) -> Reading:
    """Return the reading of a text of which no spelling fits the type, or raise why it cannot be read."""
    # A refusal comes first, because it goes to a person and a wrong shape scores 0. An unreadable spelling comes last.
    worst = min(faults, key=lambda fault: (not isinstance(fault, Refused), isinstance(fault, Unreadable)))
    if not isinstance(worst, WrongShape):
        raise worst
    note = f"Wrong shape: {worst}. Expected {asked.expected}."
    return Reading("misshapen", worst.value, " ".join(text.replace(JOIN, "").split()), note)


def doubt(asked: Readable, key: Any, reading: Reading, decimals: int) -> str:
    """Return why a person must settle an answer that is wrong as it was read, or ""."""
    for value, condition in reading.rivals:
        if asked.accepts(key, value, decimals):
            return f"It was read as {reading.read_as}, but is right if {condition}."
    return ""
