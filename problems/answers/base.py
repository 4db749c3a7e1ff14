"""The interface of an answer type, with the behaviour that most types share.

A type takes a student's text through these steps: `read` tidies it, `spellings` lists the ways in which it could be
meant, the parser evaluates each, and `fit` turns the result into a value of the type's own shape. Marking then asks
`accepts`, and for a wrong value `unsure`, `share` and `why`. A new type needs only `expected` and `fit`.

Throughout, `key` is the right value, `value` is the student's, and `decimals` is the part's rounding rule, which
rounding.py explains.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from random import Random
from typing import Any, ClassVar, Self

import msgspec

from problems.answers import exact, reasons, rounding
from problems.answers.nudging import nudged_entry
from problems.answers.prompt_notation import with_values
from problems.answers.reading import ListArithmetic, read_spellings
from problems.answers.reading import Reading as Reading
from problems.answers.reading import WrongShape as WrongShape
from problems.answers.shapes import Comparisons, EntryLayout, Picks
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
    # A pattern for the names that mean something in such an answer, whatever the student's own code has bound them to.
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
        """Return what a student's text says. Text that cannot be read gives a `Reading` with the reason."""
        try:
            plain = tidy(text)
            if plain in ("", "...", "Ellipsis"):  # a notebook's box starts as `...`, which Python prints as Ellipsis
                return Reading("blank")
            plain = plain.removeprefix("...").lstrip()
            return self._read(with_values(plain, self.names) if self.names else plain)
        except (Unreadable, NoValue) as reason:
            # Both go to a person. Running the student's cell may settle an unreadable text, but not a refused one,
            # which is ambiguous or has no value, like 1/0.
            state: Any = "refused" if isinstance(reason, Refused | NoValue) else "unreadable"
            return Reading(state, note=f"Could not be read: {reason}. Expected {self.expected}.")

    def _read(self, text: str) -> Reading:
        """Return the reading of text that has been tidied and is not blank."""
        return read_spellings(self, text, self.spellings(text), ListArithmetic.EITHER)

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
        """Return whether the value is right for this key."""
        return all(agreement(key, value, decimals))

    def confuses(self, key: Any, other: Any, decimals: int) -> bool:
        """Return whether the exact value `other` could pass for the key once a student has rounded it."""
        if self.accepts(key, other, decimals):
            return True
        ways_to_round: list[Any] = [
            exact.TypedDecimal,  # written as a decimal with all its digits
            partial(rounding.rounded, decimals=decimals),
            partial(rounding.cut_off, decimals=decimals),
        ]
        return self.rounds and any(self.accepts(key, exact.map_numbers(way, other), decimals) for way in ways_to_round)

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
        is_only_misrounded = self.rounds and all(
            right == typed or (right and typed and _misrounded(right, typed, decimals)) for right, typed in pairs
        )
        if is_only_misrounded:
            return True
        return self.share(key, value, decimals) >= Fraction(2, 3) or one_slip(pairs, decimals)

    def why(self, key: Any, value: Any, decimals: int) -> str:
        """Return one true sentence on what is wrong with a value that was not accepted."""
        pairs = list(paired(key, value))
        if len(pairs) == 1:
            return f"It {entry_fault(*pairs[0], decimals) or 'is not the right value'}."
        faults = [
            (place, entry_fault(*pairs[place - 1], decimals))
            for place, is_right in enumerate(agreement(key, value, decimals), 1)
            if not is_right
        ]
        return reasons.wrong_entries(faults, len(pairs))

    @property
    def least_chance(self) -> float:
        """Return the least chance that a wrong answer happens to be right for another student's question."""
        return 0

    # The number form, in which a student gives one number that stands for the whole answer

    @property
    def number_form_rule(self) -> str:
        """Return how a student makes the one number, in Markdown, or "" if the answer is one number already."""
        return r"Give $s_1 + 2s_2 + 3s_3 + \dots$, where $s_i$ is entry $i$ of your answer."

    def number_form_terms(self, value: Any) -> list[tuple[int, Any]]:
        """Return the pairs of a weight and a number whose products add up to the one number."""
        return list(enumerate(exact.numbers_in(value), 1))

    def number_form_fault(self, key: Any, mistaken: Sequence[Any]) -> str:
        """Return why this key and these mistaken answers cannot be asked as one number, or "" if they can."""
        return "a word or an expression makes no number" if self.is_text else ""

    # What an answer is made of, from which buttons, grids, bubbles and blanks are chosen. shapes.py explains these.

    @property
    def picks(self) -> Picks | None:
        """Return the values from which an answer is picked, or None if it is not picked."""
        return None

    @property
    def entry_layout(self) -> EntryLayout | None:
        """Return how an answer's entries are laid out, or None if it has no fixed number of them."""
        return None

    @property
    def comparisons(self) -> Comparisons | None:
        """Return the description of an answer's equation or inequalities, or None if it has neither."""
        return None

    # Storing and writing

    def without_answers(self) -> Self:
        """Return the type with only what reading needs, and nothing that tells of the key."""
        return self

    def dump(self, value: Any) -> Any:
        """Return a kind's value as JSON, with each number as SymPy prints it."""
        return exact.map_numbers(exact.dump, value, list)

    def load(self, stored: Any) -> Any:
        """Return the value that `dump` stored, in the form that marking compares."""
        return exact.map_numbers(exact.load, stored)

    def show(self, value: Any) -> str:
        """Return the value as plain text that reads back as itself."""
        return "[" + ", ".join(map(self.show, value)) + "]" if isinstance(value, tuple) else rounding.show(value)

    def tex(self, value: Any) -> str:
        """Return the value in TeX, without dollar signs."""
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

    def as_option(self, value: Any) -> Any:
        """Return the value as a choice offers it: in a standard form, so that no option's form marks it out."""
        return value


