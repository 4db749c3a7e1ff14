"""The sandbox on other systems: Python compiled to WebAssembly (Pyodide), under the JavaScript engine Deno.

Code in WebAssembly can reach only what its host allows, and Deno is allowed only to read its own folder. Starting
Pyodide and importing NumPy is slow. So `folder_for` does that once and saves the interpreter's whole memory in a file,
from which each student's process (`Deno`) starts. A group is a set of libraries, such as SymPy, that is imported only
if some code names it.
"""

import hashlib
import json
import os
import shutil
import subprocess
import zipfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from queue import Empty, Full, Queue
from threading import Thread

from grader.sandbox.downloads import FROM_NPM, WHEELS, announce, deno, fetch
from grader.sandbox.inside.replies import MEMORY
from grader.sandbox.process import Unavailable

# Two changes to Pyodide's loader, each as its old text and its new. They let inside/main.mjs choose where in memory a
# compiled extension is put, and supply the random bytes. The file's sum is pinned, so the old texts are sure to be
# there.
HOOKS = {
    b"getMemory(metadata.memorySize+memAlign)": b"Module.placeAt??getMemory(metadata.memorySize+memAlign)",
    b"(randomFill=initRandomFill())(view)": b"Module.chance(view)",
}
ROOT = Path(__file__).parents[2]
INSIDE = Path(__file__).with_name("inside")
SCRIPTS = [INSIDE / "main.mjs", INSIDE / "bare.mjs"]
MODULES = [INSIDE / f"{name}.py" for name in ("failures", "guest", "libraries", "replies", "testing", "wasm", "wide")]
MODULES.append(ROOT / "problems" / "questions" / "wire.py")
ITS_GROUPS = frozenset(["pytest", "sympy"])  # pandas, SciPy, scikit-learn and matplotlib are not fetched
PATIENCE = 120  # seconds for a process to start


def start_deno(folder: Path, *arguments: str) -> "subprocess.Popen[bytes]":
    """Start Deno with leave to read its own folder and no other, and with none of our environment."""
    engine = ["--disallow-code-generation-from-strings", f"--wasm-max-mem-pages={MEMORY // 2**16}"]
    engine += ["--liftoff-only", "--max-opt=1"]  # most runs are over before optimising them would pay
    closed = ["--no-prompt", "--no-config", "--no-lock", "--no-remote", "--no-npm", "--deny-import", "--allow-read=."]
    environment = {"DENO_DIR": str(folder.parent / "deno"), "DENO_NO_UPDATE_CHECK": "1", "DENO_NO_PACKAGE_JSON": "1"}
    if "SYSTEMROOT" in os.environ:  # no program starts on Windows without it
        environment["SYSTEMROOT"] = os.environ["SYSTEMROOT"]
    command = [deno(), "run", *closed, f"--v8-flags={','.join(engine)}", "main.mjs", *arguments]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, cwd=folder, env=environment, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)


def _zip_our_modules(target: Path) -> None:
    with zipfile.ZipFile(target, "w") as archive:
        for module in MODULES:
            archive.write(module, module.relative_to(ROOT).as_posix())
        for package in {folder for module in MODULES for folder in module.relative_to(ROOT).parents[:-1]}:
            archive.writestr(f"{package.as_posix()}/__init__.py", "")


def _lay_out(downloads: Path, folder: Path) -> None:
    """Put the runtime together in `folder`, from the downloads and our own files."""
    packages = folder / "packages"
    packages.mkdir(parents=True, exist_ok=True)
    for file in [*SCRIPTS, *(downloads / name for name in [*FROM_NPM, *WHEELS])]:
        shutil.copyfile(file, (packages if file.suffix == ".whl" else folder) / file.name)
    _zip_our_modules(packages / "kmquiz.zip")
    loader = (folder / "pyodide.asm.mjs").read_bytes()
    for old, new in HOOKS.items():
        loader = loader.replace(old, new)
    (folder / "pyodide.asm.mjs").write_bytes(loader)
    for name in WHEELS:
        with zipfile.ZipFile(packages / name) as wheel:
            for member in wheel.namelist():
                if member.endswith(".so"):
                    module = member.partition(".")[0].replace("/", ".")
                    (packages / f"{module}.so").write_bytes(wheel.read(member))
    sizes = {file.name: file.stat().st_size for file in sorted(packages.iterdir())}
    (folder / "packages.json").write_text(json.dumps(sizes))


