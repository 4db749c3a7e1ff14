"""Upgrade the records, links and saved answers of format 2.

Its facts were much like today's, so each old change is converted under its own number, and the history survives.
A change is one command, and its facts are what it recorded (store/facts.py). Format 2 had a key file for each time that
the quiz was issued, counted from 0. Each becomes a revision, counted from 1 (old_keys.py).
"""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from grader.grading.access import access_of
from grader.grading.doubts import AFTER_SOLUTIONS
from grader.grading.ledger import Ledger
from grader.grading.rubrics import rubric_digest, stated_rubric
from grader.store.changes import Change
from grader.store.database import explaining_faults, format_of
from grader.store.drafts import Draft, SavedAnswer, save_draft
from grader.store.facts import Decision, Fact, MadeUp, OverrideNoted, Received, Revealed, Revised, Reworded, Ruled
from grader.store.folder import RECORDS, RESULTS
from grader.store.origins import WEB
from grader.store.people import SHARED_STAFF
from grader.store.results import Attempt, Policy
from grader.store.variants import data_in
from grader.upgrading.old_keys import OldKey
from problems.errors import InputError

WEB_STORE = "web.sqlite"
AFTER_PACKING = "It came in after solutions were packed for this student."
# How the doubts start that format 2 found by marking work against a second key. They are kept with their attempts.
_FROM_A_SECOND_KEY = ("A question's wording and key have both changed", "It earns more on the replaced variant")


class OldChange(NamedTuple):
    """One row of format 2's table of changes, with its facts as plain JSON."""

    number: int
    time: str
    author: str
    what: str
    undoable: bool
    undoes: int | None
    facts: list[dict[str, Any]]


def old_changes(folder: Path) -> list[OldChange]:
    """Return the changes in a folder's old records, in order, or none if it has no records."""
    if not format_of(path := folder / RECORDS):
        return []
    with explaining_faults(path), closing(sqlite3.connect(path)) as connection:
        changes = {row[0]: OldChange._make((*row, [])) for row in connection.execute("SELECT * FROM changes")}
        try:
            for number, body in connection.execute("SELECT change, fact FROM facts ORDER BY change, rowid"):
                changes[number].facts.append(json.loads(body))
        except ValueError as error:
            raise InputError(f"{path} is damaged ({error}). Restore it from a copy.") from None
    return [changes[number] for number in sorted(changes)]


def attempt_from(old: dict[str, Any]) -> Attempt:
    """Return an old attempt with what it did not store: its revision and its channel."""
    attempt = msgspec.convert(old, Attempt)
    origin = attempt.origin
    is_keyed_in = origin.lms == "table" and not (origin.time or origin.unclear_time)
    return replace(
        attempt,
        revision=old.get("key", 0) + 1,
        channel="online" if origin.lms == WEB else "paper" if is_keyed_in else "files",
    )


def _doubts_in_results(folder: Path) -> dict[str, str]:
    """Return, by the id of its attempt, each doubt in the last results that came from a second key."""
    with suppress(OSError, ValueError, KeyError):  # the results may have been deleted, which loses no mark
        results = json.loads((folder / RESULTS).read_bytes())["students"].values()
        concerns = ((result, concern["reason"]) for result in results for concern in result.get("review", ()))
        return {result["attempt"]: reason for result, reason in concerns if reason.startswith(_FROM_A_SECOND_KEY)}
    return {}


def _decision(old: dict[str, Any]) -> Decision:
    """Return a decision that takes the place of the one before it, as every decision then did."""
    decision = msgspec.convert(old, Decision)
    # `seen` has the words of the doubts that the decision settles, and one of those has been reworded since.
    seen = tuple(AFTER_SOLUTIONS if reason == AFTER_PACKING else reason for reason in decision.seen)
    return replace(decision, seen=seen, alone=True)


