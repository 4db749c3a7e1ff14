"""Changes to a quiz that is out already: an edit, and one command."""

import json
import re

import pytest

from grader import generate, undo
from grader.summaries import issue_summary
from tests.support import QUIZ, ROOT, contents, quiz

STATEMENTS = (
    'kind = "concept"; given.statements = [{ text = "A centroid is always a data point", true = true }, '
    '{ text = "The objective never rises", true = true }]'
)
OTHER_DATA = ("seed of the tests", "another seed")


def corrected(week, old, new):
    path = week.root / "quiz.toml"
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    return generate(path, week.folder, force=True)


@pytest.mark.parametrize("graded_between", [True, False])
def test_an_override_follows_a_reweighting(week, graded_between):
    week.grade(week.hand_in("s001.ipynb", week.notebook("s001", q1="no idea")))
    week.override("s001,q1,2")
    if graded_between:
        week.grade()
    issue = corrected(week, "marks = 2", "marks = 8")
    assert not graded_between or "s001: 6 → 12" in issue_summary(issue)
    assert week.marks()["s001"] == ("graded", "12")
    assert issue.key.students["s001"].name == "Sample Ånt"


def test_a_dropped_part_needs_no_decision_and_keeps_any_that_it_had(week):
    for student in ("s001", "s002"):
        week.hand_in(f"{student}.ipynb", week.notebook(student, q1="no idea"))
    week.override("s001,q1,0.5")
    week.grade()
    corrected(week, "marks = 2", "marks = 0")
    assert list(week.marks().values())[:2] == [("graded", "4")] * 2
    corrected(week, "marks = 0", "marks = 2")
    assert list(week.marks().values())[:2] == [("graded", "9/2"), ("review", "4")]


def test_a_row_may_outlive_its_question(week):
    week.hand_in_all()
    week.override("s001,q4,0.5")
    week.grade()
    corrected(week, '[[question]]\nkind = "kpp-next"', "")
    assert set(week.marks().values()) == {("graded", "5")}


def test_deleting_a_question_renames_the_later_ones_and_a_person_must_look(week):
    week.hand_in_all()
    week.grade()
    corrected(week, '[[question]]\nkind = "bisector"', "")
    assert "marks = 0" in week.review[0]["reason"] and len(week.review) == 3


def test_a_statements_typo_and_truth_are_corrected_for_work_that_is_in(issue):
    week = issue(quiz(STATEMENTS))
    week.grade(week.hand_in("s001.ipynb", week.notebook("s001", q1="{2}")))
    late = week.notebook("s002", q1="{2}")
    assert corrected(week, 'data point"', 'data point."').regraded.changed == {}
    assert corrected(week, 'point.", true = true', 'point.", true = false').regraded.changed == {"s001": ("0", "1")}
    assert list(week.marks(week.hand_in("s002.ipynb", late)).values())[:2] == [("graded", "1")] * 2


def test_another_statement_is_other_data(issue):
    week = issue(quiz(STATEMENTS))
    week.grade(week.hand_in("s001.ipynb", week.notebook("s001")))
    replaced = corrected(week, 'A centroid is always a data point", true = true', 'Cells are bounded", true = false')
    assert (replaced.regraded.changed, len(replaced.new_data)) == ({}, 3)


def test_a_key_that_is_corrected_by_other_means_is_noticed(week):
    week.grade(week.hand_in("s001.ipynb", week.notebook("s001", q4="0.999")))
    key = week.key
    key["students"]["s001"]["questions"]["q4"]["parts"]["q4"]["answer"] = "999/1000"
    (week.folder / "key.json").write_text(json.dumps(key, indent=1))
    assert week.grade().changed == {"s001": ("5", "6")}


def test_work_on_replaced_data_is_marked_against_its_own_key(week):
    week.hand_in("s001.ipynb", week.notebook("s001", q4="7"))
    week.override("s001,checked")
    week.grade(week.inbox, week.table(s002=week.texts("s002")))
    late = week.notebook("s003")
    assert corrected(week, *OTHER_DATA).regraded.changed == {}
    corrected(week, "marks = 2", "marks = 3")
    week.hand_in("s003.ipynb", late)
    assert list(week.marks(feedback=True).values()) == [("graded", "6"), ("graded", "7"), ("graded", "7")]
    assert week.marks(week.hand_in("new/s003.ipynb", week.notebook("s003", q4="7")))["s003"] == ("graded", "6")


