"""Draw a fresh practice question, and give help with it a little at a time.

`kmquiz practice` and `new_question` in a notebook both use this. `fresh` returns a `Sheet`, against which the student's
answer is checked, and a `Wording`, which has the question's prompt, hint and worked solution. A `Coach` then shows that
solution step by step.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from secrets import randbits
from typing import Any

from grader.kinds import Found, blamed_on, find_kind
from grader.store.key import Sheet
from problems.drawing.variant import Recipe, draw, seed_of
from problems.errors import InputError, unknown
from problems.questions.marking import DECIMALS
from problems.questions.stated import settings_of
from templates.passage import Passage, steps
from templates.wording import Wording


@dataclass
class Coach:
    """A giver of help with one practice question, which remembers how much of the solution it has shown."""

    wording: Wording
    steps_shown: int = field(default=0, init=False)

    def next_step(self) -> Passage:
        """Return the next step of the solution or, after the last, the answers."""
        remaining = steps(self.wording.solution())[self.steps_shown :]
        self.steps_shown += 1
        return remaining[0] if remaining else ["That was the last step.", *self.answers()]

    def answers(self) -> Passage:
        """Return a line with each part's answer."""
        names = self.wording.question.parts
        lines: Passage = []
        for name in names:
            label = f"Answer to {name}" if len(names) > 1 else "Answer"
            lines.append(f"**{label}:** {self.wording.answer(name)[0]}")
        return lines

    def solution(self) -> Passage:
        return self.wording.solution() + self.answers()


def fresh_from(found: Found, ask: Any, seed: object, stated: Mapping[str, Any]) -> tuple[Sheet, Wording]:
    """Return a one-part practice question, as a sheet to check answers by, and its words.

    `found` is the kind of question, with its source if it is an instructor's own. `ask` is what to ask for, or None for
    the kind's first, and `stated` has the settings.
    With no `seed` it is random. Its seed is never one that a quiz file could give, so it gives nobody's quiz away.
    """
    kind, stated = found.kind, dict(stated)
    if isinstance(ask, list | tuple):
        asks = list(ask)
    else:
        asks = [ask] if ask else []
    if len(asks) > 1:
        raise InputError(f'a practice question has one ask, such as ask="{asks[0]}".')
    form = stated.pop("form", "typed")
    if form not in ("typed", "number", "choice"):
        raise unknown("form", str(form), ["typed", "number", "choice"])
    with blamed_on(kind.name, found.source):  # an error in an own kind is reported with its file and line
        settings = settings_of(kind, list(map(str, asks)), stated, others=["ask", "form", "seed"])
        recipe = Recipe("answer", kind, settings, form=form, extras={"own": bool(found.source)})
        variant = draw(recipe, seed_of("fresh", str(randbits(64) if seed is None else seed)))
        wording = Wording(variant.question, DECIMALS, (variant.given, variant.working), found.script).finished()
    return Sheet("practice", "Practice", "practice", DECIMALS, {"answer": wording.question}), wording


def fresh(kind: str, ask: Any = None, seed: object = None, **settings: Any) -> tuple[Sheet, Wording]:
    """Return a practice question of a built-in kind, or of an own kind in the working folder."""
    return fresh_from(find_kind(kind, Path()), ask, seed, settings)
