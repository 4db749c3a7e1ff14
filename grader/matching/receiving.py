"""Work out what the files of one run of `grade` add to the records.

Each file has been read into an attempt. `received` compares these with the attempts on record (the `State`), and
returns the facts to store: `Received` for a new attempt, and `Withdrawn` for one that no longer stands. The rows of
tables are compared in tables.py.

Staff grade the same download again and again, under many names. So an attempt is known by its content, its sender and
its time, whatever it is called. One that is known adds nothing, or only a fresher reading of itself. A sign is a digest
by which content is recognised: of its bytes, of its answers, or of an LMS's receipt.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from grader.matching.choosing import answered_parts
from grader.matching.directory import Directory
from grader.matching.owners import owner_of
from grader.matching.tables import Intent, import_table, table_name
from grader.store import clock
from grader.store.facts import Fact, Received, Withdrawn
from grader.store.ids import digest_of
from grader.store.results import Attempt
from grader.store.state import State

BACK = "It is the same as {old}, and came after {later}: either the student has gone back to it, or it is an old copy."
FLAGS_DIFFER = (
    "One download calls it late and another does not, so it has no penalty. "
    "If it was late, grade that file alone with --handed-in TIME."
)


class Arrivals(NamedTuple):
    """The facts that a run's files add."""

    facts: list[Fact]
    passed_over: list[Attempt]  # earlier attempts that came again, with no sign that the student sent them again


def _name(attempt: Attempt) -> str:
    """Return an attempt's file name, without the " #2" that tells two of one name apart."""
    return attempt.file.partition(" #")[0]


def _download(attempt: Attempt) -> str:
    """Return the zip or folder that an attempt came in."""
    return attempt.file.partition("/")[0]


def _time(attempt: Attempt) -> str:
    """Return when an attempt was handed in, to the second and without its zone, or "" if that is not known."""
    return attempt.origin.time[: len("2031-03-14T09:30:00")]


def _wording(attempt: Attempt) -> str:
    """Return a digest that stands in for an attempt's bytes, where the records have no digest of those."""
    typed = {name: answer.typed for name, answer in attempt.answers.items()}
    unread = attempt.file.rpartition("/")[2].partition(" #")[0] if attempt.fault else ""
    return digest_of(typed, unread, attempt.quiz, attempt.student, attempt.variant)


def _receipt(attempt: Attempt) -> str:
    """Return a digest of what an LMS tells uploads apart by, or "" if there is nothing.

    The digest also identifies an upload whose file this release reads differently from an earlier one.
    """
    origin = attempt.origin
    is_numbered = origin.lms not in ("", "table") and (origin.serial or origin.time)
    return digest_of(origin.serial, _time(attempt), attempt.file.rpartition("/")[2]) if is_numbered else ""


def _shows_otherwise(old: Attempt, new: Attempt) -> bool:
    """Return whether a computed answer has another saved output in the new attempt."""
    pairs = ((answer, new.answers.get(name)) for name, answer in old.answers.items() if answer.computed)
    return any(now and was.outputs and now.outputs and was.outputs[0] not in now.outputs for was, now in pairs)


def _reading(attempt: Attempt) -> tuple[object, ...]:
    """Return all that was read from an attempt's file."""
    return attempt.digest, attempt.origin, attempt.answers, attempt.fault, attempt.attachment


