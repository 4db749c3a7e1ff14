"""The process that each student's process is forked from, on Linux.

It imports the libraries once. It never sees a key, the environment or any student's code, so a child inherits none. Its
standard input is a socket, on which kmquiz sends two orders: a new child's connection, or a child's id to end it.

`main` prepares the libraries and the guards, which are the restrictions in guards.py. It proves on one child that they
hold, and then takes orders. Each child confines itself, gets a folder of its own to write in (its scratch space), and
runs guest.py. The other end of the socket is `Parent`, in sandbox/linux.py.
"""

import gc
import os
import shutil
import signal
import socket
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path

from grader.sandbox.inside import huge_pages, libraries
from grader.sandbox.inside.channel import Channel
from grader.sandbox.inside.guards import Guards, ScratchSpace
from grader.sandbox.inside.guest import Guest
from grader.sandbox.inside.proof import broken_guards
from grader.sandbox.inside.replies import READY

# The commonest uses of NumPy. It chooses each operation's loop on first use, once for each pair of types.
REHEARSED = """import numpy as np
def f(x, y):
    found = [x @ y, x.T @ x, np.linalg.norm(x, axis=0), np.linalg.solve(x, y), np.zeros(2), np.full(2, np.nan)]
    for a in (x, y):
        found += [np.sqrt(a), np.exp(a), np.log(a), np.abs(a), np.isnan(a), np.unique(a), np.argsort(a), a[y == 1]]
        found += [a.sum(axis=0), a.mean(axis=0), a.min(axis=0), a.max(), a.argmin(axis=0), a[:, None], a[y - 1]]
        for b in (x, y, 2):
            found += [a + b, a - b, a * b, a / b, a**b, np.where(a < b, a, b), np.array_equal(a, b)]
    return found[0]"""
NEVER = 10**9  # a time long past. A folder keeps it until a file is made there


def _serve_student(requests: int, replies: int) -> None:
    """Tell kmquiz this child's id and working folder, and then answer its requests. Both arguments are descriptors."""
    channel, guest = Channel(requests, replies), Guest()
    channel.say([os.getpid(), os.getcwd()])  # noqa: PTH109 (a Path would touch more pages)
    for request in channel.requests():
        for reply in guest.replies_to(*request):
            channel.say(reply)


class Children:
    """The confined processes. A child's id stays taken until it is ended, so the id cannot come to mean another."""

    def __init__(self, guards: Guards, all_scratch: Path) -> None:
        self._guards = guards
        self._folders = (f"{all_scratch}/{number}" for number in count())
        self._scratch: dict[int, ScratchSpace] = {}
        self._unwritten: list[ScratchSpace] = []  # left by children that made no file, as most do

    def _empty_scratch(self) -> ScratchSpace:
        """Return a scratch space in which no file has ever been made, and whose times say nothing of earlier use."""
        if self._unwritten:
            scratch = self._unwritten.pop()
        else:
            Path(folder := next(self._folders)).mkdir()
            scratch = self._guards.scratch_space(folder)
        os.utime(scratch.folder, (NEVER, NEVER))
        return scratch

    def start(self, job: Callable[..., None], descriptors: list[int]) -> int:
        """Fork a child that gives up its rights and then does the job on these file descriptors. Return its id."""
        scratch = self._empty_scratch()
        pid = os.fork()
        if pid == 0:
            try:
                self._guards.confine(scratch, descriptors)
                job(*descriptors)
            finally:
                os._exit(0)
        for descriptor in descriptors:
            os.close(descriptor)
        self._scratch[pid] = scratch
        return pid

    def end(self, pid: int) -> None:
        """Kill a child, and remove its scratch space if it has made any file there."""
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
        scratch = self._scratch.pop(pid)
        if os.path.getmtime(scratch.folder) == NEVER:  # noqa: PTH204 (every page that this process touches is copied)
            self._unwritten.append(scratch)
        else:
            scratch.rules.close()
            shutil.rmtree(scratch.folder, ignore_errors=True)

    def end_all(self) -> None:
        for pid in list(self._scratch):
            self.end(pid)


def _prove(children: Children, all_scratch: Path) -> str:
    """Return READY if a child is held by every guard, and otherwise what is wrong."""
    neighbours_file, parent = all_scratch / "neighbour" / "work", os.getpid()
    neighbours_file.parent.mkdir()
    neighbours_file.touch()

    def report(pipe: int) -> None:
        broken = broken_guards(neighbours_file, parent)
        os.write(pipe, (f"code could still {', '.join(broken)}\n" if broken else f"{READY}\n").encode())

    reading_end, writing_end = os.pipe()
    pid = children.start(report, [writing_end])
    with os.fdopen(reading_end) as answer:
        verdict = answer.readline().strip()
    children.end(pid)
    return verdict or "a process could not give up its rights, as the kernel refused Landlock or seccomp"


def _rehearse() -> None:
    """Serve some code of our own, so that Python has filled its caches and no child need do so."""
    givens = {"x": {"array": ["f", [2, 2], [1.0, 2.0, 3.0, 5.0]]}, "y": {"array": ["i", [2], [1, 2]]}}
    guest = Guest()
    for _ in range(8):
        list(guest.load_and_apply(((1, REHEARSED),), "f", [givens] * 2))


def _prepare(groups: list[str], package_folders: list[str], all_scratch: Path) -> Children:
    """Import and warm the libraries, and make the guards ready. Return the means of starting children."""
    os.environ["MPLCONFIGDIR"] = str(all_scratch / "matplotlib")
    if "data" in groups:  # only these libraries are large enough to gain by it
        huge_pages.set_room_aside()
    libraries.prepare(groups)
    _rehearse()
    # The libraries are found through their own paths from here on, and any other package is simply not there.
    sys.path[:] = [folder for folder in sys.path if folder not in package_folders]
    sys.dont_write_bytecode = True
    tempfile.tempdir = None  # each child finds that it can write only in its own folder
    os.environ.pop("LD_LIBRARY_PATH", None)
    gc.freeze()  # or a child's first collection would copy all of this process's memory
    gc.enable()
    huge_pages.collapse()
    return Children(Guards(sys.path, package_folders, all_scratch), all_scratch)


def _take_orders(orders: socket.socket, children: Children) -> None:
    """Start and end children as kmquiz orders, until it hangs up."""
    while True:
        message, descriptors, _, _ = socket.recv_fds(orders, bufsize=32, maxfds=2)
        if descriptors:
            children.start(_serve_student, descriptors)
        elif message:
            children.end(int(message))
        else:
            return


def main(groups: list[str], package_folders: list[str], temporary: str) -> None:
    """Say READY or what is wrong, and then take orders until kmquiz hangs up.

    `groups` are the sets of libraries to import, such as "sympy", and `package_folders` are where packages are
    installed. All scratch space is made under the folder `temporary`.
    """
    gc.disable()  # imports leave little garbage, and looking for it takes a seventh of their time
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
