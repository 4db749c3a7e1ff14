"""Answers that are code. Nothing here runs any: a value is what came of running it, one outcome for each trial."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple, Self

import msgspec
from msgspec.structs import replace

from problems.answers import AnswerType, AnyType
from problems.answers.reading import Reading
from problems.questions import wire

PLACES = 6  # far coarser than floats' errors on small data, and far finer than any mistake
MOST_SHOWN = 400


class Outcome(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """Of a call: the value as text, or the fault that stopped it. Of a test: its fault, if it has one."""

    returned: str = ""
    fault: str = ""


class Call(msgspec.Struct, frozen=True):
    arguments: dict[str, Any]  # as `wire` packs them
    type: AnyType

    def written(self, name: str) -> str:
        """Python that a student can paste and run."""
        return f"{name}({', '.join(f'{keyword}={_python(value)}' for keyword, value in self.arguments.items())})"


def _python(packed: Any) -> str:
    match packed:
        case {"array": _}:
            # As Python, nan needs its module.
            return f"np.array({wire.unpacked(packed, arrays=False)!r})".replace("nan", "np.nan")
        case list():
            return f"[{', '.join(map(_python, packed))}]"
        case {"dict": pairs}:
            return "{" + ", ".join(f"{key!r}: {_python(value)}" for key, value in pairs) + "}"
    return repr(packed)


class Tried(NamedTuple):
    outcome: Outcome
    value: Any  # as the call's own type reads it, or None


@lru_cache(4096)
def _value(answer_type: bytes, text: str) -> Any:
    """Most of a class returns the same values."""
    return msgspec.json.decode(answer_type, type=AnyType).read(text).value


def _tried(call: Call, outcome: Outcome) -> Tried:
    return Tried(outcome, None if outcome.fault else _value(msgspec.json.encode(call.type), outcome.returned))


def _clipped(text: str) -> str:
    return text if len(text) <= MOST_SHOWN else text[:MOST_SHOWN] + "…"


class Code(AnswerType, frozen=True):
    """What the two kinds of code answer share. `model` is a right answer, which only the key holds."""

    name: str
    starter: str
    model: str

    @property
    def rounds(self) -> bool:
        return False

    def is_untouched(self, typed: str) -> bool:
        return typed.split() in ([], ["..."], self.starter.split())

    def read(self, text: str) -> Reading:
        return Reading("unreadable", note=f"Expected {self.expected}.")

    def tex(self, value: Any) -> str:
        return r"\text{code}"


class Function(Code, frozen=True):
    """The first call is the example that the question shows, and the rest are hidden. A key has an answer for each."""

    task: str
    calls: tuple[Call, ...]
    example: Any  # the first call's answer, as stored

    @property
    def expected(self) -> str:
        return f"a function, def {self.name}({', '.join(self.calls[0].arguments)})"

    @property
    def example_answer(self) -> str:
        first: AnswerType = self.calls[0].type
        return first.show(first.load(self.example))

    def bare(self) -> Self:
        return replace(self, model="", calls=self.calls[:1])

    def load(self, stored: Any) -> Any:
        return tuple(call.type.load(each) for call, each in zip(self.calls, stored))

    def reading(self, outcomes: Sequence[Outcome]) -> Reading:
        """Calls that have no outcome were not made, because an earlier one had to be stopped."""
        value = tuple(map(_tried, self.calls, outcomes))
        if len(self.calls) > 1:
            return Reading("read", value)
        key = self.load([self.example])
        works = f"On the example it returns {_clipped(outcomes[0].returned)}, as it should. It is marked on other data"
        works += f", to {PLACES} decimal places, so do not round." if self.calls[0].type.rounds else "."
        return Reading("read", value, note=works if self.accepts(key, value, PLACES) else self.why(key, value, PLACES))

    def _failures(self, key: Any, value: Sequence[Tried]) -> Iterator[tuple[Call, Any, Tried]]:
        for call, right, tried in zip(self.calls, key, value):
            if tried.value is None or not call.type.accepts(right, tried.value, PLACES):
                yield call, right, tried

    def accepts(self, key: Any, value: Any, decimals: int) -> bool:
        return len(value) == len(key) and not any(self._failures(key, value))

    def share(self, key: Any, value: Any, decimals: int) -> Fraction:
        # A constant may be right half of the time, so each failure cancels a success.
        right = len(value) - len(list(self._failures(key, value)))
        return max(Fraction(2 * right, len(key)) - 1, Fraction(0))

    def why(self, key: Any, value: Any, decimals: int) -> str:
        call, right, (outcome, read) = min(self._failures(key, value), key=lambda each: len(each[0].written("")))
        asked: AnswerType = call.type
        said = f"{call.written(self.name)} should return {asked.show(right)}, but "
        if outcome.fault:
            return f"{said}{_clipped(outcome.fault).rstrip('.')}."
        reading = asked.read(outcome.returned)
        reason = asked.why(right, read, PLACES) if reading.state == "read" else f"Expected {asked.expected}."
        return f"{said}it returned {_clipped(outcome.returned)}. {reason}"


class Tested(Code, frozen=True):
    """`tests` is the instructor's pytest file, and `shares` has each test's share of the marks."""

    tests: str
    shares: dict[str, str]

    @property
    def expected(self) -> str:
        return "your code"

    def bare(self) -> Self:
        return replace(self, model="", tests="", shares={})

    def load(self, stored: Any) -> Any:
        return None

    def reading(self, outcomes: Sequence[Outcome]) -> Reading:
        return Reading("read", tuple(outcomes), note="" if outcomes else "Its tests are run when it is marked.")

    def accepts(self, key: Any, value: Any, decimals: int) -> bool:
        return len(value) == len(self.shares) and not any(outcome.fault for outcome in value)

    def share(self, key: Any, value: Any, decimals: int) -> Fraction:
        passed = (share for share, outcome in zip(self.shares.values(), value) if not outcome.fault)
        return sum(map(Fraction, passed), Fraction(0))

    def why(self, key: Any, value: Any, decimals: int) -> str:
        failed = [f"{test}: {_clipped(each.fault)}" for test, each in zip(self.shares, value) if each.fault]
        return "\n".join([f"It passes {len(value) - len(failed)} of {len(self.shares)} tests.", *failed])
