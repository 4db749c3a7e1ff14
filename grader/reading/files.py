"""List the files in folders and zips, and in zips inside those, within limits on their number and size.

`files_in` is the way in. The limits are there because a student's zip could unpack to any size. A file that passes one,
or is damaged, is still listed, and says why when it is read, so that it never stops the rest of the class.

A file is read only when it is asked for. Only scans are ever unpacked to disk.
"""
# Paths on disk are plain text here, since pathlib is slow with a file for each student.
# ruff: noqa: PTH113, PTH123, PTH202, PTH206

import os
import re
import unicodedata
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from io import BytesIO
from pathlib import Path
from shutil import copyfileobj
from typing import IO, NamedTuple, NoReturn
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from problems.words import utf8_safe

MAX_FILE, MAX_SCAN = 25 * 2**20, 2 * 2**30
MAX_ENTRIES, MAX_INNER_ENTRIES = 200_000, 2000  # files in a zip on disk, and in a zip inside that
MAX_NESTING = 3
FREE_UNPACKED, MAX_RATIO = 100 * 2**20, 50  # a zip may unpack to so many bytes, or so many times its size if more
# Folders and files that editors, systems and LMSs add, and that are nobody's work.
_CLUTTER = re.compile(
    r"(?i)(?:^|/)(?:\.ipynb_checkpoints|__MACOSX|__pycache__|\.git|\.venv|\.vscode|\.idea|\.staging-\w+)/"
    r"|(?:^|/)(?:\._[^/]*|~\$[^/]*|\.DS_Store|\.gitignore|\.gitkeep|\.lock|Thumbs\.db|desktop\.ini|index\.html)$"
)
_ZIP_FAULTS = (BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


class Unopenable(Exception):
    """A file or a zip cannot be opened. The message says why, in words that follow "Not marked:"."""

    pass


class File(NamedTuple):
    """One file, which may be on disk or inside a zip."""

    name: str  # with "/" between folders, from the folder or zip that the TA named
    read: Callable[[], bytes]  # may raise Unopenable
    # Given a spare path, return one that has the file's bytes: its own, or the spare. It may raise Unopenable.
    # Scans are opened in this way, since they may be too large to `read`.
    on_disk: Callable[[Path], Path]
    zipped: tuple[int, ...] = ()  # its date in its zip: (year, month, day, hour, minute, second)


def _refuse(reason: str, *_: object) -> NoReturn:
    """Stand in for both `read` and `on_disk` of a file that cannot be opened."""
    raise Unopenable(reason)


def _limited(open_it: Callable[[], IO[bytes]], size: int) -> bytes:
    """Return a file's bytes, unless it is past the limit or cannot be read."""
    if size > MAX_FILE:
        raise Unopenable(f"it is larger than the limit of {MAX_FILE >> 20} MB")
    try:
        with open_it() as stream:
            return stream.read(size + 1)
    except _ZIP_FAULTS as error:
        raise Unopenable(f"it cannot be opened ({error})") from None


def _tidy(name: str) -> str:
    """Return a path with "/" between its folders, in one Unicode form."""
    return utf8_safe(unicodedata.normalize("NFC", name.replace("\\", "/")))


def _entry_name(entry: ZipInfo) -> str:
    """Return the name of a zip's entry.

    macOS writes UTF-8 names without saying so, which makes zipfile read them as an old DOS code page.
    """
    try:
        says_utf8 = entry.flag_bits & 0x800
        return entry.filename if says_utf8 else entry.filename.encode("cp437").decode()
    except UnicodeError:
        return entry.filename


@dataclass
class _Allowance:
    """The entries and bytes that a zip may still unpack. Zips inside it share them, so nesting cannot multiply them."""

    entries: int
    size: int


@lru_cache(MAX_NESTING + 1)
def _archive(source: Path | File) -> ZipFile:
    """Return the opened zip.

    Only the zips being read are kept open, or a class that each sent one would use up memory and file handles.
    """
    return ZipFile(source if isinstance(source, Path) else BytesIO(source.read()))


def close_zips() -> None:
    _archive.cache_clear()


def _open_entry(source: Path | File, entry: ZipInfo) -> IO[bytes]:
    if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # other methods unpack without bound
        raise Unopenable("it is packed by an unusual method; zip it again")
    return _archive(source).open(entry)


def _read_entry(source: Path | File, entry: ZipInfo) -> bytes:
    return _limited(partial(_open_entry, source, entry), entry.file_size)


def _check_scan_size(size: int) -> None:
    if size > MAX_SCAN:
        raise Unopenable(f"it is larger than the limit of {MAX_SCAN >> 30} GB; split it")


def _unpacked(source: Path | File, entry: ZipInfo, allowance: _Allowance, spare: Path) -> Path:
    """Unpack a scan from its zip to the path `spare`, and return that."""
    _check_scan_size(entry.file_size)
    if entry.file_size > MAX_FILE:  # smaller entries were counted when the zip was listed
        if entry.file_size > allowance.size:
            raise Unopenable("it is in a zip that unpacks to more than the limit")
        allowance.size -= entry.file_size
    try:
        with _open_entry(source, entry) as packed, spare.open("wb") as unpacked:
            copyfileobj(packed, unpacked)
    except _ZIP_FAULTS as error:
        raise Unopenable(f"it cannot be opened ({error})") from None
    return spare


def _in_place(path: str, size: int, spare: Path) -> Path:
    """Return the path of a scan that is on disk already, and so needs no spare."""
    _check_scan_size(size)
    return Path(path)


def _entries(source: Path | File, depth: int, allowance: _Allowance) -> list[ZipInfo]:
    """Return a zip's files, after charging them to the allowance."""
    if depth > MAX_NESTING:
        raise Unopenable(f"it is a zip nested more than {MAX_NESTING} deep")
    try:
        entries = [entry for entry in _archive(source).infolist() if not entry.filename.endswith("/")]
    except _ZIP_FAULTS as error:
        raise Unopenable(f"it is a damaged zip ({error})") from None
    allowance.entries -= len(entries)
    allowance.size -= sum(entry.file_size for entry in entries if entry.file_size <= MAX_FILE)
    if allowance.entries < 0 or allowance.size < 0:
        raise Unopenable("it is a zip that holds more files, or unpacks to more, than the limit")
    if not entries:
        raise Unopenable("it is an empty zip")
    return entries


def _in_zip(name: str, source: Path | File, depth: int, allowance: _Allowance) -> Iterator[File]:
    """Yield the files in a zip and in any zips inside it. One that cannot be opened is one file that says why.

    `source` is the zip's path or, for a zip inside another, its `File`. `depth` is 1 for a zip on disk.
    """
    try:
        entries = _entries(source, depth, allowance)
    except Unopenable as fault:
        yield File(name, partial(_refuse, str(fault)), partial(_refuse, str(fault)))
        return
    for entry in entries:
        read, unpack = partial(_read_entry, source, entry), partial(_unpacked, source, entry, allowance)
        file = File(f"{name}/{_tidy(_entry_name(entry))}", read, unpack, entry.date_time)
        if _CLUTTER.search(file.name):
            continue
        if file.name.lower().endswith(".zip"):
            # Each student's zip in a download has an allowance of its own.
            own = allowance if depth > 1 else _Allowance(MAX_INNER_ENTRIES, FREE_UNPACKED)
            yield from _in_zip(file.name, file, depth + 1, own)
        else:
            yield file


def _read_file(path: str, size: int) -> bytes:
    return _limited(lambda: open(path, "rb"), size)


def _on_disk(path: str, name: str) -> Iterable[File]:
    """Return the file at this path or, if it is a zip, those in it."""
    size = os.path.getsize(path)
    if path.lower().endswith(".zip"):
        return _in_zip(name, Path(path), 1, _Allowance(MAX_ENTRIES, max(FREE_UNPACKED, MAX_RATIO * size)))
    return [File(name, partial(_read_file, path, size), partial(_in_place, path, size))]


def _paths_under(folder: Path) -> list[str]:
    """Return the paths of all the files under a folder, in order."""
    paths = (parent + os.sep + name for parent, _, names in os.walk(folder) for name in names)
    return sorted(paths, key=lambda path: os.path.normcase(path).split(os.sep))


def files_in(path: Path) -> Iterator[File]:
    """Yield the files at a path. Their names start with their folder's, since a student's id may be there."""
    path = path.resolve()
    root = path.parent if path.is_dir() or path.suffix.lower() == ".zip" else path.parent.parent
    for entry in _paths_under(path) if path.is_dir() else [str(path)]:
        from_root = entry.removeprefix(str(root)).lstrip(os.sep)
        name = _tidy(os.fsencode(from_root).decode("utf-8", "replace"))  # the same in any locale
        if os.path.isfile(entry) and not _CLUTTER.search(name):
            yield from _on_disk(entry, name)
