"""From the outbox to the gradebook: each score arrives, and nothing that a person entered there is lost."""

import time

import pytest

from grader.lti import outbox as outbox_module
from grader.lti.outbox import Outbox
from grader.lti.sending import Backoff, ColumnSender, pause_after
from grader.lti.services import LmsScore
from tests.lms.courses import User


class Gradebook:
    """One column of the test LMS, out of 100, and the outbox that feeds it."""

    def __init__(self, protocol, database):
        self.lms = protocol.lms
        self.course = self.lms.add_course("ML", User("a"), User("b"), User("t", "ta"))
        self.column, self.outbox = self.course.add_column("Week 1", 100), Outbox(database)
        url, self.slept = self.lms.column_url(self.course, self.column), []
        services = protocol.services(self.course)
        self.sender = ColumnSender(
            self.outbox, services, 1, url, Backoff(), Backoff(), self.slept.append, note_seen=set
        )

    def send(self, **totals):
        self.outbox.update(
            1, {user: total if total is None else LmsScore(total, 12.5) for user, total in totals.items()}
        )
        self.send_again()

    def send_again(self):
        self.column.changed_at.clear()  # as if a second had passed, which Moodle needs
        self.sender.send_due()

    @property
    def states(self):
        return {entry.user_id: entry.state for entry in self.outbox.entries(1)}

    @property
    def posts(self):
        return sum(request.path.endswith("/scores") for request in self.lms.requests)


@pytest.fixture
def book(either, database):
    return Gradebook(either, database)


def test_a_score_goes_once_and_again_when_it_changes(book):
    book.send(a=10, b=None)
    book.send(a=10, b=None)
    assert (book.column.grades, book.posts) == ({"a": 80}, 1)
    book.send(a=11, b=0)
    assert (book.column.grades, book.posts, book.states) == ({"a": 88, "b": 0}, 3, {"a": "sent", "b": "sent"})
    assert book.column.attempts == 0  # so Canvas has no submission to call late


def test_a_score_that_is_no_longer_final_is_cleared_only_on_request(book):
    book.send(a=0, b=5)
    book.send(a=None, b=5)
    assert (book.column.grades, book.states["a"]) == ({"a": 0, "b": 40}, "withdrawn")
    book.outbox.choose(1, ["a", "b"], "clear")
    book.send(a=None, b=5)
    assert (book.column.grades, book.states) == ({"b": 40}, {"b": "sent"})


def test_a_score_that_stops_being_final_before_it_goes_never_goes(book):
    book.outbox.update(1, {"a": LmsScore(3, 12.5)})
    book.send(a=None)
    assert (book.posts, book.states) == (0, {})


def test_a_grade_that_was_entered_in_the_lms_is_replaced_only_on_request(book):
    book.send(a=None, b=5)
    book.column.grades |= {"a": 70, "b": 55}
    book.send(a=0, b=6)
    assert (book.column.grades, book.states) == ({"a": 70, "b": 55}, {"a": "held", "b": "held"})
    assert "The LMS has 70" in book.outbox.entries(1)[0].reason
    book.outbox.choose(1, ["a"], "keep")
    book.outbox.choose(1, ["b"], "send")
    book.send(a=0, b=6)
    assert (book.column.grades, book.states) == ({"a": 70, "b": 48}, {"a": "kept", "b": "sent"})


def test_a_grade_that_was_uploaded_earlier_and_agrees_is_no_conflict(book):
    book.column.grades["a"] = 26.67
    book.send(a=10 / 3)
    assert book.states == {"a": "sent"}


def test_a_bonus_that_moodle_cut_is_still_known_as_ours(moodle, database):
    book = Gradebook(moodle, database)
    book.send(a=15)
    book.send(a=10)
    assert book.column.grades == {"a": 80}


def test_a_teachers_comment_in_moodle_survives_a_new_score(moodle, database):
    book = Gradebook(moodle, database)
    book.send(a=5)
    book.column.comments["a"] = "See me."
    book.send(a=6)
    assert (book.column.grades, book.column.comments) == ({"a": 48}, {"a": "See me."})


def test_a_score_that_arrived_just_before_a_kill_is_known_as_ours(book, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(outbox_module.Outbox, "mark_sent", lambda self, entry: None)
        book.send(a=5)
    book.send(a=6)
    assert (book.column.grades, book.states) == ({"a": 48}, {"a": "sent"})


def test_a_refused_score_shows_the_lmss_reason_and_holds_up_no_other(book):
    book.send(a=5, t=0)
    refused = book.outbox.entries(1)[0]
    assert (refused.user_id, refused.state, book.column.grades) == ("t", "failed", {"a": 40})
    assert ("Incorrect score" if book.lms.product == "moodle" else "not a student") in refused.reason
    assert not book.outbox.due(1, time.time() + 600) and book.outbox.due(1, time.time() + 3601)


def test_scores_for_an_unpublished_canvas_assignment_go_once_it_is_published(canvas, database):
    book = Gradebook(canvas, database)
    book.column.is_published = False
    book.send(a=5)
    assert "still unpublished" in book.outbox.entries(1)[0].reason
    book.column.is_published = True
    book.outbox.try_now(1)
    book.send_again()
    assert book.column.grades == {"a": 40}


def test_moodles_refusal_of_two_scores_in_a_second_is_waited_out(moodle, database):
    book = Gradebook(moodle, database)
    book.column.changed_at["a"] = time.time() + 60
    book.outbox.update(1, {"a": LmsScore(5, 10), "b": LmsScore(6, 10)})
    book.sender.send_due()
    assert (book.states, any(book.slept)) == ({"a": "waiting", "b": "sent"}, False)
    assert book.outbox.due(1, time.time() + 2)


@pytest.mark.parametrize(
    "reply", [(429, {}, {"retry-after": "120"}), (403, b"Rate Limit Exceeded", {"retry-after": "120"})]
)
def test_a_rate_limit_stops_all_calls_for_as_long_as_the_lms_asks(canvas, database, reply):
    book = Gradebook(canvas, database)
    book.lms.interfere = lambda request: request.path.endswith("/scores") and reply
    book.send(a=5, b=6)
    calls = len(book.lms.requests)
    book.send_again()
    assert (book.posts, len(book.lms.requests), book.states) == (1, calls, {"a": "waiting", "b": "waiting"})
    assert 100 < book.sender.platform_backoff.seconds_left <= 120


def test_nothing_is_sent_while_the_gradebook_cannot_be_read(book):
    book.lms.interfere = lambda request: request.path.endswith("/results") and (502, "<html>Bad gateway</html>")
    book.send(a=0)
    assert (book.posts, book.states) == (0, {"a": "waiting"})
    assert book.outbox.entries(1)[0].reason.endswith("answered 502 Bad Gateway")


def test_pauses_double_up_to_a_quarter_of_an_hour():
    assert [pause_after(failures) for failures in (1, 2, 3, 12, 13, 10_000)] == [0.25, 0.5, 1, 512, 900, 900]
