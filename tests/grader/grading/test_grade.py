import json
from fractions import Fraction
from random import Random

import pytest

from grader import InputError, grade
from grader.demo.answering import attempt
from grader.store.key import Sheet, questions_of, read_key
from tests.support import quiz, rows_of


def test_the_files_of_a_week(week):
    tie = dict(week.parts("s002")["q1"]["mistakes"])["tie-to-smallest"]
    week.hand_in("s001.ipynb", week.notebook("s001"))
    week.hand_in("s002.ipynb", week.notebook("s002", q1=str(tie), q3="...", q4="about a third"))
    (week.root / "quiz.toml").unlink()
    week.grade()
    assert [list(row.values()) for row in rows_of(week.folder / "results/grades.csv")] == [
        ["s001", "Sample Ånt", "graded", "6", "6", "2", "1", "1", "1", "1"],
        ["s002", "Sample Bee", "review", "2", "6", "0", "1", "1", "0", ""],
        ["s003", "Sample Cat", "missing", "", "6", "", "", "", "", ""],
    ]
    stored = json.loads((week.folder / "results/results.json").read_bytes())
    expected = {"verdict": "wrong", "marks": "0", "read_as": str(tie), "mistake": "tie-to-smallest"}
    assert expected.items() <= stored["students"]["s002"]["parts"]["q1"].items()
    assert (stored["format"], stored["quiz"], stored["students"]["s003"]["total"]) == (3, "week3", None)
    assert [(row["student"], row["part"], row["answer"]) for row in week.review] == [("s002", "q4", "about a third")]


def test_a_class_gets_the_marks_that_it_should(issue):
    week = issue(quiz(*(f'kind = "{kind}"' for kind in ("assign", "centroid", "voronoi", "kpp-next"))), count=60)
    expected = {}
    for student, record in read_key(week.folder).students.items():
        answers = attempt(questions_of(record.questions), 0.7, Random(student))
        week.hand_in(f"{student}.ipynb", week.notebook(student, **{n: text for n, (text, _) in answers.items()}))
        expected[student] = sum(right for _, right in answers.values())
    assert {student: Fraction(total) for student, (_, total) in week.marks().items()} == expected


def test_an_answer_that_is_right_only_in_another_reading_is_no_silent_zero(issue):
    week = issue(quiz('kind = "formula"; text = "Work it out."; answer = "1/4"'))
    for student, typed in [("s001", '"1:3"'), ("s002", '"1:2"')]:
        week.hand_in(f"{student}.ipynb", week.notebook(student, q1=typed))
    assert list(week.marks().values())[:2] == [("review", None), ("graded", "0")]
    assert "but is right if it means 1/4" in week.review[0]["reason"]


def test_an_untouched_notebook_is_no_silent_zero(week):
    week.hand_in("s001.ipynb", week.blank("s001"))
    assert week.marks()["s001"] == ("review", "0")


def test_someone_elses_notebook_is_marked_against_ones_own_variant(week):
    week.hand_in("s001/s002.ipynb", week.notebook("s002"))
    assert week.marks() == {"s001": ("review", "0"), "s002": ("missing", None), "s003": ("missing", None)}
    assert "s002's" in week.review[0]["reason"]


def test_another_quiz_is_not_marked(week):
    week.hand_in("s001.ipynb", week.notebook("s001").replace(b"`week3`", b"`week2`"))
    assert week.marks()["s001"] == ("review", None)


def test_the_last_copy_counts_and_never_the_best(week):
    week.hand_in("quiz.ipynb", week.notebook("s001"))
    week.hand_in("quiz (2).ipynb", week.notebook("s001", q1="[1]"))
    week.hand_in("quiz (3).ipynb", week.blank("s001"))
    assert week.marks()["s001"] == ("review", "4")
    week.override("s001,file:quiz.ipynb")
    assert week.marks()["s001"] == ("graded", "6")


def test_a_late_file_drops_nobody_and_changes_are_reported(week):
    week.grade(week.hand_in("first/s001.ipynb", week.notebook("s001", q1="[1]")))
    week.grade(week.hand_in("late/s002.ipynb", week.notebook("s002")))
    grading = week.grade(week.hand_in("again/s001.ipynb", week.notebook("s001")))
    assert grading.changed == {"s001": ("4", "6")}
    assert [result.status for result in grading.students.values()] == ["graded", "graded", "missing"]
    assert week.grade(week.inbox / "first").changed == {}


def test_a_damaged_second_try_keeps_the_marks_and_asks(week):
    week.grade(week.hand_in("s001.ipynb", week.notebook("s001")))
    assert week.marks(week.hand_in("s001.ipynb", b"{"))["s001"] == ("review", "6")


def test_late_files_of_one_name_belong_to_their_own_students(week):
    for student in ("s001", "s002"):
        marks = week.marks(week.hand_in("quiz.ipynb", week.notebook(student)))
    assert marks["s001"] == marks["s002"] == ("graded", "6")


def test_our_own_bug_is_not_the_students_failure(week, monkeypatch):
    monkeypatch.setattr("problems.answers.Line.accepts", lambda *arguments: 1 / 0)
    week.hand_in_all()
    assert week.marks()["s001"] == ("review", "5")
    assert "kmquiz failed" in week.review[0]["reason"]


def test_a_students_text_stays_text(week):
    week.hand_in("s001.ipynb", week.notebook("s001", q1='+cmd|"</script><img src=x>"'))
    week.grade(feedback=True)
    assert week.review[0]["answer"].startswith("'+cmd")
    for page in ("report.html", "feedback/s001.html"):
        assert "<img src=x" not in (week.folder / "results" / page).read_text("utf-8")


def test_withheld_feedback_stays_so_until_released(week):
    page, mistake = week.folder / "results/feedback/s001.html", week.parts("s001")["q1"]["mistakes"][0][1]
    week.hand_in("s001.ipynb", week.notebook("s001", q1=str(mistake), q2a="...", q3="..."))
    week.grade(feedback=True)
    secrets = ("Worked solution", "The answer is", "Likely mistake")
    assert all(words in page.read_text("utf-8") for words in secrets)
    week.grade(withhold=True)
    assert not page.exists()
    week.grade(feedback=True)
    assert not any(words in page.read_text("utf-8") for words in secrets)
    week.grade(feedback=True, withhold=False)
    assert "Worked solution" in page.read_text("utf-8")


def test_bad_paths(week):
    with pytest.raises(InputError, match="does not exist"):
        week.grade(week.root / "nowhere")
    with pytest.raises(InputError, match="Give the folder that"):
        grade(week.inbox)


def test_the_issued_notebooks_are_not_taken_for_submissions(week):
    (week.folder / "s001.ipynb").write_bytes(week.notebook("s001"))
    assert week.marks(week.folder) == {"s001": ("graded", "6"), "s002": ("missing", None), "s003": ("missing", None)}
    assert week.review == []


def test_a_page_that_fails_goes_to_review_and_the_others_are_written(week, monkeypatch):
    def whole(sheet, questions, as_usual=Sheet.whole):
        if questions == unlucky:
            raise ValueError("a bug")
        return as_usual(sheet, questions)

    unlucky = questions_of(read_key(week.folder).students["s002"].questions)
    monkeypatch.setattr(Sheet, "whole", whole)
    week.hand_in_all()
    students = grade(week.folder, week.inbox).students
    failed = [student for student, result in students.items() if "a bug" in str(result.review)]
    assert failed == ["s002"] and students["s002"].status == "review"
    assert {page.stem for page in (week.folder / "results/feedback").iterdir()} == students.keys() - {"s002"}