@dataclass
class _Intake:
    """The files of one run, as they are compared one by one with the attempts on record."""

    state: State
    directory: Directory
    run: int  # the number of this run of `grade`

    def __post_init__(self) -> None:
        self.now = clock.timestamp()
        self.again: list[tuple[Attempt, Attempt]] = []  # what came, and the attempt that it is known as
        self.held: dict[str, list[Attempt]] = {}  # the attempts in each download or folder
        self.alike: dict[str, list[Attempt]] = {}  # the attempts that have each sign (see the top of this file)
        self.by_sender: dict[str, dict[object, list[Attempt]]] = {}  # `alike`, split by sender when first needed
        self.names = {attempt.file for attempt in self.state.attempts.values()}
        self.ids = set(self.state.attempts)
        # `state.former` has withdrawn attempts and older readings. One with no digest is left out if it has got one
        # since.
        with_bytes = {attempt.id for attempt in self.state.attempts.values() if attempt.digest}
        former = (attempt for attempt in self.state.former if attempt.digest or attempt.id not in with_bytes)
        for attempt in (*self.state.attempts.values(), *former):
            for sign in {attempt.digest or _wording(attempt), attempt.digest or _receipt(attempt)} - {""}:
                self.alike.setdefault(sign, []).append(attempt)

    def _sender(self, attempt: Attempt) -> object:
        """Return a value that is equal for two attempts from one sender."""
        origin = attempt.origin
        if origin.account or origin.ids or origin.group:
            return origin.lms, origin.account, origin.ids, origin.group, origin.serial
        owner = owner_of(attempt, self.directory)
        return owner.student or _name(attempt).partition("/")[2] or attempt.file

    def _sent(self, sign: str, sender: object) -> list[Attempt]:
        """Return the attempts with this sign that came from this sender.

        Senders are worked out only for content that comes again, and then only once.
        """
        if sign not in self.by_sender:
            self.by_sender[sign] = {}
            for attempt in self.alike.get(sign, ()):
                self.by_sender[sign].setdefault(self._sender(attempt), []).append(attempt)
        return self.by_sender[sign].get(sender, [])

    def _known_as(self, new: Attempt) -> list[Attempt]:
        """Return the attempts on record of which this file is a copy."""
        signs = new.digest, _receipt(new), _wording(new)
        if not any(sign in self.alike for sign in signs):
            return []
        by_bytes, by_receipt, by_wording = (self._sent(sign, self._sender(new)) for sign in signs)
        alike = (*by_bytes, *by_receipt, *(old for old in by_wording if not _shows_otherwise(old, new)))
        if new.origin.lms:
            return [old for old in alike if not (_time(old) and _time(new)) or _time(old) == _time(new)]
        # A time that a TA gives for a plain file corrects the one before. Copies in one run are all kept, since each
        # says whose its folder is.
        return [old for old in alike if _name(old) == new.file] or [old for old in alike if old.run != self.run]

    def _free_name(self, file: str) -> str:
        """Return the name, with " #2" or the like after it if it is taken."""
        names = (file if copy == 1 else f"{file} #{copy}" for copy in range(1, len(self.names) + 2))
        return next(name for name in names if name not in self.names)

    def take(self, new: Attempt) -> Iterator[Fact]:
        """Yield the fact for one file: a new attempt, a fresher reading of a known one, or none."""
        known = self._known_as(new)
        if not known:
            yield Received(self.first(new))
        elif current := [self.state.attempts[attempt.id] for attempt in known if attempt.id in self.state.attempts]:
            old = max(current, key=lambda attempt: attempt.run)
            self.again.append((new, old))
            self.held.setdefault(_download(new), []).append(old)
            # A time that is given for the file itself corrects it, but a later copy does not make it late.
            is_copy = not new.origin.lms and _name(old) != new.file
            is_later = is_copy and _time(old) < _time(new)
            origin = old.origin if old.origin.time and (is_later or not new.origin.time) else new.origin
            kept = {name: getattr(old, name) for name in ("file", "run", "id", "revision", "came", "zipped", "doubt")}
            # The new reading takes over the known attempt's identity, and its place in time.
            fresher = replace(new, origin=origin, **kept)
            # An older download, graded again, does not bring back what a newer one took away.
            is_news = _reading(fresher) not in map(_reading, known) or (origin != old.origin and not origin.lms)
            if is_news:
                yield Received(fresher)
        elif (twin := known[-1]).run == self.run and twin.origin.late != new.origin.late:
            # It came twice in this run, so nothing says which flag is newer. Both readings go on record, so that
            # neither download is news if it is graded again.
            doubt = twin.doubt or (FLAGS_DIFFER if self.state.policy.late_penalty != "0" else "")
            for origin in sorted((twin.origin, new.origin), key=lambda origin: not origin.late):
                yield Received(replace(twin, origin=origin, doubt=doubt))

    @cached_property
    def _absent(self) -> Counter[tuple[int, str]]:
        """Return, for each earlier run and download, how many of its attempts are not in this run's files."""
        here = {old.id for _, old in self.again}
        return Counter(
            (attempt.run, _download(attempt)) for attempt in self.state.attempts.values() if attempt.id not in here
        )

    def _is_sent_again(self, new: Attempt, old: Attempt, later: Attempt) -> bool:
        """Return whether there is a sign that `new` is more than a copy of what was graded before `later` came."""
        beside, is_zip = self.held[_download(new)], _download(new).lower().endswith(".zip")
        is_newer = max(attempt.run for attempt in beside) >= later.run
        # A shared name is weak evidence, since downloads often share one, and an old download would lack others' later
        # work too.
        # So under the name of `later`, it must have come with newer work, or outside a zip, or in a zip that lacks
        # nothing else of that download.
        if new.file == _name(later):
            return is_newer or not is_zip or self._absent[later.run, _download(later)] == 1
        if new.origin.lms:  # an LMS gives only the last that it was sent
            return is_newer and self._sender(new) == self._sender(later)
        # A lone file under a new name was probably sent afresh.
        return len(beside) == 1 and not is_zip and new.file != _name(old)

    def gone_back(self, counting: Callable[[Attempt], Attempt | None]) -> Arrivals:
        """Return the files that may go back to an earlier attempt, and the old copies that are passed over.

        Only an LMS's time or number tells the two apart. Without either, a person must decide.
        """
        found, here = Arrivals([], []), {old.id for _, old in self.again}
        for new, old in self.again:
            is_dated = new.origin.lms and (new.origin.time or new.origin.serial)
            later = None if is_dated else counting(old)
            # There is nothing to go back to unless a later attempt counts, is absent from this run, and has other
            # answers.
            if (
                later is None
                or later.run <= old.run
                or later.id in here
                or answered_parts(old) in ({}, answered_parts(later))
            ):
                continue
            if later.id not in self.ids:  # this run withdraws it
                continue
            if self._is_sent_again(new, old, later):
                doubt = BACK.format(old=old.file, later=later.file)
                found.facts.append(Received(self.first(replace(new, doubt=doubt))))
            else:
                found.passed_over.append(old)
        return found

    def first(self, new: Attempt) -> Attempt:
        """Return an attempt that has not come before, with a name and an id of its own."""
        file = self._free_name(new.file)
        first = replace(
            new,
            file=file,
            id=digest_of(new.digest or _wording(new), new.origin, file, self.run),
            run=new.run or self.run,
            revision=new.revision or self.state.revision,
            came="" if new.origin.time else self.now,
        )
        self.names.add(file)
        self.ids.add(first.id)
        self.held.setdefault(_download(first), []).append(first)
        self.alike.setdefault(sign := first.digest or _wording(first), []).append(first)
        if sign in self.by_sender:
            self.by_sender[sign].setdefault(self._sender(first), []).append(first)
        return first


