import json
import os
import subprocess
import sys
from zipfile import ZipFile

import pytest

from grader import InputError, export, generate
from grader.exports import gradescope_run
from grader.store.folder import KEY
from tests.support import QUIZ, quiz, rows_of


def test_the_web_folder(week):
    export(week.folder, "web", week.root / "web", base_url="https://example.edu/w/")
    links = rows_of(week.root / "web/links.csv")
    for row in links:
        path = row["link"].removeprefix("https://example.edu/w/")
        assert (week.root / "web/site" / path).read_bytes() == week.blank(row["student"])
    assert len({row["link"].split("/")[-2] for row in links}) == 3 and links[0]["email"] == "ant@example.edu"
    assert sorted(path.suffix for path in (week.root / "web/site").rglob("*.*")) == [".html"] + [".ipynb"] * 3


def test_nothing_is_exported_among_the_notebooks(week):
    with pytest.raises(InputError, match="students get"):
        export(week.folder, "gradescope", week.folder / "notebooks")


def test_old_links_hold_the_new_notebooks(week):
    export(week.folder, "web", week.root / "web")
    links = {row["student"]: week.root / "web/site" / row["link"] for row in rows_of(week.root / "web/links.csv")}
    (week.root / "quiz.toml").write_text(QUIZ.replace("seed of the tests", "another"))
    generate(week.root / "quiz.toml", week.root / "new", count=2)
    export(week.root / "new", "web", week.root / "web")
    served = {path: path.read_bytes() for path in (week.root / "web/site").rglob("*.ipynb")}
    assert served == {links[s]: (week.root / f"new/notebooks/{s}.ipynb").read_bytes() for s in ("s001", "s002")}


@pytest.fixture
def autograde(week):
    """The unzipped grader on Gradescope's layout. CI also runs setup.sh; here this Python stands in for its own."""
    if os.name != "posix":
        pytest.skip("the scripts are for Linux")
    root = week.root / "autograder"
    export(week.folder, "gradescope", week.root / "grader.zip")
    archive = ZipFile(week.root / "grader.zip")
    archive.extractall(root / "source")
    assert all(archive.getinfo(name).external_attr >> 16 & 0o100 for name in ("setup.sh", "run_autograder"))
    (root / "source/venv/bin").mkdir(parents=True)
    (root / "source/venv/bin/python").write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
    (root / "source/venv/bin/python").chmod(0o755)
    (root / "submission").mkdir()

    def run(content, *users, **others):
        for name, notebook in {"quiz": content, **others}.items():
            (root / f"submission/{name}.ipynb").write_bytes(notebook)
        (root / "submission_metadata.json").write_text(json.dumps({"users": users}))
        subprocess.run(
            ["bash", root / "source/run_autograder"], env=os.environ | {"AUTOGRADER_ROOT": str(root)}, check=True
        )
        report = json.loads((root / "results/results.json").read_text())
        [visible, *_] = [test for test in report["tests"] if test["visibility"] == "visible"]
        assert report["visibility"] == "after_published" and "score" not in visible
        return report["score"], visible

    return run


def test_gradescope_shows_what_was_found_and_hides_the_marks(week, autograde):
    user = {"email": "ANT@example.edu", "sid": None}
    right, wrong = (autograde(week.notebook("s001", **answers), user) for answers in ({}, {"q4": "7"}))
    assert (right[0], wrong[0]) == (6, 5)
    assert right[1]["name"] == wrong[1]["name"] == "5 of 5 answers found" and wrong[1]["status"] == "passed"
    assert autograde(week.blank("s001"), user)[1]["name"] == "0 of 5 answers found"


def test_gradescope_takes_the_sender_from_its_metadata(week, autograde):
    score, visible = autograde(week.notebook("s001"), {"email": "x@example.edu", "sid": "s002"})
    assert score == 0 and "is s001's" in visible["output"]
    assert "not in this quiz's roster" in autograde(week.notebook("s001"), {"email": "x@example.edu"})[1]["output"]
    damaged = autograde(b"{", {"sid": "s002"})[1]
    assert "cut off" in damaged["output"] and "needs review" in damaged["name"]
    assert autograde(week.notebook("s003"))[0] == 6


def test_each_member_of_a_group_is_marked_on_their_own(week, autograde):
    users = {"sid": "s001"}, {"sid": "s002"}
    score, visible = autograde(week.notebook("s001"), *users, second=week.notebook("s002", q4="7"))
    assert score == 5.5 and "s001, s002" in visible["output"]


def test_what_gradescope_shows_at_once_does_not_depend_on_the_key(issue):
    week = issue(quiz('kind = "formula"; type = "word"; text = "Which penalty?"; answer = "lasso"'), 1)
    export(week.folder, "gradescope", week.root / "grader.zip")
    ZipFile(week.root / "grader.zip").extract(KEY, week.root / "source")
    (week.root / "submission").mkdir()
    (week.root / "submission_metadata.json").write_text("{}")
    for word, score in (("lasso", 1), ("ridge", 0)):
        (week.root / "submission/quiz.ipynb").write_bytes(week.notebook("s001", q1=f'"{word}"'))
        results = gradescope_run.report(week.root)
        assert (results["score"], results["tests"][0]["status"]) == (score, "passed")
