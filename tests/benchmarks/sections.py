"""What the benchmark prints. Each time is of a whole command, start-up included, unless it says otherwise."""

import json
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import count
from pathlib import Path
from random import Random

import coding
import peers
import programs
import waiting
from classes import QUIZ, Class
from programs import RELEASE, ROOT, Program
from timing import in_turns, typical

import grader
from grader.issuing.starter import starter_quiz
from problems.topics import DEFAULT_WEEK, KINDS, TOPICS


@dataclass
class Run:
    """What the sections share. Each thing is made when one first needs it."""

    peers: Path
    scratch: Path
    students: int

    @cached_property
    def now(self) -> Program:
        program = programs.this_tree(self.scratch / "installed")
        self.megabytes = program.megabytes()  # before any extra is added
        program("generate", QUIZ, "--count", 1, "--out", self.scratch / "warm")  # templates are compiled once
        return program

    @cached_property
    def then(self) -> Program:
        program = programs.release(self.peers)
        program("generate", QUIZ, "--count", 1, "--out", self.scratch / "warm-then")
        return program

    @cached_property
    def group(self) -> Class:
        return Class(self.now, self.scratch / "class", self.students)


def _row(name, *cells):
    print(f"{name:38}" + "".join(f"{cell:>15}" for cell in cells))


