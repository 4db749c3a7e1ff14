"""Send the scores in the outbox (outbox.py) to an LMS's gradebook, one at a time.

`ColumnSender.send_due` first reads what the column holds. A grade that someone entered in the LMS is never replaced:
that score is held for an instructor. After a passing error, such as a timeout, sending pauses for twice as long each
time. A score that the LMS refuses outright is tried again after an hour.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from time import monotonic, time

from grader.lti.calls import CallFailed
from grader.lti.outbox import Outbox, OutboxEntry
from grader.lti.services import RESULTS_SCOPE, GradebookResult, LmsScore, Services

FIRST_PAUSE, LONGEST_PAUSE = 0.25, 900.0  # seconds, after passing errors
REFUSED_PAUSE = 3600.0  # before a score that the LMS refused is tried again, as its assignment may be published by then
BATCH_SECONDS = 30.0  # after which the course and the gradebook are read again, since either may have changed
LONGEST_WAIT = 3.0  # a column whose back-off is longer is left for the next round, since the others are waiting too
LMS_ROUNDING = 0.005  # of a grade, in the points of its column


def pause_after(failures: int) -> float:
    """Return the seconds to wait after so many passing errors in a row. Each one doubles them."""
    return min(FIRST_PAUSE * 2.0 ** min(failures - 1, 20), LONGEST_PAUSE)


@dataclass
class Backoff:
    """The time at which a service that has been failing may be called again."""

    failures: int = 0
    until: float = 0.0

    def fail(self, retry_after: float = 0) -> None:
        self.failures += 1
        self.until = monotonic() + max(pause_after(self.failures), min(retry_after, REFUSED_PAUSE))

    def succeed(self) -> None:
        self.failures, self.until = 0, 0.0

    @property
    def seconds_left(self) -> float:
        return max(self.until - monotonic(), 0.0)


def shows(result: GradebookResult, score: LmsScore) -> bool:
    """Return whether a grade in the LMS is this score, once scaled to its column. Moodle cuts a bonus to full marks."""
    maximum = 1 if result.result_maximum is None else result.result_maximum  # the default in AGS
    scaled = score.given / score.out_of * maximum
    return result.result_score is not None and any(
        abs(result.result_score - points) <= LMS_ROUNDING for points in (scaled, min(scaled, maximum))
    )


def is_someone_elses(result: GradebookResult | None, entry: OutboxEntry) -> bool:
    """Return whether the LMS holds a grade that kmquiz neither sent nor is about to send."""
    if result is None or result.result_score is None:
        return False
    return not any(shows(result, score) for score in (*entry.offered, entry.score) if score)


@dataclass
class ColumnSender:
    """A sender of scores to one column.

    A column that keeps failing backs off alone, but a rate limit holds its whole platform.
    """

    outbox: Outbox
    services: Services
    column_id: int
    column_url: str
    column_backoff: Backoff
    platform_backoff: Backoff
    sleep: Callable[[float], bool]  # returns True if the server is stopping
    note_seen: Callable[[list[str]], Collection[str]]  # given user ids, returns those whose scores may still go

    def send_due(self) -> None:
        """Send what is due, for a limited time."""
        entries = [] if self._seconds_to_wait() else self.outbox.due(self.column_id, time())
        if not entries:
            return
        try:
            can_read = RESULTS_SCOPE in self.services.lms_course.scopes
            results = self.services.results(self.column_url) if can_read else {}
        except CallFailed as failure:
            self._record(entries, failure)
            return
        entries = self._without_held(entries, results)
        allowed = self.note_seen([entry.user_id for entry in entries if entry.score])
        entries = [entry for entry in entries if entry.user_id in allowed or not entry.score]
        self.outbox.offer(entries)
        deadline = monotonic() + BATCH_SECONDS
        for entry in entries:
            wait = self._seconds_to_wait()
            if wait > LONGEST_WAIT or monotonic() > deadline or self.sleep(wait):
                return
            self._send(entry, results.get(entry.user_id))

    def _seconds_to_wait(self) -> float:
        return max(self.column_backoff.seconds_left, self.platform_backoff.seconds_left)

    def _without_held(self, entries: list[OutboxEntry], results: Mapping[str, GradebookResult]) -> list[OutboxEntry]:
        """Hold each score that would replace someone else's grade, and return the rest."""
        free = []
        for entry in entries:
            result = results.get(entry.user_id)
            if result and is_someone_elses(result, entry) and not entry.overwrites:
                self.outbox.mark_unsent([entry], "held", f"The LMS has {result.result_score:g}, not sent by kmquiz.")
            else:
                free.append(entry)
        return free

    def _send(self, entry: OutboxEntry, result: GradebookResult | None) -> None:
        """Send one score, or clear one grade, and record what came of it."""
        comment = result.comment if result else None
        try:
            if entry.score:
                self.services.send_score(self.column_url, entry.user_id, entry.score, comment)
            else:
                self.services.clear_score(self.column_url, entry.user_id, comment)
        except CallFailed as failure:
            self._record([entry], failure)
        else:
            self.outbox.mark_sent(entry)
            self.column_backoff.succeed()
            self.platform_backoff.succeed()

    def _record(self, entries: list[OutboxEntry], failure: CallFailed) -> None:
        """Record a failed call, with the time at which these scores are tried again."""
        if not failure.is_passing:
            self.outbox.mark_unsent(entries, "failed", str(failure), time() + REFUSED_PAUSE)
            return
        if failure.status != 409:  # a conflict (409) concerns only this student's last score
            # 429 is a rate limit.
            (self.platform_backoff if failure.status == 429 else self.column_backoff).fail(failure.retry_after)
        # At least a second, since Moodle takes only one score a second for a student.
        pause = 1 + pause_after(min(entry.tries for entry in entries) + 1)
        self.outbox.mark_unsent(entries, "waiting", str(failure), time() + pause)
