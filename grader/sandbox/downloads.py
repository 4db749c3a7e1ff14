"""Fetch the files of the WebAssembly sandbox once, and check them against pinned sums.

Where Linux's own sandbox is not to be had, students' code runs in Pyodide, which is Python compiled to WebAssembly.
Pyodide runs under Deno, a JavaScript engine. `fetch` gets Pyodide from npm and the libraries from PyPI. Each table
below gives a file's SHA-256 sum, and a file that differs is never used.
"""

import hashlib
import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

from grader.sandbox.process import Unavailable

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
    # For visible tests, which run inside the sandbox.
    "pytest-9.2.0-py3-none-any.whl": "07acdcf88ec174f907dc01af70bf52d49b014bbab03faeeade31c96b18c2e588",
    "pluggy-1.7.0-py3-none-any.whl": "7dd7b0d8832ba3cb632c306926ded123429211b83641b35dc5c41ad2d34f9bec",
    "iniconfig-2.3.1-py3-none-any.whl": "9121e2c1fdb355232495be3194c8dfe87ccc2d5dee45947b78e68f499790d7a7",
    "packaging-26.4-py3-none-any.whl": "81383611a09c1bc0b08b76e0fd5829d7c6824c65b27a6aee339da133f4233ea2",
    "pygments-2.21.1-py3-none-any.whl": "25abec17e464ad42ce80606a0f2f9d9097c59868e168ec41f28620c1d74f15e6",
}
_FINDING = Lock()  # Deno is found through sysconfig, whose first use fails in a second thread before Python 3.12


def deno() -> str:
    """Return the path of the Deno program."""
    from deno import find_deno_bin

    with _FINDING:
        return str(find_deno_bin())


def announce(doing: str) -> None:
    print(f"Setting up the sandbox, once: {doing}.", file=sys.stderr, flush=True)


def network_settings() -> dict[str, str]:
    """Return the variables that give Deno the certificates and the proxy that the user has set for other programs.

    By itself Deno trusts only its own list of authorities, and reads neither `cafile` nor `https-proxy` in .npmrc.
    """
    npmrc = Path.home() / ".npmrc"
    lines = npmrc.read_text("utf-8-sig", "replace").splitlines() if npmrc.is_file() else []
    npm = {name.strip(): value.strip(" \"'") for name, _, value in (line.partition("=") for line in lines)}
    stated = {"DENO_CERT": os.path.expanduser(npm.get("cafile", "")), "HTTPS_PROXY": npm.get("https-proxy", "")}  # noqa: PTH111
    return {"DENO_TLS_CA_STORE": "mozilla,system"} | {name: value for name, value in stated.items() if value}


def _sum(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def _fetch(what: str, command: list[str], sums: Mapping[str, str], downloads: Path, **settings: str) -> None:
    """Fetch what is missing through a registry's own client, so that the user's mirrors and proxies apply.

    `command` is run in a scratch folder, and each file that `sums` names is moved from there to `downloads`. `settings`
    are environment variables for the command, and the user's own override them.
    """
    if all((downloads / name).is_file() and _sum(downloads / name) == pinned for name, pinned in sums.items()):
        return
    announce(f"fetching {what}")
    with TemporaryDirectory(dir=downloads) as scratch:
        ours = {"DENO_DIR": scratch, "NO_COLOR": "1", "DENO_NO_PACKAGE_JSON": "1"}
        environment = settings | os.environ | ours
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
    """Put Pyodide's files and the wheels in the folder `downloads`, unless they are there already."""
    downloads.mkdir(parents=True, exist_ok=True)
    npm = [deno(), "cache", "--no-config", "--no-lock", f"npm:pyodide@{PYODIDE}"]
    _fetch("Pyodide (6 MB)", npm, FROM_NPM, downloads, **network_settings())
    pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:", "--python-version=3.14"]
    pins = ["==".join(name.split("-")[:2]) for name in WHEELS]  # such as "sympy==1.14.0"
    _fetch("NumPy, SymPy and pytest (14 MB)", [*pip, f"--platform={PLATFORM}", *pins], WHEELS, downloads)
