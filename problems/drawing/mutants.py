"""Make mutants: wrong versions of a model solution, each with one small change.

Where a question asks for code, the student's function is called on hidden data, and compared with the model solution.
Those data should fail a function that is nearly right, such as one with < for <=. So hidden.py tries each mutant, and
adds data until it fails. A mutant is made by changing the model's syntax tree, or by changing its arguments.
"""

import ast
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from inspect import signature
from typing import Any, NamedTuple

MOST_PASSES = 500  # of `while` loops in one call, since a mutant may never leave one
FLIPPED: dict[type, type[ast.cmpop]] = {
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.Is: ast.IsNot,
    ast.IsNot: ast.Is,
}
# The NumPy function or method that a student might write in place of each.
CONFUSED = {"sum": "mean", "mean": "sum", "min": "max", "max": "min", "argmin": "argmax", "argmax": "argmin"}


class Mutant(NamedTuple):
    """A model solution with one small change."""

    change: str  # in words
    function: Callable[..., Any]


def _reversed_search(search: str, values: Any, *arguments: Any, **keywords: Any) -> Any:
    """Return what `argmin`, `argmax` or `argsort` would if it took the last of equal values for the first."""
    import numpy as np

    axis = keywords.get("axis", arguments[0] if arguments else -1)
    return np.shape(values)[axis] - 1 - getattr(np, search)(np.flip(values, axis), *arguments, **keywords)


def _replacements(node: ast.AST) -> Iterator[ast.expr]:
    """Yield what a student who slipped might write in place of this expression."""
    match node:
        case ast.BinOp(left, _, right):
            yield from (left, right)
        case ast.BoolOp(_, terms):
            yield from terms
        case ast.UnaryOp(_, operand):
            yield operand
        case ast.IfExp(_, first, second):
            yield from (first, second)
        case ast.Compare(left, [sign], others) if type(sign) in FLIPPED:
            yield ast.Compare(left, [FLIPPED[type(sign)]()], others)
            yield from (ast.Constant(True), ast.Constant(False))
        case ast.Constant(int(number)) if not isinstance(number, bool):
            yield ast.Constant(number + 1)
        case ast.Attribute(owner, name) if name in CONFUSED:
            yield ast.Attribute(owner, CONFUSED[name], ast.Load())
        case ast.Call(ast.Attribute(owner, "argmin" | "argmax" | "argsort" as search), arguments, keywords):
            is_method = getattr(owner, "id", "") != "np"
            # This becomes a call of `_reversed_search`, under the name that `_compiled` gives it.
            given = [ast.Constant(search), *([owner] if is_method else []), *arguments]
            yield ast.Call(ast.Name("last_of_equals", ast.Load()), given, keywords)


def _places(tree: ast.AST) -> Iterator[tuple[ast.AST, Callable[[Any], None]]]:
    """Yield each node, with a function that puts another in its place."""
    for parent in list(ast.walk(tree)):
        for field, value in ast.iter_fields(parent):
            if isinstance(value, ast.AST):
                yield value, partial(setattr, parent, field)
            elif isinstance(value, list):
                yield from ((item, partial(value.__setitem__, index)) for index, item in enumerate(list(value)))


def _compiled(tree: ast.Module, name: str) -> Callable[..., Any]:
    """Return the function `name` of this changed source, with a limit on its loops. It is never a student's code."""
    code = compile(ast.fix_missing_locations(tree), "<mutant>", "exec")

    def function(**arguments: Any) -> Any:
        passes = iter(range(MOST_PASSES))  # when they run out, `next` raises an error
        names: dict[str, Any] = {"last_of_equals": _reversed_search, "count_a_pass": partial(next, passes)}
        exec(code, names)
        return names[name](**arguments)

    return function


def changed_sources(source: str, name: str) -> Iterator[Mutant]:
    """Yield the function `name` of this source with a term dropped, a comparison flipped, or the like."""
    tree = ast.parse(source)
    # Each `while` loop gets a first statement that counts its passes, so that a mutant cannot run for ever.
    for loop in ast.walk(tree):
        if isinstance(loop, ast.While):
            loop.body.insert(0, ast.Expr(ast.Call(ast.Name("count_a_pass", ast.Load()), [], [])))
    for node, put in list(_places(tree)):
        for replacement in _replacements(node):
            put(replacement)
            with suppress(SyntaxError, ValueError):  # as in a pattern of `match`
                yield Mutant(f"{ast.unparse(node)} → {ast.unparse(replacement)}", _compiled(tree, name))
            put(node)


def fixed_parameters(model: Callable[..., Any], calls: Iterable[Mapping[str, Any]]) -> Iterator[Mutant]:
    """Yield the model with one parameter ignored, and fixed at a number, word or None that it has in these calls."""

    def with_fixed(name: str, value: Any, /, **arguments: Any) -> Any:
        return model(**arguments | {name: value})

    def with_fixed_unless_none(name: str, value: Any, /, **arguments: Any) -> Any:
        return model(**arguments) if arguments[name] is None else with_fixed(name, value, **arguments)

    arguments_seen = (argument for call in calls for argument in call.items())
    plain = ((name, value) for name, value in arguments_seen if isinstance(value, int | float | str | None))
    for name, value in dict.fromkeys(plain):
        yield Mutant(f"{name} is always {value!r}", partial(with_fixed, name, value))
        if value is not None:
            yield Mutant(f"{name} is {value!r} unless it is None", partial(with_fixed_unless_none, name, value))


def ties_by_label(model: Callable[..., Any], source: str) -> Iterator[Mutant]:
    """Yield a model that ranks labelled points, changed so that the smaller label wins a tie and not the earlier point.

    That is what `sorted(zip(distances, y))` does. The model is given the points in the order of their labels.
    """

    def with_sorted_labels(points: Any, y: Any, **others: Any) -> Any:
        order = y.argsort(kind="stable")
        return model(points=points[order], y=y[order], **others)

    if "argsort" in source and {"points", "y"} <= signature(model).parameters.keys():
        yield Mutant("ties go by label", with_sorted_labels)
