"""One student's process: cells and calls go in, and plain data or a failure comes out."""

import json
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any, Literal, Self, TypeAlias

import msgspec

from grader.sandbox import runtime
from problems.questions import wire

Cells: TypeAlias = tuple[tuple[int, str], ...]  # each with its number in the notebook
Cause: TypeAlias = Literal["error", "lacking", "time", "memory", "output", "crash"]
SECONDS = 10.0  # of CPU for one request, so that a busy machine fails nobody
MOST_RESIDENT = 2 * runtime.MEMORY  # files in the sandbox take memory too
MOST_REPLY = 5_000_000  # bytes
GLANCE = 0.05  # seconds between looks at the process
STALLED = 2400  # looks in a row at a process that is getting no CPU at all


class Failure(msgspec.Struct, frozen=True, omit_defaults=True):
    """`lacking` is a package, a file or an older NumPy that the student may have had."""

    cause: Cause
    type: str = ""
    message: str = ""
    cell: int = 0
    line: int = 0

    @property
    def certain(self) -> bool:
        """Is it the code's fault, and not perhaps the sandbox's?"""
        return self.cause not in ("lacking", "crash")

    def __str__(self) -> str:
        place = f" (cell {self.cell}, line {self.line})" if self.cell else ""
        stopped = {
            "time": f"it was stopped after {self.message} seconds of computing",
            "memory": f"it asked for more than {runtime.MEMORY // 2**20} MB of memory",
            "output": "it was stopped for printing or returning more than 5 MB",
            "crash": "the sandbox stopped while running it",
        }
        return stopped.get(self.cause, f"{self.type}: {self.message}".rstrip(": ")) + place


class Reply(msgspec.Struct, frozen=True, omit_defaults=True):
    """`value` is as `wire` packs it. `skipped` has the failure of each cell that did not run to its end."""

    value: Any = None
    failure: Failure | None = None
    skipped: tuple[Failure, ...] = ()


class Session:
    """Never share one between students: only the end of a process is sure to undo what their code did.

    After a failure that ends the process, the next `load` starts another.
    """

    def __init__(self, seconds: float = SECONDS) -> None:
        self._seconds = seconds
        self._process: Any = None
        self._package = ""
        self._talker = ThreadPoolExecutor(1)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()
        self._talker.shutdown()

    @property
    def running(self) -> bool:
        return self._process is not None

    def load(self, cells: Cells) -> Reply:
        """Run the cells, with none of the names that earlier ones made."""
        package = "sympy" if any("sympy" in source for _, source in cells) else "numpy"
        if not self.running or (package == "sympy" and self._package != package):
            self._start(package)
        return self._ask({"load": cells})

    def call(self, name: str, arguments: Sequence[Any] = (), keywords: Mapping[str, Any] | None = None) -> Reply:
        """The arguments are packed already."""
        return self._ask({"call": name, "arguments": arguments, "keywords": keywords or {}})

    def apply(self, name: str, givens: Mapping[str, Any]) -> Reply:
        """A question's function, whose parameters the student may have renamed."""
        return self._ask({"call": name, "givens": givens})

    def value(self, name: str) -> Reply:
        return self._ask({"value": name})

    def _start(self, package: str) -> None:
        import psutil

        self._stop()
        self._process, self._package = runtime.start(runtime.ready(package), "serve", package), package
        self._watched = psutil.Process(self._process.pid)
        with suppress(AttributeError, psutil.Error):  # on Linux, a loop ends even if we are killed before it is
            self._watched.rlimit(psutil.RLIMIT_CPU, (3600, 3600))
        if failure := self._exchange(b"", 60).failure:
            raise runtime.Unavailable(f"the sandbox does not start on this machine. {failure.message}")

    def _stop(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            process.wait()
            for pipe in (process.stdin, process.stdout):
                with suppress(OSError):
                    pipe.close()

    def _ask(self, request: dict[str, Any]) -> Reply:
        return self._exchange(json.dumps(request).encode() + b"\n", self._seconds)

    def _exchange(self, request: bytes, seconds: float) -> Reply:
        process = self._process

        def talk() -> bytes:
            process.stdin.write(request)
            process.stdin.flush()
            return bytes(process.stdout.readline(MOST_REPLY))

        answered = self._talker.submit(talk)
        failure = self._breach(answered, seconds)
        reply = Reply(failure=failure) if failure else _read(answered)
        if reply.failure and reply.failure.cause not in ("error", "lacking"):
            self._stop()
        return reply

    def _breach(self, answered: "Future[bytes]", seconds: float) -> Failure | None:
        """Wait for the answer, unless the process first goes past a limit."""
        import psutil

        with suppress(psutil.Error):  # it has ended, as its answer will show
            began = used = sum(self._watched.cpu_times()[:2])
            idle = 0
            while not wait([answered], GLANCE).done:
                before, used = used, sum(self._watched.cpu_times()[:2])
                idle = idle + 1 if used == before else 0
                if used - began > seconds:
                    return Failure("time", message=f"{seconds:g}")
                if self._watched.memory_info().rss > MOST_RESIDENT:
                    return Failure("memory")
                if idle > STALLED:
                    return Failure("crash")
        return None


def _read(answered: "Future[bytes]") -> Reply:
    try:
        line = answered.result()
        if len(line) == MOST_REPLY:
            return Reply(failure=Failure("output"))
        reply = msgspec.json.decode(line, type=Reply)
        wire.unpacked(reply.value, arrays=False)
    except (OSError, ValueError, TypeError, LookupError, ArithmeticError, RecursionError, msgspec.MsgspecError):
        return Reply(failure=Failure("crash"))
    return reply
