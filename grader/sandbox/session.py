"""Talk to one student's process in the sandbox: cells and calls go in, and plain data or a failure comes out.

Each request and each reply is one line of JSON, and inside/guest.py is the other end. A usual exchange is `load`, which
runs the student's cells, and then `get` or `call`. While it waits for a reply, the session looks at the process every
`GLANCE` seconds, and ends it if it has used too much time, memory, output or disk. Nothing that the process sends is
trusted.
"""

import time
from base64 import b64encode
from collections import deque
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, Self

import msgspec

from grader.sandbox import runtime
from grader.sandbox.inside.libraries import groups_for
from grader.sandbox.inside.replies import MEMORY, MOST_OUTPUT, Cells, Failure, SandboxReply
from grader.sandbox.process import Process
from problems.questions import wire

SECONDS = 10.0  # the limit on one call. Only computing and sleeping count, so that a busy machine fails nobody
GLANCE = 0.05  # seconds between looks at the process
STALLED = 120  # seconds in a row in which the process neither runs nor sleeps
# The most memory that the process may hold. It is doubled since WebAssembly keeps its files in memory.
MOST_RESIDENT = 2 * MEMORY
SHORT = 2000  # bytes of a reply that is worth remembering
SLOWER = "It met a limit in WebAssembly, which is slower than the student's machine and has less memory."
_NOT_PLAIN = (ValueError, TypeError, LookupError, ArithmeticError, RecursionError, msgspec.MsgspecError)
_decoder = msgspec.json.Decoder(SandboxReply)


class _Stopwatch:
    """The time that a process spends on one call, from our first look at it."""

    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._last_cpu: float | None = None
        self._spent = self._stalled = 0.0

    def breach(self, seconds: float) -> Failure | None:
        """Take another look, and return the limit that the process has passed, if any."""
        import psutil  # most calls are over before the first look

        try:
            process = psutil.Process(self._pid)
            times, status, resident = process.cpu_times(), process.status(), process.memory_info().rss
        except psutil.Error:  # it has ended, as the next read will show
            return None
        cpu = times.user + times.system
        used = 0 if self._last_cpu is None else cpu - self._last_cpu
        self._last_cpu = cpu
        # Sleeping takes no CPU, but must count, or code could wait for ever.
        if status == psutil.STATUS_SLEEPING:
            used = max(used, GLANCE)
        self._spent += used
        self._stalled = 0 if used else self._stalled + GLANCE
        if self._spent > seconds:
            return Failure("time", message=f"{seconds:g}")
        if resident > MOST_RESIDENT:
            return Failure("memory")
        return Failure("crash") if self._stalled > STALLED else None


def _decoded(line: bytes) -> SandboxReply:
    """Return the reply in a line. A line that is not plain data counts as a crash, since code may forge one."""
    try:
        reply = _decoder.decode(line)
        wire.unpacked([reply.value, reply.changed], arrays=False)  # this raises if the values are not properly packed
    except _NOT_PLAIN:
        return SandboxReply(failure=Failure("crash"))
    return reply


_decoded_again = lru_cache(4096)(_decoded)  # most of a class returns the same values


def _met_a_limit(reply: SandboxReply) -> bool:
    return any(failure.cause in ("time", "memory") for failure in (reply.failure, *reply.skipped) if failure)


