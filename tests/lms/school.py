"""A real `kmquiz serve` of a small course, beside a test LMS. They have different site names, as in real life."""

import re
import socket
import time
from contextlib import ExitStack
from html import unescape
from urllib.parse import parse_qsl, urlsplit

from grader import generate, grade
from grader.lti.ties import read_ties
from grader.operations.opening import open_course
from tests.lms.courses import Link, User
from tests.lms.server import Lms
from tests.serving import Server

QUIZ = """
title = "Week {number}"
[[question]]
kind = "formula"
text = "What is 6 times 7, plus {number}?"
answer = "42 + {number}"
marks = 2
[[question]]
kind = "formula"
text = "What is half of 1, plus {number}?"
answer = "1/2 + {number}"
marks = 1
"""
COURSE = """
name = "{name}"
title = "Sample course"
seed = "a seed for the tests of {name}"
timezone = "UTC"
{roster}
[[staff]]
name = "Sample Instructor"
role = "instructor"
[[quiz]]
file = "week1.toml"
[[quiz]]
file = "week2.toml"
"""
TEACHER = User("t", "teacher", "Sample Teacher")


def wait_until(is_done, seconds=120):
    deadline = time.monotonic() + seconds
    while not is_done():
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.05)


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class School(ExitStack):
    def __init__(self, root, product="moodle", roster="", name="ml-jan"):
        super().__init__()
        self.root, self.folder, self.port = root, root / "ml", _free_port()
        self.address = f"http://localhost:{self.port}"
        for number in (1, 2):
            (root / f"week{number}.toml").write_text(QUIZ.format(number=number))
        (root / "roster.csv").write_text(roster)
        (root / "course.toml").write_text(COURSE.format(name=name, roster='roster = "roster.csv"' * bool(roster)))
        generate(root / "course.toml", self.folder)
        self.lms = self.enter_context(Lms(product))
        self.start()
        self.instructor = self.server.client().open(self.server.staff_link)

    def start(self):
        self.server = self.enter_context(Server(self.folder, "--url", self.address, port=self.port))

    def register_by_hand(self):
        self.lms.install(*(f"{self.address}/lti/{name}" for name in ("login", "launch", "jwks")))
        fields = vars(self.lms.platform) | {"deployments": " ".join(self.lms.platform.deployments)}
        assert self.instructor.post("/staff/lms/by-hand", fields).path == "/staff/lms"
        return self

    def new_code(self, purpose):
        page = self.instructor.post("/staff/lms/code", {"for": purpose})
        return unescape(re.search(r'readonly value="([^"]+)"', page.text)[1])

    def log_in(self, client, course, user_id, link=None):
        """Return the fields of a signed launch, as the LMS would have this client's browser post them."""
        location = self.lms.login_url(course, user_id, link).removeprefix(self.address)
        while not location.startswith(self.lms.address):
            location = client.get(location, follow=False).headers["location"]
        fields = self.lms.authorise(dict(parse_qsl(urlsplit(location).query)))
        return {"id_token": fields["id_token"], "state": fields["state"]}

    def post_launch(self, client, fields):
        return client.post("/lti/launch", fields, headers={"origin": self.lms.address, "sec-fetch-site": "cross-site"})

    def launch(self, course, user_id, link=None):
        """Return a new browser, and the page at which a launch leaves it."""
        client = self.server.client()
        page = self.post_launch(client, self.log_in(client, course, user_id, link))
        client.home = page.path
        return client, page

    def tie(self, course, section="", link=None):
        client, form = self.launch(course, TEACHER.id, link)
        fields = {"ticket": form.field("ticket"), "code": self.new_code("tie"), "section": section}
        return client.post("/lti/tie", fields)

    def pick(self, course, *links):
        client, form = self.launch(course, TEACHER.id)
        reply = client.post("/lti/pick", {"ticket": form.field("ticket"), "link": links})
        return self.lms.take_links(course, reply.field("JWT"))

    def tied_course(self, *users, section=""):
        course = self.lms.add_course(f"ML {len(self.lms.courses) + 1}", TEACHER, *users)
        self.tie(course, section, Link("0", "A link for which nothing was picked", {}))
        return course

    def tie_id(self, course):
        (tie,) = (tie for tie in read_ties(open_course(self.folder).database) if tie.lms_course.id == course.id)
        return tie.id

    def grade(self, quiz, *files, **options):
        return grade(self.folder / quiz, *files, feedback=False, **options)
