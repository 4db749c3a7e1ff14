"""Run an instructor's pytest tests on a student's code, which they reach through the fixture `student`.

Hidden tests run outside the sandbox, and visible ones beside the code. Values cross as `wire` packs them in both cases,
so a test has the same result in both.

A test says, for example, `assert student.norm([3, 4]) == 5`. `student` is a `Remote`: looking up `norm` on it sends a
request to the code, which gives back another `Remote` for that function, and calling that sends a second request. The
`Examiner` carries those requests, and notes each test's outcome. It also tells a test that the code failed from one
that is itself broken, which is a doubt for a person. `run_tests` is the way in.
"""

import io
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pytest

from grader.sandbox.inside.replies import MOST_KEPT, Failure, Runner, SandboxReply, blamed, doubt_about
from problems.questions import wire

# No value that a student returns makes a sound test raise one of these.
NOT_THE_STUDENTS = (NameError, ImportError, OSError, SyntaxError, pytest.skip.Exception)
MOST_CALLS = 100_000  # in one test, which may be waiting for the student's code to converge
MODULE = "test_student"
UNUSED_PLUGINS = """cacheprovider doctest faulthandler junitxml logging pastebin stepwise threadexception
unraisableexception"""


@dataclass
class TestOutcomes:
    """The outcome of the tests. `faults` and `printed` are by test, and a test that passed has an empty fault."""

    faults: dict[str, str] = field(default_factory=dict)
    printed: dict[str, str] = field(default_factory=dict)
    doubt: str = ""  # why a person must look
    unsure: str = ""  # why a person must look, unless every test passed


class StudentError(Exception):
    """Raised when the student's code fails."""

    def __init__(self, failure: Failure) -> None:
        self.failure = failure

    def __str__(self) -> str:
        return str(self.failure)


def _raised(failure: Failure) -> Exception:
    """Return the error, which is also of the nearest class that the tests know, so that `pytest.raises` works."""
    for full_name in failure.classes:
        module, _, name = full_name.rpartition(".")
        known = vars(sys.modules[module]).get(name) if module in sys.modules and module != "__main__" else None
        if isinstance(known, type) and issubclass(known, Exception) and not issubclass(known, BaseExceptionGroup):
            bases = (StudentError,) if issubclass(StudentError, known) else (StudentError, known)
            error: Exception = type("StudentError", bases, {})(failure)
            return error
    return StudentError(failure)


def _copy_into(original: Any, changed: Any) -> None:
    """Make in a test's own argument the change that the student's function made in its copy."""
    if type(original) is not type(changed) or wire.packed(original) == wire.packed(changed):
        return
    if isinstance(original, tuple):
        for item, changed_item in zip(original, changed):
            _copy_into(item, changed_item)
    elif isinstance(original, list):
        original[:] = changed
    elif isinstance(original, dict | set):
        original.clear()
        original.update(changed)
    elif hasattr(original, "_update_inplace"):  # pandas has no public way to replace all of a table
        original._update_inplace(changed)
    elif hasattr(original, "flat") and original.flags.writeable:
        original.flat = changed.ravel()


class Remote:
    """The student's code, or a function, class or object of it. Each use of it is a request to the code."""

    def __init__(self, examiner: "Examiner", sent: wire.Opaque, loaded: SandboxReply | None) -> None:
        self._examiner, self._sent = examiner, sent
        self._loaded = loaded  # the load in which its handle holds, or None for `student`, which has no handle

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._examiner.get(self, name)

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        return self._examiner.call(self, arguments, keywords)

    def __repr__(self) -> str:
        return f"<{self._sent.type}>"


