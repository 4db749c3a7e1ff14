"""`EditorVisit`: an instructor's request to one of the pages that edit quiz files in the browser.

Its address names a file and a question, as in /staff/editor/quiz?file=week3.toml&question=2. The visit reads that file,
builds the question's form, and applies what was typed, for the pages in editor.py to use. `stated` is the question's
table in the file, as a dict.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import urlencode

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from grader.editing.banks import banked_offers
from grader.editing.boxes import applied
from grader.editing.course import CourseFiles
from grader.editing.examples import DraftQuestion, check_reach
from grader.editing.files import TomlFile
from grader.editing.forms import Form, question_form, quiz_form
from grader.editing.offers import picked
from grader.editing.toml_text import Settings
from grader.web.staff import StaffVisit, instructor

EDITOR = "/staff/editor"


def editor_address(page: str, file: str, **query: object) -> str:
    """Return the address of one of the editor's pages, for a file."""
    return f"{EDITOR}/{page}?{urlencode({'file': file} | query)}"


@dataclass
class EditorVisit(StaffVisit):
    """An instructor's request to the editor. The file and the question are named in its query."""

    @cached_property
    def course_files(self) -> CourseFiles:
        return CourseFiles(self.served.course)

    @cached_property
    def file(self) -> TomlFile:
        return self.course_files.quiz(self.text("file"))

    @cached_property
    def texts(self) -> dict[str, str]:
        """Return all that the form sent, by each control's name."""
        return {name: self.text(name) for name in self.form}

    @property
    def question(self) -> int:
        """Return the number of the question that the page is about, or 0 for the quiz as a whole."""
        return self.place(self.number("question"), least=0)

    def place(self, number: int, least: int = 1) -> int:
        """Return a question's number from 1, or answer 404 if the file has no such question."""
        if not least <= number <= len(self.file.sections):
            raise HTTPException(404, f"{self.file.name} has no question {number}.")
        return number

    @cached_property
    def stated(self) -> Settings:
        """Return the settings that the page's form was made from."""
        return self.file.sections[self.question - 1] if self.question else self.file.sections.top

    @cached_property
    def boxes(self) -> Form:
        """Return the form for the question, or for the quiz as a whole."""
        return question_form(self.stated, self.file.path.parent) if self.question else quiz_form()

    def edited(self) -> Settings:
        """Return the settings as the form has them."""
        edited = applied(self.boxes, self.stated, self.texts)
        changes = {name: value for name, value in edited.items() if value != self.stated.get(name)}
        check_reach(changes, self.file.root, self.file.path.parent)  # refuses any file outside the course's folder
        return edited

    def picked(self) -> Settings:
        """Return the question that is chosen on the page for adding one."""
        return picked(self.text("pick"), lambda: banked_offers(self.course_files, self.file))

    def draft(self, stated: Settings, index: int) -> DraftQuestion:
        return DraftQuestion(self.file.root, self.file.path, self.course_files.settings_of(self.file), stated, index)

    def address(self, page: str, **query: object) -> str:
        return editor_address(page, self.file.name, **query)

    def editor_page(self, name: str, /, status: int = 200, **values: Any) -> Response:
        title, state = self.course_files.title_of(self.file), self.course_files.state_of(self.file)
        return self.page(name, status, file=self.file, title=title, state=state, address=self.address, **values)


def editor(request: Request) -> EditorVisit:
    """Return the visit for a request to the editor, which only an instructor may make."""
    visit = instructor(request)
    return EditorVisit(request, visit.who, visit.served, visit.member, visit.marker)
