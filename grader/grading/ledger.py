"""The `Ledger`: one quiz's records, opened for a command or for the web app.

The records are a log of changes, each of which holds facts, such as "this file was received" or "a TA gave these
marks". The `State` is what all those facts add up to. A command adds facts to the ledger, where they take effect at
once. Nothing is written until publishing.py records them all as one change.

Staff write their decisions as rows of overrides.csv, while looking at the last results. So a row is tied to the work as
those results showed it (`last_shown`), and not to anything that has come in since.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache, cached_property

import msgspec

from grader.grading.cases import Cases
from grader.grading.overrides import new_decisions, read_rows, taken_back
from grader.grading.saved_work import due_to_be_handed_in
from grader.grading.stray_overrides import check_for_strays
from grader.matching.owners import Owner
from grader.store.changes import Change, as_shown, read_changes, state_of
from grader.store.course import Course
from grader.store.drafts import pending_drafts
from grader.store.facts import FILE, Decision, Fact, MadeUp, OverrideNoted, Received, Revised, Ruled, is_lasting
from grader.store.folder import DERIVED, OVERRIDES, read_cache
from grader.store.ids import digest_of
from grader.store.program import program_digest
from grader.store.state import State
from grader.store.tables import saved_as
from grader.store.variants import Drawer, Variants


class Derived(msgspec.Struct, frozen=True):
    """The pieces that the last run worked out, each under a digest of all that it depends on."""

    results: int = 0  # the checksum of the results.json that goes with it
    bases: dict[str, str] = {}  # by student, the digest of all that their result depends on
    pages: dict[str, str] = {}  # the same for their feedback page
    roster: str = ""  # the digest of the roster under which `owners` were worked out
    owners: dict[str, Owner] = {}  # whose each attempt is, by its id


class Ledger:
    """A quiz's changes, state and variants. `state` includes the facts in `added`, which are not recorded yet."""

    def __init__(self, course: Course, quiz: str, draw: Drawer) -> None:
        """Read a quiz's records. `draw` is called to make a student's questions when they are first needed."""
        self.course, self.quiz, self.database = course, quiz, course.database
        self.folder = course.folder_of(quiz)
        with self.database.reading():
            self.edition = course.edition()
            self.changes: list[Change] = read_changes(self.database, quiz)
            self.variants = Variants(course, quiz, draw)
        self.added: list[Fact] = []
        # A roster's digest, and whose each attempt is under that roster.
        self._owners: tuple[str, Mapping[str, Owner]] | None = None
        self.use(state_of(self.changes))

    def use(self, state: State) -> None:
        """Work from this state from now on."""
        self.state = state
        self.variants.follow(state)

    @property
    def last_change(self) -> int:
        return self.changes[-1].number if self.changes else 0

    @cached_property
    def derived(self) -> Derived:
        """Return the cache that the last run left, which is empty if it is missing or damaged."""
        return read_cache(self.folder / DERIVED, Derived) or Derived()

    def _apply(self, facts: Sequence[Fact]) -> None:
        self.state.apply(facts)
        if any(isinstance(fact, Revised | MadeUp | Ruled) for fact in facts):
            self.variants.follow(self.state)

    def add(self, facts: Iterable[Fact]) -> None:
        """Apply these facts to the state, and keep them to be recorded."""
        new = list(facts)
        self.added += new
        self._apply(new)

    def catch_up(self, new: Sequence[Change]) -> None:
        """Take in changes that others have recorded since."""
        self.changes += new
        if any(change.undoes for change in new):
            self.use(state_of(self.changes))
        else:
            self._apply([fact for change in new for fact in change.facts])

    def roster_digest(self, state: State) -> str:
        """Return a digest of all that decides whose an attempt is."""
        return digest_of(program_digest(), self.variants.roster_digest, state.accounts)

    def cases(self, state: State | None = None) -> Cases:
        """Return a view of the records as they are now. It must not be kept across `add`."""
        state = state or self.state
        roster, owners = self._owners or (self.derived.roster, self.derived.owners)
        return Cases(self.variants, state, owners if owners and roster == self.roster_digest(state) else {})

    def keep_owners(self, cases: Cases) -> None:
        """Remember whose each attempt is, so that only new ones need to be matched after `catch_up`."""
        if cases.owners:
            self._owners = self.roster_digest(self.state), cases.owners

    @cached_property
    def last_shown(self) -> Cases | None:
        """Return the cases as a TA could see them in the last results, or None if there are no results."""
        shown = self.state.shown
        return self.cases(state_of(as_shown(self.changes, shown))) if shown else None

    def _shown_with(self, files: Sequence[Decision]) -> Callable[[], Cases | None]:
        """Return a way to get the last results' view, with these files given to their students."""

        def view() -> Cases | None:
            if not (files and self.state.shown):
                return self.last_shown
            state = state_of(as_shown(self.changes, self.state.shown))
            named = (self.state.attempts.get(file.about or "") for file in files if not file.taken_back)
            state.apply(
                [*(Received(attempt) for attempt in named if attempt and attempt.id not in state.attempts), *files]
            )
            return self.cases(state)

        return cache(view)

    @property
    def has_unshown(self) -> bool:
        """Return whether `results/` is behind the records."""
        if not (shown := self.state.shown):
            return True
        later = (change for change in self.changes if change.number > shown.upto and change.number != shown.own)
        # A lasting fact, such as that a student opened the quiz, changes no result unless it is work that was handed
        # in.
        return any(
            change.undoes or any(isinstance(fact, Received) or not is_lasting(fact) for fact in change.facts)
            for change in later
        )

    def hand_in_saved_work(self, ending: Collection[str] = ()) -> None:
        """Add the saved answers of each student whose time has ended, and of those in `ending`, whose time ends now."""
        if drafts := pending_drafts(self.database, self.quiz):
            self.add(list(due_to_be_handed_in(self.cases(), drafts, ending)))

    def apply_overrides(self) -> None:
        """Add a decision for each row of overrides.csv that is new, and take back those whose rows have gone."""
        sheet, state, coming = self.variants.sheet, self.state, self.cases()
        # `saved_as` also finds the table as overrides.xlsx and the like. `check_for_strays` refuses decisions that were
        # saved where they are not read.
        rows = read_rows(saved_as(self.folder / OVERRIDES), coming)
        check_for_strays(self.folder, rows, coming)
        # Whose each file is comes first: a row that gives a file to a student may come with rows that mark it.
        files = [row for row in rows if row.written.part.startswith(FILE)]
        moves = [*taken_back(rows, state), *new_decisions(files, sheet, state, lambda: self.last_shown, coming)]
        seen = self._shown_with([move for move in moves if move.part.startswith(FILE)])
        self.add(moves)
        self.add(new_decisions(rows, sheet, state, seen, self.cases()))

    def note_rows(self) -> list[tuple[str, str]]:
        """Note what the unread rows of overrides.csv were written about, before the results change under them.

        Return each row's student and part.
        """
        rows = read_rows(saved_as(self.folder / OVERRIDES), self.cases(), lenient=True)
        new = new_decisions(rows, self.variants.sheet, self.state, lambda: self.last_shown)
        self.add(
            OverrideNoted(decision)
            for decision in new
            if decision != self.state.noted.get((decision.student, decision.part))
        )
        return [(row.written.student, row.written.part) for row in rows]
