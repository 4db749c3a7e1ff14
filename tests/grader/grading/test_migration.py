"""A folder of format 1 keeps its decisions, policy and marks."""

import json
import shutil

import pytest

from grader import InputError, generate, undo
from tests.support import ROOT, Week, contents, zipped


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
