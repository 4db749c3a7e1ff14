"""From a running server to the LMS's gradebook: which scores go, when, and through what."""

from datetime import UTC, datetime, timedelta
from itertools import count
from random import Random

from msgspec.structs import replace

from grader.lti.final_scores import final_scores
from grader.operations.live import LiveQuiz
from grader.operations.opening import open_course
from grader.store.facts import EXCUSED, EXTENSION, Decision
from tests.courses import DATES, SmallCourse
from tests.lms.courses import User
from tests.lms.school import School, wait_until
from tests.support import rows_of


def from_now(**length):
    return (datetime.now(UTC) + timedelta(**length)).isoformat(timespec="seconds")


def decide(school, student, part, **what):
    live = LiveQuiz(school.folder / "week1")
    live.decide("Sample TA", (Decision(student, part, **what), live.view(student).tokens[part]))


def totals(school):
    return {student: score.given for student, score in final_scores(school.folder / "week1").items()}


def test_a_week_from_hand_in_to_a_corrected_grade(tmp_path):
    with School(tmp_path, "canvas") as school:
        first = school.register_by_hand().tied_course(*(User(name, number=name) for name in ("ann", "bo", "cy")))
        second = school.tied_course(User("di", number="di"), section="B")
        (link,), (term,) = school.pick(first, "quiz week1"), school.pick(second, "term")
        school.launch(second, "di", term)
        due = from_now(seconds=1)  # after they have all joined
        school.grade("week1", due=due, closes=from_now(days=1), late_penalty="10%")
        wait_until(lambda: from_now() > due)
        for name, texts in [("ann", {"q1": "43", "q2": "3/2"}), ("bo", {"q1": "43", "q2": "about a half, or so"})]:
            school.launch(first, name, link)[0].hand_in(texts)
        assert totals(school) == {}  # not even a zero, while the quiz is open

        # The questions are the same for all, so a total would tell the one who can still answer too much.
        decide(school, "cy", EXTENSION, until=from_now(days=2))
        school.grade("week1", closes=(closes := from_now(seconds=1)))
        wait_until(lambda: from_now() > closes)
        assert totals(school) == {"di": 0}
        soon = datetime.fromisoformat(due) + (datetime.now(UTC) - datetime.fromisoformat(closes)) + timedelta(seconds=4)
        decide(school, "cy", EXTENSION, until=soon.isoformat(timespec="seconds"))  # so their close is seconds away

        wait_until(lambda: link.column.grades == {"ann": 2.7, "cy": 0})  # Bo's second answer waits for a TA
        sent_at = datetime.fromisoformat(link.column.messages["ann"]["submission"]["submittedAt"])
        assert (sent_at, link.column.attempts) == (datetime.fromisoformat(due), 0)  # so Canvas takes no second penalty
        wait_until(lambda: [column.grades for column in second.columns.values()] == [{"di": 0}])
        assert school.pick(second, "quiz week1")[0].column is None  # it has one already

        # Ann has had her total, which would guide a second try. Di's 0 has told her nothing.
        with LiveQuiz(school.folder / "week1").reading() as cases:
            assert set(cases.state.revealed_to) == {"ann"}

        decide(school, "bo", "q2", share="1")
        decide(school, "ann", "q2", share="0")
        decide(school, "cy", EXCUSED)
        wait_until(lambda: link.column.grades == {"ann": 1.8, "bo": 2.7, "cy": 0})
        page = "/staff/lms/scores?column=1"
        wait_until(lambda: "No longer final (1)" in school.instructor.get(page).words)
        wait_until(lambda: "LMS (1)" in school.instructor.get("/staff").words)
        school.instructor.post(page, {"do": "clear", "user": "cy"})
        wait_until(lambda: link.column.grades == {"ann": 1.8, "bo": 2.7})
        assert school.server.log == ""


def test_2000_scores_arrive_as_grades_csv_has_them_through_errors_and_a_kill(tmp_path):
    random, names = Random(1), [f"s{number:04}" for number in range(1000)]
    with School(tmp_path, "moodle") as school:
        course = school.register_by_hand().tied_course(*(User(name[1:], number=name) for name in names))
        columns = [link.column for link in school.pick(course, "quiz week1", "quiz week2")]
        posts = count(1)

        def interfere(request):
            if not request.path.endswith("/scores"):
                return None
            number = next(posts)
            if number == 700:  # the LMS takes this score, but the server does not live to hear so
                school.server.kill()
            faults = {0: (429, {}, {"retry-after": "1"}), 100: (500, {}), 101: (503, "<html>"), 300: (401, {})}
            return faults.get(number % 450)

        school.lms.interfere = interfere
        for week in (1, 2):
            answers = [f"{name},{42 + random.choice((0, week))},{random.choice((0, week))}.5\n" for name in names[50:]]
            (table := tmp_path / f"answers{week}.csv").write_text("id,q1,q2\n" + "".join(answers))
            school.grade(f"week{week}", table, withhold=False, all_in=True)
        wait_until(lambda: school.server.process.poll() is not None)
        assert 0 < sum(len(column.grades) for column in columns) < 700
        school.start()
        wait_until(lambda: all(len(column.grades) == 1000 for column in columns), 300)

        for week, column in enumerate(columns, 1):
            rows = rows_of(school.folder / f"week{week}/results/grades.csv")
            assert column.grades == {row["student"][1:]: float(row["total"] or 0) for row in rows}
            assert set(column.grades.values()) == {0, 1, 2, 3}
        wait_until(lambda: school.instructor.get("/staff/lms").text.count("<td>1000</td><td>0</td>") == 2)
        assert next(posts) < 2040 and school.server.log == ""


def test_the_work_of_a_student_who_has_left_holds_up_nobody_and_counts_if_they_come_back(tmp_path, monkeypatch):
    course = SmallCourse(tmp_path, monkeypatch)
    course.add(entry=f'{DATES}; taken = "online"').issue()
    LiveQuiz(course.week).hand_in("cat", course.right("cat"))
    course.clock.set("2031-01-25 12:00")
    records = open_course(course.folder)
    cat = records.people()["cat"]
    for is_active, expected in [(False, {"ant": 0, "bee": 0}), (True, {"ant": 0, "bee": 0, "cat": 2})]:
        records.save_people([replace(cat, active=is_active)])  # as the LMS's Class list page does
        assert {student: score.given for student, score in final_scores(course.week).items()} == expected
