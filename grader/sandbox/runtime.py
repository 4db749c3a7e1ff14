"""The sandbox's runtime: fetched once into the user's cache, checked against pinned sums, and made quick to start."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Mapping
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

from problems.errors import InputError
from problems.questions import wire

PYODIDE = "314.0.8"
FROM_NPM = {
    "pyodide.mjs": "1bb8cc14f9405aaa7cd4e00c12edd0a8539de9cc026618d6ee5a9663f367dc70",
    "pyodide.asm.mjs": "22514b8be6980e28a02c8b1d6387ce8dfe666fc4edf8d547cff5dce29ff4d972",
    "pyodide.asm.wasm": "e14d49ceca9b4a0e274ea918f3a898de2d3880b6e5573a6cfe1a2267ecc70329",
    "python_stdlib.zip": "2bd3394a145bfbbe5bbc9d9d6ab9136abbb986c6fef6c142b3a2962227aa5c28",
}
PLATFORM = "pyemscripten_2026_0_wasm32"
WHEELS = {
    f"numpy-2.6.0-cp314-cp314-{PLATFORM}.whl": "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc",
    "sympy-1.14.0-py3-none-any.whl": "e091cc3e99d2141a0ba2847328f5479b05d94a6635cb96148ccb3f34671bd8f5",
    "mpmath-1.3.0-py3-none-any.whl": "a0b2b9fe80bbcd81a6647ff13108738cfb482d481d826cc0e02f5b35e5c88d2c",
}
# Two hooks for inside/main.mjs, in a file whose sum is pinned: where an extension goes, and where chance comes from.
HOOKS = {
    b"getMemory(metadata.memorySize+memAlign)": b"Module.placeAt??getMemory(metadata.memorySize+memAlign)",
    b"(randomFill=initRandomFill())(view)": b"Module.chance(view)",
}
HERE = Path(__file__).parent
OURS = [*(HERE / "inside" / name for name in ("main.mjs", "bare.mjs", "guest.py", "wide.py")), Path(wire.__file__)]
MEMORY = 512 * 2**20  # bytes for Python
INSTALL = 'pip install ".[code]"'
_FINDING = Lock()  # Deno is found through sysconfig, whose first use fails in a second thread before Python 3.12


class Unavailable(InputError):
    """The sandbox is not installed, or its runtime cannot be had. The message gives the remedy."""


def installed() -> bool:
    return all(map(find_spec, ["deno", "filelock", "platformdirs", "psutil"]))


def _deno() -> str:
    from deno import find_deno_bin

    with _FINDING:
        return str(find_deno_bin())


def start(folder: Path, *arguments: str) -> "subprocess.Popen[bytes]":
    """Deno, with leave to read its own runtime and no other, and with none of our environment."""
    engine = ["--disallow-code-generation-from-strings", f"--wasm-max-mem-pages={MEMORY // 2**16}"]
    engine += ["--liftoff-only", "--max-opt=1"]  # most runs are over before optimising them would pay
    closed = ["--no-prompt", "--no-config", "--no-lock", "--no-remote", "--no-npm", "--deny-import", "--allow-read=."]
    environment = {"DENO_DIR": str(folder.parent / "deno"), "DENO_NO_UPDATE_CHECK": "1", "DENO_NO_PACKAGE_JSON": "1"}
    if "SYSTEMROOT" in os.environ:  # no program starts on Windows without it
        environment["SYSTEMROOT"] = os.environ["SYSTEMROOT"]
    command = [_deno(), "run", *closed, f"--v8-flags={','.join(engine)}", "main.mjs", *arguments]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, cwd=folder, env=environment, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)


def _say(doing: str) -> None:
    print(f"Setting up the sandbox, once: {doing}.", file=sys.stderr, flush=True)


def _sum(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def _fetch(what: str, command: list[str], sums: Mapping[str, str], downloads: Path) -> None:
    """The registries' own clients do the fetching, so the user's mirrors, proxies and certificates apply."""
    if all((downloads / name).is_file() and _sum(downloads / name) == pinned for name, pinned in sums.items()):
        return
    _say(f"fetching {what}")
    with TemporaryDirectory(dir=downloads) as scratch:
        environment = os.environ | {"DENO_DIR": scratch, "NO_COLOR": "1", "DENO_NO_PACKAGE_JSON": "1"}
        done = subprocess.run(command, cwd=scratch, env=environment, capture_output=True, text=True, errors="replace")
        for name, pinned in sums.items():
            file = next(Path(scratch).rglob(name), None)
            if file is None:
                said = " ".join(done.stderr.strip().splitlines()[-2:])
                raise Unavailable(f"{what} could not be fetched. Check your connection and run this again. ({said})")
            if _sum(file) != pinned:
                raise Unavailable(f"the registry's {name} is not the file that kmquiz has pinned, so it was not used.")
            file.replace(downloads / name)


def fetch(downloads: Path) -> None:
    downloads.mkdir(parents=True, exist_ok=True)
    npm = [_deno(), "cache", "--no-config", "--no-lock", f"npm:pyodide@{PYODIDE}"]
    _fetch("Pyodide (6 MB)", npm, FROM_NPM, downloads)
    pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:", "--python-version=3.14"]
    pins = ["==".join(name.split("-")[:2]) for name in WHEELS]
    _fetch("NumPy and SymPy (12 MB)", [*pip, f"--platform={PLATFORM}", *pins], WHEELS, downloads)


def _lay_out(downloads: Path, folder: Path) -> None:
    packages = folder / "packages"
    packages.mkdir(parents=True, exist_ok=True)
    for file in [*OURS, *(downloads / name for name in [*FROM_NPM, *WHEELS])]:
        shutil.copyfile(file, (packages if file.suffix in (".py", ".whl") else folder) / file.name)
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


def _save_memory(folder: Path, package: str) -> None:
    process = start(folder, "save", package)
    layout, _, memory = process.communicate()[0].partition(b"\n")
    if process.returncode:
        raise Unavailable(f"the sandbox does not start on this machine. {layout.decode(errors='replace')}")
    (folder / f"{package}.memory").write_bytes(memory)
    (folder / f"{package}.part").write_bytes(layout)
    (folder / f"{package}.part").replace(folder / f"{package}.json")  # last and whole, as it says that all is ready


@cache
def version() -> str:
    parts = [repr((FROM_NPM, WHEELS, HOOKS)).encode(), *(file.read_bytes() for file in OURS)]
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]


def ready(package: str = "numpy") -> Path:
    """The folder of a runtime that starts with this package imported. Only the first call needs a connection."""
    if not installed():
        raise Unavailable(f"the sandbox is not installed. In kmquiz's own folder, run: {INSTALL}")
    from filelock import FileLock
    from platformdirs import user_cache_path

    home = Path(os.environ.get("KMQUIZ_CACHE") or user_cache_path("kmquiz")).resolve() / "sandbox"
    folder = home / version()
    if (folder / f"{package}.json").exists():
        return folder
    try:
        home.mkdir(parents=True, exist_ok=True)
        with FileLock(home / "lock"):
            if not any(folder.glob("*.memory")):
                fetch(home / "downloads")
                _lay_out(home / "downloads", folder)
            if not (folder / f"{package}.json").exists():
                _say(f"preparing {package}")
                _save_memory(folder, package)
    except OSError as error:
        raise Unavailable(f"the sandbox cannot be set up in {home}: {error}. Set KMQUIZ_CACHE to a folder.") from None
    return folder
