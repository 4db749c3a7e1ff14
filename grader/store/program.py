"""The files of kmquiz itself, and a digest of them by which caches notice an upgrade."""

from functools import cache
from pathlib import Path
from zlib import crc32

ROOT = Path(__file__).parents[2]


def program_files() -> list[Path]:
    """Return every file of the three packages, with their templates and fonts."""
    found = (path for package in ("grader", "problems", "templates") for path in (ROOT / package).rglob("*.*"))
    return sorted(path for path in found if path.suffix != ".pyc")


@cache
def program_digest() -> int:
    """Return a digest of kmquiz's own source. Cached results include it, so an upgrade marks everyone again."""
    return sum(crc32(path.read_bytes()) for path in program_files())
