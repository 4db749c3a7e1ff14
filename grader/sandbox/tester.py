"""Processes that run an instructor's hidden tests, outside the sandbox. Each serves one student after another.

The tests have processes of their own because pytest is not safe in threads, and a test may change what it likes.

The student's code still runs only in the sandbox. A test reaches it through a stand-in, which passes each call across
(inside/testing.py), so the code can never read the tests. `results_of` is the grader's side: it sends a `TestRequest`
as a line of JSON to an idle process. `serve` is that process's side.
"""

import atexit
import os
import subprocess
import sys
from contextlib import chdir, suppress
from pathlib import Path
from queue import Empty, LifoQueue
from tempfile import TemporaryDirectory
from typing import Any

import msgspec

from grader.sandbox import runtime
from grader.sandbox.inside.replies import Cells
from grader.sandbox.session import SandboxSession

_idle: "LifoQueue[subprocess.Popen[bytes]]" = LifoQueue()


class TestRequest(msgspec.Struct, frozen=True):
    """The code and tests that are sent to a tester process."""

    cells: Cells
    source: str  # of the tests
    tests: list[str]  # their names
    files: dict[str, bytes]  # the question's data files, by name
    sandbox: str  # the grader's value of KMQUIZ_SANDBOX, which chooses the sandbox


def _stop(process: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError, ValueError, subprocess.TimeoutExpired):
        process.communicate(timeout=10)  # it ends when its input does


def _idle_process() -> "subprocess.Popen[bytes]":
    """Return a tester process that has no job, and start one if need be."""
    with suppress(Empty):
        return _idle.get_nowait()
    start = f"import sys; sys.path.insert(0, sys.argv[1]); from {__name__} import serve; serve()"
    command = [sys.executable, "-P", "-c", start, str(Path(__file__).parents[2])]
    environment = os.environ | {"PYTEST_ADDOPTS": "", "PYTEST_PLUGINS": "", "OPENBLAS_NUM_THREADS": "1"}
    pipe = subprocess.PIPE
    process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment)
    atexit.register(_stop, process)
    return process


def results_of(cells: Cells, source: str, tests: list[str], files: dict[str, bytes]) -> dict[str, Any]:
    """Return the `testing.TestOutcomes` of the tests, as a dict."""
    job = TestRequest(cells, source, tests, files, os.environ.get(runtime.SETTING, ""))
    process, line = _idle_process(), b""
    assert process.stdin and process.stdout
    with suppress(OSError):
        process.stdin.write(msgspec.json.encode(job) + b"\n")
        process.stdin.flush()
        line = process.stdout.readline()
    if not line:
        return {"doubt": "The instructor's tests could not be run: their process ended."}
    _idle.put(process)
    return msgspec.json.decode(line, type=dict[str, Any])


def _run(job: TestRequest) -> object:
    """Run one student's tests, in a folder that has the question's data files."""
    from grader.sandbox.inside.testing import TestOutcomes, run_tests

    os.environ[runtime.SETTING] = job.sandbox
    # The sandbox imports each library that this text names. The tests themselves stay here, so it needs no pytest.
    libraries = job.source.replace("pytest", "")
    with TemporaryDirectory() as folder, chdir(folder), SandboxSession() as session:
        for name, content in job.files.items():
            Path(name).write_bytes(content)
        try:
            loaded = [session.load(job.cells, job.files, libraries)]
        except runtime.Unavailable as error:
            return TestOutcomes(doubt=f"Its code was not run, because {error}")
        _seed_chance()
        return run_tests(
            job.source,
            job.tests,
            session,
            # The first load has been done already, and any later one is done afresh.
            lambda: loaded.pop() if loaded else session.load(job.cells, job.files, libraries),
            Path(folder),
        )


def _seed_chance() -> None:
    """Give every student the same data from a test that draws them without a seed."""
    import random

    import numpy

    random.seed(0)
    numpy.random.seed(0)


def serve() -> None:
    """Answer a job on each line of the standard input, until it ends."""
    with os.fdopen(os.dup(0), "rb") as jobs, os.fdopen(os.dup(1), "wb") as answers:
        os.dup2(2, 0)  # what a test reads or prints must not be taken for a job or an answer
        os.dup2(2, 1)
        for line in jobs:
            answers.write(msgspec.json.encode(_run(msgspec.json.decode(line, type=TestRequest))) + b"\n")
            answers.flush()