def test_a_row_that_fits_only_the_replaced_data_is_no_silent_zero(week):
    old = week.texts("s001")
    corrected(week, *OTHER_DATA)
    marks = week.marks(week.table(s001=old, s002=week.texts("s002")))
    assert (marks["s001"][0], marks["s002"]) == ("review", ("graded", "6"))


def test_a_missing_old_key_is_no_silent_zero(week):
    week.grade(week.hand_in("s001.ipynb", week.notebook("s001")), week.table(s002=week.texts("s002")))
    corrected(week, *OTHER_DATA).replaced_key.unlink()
    assert [status for status, _ in week.marks().values()] == ["review", "review", "missing"]


def test_undo_puts_back_the_key_and_the_notebooks(week):
    week.hand_in_all()
    week.grade(feedback=True)
    before = {name: contents(week.folder / name) for name in ("notebooks", "results")}, week.key
    corrected(week, QUIZ, QUIZ.replace(*OTHER_DATA).replace("marks = 2", "marks = 3"))
    meanwhile = week.notebook("s001", q4="7")
    undo(week.folder)
    assert ({name: contents(week.folder / name) for name in before[0]}, week.key) == before
    assert week.marks(week.hand_in("new/s001.ipynb", meanwhile))["s001"] == ("graded", "5")


def test_no_practice_version_stays_among_graded_notebooks(issue):
    week = issue(quiz('kind = "centroid"', head='mode = "practice"\nversions = 3'), count=1)
    corrected(week, 'mode = "practice"\nversions = 3', "versions = 2")
    assert sorted(path.stem for path in (week.folder / "notebooks").iterdir()) == ["version-A", "version-B"]


def test_force_drops_nobody_who_has_handed_in(week):
    week.grade(week.hand_in("s003.ipynb", week.notebook("s003")))
    issue = generate(week.root / "quiz.toml", week.folder, count=1, force=True)
    assert (list(issue.key.students), issue.regraded.students["s003"].total) == (["s001", "s003"], "6")


def test_a_corrected_formula_regrades_work_that_is_in(issue):
    week = issue(quiz('kind = "formula"; text = "Double {{ a }}."; vary = { a = "3..90" }; answer = "3*a"'), count=1)
    doubled = 2 * int(week.key["students"]["s001"]["questions"]["q1"]["given"]["a"])
    week.grade(week.hand_in("s001.ipynb", week.notebook("s001", q1=str(doubled))))
    assert corrected(week, "3*a", "2*a").regraded.changed == {"s001": ("0", "1")}


def test_an_override_that_a_corrected_key_overtakes_is_looked_at_again(issue):
    week = issue(quiz(STATEMENTS))
    week.hand_in("s001.ipynb", week.notebook("s001", q1="{2}"))
    week.override("s001,q1,0.5")
    assert week.marks()["s001"] == ("graded", "1/2")
    corrected(week, 'point", true = true', 'point", true = false')
    assert week.marks()["s001"] == ("review", "1/2")


def test_a_checked_notebook_of_another_variant_keeps_the_key_of_its_day(week):
    code = week.key["students"]["s001"]["variant"].encode()
    week.hand_in("s001.ipynb", week.notebook("s001").replace(code, b"ABCD-EFGH"))
    week.override("s001,checked")
    week.grade()
    corrected(week, *OTHER_DATA)
    assert week.marks()["s001"] == ("graded", "6")


def test_a_corrected_own_kind_regrades_work_that_is_in(issue, tmp_path):
    files = dict(re.findall(r"(?s)```(python|jinja)\n(.*?)```", (ROOT / "docs/own-kinds.md").read_text("utf-8"))[::-1])
    (tmp_path / "regression.md.j2").write_text(files["jinja"], "utf-8")
    (tmp_path / "regression.py").write_text(files["python"].replace('10 * work["xy"]', '100 * work["xy"]'), "utf-8")
    week = issue(quiz('kind = "regression"; ask = "prediction"'), count=1)
    week.grade(week.hand_in("s001.ipynb", week.notebook("s001", q1=f"({week.texts('s001')['q1']})/10")))
    (tmp_path / "regression.py").write_text(files["python"], "utf-8")
    assert generate(tmp_path / "quiz.toml", week.folder, force=True).regraded.changed == {"s001": ("0", "1")}
