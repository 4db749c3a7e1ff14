"""The sandbox on Linux: a parent process imports the libraries, and forks a confined child for each student.

Importing NumPy takes far longer than running an answer, so it is done once, in the parent (inside/parent.py). Each
child is a copy of that, which shuts itself off from files and the network before it reads any student's code. This
module is the grader's own side: `Parent` and `Child` are handles on those processes. A group is a set of libraries,
such as pandas, that is imported only if some code names it. The guards are the restrictions, which the parent tries out
before it says that it is ready.
"""

import atexit
import json
import os
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from threading import Lock

from grader.sandbox.inside.channel import PIECE
from grader.sandbox.inside.libraries import GROUPS
from grader.sandbox.inside.replies import MOST_FILES, MOST_WRITTEN, READY
from grader.sandbox.process import Unavailable

# All that students' code sees of an environment. It has one thread, and no screen.
ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "JOBLIB_MULTIPROCESSING": "0",
    # With the processor's vector instructions, NumPy sorts equal values in another order. No mark may turn on that.
    "NPY_ENABLE_CPU_FEATURES": "none",
    "MPLBACKEND": "agg",
}
# The program that the parent runs. It starts with no site packages, so it is told where the libraries are.
START = """import json, sys
settings = json.loads(sys.argv[1])
sys.path += settings["package_folders"]
from grader.sandbox.inside.parent import main
main(**settings)"""
PATIENCE = 120  # seconds for a child to start or to take a request
# A child writes less than two pieces between rings of its bell, so one read of the pipe keeps up with this many.
MOST_RINGS = 8
_parents: dict[frozenset[str], "Parent"] = {}
_starting = Lock()


@cache
def _library_files() -> list[Path]:
    """Return the first file of each library that is installed."""
    names = ["numpy", "landlockpy", "msgspec", "seccompy", *(name for group in GROUPS.values() for name in group)]
    return [Path(spec.origin) for spec in map(find_spec, names) if spec and spec.origin]


def _package_folders() -> list[str]:
    """Return the folders that hold kmquiz, the libraries and what those import, in the order of our own search."""
    holders = {file.parents[1] for file in _library_files()}
    usual = ("site-packages", "dist-packages")
    found = [path for path in map(Path, sys.path) if path in holders or path.name in usual]
    return list(dict.fromkeys(map(str, [Path(__file__).parents[2], *found, *sorted(holders)])))


def version() -> object:
    """Return what changes when Python or a library is installed again."""
    return sys.version, [(file.parent.name, file.stat().st_mtime_ns) for file in _library_files()]


class Parent:
    """A handle on the process of `inside/parent.py`, which gets ready in the background."""

    def __init__(self, groups: frozenset[str]) -> None:
        self._orders, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        settings = {"groups": sorted(groups), "package_folders": _package_folders(), "temporary": tempfile.gettempdir()}
        # Some builds of Python start only with the loader's path.
        loader = {name: value for name, value in os.environ.items() if name == "LD_LIBRARY_PATH"}
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-S", "-P", "-c", START, json.dumps(settings)],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd="/",
                env=ENVIRONMENT | loader,
                start_new_session=True,  # it has no terminal, and Ctrl-C is ours to handle
            )
        self._verdict: str | None = None  # READY or what is wrong; None until it has been waited for
        self._waiting = Lock()
        atexit.register(self.stop)

    def wait_until_ready(self) -> None:
        """Wait until the process has proved its guards, or raise Unavailable."""
        with self._waiting:
            if self._verdict is None:
                self._verdict = self._orders.recv(4096).decode(errors="replace")
        if self._verdict != READY:
            self.stop()
            remedy = "Use another machine, or install the extra `code` and set KMQUIZ_SANDBOX=webassembly."
            raise Unavailable(f"the sandbox is not safe to use here: {self._verdict or 'it did not start'}. {remedy}")

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    def fork(self, requests: int, replies: int) -> None:
        """Order a child that has these two file descriptors."""
        socket.send_fds(self._orders, [b"fork"], [requests, replies])

    def end(self, pid: int) -> None:
        """Order the end of a child."""
        with suppress(OSError):  # the parent has ended, and its children with it
            self._orders.send(str(pid).encode())

    def stop(self) -> None:
        """Hang up, which ends the process and its children."""
        self._orders.close()
        if self._verdict is None:  # it was never used, and will end by itself when its imports are done
            return
        with suppress(subprocess.TimeoutExpired):  # a process that we forked may hold the socket open
            self._process.wait(5)


def parent_for(groups: frozenset[str]) -> Parent:
    """Return the parent that has imported these groups of libraries, and start it if need be. It may not be ready."""
    with _starting:
        if groups not in _parents or not _parents[groups].running:
            _parents[groups] = Parent(groups)
        return _parents[groups]


class Child:
    """A handle on one student's `Process`. Its socket and its pipe are described in `inside/channel.py`."""

    is_native = True  # it has the speed and the memory that the code has outside, which WebAssembly lacks

    def __init__(self, groups: frozenset[str]) -> None:
        self._parent = parent_for(groups)
        self._parent.wait_until_ready()
        self._socket, childs_socket = socket.socketpair()
        self._pipe, childs_pipe = os.pipe()
        os.set_blocking(self._pipe, False)
        self._received = 0  # bytes, which the kernel counts among those that the child has written
        try:
            self._parent.fork(childs_socket.fileno(), childs_pipe)
        finally:
            childs_socket.close()
            os.close(childs_pipe)
        greeting = self.receive(PATIENCE)  # the child has read no code yet, so this can be believed
        if not greeting:
            self._hang_up()
            raise Unavailable("the sandbox could not start a process. The machine may be short of memory.")
        self.pid, self._scratch = json.loads(greeting)

    def send(self, data: bytes) -> None:
        self._socket.settimeout(PATIENCE)
        self._socket.sendall(data)

    def receive(self, seconds: float) -> bytes | None:
        """Return what the child has written to its pipe: None if nothing has come yet, or b"" if it has ended.

        The child "rings a bell", which is one byte on the socket, when there is something to read.
        """
        is_connected = self._wait_for_bell(seconds)
        try:
            data = os.read(self._pipe, MOST_RINGS * 2 * PIECE)
        except BlockingIOError:
            return None if is_connected else b""
        self._received += len(data)
        return data

    def _wait_for_bell(self, seconds: float) -> bool:
        """Wait until the child rings or the time is up, and return whether the child is still connected."""
        self._socket.settimeout(seconds)
        try:
            rings = self._socket.recv(MOST_RINGS)
        except TimeoutError:
            return True
        except ConnectionError:
            return False
        self._received += len(rings)
        return bool(rings)

    def _hang_up(self) -> None:
        self._socket.close()
        os.close(self._pipe)

    def has_written_too_much(self) -> bool:
        """Count all that it has written, since a file that is removed while it is open still takes room.

        Linux's counter `wchar` includes the replies and rings that were sent to us, so those are taken off.
        """
        try:
            counters = dict(line.split(": ") for line in Path(f"/proc/{self.pid}/io").read_text().splitlines())
            files = len(list(Path(self._scratch).iterdir()))
        except OSError:  # it has ended
            return False
        return int(counters["wchar"]) - self._received > MOST_WRITTEN or files > MOST_FILES

    def stop(self) -> None:
        self._hang_up()
        self._parent.end(self.pid)
