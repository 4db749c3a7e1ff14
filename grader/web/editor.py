"""The editor's pages: the list of the course's quiz files, one quiz's questions, and adding a question.

The work on the files is done in `grader/editing`. The routes of all the editor's pages are at the end.
"""

from typing import NamedTuple

from starlette.exceptions import HTTPException
from starlette.responses import PlainTextResponse, Response

from grader.editing import questions
from grader.editing.banks import bank_of, banked_offers, can_be_banked, keep_in_bank
from grader.editing.course import CourseFiles
from grader.editing.files import TomlFile
from grader.editing.forms import has_python, parts_of
from grader.editing.offers import shelves
from grader.editing.pictures import keep_picture
from grader.editing.toml_text import Sections
from grader.issuing.images import MAX_FILE
from grader.web import editor_examples, editor_issuing
from grader.web.editor_visits import EDITOR, EditorVisit, editor, editor_address
from grader.web.visits import redirect_to, route
from problems.errors import InputError
from problems.topics import TOPICS

LONGEST_TITLE = 200


class FileLine(NamedTuple):
    """One file on the editor's first page. One that cannot be edited has only its name and its `fault`."""

    name: str
    fault: str = ""
    title: str = ""
    state: str = ""
    questions: int = 0


def _line(files: CourseFiles, quiz: TomlFile) -> FileLine:
    return FileLine(quiz.name, "", files.title_of(quiz), files.state_of(quiz), len(quiz.sections))


def _files_page(visit: EditorVisit) -> Response:
    """List the course's quiz files or, on a post, make a new draft."""
    files = visit.course_files
    if visit.is_post:
        if not 0 < len(title := " ".join(visit.text("title").split())) <= LONGEST_TITLE:
            raise InputError(f"give the quiz a title of up to {LONGEST_TITLE} characters.")
        quiz = files.new_quiz(title, visit.text("weeks"))
        return redirect_to(
            editor_address("quiz", quiz.name, question=1) if quiz.sections else editor_address("add", quiz.name)
        )
    lines = [_line(files, quiz) for quiz in files.unlisted()]
    for name in files.listed_names:
        try:
            lines.append(_line(files, files.quiz(name)))
        except InputError as error:
            lines.append(FileLine(name, str(error)))
    return visit.page("editor", lines=lines, topics=TOPICS, address=editor_address, longest=LONGEST_TITLE)


def _after_action(visit: EditorVisit, quiz: Sections) -> tuple[Sections, int]:
    """Return the quiz after what a question's button asks for, and the number of the question to show next.

    The button's value is an action and any numbers, such as "move 3 1". Questions are numbered from 1, and 0 is the
    quiz as a whole.
    """
    number, index = visit.question, visit.question - 1
    action, *words = visit.text("do", "save").split(" ")
    numbers = [int(word) for word in words if word.isascii() and word.isdecimal() and len(word) < 5]
    # These ids must stay with their questions, since students or other quizzes rely on them.
    seen = visit.course_files.seen_ids(visit.file) if action != "save" else set()
    match action, numbers:
        case "save", []:
            return quiz, number
        case "move", [source, to]:
            return questions.with_question_moved(quiz, visit.place(source) - 1, visit.place(to) - 1, seen), to
        case "copy", [] if number and not has_python(quiz[index], visit.file.path.parent):
            return questions.with_question(quiz, quiz[index], seen), len(quiz) + 1
        case "bank", [] if number and can_be_banked(quiz[index], visit.file):
            keep_in_bank(visit.course_files, visit.file, quiz[index])
            return quiz, number
        case "remove", [] if number:
            return questions.without_question(quiz, index, seen), min(number, len(quiz) - 1)
        case "add-part", [] if number and quiz[index].get("kind") == "formula":
            return quiz.with_entry(index, questions.with_part(quiz[index])), number
        case "remove-part", [part] if number and parts_of(quiz[index]):
            return quiz.with_entry(index, questions.without_part(quiz[index], part)), number
    raise HTTPException(400, "That is not something that this page can do.")


def _save(visit: EditorVisit) -> Response:
    """Save the form, do what its button asks for, and go to the question that comes next."""
    visit.file.check_version(visit.text("version"))
    quiz, edited = visit.file.sections, visit.edited()
    quiz = quiz.with_entry(visit.question - 1, edited) if visit.question else quiz.with_top(edited)
    quiz, number = _after_action(visit, quiz)
    visit.file.saved(quiz)
    notice = {"banked": 1} if visit.text("do") == "bank" else {}
    return redirect_to(visit.address("quiz", question=number, **notice))


def _quiz_page(visit: EditorVisit) -> Response:
    """Show the form of one question, or of the quiz as a whole, or save it."""
    if visit.is_post:
        return _save(visit)
    entries, number, stated = visit.file.sections.entries, visit.question, visit.stated
    return visit.editor_page(
        "editor-quiz",
        outline=[(questions.id_of(entry, index), questions.title_of(entry)) for index, entry in enumerate(entries)],
        number=number,
        heading=questions.sort_of(stated) if number else "Title and settings",
        form=visit.boxes,
        stated=stated,
        bank=bank_of(visit.course_files, visit.file, stated),
        can_be_banked=can_be_banked(stated, visit.file),
        is_just_banked=bool(visit.text("banked")),
        editor_address=editor_address,
        parts=len(parts_of(stated)),
        has_python=bool(number) and has_python(stated, visit.file.path.parent),
    )


def _add_page(visit: EditorVisit) -> Response:
    """Show the questions that can be added or, on a post, add the one that was chosen."""
    if not visit.is_post:
        search = visit.text("search")[:100]
        banked = banked_offers(visit.course_files, visit.file)
        found = visit.site.pools.editing.run(visit.who, shelves, search, banked)  # it loads every kind
        return visit.editor_page("editor-add", shelves=found, search=search)
    # This adds to the file as it is now, so it can overwrite nothing.
    seen = visit.course_files.seen_ids(visit.file)
    quiz = visit.file.saved(questions.with_question(visit.file.sections, visit.picked(), seen)).sections
    return redirect_to(visit.address("quiz", question=len(quiz)))


def _upload_picture(visit: EditorVisit) -> Response:
    """Save an uploaded picture, and answer with the Markdown that shows it."""
    for upload in visit.files("picture"):
        return PlainTextResponse(keep_picture(visit.file, upload.filename or "", upload.file.read()))
    raise InputError("choose a picture to add.")


ROUTES = [
    route(EDITOR, editor, _files_page, "GET POST"),
    route(f"{EDITOR}/quiz", editor, _quiz_page, "GET POST"),
    route(f"{EDITOR}/add", editor, _add_page, "GET POST"),
    route(f"{EDITOR}/picture", editor, _upload_picture, "POST", megabytes=MAX_FILE // 2**20),
    route(f"{EDITOR}/example", editor, editor_examples.example, "POST"),
    route(f"{EDITOR}/standings", editor, editor_examples.standings),
    route(f"{EDITOR}/issue", editor, editor_issuing.issue_page, "GET POST"),
]
