"""A score in the LMS counts as feedback that its student has seen."""

from grader.lti.seen import note_scores_seen
from grader.operations.live import LiveQuiz
from tests.courses import OWN, SmallCourse


def test_a_score_that_has_gone_bars_a_second_try_and_a_zero_does_not(tmp_path, monkeypatch):
    course = SmallCourse(tmp_path, monkeypatch)
    course.add(OWN).issue()
    live = LiveQuiz(course.week)
    for student in ("ant", "bee"):
        live.hand_in(student, {"q1": "1"})
    course.clock.set("2031-01-20 12:00")
    course.override("bee,extension,3 days,")  # after the scores were worked out, and before they go
    course.grade()
    assert note_scores_seen(live, ["ant", "bee", "cat"]) == {"ant", "cat"}

    course.override(*(f"{student},extension,3 days," for student in ("ant", "bee", "cat")))
    assert "more time lets them answer nothing: ant." in " ".join(course.grade().notices)
    assert [live.access(student).may_type for student in ("ant", "bee", "cat")] == [False, True, True]
