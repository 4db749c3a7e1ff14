"""Work out which names a Python statement reads and may change, from its syntax alone.

For example, `y = f(x)` reads f and x, and binds y. `M[0] = 1` binds nothing, but alters M. These effects tell which of
a notebook's statements an answer depends on, and whether its saved output may be out of date.

Nothing here runs code or works out a value. flow.py puts these effects together over a whole notebook.
"""

import ast
from collections.abc import Iterable
from dataclasses import dataclass, field

# Methods that change their object when they stand as a statement, and those that do wherever they stand.
_CHANGE_AS_STATEMENT = {
    "append", "extend", "insert", "add", "update", "remove", "discard", "clear", "sort", "reverse", "fill", "resize",
    "put", "seed", "appendleft", "difference_update", "intersection_update", "row_swap", "col_swap",
}  # fmt: skip
_CHANGE_ANYWHERE = {"pop", "popleft", "setdefault", "fit", "fit_predict", "fit_transform", "partial_fit"}
# Functions that change their first argument.
_CHANGE_ARGUMENT = {"shuffle", "fill_diagonal", "copyto", "putmask", "heappush", "heappop", "heapify", "insort", "next"}
_PRINTS = {"print", "pprint", "pretty_print", "write"}
_PIECES = (ast.Subscript, ast.Attribute, ast.Starred)  # M[0], M.T and *M are each a piece of M
_OUR_PACKAGES = {"grader", "problems"}


@dataclass(slots=True)
class Effects:
    """The names that a piece of code reads, binds and alters, and what else it does.

    In a function's effects, its arguments go by slots: "#0" by position and "#labels" by keyword.
    """

    reads: set[str] = field(default_factory=set)
    binds: set[str] = field(default_factory=set)  # names that it assigns, whichever way it branches
    rebinds: set[str] = field(default_factory=set)  # names that it may assign, or updates with +=
    alters: set[str] = field(default_factory=set)  # names whose object it may change in place
    within: dict[str, set[str]] = field(default_factory=dict)  # after row = M[0], a change to row is one to M
    calls: list[tuple[str, str, set[str]]] = field(default_factory=list)  # a function, a slot and the names in it
    # What a call would do, for each function that it defines.
    functions: dict[str, "Effects"] = field(default_factory=dict)
    prints: bool = False
    imports: bool = False
    solves: bool = False  # it imports from kmquiz, whose solver would do the work


def called(call: ast.Call) -> str:
    """Return the name of the function or method that a call names, or ""."""
    return getattr(call.func, "id", None) or getattr(call.func, "attr", "")


