"""Read a `kind = "code"` question: an instructor's own programming task, marked by their pytest file.

The result is a `Tested`, which holds the starter, the tests and any data files. The tests are only parsed here. They
are run by `solution_fault`, against the instructor's own solution and in the sandbox.

A `Tested` keeps that solution as `model`, and each test's share of the marks, by its name, in `shares`. `examine` runs
the tests on some cells, each a number and its source. The `Run` that it returns has an outcome for each test, and a
`doubt` if the run cannot be trusted. Where there is no sandbox, the checks that need one find nothing.
"""

import ast
import zlib
from collections.abc import Mapping
from fractions import Fraction
from hashlib import sha256
from itertools import product
from pathlib import Path
from textwrap import dedent
from typing import Any

import msgspec

from grader.issuing.visible_tests import test_names, uses_attribute, with_only
from grader.sandbox import runtime
from grader.sandbox.session import SandboxSession
from grader.sandbox.trials import examine, try_visible
from grader.store.tables import text_in
from problems.answers import Number
from problems.errors import InputError, unknown
from problems.kind import AnyKind, Ask, Given, Kind
from problems.questions.code import MOST_DATA, Tested
from problems.questions.stated import converted

MAX_BYTES = 2**18
# A placeholder, so that a code question is drawn and worded like any other. Its answer is never used.
KIND: AnyKind = Kind(
    name="code",
    given=Given,
    work=lambda given: None,
    asks={"tests": Ask(type=lambda given: Number(), answer=lambda given, working: 1)},
    propose=lambda rng, settings: [Given()],
)


class CodeEntry(msgspec.Struct, frozen=True):
    """The settings of a code question. The first three hold Python, or name a .py file."""

    starter: str
    tests: str
    solution: str = ""
    hint: str = ""
    visible: list[str] = []  # the tests that students may see and run
    files: list[str] = []  # data files that the code may open


def _python(setting: str, stated: str, folder: Path) -> tuple[str, ast.Module]:
    """Return Python as it stands in the quiz file, or in the file that the setting names, and its tree."""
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


def _data_files(names: list[str], folder: Path) -> dict[str, bytes]:
    """Return each data file's contents, under its name without any folder."""
    paths = [folder / name for name in names]
    for name, path in zip(names, paths):
        if not path.is_file():
            raise InputError(f'files names "{name}", but {path} does not exist.')
    if len({path.name for path in paths}) < len(paths):
        raise InputError("files has two of the same name. The code finds them all in one folder, so rename one.")
    if sum(path.stat().st_size for path in paths) > MOST_DATA:
        raise InputError("files has more than 5 MB in all. Each notebook carries them, so use a sample of the data.")
    return {path.name: path.read_bytes() for path in paths}


def _check_no_secret(files: Mapping[str, bytes], secrets: Mapping[str, str]) -> None:
    """Refuse a data file that holds the text of one of these settings, since every student is given the files."""
    for (file, content), (setting, secret) in product(files.items(), secrets.items()):
        if secret and content.decode("utf-8-sig", "replace").split() == secret.split():
            raise InputError(f'files names "{file}", which would put the {setting} in every notebook. Remove it.')


def _defined(starter: ast.Module, name: str) -> list[str]:
    """Return the names that students hand in. Beside a function with the part's own name, a class is only a helper."""
    names, classes = [], set()
    for node in starter.body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.append(node.name)
        if isinstance(node, ast.ClassDef) and node.name != name:
            classes.add(node.name)
        if isinstance(node, ast.Assign):
            names += [target.id for target in node.targets if isinstance(target, ast.Name)]
    return [defined for defined in dict.fromkeys(names) if not (name in names and defined in classes)]


