import gc
import os
import shutil
import sqlite3
from contextlib import suppress

import pytest
from hypothesis import settings

from grader import generate
from grader.workers import SELDOM
from tests.support import QUIZ, ROSTER, Week

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")

# The tests themselves fill the cores, so more threads and workers would only add their start-up.
# A test of workers asks for them.
os.environ.update(KMQUIZ_WORKERS="1", OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each process that a test starts would compile kmquiz again
gc.set_threshold(SELDOM)  # as the command does


def pytest_collection_finish():
    gc.freeze()  # the libraries and the tests stay to the end, so no collection need look through them


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """CI installs everything, so there a skip would hide a test. Only outside cases may be absent."""
    report = yield
    if report.skipped and os.environ.get("KMQUIZ_NO_SKIPS") and "outside" not in item.name:
        report.outcome, report.longrepr = "failed", f"skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session", autouse=True)
def no_waiting_for_the_disk():
    """Tests commit thousands of times, and none of them cuts the power. Commands that they start still wait."""
    connect = sqlite3.connect

    def without_syncing(*arguments, **options):
        connection = connect(*arguments, **options)
        with suppress(sqlite3.DatabaseError):
            connection.execute("PRAGMA synchronous = OFF")
        return connection

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sqlite3, "connect", without_syncing)
        yield


@pytest.fixture(scope="session")
def issued(tmp_path_factory):
    folder = tmp_path_factory.mktemp("issued")
    (folder / "quiz.toml").write_text(QUIZ)
    (folder / "roster.csv").write_text(ROSTER, "utf-8")
    generate(folder / "quiz.toml", folder / "week", folder / "roster.csv")
    return folder


@pytest.fixture
def week(issued, tmp_path):
    """QUIZ, issued to ROSTER, in a folder of the test's own."""
    shutil.copytree(issued, tmp_path, dirs_exist_ok=True)
    return Week(tmp_path)


@pytest.fixture
def issue(tmp_path):
    def issue_quiz(text, count=3):
        (tmp_path / "quiz.toml").write_text(text, "utf-8")
        generate(tmp_path / "quiz.toml", tmp_path / "week", count=count)
        return Week(tmp_path)

    return issue_quiz
