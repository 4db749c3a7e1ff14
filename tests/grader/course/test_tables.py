"""Importing a table only adds, and a row that may be misfiled goes to a person."""

from zipfile import ZipInfo

import openpyxl
import pytest

from grader import makeup
from grader.store.asking import Ambiguous
from tests.courses import OWN, SHARED, WRITTEN
from tests.serving import finished
from tests.support import contents, quiz, zipped

FULL, MISSING = ("graded", "2"), ("missing", None)
STUDENTS = ("ant", "bee", "cat")


def rows(course, *students):
    return [(student, course.right(student)) for student in students]


def test_ids_that_are_one_row_out_go_to_review(issue):
    week = issue(quiz(OWN), count=6)
    ids = list(week.key["students"])
    table = week.table(**{id: week.texts(other) for id, other in zip(ids, ids[1:] + ids[:1])})
    assert set(week.marks(table).values()) == {("review", "0")}


def test_swapped_ids_go_to_review_in_a_class_and_honest_slips_do_not(issue):
    week = issue(quiz(OWN, OWN, SHARED, 'kind = "formula"; text = "{{ a }}"; vary = { a = "1..5" }; answer = "a"'), 60)
    answers = {id: week.texts(id) | {"q1": "7", "q3": "A", "q4": "3"} for id in week.key["students"]}
    answers["s007"], answers["s041"] = week.texts("s041"), week.texts("s007")
    marks = week.marks(week.table(**answers))
    assert [student for student, (status, _) in marks.items() if status == "review"] == ["s007", "s041"]


@pytest.mark.parametrize("start", [0, 1])
def test_a_workbooks_row_that_has_moved_left_goes_to_review(issue, start):
    week, book = issue(quiz(OWN, OWN, OWN)), openpyxl.Workbook()
    answers = list(week.texts("s001").values())
    moved = [answers[0], *answers[1:], ""] if start == 0 else ["A name", answers[0], answers[2], ""]
    for row in (["id", "name", "q1", "q2", "q3"], ["s001", *moved], ["s002", "", *week.texts("s002").values()]):
        book.active.append(row)
    book.save(week.root / "answers.xlsx")
    assert [status for status, _ in week.marks(week.root / "answers.xlsx").values()] == ["review", "graded", "missing"]
    assert "moved left" in week.review[0]["reason"]


def test_another_version_than_was_issued_goes_to_review(issue):
    week = issue(quiz(SHARED, head="versions = 2"), count=2)
    issued = {student: record["version"] for student, record in week.key["students"].items()}
    other = "A" if issued["s001"] == "B" else "B"
    (path := week.root / "a.csv").write_text(
        f"id,Version,q1\ns001,{other},A\ns002,version {issued['s002'].lower()},A\n"
    )
    assert [status for status, _ in week.marks(path).values()] == ["review", "graded"]


def test_a_corrected_id_is_asked_about(course):
    assert course.marks(course.table(("ant", course.right("bee"))))["ant"][0] == "review"
    table, before = course.table(("bee", course.right("bee"))), contents(course.folder)
    with pytest.raises(Ambiguous, match=r"lacks 1 row \(ant\)"):
        course.grade(table)
    assert contents(course.folder) == before
    assert list(course.marks(table, replace=True).values()) == [MISSING, FULL, MISSING]


@pytest.mark.parametrize("name", ["answers.csv", "answers v2.csv"])
@pytest.mark.parametrize(("row", "replaced"), [({"q1": "1"}, ("graded", "0")), ({}, MISSING), (None, MISSING)])
def test_a_changed_cleared_or_deleted_row_is_asked_about(course, name, row, replaced):
    course.grade(course.table(*rows(course, "ant", "bee")))
    table = course.table(*([] if row is None else [("ant", row)]), *rows(course, "bee"), name=name)
    with pytest.raises(Ambiguous):
        course.grade(table)
    assert list(course.marks(table, replace=True).values()) == [replaced, FULL, MISSING]
    before = contents(course.folder)
    course.grade(table)
    assert contents(course.folder) == before


def test_sections_under_one_name_are_added_and_then_corrected_apart(course):
    course.grade(course.table(*rows(course, "ant")))
    assert set(course.marks(course.table(*rows(course, "bee", "cat")), add=True).values()) == {FULL}
    assert set(course.marks(course.table(*rows(course, "ant"))).values()) == {FULL}
    corrected = course.table(*rows(course, "bee"), ("cat", {"q1": "1"}))
    assert list(course.marks(corrected, replace=True).values()) == [FULL, FULL, ("graded", "0")]


def test_a_table_that_only_grows_or_lists_others_blank_asks_nothing(course):
    course.grade(course.table(*rows(course, "ant")))
    course.grade(course.table(*rows(course, "bee", "ant")))
    assert set(course.marks(course.table(("ant", {}), *rows(course, "cat"), name="b.csv")).values()) == {FULL}


def test_two_rows_on_paper_that_differ_need_a_person(course):
    course.grade(course.table(*rows(course, "ant")))
    table = course.table(("ant", {"q1": "1"}), name="again.csv")
    assert course.marks(table, add=True)["ant"][0] == course.marks(table)["ant"][0] == "review"


