"""Which student an account is, what role it has, and which quiz a column belongs to."""

import pytest

from grader.lti.accounts import LmsAccount, role_in_course
from grader.lti.columns import note_launched, note_listed, read_columns
from grader.lti.deep_linking import Target
from grader.lti.matching import Match, match_accounts
from grader.lti.participants import note_launch, note_list, read_participant
from grader.lti.services import LineItem
from grader.store.people import Member
from tests.lms.courses import INSTRUCTOR, MEMBERSHIP

ROSTER = [Member("s001", other_ids=("ann@example.edu",)), Member("s002", other_ids=("bo@example.edu",))]


def student(user_id, number="", email="", name=""):
    return LmsAccount(user_id, "student", name, number, email=email)


def test_an_identifier_matches_in_any_case_and_a_stranger_is_new_once_the_roster_is_used_up():
    accounts = [student("1", "S001"), student("2", email="Bo@Example.edu"), student("3", "s777")]
    assert match_accounts(accounts, ROSTER, []) == {"1": Match("s001"), "2": Match("s002"), "3": Match()}


def test_an_identifier_that_fits_a_classmate_who_has_no_account_yet_is_asked_about():
    roster = [Member("s001", "Sample Ant"), Member("s002", "Sample Bee")]
    assert "the name of s002" in match_accounts([student("1", "s001", name="Bee, Sample")], roster, [])["1"].doubt
    assert match_accounts([student("1", "s001", name="A new name")], roster, []) == {"1": Match("s001")}


def test_with_no_roster_everyone_is_new():
    assert match_accounts([student("1", "s001"), student("2")], [], []) == {"1": Match(), "2": Match()}


@pytest.mark.parametrize(
    ("accounts", "taken", "doubt"),
    [
        ([student("1", name="s001")], [], "Nobody on the roster"),
        ([student("1", "s001", "bo@example.edu")], [], "different students: s001, s002"),
        ([student("1", "s001")], ["s001"], "Another account"),
        ([student("1", "s001"), student("2", email="ann@example.edu")], [], "Another account"),
    ],
)
def test_anything_less_than_sure_is_asked(accounts, taken, doubt):
    for match in match_accounts(accounts, ROSTER, taken).values():
        assert match.student is None and doubt in match.doubt


@pytest.mark.parametrize(
    ("sub_role", "role"),
    [
        ("Grader", "ta"),
        ("GuestInstructor", "ta"),
        ("TeachingAssistantSection", "ta"),
        ("PrimaryInstructor", "instructor"),
    ],
)
def test_an_instructor_with_a_lesser_sub_role_is_a_ta(sub_role, role):
    assert role_in_course([INSTRUCTOR, f"{MEMBERSHIP}/Instructor#{sub_role}"]) == role


def test_a_launch_alone_makes_nobody_an_instructor(database):
    assert note_launch(database, 1, LmsAccount("4", "instructor")).role == "ta"


def test_moodles_non_editing_teacher_is_a_ta_and_a_changed_role_follows_the_list(database):
    note_list(database, 1, [LmsAccount("4", "student")])
    assert note_launch(database, 1, LmsAccount("4", "instructor")).role == "ta"
    for listed_as, role in [("student", "ta"), ("instructor", "instructor"), ("student", "student")]:
        note_list(database, 1, [LmsAccount("4", listed_as)])
        assert read_participant(database, 1, "4").role == role
    note_list(database, 1, [])
    assert read_participant(database, 1, "4") is None


def test_a_column_follows_whichever_of_its_link_and_its_listing_changed_last(database):
    def quizzes():
        return [column.quiz for column in read_columns(database, 1)]

    def listed_for(quiz):
        return [LineItem("https://lms.example/items/1", Target("ml", "quiz", quiz).resource_id, "9")]

    note_listed(database, 1, [*listed_for("week1"), LineItem("https://lms.example/items/2", "someone else's")])
    assert quizzes() == ["week1"]
    note_launched(database, 1, "https://alias.example/items/1", Target("ml", "quiz", "week2"))
    note_listed(database, 1, listed_for("week1"))
    assert quizzes() == ["week2"]
    note_listed(database, 1, listed_for("week3"))
    assert quizzes() == ["week3"]
    note_launched(database, 1, "https://lms.example/items/1", Target("ml", "practice"))
    assert quizzes() == [""]
    note_listed(database, 1, [])
    assert quizzes() == []
