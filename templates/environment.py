"""Set up Jinja, the template engine that writes our pages, notebooks and exports, and render a template by its name.

A name is a path under templates/, such as "pages/feedback.html.j2". In HTML and XML templates, every value is escaped.
A Markdown template escapes only what it passes through the filter `escaped`.
"""

from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined, select_autoescape
from jinja2.bccache import Bucket

from templates.passage import escaped, part_title
from templates.titles import ask_title, kind_title

ROOT = Path(__file__).parent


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
        auto_reload=bool(own_folders),  # an instructor may edit theirs while the app is running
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
    """Return a template's text, with these values filled in."""
    return environment().get_template(template).render(values)


def render_file(template: str, **values: Any) -> bytes:
    """Return a template's text in UTF-8. It is encoded piece by piece, since that only copies a piece that is ASCII."""
    pieces = environment().get_template(template).generate(values)
    return b"".join([piece.encode("utf-8", "replace") for piece in pieces])
