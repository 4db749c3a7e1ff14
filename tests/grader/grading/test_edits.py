"""A table of answers that is edited, or saved by a spreadsheet, and graded again."""

import csv

import pytest

RIGHT, MISSING = ("graded", "6"), ("missing", None)
FIRST, SECOND = "2031-03-04 10:00:45", "2031-03-04 11:00:45"


def marks(week, *rows, **options):
    """Each row is a time or "", an id, and the student whose answers it holds, or None."""
    parts = list(week.parts("s001"))
    with (week.root / "answers.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerow(["Timestamp", "id", *parts])
        csv.writer(file).writerows([*row, *(week.texts(s).values() if s else [""] * len(parts))] for *row, s in rows)
    return list(week.marks(week.root / "answers.csv", **options).values())


@pytest.mark.parametrize("last", [[("", "cat@example.edu", None)], [("", "bee@example.edu", "s002")]])
def test_a_row_is_known_by_its_student_and_not_by_the_spelling_of_the_id(week, last):
    marks(week, ("", "s001", "s001"), ("", "s003", "s002"))
    assert marks(week, ("", "ant@example.edu", "s001"), *last)[::2] == [RIGHT, MISSING]


def test_a_second_row_with_a_classmates_id_does_not_silently_replace_theirs(week):
    marks(week, ant := ("", "s001", "s001"))
    assert marks(week, ant, ("", "s001", "s002"))[0][0] == "review"
    assert marks(week, ant, ("", "s002", "s002")) == [RIGHT, RIGHT, MISSING]


@pytest.mark.parametrize(("was", "now"), [(FIRST, FIRST[:16]), (f"{FIRST}-05:00", FIRST)])
def test_a_response_is_corrected_though_its_time_is_saved_more_briefly(week, was, now):
    marks(week, (was, "s001", "s002"))
    assert marks(week, (now, "s001", "s001"))[0] == RIGHT


@pytest.mark.parametrize(
    ("row", "bee"), [((SECOND, "s001", None), MISSING), ((SECOND, "s002", "s002"), RIGHT)], ids=["cleared", "moved"]
)
def test_one_of_two_responses_is_edited(week, row, bee):
    marks(week, ant := (FIRST, "s001", "s001"), (SECOND, "s001", "s002"))
    assert marks(week, ant, row) == [RIGHT, bee, MISSING]


def test_an_empty_response_clears_no_other(week):
    marks(week, (FIRST, "s001", "s001"))
    assert marks(week, (SECOND, "s001", None))[0] == RIGHT


def test_another_sections_empty_rows_clear_nothing_at_the_same_time(week):
    marks(week, ("", "s001", "s001"), ("", "s002", None), handed_in=FIRST)
    assert marks(week, ("", "s001", None), ("", "s002", "s002"), handed_in=FIRST) == [RIGHT, RIGHT, MISSING]
