"""The kind `choice`: a multiple-choice question in the instructor's own words, shuffled for each student.

One `right` option gives a lettered choice, and a list gives "tick all that apply". With `vary`, the options' texts have
values filled in, and `right` may be a formula.

`ChoiceQuestion` checks the entry of the quiz file, and builds a `Kind` (kind.py) from it. From then on the question is
drawn and marked like a built-in one: `_propose` draws a student's data, and `work` fills the values into the options.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from itertools import combinations
from string import ascii_uppercase
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import msgspec
from msgspec.structs import replace

from problems.answers import Number, Set, exact
from problems.answers.choice import Choice
from problems.authored.keys import listed
from problems.authored.varying import Formula, Names, Tied, Values, Varying, names_in, value_of
from problems.errors import InputError, Undefined
from problems.kind import Ask, Given, Kind, Settings, about

if TYPE_CHECKING:
    from numpy.random import Generator

MAX_OPTIONS, MAX_ACCEPTED = 12, 4
_BLANK = re.compile(r"\{\{.*?\}\}")  # a place for a value
_ONE_BLANK = re.compile(r"\$?\{\{([^{}]*)\}\}\$?")  # an option that is nothing but one such place
# An option that speaks of those before it.
_OF_THE_REST = re.compile(
    r"(?i)the above|^\W*(?:none|all) of these"
    r"|^\W*(?:none|all|both|neither|any)\b(?: of)?(?: the)? (?:above|previous|preceding|foregoing|earlier)\b"
)
# Words that name an option by its place. A needless match only keeps the order, but a missed one changes the meaning.
_BY_PLACE = re.compile(
    r"(?i)\b[a-l1-9]\)? (?:and|n?or|&) \(?[a-l1-9]\b"  # "A and B", "(a) or (c)", "1 & 3"
    r"|\b(?:option|choice)s? \(?[a-l1-9]\b"  # "option C"
    r"|\b(?:first|second|third|fourth|last) (?:option|choice)"
    r"|\b(?:first|last) (?:two|three)(?: options| choices|\W*$)"  # "The first two"
    r"|(?<!\S)\([a-l]\)|^[a-l1-9][.)] "  # "(b)", or the instructor's own lettering or numbering
    r"|^[a-l](?:, ?[a-l])+\.?$"  # "a, b, c"
    r"|(?-i:(?<!\S)[A-H]\.?$)"  # "All except A", or "Plot B", which must not get another letter
    r"|(?-i:\b(?:[A-H] (?:only|is)|(?:[Oo]nly|is) [A-H])\b)"  # "B only", "the answer is B"
)


Pick = bool | int | float | str  # how the author names an option: by its text, its place from 1, or a formula
Fill = Callable[[str, Names], str]  # writes an option's text with these values


class ChoiceEntry(msgspec.Struct, frozen=True):
    """The settings of a choice question, as the quiz file states them."""

    text: str
    options: list[str | bool | int | float]
    right: Pick | list[Pick]
    accept: Annotated[Pick | list[Pick], about("other options that also earn the marks")] = []
    shuffle: bool = True
    solution: str = ""
    hint: str = ""
    vary: dict[str, Any] = {}
    let: dict[str, Formula] = {}
    require: str | list[str] = []


class Option(Given, frozen=True):
    """One option. It is `true` if it is right, and `accept` if it earns the marks though it is not the key."""

    text: str  # as the author wrote it, with any {{ }} unfilled
    true: bool
    accept: bool = False


class Offered(Given, frozen=True):
    """One student's data: the options in their order, and the values that were drawn."""

    options: tuple[Option, ...]
    values: dict[str, str] = msgspec.field(default_factory=dict)


class ChoiceWorking(NamedTuple):
    """The working of a choice question: each name's value, and the options with those filled in."""

    names: Names
    options: list[Option]  # as this student sees them

    def numbers(self, field: str) -> list[int]:
        """Return the numbers of the options that are "true", or that the author will "accept"."""
        return [number for number, option in enumerate(self.options, 1) if getattr(option, field)]


def _ticks(options: Sequence[Option]) -> Set:
    """Return the type of "tick all that apply". It knows the options that are numbers, which a student may type."""
    readings = [Number().read(option.text) for option in options]
    values = tuple(exact.dump(reading.value) if reading.state == "read" else "" for reading in readings)
    return Set(len(options), "option", values=values if any(values) else ())


def _ticked_either_way(given: Offered, worked: ChoiceWorking) -> list[set[int]]:
    """Return the other sets that earn the marks: an option that the author accepts may be ticked or not."""
    accepted = worked.numbers("accept")
    flips = (flip for size in range(len(accepted)) for flip in combinations(accepted, size + 1))
    return [set(worked.numbers("true")) ^ set(flip) for flip in flips]


