"""Help with a practice question, a little at a time."""

from dataclasses import dataclass, field
from secrets import randbits
from typing import Any

from grader.store.key import Sheet
from problems.drawing.variant import Recipe, draw, seed_of
from problems.errors import unknown
from problems.kind import Settings
from problems.questions.marking import DECIMALS
from problems.topics import kind_named
from templates.passage import Passage, steps
from templates.wording import Wording


@dataclass
class Coach:
    wording: Wording
    steps_shown: int = field(default=0, init=False)

    def next_step(self) -> Passage:
        remaining = steps(self.wording.solution())[self.steps_shown :]
        self.steps_shown += 1
        return remaining[0] if remaining else ["That was the last step.", *self.answers()]

    def answers(self) -> Passage:
        names = self.wording.question.parts
        return [f"**Answer{f' to {n}' if len(names) > 1 else ''}:** {self.wording.answer(n)[0]}" for n in names]

    def solution(self) -> Passage:
        return self.wording.solution() + self.answers()


def fresh(kind_name: str, ask: str | None = None, seed: object = None, **settings: Any) -> tuple[Sheet, Wording]:
    """A one-part practice question. Its seed is never one that a quiz file could give."""
    kind = kind_named(kind_name)
    for name in settings.keys() - {"difficulty", *kind.takes}:
        raise unknown(f"{kind_name} setting", name, ["ask", "difficulty", *kind.takes])
    if settings.get("difficulty", "easy") not in ("easy", "medium", "hard"):
        raise unknown("difficulty", str(settings["difficulty"]), ["easy", "medium", "hard"])
    recipe = Recipe("answer", kind, kind.settled(Settings((ask,) if ask else (), **settings)))
    variant = draw(recipe, seed_of("fresh", str(randbits(64) if seed is None else seed)))
    sheet = Sheet("practice", "Practice", "practice", DECIMALS, {"answer": variant.question})
    return sheet, Wording(variant.question, DECIMALS, (variant.given, variant.working))
