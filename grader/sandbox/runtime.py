"""Choose the sandbox: Linux's own where it works, and otherwise WebAssembly if that extra is installed.

Linux's needs Landlock, which is the kernel's way for a process to give up its access to files. The extra is the
optional dependencies that `pip install ".[code]"` brings. The rest of the grader calls `start` for a new confined
process, and never needs to know which sandbox it is. A group is a set of libraries, such as pandas, that is imported
ahead for code that names it.
"""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, TypeAlias

from grader.sandbox.inside.libraries import groups_for
from grader.sandbox.process import Process, Unavailable
from problems.questions import wire

__all__ = ["INSTALL", "Unavailable", "installed", "ready", "start", "start_ahead", "version"]

Engine: TypeAlias = Literal["linux", "webassembly"]
INSTALL = 'pip install ".[code]"'
SETTING = "KMQUIZ_SANDBOX"


@cache
def _has_landlock() -> bool:
    if sys.platform != "linux":
        return False
    from landlockpy import supported

    return supported()


def _has_extra() -> bool:
    return all(map(find_spec, ["deno", "filelock", "platformdirs"]))


def engine() -> Engine:
    """Return the sandbox to use, or raise Unavailable."""
    chosen = os.environ.get(SETTING, "")
    if chosen not in ("", "webassembly"):
        raise Unavailable(f'{SETTING} is "{chosen}". Set it to "webassembly", or unset it.')
    if not chosen and _has_landlock():
        return "linux"
    if _has_extra():
        return "webassembly"
    lacks = "this Linux has no Landlock, and " if sys.platform == "linux" and not chosen else ""
    raise Unavailable(f"{lacks}the WebAssembly sandbox is not installed. In kmquiz's own folder, run: {INSTALL}")


def installed() -> bool:
    """Return whether there is a sandbox, without starting it."""
    return _has_extra() or (not os.environ.get(SETTING) and _has_landlock())


@cache
def _version_of(name: Engine | None) -> str:
    from grader.sandbox import linux

    here = Path(__file__).parent
    sources = [file.read_bytes() for file in sorted([*here.rglob("*.py"), *here.rglob("*.mjs"), Path(wire.__file__)])]
    libraries = linux.version() if name == "linux" else None  # WebAssembly's are pinned in our source
    return sha256(b"".join([repr((name, libraries)).encode(), *sources])).hexdigest()[:16]


def version() -> str:
    """Return a digest of the sandbox and its libraries. A run that was kept is made again when this changes."""
    try:
        return _version_of(engine())
    except Unavailable:
        return _version_of(None)


def ready(groups: frozenset[str] = frozenset()) -> None:
    """Set the sandbox up with these groups of libraries, or raise Unavailable. WebAssembly may need a download."""
    if engine() == "linux":
        from grader.sandbox.linux import parent_for

        parent_for(groups).wait_until_ready()
    else:
        from grader.sandbox.webassembly import folder_for

        folder_for(groups)


@cache
def _start_parent(groups: frozenset[str]) -> None:
    with suppress(Unavailable):  # the first run will say why
        if engine() == "linux":
            from grader.sandbox.linux import parent_for

            parent_for(groups)


def start_ahead(sources: Sequence[str]) -> None:
    """Have Linux's sandbox get ready on another core, for whichever of these answers names the most libraries."""
    if sources:
        _start_parent(max(map(groups_for, sources), key=len))


def start(groups: frozenset[str]) -> Process:
    """Return a new process, in which these groups of libraries have been imported."""
    if engine() == "linux":
        from grader.sandbox.linux import Child

        return Child(groups)
    from grader.sandbox.webassembly import Deno

    return Deno(groups)
