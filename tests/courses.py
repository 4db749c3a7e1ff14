"""A small course, a clock that tests can move, and the web app in this process so that it follows that clock."""

import socket
import threading
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import uvicorn
from anyio import sleep_forever, to_thread

from grader import generate, grade, term
from grader.demo.answering import filled_in
from grader.operations.issuing import write_out
from grader.operations.live import LiveQuiz, live_at
from grader.operations.opening import open_course
from grader.store import clock
from grader.store.key import parts_of
from grader.store.people import staff_id
from grader.web import app
from grader.web.courses import open_courses
from grader.web.guard import RateLimit
from grader.web.visits import Site
from grader.web.worker_pools import WorkerPool
from tests.serving import Client
from tests.support import rows_of

ZONE = ZoneInfo("Asia/Kolkata")
OWN = 'kind = "formula"; text = "Double {{ a }}."; vary = { a = "1000..9999" }; answer = "2*a"'
SHARED = 'kind = "choice"; text = "Which is even?"; options = ["one", "two", "three"]; right = "two"'
WRITTEN = 'kind = "written"; text = "Why does ridge shrink?"; rubric = ["It falls", "It is finite", "Ties", "Order"]'
DATES = "opens = 2031-01-13T09:00:00; due = 2031-01-19T23:59:00"
ROSTER = "id,name,section\nant,Sample Ant,A\nbee,Sample Bee,A\ncat,Sample Cat,B\n"
HEAD = """name = "ml"
title = "Machine Learning"
seed = "seed of the tests"
timezone = "Asia/Kolkata"
roster = "roster.csv"

[[staff]]
name = "Sample Head"
role = "instructor"

[[staff]]
name = "Tess"

[[staff]]
name = "Theo"

[[staff]]
name = "Only B"
sections = ["B"]
"""


def toml(text):
    return text.replace("; ", "\n")


class Clock:
    """The product's clock. It stands still, in the middle of the first week, until it is moved."""

    def __init__(self, patch):
        self.set("2031-01-15 12:00")
        patch.setattr(clock, "now", lambda: self.now)

    def set(self, local):
        self.now = datetime.fromisoformat(local).replace(tzinfo=ZONE).astimezone(UTC)

    def on(self, **length):
        self.now += timedelta(**length)


@contextmanager
def served_here(patch, *folders):
    """Serve these folders on the loopback address, with threads for workers, and yield the port."""

    async def in_a_thread(pool, who, job, *arguments):
        return await to_thread.run_sync(job, *arguments)

    patch.setattr(WorkerPool, "do", in_a_thread)
    patch.setattr(app, "do_chores", lambda site: sleep_forever())
    live_at.cache_clear()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        site = Site(
            address, open_courses(folders, address), requests=RateLimit(10**6, ""), hand_ins=RateLimit(10**6, "")
        )
        server = uvicorn.Server(uvicorn.Config(app.app_for(site, {"127.0.0.1"}), log_level="warning", ws="none"))
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        try:
            yield listener.getsockname()[1]
        finally:
            server.should_exit = True
            thread.join()


class SmallCourse:
    """Three students in two sections, four staff, and by default one quiz, week1."""

    def __init__(self, root, patch):
        self.root, self.folder, self.file = root, root / "ml", root / "course.toml"
        self.week, self.clock = self.folder / "week1", Clock(patch)
        self._patch, self._port, self.stack = patch, None, ExitStack()
        (root / "roster.csv").write_text(ROSTER)
        self.file.write_text(HEAD)

    def add(self, *questions, name="week1", entry=DATES, head=""):
        """Write a quiz and list it. Each question is its settings, with ";" for a new line."""
        sections = "".join(f"[[question]]\n{toml(question)}\n" for question in questions or (OWN, SHARED))
        (self.root / f"{name}.toml").write_text(f"{toml(head)}\n{sections}")
        self.file.write_text(f'{self.file.read_text()}\n[[quiz]]\nfile = "{name}.toml"\n{toml(entry)}\n')
        return self

    def issue(self, **options):
        return generate(self.file, self.folder, **options)

    def change(self, old, new, file="week1.toml"):
        text = (self.root / file).read_text()
        assert old in text
        (self.root / file).write_text(text.replace(old, new))

    def edit(self, old, new, file="week1.toml", **meant):
        self.change(old, new, file)
        return self.issue(**meant)

    def right(self, student, quiz="week1"):
        """The student's right answers, as they are now issued."""
        parts = parts_of(LiveQuiz(self.folder / quiz).questions(student))
        return {name: part.text.strip('"') for name, part in parts.items() if not part.is_written}

    def wrong_letter(self, student, part="q2"):
        return "A" if self.right(student)[part] != "A" else "B"

    def notebook(self, student, path="", **answers):
        """Write the student's notebook, all right but for these answers, and return its path."""
        texts = {name: repr(text) for name, text in (self.right(student) | answers).items()}
        write_out(self.week)
        target = self.root / (path or f"mail/{student}.ipynb")
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(filled_in((self.week / f"notebooks/{student}.ipynb").read_bytes(), texts))
        return target

    def table(self, *rows, name="answers.csv"):
        """Write a keyed-in table. Each row is an id and its answers by column."""
        columns = list(dict.fromkeys([*LiveQuiz(self.week).sheet.parts, *(c for _, row in rows for c in row)]))
        lines = [["id", *columns], *([id, *(f'"{row.get(c, "")}"' for c in columns)] for id, row in rows)]
        (self.root / name).write_text("".join(",".join(line) + "\n" for line in lines))
        return self.root / name

    def override(self, *rows, quiz="week1"):
        (self.folder / quiz / "overrides.csv").write_text("\n".join(["student,part,marks,comment", *rows]))

    def grade(self, *paths, quiz="week1", **options):
        return grade(self.folder / quiz, paths, **{"feedback": False} | options)

    def marks(self, *paths, **options):
        students = self.grade(*paths, **options).students
        return {student: (result.status, result.total) for student, result in students.items()}

    def reasons(self):
        return " ".join(row["reason"] for row in rows_of(self.week / "results/review.csv"))

    def term(self):
        return {row["student"]: row for row in rows_of(term(self.folder, out=self.root / "term.csv").table)}

    @property
    def port(self):
        self._port = self._port or self.stack.enter_context(served_here(self._patch, self.folder))
        return self._port

    def _signed_in(self, person, home):
        client = Client(self.port)
        client.get(f"/link/{open_course(self.folder).link_of(person)[1]}", follow=False)
        client.home = home
        return client

    def student(self, student="ant", quiz="week1"):
        """A device of the student's own."""
        return self._signed_in(student, f"/quiz/{quiz}/{student}")

    def staff(self, name="Sample Head", quiz="week1"):
        return self._signed_in(staff_id(name), f"/staff/quiz/{quiz}")
