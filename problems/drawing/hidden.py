"""The code form: a visible example, hidden data with their exact answers, and a model solution."""

import ast
import inspect
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from textwrap import dedent
from types import CodeType
from typing import Any

import msgspec
import numpy as np

from problems.answers import exact
from problems.drawing.variant import Recipe, Variant, draw, seed_of
from problems.errors import InputError
from problems.questions import wire
from problems.questions.code import PLACES, Call, Function
from problems.questions.question import Part
from problems.questions.stated import settings_of

HIDDEN = 12  # calls
MOST_DRAWS = 300
LEVELS = ("easy", "medium", "hard")


def _argument(value: Any) -> Any:
    """A given as NumPy holds it. Labels and counts are whole numbers, and all other numbers are floats."""
    if isinstance(value, msgspec.Struct):
        return {name: _argument(each) for name, each in msgspec.structs.asdict(value).items()}
    if not isinstance(value, tuple | list):
        return value if value is None or isinstance(value, int | str) else float(value)
    items = [_argument(item) for item in value]
    shapes = {
        np.shape(item) if isinstance(item, np.ndarray | int | float) else None for item in items if item is not None
    }
    if len(shapes) != 1 or (shape := shapes.pop()) is None:
        return items
    return np.array([np.full(shape, np.nan) if item is None else item for item in items])


def arguments_of(model: Callable[..., Any], given: Any) -> dict[str, Any]:
    """A given's `may_be_classes` names its fields that may hold either classes or any numbers."""
    found = {name: _argument(getattr(given, name)) for name in inspect.signature(model).parameters}
    whole = (name for name in getattr(given, "may_be_classes", ()) if name in found and not (found[name] % 1).any())
    return found | {name: found[name].astype(int) for name in whole}


def _names(code: CodeType) -> list[str]:
    return [
        *code.co_names,
        *(name for inner in code.co_consts if isinstance(inner, CodeType) for name in _names(inner)),
    ]


def _helpers(function: Callable[..., Any], found: dict[str, Callable[..., Any]]) -> None:
    for used in map(function.__globals__.get, _names(function.__code__)):
        if inspect.isfunction(used) and used.__module__ == function.__module__ and used.__name__ not in found:
            found[used.__name__] = used
            _helpers(used, found)


def _source(function: Callable[..., Any], with_docstring: bool) -> str:
    text = dedent(inspect.getsource(function))
    lines, first = text.splitlines(), ast.parse(text).body[0].body[0]  # type: ignore[attr-defined]
    if function.__doc__ and not with_docstring:
        del lines[first.lineno - 1 : first.end_lineno]
    return "\n".join(lines)


def model_source(model: Callable[..., Any], name: str) -> str:
    """The model under the part's name, below the helpers that it uses."""
    helpers: dict[str, Callable[..., Any]] = {}
    _helpers(model, helpers)
    # A docstring of several lines is the task of another ask.
    sources = [_source(each, "\n" not in (each.__doc__ or "")) for each in reversed(helpers.values())]
    renamed = _source(model, False).replace(f"def {model.__name__}(", f"def {name}(", 1)
    return "\n\n\n".join(["import numpy as np", *sources, renamed])


def _is_sound(recipe: Recipe, part: Part, variant: Variant) -> bool:
    """Can floats be trusted with these data? An answer that is not rounded turns on exact comparisons."""
    ask = recipe.kind.asks[part.ask]
    assert ask.code
    values = [getattr(variant.given, name) for name in inspect.signature(ask.code).parameters]
    numbers = [each for each in exact.numbers_in(values) if hasattr(each, "is_number")]
    return bool((part.type.rounds or exact.are_floats(numbers)) and ask.floats(variant.given, variant.working))


def model_agrees(recipe: Recipe, part: Part, variant: Variant) -> bool:
    model = recipe.kind.asks[part.ask].code
    assert model
    try:
        with np.errstate(all="ignore"):
            returned = model(**arguments_of(model, variant.given))
    except Exception:
        if recipe.extras.get("own"):  # its author is told of the line
            raise
        return False  # a setting has left out a given that the model needs
    value = part.type.read(wire.as_text(wire.packed(returned))).value
    asked: Any = part.type
    return value is not None and bool(asked.accepts(asked.load(part.answer), value, PLACES))