class _Walk:
    """A visitor that follows Python's order of evaluation, so that a name bound before it is used is not read."""

    def __init__(self) -> None:
        self.found = Effects()
        self.shared: set[str] = set()  # declared global

    def visit(self, node: ast.AST) -> None:
        """Do as `ast.NodeVisitor` does, which takes twice as long."""
        _VISITORS[type(node)](self, node)

    def generic_visit(self, node: ast.AST) -> None:
        for name in _INNER_FIELDS[type(node)]:
            inner = getattr(node, name)
            for child in inner if type(inner) is list else (inner,):
                if isinstance(child, ast.AST):
                    _VISITORS[type(child)](self, child)

    def all(self, nodes: Iterable[ast.AST | None]) -> None:
        for node in filter(None, nodes):
            self.visit(node)

    def owners(self, node: ast.AST | None) -> set[str]:
        """Return the names whose value this is, or is a piece of."""
        while isinstance(node, _PIECES):
            node = node.value
        if isinstance(node, ast.Name):
            return {node.id, *self.found.within.get(node.id, ())}
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("enumerate", "zip", "reversed"):
            return set().union(*map(self.owners, node.args))
        return set()

    def bind(self, name: str) -> None:
        self.found.binds.add(name)
        self.found.within[name] = set()

    def store(self, target: ast.expr, value: ast.expr | None) -> None:
        """Record an assignment, and which names the target is now a piece of. A slice is a copy, and no piece."""
        is_copy = isinstance(getattr(value, "slice", None), ast.Slice)
        owners = set() if is_copy else self.owners(value)
        self.visit(target)
        for name in getattr(target, "elts", [target]):  # each of `a, b = ...`, or the one target
            if isinstance(name, ast.Name):
                self.found.within[name.id] = owners

    def visit_Constant(self, node: ast.Constant) -> None:
        pass

    def visit_Name(self, node: ast.Name) -> None:
        if isinstance(node.ctx, ast.Store):
            self.bind(node.id)
        elif isinstance(node.ctx, ast.Load) and node.id not in self.found.binds:
            self.found.reads.add(node.id)

    def visit_Subscript(self, node: ast.Subscript | ast.Attribute) -> None:
        if not isinstance(node.ctx, ast.Load):
            self.found.alters |= self.owners(node)
        self.generic_visit(node)

    visit_Attribute = visit_Subscript

    def visit_Assign(self, node: ast.Assign) -> None:
        self.visit(node.value)
        for target in node.targets:
            if isinstance(node.value, ast.Lambda) and isinstance(target, ast.Name):
                self.found.functions[target.id] = _function(node.value)
            self.store(target, node.value)

    def visit_AnnAssign(self, node: ast.AnnAssign | ast.NamedExpr) -> None:
        if node.value:
            self.visit(node.value)
            self.store(node.target, node.value)

    visit_NamedExpr = visit_AnnAssign

    def visit_AugAssign(self, node: ast.AugAssign) -> None:  # such as a += b
        self.visit(node.value)
        if isinstance(node.target, ast.Name):
            self.visit(ast.Name(node.target.id, ast.Load()))
            self.found.rebinds.add(node.target.id)
            # If the name holds one of a function's arguments, += may change the caller's object in place.
            self.found.alters |= {slot for slot in self.found.within.get(node.target.id, ()) if slot[0] == "#"}
        else:
            self.visit(node.target)

    def visit_For(self, node: ast.For) -> None:
        self.visit(node.iter)
        self.store(node.target, node.iter)
        self.all([*node.body, *node.orelse])

    def branches(self, *branches: Iterable[ast.AST]) -> None:
        """Visit alternatives. A name that all of them assign is bound, and one that only some assign is rebound."""
        before, bound = self.found.binds, []
        for branch in branches:
            self.found.binds = set(before)
            self.all(branch)
            bound.append(self.found.binds)
        self.found.binds = set.intersection(*bound)
        self.found.rebinds |= set.union(*bound) - self.found.binds

    def visit_If(self, node: ast.If) -> None:
        self.visit(node.test)
        self.branches(node.body, node.orelse)

    def visit_Try(self, node: ast.Try) -> None:
        self.branches([*node.body, *node.orelse], *([handler] for handler in node.handlers))
        self.all(node.finalbody)

    def visit_ListComp(self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp) -> None:
        before = set(self.found.binds), dict(self.found.within)
        for loop in node.generators:
            self.visit(loop.iter)
            self.store(loop.target, loop.iter)
            self.all(loop.ifs)
        self.all([node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt])
        self.found.binds, self.found.within = before

    visit_SetComp = visit_GeneratorExp = visit_DictComp = visit_ListComp

    def visit_Expr(self, node: ast.Expr) -> None:
        if isinstance(call := node.value, ast.Call) and getattr(call.func, "attr", "") in _CHANGE_AS_STATEMENT:
            self.found.alters |= self.owners(call.func)
        self.visit(node.value)

    def visit_Call(self, node: ast.Call) -> None:
        """Note which names a call is given, which of them it may alter, and whether it prints."""
        name, found = called(node), self.found
        slots = {f"#{position}": value for position, value in enumerate(node.args)} | {
            f"#{keyword.arg}": keyword.value for keyword in node.keywords
        }
        # The object whose method is called, as the M of M.sort(). For a plain function it is the call, which no name
        # owns.
        slots["#self"] = getattr(node.func, "value", node)
        found.calls += [(name, slot, self.owners(value)) for slot, value in slots.items()]
        if name in _CHANGE_ANYWHERE or "#inplace" in slots:
            found.alters |= self.owners(slots["#self"])
        # Any other call changes only what it is given as NumPy's `out=`.
        found.alters |= self.owners(slots.get("#0" if name in _CHANGE_ARGUMENT else "#out"))
        found.prints |= name in _PRINTS
        self.generic_visit(node)

    def visit_Import(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            self.bind(alias.asname or alias.name.partition(".")[0])
            self.found.solves |= (getattr(node, "module", "") or alias.name).partition(".")[0] in _OUR_PACKAGES

    visit_ImportFrom = visit_Import

    def visit_Global(self, node: ast.Global) -> None:
        self.shared.update(node.names)

    def visit_Lambda(self, node: ast.Lambda) -> None:
        self.found.reads |= _function(node).reads - self.found.binds

    def visit_FunctionDef(self, node: ast.FunctionDef) -> None:
        self.all([*node.decorator_list, *node.args.defaults, *node.args.kw_defaults, node.returns])
        self.all(argument.annotation for argument in node.args.args)
        self.found.functions[node.name] = _function(node)
        self.bind(node.name)

    def visit_ClassDef(self, node: ast.ClassDef) -> None:
        self.all([*node.decorator_list, *node.bases])
        body = _Walk()
        body.all(node.body)
        methods = body.found.functions
        self.found.reads |= body.found.reads
        # Each method counts as a function of its own, and a call of the class reads all that its methods read.
        self.found.functions |= methods | {
            node.name: Effects(set().union(*(method.reads for method in methods.values())))
        }
        self.bind(node.name)


_NODES = [kind for kind in vars(ast).values() if isinstance(kind, type) and issubclass(kind, ast.AST)]
_VISITORS = {kind: getattr(_Walk, f"visit_{kind.__name__}", _Walk.generic_visit) for kind in _NODES}
_NAMELESS = ("ctx", "op", "ops", "attr", "arg", "type_comment")  # fields that never hold a use of a name
_INNER_FIELDS = {kind: [name for name in kind._fields if name not in _NAMELESS] for kind in _NODES}


def _function(node: ast.FunctionDef | ast.Lambda) -> Effects:
    """Return what a call does to the notebook's names, and to its arguments."""
    walk, arguments = _Walk(), node.args
    names = [argument.arg for argument in (*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs)]
    first_position = -1 if names[:1] == ["self"] else 0  # a method's caller does not pass `self`
    for position, name in enumerate(names, first_position):
        walk.bind(name)
        walk.found.within[name] = {f"#{position}", f"#{name}"}
    walk.found.binds |= {argument.arg for argument in (arguments.vararg, arguments.kwarg) if argument}
    walk.all(node.body if isinstance(node.body, list) else [node.body])
    found, assigned = walk.found, walk.found.binds | walk.found.rebinds
    local, inner = assigned - walk.shared, found.functions.values()
    return Effects(
        found.reads.union(*(nested.reads for nested in inner)) - local,
        rebinds=assigned & walk.shared,
        alters=found.alters.union(*(nested.alters for nested in inner)) - local,
        calls=[(name, slot, owners - local) for name, slot, owners in found.calls],
        prints=found.prints,
        solves=found.solves,
    )


def effects_of(node: ast.stmt) -> Effects:
    """Return the effects of one top-level statement."""
    walk = _Walk()
    walk.visit(node)
    walk.found.imports = isinstance(node, ast.Import | ast.ImportFrom)
    return walk.found
