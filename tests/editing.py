"""A small course on a real server, and the editor's forms as a browser would send them."""

from html.parser import HTMLParser
from urllib.parse import urlencode

from grader import generate
from tests.support import ROSTER, rows_of

COURSE = """# Kept by hand
name = "sample"
seed = "any"
timezone = "Asia/Kolkata"   # not the server's
roster = "roster.csv"

[[staff]]
name = "Sample Instructor"
role = "instructor"

[[staff]]
name = "Sample TA"
role = "ta"
"""


def new_course(root, quizzes):
    """Write a course with these quiz files, and return the folder that it is issued into."""
    root.mkdir()
    (root / "roster.csv").write_text(ROSTER, "utf-8")
    for name, text in quizzes.items():
        (root / f"{name}.toml").write_text(text)
    (root / "course.toml").write_text(COURSE + "".join(f'\n[[quiz]]\nfile = "{name}.toml"\n' for name in quizzes))
    generate(root / "course.toml", root / "ml")
    return root / "ml"


def staff_link(folder, role):
    return next(row["link"] for row in rows_of(folder / "staff-links.csv") if row["role"] == role)


def address(page, file, **query):
    return f"/staff/editor/{page}?{urlencode({'file': file} | query)}"


class _Controls(HTMLParser):
    def __init__(self):
        super().__init__()
        self.values, self._textarea, self._select = {}, None, None

    def handle_starttag(self, tag, attributes):
        stated = dict(attributes)
        if tag == "textarea":
            self._textarea = stated["name"]
            self.values[self._textarea] = ""
        elif tag == "select":
            self._select = stated["name"]
            self.values[self._select] = ""
        elif tag == "option" and "selected" in stated:
            self.values[self._select] = stated["value"]
        elif (
            tag == "input"
            and "name" in stated
            and (stated.get("type") not in ("checkbox", "radio") or "checked" in stated)
        ):
            self.values[stated["name"]] = stated.get("value", "")

    def handle_endtag(self, tag):
        self._textarea = None

    def handle_data(self, data):
        if self._textarea:
            self.values[self._textarea] += data


def controls_of(page):
    parser = _Controls()
    parser.feed(page.text)
    return parser.values
