"""The names of the files in a quiz's folder, and ways to write and read them safely.

A crash, a full disk or a second run must never leave half a file, or old files mixed with new. So one file is written
aside and then renamed, and a command's many files wait in a `Staging` until all are ready.
"""

import gc
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from secrets import token_hex
from typing import TypeVar
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo
from zlib import crc32

import msgspec

from grader.store.locking import lock
from problems.errors import InputError

KEY, OVERRIDES, NOTEBOOKS, RECORDS = "key.json", "overrides.csv", "notebooks", "records.sqlite"
LINKS, STAFF_LINKS, STAMP, DERIVED = "links.csv", "staff-links.csv", ".stamp", ".cache/derived"
RESULTS, FEEDBACK, UPLOAD = "results/results.json", "results/feedback", "results/upload.csv"
OVERRIDE_HEADINGS = ("student", "part", "marks", "comment")
FORMAT = 3  # of the records, the key and the results. `grader/upgrading` opens the earlier ones
Location = str | PathLike[str]
Stored = TypeVar("Stored")


def paths_in(named: Iterable[Location | Iterable[Location]]) -> list[Path]:
    """Return one flat list of paths, since a caller may name files one by one or in lists."""
    return [Path(path) for entry in named for path in ([entry] if isinstance(entry, str | PathLike) else entry)]


def _bytes(content: str | bytes) -> bytes:
    return content.encode("utf-8", "replace") if isinstance(content, str) else content


@dataclass(frozen=True)
class Staging:
    """A place where new files wait until all are written. It can be sent to a worker."""

    folder: Path
    waiting: Path  # the temporary folder that holds the new files
    removed: list[str] = field(default_factory=list)  # the files that the commit will delete

    def path(self, name: str) -> Path:
        """Return where to write the new file of this name, which is relative to the folder."""
        path = self.waiting / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def write(self, name: str, content: str | bytes) -> None:
        self.path(name).write_bytes(_bytes(content))

    def has(self, name: str) -> bool:
        return (self.waiting / name).exists()

    def current(self, name: str) -> Path:
        """Return the path that now holds what the named file will contain after the commit."""
        return (self.waiting if self.has(name) else self.folder) / name

    def remove(self, *names: str) -> None:
        """Note files to delete at the commit."""
        self.removed.extend(names)

    def _names(self) -> list[str]:
        """Return the names of the waiting files. There is one for each student, and pathlib is slow with so many."""
        names = []
        for parent, _, files in os.walk(self.waiting):
            start = "".join(f"{part}/" for part in Path(parent).relative_to(self.waiting).parts)
            names += [start + file for file in files]
        return names

    def check_free(self) -> None:
        """Refuse to go on if a table or zip that will be replaced is open in another program.

        Windows cannot replace a file that Excel has open. Finding that out halfway would mix old files with new.
        """
        tables = (self.folder / name for name in (*self._names(), *self.removed) if name.endswith((".csv", ".zip")))
        for path in filter(Path.exists, tables):
            try:
                # Neither call changes the file. They are made only to see whether they are refused.
                path.replace(path)
                path.open("r+b").close()
            except PermissionError:
                raise InputError(
                    f"{path} is open in another program, or is read-only, so nothing was changed. "
                    "Close the file and run the command again."
                ) from None

    def commit(self, *last: str) -> None:
        """Move the waiting files into place.

        The files in `last` record the others, so they move only when those are in place, and in this order.
        """
        for name in self.removed:
            (self.folder / name).unlink(missing_ok=True)
        self.removed.clear()
        names = self._names()
        for parent in {name.rpartition("/")[0] for name in names}:
            (self.folder / parent).mkdir(parents=True, exist_ok=True)
        for name in sorted(names, key=lambda name: last.index(name) if name in last else -1):
            (self.waiting / name).replace(self.folder / name)


@contextmanager
def locked_for_change(folder: Path) -> Iterator[Staging]:
    """Hold the folder's lock, and yield a place for its new files. Whatever is not committed is thrown away."""
    folder.mkdir(parents=True, exist_ok=True)
    # A name of its own, because a killed run's workers may still be writing to theirs.
    staging = Staging(folder, folder / f".staging-{token_hex(4)}")
    with lock(folder):
        try:
            yield staging
        finally:
            for leftover in folder.glob(".staging-*"):
                shutil.rmtree(leftover, ignore_errors=True)


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path, which takes the place of `path` if the block ends without an error."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{path.name}.{token_hex(4)}")
    try:
        yield unfinished
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def write_whole(path: Path, content: str | bytes, private: bool = False) -> None:
    """Write a file, so that it has either all the new content or the old. Only its owner may read a `private` one."""
    with _replacing(path) as unfinished:
        unfinished.touch(0o600 if private else 0o666)
        unfinished.write_bytes(_bytes(content))


def write_zip(path: Path, files: Iterable[tuple[str, str | bytes]]) -> None:
    """Write a zip of these names and contents, whole or not at all. A script in it is marked as executable."""
    with _replacing(path) as unfinished, ZipFile(unfinished, "w") as archive:
        for name, content in files:
            entry, data = ZipInfo(name), _bytes(content)
            unix_mode = 0o100755 if data.startswith(b"#!") else 0o100644
            entry.external_attr = unix_mode << 16  # a zip keeps a file's permissions in the upper 16 bits
            archive.writestr(entry, data, ZIP_DEFLATED, compresslevel=3)


@contextmanager
def garbage_collection_paused() -> Iterator[None]:
    """Pause the garbage collector, since a large class is a million small objects and none is garbage."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def read_cache(path: Path, record: type[Stored]) -> Stored | None:
    """Return a cache's content, or None if it is absent or damaged and must be made again."""
    try:
        data = path.read_bytes()
        with garbage_collection_paused():
            return msgspec.msgpack.decode(data[4:], type=record) if data[:4] == _checksum(data[4:]) else None
    except (OSError, msgspec.DecodeError):
        return None


def cache_bytes(record: object) -> bytes:
    """Return a record as the content of a cache file, after a checksum."""
    data = msgspec.msgpack.encode(record)
    return _checksum(data) + data


def _checksum(data: bytes) -> bytes:
    return crc32(data).to_bytes(4)


class _Versioned(msgspec.Struct):
    """The one field that is read first from a stored file, to know how to read the rest."""

    format: int


def load(path: Path, record: type[Stored], remedy: str) -> Stored:
    """Return the record in a JSON file, as `decoded` does."""
    return decoded(path, path.read_bytes(), record, remedy)


def decoded(path: Path, data: bytes, record: type[Stored], remedy: str) -> Stored:
    """Return the record in a JSON file's bytes.

    A file from a newer release is refused as such, even if it cannot be decoded. For a damaged one, the error ends in
    `remedy`.
    """
    try:
        with garbage_collection_paused():
            loaded = msgspec.json.decode(data, type=record)
        version = loaded.format  # type: ignore[attr-defined]
    except msgspec.DecodeError as error:
        try:
            version = msgspec.json.decode(data, type=_Versioned).format
        except msgspec.DecodeError:
            version = FORMAT  # not even its format can be read, so it is simply damaged
        if version <= FORMAT:
            raise InputError(f"{path} is damaged ({error}). {remedy}") from None
    if version > FORMAT:
        raise InputError(f"{path} was written by a newer kmquiz (format {version}). Upgrade kmquiz.")
    return loaded
