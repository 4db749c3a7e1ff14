"""This tree and the first release, each installed as a user would, in an environment of its own."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from timing import Timing, timed

ROOT = Path(__file__).parents[2]
RELEASE = "a6cf96f"
NOT_COUNTED = {"pip", "setuptools", "numpy", "sympy", "mpmath"}
# With PYTHONPATH, both would run the same code.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
_SIZES = """
import importlib.metadata, json
sizes = {d.name: sum(f.locate().stat().st_size for f in d.files) for d in importlib.metadata.distributions()}
print(json.dumps(sizes))
"""


@dataclass(frozen=True)
class Program:
    home: Path

    def __call__(self, *arguments, memory=False) -> Timing:
        return timed(self.home / "bin/kmquiz", *arguments, env=ENVIRONMENT, memory=memory)

    def megabytes(self) -> dict[str, float]:
        """Each package's files, with their bytecode."""
        sizes = json.loads(subprocess.check_output([self.home / "bin/python", "-I", "-c", _SIZES]))
        return {name: size / 1e6 for name, size in sizes.items() if name.lower() not in NOT_COUNTED}

    def add(self, *requirements) -> "Program":
        if not self.home.exists():
            timed(sys.executable, "-m", "venv", self.home, env=ENVIRONMENT)
        timed(self.home / "bin/pip", "install", *requirements, env=ENVIRONMENT)
        return self


def this_tree(home: Path) -> Program:
    """It fails if a dependency has no wheel."""
    return Program(home).add("--only-binary", ":all:", ROOT)


def release(peers: Path) -> Program:
    home, source = peers / RELEASE, peers / f"{RELEASE}.zip"
    if not (home / "ready").exists():
        peers.mkdir(parents=True, exist_ok=True)
        timed("git", "archive", "--output", source, RELEASE, cwd=ROOT)
        Program(home).add(source)
        (home / "ready").touch()
    return Program(home)
