"""Cut an instructor's pytest file down to what students may see: the visible tests, and only what those use.

A coding question is marked by a pytest file. Students get the tests that the instructor names as visible, to try their
code with, and the rest stay hidden. `with_only` is the way in. It works on the file's syntax tree, and runs nothing.
"""

import ast
from collections.abc import Sequence


def test_names(body: list[ast.stmt], within: str = "") -> list[str]:
    """Return the name of each test, as pytest writes it after the file's name."""
    names = []
    for node in body:
        if isinstance(node, ast.FunctionDef) and node.name.startswith("test"):
            names.append(within + node.name)
        elif isinstance(node, ast.ClassDef) and node.name.startswith("Test"):
            names += test_names(node.body, f"{within}{node.name}::")
    return names


def _without_hidden(body: list[ast.stmt], visible: Sequence[str], within: str = "") -> list[ast.stmt]:
    """Return the statements without the hidden tests, whether those are functions or a class's methods."""
    kept = []
    for node in body:
        tests = test_names([node], within)
        if tests and not set(tests) & set(visible):
            continue
        if tests and isinstance(node, ast.ClassDef):
            node.body = _without_hidden(node.body, visible, f"{within}{node.name}::")
        kept.append(node)
    return kept


def _names_used(node: ast.stmt) -> set[str]:
    """Return the names in a statement. A parameter counts, since it may name a fixture."""
    names = {inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name)}
    return names | {inner.arg for inner in ast.walk(node) if isinstance(inner, ast.arg)}


def _names_bound(node: ast.stmt) -> set[str]:
    """Return the names that a statement defines, assigns or imports."""
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return {node.name}
    names = {inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name) and isinstance(inner.ctx, ast.Store)}
    imported = (inner for inner in ast.walk(node) if isinstance(inner, ast.alias))
    return names | {alias.asname or alias.name.partition(".")[0] for alias in imported}


def with_only(visible: Sequence[str], source: str) -> str:
    """Return a pytest file with the visible tests, and the statements that bind the names which they use.

    Comments are left out, and so is a helper that only hidden tests use, which may well be a solution.
    """
    body = _without_hidden(ast.parse(source).body, visible)
    needed = [node for node in body if test_names([node])]
    for node in needed:  # the list grows in the loop, so what a helper uses is followed too
        used = _names_used(node) | {"*"}  # a star import may bind any name
        needed += [other for other in body if other not in needed and _names_bound(other) & used]
    return "\n\n".join(ast.unparse(node) for node in body if node in needed) + "\n"


def uses_attribute(source: str, name: str) -> bool:
    """Return whether some Python reads an attribute of this name, as a test does in `student.norm`."""
    return any(isinstance(node, ast.Attribute) and node.attr == name for node in ast.walk(ast.parse(source)))
