"""The benchmark: python tests/benchmarks [--large] [--everything]"""

import argparse
import json
import os
import platform
import sys
import time
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory, gettempdir

import peers
from classes import KMQUIZ, QUIZ, Class
from timing import timed, typical


def against_peers(home: Path, scratch: Path) -> Class:
    marking, feedback = peers.nbgrader(home, scratch / "nbgrader")
    otter = peers.otter_help(home)
    ours = Class(scratch / "thousand", 1000)
    notebook = ours.handed_in / "s001.ipynb"
    rows = [
        ("grade --no-feedback", typical(lambda: ours.grade("--no-feedback"), 3) / 1000, marking, 500),
        ("grade", typical(ours.grade, 3) / 1000, marking + feedback, 150),
        ("generate", ours.generate / 1000, marking, 60),
        ("--help", typical(lambda: timed(KMQUIZ, "--help"), 9), otter, 8),
        ("check", typical(lambda: timed(KMQUIZ, "check", notebook), 9), otter, 2),
    ]
    print(f"{'':22}{'wall ms':>9}{'CPU ms':>9}{'peer wall':>11}{'peer CPU':>10}{'wall ×':>8}{'CPU ×':>7}{'goal':>6}")
    for name, own, peer, goal in rows:
        print(
            f"{name:22}{own.wall * 1e3:9.2f}{own.cpu * 1e3:9.2f}{peer.wall * 1e3:11.0f}{peer.cpu * 1e3:10.0f}"
            f"{peer.wall / own.wall:8.1f}{peer.cpu / own.cpu:7.1f}{goal:6}"
        )
    return ours


def large(scratch: Path):
    for size in (2000, 20_000):
        group = Class(scratch / str(size), size, memory=True)
        jobs = {"generate": group.generate, "grade --no-feedback": group.grade("--no-feedback"), "grade": group.grade()}
        for name, timing in jobs.items():
            print(f"{size:6} students, {name:20}{timing.wall / size * 1e3:7.2f} ms each{timing.megabytes:7.0f} MB")
        late = group.late_file()
        print(f"{size:6} students, {'one late file':20}{late.wall:7.2f} s{late.megabytes:13.0f} MB")


def _in_process(name, job, runs=50):
    job(-1)
    start = time.perf_counter()
    for run in range(runs):
        job(run)
    print(f"{name:44}{(time.perf_counter() - start) / runs * 1e3:8.2f} ms")


def everything(ours: Class, scratch: Path):
    import grader
    from problems.topics import KINDS

    random = Random(0)
    points = [[round(random.gauss(0, 10), 1) for _ in "xy"] for _ in range(200)]
    (scratch / "200.json").write_text(json.dumps({"points": points, "centroids": points[:5]}))
    commands = {
        "demo": ["demo", scratch / "demo"],
        "generate, 5 students": ["generate", QUIZ, "--count", 5, "--out", scratch / "five"],
        "grade, 1 student": ["grade", scratch / "five", ours.handed_in / "s001.ipynb"],
        "preview": ["preview", QUIZ, "--out", scratch / "preview.html"],
        "solve lloyd, 200 points": ["solve", "lloyd", "--given", scratch / "200.json"],
        "solve lloyd, 200 points, --html": ["solve", "lloyd", "--given", scratch / "200.json", "--html", scratch / "s"],
        **{
            f"export --to {form}, 1,000 students": ["export", ours.week, "--to", form, "--out", scratch / form]
            for form in ("moodle", "canvas", "gradescope", "print", "web")
        },
    }
    for name, command in commands.items():
        print(f"{name:44}{timed(KMQUIZ, *command).wall:8.2f} s")
    _in_process("mark_answer", lambda run: grader.mark_answer("vector", "(3/2, 7/3)", f"(1.5, {run}/3)"))
    _in_process("check", lambda run: grader.check(ours.handed_in / f"s{run + 2:03}.ipynb"))
    for kind in KINDS:
        for level in ("easy", "medium", "hard"):

            def shown(run, kind=kind, level=level):
                return grader.new_question(kind, seed=run, difficulty=level)._repr_markdown_()

            _in_process(f"new_question {kind}, {level}", shown)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--large", action="store_true", help="also 2,000 and 20,000 students (10 minutes, 7 GB of disk)")
parser.add_argument("--everything", action="store_true", help="also every other command and kind")
parser.add_argument("--peers", type=Path, default=Path(gettempdir(), "kmquiz-peers"), help="where they are installed")
options = parser.parse_args()
print(f"Python {platform.python_version()}, {os.cpu_count()} cores, {sys.platform}")
with TemporaryDirectory() as temporary:
    thousand = against_peers(options.peers, Path(temporary))
    if options.everything:
        everything(thousand, Path(temporary))
    if options.large:
        large(Path(temporary))