class _Converter:
    """A converter of format 2's facts into today's, one change after another."""

    def __init__(self, folder: Path, changes: list[OldChange], keys: dict[int, OldKey]) -> None:
        self.keys, self.doubts = keys, _doubts_in_results(folder)
        # The quiz's revision and the highest run of `grade`, as of the change in hand.
        self.revision, self.last_run = 1, 0
        self.policies: dict[int, dict[str, Any]] = {0: msgspec.to_builtins(Policy())}  # by the change that set each
        undone = {change.undoes for change in changes}
        due = ""  # the last that was set
        for change in changes:
            for fact in change.facts:
                if fact["type"] == "ruled" and change.number not in undone:
                    due = fact["policy"].get("due")
        self.is_due_without_zone = bool(due and not datetime.fromisoformat(due).tzinfo)
        # By revision and then by student, the digests of the questions whose solutions they would have been sent.
        self._data: dict[int, dict[str, list[str]]] = {}

    def _key(self, revision: int) -> OldKey:
        """Return the key of this revision or, if that file is missing, the next one."""
        return next((key for number, key in self.keys.items() if number >= revision), self.keys[max(self.keys)])

    def _attempt(self, old: dict[str, Any]) -> Attempt:
        """Return an old submission as an attempt, with a doubt if the key that it came under is missing."""
        attempt = attempt_from(old)
        self.last_run = max(self.last_run, attempt.run)
        if attempt.origin.lms == WEB and self.is_due_without_zone:  # it was then compared by the server's wall clock
            time_without_zone = attempt.origin.time[: len("2027-01-31T12:00:00")]
            attempt = replace(attempt, origin=replace(attempt.origin, time=time_without_zone))
        doubt = attempt.doubt or self.doubts.get(attempt.id, "")
        # A missing key does no harm if the attempt's variant is still one of the present key's.
        if not doubt and attempt.revision not in self.keys:
            current = self.keys[max(self.keys)].students.values()
            if not any(attempt.variant == record.variant for record in current):
                doubt = f"It came under key-{attempt.revision}.json, which is missing."
        return replace(attempt, doubt=doubt)

    def _revealed(self, student: str, time: str) -> Revealed:
        """Return the fact of which solutions a student had, which format 2 did not record.

        Solutions on shared data were often held back, so only those on the student's own data count, if they had any.
        """
        if self.revision not in self._data:
            key = self._key(self.revision)
            data = {
                holder: list(data_in(key.questions(holder), dict.fromkeys(key.outline, 1)).values())
                for holder in key.students
            }
            counts = Counter(digest for own in data.values() for digest in own)
            self._data[self.revision] = {
                holder: [data_digest for data_digest in own if counts[data_digest] == 1] or own
                for holder, own in data.items()
            }
        return Revealed(student, " ".join(self._data[self.revision].get(student, ())), time, self.last_run)

    def _rewordings(self, decision: Decision) -> Iterator[Reworded]:
        """Yield the rubric items that a change for everyone left different from the quiz file's."""
        key = self._key(self.revision)
        stated = stated_rubric(key.questions(next(iter(key.students))), decision.part)
        for tick in (tick for tick in decision.ticked if stated and tick not in stated):
            yield Reworded(decision.part, rubric_digest(stated), *tick)

    def facts(self, change: OldChange) -> Iterator[Fact]:
        """Yield today's facts for one old change. The changes must be given in order."""
        if change.undoes:
            self.policies.pop(change.undoes, None)
        rewordings: set[Reworded] = set()  # a change for everyone is in each student's decision, and is wanted once
        for old in change.facts:
            match old["type"]:
                case "received":
                    yield Received(self._attempt(old["submission"]))
                case "decision":
                    yield (decision := _decision(old))
                    rewordings.update(self._rewordings(decision) if decision.reworded else ())
                case "noted":
                    yield OverrideNoted(_decision(old["decision"]))
                # An old fact has the whole policy, and today's has only the fields that changed.
                case "ruled":
                    before = self.policies[max(self.policies)]
                    self.policies[change.number] = before | old["policy"]
                    yield Ruled(
                        {name: value for name, value in old["policy"].items() if value != before[name]},
                        old.get("stated"),
                    )
                case "madeup":
                    record = self._key(old["key"] + 1).students.get(old["student"])
                    yield MadeUp(old["student"], old["due"], record.sitting if record else 1, self.last_run)
                case "packed":  # feedback was put in a zip for the student
                    yield self._revealed(old["student"], change.time)
                case "rekeyed":  # an edit was issued, and "replaced" names the file to which the old key went
                    self.revision = int("".join(filter(str.isdigit, old["replaced"]))) + 1
                    yield Revised(self.revision)
                case _:
                    yield msgspec.convert(old, Fact)
        yield from rewordings


def upgraded_changes(folder: Path, changes: list[OldChange], keys: dict[int, OldKey]) -> Iterator[Change]:
    """Yield each old change under its own number, time and author."""
    converter = _Converter(folder, changes, keys)
    rekeyings = {change.number for change in changes if any(fact["type"] == "rekeyed" for fact in change.facts)}
    for change in changes:
        if change.undoes in rekeyings:  # putting a key back set the other aside in its turn
            converter.revision += 1
        facts = list(converter.facts(change))
        yield Change(change.number, change.time, change.author, change.what, change.undoable, change.undoes, {}, facts)


def add_web_store(folder: Path, ledger: Ledger) -> None:
    """Add the links, and the saved answers. Those will be handed in only for students who can still answer."""
    if not (path := folder / WEB_STORE).exists() or not path.stat().st_size:
        return
    with explaining_faults(path), closing(sqlite3.connect(path)) as connection:
        links = connection.execute("SELECT student, token FROM links").fetchall()
        rows = connection.execute("SELECT student, part, text, variant, time FROM drafts ORDER BY rowid").fetchall()
    for student, token in links:
        ledger.course.replace_link(student or SHARED_STAFF, token, made_at="")
    cases, drafts = ledger.cases(), dict[str, Draft]()
    for student, part, text, code, time in rows:
        if student not in cases.students:
            continue
        code = code or ledger.variants.current(student).code
        answers = drafts.get(student, Draft()).answers | {part: SavedAnswer(text, code, ledger.state.revision)}
        drafts[student] = Draft(answers, code, time)
    for student, draft in drafts.items():
        access = access_of(cases, student)
        is_pending = access.can_still_answer and not access.is_late
        save_draft(ledger.database, ledger.quiz, student, replace(draft, is_pending=is_pending))