class SandboxSession:
    """A `Runner` for code in the sandbox.

    Never share one between students: only the end of a process is sure to undo what their code did.
    After a failure that ends the process, the next `load` starts another.
    """

    def __init__(self, seconds: float = SECONDS) -> None:
        self._seconds = seconds
        self._process: Process | None = None
        self._groups = frozenset[str]()  # the sets of libraries, such as "sympy", that the process has imported
        self._lines = deque[bytes]()  # that have come, and are not yet read
        self._unfinished = bytearray()  # the start of the next line
        self._next_look = 0.0  # when the process's limits are next checked, by time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def running(self) -> bool:
        return self._process is not None

    def load(self, cells: Cells, files: Mapping[str, bytes] | None = None, tests: str = "") -> SandboxReply:
        """Run the cells beside these data files, with none of the names that earlier cells made.

        `tests` is the source of the tests to come, whose data may need a library that the cells do not name.
        """
        self._start_for(cells, tests)
        return self._ask("load", cells, {name: b64encode(data).decode() for name, data in (files or {}).items()})

    def load_and_apply(self, cells: Cells, name: str, calls: Sequence[Mapping[str, Any]]) -> list[SandboxReply]:
        """Return the reply to loading the cells, and then one for each call of the function until one is stopped.

        It is a single request because waking a process takes longer than most calls do.
        """
        self._start_for(cells)
        replies = [self._ask("load_and_apply", cells, name, calls)]
        while self.running and len(replies) < 1 + len(calls):
            replies.append(self._next_reply())
        return replies

    def get(self, name: str, owner: int | None = None) -> SandboxReply:
        return self._ask("get", name, owner)

    def call(self, function: Any, arguments: Any, keywords: Any) -> SandboxReply:
        return self._ask("call", function, arguments, keywords)

    def test(self, source: str, tests: list[str]) -> SandboxReply:
        """Run tests inside the sandbox, where the code can read them. All of them together count as one call."""
        return self._ask("test", source, tests)

    def stop(self) -> None:
        """End the process, if there is one."""
        if self._process:
            self._process.stop()
        self._process = None
        self._lines.clear()
        self._unfinished.clear()

    def _start_for(self, cells: Cells, tests: str = "") -> None:
        """Start a process, unless the one that is running has all the libraries that this code names."""
        groups = groups_for("\n".join([tests, *(source for _, source in cells)]))
        if not self.running or not groups <= self._groups:
            self.stop()
            self._process, self._groups = runtime.start(groups), groups
            self._next_look = time.monotonic() + GLANCE

    def _ask(self, *request: object) -> SandboxReply:
        """Send a request, and return its first reply."""
        assert self._process
        try:
            self._process.send(msgspec.json.encode(request) + b"\n")
        except OSError:
            self.stop()
            return SandboxReply(failure=Failure("crash"))
        return self._next_reply()

    def _next_reply(self) -> SandboxReply:
        """Return the next reply, and stop the process if that reply is a failure that ends it."""
        assert self._process
        if not self._lines and (failure := self._read_more(self._process)):
            reply = SandboxReply(failure=failure)
        else:
            line = self._lines.popleft()
            reply = _decoded_again(line) if len(line) < SHORT else _decoded(line)
        # WebAssembly is slower and has less memory, so a limit that is met there may not be the code's fault.
        if not self._process.is_native and _met_a_limit(reply):
            reply = SandboxReply(failure=reply.failure, skipped=reply.skipped, unsure=SLOWER)
        if reply.failure and reply.failure.ends_process:
            self.stop()
        return reply

    def _read_more(self, process: Process) -> Failure | None:
        """Wait until a whole line has come, or return the limit that the process passed first."""
        stopwatch = _Stopwatch(process.pid)
        while not self._lines:
            if len(self._unfinished) > MOST_OUTPUT:
                return Failure("output")
            data = process.receive(GLANCE)
            if data == b"":  # the process has ended. None only means that nothing has come yet
                return Failure("crash")
            if data:
                self._take(data)
            if time.monotonic() < self._next_look:
                continue
            self._next_look = time.monotonic() + GLANCE
            if process.has_written_too_much():
                return Failure("files")
            if not self._lines and (failure := stopwatch.breach(self._seconds)):
                return failure
        return None

    def _take(self, data: bytes) -> None:
        self._unfinished += data
        if b"\n" in data:
            *lines, rest = bytes(self._unfinished).split(b"\n")
            self._lines += lines
            self._unfinished = bytearray(rest)
