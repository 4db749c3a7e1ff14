"""A child's connection to kmquiz, on Linux.

Requests come in on a socket, and replies go out on a pipe. Each reply is written at once, so that it survives a later
call that never ends. But waking kmquiz for each would cost more than most calls do, so kmquiz does not wait on the
pipe. It waits on the socket, where the child rings a bell when a request is done or the pipe is filling up.
"""

import os
from collections.abc import Iterator

PIECE = 4096  # bytes. Even the smallest pipe holds two pieces


class Channel:
    """The child's ends of the socket and the pipe."""

    def __init__(self, socket: int, pipe: int) -> None:
        self._socket, self._pipe = socket, pipe
        self._unannounced = 0  # bytes that were written since the last ring

    def requests(self) -> Iterator[bytes]:
        """Yield each request, and ring before waiting for one. It ends when kmquiz hangs up."""
        with os.fdopen(self._socket, "rb") as lines:
            self._ring()
            for line in lines:
                yield line
                self._ring()

    def say(self, text: str) -> None:
        """Write one line to the pipe."""
        line, written = text.encode() + b"\n", 0
        while written < len(line):
            count = os.write(self._pipe, line[written : written + PIECE])
            written += count
            self._unannounced += count
            if self._unannounced >= PIECE:
                self._ring()

    def _ring(self) -> None:
        os.write(self._socket, b"!")
        self._unannounced = 0