class Examiner:
    """The pytest plug-in. `load` runs the student's cells, as it must again after a call has been stopped."""

    def __init__(self, code: Runner, load: Callable[[], SandboxReply]) -> None:
        self.results = TestOutcomes()
        self._code, self._load = code, load
        self._loaded: SandboxReply | None = None
        self._test = ""  # the name of the test that is running
        self._failures: list[Failure] = []  # in the test that is running
        self._calls = 0  # how many requests that test has made
        self._only_printed = ""  # what that test's last request printed, if it was a call that returned nothing

    def _doubt(self, reason: str) -> None:
        """Record a reason for a person to look. The first one is kept."""
        self.results.doubt = self.results.doubt or reason

    def _note(self, reply: SandboxReply) -> SandboxReply:
        """Add what a reply printed, and any reason to be unsure of it, to the results. Return the reply."""
        printed = self.results.printed.get(self._test, "") + reply.printed
        self.results.printed[self._test] = printed[-MOST_KEPT:]
        self.results.unsure = self.results.unsure or reply.unsure
        return reply

    def _ask(self, request: Callable[[], SandboxReply]) -> SandboxReply:
        """Return the reply to a request, after loading the code if need be. Raise any error that the code had."""
        self._calls += 1
        self._only_printed = ""
        if self._calls > MOST_CALLS:
            pytest.fail(f"it was stopped after {MOST_CALLS} calls")
        if self._loaded is None or not self._code.running:
            self._loaded = replace(self._note(self._load()))  # a copy, since its identity stands for this load
        # If loading was itself cut off, as by the time limit, that failure is the answer to every request.
        reply = self._loaded if self._loaded.failure else self._note(request())
        if reply.failure:
            # `skipped` has the errors of cells that failed as they were loaded. For a missing name, `blamed` picks the
            # first of those as the likely cause.
            self._failures += [*self._loaded.skipped, reply.failure]
            raise _raised(blamed(reply.failure, self._loaded))
        return reply

    def _revived(self, sent: wire.Opaque) -> Remote:
        return Remote(self, sent, self._loaded)

    def _handle_of(self, value: Any) -> int | None:
        """Return the number by which the sandbox knows an object that a test passes back to the student's code."""
        if not isinstance(value, Remote):
            kind = type(value).__name__
            self._doubt(f"The instructor's {self._test} passes a {kind}, which cannot enter the sandbox.")
            return None
        if value._loaded and value._loaded is not self._loaded:
            self._doubt(f"The instructor's {self._test} uses {value!r}, which was lost when a call was stopped.")
        return value._sent.handle

    def get(self, owner: Remote, name: str) -> Any:
        try:
            reply = self._ask(lambda: self._code.get(name, self._handle_of(owner)))
        except StudentError as error:
            if error.failure.type == "NameError" and f"'{name}'" in error.failure.message:
                self.results.unsure = self.results.unsure or f"It has no {name}, which may have been renamed."
            raise
        return wire.unpacked(reply.value, revive=self._revived)

    def call(self, function: Remote, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        def request() -> SandboxReply:
            return self._code.call(*wire.packed([function, list(arguments), keywords], self._handle_of))

        reply = self._ask(request)
        if reply.value is None:
            self._only_printed = reply.printed.strip()[-200:]
        if reply.changed:
            changed_arguments, changed_keywords = wire.unpacked(reply.changed)
            _copy_into((*arguments, *keywords.values()), (*changed_arguments, *changed_keywords.values()))
        return wire.unpacked(reply.value, revive=self._revived)

    @pytest.fixture(scope="session")
    def student(self) -> Remote:
        return Remote(self, wire.Opaque("student's code"), None)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            reason = " ".join(report.longreprtext.strip().splitlines()[-1].removeprefix("E ").split())
            self._doubt(f"The instructor's tests could not be run: {reason}.")

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        # Of the id "file.py::test_norm[3]", keep "test_norm". The cases of a parametrised test count as one.
        self._test = item.nodeid.partition("::")[2].partition("[")[0]
        if self.results.faults.setdefault(self._test, ""):
            pytest.skip("an earlier case has failed, and an endless loop would be waited for in every one")

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, call: "pytest.CallInfo[None]") -> None:
        if call.excinfo and not self.results.faults[self._test]:
            self._fail(call.excinfo.value, call.when)
        self._failures.clear()
        self._calls, self._only_printed = 0, ""

    def _fail(self, error: BaseException, stage: str) -> None:
        """Record why the running test failed, with a doubt if the test or the sandbox may be to blame."""
        first_line = str(error).strip().partition("\n")[0]
        is_a_verdict = isinstance(error, StudentError | AssertionError | pytest.fail.Exception)
        fault = first_line if is_a_verdict and first_line else f"{type(error).__name__}: {first_line}"
        self.results.faults[self._test] = fault
        self._doubt(doubt_about(self._failures))
        if self._only_printed and not self.results.unsure:
            self.results.unsure = f"It prints, but returns nothing. It printed: {self._only_printed}"
        # `stage` is pytest's "setup", "call" or "teardown". An error outside the call comes from a fixture.
        is_broken = (stage != "call" and not is_a_verdict) or isinstance(error, NOT_THE_STUDENTS)
        if is_broken and not isinstance(error, StudentError):
            self._doubt(f"The instructor's {self._test} did not run to its end: {fault}.")


def run_tests(
    source: str, tests: list[str], code: Runner, load: Callable[[], SandboxReply], folder: Path
) -> TestOutcomes:
    """Return the results of the named tests of a pytest file, which is written into `folder`.

    The file is imported afresh each time, so that one student's run leaves nothing in it for the next.
    """
    file, settings = folder / f"{MODULE}.py", folder / "pytest.ini"
    file.write_text(source, encoding="utf-8")
    settings.touch()  # or pytest would look for settings in the folders above
    options = ["--disable-plugin-autoload", "--noconftest", "--capture=no", "--import-mode=importlib", "--tb=line"]
    options += [f"-pno:{plugin}" for plugin in UNUSED_PLUGINS.split()]
    examiner = Examiner(code, load)
    try:
        with redirect_stdout(io.StringIO()):
            pytest.main([*options, "-qq", "-c", str(settings), str(file)], plugins=[examiner])
    finally:
        sys.modules.pop(MODULE, None)
    results = examiner.results
    if not results.faults.keys() >= set(tests):
        results.doubt = results.doubt or "The instructor's tests could not be run: pytest did not run them all."
    return results
