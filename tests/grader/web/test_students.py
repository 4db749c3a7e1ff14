import json
import os
import re
import sys

import pytest

from grader import InputError, grade, undo
from tests.support import Week, rows_of

PAST, FUTURE = "2020-01-01 12:00", "2999-01-01 12:00"


def test_from_the_link_to_the_marks(course, served):
    assert rows_of(served.folder / "links.csv")[0] | {"link": ""} == {
        "student": "s001", "name": "Sample Ånt", "email": "ant@example.edu", "link": "",
    }  # fmt: skip
    student, right = course.student(served.folder), served.texts("s001")
    assert "Nothing was handed in" in student.hand_in({}).words
    said = student.post(student.home, {"do": "read", "q2b": "6/4", "q4": "see paper"}).json()
    assert (said["q2b"][0], said["q4"][0]) == ("read", "unreadable")
    assert "<mn>3</mn>" in said["q2b"][1]
    assert 'value="6/4"' in course.student(served.folder).get(student.home).text  # on another device

    receipt = student.hand_in(right | {"q2b": "1001", "q4": "see paper", "q3": ""})
    assert "You left Q3 blank" in receipt.words
    assert "Q4 ⚠ Could not be read" in receipt.words
    receipt = student.hand_in(right | {"q2b": "1001"})
    assert student.hand_in({}).path == receipt.path  # a second click is the same hand-in
    student.post(student.home, {"q1": "1"})
    assert "The answers below differ from those" in student.get(student.home).words
    receipt = student.hand_in(right | {"q2b": "1001"})
    assert "No marks yet" in student.get(f"{student.home}/marks").words

    result = served.grade(withhold=False).students["s001"]
    assert (result.status, result.total, result.attempt) == ("graded", "5", receipt.path.rpartition("/")[2])
    marks = student.get(f"{student.home}/marks").words
    assert "5 of 6 marks" in marks
    assert "Worked solution" in marks
    assert "This quiz is closed" in student.hand_in(right).words
    asked = student.post(f"{student.home}/marks", {"part": "q2b", "reason": "I misread it."})
    assert "Q2b: waiting for a marker" in asked.words
    assert served.marks()["s001"] == ("graded", "5")
    (row,) = rows_of(served.folder / "results/review.csv")
    assert (row["part"], row["answer"], "I misread it." in row["reason"]) == ("q2b", "1001", True)
    (served.folder / "overrides.csv").write_text("student,part,marks,comment\ns001,q2b,0,It stands.\n")
    served.grade()
    assert rows_of(served.folder / "results/review.csv") == []
    assert "has looked at it again" in student.get(f"{student.home}/marks").words
    undo(served.folder)
    assert len(rows_of(served.folder / "results/review.csv")) == 1


def test_nothing_tells_right_from_wrong_while_the_quiz_is_open(course, served):
    served.grade(due=FUTURE)
    student, right = course.student(served.folder), served.texts("s001")
    pages = [student.post(student.home, right | {"do": do}).text for do in ("read", "save", "hand in")]
    pages += [student.get(student.home + end).text for end in ("?checked=1", "/marks")]
    assert not re.search(r"Right|Worked solution|said right|\d of 6 marks", "".join(pages))

    other, key = course.student(served.folder, "s002"), served.key
    everything = "".join(other.get(other.home + end).text for end in ("", "/marks", "/notebook", "/receipt/x"))
    secrets = [key["secret"], "seed of the tests", *(text for text in served.texts("s002").values() if len(text) > 7)]
    assert [each for each in secrets if each in everything] == []


def test_a_notebook_goes_out_and_comes_back(course, served):
    student = course.student(served.folder)
    path = f"{student.home}/notebook"
    assert json.loads(student.get(path).text) == json.loads(served.blank("s001"))
    for content, said in [(served.blank("s001"), "every answer is blank"), (b"%PDF", "not a notebook")]:
        assert said in student.post(path, files={"notebook": ("a.ipynb", content)}).words
    assert "Handed in" in student.post(path, files={"notebook": ("../s002.ipynb", served.notebook("s001"))}).words
    assert served.marks() == {"s001": ("graded", "6"), "s002": ("missing", None), "s003": ("missing", None)}


def test_the_page_and_a_notebook_do_not_blank_each_others_answers(course, served):
    student, right = course.student(served.folder), served.texts("s001")
    student.post(f"{student.home}/notebook", files={"notebook": ("a.ipynb", served.notebook("s001"))})
    assert "which also answers Q2a, Q2b, Q3, Q4" in student.hand_in({"q1": right["q1"]}).words
    assert served.marks()["s001"] == ("graded", "6")
    assert "Your receipt" in student.hand_in(right | {"q4": "1"}).words
    partly = {"notebook": ("a.ipynb", served.notebook("s001", q3="..."))}
    assert "which also answers Q3." in student.post(f"{student.home}/notebook", files=partly).words


def test_no_undo_takes_back_a_hand_in(course, served):
    course.student(served.folder).hand_in(served.texts("s001"))
    with pytest.raises(InputError, match="nothing to undo"):
        undo(served.folder)


def test_a_practice_quiz_says_what_is_right(course):
    week = Week(course.root)
    week.folder = course.root / "practice"
    student = course.student(week.folder)
    assert "✓ Right" in student.post(student.home, week.texts("s001") | {"do": "save"}).words
    student.hand_in(week.texts("s001"))
    assert "1 of 1 marks" in student.get(f"{student.home}/marks").words
    assert grade(week.folder).students["s001"].total == "1"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets a program choose its cores")
def test_the_server_keeps_to_one_core_and_its_workers_may_use_them_all(course, served):
    student = course.student(served.folder)
    assert "Hand in" in student.get(student.home).words
    server, *workers = course.processes
    assert len(server.cpu_affinity()) == 1
    assert any(set(worker.cpu_affinity()) == os.sched_getaffinity(0) for worker in workers)
