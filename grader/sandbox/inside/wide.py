"""Guard against overflow in WebAssembly, where NumPy's default integers have 32 bits and overflow silently.

Arithmetic that gives such integers is done again with 64 bits, as on the student's machine. The wide result is used
only where it differs, since NumPy counts and indexes with no other integers than its default ones. That mends most code
but not all, so wherever the width may have mattered, `is_sure` says so.

`with_checks` rewrites each cell before it runs: `a * b` becomes `__wide_mul__(a, b)`, and `np.sum(x)` becomes
`__wide_watched__(np.sum)(x)`. `start` puts those names among Python's built-ins. Narrow means 32 bits, and wide 64.
"""

import ast
import builtins
import operator
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import deepcopy
from functools import partial
from typing import Any

import numpy as np

OPERATORS = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.MatMult: "matmul",
    ast.Pow: "pow",
    ast.LShift: "lshift",
}
# The functions whose results can be much larger than their arguments.
GROWING = {
    "sum", "prod", "cumsum", "cumprod", "nansum", "nanprod", "reduce", "accumulate", "add", "subtract", "multiply",
    "square", "pow", "power", "matrix_power", "left_shift", "dot", "vdot", "vecdot", "inner", "outer", "matmul",
    "multi_dot", "einsum", "tensordot", "trace", "kron", "cross", "convolve", "polyval", "vander", "lcm", "astype",
}  # fmt: skip
# Names by which code can tell how wide an integer is.
WIDTHS = {"int64", "int32", "iinfo", "maxsize", "itemsize", "nbytes", "view", "tobytes", "hash"}
NUMPYS = frozenset([np.ndarray, np.matrix, np.int32, np.intc, np.long])  # the types that may hold narrow integers
# Python's own operators by name: "add" for +, and "iadd" for +=.
PLAIN = {prefix + name: getattr(operator, prefix + name) for name in OPERATORS.values() for prefix in ("", "i")}
# Checks slow a long loop, which must not run out of time for that. So in each call they end after about a second.
MOST_STEPS, STEPS_TO_REDO = 1_000_000, 40
steps = 0
is_sure = True  # whether the running request surely gives what it would with 64 bits


def _doubt() -> None:
    global is_sure
    is_sure = False


def _spend(more: int) -> None:
    """Count the steps that the checks take, and turn the checks off once they have taken too many."""
    global steps
    steps += more
    if steps > MOST_STEPS:
        _doubt()
        # From here on, the rewritten code gets Python's own operators and its functions unwrapped.
        _use(PLAIN | {"watched": lambda function: function})


def _use(functions: dict[str, Any]) -> None:
    """Put these functions where the rewritten code looks for its operators."""
    vars(builtins).update({f"__wide_{name}__": function for name, function in functions.items()})


def _is_narrow(value: Any) -> bool:
    return type(value) in NUMPYS and value.dtype == np.int32


def _widened(value: Any) -> Any:
    """Return the value with 64-bit integers in place of any 32-bit ones."""
    if type(value) in (int, list, tuple, range) or type(value) in NUMPYS:
        array = np.asanyarray(value)
        return array.astype(np.int64)[()] if array.dtype == np.int32 else value  # [()] gives a lone number as itself
    return np.int64 if value is int else value