def speed(run: Run):
    """milliseconds a student, as wall / CPU. The goal is twice the first release's speed."""
    marking, feedback = peers.nbgrader(run.peers, run.scratch / "nbgrader", min(run.students // 5, 20))
    groups = [run.group, Class(run.then, run.scratch / "class-then", run.students)]
    rows = [
        ("grade --no-feedback", in_turns([partial(group.grade, "--no-feedback") for group in groups], 3), marking),
        ("grade", in_turns([group.grade for group in groups], 3), marking + feedback),
        ("generate", [group.generate for group in groups], marking),
    ]
    _row(f"{run.students:,} students", "now", RELEASE, "nbgrader", f"× {RELEASE}", "× nbgrader")
    for name, timings, peer in rows:
        now, then = (timing / run.students for timing in timings)
        own = (f"{timing.wall * 1e3:.1f} / {timing.cpu * 1e3:.1f}" for timing in (now, then))
        ratios = then.ratio_to(now, 2), peer.ratio_to(now, 0)
        _row(name, *own, f"{peer.wall * 1e3:.0f} / {peer.cpu * 1e3:.0f}", *ratios)


def start(run: Run):
    """seconds for a small job. The goals are a quarter of `otter --help` for grade, and half of it for generate."""
    otter, numbers = peers.otter_help(run.peers), count()
    alone = [Class(program, run.scratch / f"alone-{next(numbers)}", 1) for program in (run.now, run.then)]
    jobs = {
        "grade, 1 student": lambda one: one.grade(),
        "generate, 5 students": lambda one: one.kmquiz(
            "generate", QUIZ, "--count", 5, "--out", run.scratch / f"five-{next(numbers)}"
        ),
        "check": lambda one: one.kmquiz("check", one.handed_in / "s001.ipynb"),
        "--help": lambda one: one.kmquiz("--help"),
    }
    _row(f"otter --help takes {otter.wall:.2f}", "now", RELEASE, "of otter's")
    for name, job in jobs.items():
        now, then = in_turns([partial(job, one) for one in alone], 5)
        _row(name, f"{now.wall:.2f}", f"{then.wall:.2f}", f"{now.wall / otter.wall:.2f}")


def paper(run: Run):
    """a finished PDF. The goal is under 20 s for 1,000 students."""
    out = run.scratch / "paper"
    timing = run.now.add(f"{ROOT}[print]")("export", run.group.week, "--to", "print", "--out", out)
    size = (out / "quiz.pdf").stat().st_size / 1e6
    _row(f"--to print, {run.students:,} students", f"{timing.wall:.1f} s", f"{size:.0f} MB")


def size(run: Run):
    """MB installed, apart from pip, setuptools, NumPy, SymPy, mpmath and the extras. The goal is under 45."""
    assert run.now
    _row("", "now", RELEASE)
    _row("installed, now from wheels only", *(f"{sum(e.values()):.1f}" for e in (run.megabytes, run.then.megabytes())))
    largest = sorted(run.megabytes.items(), key=lambda pair: -pair[1])[:6]
    print("The largest:", ", ".join(f"{name} {megabytes:.1f}" for name, megabytes in largest))


def weeks(run: Run):
    """each week's starter, in milliseconds of CPU a part. The goal is at most twice K-means's."""
    students, usual = run.students // 5, None
    _row(f"{students} students", "parts", "generate", "grade", "× K-means", "× K-means")
    for week in sorted((week for week in TOPICS if TOPICS[week].kinds), key=lambda week: week != DEFAULT_WEEK):
        quiz = run.scratch / f"week{week}.toml"
        quiz.write_text(starter_quiz("week", "for the benchmark only", week), "utf-8")
        run.now("generate", quiz, "--count", 1, "--out", run.scratch / f"warm{week}")
        group = Class(run.now, run.scratch / f"week{week}", students, quiz)
        timings = group.generate, typical(partial(group.grade, "--no-feedback"), 3)
        times = [timing.cpu * 1e3 / students / len(group.parts) for timing in timings]
        usual = usual or times
        cells = (f"{figure:.2f}" for figure in (*times, times[0] / usual[0], times[1] / usual[1]))
        _row(f"{week:2} {TOPICS[week].title:.34}", len(group.parts), *cells)


def _in_process(job, runs):
    job(-1)
    begun = time.perf_counter()
    for number in range(runs):
        job(number)
    return f"{(time.perf_counter() - begun) / runs * 1e3:.2f} ms"


def commands(run: Run):
    """the other commands, and calls from Python once it has started."""
    random, scratch, given = Random(0), run.scratch, run.scratch / "200.json"
    points = [[round(random.gauss(0, 10), 1) for _ in "xy"] for _ in range(200)]
    given.write_text(json.dumps({"points": points, "centroids": points[:5]}))
    listed = {
        "demo": ["demo", scratch / "demo"],
        "preview": ["preview", QUIZ, "--out", scratch / "preview.html"],
        "solve lloyd, 200 points": ["solve", "lloyd", "--given", given],
        "solve lloyd, 200 points, --html": ["solve", "lloyd", "--given", given, "--html", scratch / "solved.html"],
        **{
            f"--to {form}, {run.students:,} students": ["export", run.group.week, "--to", form, "--out", scratch / form]
            for form in ("moodle", "canvas", "gradescope", "web")
        },
    }
    for name, command in listed.items():
        _row(name, f"{run.now(*command).wall:.2f} s")
    _row("mark_answer", _in_process(lambda n: grader.mark_answer("vector", "(3/2, 7/3)", f"(1.5, {n}/3)"), 50))
    _row("check", _in_process(lambda n: grader.check(run.group.handed_in / f"s{n + 2:03}.ipynb"), 8))

    def shown(kind, level, seed):
        return grader.new_question(kind, seed=seed, difficulty=level)._repr_markdown_()

    _row("new_question", *(levels := ("easy", "medium", "hard")))
    for kind in KINDS:
        _row(kind, *(_in_process(partial(shown, kind, level), min(run.students // 10, 10)) for level in levels))


def screens(run: Run):
    """milliseconds in a Jupyter kernel, and in Chromium."""
    for mode in ("graded", "practice"):
        (quiz := run.scratch / f"{mode}.toml").write_text(f'mode = "{mode}"\n{QUIZ.read_text()}')
        notebook = Class(run.now, run.scratch / mode, 1, quiz).handed_in / "s001.ipynb"
        for name, seconds in waiting.in_a_kernel(notebook).items():
            _row(f"{mode} notebook, {name}", f"{seconds * 1e3:.0f}")
    run.group.grade()
    results = run.group.week / "results"
    pages = {f"the report of {run.students:,}": results / "report.html", "feedback": results / "feedback/s001.html"}
    for name, seconds in waiting.in_a_browser(pages).items():
        _row(f"opening {name}", f"{seconds * 1e3:.0f}")


def code(run: Run):
    """five coding questions in the sandbox. The goal is 100 times nbgrader's speed, and 50 with scikit-learn."""
    (run.scratch / "code").mkdir()
    coding.compare(run.peers, run.scratch / "code", run.students // 5)


def web(run: Run):
    """a class opens, saves and hands in. The goal is 2,000 in a minute, none lost, and 95% in under 200 ms."""
    sizes = ["--students", str(2 * run.students), "--seconds", str(max(0.06 * run.students, 3))]
    subprocess.run([sys.executable, "-m", "tests.benchmarks.web", *sizes], cwd=ROOT)


def course(run: Run):
    """a course is made ready, and a class sits a timed exam. The goals are 10 s, and 95% in under 200 ms."""
    subprocess.run([sys.executable, "-m", "tests.benchmarks.course", "--students", str(4 * run.students)], cwd=ROOT)


def scans(run: Run):
    """simulated paper. The goals are no bubble misread, 2% to review, and 20 pages a second in flat memory."""
    sizes = ["--bubbles", str(50 * run.students), "--pages", str(run.students)]
    subprocess.run([sys.executable, "-m", "tests.benchmarks.scans", *sizes], cwd=ROOT)


def large(run: Run):
    """memory is the peak over all processes. The goals are linear time, under 600 MB, and a late file in 2 s."""
    for students in (2 * run.students, 20 * run.students):
        group = Class(run.now, run.scratch / "large", students, memory=True)
        jobs = {"generate": group.generate, "grade --no-feedback": group.grade("--no-feedback"), "grade": group.grade()}
        for name, timing in jobs.items():
            _row(f"{students:,}: {name}", f"{timing.wall / students * 1e3:.2f} ms each", f"{timing.megabytes:.0f} MB")
        late = group.late_file()
        _row(f"{students:,}: one late file", f"{late.wall:.2f} s", f"{late.megabytes:.0f} MB")
        shutil.rmtree(run.scratch / "large")


def practice(run: Run):
    """a class practises, one question each in two minutes. The goal is 2,000 students, and 95% in under 200 ms."""
    sizes = ["--students", str(2 * run.students), "--seconds", str(max(0.12 * run.students, 3))]
    subprocess.run([sys.executable, "-m", "tests.benchmarks.practice", *sizes], cwd=ROOT)


def editor(run: Run):
    """milliseconds from an edit to its example, in Chromium. The goal is 300."""
    sizes = ["--edits", str(max(run.students // 50, 2))]
    subprocess.run([sys.executable, "-m", "tests.benchmarks.editor", *sizes], cwd=ROOT)


SECTIONS = {"speed": speed, "start": start, "print": paper, "size": size, "weeks": weeks}
SECTIONS |= {"commands": commands, "screens": screens, "code": code, "web": web, "scans": scans}
SECTIONS |= {"course": course, "practice": practice, "editor": editor, "large": large}
USUAL = ["speed", "start", "print", "size"]
