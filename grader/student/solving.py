"""`solve`: exact working for anybody's data."""

import json
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

from grader.store.tables import MAX_BYTES, as_text
from problems.errors import InputError, Undefined
from problems.parsing import dialects
from problems.parsing.evaluate import evaluate
from problems.parsing.plain.tidy import tidy
from problems.parsing.values import Num, Seq, Unreadable, Value
from problems.questions.given import read_given, write_given
from problems.questions.marking import DECIMALS
from problems.questions.question import Part, Question
from problems.topics import kind_named
from templates.media.terminal import terminal
from templates.passage import Passage, escaped
from templates.wording import Wording

_LISTS = ("labels", "chosen", "sequence", "pair", "point")
_LISTS_OF_LISTS = ("points", "centroids", "candidates")


@dataclass(frozen=True, eq=False, repr=False)
class Solution(Mapping[str, Any]):
    """A mapping from each ask that the data allow to its answer, in JSON's terms."""

    answers: dict[str, Any]
    undefined: dict[str, str]  # the other asks, with the reason
    wording: Wording

    def __getitem__(self, ask: str) -> Any:
        return self.answers[ask]

    def __iter__(self) -> Iterator[str]:
        return iter(self.answers)

    def __len__(self) -> int:
        return len(self.answers)

    def passage(self) -> Passage:
        answers = [f"- **{escaped(ask)}:** {self.wording.answer(ask)[0]}" for ask in self.answers]
        absent = [f"- **{escaped(ask)}:** none, because {escaped(why)}." for ask, why in self.undefined.items()]
        return [
            *self.wording.situation(figure=False),
            *self.wording.solution(),
            "**Answers.**",
            "\n".join(answers + absent),
        ]

    def page(self) -> str:
        from templates.pages import render_page

        return render_page("solution", kind=self.wording.question.kind, passage=self.passage())

    def __repr__(self) -> str:
        return terminal(self.passage())

    def _repr_markdown_(self) -> str:
        from templates.media.markdown import markdown

        return markdown(self.passage())


def solve(kind: str, given: Mapping[str, Any] | None = None, **more: Any) -> Solution:
    """Work out every ask of a kind that the data allow. Give the data as a mapping or as keywords."""
    chosen = kind_named(kind)
    data = read_given(chosen.given, {**(given or {}), **more})
    working = chosen.work(data)
    parts, undefined = {}, {}
    for name, ask in chosen.asks.items():
        try:
            answer, answer_type = ask.answer(data, working), ask.type(data)
            parts[name] = Part(name, "1", answer_type, answer=answer_type.dump(answer))
        except Undefined as reason:
            undefined[name] = str(reason)
    wording = Wording(Question(kind, write_given(data), parts), DECIMALS, (data, working))
    return Solution({name: part.answer for name, part in parts.items()}, undefined, wording)


def given_in(path: Path) -> dict[str, Any]:
    """A JSON or TOML file of givens. Decimals stay exact."""
    text = (as_text(path.read_bytes()) if path.stat().st_size <= MAX_BYTES else None) or ""
    try:
        data = (json.loads if text.lstrip().startswith(("{", "[[", "[\n")) else tomllib.loads)(
            text, parse_float=Decimal
        )
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is neither JSON nor TOML: {error}.") from None
    if not isinstance(data, dict) or not data:
        raise InputError(f'{path} must name its data, as in {{"points": [[1, 2], [3, 4]], "labels": [1, 2]}}.')
    return data["given"] if isinstance(data.get("given"), dict) else data


def _stored(value: Value) -> Any:
    if isinstance(value, Seq):
        return [_stored(item) for item in value.items]
    if isinstance(value, Num):
        return value.value.numerator if value.value.denominator == 1 else str(value.value)
    if value is None:
        return None
    raise Unreadable("it is not made of numbers")


def given_as_typed(name: str, text: str) -> Any:
    """An option such as --points "(1, 2) (3, 4)", read with the grammar of answers."""
    faults = []
    try:
        # In "1,2 3,4" the spaces part the points.
        plain = tidy(text)
        spaced = re.sub(r"(?<=[0-9]) +(?=[-0-9])", ";", plain) if "," in plain and name in _LISTS_OF_LISTS else plain
        for spelling in dialects.spaced(spaced):
            try:
                value = _stored(evaluate(spelling))
            except Unreadable as fault:
                faults.append(fault)
                continue
            if name in _LISTS_OF_LISTS and re.fullmatch(r"\([^()]*\)", plain):
                return [value]
            return value if isinstance(value, list) or name not in _LISTS + _LISTS_OF_LISTS else [value]
    except Unreadable as fault:
        faults.append(fault)
    raise InputError(f"--{name} cannot be read: {faults[0]}.")
