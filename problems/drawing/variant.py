"""Draw one student's variant of one question from a seed.

A `Recipe` is the question as the instructor set it. `draw` takes the candidates that candidates.py finds in turn,
and keeps the first on which the named mistakes give answers that are marked wrong.

A kind is the Python for one sort of question, and an ask is one thing that it can ask for, which becomes a part. A
`Candidate` (candidates.py) is one proposal with its answers. A part's form is how it is answered: typed, as a choice,
as one number, or in code.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from dataclasses import replace as replace_fields
from hashlib import sha256
from itertools import islice
from random import Random
from string import ascii_lowercase
from typing import Any, NamedTuple

from msgspec.json import encode
from msgspec.structs import replace

from problems.answers.rounding import Precision
from problems.drawing.candidates import Candidate, Search, candidate_from, candidates_of
from problems.drawing.parts import sources
from problems.drawing.precision import Answers, check_stated, precision_for
from problems.errors import InputError, Undefined
from problems.kind import AnyKind, Settings
from problems.questions.forms import in_form
from problems.questions.given import write_given
from problems.questions.marking import DECIMALS
from problems.questions.question import Form, Part, Question

MAX_PASSED_OVER = 40  # candidates that are not quite fair, after which the first of them is taken
SAMPLE = 16  # variants, from which a class's precision is chosen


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
    # The rounding rule of each ask, as the author stated it or as `with_class_precision` chose it. An ask that is in
    # neither has the precision that each variant needs by itself.
    stated_precision: Mapping[str, Precision] = field(default_factory=dict)
    class_precision: Mapping[str, int] = field(default_factory=dict)

    def precision(self, ask: str) -> int:
        """Return the precision that the class is given for this ask."""
        return self.stated_precision.get(ask, self.class_precision.get(ask, self.decimals))

    def search(self, seed: int) -> Search:
        return Search(self.kind, self.settings, seed)

    @property
    def asks(self) -> dict[str, str]:
        """Return each part's name and ask."""
        asks = self.settings.asks
        if len(asks) == 1:
            return {self.id: asks[0]}
        return {self.id + letter: ask for letter, ask in zip(ascii_lowercase, asks)}


@dataclass(frozen=True)
class Variant:
    """A drawn question, with the data and the working that it was made from."""

    question: Question
    given: Any
    working: Any
    typed: Mapping[str, Part] = field(default_factory=dict)  # each ask's part, before it was put in its form


class NoData(InputError):
    """The search found no data that suit the question."""


def seed_of(*names: str) -> int:
    """Return a seed for random numbers that depends only on these names, and is the same on every computer."""
    return int.from_bytes(sha256(repr(names).encode()).digest(), "big")


def _stated_candidate(recipe: Recipe) -> Candidate:
    """Return the candidate on the data that the recipe itself gives."""
    return candidate_from(recipe.kind, recipe.settings, recipe.given, recipe.kind.work(recipe.given))


def _candidates(recipe: Recipe, seed: int) -> Iterable[Candidate]:
    return candidates_of([recipe.search(seed)])[0]


def _answers(typed: Part, form: Form) -> Answers | None:
    """Return the part's answers in this form, or None if students do not round them."""
    part = replace(typed, form=form)
    return Answers(part) if form in ("typed", "number") and part.asked.rounds else None


def with_class_precision(recipe: Recipe, size: int = SAMPLE) -> Recipe:
    """Return the recipe with one precision for each part, so that a whole class reads the same sentence.

    The sample has a seed of its own, so the result depends on nothing but the question's settings.
    """
    samples: dict[str, list[Answers]] = {}
    is_stated = recipe.given is not None
    candidates = [_stated_candidate(recipe)] if is_stated else islice(_candidates(recipe, seed_of("precision")), size)
    for candidate in candidates:
        for ask, part in candidate.parts.items():
            if answers := _answers(part, recipe.form):
                samples.setdefault(ask, []).append(answers)
        if not samples:
            break  # no part is rounded, so further candidates would add nothing
    for ask in samples.keys() & recipe.stated_precision.keys():
        check_stated(samples[ask], recipe.stated_precision[ask])
    chosen = {ask: precision_for(sample, recipe.decimals) for ask, sample in samples.items()}
    return replace_fields(recipe, class_precision=chosen)


def _precision(recipe: Recipe, ask: str, answers: Answers) -> tuple[int, bool]:
    """Return the precision that a variant prints for this ask, and whether its key is large enough to show at it."""
    precision = recipe.stated_precision.get(ask, recipe.class_precision.get(ask))
    # Whether it is a fixed number of places that was chosen for the class, which one variant may depart from.
    is_chosen = ask not in recipe.stated_precision and isinstance(precision, Precision)
    is_large_enough = True
    if precision is None:
        precision = precision_for([answers], recipe.decimals)
    elif recipe.extras.get("own"):  # the instructor wrote this question or its kind
        # An author may yet correct the answer, so its size must not decide which values are drawn.
        precision = (
            precision_for([answers], recipe.decimals) if is_chosen and answers.rounds_to_zero(precision) else precision
        )
    elif is_chosen and answers.places_needed(precision) > precision:
        precision, is_large_enough = precision_for([answers], recipe.decimals), False
    else:
        is_large_enough = not answers.rounds_to_zero(precision)
    return precision, is_large_enough


