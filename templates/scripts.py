"""Load the script of a kind of question: its Jinja template, as a module whose attributes are the template's macros.

The macros in `MACROS` write the question's situation, each part's prompt, a hint, the worked solution and the sentence
for each named mistake. wording.py calls them. A template may use the shared notation (notation.py), the figures, and a
vocabulary of its own: the FILTERS and BLOCKS in its topic's notation.py, or in an instructor's own module.
"""

from collections.abc import Callable, Mapping
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from jinja2 import Environment
from jinja2.runtime import Context

from problems.topics import KINDS
from templates import notation
from templates.environment import ROOT, new_environment
from templates.figures.builders import FIGURES
from templates.passage import placing

MACROS = ("situation", "ask", "hint", "solution", "mistake")


class _ScriptContext(Context):
    """Jinja's context for a script, which calls macros and functions directly.

    The usual context first asks each of them whether it wants to be given the context. A script's never need it, and
    the asking takes longer than most of its macros do.
    """

    def call(
        self,
        function: Callable[..., Any],
        /,
        *arguments: Any,
        _loop_vars: Any = None,
        _block_vars: Any = None,
        **options: Any,
    ) -> Any:
        return function(*arguments, **options)


def _add_vocabulary(environment: Environment, vocabulary: Mapping[str, Any]) -> Environment:
    """Add a module's FILTERS and BLOCKS to the environment, and return it.

    FILTERS give text or values, and BLOCKS give tables and figures.
    """
    environment.filters.update({function.__name__: function for function in vocabulary.get("FILTERS", ())})
    environment.globals.update({build.__name__: placing(build) for build in vocabulary.get("BLOCKS", ())})
    return environment


def _environment(*own_folders: Path) -> Environment:
    environment = _add_vocabulary(new_environment(*own_folders), vars(notation))
    environment.context_class = _ScriptContext
    environment.globals.update({name: placing(build) for name, build in FIGURES.items()})
    return environment


@cache
def _topic_environment(topic: str) -> Environment:
    has_notation = (ROOT / "topics" / topic / "notation.py").is_file()
    return _add_vocabulary(
        _environment(), vars(import_module(f"templates.topics.{topic}.notation")) if has_notation else {}
    )


@cache
def built_in_script(kind: str) -> Any:
    name = Path("topics", KINDS[kind], f"{kind}.md.j2")
    return _topic_environment(KINDS[kind]).get_template(name.as_posix()).module  # `KINDS` has each kind's topic


def own_script(template: Path, vocabulary: Mapping[str, Any]) -> Any:
    return _add_vocabulary(_environment(template.parent), vocabulary).get_template(template.name).module
