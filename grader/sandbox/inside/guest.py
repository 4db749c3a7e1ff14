"""Load a student's cells and call their functions. This is the program that runs inside the sandbox.

sandbox/session.py sends it requests. Each names a method of `Guest`, such as `load`, `get` or `call`, and gets a
`SandboxReply`. Values cross as JSON, packed by wire.py. An object that cannot be packed, such as a student's function,
stays here, and the other side refers to it by a handle. The student's code shares this process and could change any of
it, so nothing that this module says is trusted.
"""

import ast
import io
import re
import sys
import warnings
from base64 import b64decode
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from grader.sandbox.inside.failures import CELL, TooMuchOutput, failure_of
from grader.sandbox.inside.libraries import fix_chance
from grader.sandbox.inside.replies import MOST_KEPT, MOST_OUTPUT, Cells, SandboxReply
from problems.questions import wire

CHAINED = "It assigns to a copy of a DataFrame's column, which changes the DataFrame only before pandas 3."


class CapturedOutput(io.TextIOBase):
    """A stand-in for the standard output. It keeps the end of what is written, and stops code that writes too much."""

    def __init__(self) -> None:
        self.count = 0
        self.text = ""

    def write(self, text: str) -> int:
        self.count += len(text)
        if self.count > MOST_OUTPUT:
            raise TooMuchOutput
        self.text = (self.text + text)[-MOST_KEPT:]
        return len(text)


def _drop_unused_imports(tree: ast.Module, source: str) -> None:
    """Remove unused names from imports, so that `import numpy as np, torch` cannot fail for an unused package."""

    def is_used(imported: ast.alias) -> bool:
        name = imported.asname or imported.name.partition(".")[0]
        return len(re.findall(rf"\b{name}\b", source)) > 1  # as a whole word, and not only in the import

    for node in tree.body:
        if isinstance(node, ast.Import) and len(node.names) > 1:
            node.names = list(filter(is_used, node.names)) or node.names


