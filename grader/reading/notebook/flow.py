"""Follow a notebook's statements from top to bottom, to find which of them may change each name.

This joins the effects of single statements (effects.py) with what the functions that they call do, and with which names
hold the same object. From that, `Flow.needed` finds all the statements that an answer depends on.

For example, after `a = [1]`, `b = a`, `b.append(2)` and `q1 = sum(a)`, the answer q1 needs all four, because b is
another name for a. To bind a name is to assign to it, and to alter it is to change its object in place.
"""

import builtins
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter

from grader.reading.notebook.cells import Cell
from grader.reading.notebook.effects import Effects
from grader.reading.notebook.statements import Statement

MAX_CALL_DEPTH = 8
MAX_LINKS = 100_000  # a link goes from a statement to a name that it reads or changes
_NONE: Set[str] = frozenset()
_INDEX = attrgetter("index")


class TooTangled(Exception):
    """A notebook has so many dependencies among its statements that following them would be slow."""

    pass


@dataclass(slots=True, eq=False)
class FlowStep:
    """A statement in its place, with what the functions that it calls do."""

    index: int  # its place among all the notebook's statements
    cell: int  # the index of its cell
    statement: Statement
    reads: Set[str]
    changes: Set[str] = _NONE  # names whose old value may live on in the new one
    prints: bool = False
    solves: bool = False  # whether it uses kmquiz's own solver