def _checked(result: Any, function: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
    """Return the result of a call, or what the same call gives with 64 bits if that differs."""
    _spend(STEPS_TO_REDO)
    with suppress(Exception):  # what worked once must not fail for being done again
        options = {name: np.int64 if value is int else value for name, value in keywords.items()}
        wide = function(*map(_widened, arguments), **options)
        if not np.array_equal(wide, result):
            _doubt()
            return wide
    return result


def _operator(name: str) -> Callable[[Any, Any], Any]:
    """Return a version of the named operator that checks its 32-bit results."""
    function = PLAIN[name]

    def operate(a: Any, b: Any) -> Any:
        _spend(1)
        result = function(a, b)
        return _checked(result, function, a, b) if type(result) in NUMPYS and _is_narrow(result) else result

    def operate_in_place(a: Any, b: Any) -> Any:
        if type(a) not in NUMPYS or not _is_narrow(a):
            return operate(a, b)
        before = _widened(a), _widened(b)  # they may be one array, which is about to change
        return _checked(function(a, b), function, *before)

    return operate_in_place if name.startswith("i") else operate


def _call(function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
    """Call a library's function, and check its result if that has 32-bit integers."""
    arguments = tuple(list(value) if isinstance(value, Iterator) else value for value in arguments)
    result = function(*arguments, **keywords)
    # A result that is one of the arguments, as with `out=`, was changed in place, and cannot be redone.
    if not _is_narrow(result) or any(result is given for given in (*arguments, *keywords.values())):
        return result
    if _is_narrow(owner := getattr(function, "__self__", None)):  # a method, as in x.sum(), needs x widened too
        function = getattr(_widened(owner), function.__name__)
    return _checked(result, function, *arguments, **keywords)


def _watched(function: Any) -> Any:
    """Return the function, with a check if it is NumPy's. The student's own are checked where their arithmetic is."""
    _spend(1)
    home = getattr(function, "__module__", None) or type(getattr(function, "__self__", function)).__module__
    name = getattr(function, "__name__", "")
    if home in ("builtins", "math", "_functools"):
        return partial(_call, function) if name in GROWING else function
    # A second call of these gives other numbers, whatever their width.
    is_unrepeatable = home.startswith("numpy.random") or name.startswith(("empty", "ndarray"))
    return partial(_call, function) if home.startswith("numpy") and not is_unrepeatable else function


def _named(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(f"__wide_{name}__", ast.Load()), list(arguments), [])


class _Checks(ast.NodeTransformer):
    """A rewriter that sends a cell's operators and calls through the checks above."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        name = OPERATORS.get(type(node.op))
        return ast.copy_location(_named(name, node.left, node.right), node) if name else node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        # `a += b` becomes `a = __wide_iadd__(a, b)`. That works the target out twice, so it must have no call in it.
        is_plain = not any(isinstance(inner, ast.Call | ast.NamedExpr) for inner in ast.walk(node.target))
        self.generic_visit(node)
        if not (is_plain and (name := OPERATORS.get(type(node.op)))):
            return node
        old = deepcopy(node.target)
        old.ctx = ast.Load()
        return ast.copy_location(ast.Assign([node.target], _named(f"i{name}", old, node.value)), node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        called, node.func = node.func, ast.Constant(None)  # so that it is not taken for a function that is passed on
        self.generic_visit(node)
        if isinstance(called, ast.Attribute):
            called.value = self.visit(called.value)
        else:
            called = self.visit(called)
        if getattr(called, "attr", getattr(called, "id", "")) in WIDTHS:
            _doubt()
        node.func = ast.copy_location(_named("watched", called), called)
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        """Record a doubt for a function that is passed on, as in `map(np.square, x)`: no check can see its calls."""
        if node.attr in GROWING | WIDTHS:
            _doubt()
        return self.generic_visit(node)

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST:
        if any(alias.name in GROWING | WIDTHS or alias.name == "*" for alias in node.names):
            _doubt()
        return node

    def visit_MatchValue(self, node: ast.MatchValue) -> ast.AST:
        """Leave the pattern of a `case` alone, since it may not hold a call."""
        return node


CHECKED = {name: _operator(name) for name in PLAIN} | {"watched": _watched}


def start() -> None:
    """Make ready for another request."""
    global steps, is_sure
    steps, is_sure = 0, True
    _use(CHECKED)


def with_checks(tree: ast.Module) -> ast.Module:
    """Return a cell's syntax tree, rewritten so that its arithmetic is checked."""
    checked: ast.Module = _Checks().visit(tree)
    return ast.fix_missing_locations(checked)
