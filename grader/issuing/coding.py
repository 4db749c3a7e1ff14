"""`kind = "code"`: the instructor's own programming question, marked by their pytest file."""

import ast
from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path
from textwrap import dedent
from typing import Any

import msgspec

from grader.sandbox import runtime
from grader.sandbox.trials import examine
from grader.store.tables import text_in
from problems.answers import Number
from problems.errors import InputError, unknown
from problems.kind import AnyKind, Ask, Given, Kind
from problems.questions.code import Tested
from problems.questions.stated import converted

MAX_BYTES = 2**18
KIND: AnyKind = Kind(
    name="code",
    given=Given,
    work=lambda given: None,
    asks={"tests": Ask(type=lambda given: Number(), answer=lambda given, working: 1)},
    propose=lambda rng, settings: [Given()],
)


class CodeEntry(msgspec.Struct, frozen=True):
    starter: str
    tests: str
    solution: str = ""
    hint: str = ""


def _python(setting: str, stated: str, folder: Path) -> tuple[str, ast.Module]:
    """Python as it stands in the quiz file, or in the file that it names."""
    text: str | None = dedent(stated).strip()
    if "\n" not in stated and stated.endswith(".py"):
        path = folder / stated
        if not path.is_file():
            raise InputError(f'{setting} = "{stated}", but {path} does not exist.')
        text = text_in(path, MAX_BYTES)
    if text is None:
        raise InputError(f"{stated} is not a Python file: that is plain text of up to 256 kB.")
    try:
        return "\n".join(text.splitlines()).strip(), ast.parse(text)
    except (SyntaxError, ValueError) as error:
        raise InputError(f"{setting} is not valid Python: {error}.") from None


def _test_names(body: list[ast.stmt], within: str = "") -> list[str]:
    names = []
    for node in body:
        if isinstance(node, ast.FunctionDef) and node.name.startswith("test"):
            names.append(within + node.name)
        elif isinstance(node, ast.ClassDef) and node.name.startswith("Test"):
            names += _test_names(node.body, f"{within}{node.name}::")
    return names


def _defined(starter: ast.Module) -> list[str]:
    names = []
    for node in starter.body:
        targets = node.targets if isinstance(node, ast.Assign) else []
        names += (
            [node.name] if isinstance(node, ast.FunctionDef) else [t.id for t in targets if isinstance(t, ast.Name)]
        )
    return list(dict.fromkeys(names))


def tested_by(name: str, stated: Mapping[str, Any], folder: Path) -> tuple[Tested, str]:
    """The question, with equal shares for its tests, and its hint."""
    entry = converted(stated, CodeEntry, "code setting")
    (starter, outline), (tests, tree) = (_python(each, getattr(entry, each), folder) for each in ("starter", "tests"))
    names, defined = _test_names(tree.body), _defined(outline)
    if not names:
        raise InputError('tests has no function whose name starts with "test".')
    if twice := [each for each in names if names.count(each) > 1]:
        raise InputError(f"tests has two functions called {twice[0]}, and pytest would run only the last.")
    if not defined or (name in defined and defined != [name]):
        raise InputError(f'starter must define what is to be tested: either "{name}" alone, or other names.')
    if defined != [name]:  # an answer is found by its part's name
        starter += f"\n\n\n{name} = [{', '.join(defined)}]  # what you hand in: leave this line as it is"
    model = _python("solution", entry.solution, folder)[0] if entry.solution else ""
    return Tested(name, starter, model, tests, dict.fromkeys(names, str(Fraction(1, len(names))))), entry.hint


def weighted(tested: Tested, marks: Mapping[str, Fraction]) -> Tested:
    """A test that is not named has 1 mark."""
    for name in marks.keys() - tested.shares.keys():
        raise unknown("test under marks", name, tested.shares)
    total = worth_of(tested, marks) or 1
    return msgspec.structs.replace(
        tested, shares={name: str(marks.get(name, Fraction(1)) / total) for name in tested.shares}
    )


def worth_of(tested: Tested, marks: Mapping[str, Fraction]) -> Fraction:
    return sum((marks.get(name, Fraction(1)) for name in tested.shares), Fraction(0))


def solution_fault(tested: Tested) -> str:
    """A test that the instructor's own solution fails would cost everyone its marks."""
    try:
        run = examine(((1, tested.model),), tested) if tested.model else None
    except runtime.Unavailable:
        return ""
    if run is None or run.doubt:
        return run.doubt if run else ""
    return "" if tested.accepts(None, run.outcomes, 0) else tested.why(None, run.outcomes, 0)
