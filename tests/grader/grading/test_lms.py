import csv
from itertools import zip_longest
from zipfile import ZipFile

import openpyxl
import pytest

from grader import InputError, generate
from tests.support import rows_of, zipped

CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Week 2 (5511),Week 3 (5512),Current Score
,,,,,Manual Posting,Manual Posting,
    Points Possible,,,,,10.00,12.00,(read only)
"Ant, Sample",4101,s001,007311,A,7.00,,70
"Bee, Sample",4102,s002,007312,A,8.00,3.00,80
"Cat, Sample",4103,s003,007313,A,9.00,5.00,90
"Student, Test",4199,,ab12,A,,,
"""
MOODLE = """\ufeffIdentifier,Full name,Email address,Status,Grade,Maximum grade,Last modified (grade),Feedback comments
Participant 7731,Sample Ant,ant@example.edu,Submitted for grading -  -,,100.00,-,
Participant 7732,Sample Bee,bee@example.edu,Submitted for grading - 3 mins late -  -,,100.00,-,
Participant 7733,Sample Cat,cat@example.edu,No submission,40.00,100.00,-,
"""
GERMAN_MOODLE = """ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,Zuletzt geändert (Bewertung)
Teilnehmer/in7731,Sample Ant,ant@example.edu,Zur Bewertung abgegeben,,"10,00",-
"""
BRIGHTSPACE = """OrgDefinedId,Username,Week 3 Points Grade <Numeric MaxPoints:6 Weight:10>,End-of-Line Indicator
#s001,#ant,,#
#s003,#cat,4,#
"""
GRADESCOPE = """---
submission_11:
  :submitters:
  - :name: Sample Ant
    :sid: s001
    :email: other@example.edu
  :created_at: 2031-03-04 16:05:09.120000000 Z
...
submission_12:
  :submitters:
  - :name: Sample Bee
    :sid:
    :email: bee@example.edu
  :created_at: 2031-03-04 17:05:09.000000000 Z
