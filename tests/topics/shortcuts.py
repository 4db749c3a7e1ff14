"""Ways to answer without understanding, and the share of a class that each one pays.

A shortcut is a lazy strategy or a named mistake. It is compared with chance, which is the better of a blind pick among
the options and the same shortcut worked on a classmate's data.

A topic's oracle.py may have `EXCUSED`, which maps (kind, ask, shortcut) to the reason why that shortcut must pay.
It may also have `UNPRINTED`, which maps a kind to the givens whose numbers a student never sees.
"""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from itertools import combinations
from math import dist, sqrt
from typing import NamedTuple

from problems.answers import Number, exact, rounding
from problems.drawing.parts import spoilt_workings, typed_part
from problems.drawing.variant import draw
from problems.errors import InputError, Undefined
from problems.questions.given import read_given
from problems.questions.marking import mark_question
from problems.topics import KINDS, kind_named
from tests.topics.looks import looks_of
from tests.topics.promises import recipe

MARGIN = 0.15  # how far above chance a shortcut may pay, apart from sampling noise


class Attempt(NamedTuple):
    shortcut: str
    text: str
    changes_nothing: bool = False  # a mistake, or a given that is left out, gives exactly the key


class Outcome(NamedTuple):
    ask: str
    shortcut: str
    paid: float
    allowed: float


def from_oracle(kind, table):
    return getattr(import_module(f"tests.topics.{KINDS[kind]}.oracle"), table, {}) if KINDS[kind] else {}


def last_part(question):
    return list(question.parts.values())[-1]


def worked_attempt(made, part, shortcut, stored):
    """Return the attempt of a student who reaches this value and rounds it as the prompt says."""
    value = part.type.load(stored)
    is_the_key = value == part.type.load(part.answer)
    if part.type.rounds:
        value = exact.map_numbers(lambda number: rounding.rounded(number, part.precision(made.decimals)), value)
    return Attempt(shortcut, part.type.typed(value), is_the_key)


def named_mistakes(made, variant):
    """Yield an attempt for each mistake that can be made, including those that the key would not tell from right."""
    part = last_part(variant.question)
    spoilt = spoilt_workings(made.kind, variant.given, variant.working)
    for name, stored in typed_part(made.kind, part.ask, variant.given, variant.working, spoilt).mistakes:
        yield worked_attempt(made, part, f"make the mistake {name}", stored)


def givens_ignored(made, variant):
    """Yield an attempt for each optional given, worked as if that given were not there."""
    part, stated = last_part(variant.question), variant.question.given
    for ignored in stated:
        with suppress(InputError, Undefined):
            rest = read_given(made.kind.given, {name: value for name, value in stated.items() if name != ignored})
            stored = typed_part(made.kind, part.ask, rest, made.kind.work(rest), None).answer
            yield worked_attempt(made, part, f"ignore {ignored}", stored)


def by_rank(measure, sizes, texts):
    """Yield an attempt for each place in the order of size: the smallest, the largest and those in the middle."""
    for rank, (_, text) in enumerate(sorted(zip(sizes, texts)), 1):
        yield Attempt(f"take rank {rank} by {measure}", text)


def is_numbers(value):
    return isinstance(value, tuple) and bool(value) and all(hasattr(entry, "denominator") for entry in value)


def numbered_picks(made, variant):
    """Yield the picks by place, size or nearness, where the answer is the number of one of a few candidates."""
    answer_type = last_part(variant.question).type
    if not isinstance(answer_type, Number) or not answer_type.most:
        return
    numbers = [str(number) for number in range(1, answer_type.most + 1)]
    yield from by_rank("number", range(len(numbers)), numbers)
    unprinted = from_oracle(made.kind.name, "UNPRINTED").get(made.kind.name, ())
    givens = {name: getattr(variant.given, name) for name in variant.question.given if name not in unprinted}
    lists = {name: value for name, value in givens.items() if is_numbers(value)}
    for name, candidates in givens.items():
        if not isinstance(candidates, tuple) or len(candidates) != len(numbers):
            continue
        if is_numbers(candidates):
            yield from by_rank(name, candidates, numbers)
        elif all(map(is_numbers, candidates)) and len(set(map(len, candidates))) == 1:
            for place_name, place in {"the origin": [0] * len(candidates[0]), **lists}.items():
                if len(place) == len(candidates[0]):
                    distances = [dist(candidate, place) for candidate in candidates]
                    yield from by_rank(f"distance of {name} from {place_name}", distances, numbers)


