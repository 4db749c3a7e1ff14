"""Tables as people save and damage them."""

import csv
from datetime import time
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import openpyxl
import pytest

from grader import InputError
from grader.lms.times import iso_time, iso_times
from grader.reading.typed_table import typed_attempts
from grader.store.tables import as_text, read_table, saved_as
from problems.answers import Number, Set
from problems.questions.question import Part
from tests.support import zipped

PARTS = {"q1": Part("a", "1", Number()), "q2": Part("b", "1", Set(8))}


def table(tmp_path, text):
    (tmp_path / "t.csv").write_text(text, "utf-8")
    return read_table(tmp_path / "t.csv", lambda heading: heading == "student")


def typed(tmp_path, text):
    (tmp_path / "t.csv").write_text(text, "utf-8")
    return list(typed_attempts(tmp_path / "t.csv", PARTS, None))


def workbook(tmp_path, *rows, **cells):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for address, value in cells.items():
        book.active[address] = value
    book.save(tmp_path / "t.xlsx")
    return tmp_path / "t.xlsx"


@pytest.mark.parametrize("text", ["x ≤ 3", "μ", "−1", "id,q1\n" + "s,1\n" * 500 + "s,x≤μ−1", "é", "2×3", "√2 ½"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_maths_signs_survive(text, encoding):
    assert as_text(text.encode(encoding)) == text


def test_windows_text_survives():
    assert [as_text(text.encode("cp1252")) for text in ("Renée", "a" * 9000 + "“ü”")] == ["Renée", "a" * 9000 + "“ü”"]


@pytest.mark.parametrize(
    "rows",
    [
        'b,q1,1,"Neat\nc,q1,1,Fine\n',
        'b,q1,1,"Neat',
        'b,q1,1,"Neat\nc,q1,1,"Fine, thanks"\n',
        'b,q1,1,"Neat\nc,q1,1,Fine"\n',
        'b,q1,1,"Neat\n' + "c,q1,1,Fine\n" * 20_000,
    ],
    ids=range(5),
)
def test_an_open_quote_is_an_error_with_its_line(tmp_path, rows):
    with pytest.raises(InputError, match=r"line 4: .*quote"):
        table(tmp_path, f'student,part,marks,comment\na,q1,1,"Two\nlines"\n{rows}')


def test_quotes_that_lose_nothing_are_read(tmp_path):
    read = table(tmp_path, 'student,part,comment\na,q1,5" long\nb,q1,"Yes" indeed\nc,q1,"One, two\n\nthree"\n')
    assert read.cells(2) == ['5" long', "Yes indeed", "One, two\n\nthree"]


@pytest.mark.parametrize("row", ["b,1,4,6", "b,[1,2],", "b,4"])
def test_a_row_that_may_have_shifted_is_an_error(tmp_path, row):
    with pytest.raises(InputError, match=r"row 3: it has \d cells under 3 headings"):
        typed(tmp_path, f"id,q1,q2\na,1,2\n{row}\n")


def test_rows_that_cannot_have_shifted_are_read(tmp_path):
    assert [each.cleared for each in typed(tmp_path, "id,q1,q2,notes\na,1,2\nb\n")] == [False, True]
    assert len(typed(tmp_path, "id,q1,q2\na,1,2,\nb,,,\n")) == 2


@pytest.mark.parametrize(
    ("cell", "value", "cause"),
    [
        ("B2", "#NAME?", "error"),
        ("B2", "#DIV/0!", "error"),
        ("B2", "=1/3", "no value"),
        ("B2", 46025, "date"),
        ("B2", 15036, "date"),
        ("B2", time(1, 3), "time"),
        ("C2", 4.6, "joined"),
        ("C2", -3, "joined"),
    ],
)
def test_what_a_spreadsheet_has_spoilt(tmp_path, cell, value, cause):
    path = workbook(tmp_path, ["id", "q1", "q2"], ["a", 4.6, 4], **{cell: value})
    (submission,) = typed_attempts(path, PARTS, None)
    assert [cause in answer.spoilt + answer.suspect for answer in submission.answers.values()] == [
        cell == "B2",
        cell == "C2",
    ]


def test_a_spoilt_cell_goes_to_review(week):
    rows = [["id", *week.texts("s001")], ["s001", *week.texts("s001").values()]]
    assert week.marks(workbook(week.root, *rows, F2="#NAME?"))["s001"] == ("review", "5")


def test_a_formula_with_a_saved_value_is_read(tmp_path):
    path = workbook(tmp_path, ["id", "q1", "q2"], ["a", "=1/4", 4])
    with ZipFile(BytesIO(path.read_bytes())) as book:
        files = {name: book.read(name).replace(b"<v></v>", b"<v />") for name in book.namelist()}
    zipped(path, {name: content.replace(b"<v />", b"<v>0.25</v>") for name, content in files.items()})
    assert next(typed_attempts(path, PARTS, None)).answers["q1"].typed == "0.25"


def test_a_stray_cell_is_refused_at_once(tmp_path):
    with pytest.raises(InputError, match="column BZ and row 1048576"):
        read_table(workbook(tmp_path, ["id"], ["a"], BZ1048576="x"), bool)


def test_a_table_saved_under_another_ending(tmp_path):
    for name in ("overrides.CSV", "Overrides.xlsx", "overrides.txt", "other.csv"):
        (tmp_path / name).touch()
    assert {path.name for path in saved_as(tmp_path / "overrides.csv")} == {"overrides.CSV", "Overrides.xlsx"}


@pytest.mark.parametrize("headings", ["Start time,Completion time,Email", "Startzeit,Fertigstellungszeit,E-Mail"])
def test_microsoft_forms_numbers_its_responses(tmp_path, headings):
    (row,) = typed(tmp_path, f"ID,{headings},Name,q1,q2\n1,3/14/31 16:00:00,3/14/31 17:05:09,b@example.edu,Bee,1,2")
    assert (row.origin.ids, row.origin.name, row.origin.time) == (("b@example.edu",), "Bee", "2031-03-14T17:05:09")


def test_a_forms_row_reports_every_id(tmp_path):
    headings = "Zeitstempel,Username,Student ID,q1,q1 [Score],q1 [Feedback],q2"
    (row,) = typed(tmp_path, f"{headings}\n2031/03/04 5:30:00 PM GMT+1,b@example.edu,s001,1,-- / 0,,2")
    assert (row.origin.ids, row.origin.time) == (("s001", "b@example.edu"), "2031-03-04T17:30:00+01:00")


def test_an_id_with_a_space(tmp_path):
    (row,) = typed(tmp_path, "student,name,variant,q1,q2\nJosé Ñ/2,,AB12,1,2")
    assert row.origin.ids == ("José Ñ/2",)


@pytest.mark.parametrize(
    ("text", "time"),
    [
        ("2031/03/04 5:30:00 PM GMT+5:30", "2031-03-04T17:30:00+05:30"),
        ("2031/03/04 5:30:00 pm GMT-3", "2031-03-04T17:30:00-03:00"),
        ("2031/03/04 5:30:00\u202fPM MDT", "2031-03-04T17:30:00-06:00"),
        ("2031-03-04 17:30:00 UTC", "2031-03-04T17:30:00+00:00"),
        ("Tuesday, 4 March 2031, 5:30 PM", "2031-03-04T17:30:00"),
        ("2031/03/04 5:30:00 PM IST", ""),
        ("03/04/2031 17:30", ""),
    ],
)
def test_a_time_keeps_its_zone(text, time):
    assert [iso_time(text)] == iso_times([text]) == [time]


def test_a_forms_zone_counts_against_the_deadline(week):
    with (week.root / "form.csv").open("w", newline="") as file:
        csv.writer(file).writerow(["Timestamp", "id", *week.texts("s001")])
        for student, zone in (("s001", "GMT+1"), ("s002", "GMT")):
            csv.writer(file).writerow([f"2031/03/04 5:30:00 PM {zone}", student, *week.texts(student).values()])
    students = week.grade(week.root / "form.csv", due="2031-03-04 17:00+00:00").students
    assert [students[student].late for student in ("s001", "s002")] == [False, True]


@pytest.mark.parametrize(("text", "is_spoilt"), [("(0.25)", True), ("(12%)", True), ("(1/4)", False), ("(0)", False)])
def test_brackets_may_be_a_spreadsheets_minus_sign(tmp_path, text, is_spoilt):
    (row,) = typed(tmp_path, f"id,q1,q2\ns1,{text},(3)\n")
    assert (bool(row.answers["q1"].spoilt), row.answers["q2"].spoilt) == (is_spoilt, "")


def test_errors_and_dates_in_the_old_excel_format_are_no_blank_answers(tmp_path):
    path = Path(__file__).with_name("errors.xls")
    rows = [
        [(each.typed, bool(each.spoilt)) for each in row.answers.values()] for row in typed_attempts(path, PARTS, None)
    ]
    assert rows == [[("#NAME?", True), ("4,6", False)], [("2031-03-01 00:00:00", True), ("7", False)]]
    (tmp_path / "cut.xls").write_bytes(path.read_bytes()[:900])
    with pytest.raises(InputError, match="Save it as CSV"):
        read_table(tmp_path / "cut.xls", bool)


def test_a_set_of_any_numbers_may_have_been_joined_too(tmp_path):
    (tmp_path / "t.csv").write_text("id,q1\ns1,4.6\n")
    (row,) = typed_attempts(tmp_path / "t.csv", {"q1": Part("a", "1", Set())}, None)
    assert "joined" in row.answers["q1"].spoilt + row.answers["q1"].suspect


def test_a_sheet_of_answers_is_never_passed_over(tmp_path):
    book = openpyxl.load_workbook(path := workbook(tmp_path, ["id", "first name", "last name", "email"]))
    for row in (["id", "q1", "q2"], ["s1", "1", "2"]):
        (book["A"] if "A" in book else book.create_sheet("A")).append(row)
    book.save(path)
    assert len(list(typed_attempts(path, PARTS, None))) == 1
    book.create_sheet("B").append(["id", "name", "q1", "q2"])
    book.save(path)
    with pytest.raises(InputError, match="several sheets"):
        list(typed_attempts(path, PARTS, None))


def test_a_row_that_has_moved_along_in_a_workbook(tmp_path):
    path = workbook(tmp_path, ["id", "q1", "q2"], ["s1", "1", "2", "a note"], ["s2", None, "1", "2"])
    with pytest.raises(InputError, match="row 3: an answer is empty"):
        list(typed_attempts(path, PARTS, None))


def test_a_second_header_must_have_the_same_order(tmp_path):
    assert len(typed(tmp_path, "id,q1,q2\ns1,1,2\nID,Q1,Q2\ns2,1,2\n")) == 2
    with pytest.raises(InputError, match="row 3: it heads the columns in another order"):
        typed(tmp_path, "id,q1,q2\ns1,1,2\nid,q2,q1\ns2,2,1\n")
