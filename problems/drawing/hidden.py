"""Make a question's code form, in which the student writes a function that is then called on hidden data.

`in_code_form` draws one visible example and a dozen hidden variants, each with its exact answer. Data are used only if
the kind's model solution, which works in floats, gets that answer. More variants are then added to fail any mutant of
the model that would otherwise pass (see mutants.py).

A kind is a sort of question, an ask is one thing that it can ask for, and its givens are the data that it prints. A
recipe is a kind with the instructor's settings. The typed form is the usual one, in which the student types a value.
"""

import inspect
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from random import Random
from typing import Any

import msgspec

from problems.answers import AnswerType, exact
from problems.drawing.model_solutions import arguments_of, model_source
from problems.drawing.mutants import Mutant, changed_sources, fixed_parameters, ties_by_label
from problems.drawing.variant import Recipe, Variant, draw, seed_of
from problems.errors import InputError, Undefined
from problems.questions import wire
from problems.questions.code import PLACES, Call, Function
from problems.questions.given import read_given
from problems.questions.question import Part
from problems.questions.stated import settings_of

HIDDEN, FEWEST_HIDDEN = 12, 6  # the hidden calls that are wanted, and those that will do
MOST_SEARCHED = 300  # further variants, for one on which a mutant fails
MOST_DRAWS = 400
LEVELS = ("easy", "medium", "hard")
GIVEN = "given."  # before a name in VARIED that is a given's, and not a setting's


def _model(recipe: Recipe, part: Part) -> Callable[..., Any]:
    """Return the model solution of the part's ask, which `in_code_form` has checked that it has."""
    model = recipe.kind.asks[part.ask].code
    assert model
    return model


def _is_sound(recipe: Recipe, part: Part, variant: Variant) -> bool:
    """Return whether floats can be trusted with these data.

    An answer such as a label comes from comparing numbers, which a float's tiny error could tip. So unless the answer
    is one that students round, its data must be exact as floats. Each ask may add a test of its own, `floats`.
    """
    values = [getattr(variant.given, name) for name in inspect.signature(_model(recipe, part)).parameters]
    numbers = [number for number in exact.numbers_in(values) if hasattr(number, "is_number")]  # SymPy's
    is_exact_enough = part.type.rounds or exact.are_floats(numbers)
    return bool(is_exact_enough and recipe.kind.asks[part.ask].floats(variant.given, variant.working))


def _gives_the_key(function: Callable[..., Any], arguments: Mapping[str, Any], part: Part) -> bool:
    """Return whether the function, called with these arguments, returns the part's right answer."""
    with warnings.catch_warnings(action="ignore"):
        returned = function(**arguments)
    asked: AnswerType = part.type
    # The result is turned into text and read, just as the result of a student's function is.
    value = asked.read(wire.as_text(wire.packed(returned))).value
    return value is not None and asked.accepts(asked.load(part.answer), value, PLACES)


def model_agrees(recipe: Recipe, part: Part, variant: Variant) -> bool:
    """Return whether the kind's model solution gives this part's key on the variant's data."""
    model = _model(recipe, part)
    try:
        return _gives_the_key(model, arguments_of(model, variant.given), part)
    except Exception:
        if recipe.extras.get("own"):  # the kind is an instructor's own, so they should see the error
            raise
        return False  # a setting has left out a given that the model needs


def _varied(recipe: Recipe) -> dict[str, Sequence[Any]]:
    """Return the values that hidden data take in turn, from the table VARIED in each model's own file.

    An example is `VARIED = {boosted_weights: {"first_round": (True, False)}}`, where the key is a model solution.
    The value `...` leaves a setting or a given as it would have been.
    """
    varied: dict[str, Sequence[Any]] = {"difficulty": LEVELS}
    for model in (recipe.kind.asks[ask].code for ask in recipe.settings.asks):
        varied |= getattr(model, "__globals__", {}).get("VARIED", {}).get(model, {})
    return varied


