"""The Python side of the WebAssembly sandbox, which is used where Linux's own is not to be had.

The JavaScript in main.mjs calls `prepare` once, and the interpreter's memory is then saved. Each student's process
starts from that memory, and main.mjs calls `answer` for each request. A `Guest` (guest.py) is what runs the student's
cells. Here NumPy's integers have only 32 bits, so `WideGuest` adds the checks for overflow in wide.py.
"""

import importlib.machinery
import importlib.util
import json
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from types import CodeType
from typing import Any

from grader.sandbox.inside import libraries
from grader.sandbox.inside.guest import Guest
from grader.sandbox.inside.replies import SandboxReply

PACKAGES = Path("/packages")
NARROW = "It was run in WebAssembly, where NumPy's integers have 32 bits, and that may have changed its result."


class Extensions:
    """A finder of NumPy's compiled modules, which cannot be imported from inside its wheel."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> importlib.machinery.ModuleSpec | None:
        file = PACKAGES / f"{name}.so"
        return importlib.util.spec_from_file_location(name, file) if file.exists() else None


def _wide() -> Any:
    """Return the module `wide`, which can be imported only once NumPy can."""
    return import_module("grader.sandbox.inside.wide")


class WideGuest(Guest):
    """A guest that runs code with the checks of `wide`, and says when those leave a result in doubt."""

    def compiled(self, source: str, file: str) -> CodeType:
        with suppress(RecursionError):  # a sum of hundreds of terms is too deep to rewrite
            return compile(_wide().with_checks(self.parsed(source, file)), file, "exec")
        self.unsure = NARROW
        return compile(source, file, "exec")

    def attempt(self, action: Callable[[], Any]) -> SandboxReply:
        _wide().start()
        reply = super().attempt(action)
        return reply if _wide().is_sure else replace(reply, unsure=NARROW)


def prepare(groups: list[str]) -> None:
    """Import the libraries. All that is done here is in the saved memory, and costs a student nothing."""
    sys.meta_path.insert(0, Extensions)
    sys.path.extend(str(wheel) for wheel in sorted(PACKAGES.glob("*.whl")))
    libraries.prepare(groups)
    _wide()


_guest = WideGuest()


def answer(line: str, say: Callable[[str], object]) -> None:
    """Carry out a request that comes as JSON, and say each reply as JSON."""
    for reply in _guest.replies_to(*json.loads(line)):
        say(json.dumps(reply, default=vars))
