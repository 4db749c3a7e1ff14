"""What is done with one answer's code: call its function, run the instructor's tests on it, or fetch its value."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from grader.sandbox import runtime
from grader.sandbox.session import Cells, Failure, Reply, Session
from problems.questions import wire
from problems.questions.code import Function, Outcome, Tested


class Run(msgspec.Struct, frozen=True, omit_defaults=True):
    """With a `doubt`, the sandbox may be to blame for a failure, so a person must look."""

    outcomes: tuple[Outcome, ...] = ()
    doubt: str = ""
    repeatable: bool = True  # false if another try might go better


def doubt_about(failures: list[Failure]) -> str:
    unsure = next((failure for failure in failures if not failure.certain), None)
    if unsure and unsure.cause == "lacking":
        return f"Its code may need something that the student had and the sandbox lacks: {unsure}."
    return f"Its code could not be run to the end: {unsure}." if unsure else ""


def blamed(failure: Failure, loaded: Reply) -> Failure:
    """A name is usually missing because its cell failed, and that failure says more."""
    return loaded.skipped[0] if failure.type == "NameError" and loaded.skipped else failure


def _outcome(reply: Reply, loaded: Reply) -> Outcome:
    if reply.failure:
        failure = blamed(reply.failure, loaded)
        return Outcome(fault=f"it raised {failure}" if failure.type and failure.cause != "memory" else str(failure))
    return Outcome(wire.as_text(reply.value))


def _run(loaded: Reply, replies: list[Reply]) -> Run:
    failures = [reply.failure for reply in replies if reply.failure]
    doubt = doubt_about([*loaded.skipped, *failures]) if failures else ""
    outcomes = tuple(_outcome(reply, loaded) for reply in replies)
    return Run(outcomes, doubt, all(failure.cause != "crash" for failure in failures))


def call(session: Session, cells: Cells, function: Function) -> Run:
    """Only the arguments go in. What they should give stays outside."""
    loaded = session.load(cells)
    replies = [loaded] if loaded.failure else []
    for each in function.calls:
        if session.running and not loaded.failure:
            replies.append(session.apply(function.name, each.arguments))
    return _run(loaded, replies)


def fetch(session: Session, cells: Cells, name: str) -> Run:
    """A value counts only if all that it depends on ran to its end."""
    loaded = session.load(cells)
    failure = loaded.failure or next(iter(loaded.skipped), None)
    return _run(loaded, [Reply(failure=failure) if failure else session.value(name)])


def examine(cells: Cells, tested: Tested) -> Run:
    """The tests are the instructor's own, and run here, in a process that has its own sandbox."""
    runtime.ready()
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "test_student.py").write_text(tested.tests, encoding="utf-8")
        (folder / "pytest.ini").touch()  # or pytest would look for settings in the folders above
        (folder / "job.json").write_bytes(msgspec.json.encode([cells, list(tested.shares)]))
        command = [sys.executable, "-m", "pytest", "-q", "--disable-plugin-autoload", "-p", "grader.sandbox.fixture"]
        here = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2]), "PYTEST_ADDOPTS": ""}
        done = subprocess.run(command, cwd=folder, env=here, capture_output=True, text=True, errors="replace")
        if (folder / "run.json").exists():
            return msgspec.json.decode((folder / "run.json").read_bytes(), type=Run)
    said = [line for line in (done.stdout + done.stderr).splitlines() if line.startswith("E ") or "No module" in line]
    reason = " ".join(said[-1].removeprefix("E ").split()) if said else "pytest did not run them all"
    return Run(doubt=f"The instructor's tests could not be run: {reason}.", repeatable=False)
