"""Interruptions, full disks, rival runs, locales and workers."""

import os
import shutil
import signal
import subprocess
import sys
import time

import pytest

from grader import InputError, generate, grade
from grader.store.folder import locked_for_change
from grader.workers import worker_count
from tests.support import ROOT, Week, contents, kmquiz, kmquiz_here

pytestmark = pytest.mark.skipif(os.name != "posix", reason="signals and resource limits")


def kept(folder):
    return {name: data for name, data in contents(folder).items() if not name.parts[0].startswith(".")}


def generating(week, count):
    return ["generate", week.root / "quiz.toml", "--count", str(count), "--out", week.folder]


LARGE = 60  # students, which is enough for a command to be caught at its work


@pytest.fixture(scope="module")
def large_week(issued, tmp_path_factory):
    """A large class that has handed in, of which one student has been graded."""
    week = Week(tmp_path_factory.mktemp("large"))
    shutil.copy(issued / "quiz.toml", week.root)
    generate(week.root / "quiz.toml", week.folder, count=LARGE)
    week.grade(week.hand_in("s001.ipynb", week.notebook("s001")), feedback=True)
    for notebook in sorted((week.folder / "notebooks").iterdir())[1:]:
        shutil.copy(notebook, week.inbox)
    return week


@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
@pytest.mark.parametrize("job", ["generate", "grade"])
def test_an_interrupted_run_leaves_the_old_files_and_the_next_finishes(week, large_week, job, stop):
    if job == "generate":
        week.grade(week.hand_in("s001.ipynb", week.notebook("s001")), feedback=True)
        command = generating(week, LARGE)
    else:
        week = Week(shutil.copytree(large_week.root, week.root / "large"))
        command = ["grade", week.folder, week.inbox]
    before = kept(week.folder)
    process = subprocess.Popen(
        [sys.executable, "-m", "grader", *command], cwd=ROOT, stderr=subprocess.PIPE, start_new_session=True,
        env=os.environ | {"KMQUIZ_WORKERS": "2"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )  # fmt: skip
    while process.poll() is None and not any(week.folder.glob(".staging-*/*")):
        time.sleep(0.005)
    os.killpg(process.pid, getattr(signal, stop))
    assert b"Traceback" not in process.communicate()[1]
    assert process.returncode != 0 and kept(week.folder) == before
    assert kmquiz_here(*command).returncode == 0
    assert len(list((week.folder / ("notebooks" if job == "generate" else "results/feedback")).iterdir())) == LARGE
    assert not list(week.folder.glob(".staging-*"))


def test_a_full_disk(week):
    import resource

    week.grade(week.hand_in("s001.ipynb", week.notebook("s001")), feedback=True)
    week.hand_in_all()
    before = kept(week.folder)
    for command in (generating(week, 5), ["grade", week.folder, week.inbox]):
        done = kmquiz(*command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000)))
        assert (done.returncode, "Traceback" in done.stderr) == (2, False)
        assert kept(week.folder) == before


def test_a_second_run_is_refused(week):
    with locked_for_change(week.folder):
        done = kmquiz("grade", week.folder)
        with pytest.raises(InputError, match="another kmquiz"):
            generate(week.root / "quiz.toml", week.folder, count=5)
    assert done.returncode == 2 and "another kmquiz" in done.stderr


def test_the_same_bytes_in_any_locale_and_with_any_workers(week):
    plain = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "KMQUIZ_WORKERS": "3", "TZ": "Asia/Tokyo"}
    outcomes = []
    for name, env in (("one", {"LC_ALL": "C.UTF-8", "KMQUIZ_WORKERS": "1"}), ("other", plain)):
        own = Week(week.root / name)
        roster = ["--roster", week.root / "roster.csv"]
        assert kmquiz("generate", week.root / "quiz.toml", *roster, "--out", own.folder, env=env).returncode == 0
        own.hand_in_all()
        own.hand_in("Łucja μ.ipynb", own.notebook("s003", q1="“Łucja μ”"))
        assert kmquiz("grade", own.folder, own.inbox, env=env).returncode == 0
        # The records hold the times of the runs.
        outcomes.append({name: data for name, data in kept(own.folder).items() if name.suffix != ".sqlite"})
    assert outcomes[0] == outcomes[1]


def test_work_that_a_worker_read_is_not_marked_again(week, monkeypatch):
    monkeypatch.setenv("KMQUIZ_WORKERS", "2")
    week.hand_in_all()
    grade(week.folder, week.inbox)
    pages = {page: page.stat().st_ino for page in (week.folder / "results/feedback").iterdir()}
    grade(week.folder)
    assert pages and {page: page.stat().st_ino for page in pages} == pages


def test_only_long_work_is_shared_among_the_cores(monkeypatch):
    monkeypatch.delenv("KMQUIZ_WORKERS")
    monkeypatch.setattr("loky.cpu_count", lambda: 8)
    assert [worker_count(seconds) for seconds in (0.1, 3, 1000)] == [1, 4, 8]


def test_workers_need_no_main_guard(week):
    script = week.root / "script.py"
    script.write_text("import grader\nprint(len(grader.generate('quiz.toml', 'more', count=6).added))")
    env = os.environ | {"KMQUIZ_WORKERS": "2", "PYTHONPATH": str(ROOT)}
    assert subprocess.check_output([sys.executable, script], cwd=week.root, env=env).split() == [b"6"]
