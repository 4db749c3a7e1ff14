"""The process that each student's process is forked from, on Linux.

It imports the libraries once. It never sees a key, the environment or any student's code, so a child inherits none.
Its standard input is a socket, on which kmquiz sends two orders: a channel for a new child, or a child's id to end it.
"""

import gc
import json
import os
import shutil
import signal
import socket
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path

from grader.sandbox.inside import libraries
from grader.sandbox.inside.guards import Guards
from grader.sandbox.inside.guest import Guest
from grader.sandbox.inside.proof import broken_guards

READY = "ready"


def _say(channel: int, text: str) -> None:
    unsent = text.encode() + b"\n"
    while unsent:
        unsent = unsent[os.write(channel, unsent) :]


def _serve_student(channel: int) -> None:
    _say(channel, f"{os.getpid()} {Path.cwd()}")
    guest, say = Guest(), partial(_say, channel)
    with os.fdopen(channel, "rb") as requests:
        for line in requests:
            guest.answer(line, say)


class Children:
    """The confined processes. A child's id stays taken until it is ended, so the id cannot come to mean another."""

    def __init__(self, guards: Guards, all_scratch: Path) -> None:
        self._guards = guards
        self._folders = (f"{all_scratch}/{number}" for number in count())
        self._scratch: dict[int, str] = {}

    def start(self, job: Callable[[int], None], channel: int) -> int:
        """Fork a child that gives up its rights and then does the job. Return its id."""
        scratch = next(self._folders)
        os.mkdir(scratch)  # noqa: PTH102 (after each fork, every page that this process touches is copied)
        pid = os.fork()
        if pid == 0:
            try:
                self._guards.confine(scratch, channel)
                job(channel)
            finally:
                os._exit(0)
        os.close(channel)
        self._scratch[pid] = scratch
        return pid

    def end(self, pid: int) -> None:
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
        shutil.rmtree(self._scratch.pop(pid), ignore_errors=True)

    def end_all(self) -> None:
        for pid in list(self._scratch):
            self.end(pid)


def _prove(children: Children, all_scratch: Path) -> str:
    """Return READY if a child is held by every guard, and otherwise what is wrong."""
    neighbours_file, parent = all_scratch / "neighbour" / "work", os.getpid()
    neighbours_file.parent.mkdir()
    neighbours_file.touch()

    def report(channel: int) -> None:
        broken = broken_guards(neighbours_file, parent)
        _say(channel, f"code could still {', '.join(broken)}" if broken else READY)

    reading_end, writing_end = os.pipe()
    pid = children.start(report, writing_end)
    with os.fdopen(reading_end) as answer:
        verdict = answer.readline().strip()
    children.end(pid)
    return verdict or "a process could not give up its rights, as the kernel refused Landlock or seccomp"


def _rehearse() -> None:
    """Serve some code of our own, so that Python has filled its caches and no child need do so."""
    cell = "import numpy as np\ndef f(x):\n    return np.unique(x).mean() + x @ x"
    calls = [{"x": {"array": ["f", [2], [1.0, 2.0]]}}] * 20
    guest = Guest()
    for request in [["load", [[1, cell]], {}], ["apply", "f", calls]] * 3:
        guest.answer(json.dumps(request), len)


def _prepare(groups: list[str], package_folders: list[str], all_scratch: Path) -> Children:
    os.environ["MPLCONFIGDIR"] = str(all_scratch / "matplotlib")
    libraries.prepare(groups)
    _rehearse()
    # The libraries are found through their own paths from here on, and any other package is simply not there.
    sys.path[:] = [folder for folder in sys.path if folder not in package_folders]
    sys.dont_write_bytecode = True
    tempfile.tempdir = None  # each child finds that it can write only in its own folder
    os.environ.pop("LD_LIBRARY_PATH", None)
    return Children(Guards(sys.path, package_folders, all_scratch), all_scratch)


def _take_orders(orders: socket.socket, children: Children) -> None:
    gc.freeze()  # or a child's first collection would copy all of this process's memory
    while True:
        message, channels, _, _ = socket.recv_fds(orders, 32, 1)
        if channels:
            children.start(_serve_student, channels[0])
        elif message:
            children.end(int(message))
        else:
            return


def main(groups: list[str], package_folders: list[str], temporary: str) -> None:
    """Say READY or what is wrong, and then take orders until kmquiz hangs up."""
    orders = socket.socket(fileno=0)
    with tempfile.TemporaryDirectory(prefix="kmquiz-", dir=temporary) as folder:
        try:
            children = _prepare(groups, package_folders, Path(folder))
            verdict = _prove(children, Path(folder))
        except Exception as error:
            verdict = f"{type(error).__name__}: {error}"
        orders.send(verdict.encode())
        if verdict == READY:
            with suppress(ConnectionError):
                _take_orders(orders, children)
            children.end_all()
    os._exit(0)  # taking the libraries down takes long, and does nothing
