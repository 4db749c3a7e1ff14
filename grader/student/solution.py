"""What `solve` returns: each ask's answer, which shows with its working."""

from collections.abc import Iterator, Mapping
from contextvars import copy_context
from dataclasses import dataclass, field
from typing import Any

from grader.kinds import blamed_on
from problems.errors import Missing, unknown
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
    notes: tuple[str, ...] = ()  # how the data were taken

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
        parts = wording.question.parts
        shown = [ask for ask in parts if ask not in self.rounded]
        answers = [f"- **{escaped(ask)}:** {wording.answer(ask, self.in_decimals)[0]}" for ask in shown]
        answers += [f"- **{escaped(ask)}:** {value} {ROUNDED}" for ask, value in self.rounded.items()]
        absent = [f"- **{escaped(ask)}:** none, because {escaped(why)}." for ask, why in self.undefined.items()]
        rounded = [f"*The working is exact, and is shown to {SHOWN_PLACES} places.*"] * (
            self.in_decimals and bool(parts)
        )
        with blamed_on(wording.question.kind, wording.question.own):
            working = [*wording.situation(figure=False), *wording.solution()] if parts else []
        return [*map(escaped, self.notes), *working, "**Answers.**", "\n".join(answers + absent), *rounded]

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
