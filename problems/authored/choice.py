"""`choice`: options in the instructor's own words, shuffled for each student."""

import re
from collections.abc import Iterator, Sequence
from string import ascii_uppercase
from typing import TYPE_CHECKING

import msgspec

from problems.answers import Number, Set, exact
from problems.answers.choice import Choice
from problems.errors import InputError
from problems.kind import Ask, Given, Kind, Settings

if TYPE_CHECKING:
    from numpy.random import Generator

MAX_OPTIONS = 12
_OF_THE_REST = re.compile(r"(?i)the above|^\W*(?:none|all) of these")  # an option that speaks of those before it
# Words that name an option by its place. A needless match only keeps the order, but a missed one changes the meaning.
_BY_PLACE = re.compile(
    r"(?i)\b[a-l1-9]\)? (?:and|n?or|&) \(?[a-l1-9]\b"  # "A and B", "(a) or (c)", "1 & 3"
    r"|\b(?:option|choice)s? \(?[a-l1-9]\b"  # "option C"
    r"|\b(?:first|second|third|fourth|last) (?:option|choice)"
    r"|(?<!\S)\([a-l]\)|^[a-l][.)] "  # "(b)", or the instructor's own lettering
    r"|(?-i:\b(?:[A-H] (?:only|is)|(?:[Oo]nly|is) [A-H])\b)"  # "B only", "the answer is B"
)


class ChoiceEntry(msgspec.Struct, frozen=True):
    text: str
    options: list[str | bool | int | float]
    right: bool | int | float | str | list[bool | int | float | str]
    shuffle: bool = True
    solution: str = ""
    hint: str = ""


class Option(Given, frozen=True):
    text: str
    true: bool


class Offered(Given, frozen=True):
    options: tuple[Option, ...]

    @property
    def right(self) -> list[int]:
        return [number for number, option in enumerate(self.options, 1) if option.true]


def _options(entry: ChoiceEntry) -> list[Option]:
    texts = [str(option).strip() for option in entry.options]
    stated = entry.right if isinstance(entry.right, list) else [entry.right]
    # An option's own value, such as true, 0.5 or "Neither". Only a whole number can be a place.
    right = [texts.index(str(each)) + 1 if type(each) is not int and str(each) in texts else each for each in stated]
    if not 2 <= len(texts) <= MAX_OPTIONS or not all(texts):
        raise InputError(f"options must list 2 to {MAX_OPTIONS} texts, none of them empty.")
    for twice in (text for text in texts if texts.count(text) > 1):
        raise InputError(f'options lists "{twice[:40]}" twice. Remove one.')
    if not right or not all(type(each) is int and 1 <= each <= len(texts) for each in right):
        raise InputError(
            f"right = {entry.right!r} must give options' texts in quotes, or their places, 1 to {len(texts)}, without."
        )
    bare = [text.strip("$ ") for text in texts]
    for place in (each for each in stated if type(each) is int and str(each) in bare and bare[each - 1] != str(each)):
        raise InputError(
            f'right has {place}, which could be the option "{texts[bare.index(str(place))]}" or the one in that place, '
            f'"{texts[place - 1][:40]}". Give the text that you mean, in quotes.'
        )
    return [Option(text, number in right) for number, text in enumerate(texts, 1)]


def _ticks(options: Sequence[Option]) -> Set:
    """Return the type of "tick all that apply". It knows the options that are numbers, which a student may type."""
    readings = [Number().read(option.text) for option in options]
    values = tuple(exact.dump(reading.value) if reading.state == "read" else "" for reading in readings)
    return Set(len(options), "option", values=values if any(values) else ())


def choice_kind(entry: ChoiceEntry) -> Kind[Offered, None]:
    options = _options(entry)
    # "None of the above" means something else in any other place, and "A and B" in any other order.
    shuffles = entry.shuffle and not any(map(_BY_PLACE.search, (entry.solution, *(each.text for each in options))))
    loose = [at for at, option in enumerate(options) if shuffles and not _OF_THE_REST.search(option.text)]

    def propose(rng: "Generator", settings: Settings) -> Iterator[Offered]:
        moved = dict(zip(loose, rng.permutation(loose).tolist()))
        yield Offered(tuple(options[moved.get(at, at)] for at in range(len(options))))

    several: Ask[Offered, None] = Ask(lambda g: _ticks(g.options), lambda g, _: g.right)
    one: Ask[Offered, None] = Ask(lambda g: Choice(len(g.options)), lambda g, _: ascii_uppercase[g.right[0] - 1])
    return Kind(
        "choice", Offered, lambda g: None, {"right": several if isinstance(entry.right, list) else one}, propose
    )