class Flow:
    """All the statements of a notebook, indexed by the names that they write and show.

    `writers` has, for each name, the steps that may bind or change it, and `shows` the steps that display it. Both are
    in the notebook's order. `untouched` has each part's line that is still as it was issued, such as `q1 = ...`.
    """

    def __init__(
        self, cells: Sequence[Cell], statements: Iterable[tuple[int, Statement]], parts: Mapping[str, str]
    ) -> None:
        """Follow the statements in order. `parts` maps each part's name in lower case to its own spelling."""
        self.cells = cells
        self.steps: list[FlowStep] = []
        self.writers: dict[str, list[FlowStep]] = defaultdict(list)
        self.shows: dict[str, list[FlowStep]] = defaultdict(list)
        self.untouched: dict[str, FlowStep] = {}
        self._functions: dict[str, Effects] = {}  # by name, what a call of each of the student's functions does
        self._same: dict[str, set[str]] = {}  # after a = b, both names hold one object
        self._within: dict[str, set[str]] = {}  # after row = M[0], "row" has {"M"}
        self._links = 0
        statements = list(statements)
        for _, statement in reversed(statements):  # a helper may stand below its first use
            if statement.effects.functions:
                self._functions |= statement.effects.functions
        for index, (cell, statement) in enumerate(statements):
            effects = statement.effects
            step = FlowStep(index, cell, statement, effects.reads)
            self.steps.append(step)
            if statement.untouched and (part := parts.get(min(effects.binds, default="").lower())):
                self.untouched.setdefault(part, step)
                continue
            if effects.calls or effects.alters or effects.rebinds:
                self._follow(step)
            if effects.within or self._same:
                self._note_aliases(statement)
            if effects.functions:
                self._functions |= effects.functions
            for name in effects.binds | step.changes if step.changes else effects.binds:
                self.writers[name].append(step)
            for piece in statement.show.pieces if statement.show else ():
                # A piece is either fixed words or a slot for a name's value.
                if not isinstance(piece, str):
                    self.shows[piece.name].append(step)

    def _altered(self, effects: Effects, known: dict[str, set[str]], depth: int = 0) -> set[str]:
        """Return the names whose objects these effects change, also through the functions that they call.

        `known` caches that for each function. A name that starts with "#" stands for one of a function's arguments.
        """
        altered = set(effects.alters)
        # There is an entry for each argument of each call: the function, the slot (such as "#0"), and the names whose
        # object is passed there.
        for name, slot, owners in effects.calls:
            if name in self._functions and depth < MAX_CALL_DEPTH:
                if name not in known:
                    # An entry for now, so that a function which calls itself is not followed for ever.
                    known[name] = set()
                    known[name] = self._altered(self._functions[name], known, depth + 1)
                altered |= {changed for changed in known[name] if changed[0] != "#"}
                if slot in known[name]:
                    altered |= owners
        return altered

    def used_by(self, names: Iterable[str], index: int) -> set[str]:
        """Return these names, and all that the functions among them read, as those are defined before this step."""
        reads, waiting = set(names), list(names)
        while waiting:
            if function := self._functions.get(name := waiting.pop()):
                writer = self.writer_before(name, index)
                function = writer.statement.effects.functions.get(name, function) if writer else function
                waiting += function.reads - reads
                reads |= function.reads
        return reads

    def _follow(self, step: FlowStep) -> None:
        """Fill in what a step reads and changes through the functions that it calls, and through other names."""
        effects = step.statement.effects
        step.reads = self.used_by(effects.reads, step.index)
        bodies = [effects, *(self._functions[name] for name in step.reads if name in self._functions)]
        altered = self._altered(effects, {})
        # Altering a piece of an object alters the whole, and so it does under each of that object's other names.
        altered = altered.union(*(self._within.get(name, ()) for name in altered))
        alias_groups = {id(same): same for name in altered if (same := self._same.get(name))}  # each group only once
        altered = altered.union(*alias_groups.values())
        step.changes = altered.union(*(body.rebinds for body in bodies)) - effects.binds
        # A call is cheap to follow, so twenty count as one link.
        self._links += len(step.reads) + len(step.changes) + sum(len(body.calls) for body in bodies) // 20
        if self._links > MAX_LINKS:
            raise TooTangled
        step.prints, step.solves = any(body.prints for body in bodies), any(body.solves for body in bodies)

    def _note_aliases(self, statement: Statement) -> None:
        """Record which names hold the same object after this statement, and which hold a piece of another's."""
        binds = statement.effects.binds
        source = statement.value.rpartition("=")[2].strip()  # what follows the last "=", as the c of a = b = c
        # The names that share the assigned object, or None if the statement gives it no second name.
        same = self._same.setdefault(source, {source}) if source.isidentifier() else None
        if same is None and len(statement.values) > 1 and "=" in statement.value:  # a = b = [1, 2]
            same = set()
        for name in binds - {source}:
            self._same.pop(name, set()).discard(name)
            self._within[name] = set() if same is not None else statement.effects.within.get(name, set()) - binds
            if same is not None:
                same.add(name)
                self._same[name] = same

    @cached_property
    def readers(self) -> dict[str, list[FlowStep]]:
        """Return, for each name, the steps that read it."""
        readers = defaultdict(list)
        for step in self.steps:
            for name in step.reads:
                readers[name].append(step)
        return readers

    def ends_cell(self, step: FlowStep) -> bool:
        return step is self.steps[-1] or self.steps[step.index + 1].cell != step.cell

    def writer_before(self, name: str, index: int) -> FlowStep | None:
        """Return the last step before this index that may write the name."""
        writers = self.writers.get(name, ())
        place = bisect_left(writers, index, key=_INDEX)
        return writers[place - 1] if place else None

    def writer_below(self, name: str) -> FlowStep | None:
        """Return the first step that binds a name, for code above it that must have been run later.

        Code that uses `sum` needs no `sum = 0` from below, since Python has that name already.
        """
        first = next(iter(self.writers.get(name, ())), None)
        if (
            first
            and name in vars(builtins)
            and not (first.statement.effects.functions or first.statement.effects.imports)
        ):
            return None
        return first

    def sources(self, step: FlowStep) -> list[tuple[str, FlowStep]]:
        """Return where each name that a step uses gets its value, if the notebook is run from the top."""
        found = []
        used = self.used_by(step.reads, step.index)  # a function may be passed on, and not called
        for name in sorted(used | step.changes):
            below = self.writer_below(name)
            if writer := self.writer_before(name, step.index) or (below if below and below.cell > step.cell else None):
                found.append((name, writer))
            else:
                # The name may come from a line such as `from sympy import *`.
                found += [(name, star) for star in self.writers.get("*", ())]
        return found

    def needed(self, last: Iterable[FlowStep]) -> list[FlowStep]:
        """Return these steps and all that they depend on, in notebook order."""
        waiting = list(last)
        needed = set(waiting)
        while waiting:
            new = {writer for _, writer in self.sources(waiting.pop())} - needed
            needed |= new
            waiting += new
        return sorted(needed, key=_INDEX)