def paired(key: Any, value: Any) -> Iterator[tuple[Any, Any]]:
    """Yield corresponding entries. Where the two differ in shape, each of the key's is paired with None."""
    if not isinstance(key, tuple):
        yield key, value
    elif isinstance(value, tuple) and len(key) == len(value):
        for key_item, value_item in zip(key, value):
            if isinstance(key_item, tuple):
                yield from paired(key_item, value_item)
            else:
                yield key_item, value_item
    else:
        yield from ((number, None) for number in exact.numbers_in(key))


def agreement(key: Any, value: Any, decimals: int, rule: Callable[..., bool] = rounding.close) -> Iterator[bool]:
    """Yield whether each entry of the value is right by `rule`. An entry that does not exist is None."""
    for right, typed in paired(key, value):
        if right is None or typed is None or type(typed) is tuple:
            yield right is typed
        elif type(decimals) is not rounding.Precision and not right and typed:
            # The key's entry is 0, and the rule is a plain int, which also asks for two significant digits. A 0 has
            # none, so it takes the places of the key's largest entry.
            yield rule(right, typed, rounding.at_scale_of(key, decimals))
        else:
            yield rule(right, typed, decimals)


def entry_fault(key: Any, typed: Any, decimals: int) -> str:
    """Return what is wrong with one entry, in words that follow "it", or "" if nothing can be said of it."""
    return reasons.fault(key, typed, decimals) if isinstance(key, Fraction) and isinstance(typed, Fraction) else ""


def _misrounded(key: Any, typed: Any, decimals: int) -> bool:
    """Return whether an entry is right, or is wrong only in how it was rounded."""
    if isinstance(typed, tuple):
        return False
    return rounding.close(key, typed, decimals) or entry_fault(key, typed, decimals) not in ("", "has the wrong sign")


def one_slip(pairs: list[tuple[Any, Any]], decimals: int) -> bool:
    """Return whether all is right but one sign. That counts only where the size alone would be hard to guess.

    `pairs` holds each entry of the key with the student's.
    """
    if not all(isinstance(right, Fraction) and isinstance(typed, Fraction) for right, typed in pairs):
        return False
    wrong = [(right, typed) for right, typed in pairs if not rounding.close(right, typed, decimals)]
    if len(wrong) != 1:
        return False
    [(right, typed)] = wrong
    # Small whole numbers and simple fractions, such as 2 or 1/2, are what a student would guess.
    complexity = sum(abs(entry.numerator) + entry.denominator - 1 for entry, _ in pairs)
    is_hard_to_guess = complexity > 4
    return is_hard_to_guess and rounding.close(-right, typed, decimals)


def weighted_sum_tex(count: int) -> str:
    """Return s₁ + 2s₂ + 3s₃ + … for a list of `count` entries, in TeX."""
    terms = [f"{place if place > 1 else ''}s_{{{place}}}" for place in range(1, count + 1)]
    return " + ".join(terms if len(terms) < 5 else [*terms[:3], r"\dots", terms[-1]])


def list_as_number_rule(count: int) -> str:
    """Return how a student makes one number from a list of `count` numbers."""
    return f"Give ${weighted_sum_tex(count)}$, where $s_i$ is entry $i$ of the list."
