"""The files of kmquiz itself, and a digest of them by which caches notice an upgrade.

The digest is the sum of the files' checksums, so the order in which the system lists them makes no difference.
"""

import os
from collections.abc import Iterator
from functools import cache
from io import FileIO
from pathlib import Path
from zlib import crc32

ROOT = Path(__file__).parents[2]


def _file_names() -> Iterator[str]:
    """Yield the paths of the program's files. They are plain text, since pathlib would slow every command down."""
    for package in ("grader", "problems", "templates"):
        for folder, subfolders, files in os.walk(ROOT / package):
            subfolders[:] = [name for name in subfolders if name != "__pycache__"]
            yield from (f"{folder}/{file}" for file in files)


def program_files() -> list[Path]:
    """Return every file of the three packages, with their templates and fonts."""
    return sorted(map(Path, _file_names()))


@cache
def program_digest() -> int:
    """Return a digest of kmquiz's own source. Cached results include it, so an upgrade marks everyone again."""
    digest = 0
    for name in _file_names():
        with FileIO(name) as file:
            digest += crc32(file.readall())
    return digest
