"""Which statements hold. Each topic's are in its own statements.toml."""

from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Annotated

import msgspec
from numpy.random import Generator

from problems.answers import Set
from problems.errors import InputError, unknown
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.points import places_of
from problems.topics import DEFAULT_WEEK, TOPICS, weeks_of

MAX_STATEMENTS = 12
Weeks = Annotated[int | str, about('the week, or a run of weeks such as "1-4"')]


class Statement(Given, frozen=True):
    text: str
    true: bool
    reason: str = ""


class Fact(Statement, frozen=True, kw_only=True):
    level: int  # 0 is easy, 2 is hard
    idea: str  # one statement of an idea gives the others away, so a question takes one at most


class Bank(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    conventions: str  # printed above the week's statements
    hint: str
    statements: dict[str, Fact]


@cache
def bank_of(week: int) -> Bank:
    return msgspec.toml.decode((files(__package__) / TOPICS[week].folder / "statements.toml").read_bytes(), type=Bank)


@cache
def facts_of(weeks: int | str) -> dict[str, Fact]:
    return {name: fact for week in weeks_of(weeks) for name, fact in bank_of(week).statements.items()}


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
        return [facts_of(self.week)[each] if isinstance(each, str) else each for each in self.statements]

    @property
    def banks(self) -> list[Bank]:
        """Those of the weeks that the named statements come from."""
        banks = map(bank_of, weeks_of(self.week))
        return [bank for bank in banks if any(each in bank.statements for each in self.statements)]


class Mix(Settings, frozen=True):
    n: Annotated[int, about("how many statements: 5, or 6 when hard", 2, MAX_STATEMENTS)] = 0
    week: Weeks = DEFAULT_WEEK


def settle(settings: Mix) -> Mix:
    s = settings.unless_stated(n=settings.level(5, 5, 6))
    ideas = len({fact.idea for fact in facts_of(s.week).values()})
    s.require(s.n <= ideas, "n", f"this week has statements on {ideas} ideas")
    return s


def propose(rng: Generator, s: Mix) -> Iterator[Concept]:
    """Everyone has the same mix of levels."""
    mix = s.level((0, 0, 0, 1), (1, 0, 1, 2), (2, 1, 2))
    facts = facts_of(s.week)
    names = list(facts)
    while True:
        shuffled = [names[at] for at in rng.permutation(len(names))]
        chosen: dict[str, str] = {}
        for place in range(s.n):
            fresh = [name for name in shuffled if facts[name].idea not in chosen]
            name = next((name for name in fresh if facts[name].level == mix[place % len(mix)]), fresh[0])
            chosen[facts[name].idea] = name
        yield Concept(tuple(rng.permutation(list(chosen.values())).tolist()), s.week)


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
)