class Guest:
    """A `Runner` for code in this very process. In a student's own notebook, `names` are the notebook's."""

    running = True  # `Runner` asks whether the loaded code is still there, and in this process it always is

    def __init__(self, names: dict[str, Any] | None = None) -> None:
        self.names = {} if names is None else names
        self.source = ""  # of all the loaded cells together
        self.loaded = SandboxReply()  # the reply to the last `load`
        self.unsure = ""  # why the request that is running may give something else on the student's machine
        self._objects: list[Any] = []  # a handle is a place in this list

    def compiled(self, source: str, file: str) -> CodeType:
        """Return a cell's compiled code. It is parsed first only if it imports several modules on one line."""
        if not re.search(r"(?m)^import .*,", source):
            return compile(source, file, "exec")
        return compile(self.parsed(source, file), file, "exec")

    def parsed(self, source: str, file: str) -> ast.Module:
        tree = ast.parse(source, file)
        _drop_unused_imports(tree, self.source)
        return tree

    def attempt(self, action: Callable[[], Any]) -> SandboxReply:
        """Return what came of an action that gives a packed value."""
        streams, printed = (sys.stdout, sys.stderr), CapturedOutput()
        sys.stdout = sys.stderr = printed
        value, failure, self.unsure = None, None, ""
        try:
            value = action()
        except (Exception, SystemExit, TooMuchOutput) as error:
            failure = failure_of(error, self.names, self.source)
        finally:
            sys.stdout, sys.stderr = streams
        return SandboxReply(value, failure, printed=printed.text, unsure=self.unsure)

    def load(self, cells: Cells, files: Mapping[str, str]) -> SandboxReply:
        """Run the cells afresh, beside data files that come in Base64. A failure stops its own cell only."""
        for name, content in files.items():
            Path(name).write_bytes(b64decode(content))
        self.names.clear()  # what the last part kept must not count against this one's memory
        self._objects.clear()
        # The cells run as the module __main__, as they do in a notebook.
        sys.modules["__main__"] = ModuleType("__main__")
        self.names = vars(sys.modules["__main__"])
        self.source = "\n".join(source for _, source in cells)
        fix_chance()
        self._watch_for_chained_assignment()
        replies = [self._run_cell(number, source) for number, source in cells]
        self.loaded = SandboxReply(
            skipped=tuple(reply.failure for reply in replies if reply.failure),
            printed="".join(reply.printed for reply in replies)[-MOST_KEPT:],
            unsure=max((reply.unsure for reply in replies), default=""),  # any reason that is not empty
        )
        return self.loaded

    def _run_cell(self, number: int, source: str) -> SandboxReply:
        return self.attempt(lambda: exec(self.compiled(source, f"{CELL}{number}>"), self.names))

    def _watch_for_chained_assignment(self) -> None:
        """Note it if pandas warns of code such as `df["a"][0] = 1`, which worked in the student's older pandas."""

        def note(message: Any, category: type, *place: Any) -> None:
            if category.__name__ == "ChainedAssignmentError":
                self.unsure = CHAINED

        if category := getattr(sys.modules.get("pandas.errors"), "ChainedAssignmentError", None):
            warnings.simplefilter("always", category)
        vars(warnings)["showwarning"] = note

    def _named(self, name: str, owner: int | None = None) -> Any:
        """Return the value of one of the student's names, or an attribute of the object whose handle is `owner`."""
        if owner is not None:
            return getattr(self._objects[owner], name)
        if name in self.names:
            return self.names[name]
        for spelling, value in self.names.items():
            if spelling.lower() == name.lower():  # Q1 will do for q1
                return value
        raise NameError(f"name '{name}' is not defined")

    def _handle_of(self, value: Any) -> int:
        self._objects.append(value)
        return len(self._objects) - 1

    def _object_of(self, sent: wire.Opaque) -> Any:
        assert sent.handle is not None
        return self._objects[sent.handle]

    def _apply_once(self, name: str, givens: Mapping[str, Any]) -> SandboxReply:
        """Call the named function on one set of givens, which are its arguments by name."""
        return self.attempt(lambda: wire.packed(wire.called(self._named(name), givens)))

    def apply(self, name: str, calls: Sequence[Mapping[str, Any]]) -> Iterator[SandboxReply]:
        """Call a question's function on each set of givens, until a call has to be stopped.

        Each reply is yielded as soon as it is made, since each call has its own limit of time.
        """
        # Unpacking them all in a row is quicker than unpacking between the calls.
        unpacked_calls = [dict(zip(call, wire.unpacked(list(call.values())))) for call in calls]
        for givens in unpacked_calls:
            reply = self._apply_once(name, givens)
            yield reply
            if reply.failure and reply.failure.ends_process:
                return

    def load_and_apply(self, cells: Cells, name: str, calls: Sequence[Mapping[str, Any]]) -> Iterator[SandboxReply]:
        yield self.load(cells, {})
        yield from self.apply(name, calls)

    def get(self, name: str, owner: int | None = None) -> SandboxReply:
        return self.attempt(lambda: wire.packed(self._named(name, owner), self._handle_of))

    def call(self, function: Any, arguments: Any, keywords: Any) -> SandboxReply:
        """Call a function, and return its value. The reply also has the arguments, if the call changed them."""

        def call_and_compare() -> Any:
            # `given` is the list of arguments and the dict of keywords.
            called, *given = wire.unpacked([function, arguments, keywords], revive=self._object_of)
            before = wire.packed(given)
            value = wire.packed(called(*given[0], **given[1]), self._handle_of)
            after = wire.packed(given)
            return value, None if after == before else after

        reply = self.attempt(call_and_compare)
        value, changed = reply.value or (None, None)
        return SandboxReply(value, reply.failure, printed=reply.printed, changed=changed, unsure=reply.unsure)

    def test(self, source: str, tests: list[str]) -> SandboxReply:
        """Run pytest tests that students may see. Its value is a `testing.TestOutcomes`, as a dict."""
        from grader.sandbox.inside.testing import run_tests

        return SandboxReply(wire.packed(vars(run_tests(source, tests, self, lambda: self.loaded, Path.cwd()))))

    def replies_to(self, request: str, *arguments: Any) -> Iterator[SandboxReply]:
        """Yield the replies of the method that `request` names."""
        if request == "load_and_apply":
            yield from self.load_and_apply(*arguments)
        else:
            yield getattr(self, request)(*arguments)
