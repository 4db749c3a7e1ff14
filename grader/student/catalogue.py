"""Describe the kinds of question that can be set, for `kmquiz kinds` and the manual.

All of it comes from the kinds' own declarations (problems/kind.py): their asks, their settings, their givens (the data
that a question prints) and their named mistakes. `inspect` is msgspec's, which describes a declared field's type.
`Found` is a kind with its source and template, as grader/kinds.py finds it.
"""

import json
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec import inspect

from grader.kinds import Found, find_kind, own_names
from grader.student.coaching import fresh_from
from problems.kind import AnyKind
from problems.questions.stated import alternatives, fields_of, options_of
from problems.topics import ANY_WEEK, TOPICS, weeks_of
from templates.passage import Passage, Table, escaped
from templates.titles import kind_title


def description(declared: inspect.Type) -> str:
    """Return the words that `about(...)` gave a setting or a given, or ""."""
    members = declared.types if isinstance(declared, inspect.UnionType) else [declared]
    notes = (member.extra_json_schema or {} for member in members if isinstance(member, inspect.Metadata))
    return next((str(note.get("description", "")) for note in notes), "")


def _values(field: inspect.Field) -> str:
    """Return the values that a field may take, in Markdown, or "" if they cannot be listed."""
    first = alternatives(field.type)[0]
    if options := options_of(field.type):
        return ", ".join(f"`{json.dumps(option)}`" for option in options)
    if isinstance(first, inspect.IntType) and first.ge is not None and first.le is not None:
        return f"{first.ge} to {first.le}"
    return "`true`, `false`" if isinstance(first, inspect.BoolType) else ""


def _default(field: inspect.Field) -> str:
    """Return a field's default in Markdown, or "" if it has none or the kind settles it."""
    # A default of 0, "" or None means that the kind decides. False is a real default.
    stated = field.default is False or (field.default and not field.required)
    return f"`{json.dumps(field.default, default=str)}`" if stated else ""


def _givens(kind: AnyKind) -> Iterator[str]:
    """Yield each given's name, with whether it is optional and what it is."""
    for name, field in fields_of(kind.given).items():
        remarks = ["" if field.required else "optional", description(field.type) or _values(field)]
        yield f"`{name}`" + (f" ({': '.join(filter(None, remarks))})" if any(remarks) else "")


def _option(name: str, value: Any) -> str:
    """Return an option as a person would type it. A value that has only numbers loses their quotes."""
    text = value if isinstance(value, str) else json.dumps(value)
    numeric = not any(map(str.isalpha, text.replace("null", "")))
    return f"--{name.replace('_', '-')} " + shlex.quote(text.replace('"', "") if numeric else text)


def example_given(found: Found) -> dict[str, Any]:
    """Return the data of an easy question of this kind."""
    _, wording = fresh_from(found, ask=None, seed="example", stated={"difficulty": "easy"})
    given = wording.question.given
    return {name: value for name, value in msgspec.to_builtins(given).items() if value not in ((), [])}


def example_command(found: Found) -> str:
    """Return a `kmquiz solve` command that works for this kind."""
    stated = (_option(name, value) for name, value in example_given(found).items())
    return " ".join(["kmquiz solve", found.kind.name, *stated])


def reference(found: Found) -> Passage:
    """Return a passage that lists a kind's asks, settings, givens and mistakes."""
    kind = found.kind
    fields = fields_of(kind.settings)
    settings = [
        [f"`{name}`", _values(fields[name]), _default(fields[name]), description(fields[name].type)]
        for name in kind.setting_names
        if name != "difficulty"  # every kind has it
    ]
    passage: Passage = [kind.about] if kind.about else []
    passage.append(Table(["ask", "answer"], [[f"`{name}`", ask.about] for name, ask in kind.asks.items()]))
    if settings:
        passage.append(Table(["setting", "values", "default", "meaning"], settings))
    passage.append(f"Givens: {', '.join(_givens(kind))}.")
    if kind.mistake_names:
        passage.append(f"Mistakes: {', '.join(f'`{name}`' for name in kind.mistake_names)}.")
    return passage


def described(found: Found) -> Passage:
    """Return all that `kmquiz kinds KIND` shows: the reference, and an example with its answer."""
    _, wording = fresh_from(found, ask=None, seed="example", stated={"difficulty": "easy"})
    # A practice question's one part is named "answer".
    example = [*wording.situation(figure=False), *wording.prompt("answer"), f"Answer: {wording.answer('answer')[0]}"]
    remark = "The first ask is the default. Every kind also takes `difficulty`: easy, medium or hard."
    heading = f"**{escaped(found.kind.name)}**: {escaped(kind_title(found.kind.name))}"
    return [heading, *reference(found), remark, "**An example.**", *example]


def listing(folder: Path, weeks: str | None = None) -> Iterator[str]:
    """Yield the lines of `kmquiz kinds`: each week's kinds, and then the own kinds in the folder."""
    groups = {f"Week {week}: {TOPICS[week].title}": TOPICS[week].kinds.split() for week in weeks_of(weeks or "1-12")}
    groups |= {"Any week": list(ANY_WEEK), "Your own": own_names(folder)}
    for heading, names in groups.items():
        if names:
            yield heading
        for kind in (find_kind(name, folder).kind for name in names):
            yield f"  {kind.name:<19}{kind_title(kind.name)}"
            if kind.about:
                yield f"{'':21}{kind.about}"
            yield f"{'':21}asks: {', '.join(kind.asks)}"
            if coded := [name for name, ask in kind.asks.items() if ask.code]:
                yield f"{'':21}as code: {', '.join(coded)}"
            yield f"{'':21}settings: {', '.join(kind.setting_names)}"
    yield "\nFor one kind's settings, givens, mistakes and an example, run: kmquiz kinds KIND"