class _Drawn(NamedTuple):
    """A variant, and how well it tells mistakes from the right answer."""

    variant: Variant
    catches: bool  # each mistake that an ask is meant to catch is marked wrong
    # Every mistake that gives another answer is marked wrong, and the key does not round away at the class's precision.
    is_fair: bool


def _drawn(recipe: Recipe, candidate: Candidate, seed: int) -> _Drawn:
    """Return the variant for a candidate, with each part in its form and at its precision."""
    kind, asks, random = recipe.kind, recipe.asks, Random(seed)
    parts: dict[str, Part] = {}
    catches = is_fair = True
    for (name, ask), marks in zip(asks.items(), recipe.marks or ("1",) * len(asks)):
        typed, precision = candidate.parts[ask], recipe.decimals
        if answers := _answers(typed, recipe.form):
            precision, is_large_enough = _precision(recipe, ask, answers)
            is_fair &= is_large_enough
        # `passing` has the names of the mistakes that would be marked right.
        part, passing = in_form(typed, recipe.form, precision, random)
        if answers and passing:
            is_fair &= answers.keeps_mistakes_wrong(precision, only=passing)
        catches &= not passing.intersection(kind.asks[ask].catches)
        follows = sources(kind, asks, name) if recipe.follow_through else ()
        unreduced = typed.answer if recipe.form == "number" else None
        parts[name] = replace(part, marks=marks, follows=follows, unreduced=unreduced).with_precision(precision)
    question = Question(kind.name, write_given(candidate.given), parts, **recipe.extras)
    return _Drawn(Variant(question, candidate.given, candidate.working, candidate.parts), catches, is_fair)


def _as_issued(recipe: Recipe, seed: int, issued: Mapping[str, Any]) -> Variant | None:
    """Return the variant on the data that were issued, if this seed could have drawn them.

    A corrected answer can change which data catch a mistake, but students have worked on these by now.
    """
    wanted = encode(issued)
    for candidate in islice(_candidates(recipe, seed), 2 * MAX_PASSED_OVER):
        if encode(write_given(candidate.given)) == wanted:
            with suppress(Undefined):
                return _drawn(recipe, candidate, seed).variant
    return None


def _first_fair(recipe: Recipe, seed: int, candidates: Iterable[Candidate]) -> Variant:
    """Return the variant of the first candidate in which every named mistake stays wrong.

    Some settings put a mistake nearer to the key than any sensible rounding can tell. Then, unless the ask is meant to
    catch that mistake, the first variant that was passed over is taken after all.
    """
    passed_over: list[Variant] = []
    for candidate in candidates:
        with suppress(Undefined):
            drawn = _drawn(recipe, candidate, seed)
            if drawn.catches and drawn.is_fair:
                return drawn.variant
            if drawn.catches:
                passed_over.append(drawn.variant)
        if len(passed_over) == MAX_PASSED_OVER:
            break
    if passed_over:
        return passed_over[0]
    stated = ", ".join(f"{name} = {value}" for name, value in recipe.settings.stated.items())
    raise NoData(
        f"no suitable data were found for {stated}. Bring these nearer to their defaults, or lower the difficulty."
    )


class Order(NamedTuple):
    """What one variant is drawn from."""

    recipe: Recipe
    seed: int
    issued: Mapping[str, Any] | None = None  # data that this seed gave before, which are kept where they can be


def _without_search(order: Order) -> Variant | None:
    """Return the variant whose data are already settled, because the recipe gives them or they have been issued."""
    recipe, seed, issued = order
    if recipe.given is not None:
        return _drawn(recipe, _stated_candidate(recipe), seed).variant
    return _as_issued(recipe, seed, issued) if issued else None


def draw_all(orders: Sequence[Order]) -> list[Variant]:
    """Return the variant for each order. Each depends on its own order alone, but many are quicker to draw together."""
    settled = list(map(_without_search, orders))
    searches = [order.recipe.search(order.seed) for order, variant in zip(orders, settled) if not variant]
    candidates = iter(candidates_of(searches))
    return [
        variant or _first_fair(order.recipe, order.seed, next(candidates)) for order, variant in zip(orders, settled)
    ]


def draw(recipe: Recipe, seed: int) -> Variant:
    """Return the variant of this seed: the first that suits the kind, and in which every named mistake stays wrong."""
    return draw_all([Order(recipe, seed)])[0]
