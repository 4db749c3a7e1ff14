"""Read and save the files that the editor may reach, which are those inside the course file's folder.

A file is saved only if it is still as it was read, so the editor never overwrites someone else's change.
"""

import tomllib
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from threading import RLock
from typing import Self

from grader.editing.toml_text import Sections
from grader.issuing.quiz_file import MAX_BYTES
from grader.store.asking import Changed
from grader.store.folder import write_whole
from grader.store.tables import as_text
from problems.errors import InputError

saving = RLock()  # held from a file's last reading until it has been replaced


def inside(root: Path, path: Path) -> Path:
    """Return where a path leads, through any links. It is refused, whether or not it exists, if that is outside."""
    try:
        reached = (root / path).resolve()
    except (OSError, ValueError, RuntimeError):
        raise InputError(f"{path.name!r} cannot be the name of a file.") from None
    if not reached.is_relative_to(root.resolve()):
        raise InputError(f'"{path.name}" is outside the course\'s folder, and the editor reaches nothing there.')
    return reached


def _version(content: bytes) -> str:
    return sha256(content).hexdigest()[:20]


@dataclass(frozen=True)
class TomlFile:
    """A quiz file or the course file, as it was read. `root` is the course file's folder."""

    root: Path
    path: Path
    version: str  # a digest of its bytes, which each form carries
    sections: Sections
    line_end: str = "\n"

    @classmethod
    def read(cls, root: Path, name: str | Path, array: str = "question") -> Self:
        """Return a file, cut into the sections of this array: "question", or "quiz" for the course file."""
        path = inside(root, Path(name))
        if path.suffix.lower() != ".toml" or not path.is_file():
            raise InputError(f"the course has no file {path.name} that can be edited here.")
        content = path.read_bytes() if path.stat().st_size <= MAX_BYTES else None
        if content is None or (text := as_text(content)) is None:
            raise InputError(f"{path.name} cannot be edited here: that takes plain text of up to 1 MB.")
        line_end, text = "\r\n" if "\r\n" in text else "\n", text.replace("\r\n", "\n").replace("\r", "\n")
        try:
            tomllib.loads(text)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise InputError(f"{path.name} is not valid TOML: {error}. Mend it in a text editor first.") from None
        return cls(root.resolve(), path, _version(content), Sections.of(text, array), line_end)

    @classmethod
    def created(cls, root: Path, name: str, text: str) -> Self:
        """Write a new file and return it. One that exists already is never replaced."""
        try:
            with inside(root, Path(name)).open("x", encoding="utf-8") as new:
                new.write(text)
        except FileExistsError:
            raise Changed(f"{name} has just been made by someone else, so nothing was saved over it.") from None
        return cls.read(root, name)

    @property
    def name(self) -> str:
        """Return the file's path from the course's folder."""
        return self.path.relative_to(self.root).as_posix()

    def check_version(self, version: str) -> None:
        """Refuse a form that was made from another version of the file."""
        if version != self.version:
            raise Changed(f"{self.name} has been changed since this page was opened, so nothing was saved over it.")

    def saved(self, sections: Sections) -> Self:
        """Write these sections in place of those that were read, and return the file as it then is."""
        if sections == self.sections:
            return self
        content = sections.text.replace("\n", self.line_end).encode()
        if len(content) > MAX_BYTES:
            raise InputError(f"{self.name} would be larger than 1 MB, so it was not saved.")
        with saving:
            self.check_version(_version(self.path.read_bytes()))
            permissions = self.path.stat().st_mode  # it holds the seed, so it may have been made private
            write_whole(self.path, content)
            self.path.chmod(permissions)
        return replace(self, version=_version(content), sections=sections)
