"""A class opens, saves and hands in at once: python -m tests.benchmarks.web [--students 2000] [--seconds 60]

The server is this run's own, on the loopback address. The students run on the same cores as it does.
"""

import argparse
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from grader import generate, grade
from grader.demo.answering import attempt
from grader.store.key import questions_of
from tests.serving import Server, links_of

QUIZ = Path(__file__).with_name("quiz.toml")
MOST_STUDENTS, AT_ONCE, GOAL = 20_000, 64, 0.2
STEPS = ("link", "open", "save", "hand in", "receipt")


def sit(client, link, texts, start):
    """Each step's seconds, and the receipt. The first counts from when it was due, so a backlog cannot hide."""
    time.sleep(max(start - time.perf_counter(), 0))
    times = [start]

    def step(reply, status):
        times.append(time.perf_counter())
        assert reply.status == status, f"{reply.path}: {reply.status}"
        return reply.headers["location"]

    home = step(client.get(urlsplit(link).path, follow=False), 303)
    step(client.get(home), 200)
    step(client.post(home, texts | {"do": "read"}), 200)
    receipt = step(client.post(home, texts | {"do": "hand in"}, follow=False), 303)
    step(client.get(receipt), 200)
    return [after - before for before, after in pairwise(times)], receipt.rpartition("/")[2]


def cpu_of(server):
    return [sum(process.cpu_times()[:2]) for process in server.processes]


def percentile(seconds, share):
    return sorted(seconds)[int(share * (len(seconds) - 1))]


def print_times(columns):
    """Print the median and the 95th percentile of each step's seconds."""
    for name, column in columns.items():
        print(
            f"{name:10} median {percentile(column, 0.5) * 1e3:6.0f} ms   95% {percentile(column, 0.95) * 1e3:6.0f} ms"
        )


def run(folder, count, seconds):
    random, students = Random(count), generate(QUIZ, folder, count=count).key.students
    work = {name: attempt(questions_of(record.questions), 0.75, random) for name, record in students.items()}
    with Server(folder) as server, ThreadPoolExecutor(AT_ONCE) as pool:
        links, before, start = links_of(folder), cpu_of(server), time.perf_counter() + 0.5
        sittings = {
            name: pool.submit(
                sit, server.client(), links[name], {part: text for part, (text, _) in answers.items()},
                start + at * (seconds - 1) / count,
            )
            for at, (name, answers) in enumerate(work.items())
        }  # fmt: skip
        done = {name: sitting.result() for name, sitting in sittings.items() if not sitting.exception()}
        took, after = time.perf_counter() - start, cpu_of(server)
    results = grade(folder, feedback=False).students  # after the server has been killed
    kept = sum(
        (results[name].attempt, Fraction(results[name].total or -1))
        == (receipt, sum(right for _, right in work[name].values()))
        for name, (_, receipt) in done.items()
    )
    print(f"{count} students in {took:.1f} s: {len(done)} got a receipt, and {kept} have the marks that they earned.")
    main, every = (1e3 * cpu / count for cpu in (after[0] - before[0], sum(after) - sum(before)))
    print(f"CPU for each student's {len(STEPS)} requests: {every:.1f} ms, {main:.1f} of them in the main process.")
    columns = dict(zip(STEPS, zip(*(times for times, _ in done.values()))))
    columns["all"] = [step for column in columns.values() for step in column]
    print_times(columns)
    return kept == count and took <= seconds and percentile(columns["all"], 0.95) < GOAL


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=2000)
    parser.add_argument("--seconds", type=float, default=60)
    options = parser.parse_args()
    if not (0 < options.students <= MOST_STUDENTS and 1 < options.seconds <= 600):
        parser.error(f"give 1 to {MOST_STUDENTS} students, and 2 to 600 seconds")
    with TemporaryDirectory() as scratch:
        sys.exit(0 if run(Path(scratch) / "week", options.students, options.seconds) else "The goal was missed.")
