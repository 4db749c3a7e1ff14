"""The pytest plug-in that gives an instructor's tests their `student`. It runs in the folder that `examine` makes."""

import builtins
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import msgspec
import pytest

from grader.sandbox.runtime import Unavailable
from grader.sandbox.session import Cells, Failure, Reply, Session
from grader.sandbox.trials import Run, blamed, doubt_about
from problems.questions import wire
from problems.questions.code import Outcome

# No value that a student returns makes a sound test raise one of these.
NOT_THE_STUDENTS = (NameError, ImportError, OSError, SyntaxError, Unavailable)
MOST_CALLS = 100_000  # in one test, which may be waiting for the student's code to converge
FOLDER = Path.cwd()
CELLS, TESTS = msgspec.json.decode((FOLDER / "job.json").read_bytes(), type=tuple[Cells, list[str]])
faults: dict[str, str] = {}
doubts: list[str] = []
failures: list[Failure] = []  # in the test that is running
calls: list[None] = []  # likewise


class StudentError(Exception):
    """What went wrong in the sandbox."""

    def __init__(self, failure: Failure) -> None:
        self.failure = failure

    def __str__(self) -> str:
        return str(self.failure)


def _raised(failure: Failure) -> Exception:
    """It is also of the built-in type that the student's code raised, so that `pytest.raises` works."""
    same: Any = getattr(builtins, failure.type, None)
    known = isinstance(same, type) and issubclass(same, Exception) and not issubclass(same, BaseExceptionGroup)
    error: Exception = type("StudentError", (StudentError, same if known else Exception), {})(failure)
    return error


class Student:
    """Each name of the student's code: a function that calls into the sandbox, or a copy of a value."""

    def __init__(self, session: Session) -> None:
        self.__session, self.__loaded = session, Reply()

    def __ask(self, request: Callable[[], Reply]) -> Any:
        calls.append(None)
        if len(calls) > MOST_CALLS:
            pytest.fail(f"it was stopped after {MOST_CALLS} calls")
        if not self.__session.running:
            self.__loaded = self.__session.load(CELLS)
        reply = self.__loaded if self.__loaded.failure else request()
        if reply.failure:
            failures.extend([*self.__loaded.skipped, reply.failure])
            raise _raised(blamed(reply.failure, self.__loaded))
        return wire.unpacked(reply.value)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)

        def function(*arguments: Any, **keywords: Any) -> Any:
            given = wire.packed(list(arguments)), {keyword: wire.packed(each) for keyword, each in keywords.items()}
            if "{'opaque':" in str(given):
                doubts.append(f"A test passes {name} something that is not plain data, and cannot enter the sandbox.")
            return self.__ask(lambda: self.__session.call(name, *given))

        value = self.__ask(lambda: self.__session.value(name))
        return function if isinstance(value, wire.Opaque) and value.type == "function" else value


@pytest.fixture(scope="session")
def student() -> Iterator[Student]:
    with Session() as session:
        yield Student(session)


def _test_of(item: pytest.Item) -> str:
    """The cases of a parametrised test count as one."""
    return item.nodeid.partition("::")[2].partition("[")[0]


def pytest_runtest_setup(item: pytest.Item) -> None:
    if faults.get(_test_of(item)):
        pytest.skip("an earlier case has failed, and an endless loop would be waited for in every one")


def pytest_runtest_makereport(item: pytest.Item, call: "pytest.CallInfo[None]") -> None:
    test = _test_of(item)
    if not faults.setdefault(test, "") and call.excinfo:
        error = call.excinfo.value
        said = " ".join(str(error).strip().split("\n\n")[0].splitlines()[:1])
        plain = isinstance(error, StudentError | AssertionError | pytest.fail.Exception)
        faults[test] = said if plain and said else f"{type(error).__name__}: {said}"
        is_ours = (call.when != "call" and not plain) or isinstance(error, (*NOT_THE_STUDENTS, pytest.skip.Exception))
        if doubt := doubt_about(failures):
            doubts.append(doubt)
        elif is_ours and not isinstance(error, StudentError):
            doubts.append(f"The instructor's {test} did not run to its end: {faults[test]}.")
    failures.clear()
    calls.clear()


def pytest_sessionfinish() -> None:
    if faults.keys() >= set(TESTS):
        run = Run(tuple(Outcome(fault=faults[test]) for test in TESTS), next(iter(doubts), ""), not doubts)
        (FOLDER / "run.json").write_bytes(msgspec.json.encode(run))
