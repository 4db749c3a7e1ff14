"""`kmquiz practice`: fresh questions in the terminal, until the student stops.

`practise` keeps a shuffled queue of what to set: each entry is a kind of question and one of its asks, the things that
the kind can ask for. `TerminalPractice.question` sets one, marks up to two tries, gives help, and keeps the score.
Nothing is stored.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from random import Random

from grader.kinds import find_kind
from grader.store.answers import Answer
from grader.student.checking import check_answers
from grader.student.coaching import Coach, fresh
from problems.errors import InputError
from problems.kind import AnyKind
from problems.topics import DEFAULT_WEEK, kinds_of
from problems.words import unquoted
from templates.media.terminal import terminal
from templates.titles import kind_title

TRIES = 2
COMEBACK = 2  # a kind that went wrong returns this many questions later
HELP = "Type an answer, or: hint, step, solution, skip, quit."


@dataclass
class TerminalPractice:
    """One sitting of practice. `read_line` and `say` do as `input` and `print` do.

    `asked` and `right` count first tries by kind, and `mistakes` counts the named mistakes.
    """

    read_line: Callable[[str], str]
    say: Callable[[str], object]
    week: int | str
    asked: Counter[str] = field(default_factory=Counter)
    right: Counter[str] = field(default_factory=Counter)
    mistakes: Counter[str] = field(default_factory=Counter)

    def question(self, number: int, kind: str, ask: str, difficulty: str, seed: float) -> bool | None:
        """Ask one question, and return whether it was right at the first try, or None if it was skipped."""
        # That kind sets true-or-false statements on any week.
        settings = {"week": self.week} if kind == "concept" else {}
        sheet, wording = fresh(kind, ask, seed, difficulty=difficulty, **settings)
        coach, tries = Coach(wording), 0
        expected = unquoted(sheet.parts["answer"].asked.expected)
        self.say(f"\n── Question {number}: {kind_title(kind)} ({kind}) ──\n")
        self.say(terminal([*wording.situation(), *wording.prompt("answer"), *wording.rounding()]))
        self.say(f"\nGive {expected}.")
        while tries < TRIES:
            typed = self.read_line("> ").strip()
            command = typed.lower()
            if command in ("quit", "exit", "q"):
                raise EOFError  # as Ctrl-D does, which ends the sitting
            if command == "skip":
                return None
            if command == "solution":
                break
            if command in ("hint", "step", "help", "?", ""):
                helps = {"hint": wording.hint, "step": coach.next_step}
                self.say(terminal(helps[command]()) if command in helps else HELP)
                continue
            check = check_answers(sheet, {"answer": Answer(typed, in_cell=False)})
            part = check.parts["answer"]
            if part.mark is None or part.state != "read":
                self.say(f"{part.reading.note or HELP} That was not a try.")
                continue
            self.say(terminal(check.passage(summary=False)))
            self.record(kind, tries == 0, part.mark.verdict == "right", part.mark.mistake)
            if part.mark.verdict == "right":
                return tries == 0
            tries += 1
            if tries < TRIES:
                self.say("Try once more, or type hint, step or solution.")
        # This counts only a student who asked for the solution before any try. Tries were recorded above.
        self.record(kind, first_try=tries == 0, right=False, mistake=None)
        self.say("\n" + terminal(coach.solution()))
        return False

    def record(self, kind: str, first_try: bool, right: bool, mistake: str | None) -> None:
        """Count one try. Only a first try counts towards the score."""
        if first_try:
            self.asked[kind] += 1
            self.right[kind] += right
        if mistake:
            self.mistakes[mistake] += 1

    def summary(self) -> str:
        lines = [f"\n{self.right.total()} of {self.asked.total()} right at the first try."]
        lines += [f"  {kind_title(kind)}: {self.right[kind]} of {asked}" for kind, asked in self.asked.items()]
        if self.mistakes:
            lines.append("Watch for: " + ", ".join(name.replace("-", " ") for name, _ in self.mistakes.most_common()))
        return "\n".join(lines)


def _without_figures(kind: AnyKind) -> list[str]:
    """Return the asks that need no figure, which are those that a terminal can set."""
    if asks := [name for name, ask in kind.asks.items() if not ask.pictured]:
        return asks
    raise InputError(f"{kind.name} is read from a figure, which a terminal cannot show. Practise it in a notebook.")


def practise(
    kinds: Sequence[str],
    ask: Callable[[str], str],
    say: Callable[[str], object],
    *,
    difficulty: str = "medium",
    week: int | str | None = None,
    questions: int | None = None,
    seed: str | None = None,
) -> TerminalPractice:
    """Set questions of these kinds, or of a week's, in a shuffled order. One that goes wrong comes back soon.

    Here `ask` and `say` do as `input` and `print` do. With no number of `questions`, it goes on until the student
    stops.
    """
    named = list(kinds)
    if week or not kinds:
        named += [*kinds_of(week or DEFAULT_WEEK), "concept"]
    asks = {kind: _without_figures(find_kind(kind, Path()).kind) for kind in named}
    random, practice = Random(seed), TerminalPractice(ask, say, week or DEFAULT_WEEK)
    queue: list[tuple[str, str]] = []
    say(HELP)
    with suppress(EOFError, KeyboardInterrupt):
        for number in range(1, questions + 1) if questions else count(1):
            if len(queue) < COMEBACK:
                queue += [(kind, random.choice(asks[kind])) for kind in random.sample(list(asks), len(asks))]
            kind, asked = queue.pop(0)
            if practice.question(number, kind, asked, difficulty, random.random()) is False:
                queue.insert(COMEBACK - 1, (kind, asked))
    say(practice.summary())
    return practice
