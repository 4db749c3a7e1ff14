"""A time that staff or Moodle give makes only the work late that it is about."""

import pytest

from problems.errors import InputError
from tests.courses import DATES, OWN
from tests.support import zipped

HEADINGS = (
    "Identifier,Full name,ID number,Status,Grade,Maximum grade,Last modified (submission),Last modified (grade)\n"
)
ANTS_FOLDER = "Sample Ant_7731_assignsubmission_file"
FULL, THREE_DAYS_LATE = ("graded", "2"), ("graded", "7/5")


@pytest.fixture
def course(draft):
    draft.add(OWN, OWN, entry=f'{DATES}; late_penalty = "10% a day"').issue()
    draft.clock.set("2031-01-20 09:00")
    return draft


def download(course, name, entry, **answers):
    return zipped(course.root / name, {entry: course.notebook("ant", "sent.ipynb", **answers).read_bytes()})


def worksheet(course, time, remark=""):
    row = f'Participant 7731,Sample Ant,ant,Submitted for grading{remark},,10.00,"{time}",-\n'
    (course.root / "worksheet.csv").write_text(HEADINGS + row)
    return course.root / "worksheet.csv"


@pytest.mark.parametrize("entry", [f"{ANTS_FOLDER}/q.ipynb", "antsample_4101_880001_q.ipynb"])
def test_the_time_of_a_late_mail_is_not_given_to_a_download(course, entry):
    with pytest.raises(InputError, match="did not come together"):
        course.grade(download(course, "all.zip", entry), course.notebook("cat"), handed_in="2031-01-22 10:00")


def test_the_time_of_a_late_mail_is_not_given_to_the_earlier_mail_beside_it(course):
    course.grade(course.notebook("ant").parent)
    with pytest.raises(InputError, match="did not come together"):
        course.grade(course.notebook("cat").parent, handed_in="2031-01-22 10:00")


def test_files_that_came_together_get_one_time_and_it_can_be_corrected(course):
    files = course.notebook("ant"), course.notebook("cat")
    assert course.marks(*files, handed_in="2031-01-22 10:00")["ant"] == THREE_DAYS_LATE
    assert course.marks(*files, handed_in="2031-01-19 10:00")["cat"] == FULL


def test_a_growing_table_may_be_given_the_same_time_again(course):
    rows = [(student, course.right(student)) for student in ("ant", "bee")]
    course.grade(course.table(rows[0]), handed_in="2031-01-19 10:00")
    assert course.marks(course.table(*rows), handed_in="2031-01-19 10:00")["bee"] == FULL


@pytest.mark.parametrize("with_old_download", [False, True])
def test_a_worksheet_that_is_newer_than_the_download_asks_for_the_newer_work(course, with_old_download):
    old = download(course, "old.zip", f"{ANTS_FOLDER}/q.ipynb", q1="1")
    assert course.marks(old, roster=worksheet(course, "18 January 2031, 10:00 AM"))["ant"] == ("graded", "1")
    course.clock.set("2031-01-27 09:00")
    fresh = worksheet(course, "22 January 2031, 12:59 AM", " - 2 days 1 hour late")
    assert course.marks(*[old] * with_old_download, gradebook=fresh)["ant"][0] == "review"
    assert course.marks(download(course, "new.zip", f"{ANTS_FOLDER}/q.ipynb"))["ant"] == THREE_DAYS_LATE


def test_a_worksheet_from_a_zone_further_east_raises_no_doubt_about_its_own_download(course):
    course.clock.set("2031-01-18 10:00")
    files, sheet = download(course, "a.zip", f"{ANTS_FOLDER}/q.ipynb"), worksheet(course, "18 January 2031, 1:00 PM")
    assert course.marks(files, roster=sheet)["ant"] == FULL
    course.clock.set("2031-01-27 09:00")
    assert course.marks(files, gradebook=sheet)["ant"] == FULL


@pytest.mark.parametrize(("first_answer", "marks"), [({}, FULL), ({"q1": "1"}, ("review", "7/5"))])
def test_answers_that_are_sent_again_unchanged_are_no_later_than_before(course, first_answer, marks):
    course.grade(course.notebook("ant", **first_answer), handed_in="2031-01-19 19:00")
    course.clock.set("2031-01-27 09:00")
    late = worksheet(course, "22 January 2031, 12:59 AM", " - 2 days 1 hour late")
    assert course.marks(download(course, "a.zip", f"{ANTS_FOLDER}/q.ipynb"), roster=late)["ant"] == marks


