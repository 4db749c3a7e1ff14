"""What an answer type is. A new one needs only `expected` and `fit`."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import partial
from random import Random
from typing import Any, ClassVar

import msgspec

from problems.answers import exact, reasons, rounding
from problems.answers.naming import with_values
from problems.answers.nudging import nudged_entry
from problems.answers.reading import Reading as Reading
from problems.answers.reading import WrongShape as WrongShape
from problems.answers.reading import read_spellings
from problems.parsing import dialects
from problems.parsing.closed import NoValue
from problems.parsing.plain.tidy import tidy
from problems.parsing.values import Refused, Unreadable, Value


class AnswerType(msgspec.Struct, frozen=True, tag=str.lower, omit_defaults=True, kw_only=True):
    """The base class of answer types, which read, compare and show answers.

    A value is a number or nested tuples of numbers. Unless a type says otherwise, it is handled entry by entry.
    """

    log2: bool = False  # the question prints base-2 logarithms, so a bare "log" is one
    # The prompt's own words and symbols, each with the number that it stands for, as in (("ridge", "2"),).
    names: tuple[tuple[str, str], ...] = ()
    # Names that mean something in an answer of this type, whatever the student's own code has bound them to.
    own_words: ClassVar[str] = ""
    is_text: ClassVar[bool] = False  # its values are text, such as a letter or a word, and not numbers

    # Reading

    @property
    def expected(self) -> str:
        """Return the form of an answer, in words that are never themselves an answer."""
        raise NotImplementedError

    def fit(self, parsed: Value) -> Any:
        """Return the value that a parsed answer stands for, or raise WrongShape."""
        raise NotImplementedError

    def spellings(self, text: str) -> Iterable[str]:
        """Return each way in which tidy text could be meant."""
        return dialects.spaced(text)

    def read(self, text: str) -> Reading:
        try:
            plain = tidy(text)
            if plain in ("", "...", "Ellipsis"):
                return Reading("blank")
            plain = plain.removeprefix("...").lstrip()
            return self._read(with_values(plain, self.names) if self.names else plain)
        except (Unreadable, NoValue) as reason:
            state: Any = "refused" if isinstance(reason, Refused | NoValue) else "unreadable"
            return Reading(state, note=f"Could not be read: {reason}. Expected {self.expected}.")

    def _read(self, text: str) -> Reading:
        return read_spellings(self, text, self.spellings(text), (False, True))

    # Comparing

    @property
    def rounds(self) -> bool:
        """Return whether the rounding rule applies."""
        return True

    @property
    def is_scale_free(self) -> bool:
        """Return whether any multiple is right, so that the key's size says nothing of the places needed."""
        return False

    def accepts(self, key: Any, value: Any, decimals: int) -> bool:
        return all(agreement(key, value, decimals))

    def confuses(self, key: Any, other: Any, decimals: int) -> bool:
        """Return whether `other` could pass for the key once a student has rounded it."""
        if self.accepts(key, other, decimals):
            return True
        ways: list[Any] = [
            exact.TypedDecimal,
            *(partial(way, decimals=decimals) for way in (rounding.rounded, rounding.cut_off)),
        ]
        return self.rounds and any(self.accepts(key, exact.each(way, other), decimals) for way in ways)

    def unsure(self, key: Any, value: Any) -> str:
        """Return why a person must judge a value that was not accepted, or "" if it is surely wrong."""
        return ""

    def share(self, key: Any, value: Any, decimals: int) -> Fraction:
        """Return the share of a wrong answer's entries that earn marks. A list of equal entries is a guess."""
        right = list(agreement(key, value, decimals))
        return Fraction(sum(right), len(right)) if len(set(exact.numbers_in(value))) > 1 else Fraction(0)

    def near(self, key: Any, value: Any, decimals: int) -> bool:
        """Return whether a wrong answer is a slip, which a guess or another student's answer would seldom be."""
        pairs = list(paired(key, value))
        if self.rounds and all(a == b or (a and b and _misrounded(a, b, decimals)) for a, b in pairs):
            return True
        return self.share(key, value, decimals) >= Fraction(2, 3) or one_slip(pairs, decimals)

    def why(self, key: Any, value: Any, decimals: int) -> str:
        """Return one true sentence on what is wrong with a value that was not accepted."""
        pairs = list(paired(key, value))
        if len(pairs) == 1:
            return f"It {entry_fault(*pairs[0], decimals) or 'is not the right value'}."
        right = agreement(key, value, decimals)
        wrong = [(at, entry_fault(*pairs[at - 1], decimals)) for at, ok in enumerate(right, 1) if not ok]
        return reasons.wrong_entries(wrong, len(pairs))

    # Storing and writing

    def dump(self, value: Any) -> Any:
        """Return a kind's value as JSON, with each number as SymPy prints it."""
        return exact.each(exact.dump, value, list)

    def load(self, stored: Any) -> Any:
        return exact.each(exact.load, stored)

    def show(self, value: Any) -> str:
        return "[" + ", ".join(map(self.show, value)) + "]" if isinstance(value, tuple) else rounding.show(value)

    def tex(self, value: Any) -> str:
        if isinstance(value, tuple):
            return r"\left[" + ", ".join(map(self.tex, value)) + r"\right]"
        return rounding.tex(value)

    def typed(self, value: Any) -> str:
        """Return the value as a student would write it after the `=`: in quotes, unless the cell runs without them."""
        text = self.show(value)
        return f'"{text}"' if any(word in text for word in ("=", "sqrt", "ln", "log", "exp", "pi")) else text

    def nudge(self, value: Any, random: Random) -> Any:
        """Return a well-formed value close to this one, for a choice that lacks options."""
        return nudged_entry(value, random)


