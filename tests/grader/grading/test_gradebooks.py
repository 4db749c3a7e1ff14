"""Filling in each LMS's own export."""

import csv
from fractions import Fraction
from io import BytesIO
from zipfile import ZipFile

import nbformat
import pytest

from grader import InputError
from grader.lms.gradebook import column_titled, fill_column
from grader.lms.roster import read_roster
from grader.lms.worksheet import standing
from grader.reports.returns import left_out
from grader.summaries.grading import grading_summary
from tests.support import zipped

CANVAS = """Student,ID,SIS Login ID,Section,Notes,Midterm exam (1),Week 3 (2),Current Score
    Points Possible,,,,,50.00,"1,000.00",(read only)
=Ant,41,s001,A,Ill,40,,80
Bee,42,s002,A,,30,7,60
"""
BLACKBOARD = """"Last Name","First Name","Username","Student ID","Last Access","Availability",\
"Total [Total Pts: up to 150 Score] |2730980","Week 3 [Total Pts: 100 Score] |2730988"
"Ant","Sample","s001","","2031-03-04 17:05:09","Yes","12","Needs Grading"
"Bee","Sample","s002","","2031-03-04 17:05:09","Yes","12",""
"""
BRIGHTSPACE = """Username,Last Name,Exam Points Grade <Numeric MaxPoints:50>,Week 3 Points Grade <Numeric MaxPoints:6>,\
End-of-Line Indicator
#s001,Ant,40,,#
"""
WORKSHEETS = {
    "english": "Identifier,Full name,Email address,Status,Grade,Maximum grade,Last modified (submission),Online text,"
    "Last modified (grade),Feedback comments\nParticipant 7,Ant,s001@example.edu,"
    "Submitted for grading - 3 mins late -  - ,,10.00,-,=1+1,-,Old words",
    "spanish": "Identificador,Nombre completo,Dirección de correo,Estado,Calificación,Calificación máxima,Última "
    "modificación (entrega),Última modificación (calificación)\nParticipante7,Ant,s001@example.edu,"
    'Enviado para calificar - 3 minutos después -  - ,,"10,00",-,-',
    "portuguese": "Identificador,Nome completo,Endereço de email,Status,Nota,Nota máxima,Última modificação (envio),"
    "Última modificação (nota)\nParticipante7,Ant,s001@example.edu,"
    'Enviado para avaliação - 1 dia 2 horas atrasado -  - ,,"10,00",-,-',
    "japanese": "識別子,氏名,メールアドレス,ステータス,評点,最大評点,最終更新日時 (提出),最終更新日時 (評定)\n"
    "参加者7,Ant,s001@example.edu,評定のために提出済み - 3 分 遅く提出 -  - ,,10.00,-,-",
}


def filled(tmp_path, text, stated=None, encoding="utf-8"):
    (tmp_path / "export.csv").write_text(text, encoding)
    roster = read_roster(tmp_path / "export.csv")
    column = column_titled(roster, ["week3"], stated)
    shares = {"s001": Fraction(2, 3), "s002": None}
    upload = fill_column(roster, column, shares, lambda person: person.id.partition("@")[0])
    assert upload.content.startswith(b'"Last Name","First') == (roster.lms == "blackboard")
    return list(csv.reader(upload.content.decode("utf-8-sig").splitlines()))


def test_canvas_gets_only_the_ids_and_this_column(tmp_path):
    assert filled(tmp_path, CANVAS) == [
        ["Student", "ID", "SIS Login ID", "Section", "Week 3 (2)"],
        ["    Points Possible", "", "", "", "1,000.00"],
        ["'=Ant", "41", "s001", "A", "666.67"],
    ]


@pytest.mark.parametrize(
    ("points", "grade"), [("1.000,00", "666,67"), ("1 000,00", "666,67"), ("1,500", "1000"), ("7,5", "5"), ("3", "2")]
)
def test_a_maximum_in_any_spelling(tmp_path, points, grade):
    translated = CANVAS.replace("Points Possible", "Mögliche Punkte")
    assert filled(tmp_path, translated.replace("1,000.00", points))[-1][-1] == grade


@pytest.mark.parametrize(
    "export",
    [
        "\n".join(line for line in CANVAS.splitlines() if "Possible" not in line),
        CANVAS.replace("1,000.00", ""),
        CANVAS.replace("1,000.00", "0.00"),
        BRIGHTSPACE.replace(" <Numeric MaxPoints:6>", ""),
        BLACKBOARD.replace("100 Score", "100 Letter"),
    ],
    ids=range(5),
)
def test_marks_are_never_left_unscaled(tmp_path, export):
    with pytest.raises(InputError, match="no maximum"):
        filled(tmp_path, export)


def test_another_assignment_is_never_taken_unasked(tmp_path):
    export = CANVAS.replace("Week 3 (2)", "Final Score")
    with pytest.raises(InputError, match=r"--gradebook-column: Midterm exam"):
        filled(tmp_path, export)
    assert filled(tmp_path, export, "midterm exam")[-1][-1] == "33.33"


def test_a_shifted_row_is_refused(tmp_path):
    with pytest.raises(InputError, match="row 4"):
        filled(tmp_path, CANVAS.replace("Bee,", "Bee, Sample,"))


@pytest.mark.parametrize(("separator", "encoding"), [('","', "utf-8-sig"), ('"\t"', "utf-16")])
def test_blackboard(tmp_path, separator, encoding):
    assert filled(tmp_path, BLACKBOARD.replace('","', separator), encoding=encoding) == [
        ["Last Name", "First Name", "Username", "Student ID", "Week 3 [Total Pts: 100 Score] |2730988"],
        ["Ant", "Sample", "s001", "", "66.67"],
    ]


