"""Marks as people read them. A course's formula can give a total below zero."""

import pytest

from grader.store.results import decimal


@pytest.mark.parametrize(
    ("marks", "shown"),
    [("1/3", "0.33"), ("-1/3", "-0.33"), ("-5/2", "-2.5"), ("-1/1000", "0"), ("1999/200", "10"), ("-4", "-4")],
)
def test_marks_are_rounded_to_two_places(marks, shown):
    assert decimal(marks) == shown
