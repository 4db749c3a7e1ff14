"""Tell text that spells a value from code that computes one. Python's parser is used; nothing is run."""

import ast
import re
import warnings
from functools import lru_cache

from grader.reading.notebook.statements import STRINGS, Statement
from problems.parsing.plain.tidy import MAX_LENGTH

_NEEDS_A_KERNEL = (
    ast.Subscript, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp, ast.IfExp, ast.Lambda, ast.JoinedStr,
    ast.FloorDiv, ast.Mod, ast.Starred, ast.NamedExpr,
)  # fmt: skip
_MAY_NEED_ONE = re.compile(r"""[\w\])]\[|//|% *[\w(]|\b(?:for|if|lambda)\b|\bf["']|[(\[,] *\*|:=""")
_COORDINATE = re.compile(r"\bx\[[012]\]")
_CHANGED = re.compile(
    r"(?<![\w.])([^\W\d]\w*+)(?:(?:\[[^=\n]{0,200}\]|\.\w+)*+ *(?:[-+*/%&|^@:]|//|\*\*)?=(?!=)"
    r"|(?:\[[^=\n]{0,200}\])?\.(?:append|extend|insert|add|update|remove|discard|pop|clear|sort|reverse|fill)\()"
)
_OWN_CALL = re.compile(r"(?<![\w.])(?!(?:print|display|len|sum|min|max|list|tuple|set|sorted|range|str)\()[a-z_]\w*+\(")
_BOUND = re.compile(r"(?:for ([\w\s,()]+?) in\b|(?:def|class|del|global) ([\w, ]+)|([\w\s,()\[\]*]+)=(?!=))")


def _tree(text: str) -> ast.AST | None:
    if len(text) > MAX_LENGTH:
        return None
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(text)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return None


def needs_running(text: str) -> bool:
    """z[0] is an index, though the grammar would take it for a product."""
    tree = _tree(_COORDINATE.sub("x", text)) if _MAY_NEED_ONE.search(text) else None
    return tree is not None and any(isinstance(node, _NEEDS_A_KERNEL) for node in ast.walk(tree))


def could_run(text: str) -> bool:
    """Is it Python that does more than state a literal?"""
    tree = _tree(text)
    return tree is not None and any(isinstance(node, ast.Name | ast.BinOp) for node in ast.walk(tree))


def unpacked(statement: Statement) -> list[tuple[str, str]]:
    """The names and texts of `a, b = 1/3, 2/3`."""
    tree = _tree(statement.text) if "=" in statement.text and "," in statement.text.partition("=")[0] else None
    match getattr(tree, "body", None):
        case [ast.Assign([ast.Tuple(names)], ast.Tuple(values))] if len(names) == len(values):
            pairs = [(name.id, value) for name, value in zip(names, values) if isinstance(name, ast.Name)]
            texts = [(name, ast.get_source_segment(statement.text, value) or "") for name, value in pairs]
            return texts if len(texts) == len(names) else []
    return []


@lru_cache(512)
def changed_names(text: str) -> frozenset[str]:
    """The names that a statement may rebind or change in place."""
    code = STRINGS.sub('""', text[:2000])  # past that it is pasted data
    bound = _BOUND.match(code)
    names = re.findall(r"\w+", next(filter(None, bound.groups()))) if bound else []
    if bound and bound[3] and re.search(r"\w[(\[]", bound[3]):  # f(a, b=1) and z[i] = 1 bind neither a nor i
        names = []
    # In plot(x, c=z) the c is no variable.
    changes = [m[1] for m in _CHANGED.finditer(code) if m[0].rstrip(" =") != m[1] or not _in_call(code, m.start())]
    return frozenset([*names, *changes])


def _in_call(code: str, at: int) -> bool:
    return code[max(at - 40, 0) : at].rstrip().endswith(("(", ","))


def may_change_lists(statement: Statement) -> bool:
    """Does it hand a list to something that could change it: an alias, a loop or the student's own function?"""
    text = statement.value or statement.text
    return statement.value.isidentifier() or text.startswith("for ") or bool(_OWN_CALL.search(text))
