"""A whole course is issued, and a class sits a timed exam: python -m tests.benchmarks.course [--students 4000]

The server is this run's own, on the loopback address. The students run on the same cores as it does.
"""

import argparse
import sqlite3
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from grader import generate, grade
from grader.issuing.course_starter import init_course
from tests.benchmarks.web import AT_ONCE, GOAL, MOST_STUDENTS, QUIZ, percentile, print_times
from tests.serving import Server, links_of
from tests.support import kmquiz

READY_WITHIN, OPENED_WITHIN, TIME_LIMIT = 10, 60, 20  # seconds
EXAM = f"""name = "benchmark"
seed = "benchmark"
timezone = "UTC"
roster = "roster.csv"

[[quiz]]
file = "exam.toml"
name = "exam"
taken = "online"
time_limit = "{TIME_LIMIT} seconds"
password = "sesame"
"""
STEPS = ("link", "cover", "start", "questions", "save")


def write_roster(folder, count):
    (folder / "roster.csv").write_text("id,name\n" + "".join(f"s{n:05},Sample {n}\n" for n in range(count)))


def ready_to_serve(folder, count):
    """Return whether `init --course`'s fourteen quizzes are issued, and a student sees their home page, in time."""
    init_course(folder, "2031-01-13", "Asia/Kolkata")
    write_roster(folder, count)
    start = time.perf_counter()
    assert kmquiz("generate", folder / "course.toml", "--out", folder / "ml").returncode == 0
    issued = time.perf_counter()
    with Server(folder / "ml") as server:
        assert "Week 12" in server.client().get(urlsplit(links_of(folder / "ml")["s00000"]).path).words
        took = time.perf_counter() - start
    print(f"{count} students and 14 quizzes: issued in {issued - start:.1f} s, served after {took:.1f} s.")
    return took < READY_WITHIN


def count_of(folder, table):
    with closing(sqlite3.connect(folder / "records.sqlite", 60)) as database:
        return database.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


def wait_for(folder, table, count):
    """Return how many seconds it took until the server had put this many rows in a table."""
    start = time.perf_counter()
    while count_of(folder, table) < count and time.perf_counter() - start < 600:
        time.sleep(0.5)
    return time.perf_counter() - start


def sit(client, student, link, start):
    """Return each step's seconds. The first counts from when it was due, so a backlog cannot hide."""
    time.sleep(max(start - time.perf_counter(), 0))
    home, times = f"/quiz/exam/{student}", [start]
    steps = (
        (303, lambda: client.get(urlsplit(link).path, follow=False)),
        (200, lambda: client.get(home)),
        (303, lambda: client.post(home, {"do": "start", "password": "sesame"}, follow=False)),
        (200, lambda: client.get(home)),
        (200, lambda: client.post(home, {"do": "read", "q1": "[1, 2]"})),
    )
    for status, request in steps:
        assert request().status == status
        times.append(time.perf_counter())
    return [after - before for before, after in pairwise(times)]


def timed_exam(folder, count):
    """Return whether the class opens an exam within a minute, quickly enough, and all their saved work is handed in."""
    folder.mkdir()
    write_roster(folder, count)
    (folder / "exam.toml").write_text(QUIZ.read_text())
    (folder / "course.toml").write_text(EXAM)
    course = generate(folder / "course.toml", folder / "ml").folder
    with Server(course) as server, ThreadPoolExecutor(AT_ONCE) as pool:
        print(f"The server drew {count} variants ahead in {wait_for(course, 'variants', count):.0f} s.")
        links, start = links_of(course), time.perf_counter() + 0.5
        starts = (start + place * (OPENED_WITHIN - 2) / count for place in range(count))
        sittings = [pool.submit(sit, server.client(), *pair, due) for pair, due in zip(links.items(), starts)]
        done = [sitting.result() for sitting in sittings if not sitting.exception()]
        took = time.perf_counter() - start
        wait_for(course, "attempts", len(done))
        by_the_server = count_of(course, "attempts")
    counted = sum(bool(result.attempt) for result in grade(course / "exam", feedback=False).students.values())
    print(f"{len(done)} of {count} opened it in {took:.1f} s. The server handed in {by_the_server}; {counted} count.")
    columns = dict(zip(STEPS, zip(*done)))
    columns["all"] = [seconds for times in done for seconds in times]
    print_times(columns)
    return counted == count and took <= OPENED_WITHIN and percentile(columns["all"], 0.95) < GOAL


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=4000, help="in the exam; the course has half as many")
    students = parser.parse_args().students
    if not 1 < students <= MOST_STUDENTS:
        parser.error(f"give 2 to {MOST_STUDENTS} students")
    with TemporaryDirectory() as scratch:
        met = [ready_to_serve(Path(scratch), students // 2), timed_exam(Path(scratch) / "exam", students)]
    sys.exit(0 if all(met) else "A goal was missed.")