class ChoiceQuestion:
    """An author's choice question, checked, with the kind that is built from it."""

    def __init__(self, entry: ChoiceEntry, fill: Fill) -> None:
        self.entry, self.texts = entry, [str(option).strip() for option in entry.options]
        self.varying = Varying(entry.vary, entry.let, entry.require, unknowns={})
        # `taken` lists the names under `vary` and `let`. With none, there is nothing to fill in.
        self.fill: Fill = fill if self.varying.taken else lambda text, names: text
        if not 2 <= len(self.texts) <= MAX_OPTIONS or not all(self.texts):
            raise InputError(f"options must list 2 to {MAX_OPTIONS} texts, none of them empty.")
        for text in self.texts:
            if self.texts.count(text) > 1:
                raise InputError(f'options lists "{text[:40]}" twice. Remove one.')
        if not listed(entry.right) or len(listed(entry.accept)) > MAX_ACCEPTED:
            raise InputError(f"right must give at least one option, and accept may give up to {MAX_ACCEPTED}.")
        for setting in ("right", "accept"):
            for pick in listed(getattr(entry, setting)):
                if not self._is_formula(pick):
                    self._place(setting, pick)  # only to refuse a pick that names no option

    @property
    def ticks_several(self) -> bool:
        return isinstance(self.entry.right, list)

    @property
    def formulas(self) -> list[str]:
        """Return the entries of `right` and `accept` that depend on the values."""
        return list(filter(self._is_formula, [*listed(self.entry.right), *listed(self.entry.accept)]))

    def _is_formula(self, pick: Any) -> bool:
        """Return whether a pick is no option's text, and uses one of the question's names."""
        is_no_option = isinstance(pick, str) and self._place_of_text(pick) is None
        return is_no_option and bool(names_in([pick]) & {*self.varying.taken})

    def _place_of_text(self, text: str) -> int | None:
        """Return the place of the option with this text. "a + b" is also the text of the option "${{ a + b }}$"."""
        if text in self.texts:
            return self.texts.index(text) + 1
        blanks = [_ONE_BLANK.fullmatch(option) for option in self.texts]
        wanted = text.replace(" ", "").strip("${}")
        return next(
            (place for place, blank in enumerate(blanks, 1) if blank and blank[1].replace(" ", "") == wanted), None
        )

    def _place(self, setting: str, pick: Any) -> int:
        """Return the place of an option that is given by its own value, or by its place if that is a whole number."""
        if type(pick) is not int and (place := self._place_of_text(str(pick))):
            return place
        if type(pick) is not int or not 1 <= pick <= len(self.texts):
            raise InputError(
                f"{setting} = {getattr(self.entry, setting)!r} must give options' texts in quotes, or their places, "
                f"1 to {len(self.texts)}, without."
            )
        # Among the options "2", "4" and "1", the pick 1 could be the first place or the text "1".
        bare = [text.strip("$ ") for text in self.texts]
        if str(pick) in bare and bare[pick - 1] != str(pick):
            raise InputError(
                f'{setting} has {pick}, which could be the option "{self.texts[bare.index(str(pick))]}" or the one in '
                f'that place, "{self.texts[pick - 1][:40]}". Give the text that you mean, in quotes.'
            )
        return pick

    def picked(self, setting: str, names: Names) -> set[str]:
        """Return the texts of the options that `right` or `accept` gives, for these values."""
        places = []
        for pick in listed(getattr(self.entry, setting)):
            found = exact.numbers_in(value_of(setting, pick, names)) if self._is_formula(pick) else [pick]
            whole = (int(item) if isinstance(item, Fraction) and item.denominator == 1 else item for item in found)
            places += [self._place(setting, item) for item in whole]
        if setting == "right" and not self.ticks_several and len(places) != 1:
            raise InputError("right gives a list. Put it in square brackets, to have students tick all that apply.")
        return {self.texts[place - 1] for place in places}

    def _options(self, texts: Sequence[str], names: Names) -> list[Option]:
        right, accepted = self.picked("right", names), self.picked("accept", names)
        return [Option(text, text in right, text in accepted) for text in texts]

    def work(self, given: Offered) -> ChoiceWorking:
        """Return the options as this student sees them. Values that make two of them the same raise `Tied`."""
        names = self.varying.names(given.values)
        # Each option is stored with whether it is right. That is worked out again only if a formula decides it.
        options = self._options([option.text for option in given.options], names) if self.formulas else given.options
        shown = [replace(option, text=self.fill(option.text, names)) for option in options]
        if len({option.text for option in shown}) < len(shown):
            raise Tied("options: two of them are the same for the values in vary.")
        return ChoiceWorking(names, shown)

    def offered(self, values: Values, order: Sequence[int] | None = None) -> Offered:
        """Return the data for these values, with the options in this order of their indices, or as written."""
        texts = [self.texts[index] for index in order] if order else self.texts
        return Offered(tuple(self._options(texts, self.varying.names(values))), values)

    def _propose(self, rng: "Generator", settings: Settings) -> Iterator[Offered]:
        """Yield data with one shuffle of the options, for each draw of the values."""
        # "None of the above" means something else in any other place, and "A and B" in any other order.
        # The movable options are shuffled among their own places, and the others stay where they are.
        words = (_BLANK.sub("#", text) for text in (self.entry.solution, *self.texts))
        shuffles = self.entry.shuffle and not any(map(_BY_PLACE.search, words))
        movable = [index for index, text in enumerate(self.texts) if shuffles and not _OF_THE_REST.search(text)]
        moved = dict(zip(movable, rng.permutation(movable).tolist()))
        order = [moved.get(index, index) for index in range(len(self.texts))]
        for values in self.varying.proposals(rng) if self.varying.ranges else [{}]:
            with suppress(Undefined):
                yield self.offered(values, order)

    @cached_property
    def kind(self) -> Kind[Offered, ChoiceWorking]:
        """Return this question as a kind, whose one ask is a letter or the set of options to tick."""
        ask: Ask[Offered, ChoiceWorking]
        if self.ticks_several:
            ask = Ask(
                type=lambda given: _ticks(self.work(given).options),
                answer=lambda given, worked: worked.numbers("true"),
                also=_ticked_either_way,
            )
        else:
            ask = Ask(
                type=lambda given: Choice(len(given.options)),
                answer=lambda given, worked: ascii_uppercase[worked.numbers("true")[0] - 1],
                also=lambda given, worked: [ascii_uppercase[number - 1] for number in worked.numbers("accept")],
            )
        return Kind("choice", Offered, self.work, {"right": ask}, self._propose)