def _memory_name(groups: frozenset[str]) -> str:
    """Return the name of the saved memory in which these groups of libraries have been imported."""
    return "+".join(["numpy", *sorted(groups & ITS_GROUPS)])


def _save_memory(folder: Path, name: str) -> None:
    """Import a set of libraries once and save Python's memory, from which each student's process starts."""
    process = start_deno(folder, "save", name)
    # The process writes a line of JSON that describes the memory, and then the memory. On failure the line says why.
    layout, _, memory = process.communicate()[0].partition(b"\n")
    if process.returncode:
        raise Unavailable(f"the sandbox does not start on this machine. {layout.decode(errors='replace')}")
    (folder / f"{name}.memory").write_bytes(memory)
    (folder / f"{name}.part").write_bytes(layout)
    (folder / f"{name}.part").replace(folder / f"{name}.json")  # last and whole, as it says that all is ready


@cache
def _version() -> str:
    parts = [repr((FROM_NPM, WHEELS, HOOKS)).encode(), *(file.read_bytes() for file in (*SCRIPTS, *MODULES))]
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]


def folder_for(groups: frozenset[str]) -> Path:
    """Return the folder of a runtime that starts with these groups imported. Only the first call needs a connection."""
    from filelock import FileLock
    from platformdirs import user_cache_path

    home = Path(os.environ.get("KMQUIZ_CACHE") or user_cache_path("kmquiz")).resolve() / "sandbox"
    folder, name = home / _version(), _memory_name(groups)
    if (folder / f"{name}.json").exists():
        return folder
    try:
        home.mkdir(parents=True, exist_ok=True)
        with FileLock(home / "lock"):
            if not any(folder.glob("*.memory")):
                fetch(home / "downloads")
                _lay_out(home / "downloads", folder)
            if not (folder / f"{name}.json").exists():
                announce(f"preparing {name}")
                _save_memory(folder, name)
    except OSError as error:
        raise Unavailable(f"the sandbox cannot be set up in {home}: {error}. Set KMQUIZ_CACHE to a folder.") from None
    return folder


class Deno:
    """One student's `Process`. Threads do its reading and writing, since Windows cannot wait on a pipe for a time."""

    is_native = False

    def __init__(self, groups: frozenset[str]) -> None:
        import psutil

        self._process = start_deno(folder_for(groups), "serve", _memory_name(groups))
        self.pid = self._process.pid
        with suppress(AttributeError, psutil.Error):  # on Linux, a loop ends even if we are killed before it is
            psutil.Process(self.pid).rlimit(psutil.RLIMIT_CPU, (3600, 3600))
        self._written: Queue[bytes] = Queue(100)
        Thread(target=self._read_all, daemon=True).start()
        greeting = self.receive(PATIENCE)
        if greeting != b"{}\n":  # main.mjs writes this line when it is ready
            self.stop()
            raise Unavailable(f"the sandbox does not start on this machine. {greeting!r:.500}")

    def _read_all(self) -> None:
        assert self._process.stdout
        with self._process.stdout as pipe, suppress(Full):
            while data := os.read(pipe.fileno(), 2**16):
                self._written.put(data, timeout=PATIENCE)
            self._written.put(b"", timeout=PATIENCE)

    def _write(self, data: bytes) -> None:
        assert self._process.stdin
        with suppress(OSError, ValueError):  # it has ended, as the reader will see
            self._process.stdin.write(data)
            self._process.stdin.flush()

    def send(self, data: bytes) -> None:
        Thread(target=self._write, args=[data], daemon=True).start()

    def receive(self, seconds: float) -> bytes | None:
        try:
            return self._written.get(timeout=seconds)
        except Empty:
            return None

    def has_written_too_much(self) -> bool:
        return False  # its files are in its memory, which has a limit of its own

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()
