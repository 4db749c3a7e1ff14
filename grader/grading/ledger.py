"""A quiz folder's records and keys, opened for one run."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path

import msgspec

from grader.grading.cases import Cases
from grader.grading.migration import migrate
from grader.grading.overrides import new_decisions, read_rows
from grader.grading.policy import as_stated
from grader.matching.owners import Owner
from grader.store.facts import LASTING, Decision, Fact, Noted, Received, Ruled, State
from grader.store.folder import DERIVED, RESULTS, read_cache
from grader.store.ids import digest_of
from grader.store.keys import Keys
from grader.store.program import program_digest
from grader.store.records import Change, Records, as_shown, state_of
from grader.store.results import Policy


class Derived(msgspec.Struct, frozen=True):
    """What the last run worked out, each piece under a digest of all that it depends on."""

    results: int = 0  # the checksum of the results.json that goes with it
    bases: dict[str, str] = {}
    pages: dict[str, str] = {}
    roster: str = ""
    owners: dict[str, Owner] = {}


class Ledger:
    """`state` includes the facts in `added`, which are not recorded yet."""

    def __init__(self, folder: Path, keys: Keys | None = None) -> None:
        self.folder, self.keys, self.records = folder, keys or Keys(folder), Records(folder)
        self.changes: list[Change] = self.records.changes()
        if not self.changes and (folder / RESULTS).exists():
            migrate(folder, self.keys, self.records)
            self.changes = self.records.changes()
        elif not self.changes and (stated := self.keys.key.policy):
            with self.records.writing() as pen:
                if not pen.changes():
                    pen.add(
                        "the quiz file's policy", "kmquiz", [Ruled(as_stated(Policy(), stated, {}), stated)], None, True
                    )
            self.changes = self.records.changes()
        self.state = state_of(self.changes)
        self.added: list[Fact] = []
        self.derived = read_cache(folder / DERIVED, Derived) or Derived()
        self._owners = self.derived.roster, self.derived.owners

    def add(self, facts: Iterable[Fact]) -> None:
        new = list(facts)
        self.added += new
        self.state.apply(new)

    def catch_up(self, new: Sequence[Change]) -> None:
        """With changes that were recorded since, and with the key."""
        self.changes += new
        self.keys = self.keys if self.keys.is_current() else Keys(self.folder)
        if any(change.undoes for change in new):
            self.state = state_of(self.changes)
        else:
            self.state.apply(fact for change in new for fact in change.facts)

    def roster_digest(self, state: State) -> str:
        """Of all that decides whose a submission is."""
        return digest_of(program_digest(), self.keys.roster_digest, state.accounts)

    def cases(self, state: State | None = None) -> Cases:
        """A view of the records as they are now. It must not be kept across `add`."""
        state = state or self.state
        roster, owners = self._owners
        known: Mapping[str, Owner] = owners if roster == self.roster_digest(state) else {}
        return Cases(self.keys, state, known)

    def keep_owners(self, cases: Cases) -> None:
        """Before `catch_up`, so that only new submissions need to be matched after it."""
        if cases.owners:
            self._owners = self.roster_digest(self.state), cases.owners

    @cached_property
    def last_shown(self) -> Cases | None:
        """What a TA could see in the last results."""
        shown = self.state.shown
        return self.cases(state_of(as_shown(self.changes, shown))) if shown else None

    def shown_with(self, files: Sequence[Decision]) -> Callable[[], Cases | None]:
        """The same, with these files given to their students."""

        def view() -> Cases | None:
            if not (files and self.state.shown):
                return self.last_shown
            state = state_of(as_shown(self.changes, self.state.shown))
            named = (self.state.submissions.get(each.about or "") for each in files if not each.taken_back)
            state.apply([*(Received(each) for each in named if each and each.id not in state.submissions), *files])
            return self.cases(state)

        return cache(view)

    @property
    def has_unshown(self) -> bool:
        shown = self.state.shown
        later = (each for each in self.changes if not shown or (each.number > shown.upto and each.number != shown.own))
        return not shown or any(e.undoes or not all(isinstance(f, LASTING) for f in e.facts) for e in later)

    def note_rows(self) -> list[tuple[str, str]]:
        """Before results or marks change under rows of overrides.csv that no run has read, note what they were for.

        Each row's student and part are returned.
        """
        rows = read_rows(self.folder, self.keys.key, self.state, self.cases().directory, lenient=True)
        new = new_decisions(rows, self.keys.key, self.state, lambda: self.last_shown)
        self.add(Noted(each) for each in new if each != self.state.noted.get((each.student, each.part)))
        return [(row.said.student, row.said.part) for row in rows]