def earlier_part_repeated(made, variant):
    earlier, _ = variant.question.parts.values()
    yield Attempt(f"repeat {earlier.ask}", earlier.text)


def is_paid(made, question, text):
    """Return whether this text earns full marks for the last part, with any other part left blank."""
    *_, last = question.parts
    readings = {name: part.asked.read(text if name == last else "") for name, part in question.parts.items()}
    return mark_question(question, readings, made.decimals, lambda _: made.kind)[last].verdict == "right"


def blind_chance(part):
    if part.form == "choice":
        return 1 / len(part.options)
    return 1 / part.type.most if isinstance(part.type, Number) and part.type.most else 0


def most_allowed(chance, count):
    limit = min(chance + MARGIN, 1)
    noise = 2 * sqrt(limit * (1 - limit) / count)
    return limit + noise


def outcomes(made, strategies, count):
    """Yield what each shortcut of these strategies earns for the last part, in a class of `count` students."""
    variants = [draw(made, seed) for seed in range(count)]
    paid, paid_by_chance, with_a_bearing = Counter(), Counter(), set()
    for variant, classmate in zip(variants, [*variants[1:], variants[0]]):
        attempts = [attempt for strategy in strategies for attempt in strategy(made, variant)]
        paid.update({attempt.shortcut for attempt in attempts if is_paid(made, variant.question, attempt.text)})
        paid_by_chance.update(
            attempt.shortcut for attempt in attempts if is_paid(made, classmate.question, attempt.text)
        )
        # What changes nobody's answer has no bearing on this ask, as a tie rule has none where there is no tie.
        with_a_bearing.update(attempt.shortcut for attempt in attempts if not attempt.changes_nothing)
    blind = sum(blind_chance(last_part(variant.question)) for variant in variants) / count
    for shortcut in sorted(with_a_bearing):
        chance = max(blind, paid_by_chance[shortcut] / count)
        yield Outcome(made.settings.asks[-1], shortcut, paid[shortcut] / count, most_allowed(chance, count))


def option_outcomes(made, count):
    """Yield what each pick by looks earns in the choice form. Among options that look alike, a student guesses."""
    parts = [last_part(draw(replace(made, form="choice"), seed).question) for seed in range(count)]
    paid = Counter()
    for part in parts:
        for look, sizes in looks_of(part).items():
            keys_size = sizes[part.asked.letters.index(part.answer)]
            ranks = [rank for rank, size in enumerate(sorted(sizes), 1) if size == keys_size]
            paid.update({f"take rank {rank} by the options' {look}": 1 / len(ranks) for rank in ranks})
    allowed = most_allowed(sum(map(blind_chance, parts)) / count, count)
    for shortcut in sorted(paid):
        yield Outcome(made.settings.asks[-1], shortcut, paid[shortcut] / count, allowed)


def all_outcomes(name, level, count):
    asks = kind_named(name).asks
    for ask in asks:
        typed = recipe(name, [ask], difficulty=level)
        yield from outcomes(typed, [named_mistakes, givens_ignored, numbered_picks], count)
    for pair in combinations(asks, 2):
        try:
            both = recipe(name, pair, difficulty=level)
            earlier, later = draw(both, 0).question.parts.values()
        except InputError:  # these two cannot be set together
            continue
        if later.asked.read(earlier.text).state == "read":
            yield from outcomes(both, [earlier_part_repeated], count)


def all_option_outcomes(name, level, count):
    for ask in kind_named(name).asks:
        made = recipe(name, [ask], difficulty=level)
        answer_type = last_part(draw(made, 0).question).type
        if not (isinstance(answer_type, Number) and answer_type.most):  # `numbered_picks` tries those
            yield from option_outcomes(made, count)


def overpaid(name, level, count, measure=all_outcomes):
    """Return the shortcuts that pay much more than chance, for one kind at one difficulty."""
    excused = from_oracle(name, "EXCUSED")
    return [
        outcome
        for outcome in measure(name, level, count)
        if outcome.paid > outcome.allowed and (name, outcome.ask, outcome.shortcut) not in excused
    ]
