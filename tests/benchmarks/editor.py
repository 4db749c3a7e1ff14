"""How soon the editor's example follows an edit: python -m tests.benchmarks.editor [--edits 20] [--all-kinds]

It is timed in Chromium, from a key's input event to the first frame that has the new words. The server is this
run's own, on the loopback address.
"""

import argparse
import shutil
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from grader.editing.toml_text import Sections
from grader.editing.words import starters
from problems.topics import KINDS, TOPICS
from tests.editing import address, new_course, staff_link
from tests.serving import Server

GOAL = 300  # milliseconds
TIME_AN_EDIT = """async (words) => {
  const box = document.querySelector("[name='set.intro']"), pane = document.querySelector("[data-example]");
  await new Promise((resolve) => setTimeout(resolve, 150)); // a typist's time between keys
  const start = performance.now();
  box.value = words;
  box.dispatchEvent(new Event("input", { bubbles: true }));
  while (!pane.textContent.includes(words)) await new Promise(requestAnimationFrame);
  await new Promise(requestAnimationFrame);
  return performance.now() - start;
}"""


def cpu_of(server):
    return sum(sum(process.cpu_times()[:2]) for process in server.processes)


def run(root, edits, kinds):
    """Every edit has the question read, checked and drawn afresh, whichever of its boxes is typed in."""
    questions = {f"own: {name}": starter.question for name, starter in starters().items()}
    questions |= {kind: {"kind": kind} for kind in kinds}
    folder, quiz = new_course(root, {}), Sections.of('title = "Timed"', "question")
    with Server(folder) as server, sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(staff_link(folder, "instructor"))
        medians = {}
        print(f"{'':24}{'median':>8}{'slowest':>9}{'CPU':>7}  (milliseconds; CPU is the server's, for one edit)")
        for name, question in questions.items():
            (root / "timed.toml").write_text(quiz.added(question).text)
            page.goto(server.address + address("quiz", "timed.toml", question=1))
            page.wait_for_selector("[data-spread] .box, [data-fault]:not([hidden]) p", timeout=120_000)
            assert page.is_hidden("[data-fault]"), page.inner_text("[data-fault]")
            cpu = cpu_of(server)
            times = [page.evaluate(TIME_AN_EDIT, f"Edit number {number} ends") for number in range(edits)]
            medians[name], cpu = median(times), 1000 * (cpu_of(server) - cpu) / edits
            print(f"{name:24}{medians[name]:8.0f}{max(times):9.0f}{cpu:7.0f}")
    slow = [name for name, time in medians.items() if time > GOAL]
    print(f"The median question takes {median(medians.values()):.0f} ms. Over {GOAL} ms: {', '.join(slow) or 'none'}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edits", type=int, default=20, help="of each question")
    parser.add_argument("--all-kinds", action="store_true", help="and not only the first of each week")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        firsts = [topic.kinds.split()[0] for topic in TOPICS.values()]
        run(Path(scratch, "course"), options.edits, KINDS if options.all_kinds else firsts)
