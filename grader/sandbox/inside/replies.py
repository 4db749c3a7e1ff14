"""The requests that a student's code takes, and its replies. Both kmquiz and the sandbox import this file.

The student's code runs in a confined process. kmquiz asks it for values and calls, as `Runner` describes, and each
request gets a `SandboxReply`. Where the code gave no value, the reply has a `Failure`. Values cross as JSON, packed by
problems/questions/wire.py; an object that cannot be packed stays inside, and is known by a number, its handle.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Protocol, TypeAlias

from problems.questions import wire

# Each cell has its number in the notebook, or 0 if the code was typed into a box.
Cells: TypeAlias = tuple[tuple[int, str], ...]
Cause: TypeAlias = Literal["error", "lacking", "time", "memory", "output", "files", "crash"]

MEGABYTE = 2**20
MEMORY = 512 * MEGABYTE
MOST_OUTPUT = 5_000_000  # bytes printed or returned by one call
MOST_KEPT = 2000  # characters of what one call or test prints
MOST_WRITTEN = 64 * MEGABYTE  # in all
MOST_FILES = 1000
READY = "ready"  # what the parent process says on Linux, once it has proved its guards


@dataclass(frozen=True)
class Failure:
    """The reason why code gave no value.

    The cause is `lacking` if the code wants a package, a file, a right or a library's version that the student may have
    had. `classes` names the error's class and its ancestors, each after its module.
    """

    cause: Cause
    type: str = ""  # the name of the error's class
    message: str = ""  # the error's text or, for the cause "time", the limit in seconds
    cell: int = 0
    line: int = 0
    classes: tuple[str, ...] = ()

    @property
    def certain(self) -> bool:
        """Return whether the code is at fault, and not perhaps the sandbox."""
        return self.cause not in ("lacking", "crash")

    @property
    def ends_process(self) -> bool:
        """Return whether the process has crashed or passed a limit, and so can take no more requests."""
        return self.cause not in ("error", "lacking")

    def __str__(self) -> str:
        stopped = {
            "time": f"it was stopped after {self.message} seconds of computing",
            "memory": f"it asked for more than {MEMORY // MEGABYTE} MB of memory",
            "output": "it was stopped for printing or returning more than 5 MB",
            "files": f"it was stopped for writing more than {MOST_WRITTEN // MEGABYTE} MB or {MOST_FILES} files",
            "crash": "the sandbox stopped while running it",
        }
        reason = stopped.get(self.cause, f"{self.type}: {self.message}".rstrip(": "))
        if self.cell:
            return f"{reason} (cell {self.cell}, line {self.line})"
        return f"{reason} (line {self.line})" if self.line else reason


@dataclass(frozen=True)
class SandboxReply:
    """The outcome of one request. Its values are packed by `wire`."""

    value: Any = None
    failure: Failure | None = None
    skipped: tuple[Failure, ...] = ()  # the failure of each cell that did not run to its end
    printed: str = ""  # the end of what the code printed
    changed: Any = None  # a call's arguments and keywords, if it changed them
    unsure: str = ""  # why the student's own machine may give something else

    @cached_property
    def text(self) -> str:
        """Return the value as a student would type it."""
        return wire.as_text(self.value)


class Runner(Protocol):
    """A student's code, wherever it runs. Arguments are packed by `wire`."""

    @property
    def running(self) -> bool:
        """Return whether the code that was last loaded is still there."""

    def get(self, name: str, owner: int | None = None) -> SandboxReply:
        """Return the value of one of the code's names, or an attribute of the object whose handle is `owner`."""

    def call(self, function: Any, arguments: Any, keywords: Any) -> SandboxReply:
        """Call a function, method or class that the code has returned."""


def blamed(failure: Failure, loaded: SandboxReply) -> Failure:
    """Return the failure to report, given the reply to loading the code.

    A name is usually missing because its cell failed, and that failure says more.
    """
    return loaded.skipped[0] if failure.type == "NameError" and loaded.skipped else failure


def doubt_about(failures: Sequence[Failure]) -> str:
    """Return why a person must look at these failures, or nothing if the code is surely at fault."""
    for failure in failures:
        if failure.cause == "lacking":
            return f"Its code may work on the student's machine, but not in the sandbox: {failure}."
        if not failure.certain:
            return f"Its code could not be run to the end: {failure}."
    return ""
