import json
import zlib

import nbformat
import pytest
from msgspec.structs import replace

from grader import InputError, generate, preview
from grader.issuing import revising
from grader.issuing.variants import sheet_of
from grader.store.key import questions_of, read_key
from grader.student.sheet import PACKED, unpacked
from templates.wording import Wording
from tests.support import QUIZ, ROSTER, Week, contents, quiz, rows_of


def again(week, **options):
    return generate(week.root / "quiz.toml", week.folder, week.root / "roster.csv", **options)


def test_notebooks_are_valid_and_say_whose_they_are(week):
    notebook = json.loads(week.blank("s001"))
    nbformat.validate(notebook, version=4, version_minor=5)
    assert len({cell["id"] for cell in notebook["cells"]}) == len(notebook["cells"])
    assert f"`s001` · Variant `{week.key['students']['s001']['variant']}`" in "".join(notebook["cells"][0]["source"])


def test_wording_is_small_and_stays_readable_when_the_class_grows_after_an_upgrade(issue, monkeypatch):
    week = issue(quiz('kind = "lloyd"'), count=2)
    monkeypatch.setattr(
        revising, "sheet_of", lambda source: replace(sheet_of(source), phrases={"q1": zlib.compress(b"new")})
    )
    key = generate(week.root / "quiz.toml", week.folder, count=3).key
    assert read_key(week.folder) == key
    for record in key.students.values():
        question = key.whole(questions_of(record.questions))["q1"]
        assert Wording(question, 2).solution() and len(question.words) < 0.6 * len(question.phrases)


def test_a_graded_notebook_holds_no_secret(week):
    texts = [week.blank(student).decode() for student in ("s001", "s002")]
    assert PACKED.search(texts[0])[0] == PACKED.search(texts[1])[0]
    assert all(
        part.answer is None and not part.mistakes for part in unpacked(PACKED.search(texts[0])[0]).parts.values()
    )
    assert week.key["phrases"] and not unpacked(PACKED.search(texts[0])[0]).phrases
    secrets = ["seed of the tests", week.key["secret"], week.key["fingerprint"], *week.texts("s001").values()]
    assert [secret for secret in secrets if len(secret) > 5 and secret.strip('"') in texts[0]] == []


def test_a_late_student_and_a_new_order_change_nobody_else(week, tmp_path):
    before = contents(week.folder / "notebooks")
    (week.root / "roster.csv").write_text("id\ns004\nS003\ns001\n")
    issue = again(week)
    assert (issue.added, issue.not_in_roster) == (["s004"], ["s002"])
    assert before.items() < contents(week.folder / "notebooks").items()
    afresh = generate(week.root / "quiz.toml", tmp_path / "afresh", week.root / "roster.csv").key.students
    assert afresh["S003"].variant == issue.key.students["s003"].variant


def test_a_lost_notebook_is_written_again(week):
    again(week)
    before = contents(week.folder)
    (week.folder / "notebooks/s002.ipynb").unlink()
    assert again(week).restored == ["notebooks/s002.ipynb"]
    assert contents(week.folder) == before


def test_a_changed_quiz_needs_force(week):
    week.override("s001,q1,1,kept")
    before = contents(week.folder)
    (week.root / "quiz.toml").write_text(QUIZ.replace("marks = 2", "marks = 5"))
    with pytest.raises(InputError, match="--force"):
        again(week)
    assert contents(week.folder) == before
    handed_out = week.notebook("s001")
    assert again(week, force=True).edit == "new marks: q1"
    week.hand_in("s001.ipynb", handed_out)
    assert week.marks()["s001"] == ("graded", "13/2")  # the override was for half of q1


def test_someone_elses_file_is_not_overwritten(week):
    (week.folder / "notebooks/s004.ipynb").write_text("mine")
    (week.root / "roster.csv").write_text(f"{ROSTER}s004,Sample Dog,\n", "utf-8")
    with pytest.raises(InputError, match="not in the key"):
        again(week)


def test_practice_never_rehearses_the_graded_quiz(week, tmp_path):
    (tmp_path / "practice.toml").write_text('mode = "practice"\n' + QUIZ)
    generate(tmp_path / "practice.toml", tmp_path / "practice/week", count=1)
    practice, graded = (each.key["students"]["s001"]["questions"] for each in (Week(tmp_path / "practice"), week))
    assert all(practice[name]["given"] != graded[name]["given"] for name in graded)


def test_versions(issue):
    week = issue(quiz('kind = "centroid"', 'kind = "assign"', head="versions = 3"), count=12)
    assert sorted(path.name for path in (week.folder / "notebooks").iterdir()) == [f"version-{v}.ipynb" for v in "ABC"]
    versions = {row["student"]: row["version"] for row in rows_of(week.folder / "versions.csv")}
    other = next(student for student in versions if versions[student] != versions["s003"])
    week.hand_in("s001.ipynb", week.notebook("s001"))
    week.hand_in("my quiz.ipynb", week.notebook("s002", student_id='"S002"'))
    week.hand_in("s003.ipynb", week.notebook(other))
    assert list(week.marks().values())[:3] == [("graded", "2"), ("graded", "2"), ("review", "0")]


def test_preview_reports_what_can_be_copied(tmp_path):
    (tmp_path / "quiz.toml").write_text(quiz('kind = "optimum"; ask = "count"; n = 5; k = 2', 'kind = "assign"'))
    page = preview(tmp_path / "quiz.toml").read_text("utf-8")
    assert "<strong>100%</strong>" in page and "tie-to-smallest 100%" in page and page.count("Worked solution") == 6
