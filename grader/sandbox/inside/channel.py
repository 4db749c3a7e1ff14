"""The connection to kmquiz of a child, which is the confined process that runs one student's code on Linux.

Requests come in on a socket, and replies go out on a pipe. Each reply is written at once, so that it survives a later
call that never ends. But waking kmquiz for each would cost more than most calls do, so kmquiz does not wait on the
pipe. It waits on the socket, where the child rings a bell when a request is done or the pipe is filling up. To ring is
to write one byte. The other end is `Child`, in sandbox/linux.py.
"""

import os
from collections.abc import Iterator
from typing import Any

import msgspec

PIECE = 4096  # bytes. Even the smallest pipe holds two pieces
_encoder = msgspec.json.Encoder(enc_hook=str.__str__)  # a text may be of a subclass, such as NumPy's


class Channel:
    """The child's ends of the socket and the pipe."""

    def __init__(self, socket: int, pipe: int) -> None:
        self._socket, self._pipe = socket, pipe
        self._unannounced = 0  # bytes that were written since the last ring

    def requests(self) -> Iterator[list[Any]]:
        """Yield each request, and ring before waiting for one. It ends when kmquiz hangs up."""
        with os.fdopen(self._socket, "rb") as lines:
            self._ring()
            for line in lines:
                yield msgspec.json.decode(line)
                self._ring()

    def say(self, message: object) -> None:
        """Write a message to the pipe, as one line of JSON."""
        line, written = _encoder.encode(message) + b"\n", 0
        while written < len(line):
            count = os.write(self._pipe, line[written : written + PIECE])
            written += count
            self._unannounced += count
            if self._unannounced >= PIECE:
                self._ring()

    def _ring(self) -> None:
        os.write(self._socket, b"!")
        self._unannounced = 0
