"""The records under several writers and under a kill, and what they can tell."""

import os
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest
from msgspec.structs import replace

from grader import InputError, generate, history, undo
from grader.operations.live import LiveQuiz
from grader.store.asking import Changed
from grader.store.database import Database
from grader.store.facts import Decision
from tests.support import ROOT, contents, kmquiz_here, quiz

WRITER = """
import os, sys
from grader.operations.live import LiveQuiz
live, student = LiveQuiz(sys.argv[1]), sys.argv[2]
for number in range(15):
    live.hand_in(student, {"q4": str(number)})
os._exit(9)
"""


def test_a_hand_in_is_marked_at_once_and_by_the_next_run(week):
    live = LiveQuiz(week.folder)
    live.hand_in("s001", week.texts("s001") | {"q1": "[1]"})
    receipt = live.hand_in("s001", week.texts("s001"))
    result = live.view("s001").result
    assert (result.status, result.total, result.attempt) == ("graded", "6", receipt.id)
    assert week.grade().students["s001"] == result


def test_a_decision_fails_if_its_item_changed_unseen(week):
    ours, theirs = LiveQuiz(week.folder), LiveQuiz(week.folder)
    theirs.hand_in("s001", week.texts("s001") | {"q1": "no idea"})
    token, half = ours.view("s001").tokens["q1"], Decision("s001", "q1", "1/2", "Nearly.")
    theirs.decide("one", (half, token))
    with pytest.raises(Changed):
        ours.decide("other", (replace(half, share="0"), token))
    token = ours.view("s001").tokens["q1"]
    theirs.hand_in("s001", week.texts("s001") | {"q1": "still no idea"})
    with pytest.raises(Changed):
        ours.decide("other", (half, token))
    theirs.hand_in("s001", week.texts("s001") | {"q1": "no idea"})
    assert ours.view("s001").result.total == "5"


def test_deleting_a_row_does_not_take_back_a_later_decision(week):
    week.hand_in_all()
    week.override("s001,q1,0")
    week.grade()
    live = LiveQuiz(week.folder)
    live.decide("one", (Decision("s001", "q1", "1/2"), live.view("s001").tokens["q1"]))
    assert week.marks()["s001"] == ("graded", "5")
    week.override()
    assert week.marks()["s001"] == ("graded", "5")


def test_a_row_is_not_about_a_hand_in_that_no_results_have_shown(week):
    week.grade(week.hand_in("s001.ipynb", week.notebook("s001", q1="no idea")))
    LiveQuiz(week.folder).hand_in("s001", week.texts("s001"))
    week.override("s001,q1,0")
    assert week.marks()["s001"] == ("review", "6")


def test_a_live_quiz_follows_the_policy_and_the_key(week):
    live = LiveQuiz(week.folder)
    live.hand_in("s001", week.texts("s001"))
    week.grade(due="2099-01-01")
    assert live.feedback("s001") is None
    week.grade(withhold=False)
    week.edit("marks = 2", "marks = 5")
    view, withheld = live.feedback("s001")
    assert (view.result.total, withheld.solutions) == ("9", ())


def test_processes_and_threads_write_at_once_and_lose_nothing(week):
    env, live = os.environ | {"PYTHONPATH": str(ROOT)}, LiveQuiz(week.folder)
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, week.folder, s], env=env) for s in ("s001", "s002")]
    with ThreadPoolExecutor(3) as threads:
        handed_in = threads.map(lambda number: live.hand_in("s003", {"q4": str(number)}), range(15))
        while any(writer.poll() is None for writer in writers):
            week.grade()
    assert [writer.returncode for writer in writers] == [9, 9] and len({each.id for each in handed_in}) == 15
    assert [len(history(week.folder, student).events) for student in week.key["students"]] == [15] * 3
    assert week.grade().students["s001"].parts["q4"].typed == "14"


class Killed(BaseException):
    pass


@pytest.mark.parametrize("job", ["grade", "force", "undo"])
def test_a_kill_at_any_step_loses_nothing(issue, monkeypatch, job):
    text = quiz('kind = "kpp-sequence"; figure = false; marks = 2')
    week = issue(text)
    week.grade(week.hand_in("s001.ipynb", week.notebook("s001", q1="no idea")), feedback=True)
    week.hand_in("s002.ipynb", week.notebook("s002"))
    week.override("s001,q1,1,kept")
    (week.root / "quiz.toml").write_text(text.replace("marks = 2", "marks = 4").replace("seed of", "other seed of"))

    def force():
        generate(week.root / "quiz.toml", week.folder, force=True)

    def undo_force():
        if week.key["outline"]["q1"]["parts"]["q1"]["marks"] == "4":
            undo(week.folder)

    run = {"grade": lambda: week.grade(feedback=True), "force": force, "undo": undo_force}[job]
    if job == "undo":
        force()
    start, outcomes = shutil.copytree(week.folder, week.root / "start"), []
    for step in count():
        steps = count()

        def dying(original, step=step, steps=steps):
            def call(*arguments, **options):
                if next(steps) == step:
                    raise Killed
                return original(*arguments, **options)

            return call

        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", dying(Path.replace))
            patch.setattr(Database, "check_age", dying(Database.check_age))
            try:
                run()
            except Killed:
                patch.undo()
                run()
        week.grade(feedback=True)
        outcomes.append((contents(week.folder / "results"), week.key["students"]))
        if next(steps) <= step:
            break
        shutil.rmtree(week.folder)
        shutil.copytree(start, week.folder)
    assert step > 8 and all(outcome == outcomes[-1] for outcome in outcomes)


def test_the_records_only_grow(week):
    week.hand_in_all()
    week.grade()
    with closing(sqlite3.connect(week.folder / "records.sqlite", isolation_level=None)) as connection:
        with pytest.raises(sqlite3.IntegrityError):
            connection.execute("DELETE FROM attempts")
        connection.execute("PRAGMA user_version = 99")
    with pytest.raises(InputError, match="newer kmquiz"):
        week.grade()


def test_a_students_history(week):
    week.hand_in_all()
    week.grade(week.hand_in("first/s001.ipynb", week.notebook("s001", q1="no idea")), author="First TA")
    week.override("s001,q1,1,Half", "s002,q1,,Not hers")
    week.grade(week.inbox / "s002.ipynb", author="Second TA")
    week.grade(week.inbox / "s001.ipynb")
    assert "Took back “grade s001.ipynb”" in kmquiz_here("undo", week.folder).stdout
    told = kmquiz_here("history", week.folder, "ant@example.edu").stdout
    order = [
        "First TA",
        "first/s001.ipynb",
        "Second TA",
        "50% of its marks, for the answer “no idea”",
        "(taken back)",
        "5 of 6",
    ]
    places = [told.index(words) for words in order]
    assert places == sorted(places) and "s002.ipynb." not in told and "Not hers" not in told
    with pytest.raises(InputError, match="unknown student"):
        history(week.folder, "nobody")
