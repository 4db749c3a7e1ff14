"""The question that asks which of a few statements are true.

Each topic's statements.toml lists ideas. An idea makes two true and two false statements out of the same words, and a
question takes one of the four at random. So every word is as likely in a true statement as in a false one.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Annotated, Any

import msgspec
from numpy.random import Generator

from problems.answers import Set
from problems.errors import InputError, unknown
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.points import places_of
from problems.topics import DEFAULT_WEEK, TOPICS, weeks_of

MAX_STATEMENTS = 12
CHOICE = re.compile("<<(.*?)>>")
SIDES = ("aa", "ab", "ba", "bb")
Weeks = Annotated[int | str, about('the week, or a run of weeks such as "1-4"')]


class Statement(Given, frozen=True):
    text: str
    true: bool
    reason: str = ""


class Idea(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A sentence with two choices of words, each written `<<a|b>>`, which makes four statements.

    The two that take the same side of both choices are true, and the two that cross over are false.
    """

    level: int  # 0 is easy, 2 is hard
    text: str
    reason: str  # explains both true statements, and so why the other two are false

    def statement(self, sides: str) -> Statement:
        """Return the statement that takes these sides of the two choices, such as "ab"."""
        start, first_choice, middle, second_choice, end = CHOICE.split(self.text)
        first = first_choice.split("|")["ab".index(sides[0])]
        second = second_choice.split("|")["ab".index(sides[1])]
        return Statement(start + first + middle + second + end, sides[0] == sides[1], self.reason)


class Bank(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One week's statements.toml."""

    conventions: str  # printed above the week's statements
    hint: str
    ideas: dict[str, Idea]


def _read(week: int, file_name: str) -> bytes:
    return (files(__package__) / TOPICS[week].folder / file_name).read_bytes()


@cache
def bank_of(week: int) -> Bank:
    return msgspec.toml.decode(_read(week, "statements.toml"), type=Bank)


@cache
def retired_of(week: int) -> dict[str, Statement]:
    """Return the statements that are no longer drawn, which quiz files and issued keys still name."""
    return msgspec.toml.decode(_read(week, "retired.toml"), type=dict[str, dict[str, Statement]])["statements"]


def ideas_of(weeks: int | str) -> dict[str, Idea]:
    """Return the ideas from which these weeks' statements are drawn, by name."""
    return {name: idea for week in weeks_of(weeks) for name, idea in bank_of(week).ideas.items()}


@cache
def facts_of(weeks: int | str) -> dict[str, Statement]:
    """Return every statement of these weeks that a question can name, the retired ones included."""
    current = {f"{name}-{sides}": idea.statement(sides) for name, idea in ideas_of(weeks).items() for sides in SIDES}
    retired = {name: statement for week in weeks_of(weeks) for name, statement in retired_of(week).items()}
    return current | retired


class Concept(Given, frozen=True):
    statements: Annotated[tuple[str | Statement, ...], about("each a name, or a `text` with `true` and a `reason`")]
    week: Weeks = DEFAULT_WEEK

    def __post_init__(self) -> None:
        if not 0 < len(self.statements) <= MAX_STATEMENTS:
            raise InputError(f"statements must list 1 to {MAX_STATEMENTS}")
        for statement in self.statements:
            if isinstance(statement, str) and statement not in facts_of(self.week):
                raise unknown(f"week {self.week} statement", statement, facts_of(self.week))

    @property
    def spelt_out(self) -> list[Statement]:
        """Return the statements, with each name replaced by the statement that it names."""
        facts = facts_of(self.week)
        return [facts[statement] if isinstance(statement, str) else statement for statement in self.statements]

    @property
    def banks(self) -> list[Bank]:
        """Return the banks of the weeks that the named statements come from."""
        return [bank_of(week) for week in weeks_of(self.week) if facts_of(week).keys() & set(self.statements)]


class Mix(Settings, frozen=True):
    n: Annotated[int, about("how many statements: 5, or 6 when hard", 2, MAX_STATEMENTS)] = 0
    week: Weeks = DEFAULT_WEEK


class LaterMix(Mix, frozen=True):
    """The settings of a question in a quiz that has other questions of this kind."""

    taken: frozenset[str] = frozenset()  # the ideas that those use


def beside(s: Mix, others: Sequence[Mapping[str, Any]]) -> LaterMix:
    named = [statement for given in others for statement in given["statements"] if isinstance(statement, str)]
    return LaterMix(**msgspec.structs.asdict(s), taken=frozenset(name.rpartition("-")[0] for name in named))


def settle(settings: Mix) -> Mix:
    s = settings.unless_stated(n=settings.level(5, 5, 6))
    ideas = len(ideas_of(s.week))
    s.require(s.n <= ideas, "n", f"this week has statements on {ideas} ideas")
    return s


def propose(rng: Generator, s: Mix) -> Iterator[Concept]:
    """Yield sets of statements with the same mix of levels for everyone.

    A set has at most one statement of an idea, because any one of the four gives the others away. For the same
    reason, it takes an idea from another question of the quiz only when no other is left.
    """
    mix = s.level((0, 0, 0, 1), (1, 0, 1, 2), (2, 1, 2))
    ideas = ideas_of(s.week)
    taken = s.taken if isinstance(s, LaterMix) else frozenset()
    while True:
        unused = rng.permutation(list(ideas)).tolist()
        chosen = []
        for place in range(s.n):
            free = [name for name in unused if name not in taken] or unused
            name = next((name for name in free if ideas[name].level == mix[place % len(mix)]), free[0])
            unused.remove(name)
            chosen.append(f"{name}-{SIDES[rng.integers(len(SIDES))]}")
        yield Concept(tuple(rng.permutation(chosen).tolist()), s.week)


KIND: Kind[Concept, list[bool]] = Kind(
    name="concept",
    about="Which of a few statements on a week's ideas are true. Everyone has the same mix of levels.",
    given=Concept,
    work=lambda g: [statement.true for statement in g.spelt_out],
    asks={
        "true": Ask(
            about="the true statements",
            type=lambda g: Set(len(g.statements), "statement"),
            answer=lambda g, holding: places_of(holding),
        )
    },
    mistakes=[("listed-the-false", lambda g, holding: [not holds for holds in holding])],
    settings=Mix,
    settle=settle,
    propose=propose,
    suits=lambda g, holding, s: any(holding) and not all(holding),
    tabular=False,
    beside=beside,
)