def test_a_forms_responses_are_known_though_a_spreadsheet_drops_their_seconds(course):
    def responses(*times):
        return course.table(*(("ant", course.right("ant") | {"Timestamp": time, "q1": text}) for time, text in times))

    course.grade(responses(("2031-01-14 10:00:45+05:30", "1")))
    later = "2031-01-14 11:00", course.right("ant")["q1"]
    assert course.marks(responses(("2031-01-14 10:00", "1"), later))["ant"] == FULL


def test_the_web_app_asks_the_same_question(course):
    course.grade(course.table(*rows(course, *STUDENTS), name="first.csv"))
    tess, table = course.staff("Tess"), course.table(("ant", {"q1": "1"}), *rows(course, "bee", "cat"))
    asked = finished(tess, tess.post(f"{tess.home}/grade", files={"files": ("answers.csv", table.read_bytes())}))
    assert "has other answers for 1 row (ant)" in asked.words and course.marks()["ant"] == FULL
    done = finished(tess, tess.post(asked.path, {"meant": "--replace"}))
    assert "ant: 2 → 0" in done.words and str(course.folder) not in done.words and "--" not in done.words
    assert tess.post(asked.path, {"meant": "--add"}).status == 409


def test_a_written_answer_that_was_not_keyed_in_is_on_the_paper(draft):
    draft.add(OWN, WRITTEN).issue()
    assert draft.marks(draft.table(*rows(draft, "ant")))["ant"] == ("review", "1")


def test_a_gradebook_with_another_name_beside_an_id_is_not_filled_in_there(course):
    (book := course.root / "book.csv").write_text(
        'Student,ID,SIS User ID,Section,week1 (1)\nPoints Possible,,,,2\n"Ant, Sample",1,ant,A,\nSample Eel,2,bee,A,\n'
    )
    upload = course.grade(course.table(*rows(course, "ant", "bee")), gradebook=book).upload
    assert upload.filled == 1 and "Sample Eel" in upload.left_out[0] and "Sample Bee" in upload.left_out[0]


@pytest.mark.parametrize("download_first", [True, False])
def test_a_download_with_no_times_does_not_displace_a_newer_hand_in_unseen(course, download_first):
    entry = ZipInfo("Sample Ant_7731_assignsubmission_file/q.ipynb", (2031, 1, 13, 12, 0, 0))
    download = zipped(course.root / "d.zip", {entry: course.notebook("ant", q1="1").read_bytes()})
    course.grade(*[download] * download_first)
    course.clock.on(hours=1)
    course.student("ant").hand_in(course.right("ant"))
    assert course.marks(download)["ant"][0] == ("graded" if download_first else "review")
    assert not download_first or course.marks()["ant"] == FULL


def test_a_row_that_is_keyed_in_after_a_make_up_is_checked_against_the_first_sheet(draft):
    draft.add(OWN).issue()
    first_sheet = draft.right("ant")
    makeup(draft.root / "week1.toml", draft.week, ["ant", "bee"])
    marks = draft.marks(draft.table(("ant", first_sheet), ("bee", draft.right("bee"))))
    assert (marks["ant"], marks["bee"]) == (("review", "0"), ("graded", "1"))
    assert "It earns more on this student's variant" in draft.reasons()


def test_correcting_a_row_of_the_first_sitting_leaves_the_make_up_that_counts(course):
    first = course.right("ant")
    course.grade(course.table(("ant", first | {"q1": "1"})))
    makeup(course.root / "week1.toml", course.week, "ant")
    course.grade(course.table(("ant", course.right("ant")), name="make-up.csv"), add=True)
    assert course.marks(course.table(("ant", first | {"q1": "2"})), replace=True)["ant"] == ("graded", "2")


def test_two_tables_that_have_one_row_alike_stay_two_tables(course):
    ant, bee, cat = ((student, course.right(student)) for student in ("ant", "bee", "cat"))
    course.grade(course.table(("ant", ant[1] | {"q1": "1"}), bee, name="a.csv"))
    course.grade(course.table(bee, cat, name="b.csv"), add=True)
    course.grade(course.root / "a.csv")
    marks = course.marks(course.table(ant, bee, name="a.csv"), replace=True)
    assert marks == {"ant": FULL, "bee": FULL, "cat": FULL}


def test_a_row_that_earns_only_a_mistakes_credit_on_its_earlier_data_goes_to_a_person(draft):
    draft.add(f'{OWN}; mistakes.once = "a"; credit.once = 0.5').issue()
    half = int(draft.right("ant")["q1"]) // 2
    draft.notebook("ant")
    draft.edit("1000..9999", "100..999")
    assert draft.marks(draft.table(("ant", {"q1": half})))["ant"] == ("review", "0")


def test_a_keyed_paper_is_not_made_late_by_moodles_worksheet(draft):
    draft.add(head='late_penalty = "50%"').issue()
    worksheet = draft.root / "worksheet.csv"
    worksheet.write_text(
        "Identifier,Full name,ID number,Status,Grade,Maximum grade,Last modified (submission),Last modified (grade)\n"
        "Participant 7,Sample Ant,ant,Submitted for grading - 2 days late,,10.00,-,-\n"
    )
    assert draft.marks(draft.table(("ant", draft.right("ant"))), roster=worksheet)["ant"] == FULL
