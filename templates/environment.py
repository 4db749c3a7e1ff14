"""The Jinja environment of pages and notebooks. Pages escape everything; Markdown escapes by name."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined, select_autoescape
from jinja2.bccache import Bucket
from markupsafe import Markup

from templates.passage import escaped, part_title
from templates.titles import ask_title, kind_title

ROOT = Path(__file__).parent
_END_OF_TURN = Markup("<end of turn>")  # no escaped text is equal to it


class _Cache(FileSystemBytecodeCache):
    """A cache of compiled templates that ignores its own failures.

    Compiling takes half a second, and that is all that a blocked or damaged cache may cost.
    """

    def load_bytecode(self, bucket: Bucket) -> None:
        try:
            super().load_bytecode(bucket)
        except Exception:  # a file that was cut off fails in pickle or marshal, in many ways
            bucket.reset()

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)


def _cache() -> _Cache | None:
    try:
        return _Cache()
    except (OSError, RuntimeError):  # no temporary folder, or one that is somebody else's
        return None


@lru_cache(maxsize=1000)
def _cached(macro: Callable[..., str], *arguments: Hashable) -> str:
    """Return what a macro writes for these arguments. A template uses it for what a whole class is shown alike."""
    return macro(*arguments)


def new_environment(*own_folders: Path) -> Environment:
    """Return a Jinja environment that finds our templates, and then those in an instructor's own folders."""
    jinja = Environment(
        loader=FileSystemLoader([ROOT, *own_folders]),
        bytecode_cache=_cache(),
        undefined=StrictUndefined,
        autoescape=select_autoescape(["html.j2", "xml.j2"], default_for_string=False),
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=bool(own_folders),
    )
    jinja.filters.update(escaped=escaped, part_title=part_title)
    jinja.globals.update(zip=zip, cached=_cached, kind_title=kind_title, ask_title=ask_title)
    return jinja


environment = cache(new_environment)


@cache
def macros(template: str) -> Any:
    """Return a template as a module, whose attributes are its macros."""
    return environment().get_template(template).module


def render(template: str, **values: Any) -> str:
    return environment().get_template(template).render(values)


def _take_turn(stream: Iterator[str], pieces: list[str]) -> bool:
    """Add a template's pieces of text up to the end of its turn, and return whether more are to come."""
    for piece in stream:
        if piece == _END_OF_TURN:
            return True
        pieces.append(piece)
    return False


def render_files(template: str, all_values: Iterable[Mapping[str, Any]]) -> Iterator[bytes]:
    """Return a template's text in UTF-8 for each set of values.

    The files are written in turns, each as far as the template's next `{{ end_of_turn }}`. The code for one passage
    then runs for all of them while it is in the processor's cache, which saves a fifth of the time.
    """
    generate = environment().get_template(template).generate
    files = [(generate(values, end_of_turn=_END_OF_TURN), list[str]()) for values in all_values]
    unfinished = files
    while unfinished:
        unfinished = [file for file in unfinished if _take_turn(*file)]
    # A file is encoded piece by piece, since that only copies a piece that is ASCII.
    return (b"".join([piece.encode("utf-8", "replace") for piece in pieces]) for _, pieces in files)
