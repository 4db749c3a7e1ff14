"""The two answer types for code: a `Function`, which is marked by calling it, and `Tested`, which is marked by pytest.

Nothing here runs any code. The grader runs it in its sandbox, and hands over one `CallOutcome` for each call or test.
Those outcomes are then the answer's value, which these types compare with the key (the right answers), as any other
answer type compares a number or a vector.
"""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple, Self

import msgspec
from msgspec.structs import replace

from problems.answers import AnswerType, AnyType, exact
from problems.answers.reading import Reading
from problems.answers.rounding import Precision
from problems.questions import wire

PLACES = Precision(6)  # far coarser than floats' errors on small data, and far finer than any mistake
ROUGH_PLACES = Precision(2)  # a function that is right only to these goes to a person
FLOAT32_ERROR = Fraction(1, 10**5)  # as a share of the value
MOST_SHOWN = 400  # characters of a returned value or an error that feedback quotes
MOST_DATA = 5_000_000  # bytes in all of a question's data files


class CallOutcome(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """The outcome of a call or a test. A call has its value as text, or a fault; a test that passed has no fault."""

    returned: str = ""
    fault: str = ""
    printed: str = ""


class CodeFeedback(NamedTuple):
    """The feedback for a student who tries their code. `passed` is None if there was nothing to try it on."""

    passed: bool | None
    sentences: list[str]
    printed: str = ""


class Call(msgspec.Struct, frozen=True):
    """One call of a student's function: its arguments, and the answer type that reads what it returns."""

    arguments: dict[str, Any]  # as `wire` packs them
    type: AnyType

    def written(self, name: str) -> str:
        """Return the call as Python that a student can paste and run."""
        return f"{name}({', '.join(f'{keyword}={_python(value)}' for keyword, value in self.arguments.items())})"


def _python(packed: Any) -> str:
    """Return an argument, as wire.py has packed it, in Python's own spelling."""
    match packed:
        case {"array": _}:
            # As Python, nan needs its module.
            return f"np.array({wire.unpacked(packed, arrays=False)!r})".replace("nan", "np.nan")
        case list():
            return f"[{', '.join(map(_python, packed))}]"
        case {"dict": pairs}:
            return "{" + ", ".join(f"{key!r}: {_python(value)}" for key, value in pairs) + "}"
    return repr(packed)


class CallResult(NamedTuple):
    """A call's outcome, with the value that it returned."""

    outcome: CallOutcome
    value: Any  # as the call's own type reads it, or None


class _Roughly(tuple[CallResult, ...]):
    """A function's results, to be compared as if the function had rounded them."""


def _is_roughly_right(asked: AnswerType, right: Any, value: Any) -> bool:
    """Return whether a value would be right if it had been rounded, or worked out in float32."""
    if not asked.rounds:
        return asked.accepts(right, value, PLACES)
    keys, numbers = exact.numbers_in(right), exact.numbers_in(value)
    if len(keys) == len(numbers) and all(isinstance(number, Fraction) for number in (*keys, *numbers)):
        half_a_unit = Fraction(1, 2 * 10**ROUGH_PLACES)
        if all(abs(key - number) <= half_a_unit + abs(key) * FLOAT32_ERROR for key, number in zip(keys, numbers)):
            return True
    return asked.accepts(right, value, ROUGH_PLACES)  # a direction, say, may have any length


@lru_cache(4096)
def _value(answer_type: bytes, text: str) -> Any:
    """Return the value that a text reads as. It is cached because most of a class returns the same values.

    The answer type comes as JSON, so that it can be part of the cache's key.
    """
    return msgspec.json.decode(answer_type, type=AnyType).read(text).value


def _result(call: Call, outcome: CallOutcome) -> CallResult:
    return CallResult(outcome, None if outcome.fault else _value(msgspec.json.encode(call.type), outcome.returned))


def _clipped(text: str) -> str:
    return text if len(text) <= MOST_SHOWN else text[:MOST_SHOWN] + "…"


class Code(AnswerType, frozen=True):
    """The base class of the two types of code answer. `model` is a right answer, which only the key holds."""

    name: str  # the part's name, which is also that of a `Function`'s function
    starter: str  # the code with which the student's cell starts
    model: str

    @property
    def rounds(self) -> bool:
        return False

    def is_untouched(self, typed: str) -> bool:
        """Return whether the student has left the cell empty, or has left the starter code as it was."""
        return typed.split() in ([], ["..."], self.starter.split())

    def read(self, text: str) -> Reading:
        """Return that text alone cannot be marked. Code is read by `reading`, from the outcomes of running it."""
        return Reading("unreadable", note=f"Expected {self.expected}.")

    def tex(self, value: Any) -> str:
        return r"\text{code}"


class Function(Code, frozen=True):
    """A code answer that is a function, marked by calling it.

    The first call is the example that the question shows, and the rest are hidden. A key has an answer for each.
    """

    task: str  # what the function is to do, in the prompt's words
    calls: tuple[Call, ...]
    example: Any  # the first call's answer, as stored

    @property
    def expected(self) -> str:
        return f"a function, def {self.name}({', '.join(self.calls[0].arguments)})"

    @property
    def arguments(self) -> list[dict[str, Any]]:
        """Return each call's arguments, which are all that the sandbox is told of the question."""
        return [call.arguments for call in self.calls]

    @property
    def example_answer(self) -> str:
        first: AnswerType = self.calls[0].type
        return first.show(first.load(self.example))

    def bare(self) -> Self:
        """Return the question as a student's notebook may hold it: without the model or the hidden calls."""
        return replace(self, model="", calls=self.calls[:1])

    def load(self, stored: Any) -> Any:
        return tuple(call.type.load(answer) for call, answer in zip(self.calls, stored))

    def reading(self, outcomes: Sequence[CallOutcome]) -> Reading:
        """Return the reading of the calls' outcomes. After a call that had to be stopped, the rest have none."""
        value = tuple(map(_result, self.calls, outcomes))
        if len(self.calls) == 1:  # only the example is here, so a student is trying their code
            return Reading("read", value, note=" ".join(self.feedback(value).sentences))
        rounded = f"it may round its result, or work in float32, where {PLACES} decimal places were asked for"
        # If only the rival reading, which compares roughly, is right, then the answer goes to a person.
        return Reading("read", value, "a function", rivals=((_Roughly(value), rounded),))

    def feedback(self, value: Sequence[CallResult]) -> CodeFeedback:
        """Return what came of the example."""
        key, outcome = self.load([self.example]), value[0].outcome
        if not self.accepts(key, value[:1], PLACES):
            return CodeFeedback(False, [self.why(key, value, PLACES)], outcome.printed)
        works = f"On the example it returns {_clipped(outcome.returned)}, as it should. It is marked on other data"
        works += f", to {PLACES} decimal places, so do not round." if self.calls[0].type.rounds else "."
        return CodeFeedback(True, [works], outcome.printed)

    def _failures(self, key: Any, value: Sequence[CallResult]) -> Iterator[tuple[Call, Any, CallResult]]:
        """Yield each call that came out wrong, with its right answer and its result."""
        for call, right, result in zip(self.calls, key, value):
            if result.value is None or not call.type.accepts(right, result.value, PLACES):
                yield call, right, result

    def passes(self, stored_key: Any, outcomes: Sequence[CallOutcome]) -> list[bool]:
        """Return whether each call came out right. With no key, only the example can be judged."""
        key, value = self.load(stored_key or [self.example]), tuple(map(_result, self.calls, outcomes))
        return [
            result.value is not None and call.type.accepts(right, result.value, PLACES)
            for call, right, result in zip(self.calls, key, value)
        ]

    def accepts(self, key: Any, value: Any, decimals: int) -> bool:
        if len(value) != len(key):
            return False
        if isinstance(value, _Roughly):
            return all(
                result.value is not None and _is_roughly_right(call.type, right, result.value)
                for call, right, result in zip(self.calls, key, value)
            )
        return not any(self._failures(key, value))

    def share(self, key: Any, value: Any, decimals: int) -> Fraction:
        # A constant may be right half of the time, so each failure cancels a success.
        right = len(value) - len(list(self._failures(key, value)))
        return max(Fraction(2 * right, len(key)) - 1, Fraction(0))

    def why(self, key: Any, value: Any, decimals: int) -> str:
        """Return a sentence about the shortest of the calls that failed. Only a wrong answer is asked why."""
        failures = self._failures(key, value)
        call, right, (outcome, read) = min(failures, key=lambda failure: len(failure[0].written("")))
        asked: AnswerType = call.type
        opening = f"{call.written(self.name)} should return {asked.show(right)}, but "
        if outcome.fault:
            return f"{opening}{_clipped(outcome.fault).rstrip('.')}."
        reading = asked.read(outcome.returned)
        reason = asked.why(right, read, PLACES) if reading.state == "read" else f"Expected {asked.expected}."
        return f"{opening}it returned {_clipped(outcome.returned)}. {reason}"


def _failed_tests(tests: Sequence[str], outcomes: Sequence[CallOutcome]) -> list[str]:
    return [f"{test}: {_clipped(outcome.fault)}" for test, outcome in zip(tests, outcomes) if outcome.fault]


class Tested(Code, frozen=True):
    """A code answer that is marked by tests.

    `tests` is the instructor's pytest file, and `shares` has each test's share of the marks.
    """

    tests: str
    shares: dict[str, str]
    visible: tuple[str, ...] = ()  # the tests that students may see and run
    visible_tests: str = ""  # a pytest file that has only those
    files: dict[str, str] = msgspec.field(default_factory=dict)  # the digest of each data file, by its name
    # Each data file, compressed, by its digest. The quiz's outline has these, and a student's stored question has not.
    contents: dict[str, bytes] = msgspec.field(default_factory=dict)

    def with_contents(self, known: Mapping[str, bytes]) -> Self:
        """Return the question with those of the known contents that are its own files', and no others."""
        return replace(self, contents={digest: known[digest] for digest in self.files.values() if digest in known})

    def data_files(self) -> dict[str, bytes]:
        """Return each data file by its name. Larger files than `MOST_DATA` were refused when it was issued."""
        held = {name: self.contents[digest] for name, digest in self.files.items() if digest in self.contents}
        return {name: zlib.decompressobj().decompress(data, MOST_DATA) for name, data in held.items()}

    @property
    def expected(self) -> str:
        return "your code"

    def bare(self) -> Self:
        """Return the question as a student's notebook may hold it: without the model or the hidden tests."""
        return replace(self, model="", tests="", shares={})

    def load(self, stored: Any) -> Any:
        return None

    def reading(self, outcomes: Sequence[CallOutcome]) -> Reading:
        value = tuple(outcomes)
        is_marked = value and len(value) == len(self.shares)  # a student's own copy has no shares
        return Reading("read", value, note="" if is_marked else " ".join(self.feedback(value).sentences))

    def feedback(self, value: Sequence[CallOutcome]) -> CodeFeedback:
        """Return what came of the visible tests."""
        printed = "".join(outcome.printed for outcome in value)
        if not (value and self.visible):
            return CodeFeedback(None, ["It is valid Python. Its tests are run when it is marked."], printed)
        failed = _failed_tests(self.visible, value)
        count = f"It passes {len(value) - len(failed)} of {len(value)} visible tests."
        more = [] if failed else ["Hidden tests may be run too when it is marked."]
        return CodeFeedback(not failed, [count, *failed, *more], printed)

    def passes(self, stored_key: Any, outcomes: Sequence[CallOutcome]) -> list[bool]:
        """Return whether each test passed."""
        return [not outcome.fault for outcome in outcomes]

    def accepts(self, key: Any, value: Any, decimals: int) -> bool:
        return len(value) == len(self.shares) and not any(outcome.fault for outcome in value)

    def share(self, key: Any, value: Any, decimals: int) -> Fraction:
        passed = (share for share, outcome in zip(self.shares.values(), value) if not outcome.fault)
        return sum(map(Fraction, passed), Fraction(0))

    def why(self, key: Any, value: Any, decimals: int) -> str:
        failed = _failed_tests(list(self.shares), value)
        return "\n".join([f"It passes {len(value) - len(failed)} of {len(self.shares)} tests.", *failed])
