"""Interruptions, full disks, rival runs, locales and workers."""

import os
import signal
import subprocess
import sys
import time

import pytest

from grader import InputError, generate
from grader.store.folder import changing
from tests.support import ROOT, Week, contents, kmquiz

pytestmark = pytest.mark.skipif(os.name != "posix", reason="signals and resource limits")


def kept(folder):
    return {name: data for name, data in contents(folder).items() if not name.parts[0].startswith(".")}


def generating(week, count):
    return ["generate", week.root / "quiz.toml", "--count", str(count), "--out", week.folder]


@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
@pytest.mark.parametrize("job", ["generate", "grade"])
def test_an_interrupted_run_leaves_the_old_files_and_the_next_finishes(week, job, stop):
    week.grade(week.hand_in("s001.ipynb", week.notebook("s001")), feedback=True)
    command = generating(week, 120)
    if job == "grade":
        generate(week.root / "quiz.toml", week.folder, count=120)
        for number in range(2, 121):
            week.hand_in(f"s{number:03}.ipynb", week.blank(f"s{number:03}"))
        command = ["grade", week.folder, week.inbox]
    before = kept(week.folder)
    process = subprocess.Popen(
        [sys.executable, "-m", "grader", *command], cwd=ROOT, stderr=subprocess.PIPE, start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )  # fmt: skip
    while process.poll() is None and not any(week.folder.glob(".staging-*/*")):
        time.sleep(0.005)
    os.killpg(process.pid, getattr(signal, stop))
    assert b"Traceback" not in process.communicate()[1]
    assert process.returncode != 0 and kept(week.folder) == before
    assert kmquiz(*command).returncode == 0
    assert len(list((week.folder / ("notebooks" if job == "generate" else "results/feedback")).iterdir())) == 120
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
    with changing(week.folder):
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


def test_workers_need_no_main_guard(week):
    script = week.root / "script.py"
    script.write_text("import grader\nprint(len(grader.generate('quiz.toml', 'more', count=6).added))")
    env = os.environ | {"KMQUIZ_WORKERS": "2", "PYTHONPATH": str(ROOT)}
    assert subprocess.check_output([sys.executable, script], cwd=week.root, env=env).split() == [b"6"]
