"""A class practises at once: python -m tests.benchmarks.practice [--students 2000] [--seconds 120]

Each student is signed in to a course of 14 quizzes, has 100 answers on record, and does one question in that time.
The server is this run's own, on the loopback address. The students run on the same cores as it does.
"""

import argparse
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from itertools import pairwise
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from grader import generate
from grader.issuing.course_starter import new_course
from grader.operations.opening import open_course
from grader.student.mastery import FirstAnswer, Skill
from grader.student.records import PracticeRecords
from grader.student.skills import WEEK_OF
from problems.topics import kind_named
from tests.benchmarks.web import AT_ONCE, GOAL, MOST_STUDENTS, cpu_of, percentile
from tests.serving import Server, links_of

STEPS = ("home", "next", "question", "read", "check", "verdict")
EARLIER_ANSWERS, WEEKS_GONE = 100, 6


def issue(root, count):
    """Return the folder of a course that is in its seventh week."""
    for path, text in new_course(date.today() - timedelta(weeks=WEEKS_GONE, days=1), "UTC", "benchmark").items():
        (root / path).write_text(text, "utf-8")
    (root / "roster.csv").write_text("id\n" + "".join(f"s{number:05}\n" for number in range(count)))
    generate(root / "course.toml", root / "course")
    return root / "course"


def add_earlier_answers(folder):
    course, random = open_course(folder), Random(0)
    records = PracticeRecords(course.database)
    asks = [(kind, ask, details) for kind in WEEK_OF for ask, details in kind_named(kind).asks.items()]
    with course.database.writing():
        for student in course.students():
            for number in range(EARLIER_ANSWERS):
                kind, ask, details = random.choice(asks)
                day, is_right = date.today() - timedelta(random.randrange(1, 40)), random.random() < 0.75
                made = () if is_right else tuple(details.catches[:1])
                outcome = FirstAnswer(day, Skill(WEEK_OF[kind], kind), ask, "right" if is_right else "wrong", made)
                records.add_answers(student, number, {"answer": outcome})
    course.database.close()


def practise(client, week, start):
    """Return each step's seconds. The first counts from when it was due, so a backlog cannot hide."""
    time.sleep(max(start - time.perf_counter(), 0))
    times = [start]

    def step(reply, status):
        times.append(time.perf_counter())
        assert reply.status == status, f"{reply.path}: {reply.status}"
        return (reply.headers["location"] or "").partition("#")[0]

    step(client.get("/"), 200)
    question = step(client.get(f"/practice/next?week={week}", follow=False), 303)
    step(client.get(question), 200)
    step(client.post(question, {"answer": "1", "do": "read"}), 200)
    checked = step(client.post(question, {"answer": "1", "do": "check"}, follow=False), 303)
    step(client.get(checked), 200)
    return [after - before for before, after in pairwise(times)]


def wait_until_idle(server):
    """Wait while the server draws the open quizzes' variants, as it would have done a day before they opened."""
    while True:
        before = sum(cpu_of(server))
        time.sleep(3)
        if sum(cpu_of(server)) - before < 0.15:
            return


def run(root, count, seconds):
    folder = issue(root, count)
    add_earlier_answers(folder)
    with Server(folder) as server, ThreadPoolExecutor(AT_ONCE) as pool:
        clients = [server.client() for _ in range(count)]
        for client, link in zip(clients, links_of(folder).values()):
            client.get(urlsplit(link).path, follow=False)
        wait_until_idle(server)
        before, start = cpu_of(server), time.perf_counter() + 0.5
        sittings = [
            pool.submit(practise, client, 1 + place % 12, start + place * (seconds - 1) / count)
            for place, client in enumerate(clients)
        ]
        failures = [sitting.exception() for sitting in sittings if sitting.exception()]
        done, after = [sitting.result() for sitting in sittings if not sitting.exception()], cpu_of(server)
    print(f"{count} students in {seconds:g} s: {len(done)} had their answer checked.", *failures[:3])
    main, every = (1e3 * cpu / count for cpu in (after[0] - before[0], sum(after) - sum(before)))
    print(f"CPU for each student's {len(STEPS)} requests: {every:.1f} ms, {main:.1f} of them in the main process.")
    columns = dict(zip(STEPS, zip(*done))) | {"all": [taken for times in done for taken in times]}
    for name, column in columns.items():
        median, high = (percentile(column, share) * 1e3 for share in (0.5, 0.95))
        print(f"{name:10} median {median:6.0f} ms   95% {high:6.0f} ms")
    return not failures and percentile(columns["all"], 0.95) < GOAL


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=2000)
    parser.add_argument("--seconds", type=float, default=120)
    options = parser.parse_args()
    if not (0 < options.students <= MOST_STUDENTS and 1 < options.seconds <= 600):
        parser.error(f"give 1 to {MOST_STUDENTS} students, and 2 to 600 seconds")
    with TemporaryDirectory() as scratch:
        sys.exit(0 if run(Path(scratch), options.students, options.seconds) else "The goal was missed.")
