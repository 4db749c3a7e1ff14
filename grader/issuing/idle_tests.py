"""Find a test that passes whatever the student wrote, because its author left out `assert` or the student's code.

The tests are an instructor's pytest file for a code question. A line such as `student.norm([3, 4]) == 5`, with no
`assert` before it, compares and then throws the result away, so the whole class would get its marks. `idle_check` finds
such slips from the file's syntax, without running it.
"""

import ast
from collections.abc import Iterator

# Functions that only return true or false, unlike those of numpy.testing, which raise an error.
_COMPARING = {"all", "any", "allclose", "isclose", "array_equal", "equals", "isinstance"}


def _is_verdict(node: ast.expr | None) -> bool:
    """Return whether an expression only gives true or false, which is lost unless it is asserted."""
    match node:
        case ast.Call(ast.Attribute(_, name) | ast.Name(name)):
            return name in _COMPARING
        case ast.BoolOp(_, values):
            return all(map(_is_verdict, values))
    return isinstance(node, ast.Compare)


def _faults(node: ast.AST) -> Iterator[str]:
    """Yield what is wrong with each idle check in a test's own statements."""
    for inner in ast.iter_child_nodes(node):
        match inner:
            case ast.Expr(value) | ast.Return(value) if _is_verdict(value):
                yield f"line {inner.lineno} of tests compares values, but cannot fail. Start it with assert."
            case ast.Assert(ast.Tuple()):
                yield f"line {inner.lineno} of tests asserts a pair, which is always true. Remove its outer brackets."
            case ast.If() | ast.For() | ast.While():  # but not `with pytest.raises`, where an error is the check
                yield from _faults(inner)


def idle_check(tests: str) -> str:
    """Return why some check in a pytest file would give its marks to everyone, or "" if none is found."""
    nodes = list(ast.walk(ast.parse(tests)))
    test_functions = [node for node in nodes if isinstance(node, ast.FunctionDef) and node.name.startswith("test")]
    if not any(isinstance(node, ast.arg) and node.arg == "student" for node in nodes):
        return "tests never uses the students' code. Give each test the parameter student, and call student.NAME(...)."
    return next((fault for test in test_functions for fault in _faults(test)), "")