def test_a_blackboard_column_of_percentages(tmp_path):
    assert filled(tmp_path, BLACKBOARD.replace("100 Score", "6 Percentage"))[-1][-1] == "66.67"


def test_brightspace(tmp_path):
    assert filled(tmp_path, BRIGHTSPACE)[1] == ["#s001", "4", "#"]


@pytest.mark.parametrize("language", WORKSHEETS)
def test_a_worksheet_in_any_language(tmp_path, language):
    headings, row = filled(tmp_path, WORKSHEETS[language])
    assert row[0].endswith("7") and row[-2].replace(",", ".") == "6.67" and "=1+1" not in row
    assert headings[-1] == [h for h in WORKSHEETS[language].splitlines()[0].split(",") if "(" in h][-1]
    (person,) = read_roster(tmp_path / "export.csv").people
    assert (person.accounts, person.status) == ({"moodle": "7"}, "late")


@pytest.mark.parametrize(
    ("status", "meaning"),
    [
        ("Submitted for grading - Graded - ", "on-time"),
        ("Submitted for grading - Extension granted until: Friday, 7 March 2031, 5:00 PM - ", "on-time"),
        ("Submitted for grading - 1 hour late - Extension granted until: Friday, 7 March 2031, 5:00 PM", "late"),
        ("Draft (not submitted) - 2 days late -", "draft"),
        ("Borrador (no enviado) -  -", "draft"),
        ("No submission - Assignment is overdue by: 2 days -", "absent"),
        ("Pas de travail remis - Le devoir est en retard de 2 jours -", "absent"),
        ("評定のために提出済み -  -", "unread"),
        ("", ""),
    ],
)
def test_a_status(status, meaning):
    assert standing(status) == meaning


def test_feedback_for_canvas_is_the_kind_of_file_that_was_handed_in(week):
    week.hand_in("antsample_4101_880017_q.ipynb", week.notebook("s001", q1='"$x$ <b>"') + b" ")
    week.override("s001,q1,1,$5 <b>")
    week.hand_in("beesample_4102_880018_q.zip", zipped(BytesIO(), {"q.ipynb": week.notebook("s002")}).getvalue())
    week.hand_in("s003.ipynb", week.notebook("s003"))
    grading = week.grade(feedback=True, feedback_zip=True)
    with ZipFile(week.folder / grading.zips[0]) as returned:
        notebook = nbformat.reads(returned.read("antsample_4101_880017_feedback.ipynb"), 4)
        assert ZipFile(returned.open("beesample_4102_880018_feedback.zip")).namelist() == ["feedback.html"]
    nbformat.validate(notebook)
    text = "".join(cell.source for cell in notebook.cells)
    assert "5 of 6 marks" in text and "<span>&#36;</span>5 &lt;b&gt;" in text and "<svg" not in text
    assert r"$\mu_1 = " in text.replace("{1}", "1") and "<math" not in text
    assert left_out(grading.results) == ["s003 (not sent from their Canvas or Moodle account)"]


def worksheet(week, status):
    rows = [
        "Identifier,Full name,Email address,Status,Grade,Maximum grade,Last modified (grade)",
        f"Participant 1,Sample Ånt,ant@example.edu,{status},,10.00,-",
        "Participant 2,Sample Bee,bee@example.edu,Submitted for grading -  -,,10.00,-",
    ]
    (week.root / "worksheet.csv").write_text("\n".join(rows), "utf-8")
    return week.root / "worksheet.csv"


@pytest.mark.parametrize("team", ["Team A", "Red Rockets"])
def test_a_teams_number_is_no_participants(week, team):
    week.hand_in(f"{team}_1_assignsubmission_file/q.ipynb", week.notebook("s002"))
    grading = week.grade(gradebook=worksheet(week, "No submission"))
    assert grading.students["s001"].total is None and grading.students["s002"].status == "review"
    assert grading.upload.filled == 0


def test_a_draft_is_not_uploaded_and_an_unread_status_is_reported(week):
    week.hand_in("Sample Ånt_1_assignsubmission_file/q.ipynb", week.notebook("s001"))
    assert week.grade(gradebook=worksheet(week, "Draft (not submitted) -  -")).upload.left_out[0] == "s001 (review)"
    grading = week.grade(gradebook=worksheet(week, "Lähetetty arvioitavaksi -  -"))
    assert "Lähetetty" in grading_summary(grading)


@pytest.mark.parametrize(
    ("points", "share", "grade"), [("3.125", "2/3", "2.08"), ("3,125", "2/3", "2,08"), ("3.125", "1", "3.125")]
)
def test_a_maximum_with_three_decimals(tmp_path, points, share, grade):
    (tmp_path / "export.csv").write_text(BLACKBOARD.replace("100 Score", f"{points} Score"))
    upload = fill_column(read_roster(tmp_path / "export.csv"), 7, {"s001": Fraction(share)}, lambda person: person.id)
    assert list(csv.reader(upload.content.decode().splitlines()))[1][-1] == grade


def test_a_stranger_with_a_students_moodle_number_does_not_get_their_grade(week):
    week.hand_in_all()
    for who, count in (("Sample Bee,bee", 1), ("Sample Bee,wasp", 1), ("Another Person,other", 0)):
        (week.root / "worksheet.csv").write_text(WORKSHEETS["english"].replace("Ant,s001", who))
        assert week.grade(gradebook=week.root / "worksheet.csv").upload.filled == count
