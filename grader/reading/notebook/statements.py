"""Split a cell into its top-level statements, each with what it reads, binds and shows. Nothing is run.

Python's own parser reads a cell that is Python. Any other is split by lines.py, and each piece that is still not Python
is kept as typed text, since `q1 = 2x + 1` is a good answer.
"""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate

from msgspec import Struct

from grader.reading.notebook.effects import Effects, effects_of
from grader.reading.notebook.layout import without_set_up
from grader.reading.notebook.lines import ASSIGNMENT, BLOCK, chunks, runs_on, uncommented
from grader.reading.notebook.showing import Show, Slot, show_of
from grader.reading.notebook.spelt_values import SpeltValue, span, spelt

UNTOUCHED = ("...", "…", "")  # what follows the "=" of an answer that has not been filled in
# IPython's "%time ", which runs the rest of its line as Python. The group is the indent.
_TIMED = re.compile(r"(?m)^([ \t]*)%time +")
# A line that is for IPython and not Python: a magic such as "%matplotlib inline", or a shell command such as "!pip
# ...".
_MAGIC = re.compile(r"(?m)^([ \t]*)(?:%%?[A-Za-z]|![^=\n]).*")
# The start of a cell such as "%%bash", which is not Python. Under %%time, %%capture and %%prun it still is.
_OTHER_LANGUAGE = re.compile(r"\s*%%(?!time\b|capture\b|prun\b)")
_DEFINED = re.compile(r"(?:def|class) +(\w+)")  # the name in a heading
# A line that may change the name at its start, such as "a = 1", "a += 1", "a[0] = 1" or "a.sort()".
_CHANGED = re.compile(r"(?m)^[ \t]*+(\w++) *+(?:[\[.]|[-+*/]?=)")
# Most cells are an answer as it was issued, filled in with plain numbers or one string, and need no parser.
# A "[" after a value would be an index, and "//" a whole division.
_PLAIN = re.compile(
    r"(?P<comments>(?:#.*\n)*+)(?P<name>[a-z]\w*) = (?P<value>"
    r"(?![^\n]*(?://|[])0-9] *\[))[-0-9(\[.][-0-9./, ()\[\]]*(?<![-/, ])"  # numbers and brackets,
    r'|\{[0-9, ]*\}|"[^"\\\n]*"'  # or a set, or a string
    r")\n(?P=name)\n?"  # and then the name again, which shows its value
)
_CHECK = re.compile(r'(?:#.*\n)?quiz\.check\((?:"\w+")?\)')  # a cell of the notebook's own


class Statement(Struct):
    """One statement of a cell. The notebooks of a class share statements, so nothing changes one once it is made."""

    text: str
    line: int  # where it starts in its cell
    effects: Effects
    values: dict[str, SpeltValue] = {}  # the names that it binds to spelt values
    value: str = ""  # what follows the `=`
    show: Show | None = None
    defines: bool = False  # whether it is a `def`
    untouched: bool = False  # `name = ...`, or a function with nothing in it


def _is_empty(body: list[ast.stmt]) -> bool:
    """Return whether a function's body is still a placeholder."""

    def says_nothing(node: ast.stmt) -> bool:
        match node:
            case ast.Pass() | ast.Expr(ast.Constant()):
                return True
            case ast.Raise(ast.Name("NotImplementedError") | ast.Call(ast.Name("NotImplementedError"))):
                return True
        return isinstance(node, ast.Return) and getattr(node.value, "value", None) is ...

    return all(map(says_nothing, body))


def _assigned(target: ast.expr, value: ast.expr) -> Iterator[tuple[str, ast.expr]]:
    """Yield each name that an assignment binds, with its own expression, as in `a, b = 1, 2`."""
    match target, value:
        case ast.Name(name), _:
            yield name, value
        case ast.Tuple(targets), ast.Tuple(values) if len(targets) == len(values):
            yield from ((name.id, item) for name, item in zip(targets, values) if isinstance(name, ast.Name))


def _statement(node: ast.stmt, source: bytes, starts: list[int], line: int) -> Statement:
    """Return a parsed statement. `source` is the text that was parsed, which starts on the cell's line `line`."""
    start, end = span(node, starts)
    first = min([node.lineno, *(decorator.lineno for decorator in getattr(node, "decorator_list", ()))])
    if first != node.lineno:  # it starts at its first decorator
        start = starts[first - 1]
    text = source[start:end].decode()
    line += first - 1
    if isinstance(node, ast.FunctionDef):
        return Statement(text, line, effects_of(node), defines=True, untouched=_is_empty(node.body))
    if not isinstance(node, ast.Assign | ast.AnnAssign) or not node.value:
        return Statement(text, line, effects_of(node), show=show_of(node))
    targets = node.targets if isinstance(node, ast.Assign) else [node.target]
    pairs = [pair for target in targets for pair in _assigned(target, node.value)]
    values = {name: found for name, value in pairs if (found := spelt(value, source, starts))}
    value = uncommented(text).partition("=")[2].strip()
    if len(targets) > 1 and len(values) == len(targets):  # q1 = y = 3 may give the equation y = 3 as the answer
        (answer_name, _), (variable, _) = pairs[:2]
        values[answer_name].equation = variable, value
    return Statement(text, line, effects_of(node), values, value, untouched=value in UNTOUCHED)