def paired(key: Any, value: Any) -> Iterator[tuple[Any, Any]]:
    """Yield corresponding entries. Where the two differ in shape, each of the key's is paired with None."""
    if not isinstance(key, tuple):
        yield key, value
    elif isinstance(value, tuple) and len(key) == len(value):
        for a, b in zip(key, value):
            if isinstance(a, tuple):
                yield from paired(a, b)
            else:
                yield a, b
    else:
        yield from ((number, None) for number in exact.numbers_in(key))


def agreement(key: Any, value: Any, decimals: int, rule: Callable[..., bool] = rounding.close) -> Iterator[bool]:
    """Yield whether each entry is right."""
    for a, b in paired(key, value):
        if a is None or b is None or type(b) is tuple:
            yield a is b
        elif type(decimals) is not rounding.Precision and not a and b:
            # A 0 has no significant digits, so it has the places of the largest entry.
            yield rule(a, b, rounding.at_scale_of(key, decimals))
        else:
            yield rule(a, b, decimals)


def entry_fault(key: Any, typed: Any, decimals: int) -> str:
    return reasons.fault(key, typed, decimals) if isinstance(key, Fraction) and isinstance(typed, Fraction) else ""


def _misrounded(key: Any, typed: Any, decimals: int) -> bool:
    if isinstance(typed, tuple):
        return False
    return rounding.close(key, typed, decimals) or entry_fault(key, typed, decimals) not in ("", "has the wrong sign")


def one_slip(pairs: list[tuple[Any, Any]], decimals: int) -> bool:
    """Return whether all is right but one sign. That counts only where the size alone would be hard to guess."""
    if not all(isinstance(a, Fraction) and isinstance(b, Fraction) for a, b in pairs):
        return False
    wrong = [(a, b) for a, b in pairs if not rounding.close(a, b, decimals)]
    telling = sum(abs(a.numerator) + a.denominator - 1 for a, _ in pairs) > 4
    return len(wrong) == 1 and telling and rounding.close(-wrong[0][0], wrong[0][1], decimals)
