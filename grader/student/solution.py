"""The `Solution` that `solve` returns: a mapping of answers, which shows itself with its working.

An ask is one thing that a kind of question can ask for, so `solution["centroids"]` is the answer to that ask. In a
terminal or a notebook the whole solution is shown as a passage: a list of paragraphs, tables and figures, which the
kind's template words. solving.py makes the solution.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from contextvars import copy_context
from dataclasses import dataclass, field
from typing import Any

from grader.kinds import blamed_on
from problems.answers.rounding import SHOWN_PLACES
from problems.errors import Missing, unknown
from templates import notation
from templates.figures.scene import Scene
from templates.media.terminal import terminal
from templates.passage import Passage, escaped
from templates.titles import ask_title, given_title, in_words, kind_title
from templates.wording import Wording

# A name in quotes or backticks, such as "points".
_QUOTED_NAME = re.compile(r'["`](\w+)["`]')


def with_titles(kind: str, givens: Collection[str], message: str) -> str:
    """Return a message with a title in place of each given that it names in quotes, or that it starts with."""

    def titled(name: re.Match[str]) -> str:
        return f"“{given_title(kind, name[1])}”" if name[1] in givens else name[0]

    return re.sub(r"^(\w+)\b", titled, _QUOTED_NAME.sub(titled, message))


@dataclass(frozen=True, eq=False, repr=False)
class Solution(Mapping[str, Any]):
    """A mapping from each ask that the data allow to its answer, in JSON's terms."""

    answers: dict[str, Any]
    undefined: dict[str, str]  # the other asks, with the reason
    wording: Wording
    in_decimals: bool = False  # whether numbers are shown as decimals, because the data were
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

    def _working(self) -> Passage:
        """Return the situation and the worked solution, without showing one figure twice."""
        wording = self.wording
        if not wording.question.parts:
            return []
        # An own kind's fault is reported with its file and line.
        with blamed_on(wording.question.kind, wording.question.own):
            situation, solution = wording.situation(), wording.solution()
        # A figure in the solution is the situation's own with more on it, unless it is of another sort.
        drawn = {type(block) for block in solution if isinstance(block, Scene)}
        return [block for block in situation if type(block) not in drawn] + solution

    def _passage(self, with_names: bool) -> Passage:
        """Return the passage. It sets how numbers are written, so it must be run in a context of its own."""
        notation.in_decimals.set(self.in_decimals)
        wording = self.wording
        kind, parts = wording.question.kind, wording.question.parts

        def line(ask: str, words: object) -> str:
            title = ask_title(kind, ask)
            label = title
            if with_names:
                label = ask if title == in_words(ask) else f"{ask} ({title})"
            return f"- **{escaped(label)}:** {words}"

        answers = [line(ask, wording.answer(ask, self.in_decimals)[0]) for ask in parts if ask not in self.rounded]
        answers += [line(ask, f"{value} (rounded)") for ask, value in self.rounded.items()]
        answers += [line(ask, f"none, because {escaped(why)}.") for ask, why in self.undefined.items()]
        passage = [*map(escaped, self.notes), *self._working(), "**Answers.**", "\n".join(answers)]
        if self.in_decimals and parts:
            passage.append(f"*The working is exact, and is shown to {SHOWN_PLACES} places.*")
        return passage

    def passage(self, with_names: bool = True) -> Passage:
        """Return the working and the answers. `with_names` shows each ask's name in code, as well as its title."""
        return copy_context().run(self._passage, with_names)

    def page(self) -> str:
        """Return the solution as a page of HTML that needs no other file."""
        from templates.pages import render_page

        return render_page("solution", kind=kind_title(self.wording.question.kind), passage=self.passage())

    def __repr__(self) -> str:
        return terminal(self.passage())

    def _repr_markdown_(self) -> str:
        from templates.media.markdown import markdown

        return markdown(self.passage())