def _python(text: str, line: int) -> list[Statement] | None:
    """Return the statements of a text that starts on this line of its cell, or None if it is not Python."""
    try:
        source = text.encode()
        with warnings.catch_warnings(action="ignore"):
            body = ast.parse(text).body
        # Where each line starts, in bytes, since the parser counts its columns in bytes.
        starts = [0, *accumulate(map(len, source.splitlines(keepends=True)))]
        return [_statement(node, source, starts, line) for node in body if not isinstance(node, ast.Pass)]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


@lru_cache(256)
def _binding(name: str) -> Effects:
    return Effects(binds={name})


def _typed(name: str, value: str, line: int) -> Statement:
    """Return `name = value` as a statement whose value is only text."""
    text = SpeltValue(value, mutable="[" in value or "{" in value)
    return Statement(f"{name} = {value}", line, _binding(name), {name: text}, value, untouched=value in UNTOUCHED)


def _not_python(text: str, line: int) -> Statement:
    """Return the best guess at a statement that Python cannot parse."""
    if defined := _DEFINED.match(text):
        return Statement(text, line, Effects(binds={defined[1]}), defines=True)
    if not BLOCK.match(text) and (match := ASSIGNMENT.match(text)):
        return _typed(match[1], match[2], line)
    return Statement(text, line, Effects(rebinds=set(_CHANGED.findall(text))))


def _joined(found: list[Statement]) -> Iterator[Statement]:
    """Yield the statements, with a line such as `+ 1/3` joined to the answer above it, as the student means."""
    above = None
    for statement in found:
        # `runs_on` tells whether the line continues the value above it.
        if above and len(above.values) == 1 and not statement.show and runs_on(above.value, statement.text):
            above = _typed(next(iter(above.values)), f"{above.value}\n{statement.text}", above.line)
            continue
        if above:
            yield above
        above = statement
    if above:
        yield above


@lru_cache(2048)
def _shown(name: str, line: int) -> Statement:
    """Return the statement that is a bare name, which shows its value."""
    return Statement(name, line, Effects(reads={name}), show=Show("result", (Slot(name),)))


@lru_cache(2048)
def statements(source: str) -> tuple[Statement, ...]:
    """Return a cell's top-level statements, without magics or our own set-up code."""
    if plain := _PLAIN.fullmatch(source):
        name, value, line = plain["name"], plain["value"], plain["comments"].count("\n") + 1
        return _typed(name, value, line), _shown(name, line + 1)
    if _CHECK.fullmatch(source):
        return ()
    source = without_set_up(source)
    if "\r" in source:
        source = source.replace("\r\n", "\n").replace("\r", "\n")
    if "%" in source or "!" in source:
        if _OTHER_LANGUAGE.match(source):
            return ()
        source = _MAGIC.sub(r"\1pass", _TIMED.sub(r"\1", source))
    if (found := _python(source, 1)) is not None:
        return tuple(_joined(found))
    pieces = []
    for line, text in chunks(source):
        found = _python(text, line)
        pieces += [_not_python(text, line)] if found is None or _was_joined(text, found) else found
    return tuple(pieces)


def _was_joined(text: str, found: list[Statement]) -> bool:
    """Return whether lines.py took these lines for one answer, where Python sees several statements."""
    return len(found) > 1 and found[0].line != found[-1].line and not BLOCK.match(text)


def syntax_fault(cells: Iterable[tuple[int, str]]) -> str:
    """Return the first syntax error in these numbered cells, with its place, or nothing. Cell 0 is a box."""
    for number, source in cells:
        try:
            with warnings.catch_warnings(action="ignore"):
                compile(source, "", "exec", dont_inherit=True)  # the compiler finds what the parser does not
        except SyntaxError as error:
            return f"{error.msg} ({f'cell {number}, ' if number else ''}line {error.lineno})"
        except (ValueError, RecursionError, MemoryError):
            return "it is nested too deeply, or has a character that Python refuses"
    return ""


def could_run(text: str) -> bool:
    """Return whether the text is Python that does more than state a literal."""
    found = _python(f"value = {text}", 1) or ()
    return any(
        statement.effects.reads or any(value.operates for value in statement.values.values()) for statement in found
    )
