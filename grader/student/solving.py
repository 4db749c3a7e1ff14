"""`solve`: exact working for anybody's data."""

from collections.abc import Iterator, Mapping
from contextvars import copy_context
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from grader.kinds import Found, blamed_on, find_kind
from problems.drawing.parts import typed_part
from problems.errors import InputError, Missing, Rounded, Undefined, unknown
from problems.questions.given import has_decimals, read_given, write_given
from problems.questions.marking import DECIMALS
from problems.questions.question import Question
from templates import notation
from templates.media.terminal import terminal
from templates.passage import Passage, escaped
from templates.wording import SHOWN_PLACES, Wording

ROUNDED = "(rounded, since no readable closed form was found)"


@dataclass(frozen=True, eq=False, repr=False)
class Solution(Mapping[str, Any]):
    """A mapping from each ask that the data allow to its answer, in JSON's terms."""

    answers: dict[str, Any]
    undefined: dict[str, str]  # the other asks, with the reason
    wording: Wording
    in_decimals: bool = False
    rounded: dict[str, str] = field(default_factory=dict)  # the asks whose answers are floats, as they are printed

    def __getitem__(self, ask: str) -> Any:
        if ask in self.undefined:
            raise Missing(f'these data have no "{ask}", because {self.undefined[ask]}.')
        if ask not in self.answers:
            raise Missing(str(unknown("ask", str(ask), self.answers)))
        return self.answers[ask]

    def __getattr__(self, name: str) -> Any:
        raise Missing(f'a solution has no .{name}. Name an ask in square brackets, as in solution["{name}"].')

    def __iter__(self) -> Iterator[str]:
        return iter(self.answers)

    def __len__(self) -> int:
        return len(self.answers)

    def _passage(self) -> Passage:
        notation.in_decimals.set(self.in_decimals)
        wording = self.wording
        exact = wording.question.parts
        answers = [f"- **{escaped(ask)}:** {wording.answer(ask, self.in_decimals)[0]}" for ask in exact]
        answers += [f"- **{escaped(ask)}:** {shown} {ROUNDED}" for ask, shown in self.rounded.items()]
        absent = [f"- **{escaped(ask)}:** none, because {escaped(why)}." for ask, why in self.undefined.items()]
        rounded = [f"*The working is exact, and is shown to {SHOWN_PLACES} places.*"] * (
            self.in_decimals and bool(exact)
        )
        with blamed_on(wording.question.kind, wording.question.own):
            working = [*wording.situation(figure=False), *wording.solution()] if exact else []
        return [*working, "**Answers.**", "\n".join(answers + absent), *rounded]

    def passage(self) -> Passage:
        return copy_context().run(self._passage)

    def page(self) -> str:
        from templates.pages import render_page

        return render_page("solution", kind=self.wording.question.kind, passage=self.passage())

    def __repr__(self) -> str:
        return terminal(self.passage())

    def _repr_markdown_(self) -> str:
        from templates.media.markdown import markdown

        return markdown(self.passage())


def solution_of(found: Found, stated: Mapping[str, Any]) -> Solution:
    kind, parts, undefined, floats, rounded = found.kind, {}, {}, {}, {}
    with blamed_on(kind.name, found.source):
        data = read_given(kind.given, stated)
        working = kind.work(data)
        for name in kind.asks:
            try:
                parts[name] = typed_part(kind, name, data, working, None)
            except Rounded as answer:
                floats[name], rounded[name] = answer.value, answer.shown
            except Undefined as reason:
                undefined[name] = str(reason).rstrip(".")
    question = Question(kind.name, write_given(data), parts, own=bool(found.source))
    wording = Wording(question, DECIMALS, (data, working), found.script)
    answers = {name: part.answer for name, part in parts.items()} | floats
    return Solution(answers, undefined, wording, has_decimals(stated), rounded)


def solve(kind: str = "", given: Any = None, *extra: Any, **more: Any) -> Solution:
    """Work out every ask of a kind that the data allow. Give the data as a mapping or as keywords."""
    if not isinstance(kind, str) or not kind:
        raise InputError("name a kind first, in quotes, and then the data. `kmquiz kinds` lists them.")
    found = find_kind(kind, Path())
    names = found.kind.given.__struct_fields__
    if extra:
        raise InputError(f'name the data, as in solve("{kind}", {names[0]}=...). It takes: {", ".join(names)}.')
    stated = given if isinstance(given, Mapping) else {} if given is None else {names[0]: given}
    return solution_of(found, {**stated, **more})