"""
DOWNLOADS = {
    "canvas": ("antsample_4101_880017_s003.ipynb", "beesample_LATE_4102_880093_quiz-1.ipynb"),
    "old canvas": ("ant--sample_4101_880017_q.ipynb", "bee--sample-late_4102_880093_q.ipynb"),
    "moodle": ("Sample Ant_7731_assignsubmission_file/s003.ipynb", "Sample Bee_7732_assignsubmission_file_q.ipynb"),
    "blackboard": ("Week_3_s001_attempt_2031-03-04-16-05-09_q.ipynb", "Week_3_s002_poging_2031-03-04-17-05-09_q.ipynb"),
    "gradescope": ("export/submission_11/s003.ipynb", "export/submission_12/q.ipynb"),
}


def anonymous(week, student, **answers):
    """Without its own line, so that only the download can say whose it is."""
    return week.notebook(student, **answers).replace(b"Variant `", b"")


def written(week, name, text):
    (week.root / name).write_text(text, "utf-8")
    return week.root / name


@pytest.mark.parametrize("packed", [True, False])
@pytest.mark.parametrize("lms", DOWNLOADS)
def test_a_download_as_it_comes(week, lms, packed):
    files = dict(zip(DOWNLOADS[lms], (anonymous(week, "s001"), anonymous(week, "s002"))))
    files |= {"export/submission_metadata.yml": GRADESCOPE.encode()} if lms == "gradescope" else {}
    files |= {"Week_3_s001_attempt_2031-03-04-16-05-09.txt": b"Name: Sample Ant"} if lms == "blackboard" else {}
    for name, content in files.items():
        week.hand_in(name, content)
    roster = written(week, "export.csv", MOODLE if lms == "moodle" else CANVAS)
    download = zipped(week.root / "download.zip", files) if packed else week.inbox
    students = week.grade(download, roster=roster, due="2031-03-04 17:00Z").students
    assert [(r.status, r.total, r.late) for r in students.values()][:2] == [
        ("graded", "6", False),
        ("graded", "6", True),
    ]
    assert week.review == []
    assert week.marks(download, late_penalty="25%")["s002"] == ("graded", "9/2")
    week.override("s002,on-time")
    assert week.marks(download)["s002"] == ("graded", "6")


def test_brightspace_takes_the_latest_by_time_and_doubts_a_borrowed_notebook(week):
    week.hand_in("52001-90417 - Sample Ant - Mar 4, 2031 1205 PM/q.ipynb", week.notebook("s001"))
    week.hand_in("52001-90417 - Sample Ant - Mar 4, 2031 105 PM/q.ipynb", week.notebook("s001", q1="[1]"))
    week.hand_in("52002-90417 - Sample Bee - 04 March 2031 612 PM - q.ipynb", week.notebook("s003"))
    students = week.grade().students
    assert [(r.status, r.total) for r in students.values()] == [("graded", "4"), ("review", None), ("review", None)]
    assert students["s001"].origin.time == "2031-03-04T13:05:00" and students["s001"].notes


def test_a_name_is_never_a_match(week):
    week.hand_in("Sample Bee_9999_assignsubmission_file/q.ipynb", anonymous(week, "s002"))
    assert week.marks()["s002"] == ("missing", None) and len(week.review) == 1


def test_one_notebook_from_two_accounts_goes_to_review(week):
    for name in DOWNLOADS["old canvas"]:
        week.hand_in(name, week.notebook("s001"))
    assert list(week.marks().values())[:2] == [("graded", "6"), ("review", None)]


def test_the_canvas_gradebook(week):
    week.hand_in("antsample_4101_880017_q.ipynb", week.notebook("s001", q1="[1]"))
    week.hand_in("beesample_4102_880093_q.ipynb", week.notebook("s002", q1="?"))
    grading = week.grade(gradebook=written(week, "canvas.csv", CANVAS), feedback=True)
    expected = [
        "Student,ID,SIS User ID,SIS Login ID,Section,Week 3 (5512)",
        "    Points Possible,,,,,12.00",
        '"Ant, Sample",4101,s001,007311,A,8',
    ]
    assert (week.folder / "results/upload.csv").read_text().splitlines() == expected
    assert grading.upload.left_out == ["s002 (review)", "s003 (review)"]  # Canvas has a grade for s003, and no work
    assert ZipFile(week.folder / grading.zips[0]).namelist() == ["antsample_4101_880017_feedback.ipynb"]
    week.override("s001,q1,2,")
    assert len(week.grade().withdrawn) == 2 and not (week.folder / "results/upload.csv").exists()


@pytest.mark.parametrize(
    ("export", "column", "grade"),
    [(MOODLE, "Grade", "66.67"), (GERMAN_MOODLE, "Bewertung", "6,67"), (BRIGHTSPACE, None, "4")],
    ids=["moodle", "german moodle", "brightspace"],
)
def test_other_gradebooks(week, export, column, grade):
    week.hand_in("Sample Ant_7731_assignsubmission_file_/q.ipynb", week.notebook("s001", q1="[1]"))
    grading = week.grade(gradebook=written(week, "export.csv", export), feedback=True)
    original = rows_of(week.root / "export.csv")[0]
    (row,) = rows_of(week.folder / "results/upload.csv")
    assert row.pop(column or list(original)[2]) == grade and row.items() <= original.items() and "Status" not in row
    assert ZipFile(week.folder / grading.zips[0]).namelist() == ["Sample Ant_7731_assignsubmission_file/feedback.html"]


def test_an_unclear_gradebook_column_is_asked_for(week):
    gradebook = written(week, "canvas.csv", CANVAS.replace("Week 3", "K-means"))
    with pytest.raises(InputError, match="--gradebook-column"):
        week.grade(gradebook=gradebook)
    assert week.grade(gradebook=gradebook, gradebook_column="k-means").upload.column == "K-means (5512)"


def test_a_table_of_typed_answers(week):
    book = openpyxl.Workbook()
    book.active.append(["Timestamp", "Email Address", "Q1: the labels", "Question 2 (a)", "q2b", "Q3.", "Q4"])
    for time, student, email in (("5:05", "s002", "ant"), ("6:05", "s001", "ANT"), ("5:05", "s002", "bee")):
        book.active.append([f"2031/03/04 {time}:09 PM MDT", f"{email}@example.edu", *week.texts(student).values()])
    book.active["G4"] = "2031-03-01"
    book.save(week.root / "form.xlsx")
    marks = week.marks(week.root / "form.xlsx")
    assert marks == {"s001": ("graded", "6"), "s002": ("review", "5"), "s003": ("missing", None)}
    assert "date" in week.review[0]["reason"]


def test_a_students_own_table_marks_nobody_else(week):
    week.hand_in("s001/answers.csv", b"id,q1,q2a,q2b,q3,q4\ns002,1,1,1,1,1")
    assert week.marks()["s002"] == ("missing", None)


def table(week, *rows, times=()):
    """Each row is an id, and the student whose answers it holds."""
    with (week.root / "typed.csv").open("w", newline="") as file:
        csv.writer(file).writerow(["id", *week.texts("s001"), "Timestamp"])
        for (who, student), time in zip_longest(rows, times, fillvalue=""):
            csv.writer(file).writerow([who, *week.texts(student).values(), time])
    return week.root / "typed.csv"


def test_correcting_or_sorting_a_table_leaves_nothing_behind(week):
    week.grade(table(week, ("s002", "s001"), ("cat@home.example", "s003")))
    week.override("s003,file:typed.csv: cat@home.example")
    marks = week.marks(table(week, ("cat@home.example", "s003"), ("s001", "s001")), replace=True)
    assert marks == {"s001": ("graded", "6"), "s002": ("missing", None), "s003": ("graded", "6")}
    assert week.marks(table(week, ("s002", "s002")), add=True)["s001"] == ("graded", "6")


def test_a_time_is_read_for_sure_or_goes_to_review(week):
    rows, due = (("s001", "s001"), ("s002", "s002")), "2031-03-04 17:00"
    assert week.marks(table(week, *rows, times=["3/5/2031 18:05:09"] * 2), due=due)["s001"] == ("review", "6")
    students = week.grade(table(week, *rows, times=["3/2/2031 18:05:09", "3/14/2031 9:05:09"]), replace=True).students
    assert [(result.status, result.late) for result in students.values()][:2] == [("graded", False), ("graded", True)]


def test_marks_are_not_taken_for_answers(week):
    week.hand_in_all()
    week.grade()
    with pytest.raises(InputError, match="holds marks"):
        week.grade(week.folder / "results/grades.csv")


def test_an_older_attempt_or_a_mailed_copy_does_not_undo_a_late_one(week):
    week.grade(week.hand_in("new/ant_LATE_4101_903_q.ipynb", week.notebook("s001")), late_penalty=0.5)
    assert week.marks(week.hand_in("old/ant_4101_103_q.ipynb", week.notebook("s001", q1="[1]")))["s001"] == (
        "graded",
        "3",
    )
    week.grade(week.hand_in("new/bee_LATE_4102_904_q.ipynb", week.notebook("s002", q1="[1]")))
    assert week.marks(week.hand_in("mail/s002.ipynb", week.notebook("s002")))["s002"] == ("graded", "3")


@pytest.mark.parametrize(
    "names",
    [
        ["quiz - Sample Bee.ipynb"],
        ["Q_s001_attempt_2031-03-04-16-05-09_q.ipynb", "Q_s001_attempt_2031-03-05-16-05-09_q.pdf"],
    ],
)
def test_another_students_name_or_a_later_attempt_goes_to_review(week, names):
    for name, content in zip(names, (week.notebook("s001"), b"%PDF")):
        week.hand_in(name, content)
    assert week.marks()["s001"] == ("review", "6" if names[1:] else None)


def test_an_lms_number_is_not_a_students_id(week):
    (week.root / "roster.csv").write_text("id\n1001\n52001\n")
    generate(week.root / "quiz.toml", week.folder, week.root / "roster.csv", force=True)
    week.hand_in("52001-90417 - Sample Ant - Mar 4, 2031 505 PM/q.ipynb", week.notebook("1001"))
    assert week.marks() == {"1001": ("graded", "6"), "52001": ("missing", None)}
    assert week.marks(week.hand_in("1001_final.ipynb", week.notebook("52001")))["1001"] == ("review", "6")
