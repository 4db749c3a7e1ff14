"""Run one answer's code: call its function, run tests on it, or fetch its value.

- `call` is for a `Function` question, whose answer is called on hidden arguments.
- `examine` is for a `Tested` question, which the instructor's pytest file marks. `try_visible` runs only some.
- `fetch` is for an ordinary answer that a notebook computes, such as `q1 = X.mean()`.

Each returns a `Run`, which only says what happened. It is marked later, against the key. `cells` are the pieces of the
student's code, each with the number of its cell.

The sandbox answers each request with a `SandboxReply`: a value, or a `failure` that says why there is none. The code is
loaded first, which runs its cells, and `loaded` is always the reply to that. `loaded.skipped` has the failure of each
cell that raised an error, after which the other cells still ran. `loaded.failure` means that loading itself was cut
off, as by the time limit, so nothing can be called. A reply's `unsure` says why the student's machine may differ.
"""

from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from grader.sandbox import runtime, tester
from grader.sandbox.inside.replies import MOST_KEPT, Cells, SandboxReply, blamed, doubt_about
from grader.sandbox.session import SandboxSession
from problems.questions import wire
from problems.questions.code import CallOutcome, Function, Tested


class Run(msgspec.Struct, frozen=True, omit_defaults=True):
    """The outcome of running one answer's code."""

    outcomes: tuple[CallOutcome, ...] = ()  # one for each call or test, in order: its value as text, or its fault
    doubt: str = ""  # why a person must look: the sandbox may be to blame for a failure
    repeatable: bool = True  # false if another try might go better, so that this run must not be saved
    suspect: str = ""  # why a person must look, unless the answer is right


class _Results(msgspec.Struct, frozen=True):
    """What pytest found: `testing.TestOutcomes` again, with types that are checked since it comes as plain JSON."""

    faults: dict[str, str] = {}  # by each test that ran, why it failed, or "" if it passed
    printed: dict[str, str] = {}  # by test, what the student's code printed
    doubt: str = ""  # becomes `Run.doubt`
    unsure: str = ""  # becomes `Run.suspect`


def _outcome(reply: SandboxReply, loaded: SandboxReply) -> CallOutcome:
    """Return what a call returned or why it failed. `loaded` is the reply to loading the code."""
    if not reply.failure:
        return CallOutcome(reply.text, printed=reply.printed)
    # If a name is missing and a cell failed, that cell's error is reported instead, as the likely cause.
    failure = blamed(reply.failure, loaded)
    # A failure that ends the process is a limit or a crash, whose text is a clause already: "it was stopped ...".
    fault = str(failure) if failure.ends_process else f"it raised {failure}"
    return CallOutcome(fault=fault, printed=reply.printed)


def _suspicion(outcome: CallOutcome) -> str:
    """Return why a call that is not right as it stands may still have worked out the right value."""
    # An object that cannot leave the sandbox is written as its type, such as "<function>".
    if outcome.returned.startswith("<"):
        return f"It returns a {outcome.returned}, which kmquiz cannot read."
    if outcome.returned == "None" and outcome.printed:
        return f"It prints, but returns nothing. It printed: {outcome.printed.strip()[-200:]}"
    return ""


def run_of(loaded: SandboxReply, replies: Sequence[SandboxReply]) -> Run:
    """Return the run that these replies make up, with any reason for a person to look at it."""
    failures = [reply.failure for reply in replies if reply.failure]
    outcomes = tuple(_outcome(reply, loaded) for reply in replies)
    suspicions = [*map(_suspicion, outcomes), *(reply.unsure for reply in (loaded, *replies))]
    # A cell that failed matters only if a call failed too. There is a doubt if the sandbox may have caused either,
    # by crashing or by lacking a package.
    doubt = doubt_about([*loaded.skipped, *failures]) if failures else ""
    return Run(
        outcomes=outcomes,
        doubt=doubt,
        repeatable=all(failure.cause != "crash" for failure in failures),
        suspect=next(filter(None, suspicions), ""),
    )


def call(session: SandboxSession, cells: Cells, function: Function) -> Run:
    """Return what a question's function gives on each call. Only the arguments go in, and never the answers."""
    loaded, *replies = session.load_and_apply(cells, function.name, function.arguments)
    return run_of(loaded, [loaded] if loaded.failure else replies)


def fetch(session: SandboxSession, cells: Cells, name: str) -> Run:
    """Return a computed answer's value, which counts only if all that it depends on ran to its end."""
    loaded = session.load(cells)
    failure = loaded.failure or next(iter(loaded.skipped), None)
    return run_of(loaded, [SandboxReply(failure=failure) if failure else session.get(name)])


def run_of_tests(results: Any, tests: Sequence[str]) -> Run:
    """Return the run that a dict of `testing.TestOutcomes` describes."""
    found = msgspec.convert(results, _Results)
    # Outcomes are matched to tests by position, so they are given for all the tests or for none.
    all_ran = found.faults.keys() >= set(tests)
    ran = tests if all_ran else ()
    outcomes = tuple(CallOutcome(fault=found.faults[test], printed=found.printed.get(test, "")) for test in ran)
    return Run(outcomes, doubt=found.doubt, repeatable=not found.doubt, suspect=found.unsure)


def examine(cells: Cells, tested: Tested) -> Run:
    """Run all the tests. They come from the key, so they are trusted, and they stay outside the sandbox."""
    if runtime.engine() == "webassembly":
        runtime.ready()  # a first download reports its progress, which the tester's process could not show
    tests = list(tested.shares)  # the tests' names: `shares` has each one's share of the marks
    return run_of_tests(tester.results_of(cells, tested.tests, tests, tested.data_files()), tests)


def try_visible(session: SandboxSession, cells: Cells, tested: Tested) -> Run:
    """Run the visible tests. They may come from anyone's notebook, so they run in the sandbox too."""
    # `tests` is only searched for the names of libraries, which the sandbox then starts with.
    loaded = session.load(cells, tested.data_files(), tests=f"import pytest\n{tested.visible_tests}")
    reply = loaded if loaded.failure else session.test(tested.visible_tests, list(tested.visible))
    if reply.failure:  # the whole request was cut off, so every test gets the same fault
        return Run((_outcome(reply, loaded),) * len(tested.visible), doubt=doubt_about([reply.failure]))
    return run_of_tests(wire.unpacked(reply.value), tested.visible)


def with_output_of(loaded: SandboxReply, run: Run) -> Run:
    """Return the run with what a student's own statements printed and raised, ahead of its other output.

    This is for a student who tries their code. `loaded` is the reply to loading all that they typed, which includes
    statements that the run left out, such as their own calls of print.
    """
    errors = "".join(f"{failure}\n" for failure in (*loaded.skipped, loaded.failure) if failure)
    first, *rest = run.outcomes or (CallOutcome(),)
    printed = loaded.printed + errors[:MOST_KEPT] + first.printed
    return replace(run, outcomes=(replace(first, printed=printed), *rest))
