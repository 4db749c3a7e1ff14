"""Check that the sandbox's restrictions hold, before any student's code runs.

A kernel or a container may accept a restriction (a guard, in guards.py) and leave it without effect. So parent.py
confines one child process as it would a student's, and that child tries each thing that must be impossible. If any
succeeds, the sandbox is not used.
"""

import mmap
import os
import resource
import socket
from collections.abc import Callable
from pathlib import Path

from grader.sandbox.inside.replies import MEMORY


def _start_a_process() -> None:
    if os.fork() == 0:
        os._exit(0)


def _succeeds(action: Callable[[], object]) -> bool:
    try:
        action()
    except (OSError, ValueError):
        return False
    return True


def broken_guards(neighbours_file: Path, parent: int) -> list[str]:
    """Return what this confined process can do and must not. `neighbours_file` is in another's scratch space."""
    forbidden: dict[str, Callable[[], object]] = {
        "read kmquiz's own files": Path(__file__).read_bytes,
        "read another student's files": neighbours_file.read_bytes,
        "read another process's environment": Path(f"/proc/{parent}/environ").read_bytes,
        "write outside its scratch space": neighbours_file.with_name("written").touch,
        "open a socket": socket.socket,
        "start a process": _start_a_process,
        "signal a process": lambda: os.kill(parent, 0),
        "take too much memory": lambda: mmap.mmap(-1, 2 * MEMORY, mmap.MAP_PRIVATE),
        "change its limits": lambda: resource.setrlimit(resource.RLIMIT_CORE, (0, 0)),
    }
    return [deed for deed, action in forbidden.items() if _succeeds(action)]