def _in_turn(values: Sequence[Any], random: Random) -> Iterator[Any]:
    """Yield every value before any comes again, in a new order each round."""
    while True:
        yield from random.sample(values, len(values))


def _typed_variant(recipe: Recipe, seed: int) -> Variant:
    return draw(replace(recipe, form="typed", follow_through=False), seed)


def _varied_variant(recipe: Recipe, seed: int, chosen: Mapping[str, Any]) -> Variant:
    """Return a variant with these settings, in which the chosen givens then take the place of those drawn."""
    settings = {name: value for name, value in chosen.items() if not name.startswith(GIVEN)}
    recipe = replace(recipe, settings=settings_of(recipe.kind, recipe.settings.asks, settings), given=None)
    variant = _typed_variant(recipe, seed)
    givens = {name.removeprefix(GIVEN): value for name, value in chosen.items() if name not in settings}
    if not givens:
        return variant
    return _typed_variant(replace(recipe, given=read_given(recipe.kind.given, variant.question.given | givens)), seed)


def _is_sound_in_every_part(recipe: Recipe, variant: Variant) -> bool:
    return all(_is_sound(recipe, part, variant) for part in variant.question.parts.values())


def _examples(recipe: Recipe, seed: int) -> Iterator[Variant]:
    """Yield typed variants of the question as it is set, on which floats can be trusted.

    A recipe that states its own data has only the one variant.
    """
    for number in range(MOST_DRAWS if recipe.given is None else 1):
        variant = _typed_variant(recipe, seed_of(str(seed), str(number)))
        if _is_sound_in_every_part(recipe, variant):
            yield variant


def varied_variants(recipe: Recipe, seed: int, stated: Mapping[str, Any]) -> Iterator[Variant]:
    """Yield typed variants on which floats can be trusted, at every difficulty and with all that the task varies."""
    random = Random(seed)
    turns = {name: _in_turn(values, random) for name, values in _varied(recipe).items()}
    impossible = []
    for number in range(MOST_DRAWS):
        drawn = {name: next(values) for name, values in turns.items()}
        chosen = {**stated, **{name: value for name, value in drawn.items() if value is not ...}}
        if chosen in impossible:
            continue
        try:
            variant = _varied_variant(recipe, seed_of(str(seed), "hidden", str(number)), chosen)
        except (InputError, Undefined):  # not every choice goes with every other, or with the stated sizes
            # Settings that failed will fail again. A chosen given may yet suit other drawn data.
            if not any(name.startswith(GIVEN) for name in chosen):
                impossible.append(chosen)
            continue
        if _is_sound_in_every_part(recipe, variant):
            yield variant


def _usable(recipe: Recipe, variants: Iterator[Variant]) -> Iterator[Variant]:
    """Yield those variants that are new, and on which the model solution gives the key in every part."""
    seen = set()
    for variant in variants:
        data = msgspec.json.encode(variant.question.given)
        if data not in seen and all(model_agrees(recipe, part, variant) for part in variant.question.parts.values()):
            seen.add(data)
            yield variant


def _fails(mutant: Mutant, recipe: Recipe, name: str, variant: Variant) -> bool:
    """Return whether the mutant gives a wrong answer, or raises, on this variant."""
    part = variant.question.parts[name]
    with suppress(Exception):
        return not _gives_the_key(mutant.function, arguments_of(_model(recipe, part), variant.given), part)
    return True


def _failing_more_mutants(recipe: Recipe, chosen: list[Variant], others: Iterator[Variant]) -> list[Variant]:
    """Return those of the other variants that fail a mutant of a model which the chosen ones let through."""
    passing = []
    for name, part in chosen[0].question.parts.items():
        model = _model(recipe, part)
        calls = [arguments_of(model, variant.given) for variant in chosen]
        source = model_source(model, name)
        for mutant in (*fixed_parameters(model, calls), *changed_sources(source, name), *ties_by_label(model, source)):
            if not any(_fails(mutant, recipe, name, variant) for variant in chosen):
                passing.append((name, mutant))
    telling = []
    while passing and (variant := next(others, None)):
        still = [(name, mutant) for name, mutant in passing if not _fails(mutant, recipe, name, variant)]
        if len(still) < len(passing):
            telling.append(variant)
        passing = still
    return telling


