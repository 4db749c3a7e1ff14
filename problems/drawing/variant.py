"""One student's variant of one question."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from dataclasses import replace as replace_fields
from hashlib import sha256
from itertools import islice
from random import Random
from string import ascii_lowercase
from typing import Any

from msgspec.json import encode
from msgspec.structs import replace

from problems.drawing.parts import sources, spoilt_workings, typed_part
from problems.errors import InputError, Undefined
from problems.kind import AnyKind, Settings
from problems.questions.forms import in_form
from problems.questions.given import write_given
from problems.questions.marking import DECIMALS
from problems.questions.question import Form, Part, Question

MAX_PROPOSALS, MAX_PASSED_OVER = 2000, 40


@dataclass(frozen=True)
class Recipe:
    """A question as the instructor set it. With `given`, every student has those data."""

    id: str
    kind: AnyKind
    settings: Settings
    marks: tuple[str, ...] = ()
    form: Form = "typed"
    given: Any = None
    decimals: int = DECIMALS
    follow_through: bool = True
    extras: Mapping[str, Any] = field(default_factory=dict)  # further fields of the Question

    @property
    def asks(self) -> dict[str, str]:
        """Each part's name and ask."""
        asks = self.settings.asks
        if len(asks) == 1:
            return {self.id: asks[0]}
        return {self.id + letter: ask for letter, ask in zip(ascii_lowercase, asks)}


@dataclass(frozen=True)
class Variant:
    question: Question
    given: Any
    working: Any


class NoData(InputError):
    """The search found none that suit."""


class _Uncaught(Exception):
    """On these data a mistake that the question is meant to catch would be marked right."""


def seed_of(*names: str) -> int:
    return int.from_bytes(sha256(repr(names).encode()).digest(), "big")


def _as_issued(recipe: Recipe, seed: int, issued: Mapping[str, Any]) -> Variant | None:
    """A corrected answer can change which data catch a mistake, but students have worked on these by now."""
    from numpy.random import default_rng

    kind, wanted, suitable = recipe.kind, encode(issued), 0
    for given in islice(kind.propose(default_rng(seed), recipe.settings), MAX_PROPOSALS):
        with suppress(Undefined):
            if kind.suits(given, working := kind.work(given), recipe.settings):
                if encode(write_given(given)) == wanted:
                    return _variant(replace_fields(recipe, given=given), given, working, seed)
                suitable += 1
        if suitable > MAX_PASSED_OVER:
            break
    return None


def draw(recipe: Recipe, seed: int, issued: Mapping[str, Any] | None = None) -> Variant:
    kind, settings = recipe.kind, recipe.settings
    if recipe.given is not None:
        return _variant(recipe, recipe.given, kind.work(recipe.given), seed)
    if issued and (kept := _as_issued(recipe, seed, issued)):
        return kept
    from numpy.random import default_rng

    for given in islice(kind.propose(default_rng(seed), settings), MAX_PROPOSALS):
        try:
            working = kind.work(given)
            if kind.suits(given, working, settings):
                return _variant(recipe, given, working, seed)
        except (Undefined, _Uncaught):
            continue
    stated = ", ".join(f"{name} = {value}" for name, value in settings.stated.items())
    raise NoData(
        f"no suitable data were found for {stated}. Bring these nearer to their defaults, or lower the difficulty."
    )


def _variant(recipe: Recipe, given: Any, working: Any, seed: int) -> Variant:
    kind, asks = recipe.kind, recipe.asks
    spoilt, random = spoilt_workings(kind, given, working), Random(seed)
    parts: dict[str, Part] = {}
    for (name, ask), marks in zip(asks.items(), recipe.marks or ("1",) * len(asks)):
        typed = typed_part(kind, ask, given, working, spoilt)
        part, passing = in_form(typed, recipe.form, recipe.decimals, random)
        if recipe.given is None and passing.intersection(kind.asks[ask].catches):
            raise _Uncaught
        follows = sources(kind, asks, name) * recipe.follow_through
        unreduced = typed.answer if recipe.form == "number" else None
        parts[name] = replace(part, marks=marks, follows=follows, unreduced=unreduced)
    return Variant(Question(kind.name, write_given(given), parts, **recipe.extras), given, working)
