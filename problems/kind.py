"""The definition of a kind of question: its data, the working that solves it, and the things that can be asked.

Take a kind that fits a line to some points:

- Its `Given` is the data that one student's question prints: the points.
- Its working is whatever `work` computes from those: the equations and their solution.
- Each `Ask` is one thing that a part can ask for, such as the weights, or the prediction at a new point.
- A mistake is a named wrong way to get an answer, such as forgetting the intercept, for which feedback has words.
- Its `Settings` are what an instructor may choose, such as how many points there are.

Each module in `problems/topics`, and each instructor's own kind, builds one `Kind` from these classes.
drawing/variant.py then draws each student's question from it. The type variable G stands for the kind's `Given`, and W
for its working.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, Literal, Self, TypeAlias, TypeVar

import msgspec
from msgspec.structs import replace

from problems.answers import AnyType
from problems.errors import InputError, unknown

if TYPE_CHECKING:
    from numpy.random import Generator

Difficulty: TypeAlias = Literal["easy", "medium", "hard"]
T = TypeVar("T")


class Given(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """The data that a question prints. Each kind declares its own fields."""


G = TypeVar("G", bound=Given)
W = TypeVar("W")


def about(description: str, least: int | None = None, most: int | None = None) -> msgspec.Meta:
    """Return the description and limits of a setting or a given.

    For example: `n: Annotated[int, about("how many points", 2, 9)] = 0`.
    """
    return msgspec.Meta(description=description, ge=least, le=most)


class Settings(msgspec.Struct, frozen=True):
    """The settings that the instructor chose. A kind adds its own fields in a subclass, each with a default.

    A default of 0, "" or None means unstated, until the kind settles it.
    """

    asks: tuple[str, ...] = ()
    difficulty: Difficulty = "medium"

    def level(self, easy: T, medium: T, hard: T) -> T:
        """Return whichever of the three values goes with the chosen difficulty."""
        return {"easy": easy, "medium": medium, "hard": hard}[self.difficulty]

    def unless_stated(self, **defaults: Any) -> Self:
        """Return the settings with these defaults for any that the instructor left out."""
        return replace(self, **{name: value for name, value in defaults.items() if not getattr(self, name)})

    def require(self, holds: object, setting: str, reason: str) -> None:
        """Refuse a setting's value, with the reason, unless the condition `holds`."""
        if not holds:
            value = msgspec.json.encode(self.asks if setting == "ask" else getattr(self, setting), enc_hook=str)
            raise InputError(f"{setting} = {value.decode()} cannot be met: {reason}.")

    @property
    def stated(self) -> dict[str, Any]:
        """Return the settings that have a value, apart from `asks`."""
        return {name: value for name in self.__struct_fields__ if name != "asks" and (value := getattr(self, name))}


class AnyOf(tuple[Any, ...]):
    """Several answers that all earn marks, which a function under `follows` may give in place of one."""


@dataclass(frozen=True)
class Mistaken:
    """A member of `AnyOf` that is not right: it is what a named mistake makes of the student's own earlier answers."""

    mistake: str
    answer: Any


@dataclass(frozen=True)
class Ask(Generic[G, W]):
    """One thing to ask. Its functions take the given data and the working.

    `answer` raises Undefined where the data do not allow the ask.
    A mistake gives the answer that a student would get by it, or None where it cannot be made.
    No variant is issued in which a mistake named in `catches` would be marked right.
    `follows` gives the right answer to this ask from a student's own answer to an earlier one,
    or None where it does not follow. Under a tuple of asks, the function takes an answer to each.
    `code` offers the code form: it is a model solution in NumPy, whose parameters are givens and whose docstring is
    the task. `floats` says whether rounding errors leave the answer alone, as they may not at a tie.
    A `pictured` ask is read from its figure, so it is never set without one.
    """

    type: Callable[[G], AnyType]  # gives the answer type for these data, such as a `Vector` of their dimension
    answer: Callable[[G, W], Any]
    mistakes: Sequence[tuple[str, Callable[[G, W], Any]]] = ()
    catches: Sequence[str] = ()
    follows: Mapping[Any, Callable[..., Any]] = field(default_factory=dict)
    about: str = ""  # a few words, for `kmquiz kinds`
    code: Callable[..., Any] | None = None
    floats: Callable[[G, W], object] = lambda given, working: True
    pictured: bool = False
    also: Callable[[G, W], Iterable[Any]] = lambda given, working: ()  # other answers that earn the marks

    @property
    def sources(self) -> list[str]:
        """Return the asks that this one can be worked out from."""
        asks = (ask for source in self.follows for ask in ((source,) if isinstance(source, str) else source))
        return list(dict.fromkeys(asks))


@dataclass(frozen=True)
class Kind(Generic[G, W]):
    """A kind of question: its givens, its working, what it can ask, and how its data are drawn.

    `propose` takes a random generator and the settings, and offers random data, quickly and finitely. `suits` takes
    those data, their working and the settings, and decides exactly whether they will do.

    These `mistakes` spoil the working itself, and so the answer to every ask.
    An `idle` mistake can be made without looking at the data, so a later part earns nothing by being worked from it.
    A kind is not `tabular` if a plain list of its givens would be unreadable, or would give an answer away.
    `beside` adapts the settings to the stored givens of a student's other questions of this kind in the same quiz.
    """

    name: str
    given: type[G]
    work: Callable[[G], W]  # solves the given data, and returns the working from which every ask takes its answer
    asks: Mapping[str, Ask[G, W]]
    propose: Callable[["Generator", Any], Iterable[G]]
    suits: Callable[[G, W, Any], object] = lambda given, working, settings: True
    mistakes: Sequence[tuple[str, Callable[[G, W], W | None]]] = ()
    idle: Sequence[str] = ()
    settings: type[Settings] = Settings
    # Fills in the unstated settings, and refuses those that cannot be met.
    settle: Callable[[Any], Settings] = lambda settings: settings
    about: str = ""
    tabular: bool = True
    beside: Callable[[Any, Sequence[Mapping[str, Any]]], Settings] | None = None

    @property
    def mistake_names(self) -> list[str]:
        lists = [self.mistakes, *(ask.mistakes for ask in self.asks.values())]
        return sorted({name for mistakes in lists for name, _ in mistakes})

    @property
    def setting_names(self) -> tuple[str, ...]:
        """Return the names of the settings that a quiz file may state, apart from `asks`."""
        return tuple(name for name in self.settings.__struct_fields__ if name != "asks")

    def checked_asks(self, asks: Sequence[str]) -> tuple[str, ...]:
        """Return the asks that were stated, or the kind's first if none was. Refuse unknown and repeated ones."""
        for ask in asks:
            if ask not in self.asks:
                raise unknown(f"{self.name} ask", str(ask), self.asks)
            if asks.count(ask) > 1:
                raise InputError(f'ask lists "{ask}" twice. Remove one.')
        return tuple(asks) or (next(iter(self.asks)),)


AnyKind: TypeAlias = Kind[Any, Any]
