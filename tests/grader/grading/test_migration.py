"""A folder of an earlier format keeps its marks, decisions, policy, history and links."""

import json
import shutil
import sqlite3
from contextlib import closing
from urllib.parse import urlsplit

import pytest

from grader import InputError, generate, history, undo
from grader.operations.live import LiveQuiz
from tests.courses import served_here
from tests.serving import Client, links_of
from tests.support import ROOT, Week, contents, rows_of, zipped


@pytest.fixture
def old(tmp_path):
    return Week(shutil.copytree(ROOT / "tests/stored/format-1", tmp_path / "stored"))


def edit(week, change):
    path = week.folder / "results/results.json"
    results = json.loads(path.read_bytes())
    change(results)
    path.write_text(json.dumps(results))


def test_its_policy_and_decisions_outlive_its_results(old):
    policy = {"withhold": True, "due": "2020-01-01T00:00:00", "late_penalty": "1/2"}
    edit(old, lambda results: results.update(policy=policy, late_students=["s001"]))
    issued = contents(old.folder / "notebooks"), old.key
    assert old.grade().changed == {"s001": ("13", "13/2")}
    shutil.rmtree(old.folder / "results")
    grading = old.grade()
    assert [result.total for result in grading.students.values()] == ["13/2", "10", None, None]
    assert grading.results.policy.withhold and (contents(old.folder / "notebooks"), old.key) == issued
    with pytest.raises(InputError, match="nothing to undo"):
        undo(old.folder)


def test_an_override_that_was_for_another_answer_stays_so(old):
    edit(old, lambda results: results["students"]["s002"]["parts"]["q7"]["override"].update(answer="earlier"))
    assert old.grade().students["s002"].status == "review" and "earlier" in old.review[0]["reason"]


def test_its_download_is_known_again(old):
    files = {path.name: path.read_bytes() for path in (old.root / "submissions").iterdir()}
    old.grade(old.hand_in("mail/s001.ipynb", old.notebook("s001", q5="1")))
    grading = old.grade(zipped(old.root / "again.zip", files))
    assert (grading.changed, grading.students["s001"].total, grading.students["s002"].status) == ({}, "12", "graded")


def test_its_override_follows_a_reweighting(old):
    path = old.root / "quiz.toml"
    path.write_text(path.read_text().replace('kind = "bisector",', 'kind = "bisector", marks = 4,'))
    assert generate(path, old.folder, force=True).regraded.changed == {"s001": ("13", "16"), "s002": ("10", "23/2")}


@pytest.fixture
def served(tmp_path):
    """A folder of format 2 that was served, corrected three times, and has an undone correction and a make-up."""
    return Week(shutil.copytree(ROOT / "tests/stored/format-2-served", tmp_path / "stored"))


def test_a_corrected_folder_of_format_2_has_the_same_marks_and_history(served):
    grades, issued = rows_of(served.folder / "results/grades.csv"), contents(served.folder / "notebooks")
    shutil.rmtree(served.folder / "results")
    served.grade()
    assert (rows_of(served.folder / "results/grades.csv"), contents(served.folder / "notebooks")) == (grades, issued)
    assert "Please look." in served.review[0]["reason"]
    told = [(event.change, event.author, event.undone) for event in history(served.folder, "s003").events]
    assert {(6, "s003", False), (13, "Sample TA", True), (23, "Sample Tess", False)} < set(told)


def test_its_links_and_saved_answers_still_work(served, monkeypatch):
    with closing(sqlite3.connect(served.folder / "web.sqlite")) as old:
        ((staff,),) = old.execute("SELECT token FROM links WHERE student = ''")
    links = {student: urlsplit(link).path for student, link in links_of(served.folder).items()}
    with served_here(monkeypatch, served.folder) as port:
        assert f'value="{served.texts("s005")["q1"]}"' in Client(port).get(links["s005"]).text
        assert "Who is marking?" in Client(port).get(f"/link/{staff}").words
    assert {student: urlsplit(link).path for student, link in links_of(served.folder).items()} == links
    assert LiveQuiz(served.folder).draft("s005").is_pending


def test_a_later_correction_reaches_its_work_on_replaced_data_and_can_be_undone(served):
    served.grade()
    changed = served.edit("a + b", "a * b").regraded.changed
    assert changed == {"s001": ("3", "2"), "s002": ("2", "1"), "s004": ("4", "3")}
    assert undo(served.folder).moved == {student: totals[::-1] for student, totals in changed.items()}


def test_an_upgrade_that_fails_leaves_the_folder_as_it_was(served):
    (served.folder / "key-3.json").write_text("{")
    before = contents(served.folder)
    with pytest.raises(InputError, match=r"key-3\.json is damaged"):
        served.grade()
    assert contents(served.folder) == before


def test_an_old_database_that_is_put_back_after_the_upgrade_is_refused(served):
    served.grade()
    shutil.copy(served.folder / "records-format-2.sqlite", served.folder / "records.sqlite")
    with pytest.raises(InputError, match="is older than"):
        served.grade()


def test_marks_for_everyone_from_before_the_first_edit_are_kept(served):
    with closing(sqlite3.connect(served.folder / "records.sqlite")) as old, old:
        decision = {"type": "decision", "student": "*", "part": "q1", "share": "1/4"}
        old.execute("INSERT INTO facts (change, fact) SELECT min(change), ? FROM facts", [json.dumps(decision)])
    assert served.grade().students["s004"].parts["q1"].marks == "1/4"


@pytest.mark.parametrize("has_records", [False, True])
def test_a_folder_that_is_started_afresh_keeps_its_make_up(served, has_records):
    made_up = next(student for student, record in served.key["students"].items() if record.get("sitting"))
    (served.folder / "overrides.csv").unlink()
    if has_records:  # those that format 2 began afresh know of no make-up
        with closing(sqlite3.connect(served.folder / "records.sqlite")) as old, old:
            for (trigger,) in old.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'").fetchall():
                old.execute(f"DROP TRIGGER {trigger}")
            old.execute("DELETE FROM facts WHERE json_extract(CAST(fact AS TEXT), '$.type') = 'madeup'")
    else:
        (served.folder / "records.sqlite").unlink()
    shutil.rmtree(served.folder / "results")
    result = served.grade(served.hand_in("again.ipynb", served.notebook(made_up))).students[made_up]
    assert result.parts["q1"].verdict == "right" and not result.review