def tested_by(name: str, stated: Mapping[str, Any], folder: Path) -> tuple[Tested, str]:
    """Return the question, with equal shares for its tests, and its hint."""
    entry = converted(stated, CodeEntry, "code setting")
    starter, starter_tree = _python("starter", entry.starter, folder)
    tests, tests_tree = _python("tests", entry.tests, folder)
    names, defined = test_names(tests_tree.body), _defined(starter_tree, name)
    if not names:
        raise InputError('tests has no function whose name starts with "test".')
    if twice := [test for test in names if names.count(test) > 1]:
        raise InputError(f"tests has two functions called {twice[0]}, and pytest would run only the last.")
    for test in set(entry.visible) - set(names):
        raise unknown("test under visible", test, names)
    if not defined or (name in defined and defined != [name]):
        raise InputError(f'starter must define what is to be tested: either "{name}" alone, or other names.')
    if defined != [name]:  # an answer is found by its part's name
        starter += f"\n\n\n{name} = [{', '.join(defined)}]  # what you hand in: leave this line as it is"
    visible = tuple(test for test in names if test in entry.visible)
    files = _data_files(entry.files, folder)
    model = _python("solution", entry.solution, folder)[0] if entry.solution else ""
    _check_no_secret(files, {"tests": tests, "solution": model})
    digests = {file: sha256(data).hexdigest()[:24] for file, data in files.items()}
    tested = Tested(
        name=name,
        starter=starter,
        model=model,
        tests=tests,
        shares=dict.fromkeys(names, str(Fraction(1, len(names)))),
        visible=visible,
        visible_tests=with_only(visible, tests) if visible else "",
        files=digests,
        contents={digests[file]: zlib.compress(data) for file, data in files.items()},
    )
    return tested, entry.hint


def weighted(tested: Tested, marks: Mapping[str, Fraction]) -> Tested:
    """Return the question with a share for each test, in proportion to its marks. One that is not named has 1."""
    for name in marks.keys() - tested.shares.keys():
        raise unknown("test under marks", name, tested.shares)
    total = worth_of(tested, marks) or 1
    return msgspec.structs.replace(
        tested, shares={name: str(marks.get(name, Fraction(1)) / total) for name in tested.shares}
    )


def worth_of(tested: Tested, marks: Mapping[str, Fraction]) -> Fraction:
    """Return the question's marks: the sum of its tests', where a test that is not named has 1."""
    return sum((marks.get(name, Fraction(1)) for name in tested.shares), Fraction(0))


def starter_is_a_solution(tested: Tested) -> bool:
    """Return whether the starter passes every test as it stands, so that each notebook would hold the answer."""
    try:
        runtime.ready()
    except runtime.Unavailable:
        return False
    return tested.accepts(key=None, value=examine(((0, tested.starter),), tested).outcomes, decimals=0)


def solution_in_visible_tests(tested: Tested) -> str:
    """Return the name of a helper of the visible tests that would do as an answer, or "" if there is none.

    Every notebook carries those helpers. Each is tried in the place of each name that the starter defines, against the
    tests that use that name.
    """
    carried = [node for node in ast.parse(tested.visible_tests).body if not test_names([node])]
    helpers = [node.name for node in carried if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    try:
        if helpers:
            runtime.ready()
    except runtime.Unavailable:
        return ""
    for helper, wanted in product(helpers, _defined(ast.parse(tested.starter), name="")):
        using = [test for test in tested.shares if uses_attribute(with_only([test], tested.tests), wanted)]
        if not using:
            continue
        sources = (tested.starter, *map(ast.unparse, carried), f"{wanted} = {helper}")
        run = examine(tuple(enumerate(sources, 1)), msgspec.structs.replace(tested, shares=dict.fromkeys(using, "1")))
        if run.outcomes and not any(outcome.fault for outcome in run.outcomes):
            return helper
    return ""


def solution_fault(tested: Tested) -> str:
    """Return what is wrong with the instructor's solution, or "". A test that it fails would cost everyone marks."""
    if not tested.model:
        return ""
    try:
        runtime.ready()
    except runtime.Unavailable:
        return ""
    cells = ((0, tested.model),)
    run = examine(cells, tested)
    if run.doubt or not tested.accepts(key=None, value=run.outcomes, decimals=0):
        return run.doubt or tested.why(None, run.outcomes, 0)
    if not tested.visible:
        return ""
    with SandboxSession() as session:
        run = try_visible(session, cells, tested)
    if run.doubt or any(outcome.fault for outcome in run.outcomes):
        details = run.doubt or " ".join(tested.feedback(run.outcomes).sentences)
        return f"It fails when the visible tests are run by themselves, inside the sandbox. {details}"
    return ""
