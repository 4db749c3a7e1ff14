"""Run one answer's code: call its function, run tests on it, or fetch its value.

- `call` is for a `Function` question, whose answer is called on hidden arguments.
- `examine` is for a `Tested` question, which the instructor's pytest file marks. `try_visible` runs only some.
- `fetch` is for an ordinary answer that a notebook computes, such as `q1 = X.mean()`.

Each returns a `Run`, which only says what happened. It is marked later, against the key. `cells` are the pieces of the
student's code, each with the number of its cell.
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

    outcomes: tuple[CallOutcome, ...] = ()
    doubt: str = ""  # why a person must look: the sandbox may be to blame for a failure
    repeatable: bool = True  # false if another try might go better
    suspect: str = ""  # why a person must look, unless the answer is right


class _Results(msgspec.Struct, frozen=True):
    """A copy of `testing.TestOutcomes` whose types are checked as it is decoded."""

    faults: dict[str, str] = {}
    printed: dict[str, str] = {}
    doubt: str = ""
    unsure: str = ""


def _outcome(reply: SandboxReply, loaded: SandboxReply) -> CallOutcome:
    """Return what a call returned or why it failed. `loaded` is the reply to loading the code."""
    if not reply.failure:
        return CallOutcome(reply.text, printed=reply.printed)
    failure = blamed(reply.failure, loaded)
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
    return Run(
        outcomes=outcomes,
        doubt=doubt_about([*loaded.skipped, *failures]) if failures else "",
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
    ran = tests if found.faults.keys() >= set(tests) else ()
    outcomes = tuple(CallOutcome(fault=found.faults[test], printed=found.printed.get(test, "")) for test in ran)
    return Run(outcomes, found.doubt, repeatable=not found.doubt, suspect=found.unsure)


def examine(cells: Cells, tested: Tested) -> Run:
    """Run all the tests. They come from the key, so they are trusted, and they stay outside the sandbox."""
    if runtime.engine() == "webassembly":
        runtime.ready()  # here, where its first download can say what it is doing
    tests = list(tested.shares)
    return run_of_tests(tester.results_of(cells, tested.tests, tests, tested.data_files()), tests)


def try_visible(session: SandboxSession, cells: Cells, tested: Tested) -> Run:
    """Run the visible tests. They may come from anyone's notebook, so they run in the sandbox too."""
    loaded = session.load(cells, tested.data_files(), f"import pytest\n{tested.visible_tests}")
    reply = loaded if loaded.failure else session.test(tested.visible_tests, list(tested.visible))
    if reply.failure:
        return Run((_outcome(reply, loaded),) * len(tested.visible), doubt_about([reply.failure]))
    return run_of_tests(wire.unpacked(reply.value), tested.visible)


def with_output_of(loaded: SandboxReply, run: Run) -> Run:
    """Return the run with what a student's own statements printed and raised, ahead of its other output."""
    errors = "".join(f"{failure}\n" for failure in (*loaded.skipped, loaded.failure) if failure)
    first, *rest = run.outcomes or (CallOutcome(),)
    printed = loaded.printed + errors[:MOST_KEPT] + first.printed
    return replace(run, outcomes=(replace(first, printed=printed), *rest))
