"""How work is cut into batches, and how commands and their workers end."""

import os
import subprocess
import sys

import pytest

from grader.workers import streamed_in_batches
from tests.support import ROOT


@pytest.mark.parametrize(("items", "count"), [(0, 0), (1, 1), (130, 130), (130, 7), (7, 130)])
def test_each_item_has_its_result_in_order_even_if_the_count_is_wrong(monkeypatch, items, count):
    monkeypatch.setenv("KMQUIZ_WORKERS", "1")
    results = streamed_in_batches(lambda batch: [-item for item in batch], range(items), count, 0.001, "Negating")
    assert list(results) == [-item for item in range(items)]


@pytest.mark.skipif(sys.platform != "linux", reason="only there are workers copies of the command")
def test_copied_workers_end_when_their_command_alone_is_killed():
    script = (
        "import os, signal, multiprocessing, grader.workers\n"
        "with grader.workers.workers_started(10, 'json'):\n"
        "    print(len(multiprocessing.active_children()), flush=True)\n"
        "    os.kill(os.getpid(), signal.SIGKILL)"
    )
    env = os.environ | {"KMQUIZ_WORKERS": "3"}
    # The workers hold the command's output open, so this returns only when they have ended too.
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, env=env, capture_output=True, timeout=60)
    assert done.stdout.split() == [b"2"]