def _opened_zips(known: Sequence[Attempt], new: Sequence[Attempt]) -> list[Attempt]:
    """Return the attempts that stood for a zip which could not be opened, and whose files have now come."""
    zips = {attempt.file[: start + 4] for attempt in new if (start := attempt.file.lower().rfind(".zip/")) > 0}
    return [old for old in known if old.file in zips] if zips else []


def received(
    state: State,
    new: Sequence[Attempt],
    directory: Directory,
    counting: Callable[[Attempt], Attempt | None],
    intent: Intent,
    doubts: Callable[[Sequence[Attempt], set[str]], Iterable[tuple[str, str]]],
) -> Arrivals:
    """Return the facts that a run's files and tables add.

    `counting` gives the attempt that counts in place of another. `doubts` gives those about a table's new rows.
    It takes all the table's rows and the names of the new ones, and yields pairs of a row's name and its doubt.
    `intent` is the staff's --replace or --add, if they gave one.
    """
    if not new:
        return Arrivals([], [])
    intake, facts = _Intake(state, directory, state.last_run + 1), list[Fact]()

    def withdraw(gone: Sequence[Attempt]) -> None:
        facts.extend(Withdrawn(old.id) for old in gone)
        intake.names -= {old.file for old in gone}
        intake.ids -= {old.id for old in gone}

    withdraw(_opened_zips(list(state.attempts.values()), new))
    tables: dict[str, list[Attempt]] = {}
    for attempt in new:
        tables.setdefault(table_name(attempt), []).append(attempt)
    files = tables.pop("", [])
    for rows in tables.values():
        known = [old for old in state.attempts.values() if old.table and old.id in intake.ids]
        imported = import_table(rows, known, directory, intent, intake.run)
        withdraw(imported.withdrawn)
        facts += map(Received, imported.refreshed)
        new_rows = {row.file: row for row in imported.new}
        as_received = [new_rows.get(row.file, row) for row in rows]
        doubt_of = dict(doubts(as_received, set(new_rows)))
        facts += (Received(intake.first(replace(row, doubt=doubt_of.get(row.file, "")))) for row in imported.new)
    for file in files:
        facts += intake.take(file)
    back = intake.gone_back(counting)
    return Arrivals(facts + back.facts, back.passed_over)
