"""The course that the guides follow: the one that `init --course` writes, with a made-up class and a movable clock."""

import re
from contextlib import contextmanager
from random import Random

import pytest

from grader import generate
from grader.demo.answering import attempt
from grader.demo.week import STUDENTS
from grader.operations.opening import open_quiz
from tests.courses import Clock, served_here
from tests.serving import Client, links_of
from tests.support import kmquiz, rows_of

FOLLOWED = "s002"  # the student whose screens the students' guide shows
ABSENT = "s005"


class GuidesCourse:
    def __init__(self, root, port, clock):
        self.root, self.folder, self.port, self.clock = root, root / "ml", port, clock
        self._random = Random(1)
        self._skills = {student: self._random.uniform(0.5, 1) for student in STUDENTS}

    def link_of(self, person):
        """Return the private link of a student, given their id, or of a member of staff, given their name."""
        staff = {row["name"]: row["link"] for row in rows_of(self.folder / "staff-links.csv")}
        return (staff | links_of(self.folder))[person]

    def questions(self, quiz, student):
        variants = open_quiz(self.folder / quiz).variants
        variants.draw_for([student])
        return variants.questions(student)

    def hand_in(self, quiz, student, **stated):
        """Have a student hand in online. Apart from the stated answers, they are right as often as their skill says."""
        answers = attempt(self.questions(quiz, student), self._skills[student], self._random)
        texts = {part: text.strip('"') for part, (text, _) in answers.items()} | stated
        device = Client(self.port).open(self.link_of(student))
        receipt = device.post(f"/quiz/{quiz}/{student}", texts | {"do": "hand in"})
        assert "Your receipt" in receipt.words, receipt.words


@contextmanager
def guides_course(root):
    """Write the course into `root`, issue it, and serve it on the loopback address, a week before it starts."""
    written = kmquiz("init", "--course", "--start", "2031-01-13", "--timezone", "Asia/Kolkata", cwd=root)
    assert written.returncode == 0, written.stderr
    file = root / "course.toml"
    file.write_text(re.sub(r'(?m)^seed = ".*?"', 'seed = "pictures"', file.read_text("utf-8")), "utf-8")
    rows = [f"{student},Sample {animal},Section A\n" for student, animal in STUDENTS.items()]
    (root / "roster.csv").write_text("id,name,section\n" + "".join(rows))
    with pytest.MonkeyPatch.context() as patch:
        clock = Clock(patch)
        clock.set("2031-01-06 10:00")
        generate(file, root / "ml")
        with served_here(patch, root / "ml") as port:
            yield GuidesCourse(root, port, clock)
