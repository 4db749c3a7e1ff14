"""The interface that both sandboxes offer: a process of one student's own.

linux.py's `Child` and webassembly.py's `Deno` each implement `Process`. session.py sends such a process requests, one
line of JSON each, and reads its replies, without knowing which sort it is.
"""

from typing import Protocol

from problems.errors import InputError


class Unavailable(InputError):
    """Raised when no sandbox can run here. The message gives the reason and the remedy."""


class Process(Protocol):
    """A confined process that is running `inside/guest.py`, and is waiting for its first request."""

    pid: int
    is_native: bool  # it has the speed and the memory that the same code has outside

    def send(self, data: bytes) -> None:
        """Send a request, or raise OSError if the process does not take it."""

    def receive(self, seconds: float) -> bytes | None:
        """Return what the process has written, None if nothing came in time, or no bytes if it has ended."""

    def has_written_too_much(self) -> bool:
        """Return whether the process is past its limits for files."""

    def stop(self) -> None:
        """End the process, and remove what it wrote."""
