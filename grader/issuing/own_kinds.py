"""An instructor's own kind: NAME.py and NAME.md.j2 beside the quiz file."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from traceback import extract_tb

from problems.errors import InputError, unknown
from problems.kind import AnyKind, Kind
from problems.topics import KINDS
from templates.wording import MACROS, own_template


@contextmanager
def blamed_on(folder: Path, name: str) -> Iterator[None]:
    """A fault in the instructor's own files is theirs to mend, so it is told with the file and line."""
    try:
        yield
    except Exception as error:
        if isinstance(error, InputError) or name in KINDS:
            raise
        own = [frame for frame in extract_tb(error.__traceback__) if Path(frame.filename).name.startswith(f"{name}.")]
        place = own[-1].filename if own else f"the kind {name} in {folder}"
        # A template's frames count the lines of the Python that Jinja made of it, unless it did not compile.
        if place.endswith(".py") or (own and hasattr(error, "lineno")):
            place += f", line {own[-1].lineno}"
        raise InputError(f"{place}: {type(error).__name__}: {error}") from error


def own_kind(folder: Path, name: str) -> AnyKind:
    """This runs the instructor's own file, as Python would. No student's text ever gets here."""
    module_path, template = folder / f"{name}.py", folder / f"{name}.md.j2"
    if not re.fullmatch(r"[\w-]+", name) or not module_path.is_file():
        raise unknown("kind", name, [*KINDS, *(path.name.removesuffix(".md.j2") for path in folder.glob("*.md.j2"))])
    if not template.is_file():
        raise InputError(f"the kind {name} needs its wording in {template}.")
    spec = spec_from_file_location(f"kmquiz_own_{name}", module_path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = module_from_spec(spec)
    with blamed_on(folder, name):
        spec.loader.exec_module(module)
    kind = getattr(module, "KIND", None)
    if not isinstance(kind, Kind) or kind.name != name:
        raise InputError(f'{module_path} must set KIND = Kind(name="{name}", ...).')
    for caught in (each for ask in kind.asks.values() for each in ask.catches if each not in kind.mistake_names):
        raise InputError(f"{module_path}: in catches, {unknown('mistake', caught, kind.mistake_names)}")
    with blamed_on(folder, name):
        absent = [macro for macro in MACROS if not hasattr(own_template(folder.resolve(), name), macro)]
    if absent:
        raise InputError(f"{template} needs the macro {absent[0]}, even if it is empty.")
    return kind