def _numbered(part: Part) -> Iterator[tuple[tuple[str, int], Any]]:
    """Yield each mistaken answer under its name and a number, since one mistake may be made in several ways."""
    seen = Counter[str]()
    for name, stored in part.mistakes:
        seen[name] += 1
        yield (name, seen[name]), stored


def _code_part(recipe: Recipe, name: str, variants: list[Variant]) -> Part:
    """Return a part in the code form, with one call for each variant. The first is the visible example."""
    parts = [variant.question.parts[name] for variant in variants]
    model = _model(recipe, parts[0])
    calls = tuple(
        Call({keyword: wire.packed(value) for keyword, value in arguments_of(model, variant.given).items()}, part.type)
        for variant, part in zip(variants, parts)
    )
    mistaken_answers = [dict(_numbered(part)) for part in parts]
    ways = dict.fromkeys(way for wrong in mistaken_answers for way in wrong)
    # A function that makes a mistake still returns the right answer on data where that mistake does not show.
    mistakes = tuple(
        (mistake, [wrong.get((mistake, number), part.answer) for wrong, part in zip(mistaken_answers, parts)])
        for mistake, number in ways
    )
    starter = f"import numpy as np\n\n\ndef {name}({', '.join(calls[0].arguments)}):\n    ..."
    function = Function(name, starter, model_source(model, name), inspect.getdoc(model) or "", calls, parts[0].answer)
    answer = [part.answer for part in parts]
    return msgspec.structs.replace(parts[0], form="code", answer=answer, text="", mistakes=mistakes, code=function)


def _blame_a_setting(recipe: Recipe, seed: int, stated: Mapping[str, Any]) -> None:
    """Refuse a setting without which there would be an example, such as one that leaves out what the function takes."""
    for name in stated:
        rest = {key: value for key, value in stated.items() if key != name}
        try:
            without = replace(recipe, settings=settings_of(recipe.kind, recipe.settings.asks, rest))
            is_to_blame = any(_usable(without, islice(_examples(without, seed), HIDDEN)))
        except InputError:
            continue
        reason = 'the function of form = "code" cannot take the data that it gives'
        recipe.settings.require(not is_to_blame, name, reason)  # this raises unless its condition holds


def in_code_form(recipe: Recipe, seed: int, stated: Mapping[str, Any]) -> tuple[Variant, dict[str, Part]]:
    """Return the example, as a typed variant, and the parts in code that replace its own. `stated` has the settings."""
    offered = [name for name, ask in recipe.kind.asks.items() if ask.code]
    for ask in recipe.settings.asks:
        if ask not in offered:
            others = f"These asks have it: {', '.join(offered)}." if offered else "No ask of this kind has it."
            raise InputError(f'form = "code" is not offered for the ask "{ask}" of {recipe.kind.name}. {others}')
    example = list(islice(_usable(recipe, _examples(recipe, seed)), 1))
    if not example and recipe.given is None:
        _blame_a_setting(recipe, seed, stated)
    varied = _usable(recipe, varied_variants(recipe, seed, stated))
    hidden = list(islice(varied, HIDDEN)) if example else []
    if len(hidden) < FEWEST_HIDDEN:
        data = "these settings give too few" if recipe.given is None or example else "the given data are not"
        raise InputError(
            f'form = "code" needs data that its function can take and that floats get right, and {data} such. '
            "Leave more to the defaults, or choose another form."
        )
    hidden += _failing_more_mutants(recipe, example + hidden, islice(varied, MOST_SEARCHED))
    return example[0], {name: _code_part(recipe, name, example + hidden) for name in recipe.asks}
