"""Work out the text of a typed answer: one that means the same whatever was run, and in whatever order.

It may use the student's own names, as in `a = 2` and `q1 = a / 3`, which are replaced by their own text. Where the
value could depend on running the code, `Computed` is raised, and the saved output is used instead.

A `Flow` (flow.py) lists the notebook's statements in order, as steps, with those that write, read and show each name.
A spelt value (spelt_values.py) is an expression made only of literals, arithmetic, known functions and names.
"""

import re
from functools import cache

from grader.reading.notebook.flow import Flow, FlowStep
from grader.reading.notebook.lines import uncommented
from problems.parsing.functions import FUNCTIONS
from problems.parsing.plain.tidy import MAX_LENGTH

MAX_DEPTH = 20
_BIND_ANY_NAME = {"exec", "globals", "locals", "vars"}
_NO_NUMBER = ("{", "set(", "str(", "'", '"', "r'", 'r"')  # for these, Python's signs do not mean arithmetic


class Computed(Exception):
    """Raised when a value can be known only by running the code."""


def is_plain(flow: Flow, name: str, step: FlowStep) -> bool:
    """Return whether this is the usual case: a literal that the next line shows, and no later line does."""
    spelt, shows = step.statement.values.get(name), flow.shows.get(name, ())
    if spelt is None or spelt.names or spelt.functions or spelt.operates or spelt.text != step.statement.value:
        return False
    return (
        len(shows) == 1 and shows[0].index == step.index + 1 and shows[0].cell == step.cell and flow.ends_cell(shows[0])
    )


class Typed:
    """A reader of typed answers that may use names from the student's code. Call `text(name, step)`.

    `own_words` is a pattern for names that mean something in the answer itself, whatever the student's code has bound
    them to. `shown` is the index of the last step that could change the answer before it is shown.
    """

    def __init__(self, flow: Flow, own_words: str, shown: int) -> None:
        self.flow, self.own_words, self.shown = flow, own_words, shown
        self.uses_names = False  # whether the value uses any names that the student has defined
        self.has_unknowns = False  # names that nothing in the file binds
        self._chain: set[FlowStep] = set()  # the steps whose text has gone into the answer
        self._bound = cache(self._bindings)
        self.text = cache(self._text)

    def _bindings(self, name: str) -> list[FlowStep]:
        """Return the student's own steps that write a name. An import is not one."""
        return [step for step in self.flow.writers.get(name, ()) if not step.statement.effects.imports]

    def _may_differ(self, name: str) -> bool:
        """Return whether the function may not be the grammar's: Python's log, or one that was imported with `as`."""
        imports = self.flow.writers.get(name, ()) if name in FUNCTIONS else ()
        return name == "log" or any(f" as {name}" in step.statement.text for step in imports)

    def _is_exposed(self, name: str, step: FlowStep) -> bool:
        """Return whether other code got hold of a list before the answer was shown."""
        return any(reader not in self._chain and not self._only_shows(reader) for reader in self._readers(name, step))

    def _readers(self, name: str, step: FlowStep) -> list[FlowStep]:
        """Return the steps after this one that read the name before the answer is shown."""
        return [reader for reader in self.flow.readers.get(name, ()) if step.index < reader.index <= self.shown]

    def _only_shows(self, step: FlowStep) -> bool:
        """Return whether a step shows values without calling any of the student's own functions."""
        return bool(step.statement.show) and not any(self._bound(name) for name, *_ in step.statement.effects.calls)

    def _text(self, name: str, step: FlowStep, depth: int = 0) -> str:
        """Return the value's text, with each name replaced by its own text."""
        spelt = step.statement.values.get(name)
        self._chain.add(step)
        if spelt is None or depth > MAX_DEPTH or any(map(self._bound, spelt.functions)):
            raise Computed
        self.uses_names |= any(map(self._may_differ, spelt.functions))
        if any(self._readers(binder, step) for binder in _BIND_ANY_NAME):  # exec() and the like could change anything
            raise Computed
        if (spelt.mutable or spelt.names) and self._is_exposed(name, step) and self._holds_a_list(name, step):
            raise Computed
        variable, equation = spelt.equation  # in q1 = y = 3, the answer is the whole equation y = 3
        if variable and re.fullmatch(self.own_words, variable):
            left_side = equation[: len(equation) - len(uncommented(spelt.text))]
            return left_side + self._filled(name, step, depth)
        return self._filled(name, step, depth)

    def _holds_a_list(self, name: str, step: FlowStep) -> bool:
        """Return whether the value, or one that it names, may be a list that could be changed in place."""
        spelt = step.statement.values[name]
        sources = ((used, self.flow.writer_before(used, step.index)) for *_, used in spelt.names)
        inner = (source.statement.values.get(used) for used, source in sources if source)
        return spelt.mutable or any(held is None or held.mutable or bool(held.names) for held in inner)

    def _filled(self, name: str, step: FlowStep, depth: int) -> str:
        """Return a spelt value's text, with each of the student's names replaced by its own text in brackets."""
        spelt = step.statement.values[name]
        if not spelt.names:
            return uncommented(spelt.text)
        source, text, copied_to = spelt.text.encode(), "", 0
        for start, end, used in spelt.names:
            bound = self._bound(used)
            self.uses_names |= bool(bound)
            if re.fullmatch(self.own_words, used):
                continue
            if not bound:
                self.has_unknowns = True
                continue
            # Which of several bindings held depends on the order of running, unless it is in the same cell.
            writer = self.flow.writer_before(used, step.index)
            # A line such as w = w - g is itself a second binding, and a safe one unless it was run, perhaps twice.
            most_bindings = 2 if used == name and not self.flow.cells[step.cell].count else 1
            if not writer or (writer.cell != step.cell and len(bound) > most_bindings) or len(text) > MAX_LENGTH:
                raise Computed
            inner = self.text(used, writer, depth + 1)
            if spelt.operates and inner.lstrip("(").startswith(_NO_NUMBER):
                raise Computed
            text, copied_to = f"{text}{source[copied_to:start].decode()}({inner})", end
        return uncommented(text + source[copied_to:].decode())
