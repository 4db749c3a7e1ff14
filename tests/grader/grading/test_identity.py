"""Identifiers that disagree never change another student's marks."""

import csv

import pytest

from grader import InputError, generate
from tests.support import ROSTER, contents

RIGHT, MISSING, WAITING = ("graded", "6"), ("missing", None), ("review", None)
GROUP = """submission_11:
  :submitters:
  - {":sid": s001, ":email": ant@example.edu}
  - {":sid": s002, ":email": bee@example.edu}
"""


def form(week, *rows):
    """Each row is a time, an e-mail address, an id, and the student whose answers it holds."""
    with (week.root / "form.csv").open("w", newline="") as file:
        csv.writer(file).writerow(["Timestamp", "Email Address", "Student ID", *week.texts("s001")])
        csv.writer(file).writerows([f"2031-03-04 {time}", *ids, *week.texts(s).values()] for time, *ids, s in rows)
    return week.root / "form.csv"


def test_a_mistyped_id_in_a_form(week):
    ant = "16:00", "ant@example.edu", "s001", "s001"
    marks = week.marks(form(week, ant, ("16:30", "bee@example.edu", "s001", "s002")))
    assert list(marks.values()) == [RIGHT, WAITING, MISSING]
    assert "s001 and s002" in week.review[0]["reason"]
    marks = week.marks(form(week, ant, ("16:30", "bee@example.edu", "s002", "s002")), replace=True)
    assert (list(marks.values()), week.review) == ([RIGHT, RIGHT, MISSING], [])


def test_a_disputed_row_is_listed_even_if_both_have_other_work(week):
    week.hand_in_all()
    week.grade()
    assert set(week.marks(form(week, ("16:30", "bee@example.edu", "s001", "s002"))).values()) == {RIGHT}
    assert [row["student"] for row in week.review] == [""]


@pytest.mark.parametrize("own", [True, False])
def test_a_classmates_notebook_under_ones_own_canvas_name(week, own):
    if own:
        week.hand_in("catsample_43_800_quiz.ipynb", week.notebook("s003"))
    week.hand_in("beesample_41_900_quiz.ipynb", week.notebook("s003", q1="[1]"))
    grading = week.grade(feedback=True, feedback_zip=True)
    assert [(r.status, r.total) for r in grading.students.values()] == [MISSING, WAITING, RIGHT if own else WAITING]
    assert own or not grading.zips


def test_an_account_that_turns_up_later_does_not_displace_the_first(week):
    week.grade(week.hand_in("a/one_43_800_quiz.ipynb", week.notebook("s003")))
    assert week.marks(week.hand_in("b/two_41_900_quiz.ipynb", week.notebook("s003", q1="[1]")))["s003"] == (
        "review",
        "6",
    )


@pytest.mark.parametrize(("members", "second"), [(["s001", "s002"], RIGHT), (["s001"], WAITING)])
def test_each_of_a_gradescope_group_is_marked_on_their_own(week, members, second):
    week.hand_in("submission_metadata.yml", GROUP.encode())
    for student in members:
        week.hand_in(f"submission_11/{student}.ipynb", week.notebook(student))
    assert list(week.marks().values()) == [RIGHT, second, MISSING]


@pytest.mark.parametrize(
    "roster",
    [
        "id,name\ns002,Sample Ånt\ns003,Sample Bee\ns004,Sample Cat\n",
        "id,email\ns002,ant@example.edu\ns001,bee@example.edu\n",
        ROSTER.replace("Sample Cat,cat", "Another Person,other"),
        ROSTER.replace("s003", "s033"),
        "id,name\ns003,Another Person\n",
    ],
    ids=["moved down", "swapped", "reused", "renumbered", "reused, by name alone"],
)
@pytest.mark.parametrize("force", [False, True])
def test_an_issued_id_stays_with_its_person(week, roster, force):
    (week.root / "roster.csv").write_text(roster, "utf-8")
    before = contents(week.folder)
    with pytest.raises(InputError, match="stays with its person"):
        generate(week.root / "quiz.toml", week.folder, week.root / "roster.csv", force=force)
    assert contents(week.folder) == before


def test_a_new_name_a_new_address_and_a_namesake_are_welcome(week):
    roster = ROSTER.replace("Sample Cat", "Sample Lion").replace("bee@", "wasp@") + "s004,Sample Bee,b2@example.edu\n"
    (week.root / "roster.csv").write_text(roster, "utf-8")
    assert generate(week.root / "quiz.toml", week.folder, week.root / "roster.csv").added == ["s004"]


def test_an_id_that_lost_its_zeros_is_the_same_student(week):
    for ids, added in (("00123\n00124", ["00123", "00124"]), ("123\n124\n125", ["125"])):
        (week.root / "roster.csv").write_text(f"id\n{ids}\n")
        assert generate(week.root / "quiz.toml", week.root / "other", week.root / "roster.csv").added == added


@pytest.mark.parametrize("with_worksheet", [False, True])
def test_a_moodle_teams_number_is_no_participants(week, with_worksheet):
    (week.root / "worksheet.csv").write_text(
        "Identifier,Full name,Email address,Status,Grade,Maximum grade\n"
        "Participant 1,Sample Cat,cat@example.edu,No submission,,100.00\n"
    )
    week.hand_in("Team A_1_assignsubmission_file/q.ipynb", week.notebook("s001"))
    marks = week.marks(roster=week.root / "worksheet.csv" if with_worksheet else None)
    assert (marks["s001"][0], marks["s003"]) == ("review", MISSING)


@pytest.mark.parametrize("name", ["Sample_Bee.ipynb", "Sample Bee - week3.ipynb"])
def test_a_classmates_notebook_under_ones_own_name(week, name):
    week.grade(week.hand_in("s001.ipynb", week.notebook("s001")))
    assert list(week.marks(week.hand_in(name, week.notebook("s001", q1="[1]"))).values()) == [RIGHT, WAITING, MISSING]


def test_a_classmates_notebook_under_ones_own_id_without_its_zeros(week):
    (week.root / "roster.csv").write_text("id\n00123\n00124\n")
    week.folder = week.root / "other"
    generate(week.root / "quiz.toml", week.folder, week.root / "roster.csv")
    week.grade(week.hand_in("123.ipynb", week.notebook("00123")))
    marks = week.marks(week.hand_in("124.ipynb", week.notebook("00123", q1="[1]")))
    assert (marks["00123"], marks["00124"][0]) == (RIGHT, "review")


def test_a_roster_with_logins_in_place_of_addresses_loses_no_rows(week):
    week.grade(form(week, ("16:00", "ant@example.edu", "", "s001")))
    (week.root / "roster.csv").write_text("id,username\ns001,ant\ns002,bee\ns003,cat\n")
    generate(week.root / "quiz.toml", week.folder, week.root / "roster.csv")
    assert week.marks()["s001"] == RIGHT