@pytest.mark.parametrize(("moved_to", "expected"), [("2031-01-20", ("review", "2")), ("2031-01-25", FULL)])
def test_canvass_flag_costs_nothing_once_the_due_date_has_been_moved_later(draft, moved_to, expected):
    draft.add(entry='due = 2031-01-19; late_penalty = "10%"').issue()
    draft.clock.set("2031-01-22 12:00")
    assert draft.marks(draft.notebook("ant", "mail/antsample_LATE_4101_880017_q.ipynb"))["ant"] == ("graded", "9/5")
    assert draft.marks(due=moved_to)["ant"] == expected


def test_a_copy_that_was_mailed_in_time_is_not_made_late_by_moodles_worksheet(course):
    course.clock.set("2031-01-23 09:00")
    late = worksheet(course, "Wednesday, 22 January 2031, 12:59 AM", " - 2 days 1 hour late")
    assert course.marks(download(course, "all.zip", f"{ANTS_FOLDER}/q.ipynb"), roster=late)["ant"] == THREE_DAYS_LATE
    assert course.marks(course.notebook("ant"), handed_in="2031-01-19 20:00")["ant"] == FULL


def test_an_extension_in_moodle_holds_back_the_zero_and_the_shared_solution(draft):
    draft.add().issue()
    draft.clock.set("2031-01-21 09:00")
    status = "No submission - Extension granted until: Friday, 24 January 2031, 11:59 PM"
    (draft.root / "worksheet.csv").write_text(f'{HEADINGS}Participant 7731,Sample Ant,ant,"{status}",,10.00,-,-\n')
    draft.grade(draft.notebook("bee"), roster=draft.root / "worksheet.csv", feedback=True)
    assert [draft.term()[student]["week1"] for student in ("ant", "bee")] == ["", "100"]
    draft.clock.set("2031-01-23 09:00")
    assert draft.marks(download(draft, "all.zip", f"{ANTS_FOLDER}/q.ipynb"))["ant"] == FULL


@pytest.mark.parametrize(("is_later", "status"), [(False, "graded"), (True, "review")])
def test_a_pdf_that_is_handed_in_after_the_notebook_is_not_passed_over(course, is_later, status):
    notebook = download(course, "first.zip", "antsample_4101_880001_q.ipynb", q1="1")
    pdf = zipped(course.root / "second.zip", {"antsample_4101_880002_ant.pdf": b"%PDF-1.4"})
    if is_later:
        course.grade(notebook)
    assert course.marks(notebook, pdf)["ant"][0] == status


@pytest.mark.parametrize("order", [1, -1])
def test_two_downloads_that_disagree_on_whether_a_file_is_late_go_to_review(draft, order):
    draft.add(OWN, OWN, entry=f'{DATES}; late_penalty = "20%"').issue()
    zips = [download(draft, f"{flag}all.zip", f"antsample_{flag}4101_880001_q.ipynb") for flag in ("LATE_", "")]
    for _ in range(2):
        assert draft.marks(*zips[::order])["ant"] == ("review", "2")
    draft.override("ant,checked,,")
    assert draft.marks(*zips[::order])["ant"] == FULL
    assert draft.marks(zips[0], handed_in="2031-01-20 09:00")["ant"][1] == "8/5"


@pytest.mark.parametrize("entry", [f"{ANTS_FOLDER}/q.ipynb", "antsample_4101_88000{}_q.ipynb"])
@pytest.mark.parametrize(("first_graded", "status"), [("2031-01-18 09:00", "graded"), ("2031-01-27 09:00", "review")])
def test_an_lms_does_not_vouch_for_work_that_replaced_what_it_held_after_the_due_date(
    course, entry, first_graded, status
):
    in_moodle = {"roster": worksheet(course, "-")} if ANTS_FOLDER in entry else {}
    course.clock.set(first_graded)
    course.grade(download(course, "first.zip", entry.format(1), q1="1"), **in_moodle)
    course.clock.set("2031-01-28 09:00")
    course.grade(feedback=True)
    assert course.marks(download(course, "second.zip", entry.format(2)), **in_moodle)["ant"] == (status, "2")