def sound_variants(
    recipe: Recipe, seed: int, stated: Mapping[str, Any], levels: tuple[str, ...] = ()
) -> Iterator[Variant]:
    """Typed variants on which floats can be trusted: of the question as it is set, or of each level in turn."""
    recipes = [] if levels else [recipe]
    for level in levels:
        with suppress(InputError):  # the stated sizes may not allow every level
            settings = settings_of(recipe.kind, recipe.settings.asks, {**stated, "difficulty": level})
            recipes.append(replace(recipe, settings=settings, given=None))
    for number in range(MOST_DRAWS if levels or recipe.given is None else 1):
        if not recipes:
            return
        each = recipes[number % len(recipes)]
        try:
            variant = draw(replace(each, form="typed", follow_through=False), seed_of(str(seed), *levels, str(number)))
        except InputError:
            if not levels:
                raise
            recipes.remove(each)
            continue
        if all(_is_sound(recipe, part, variant) for part in variant.question.parts.values()):
            yield variant


def _usable(recipe: Recipe, variants: Iterator[Variant]) -> Iterator[Variant]:
    seen = set()
    for variant in variants:
        data = msgspec.json.encode(variant.question.given)
        if data not in seen and all(model_agrees(recipe, part, variant) for part in variant.question.parts.values()):
            seen.add(data)
            yield variant


def _numbered(part: Part) -> Iterator[tuple[tuple[str, int], Any]]:
    """One mistake may be made in several ways."""
    seen = Counter[str]()
    for name, stored in part.mistakes:
        seen[name] += 1
        yield (name, seen[name]), stored


def _code_part(recipe: Recipe, name: str, variants: list[Variant]) -> Part:
    parts = [variant.question.parts[name] for variant in variants]
    model = recipe.kind.asks[parts[0].ask].code
    assert model
    calls = tuple(
        Call({keyword: wire.packed(value) for keyword, value in arguments_of(model, variant.given).items()}, part.type)
        for variant, part in zip(variants, parts)
    )
    made = [dict(_numbered(part)) for part in parts]
    mistakes = tuple(
        (way[0], [wrong.get(way, part.answer) for wrong, part in zip(made, parts)])
        for way in dict.fromkeys(way for wrong in made for way in wrong)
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
            works = any(_usable(without, islice(sound_variants(without, seed, rest), HIDDEN)))
        except InputError:
            continue
        recipe.settings.require(not works, name, 'the function of form = "code" cannot take the data that it gives')


def in_code_form(recipe: Recipe, seed: int, stated: Mapping[str, Any]) -> tuple[Variant, dict[str, Part]]:
    """The example, as a typed variant, and the parts that take the place of its own. `stated` has the settings."""
    offered = [name for name, ask in recipe.kind.asks.items() if ask.code]
    for ask in recipe.settings.asks:
        if ask not in offered:
            others = f"These asks have it: {', '.join(offered)}." if offered else "No ask of this kind has it."
            raise InputError(f'form = "code" is not offered for the ask "{ask}" of {recipe.kind.name}. {others}')
    example = list(islice(_usable(recipe, sound_variants(recipe, seed, stated)), 1))
    if not example and recipe.given is None:
        _blame_a_setting(recipe, seed, stated)
    hidden = list(islice(_usable(recipe, sound_variants(recipe, seed, stated, LEVELS)), HIDDEN)) if example else []
    if len(hidden) < HIDDEN // 2:
        data = "these settings give too few" if recipe.given is None or example else "the given data are not"
        raise InputError(
            f'form = "code" needs data that its function can take and that floats get right, and {data} such. '
            "Leave more to the defaults, or choose another form."
        )
    return example[0], {name: _code_part(recipe, name, example + hidden) for name in recipe.asks}
