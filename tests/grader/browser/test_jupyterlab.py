"""A student in a real JupyterLab."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from tests.support import QUIZ


@contextmanager
def jupyterlab(folder, home):
    pytest.importorskip("jupyterlab")
    names = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    settings = home / "lab/user-settings/@jupyterlab"
    for name, values in {
        "notebook-extension/tracker": {"windowingMode": "none"},
        "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    }.items():
        (settings / name).parent.mkdir(parents=True)
        (settings / f"{name}.jupyterlab-settings").write_text(json.dumps(values))
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--LabApp.extension_manager=readonly"]
    server = subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *options, f"--ServerApp.root_dir={folder}"],
        env=os.environ | dict.fromkeys(names, str(home)),
    )
    try:
        while not list(home.glob("jpserver-*-open.html")):
            assert server.poll() is None
            time.sleep(0.1)
        running = json.loads(next(home.glob("jpserver-*.json")).read_text())
        yield lambda name: f"{running['url']}lab/tree/{name}?token={running['token']}"
    finally:
        server.terminate()
        server.wait()


def run_cell(page, text, typed=None):
    editor = page.locator(".jp-CodeCell .cm-content", has_text=text).first
    editor.click()
    if typed:
        page.keyboard.press("Control+a")
        page.keyboard.insert_text(typed)
    page.keyboard.press("Shift+Enter")


def test_a_student_reads_answers_checks_saves_and_gets_the_mark(issue, page, tmp_path):
    week = issue(f'mode = "practice"\n{QUIZ}', count=1)
    path, answer = week.hand_in("s001.ipynb", week.blank("s001")), week.texts("s001")["q1"]
    with jupyterlab(week.inbox, tmp_path / "home") as address:
        page.goto(address("s001.ipynb"))
        page.locator(".jp-MarkdownCell mjx-container").first.wait_for()
        assert page.locator(".jp-MarkdownCell img").first.evaluate("image => image.naturalWidth") > 200
        assert not page.locator("details table").first.is_visible() and page.locator("mjx-merror").count() == 0
        page.get_by_text("| Idle").wait_for()
        page.locator(".jp-CodeCell .jp-InputPrompt, .jp-InputPlaceholder").first.click()
        page.locator(".jp-Notebook").press("Shift+Enter")
        run_cell(page, "q1 = ...", f"q1 = {answer}")
        run_cell(page, 'quiz.check("q1")')
        page.locator(".jp-OutputArea", has_text="✓ Right").locator("mjx-container").wait_for()
        page.locator(".jp-OutputArea", has_text="The checks are on").wait_for()
        # The check finds the file, and puts the unsaved run in the place of its cell.
        run_cell(page, "quiz.check()")
        page.locator(".jp-OutputArea", has_text="1 of 5 answers found").wait_for()
        assert page.locator(".jp-OutputArea", has_text="⚠").count() == 0
        page.keyboard.press("Control+s")
        deadline = time.monotonic() + 60
        while "✓ Right" not in path.read_text("utf-8") and time.monotonic() < deadline:
            time.sleep(0.1)
    assert week.marks()["s001"] == ("graded", "2")
