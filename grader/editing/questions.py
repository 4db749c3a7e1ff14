"""Add, move and remove a quiz's questions and a question's parts, and name them for the editor's lists.

A question with no `id` is called after its place, as q3. So before any question moves in a quiz that students have
seen, every question's id is written down. `issued_ids` are the ids that students have seen.
"""

import re
from collections.abc import Collection

from grader.editing.forms import parts_of
from grader.editing.toml_text import Sections, Settings
from grader.issuing.quiz_file import MAX_QUESTIONS
from problems.authored.formula import FormulaPart
from problems.errors import InputError
from problems.questions.stated import fields_of
from templates.titles import kind_title

# The id that a question has from its place in the file, such as q3.
_BY_PLACE = re.compile(r"q([0-9]{1,9})", re.IGNORECASE)
_OWN_SORTS = {
    "choice": "Multiple choice",
    "formula": "Your own question",
    "written": "Written answer",
    "code": "Programming",
}
# A place for a student's value in a text, such as {{ a }}.
_BLANK = re.compile(r"\{\{.*?\}\}")
_MARKUP = re.compile(r"!\[[^\]]*\]\([^)]*\)|[$*{}\\]")  # a picture, or a sign of Markdown's or TeX's
MOST_PARTS = 26  # parts are lettered from a to z


def id_of(stated: Settings, index: int) -> str:
    """Return a question's id: the one that it states, or else the one for its index, from q1."""
    return str(stated.get("id") or f"q{index + 1}")


def sort_of(stated: Settings) -> str:
    """Return what sort of question this is, as a heading."""
    kind = str(stated.get("kind", ""))
    return _OWN_SORTS.get(kind) or ("From a bank" if "use" in stated else kind_title(kind))


def title_of(stated: Settings) -> str:
    """Return a few words by which an instructor knows a question in a list."""
    if str(stated.get("kind")) in _OWN_SORTS:
        text = _BLANK.sub("…", str(stated.get("text", ""))[:1000])
        words = _MARKUP.sub("", text)
        return " ".join(words.split())[:120] or "(no text yet)"
    return str(stated["use"]) if "use" in stated else sort_of(stated)


def _keeps_ids(quiz: Sections, issued_ids: Collection[str]) -> bool:
    """Return whether each question must keep its id when its place changes.

    Students' work is filed under the ids that they were shown. And once a question states an id such as q2, no other
    may come to have it by its place.
    """
    return bool(issued_ids) or any(_BY_PLACE.fullmatch(str(stated.get("id"))) for stated in quiz.entries)


def _with_ids(quiz: Sections, issued_ids: Collection[str]) -> Sections:
    """Return the quiz with every question's id written down, if they must be kept."""
    if _keeps_ids(quiz, issued_ids):
        for index, stated in enumerate(quiz.entries):
            quiz = quiz.with_entry(index, stated | {"id": id_of(stated, index)})
    return quiz


def with_question(quiz: Sections, question: Settings, issued_ids: Collection[str] = ()) -> Sections:
    """Return the quiz with a new last question. It never takes the id of one that students may have answered."""
    if len(quiz) >= MAX_QUESTIONS:
        raise InputError(f"a quiz may have up to {MAX_QUESTIONS} questions.")
    question = {name: value for name, value in question.items() if name != "id"}
    taken = [*issued_ids, *(id_of(stated, index) for index, stated in enumerate(quiz.entries))]
    highest = max((int(number[1]) for name in taken if (number := _BY_PLACE.fullmatch(name))), default=0)
    # The id is written down only if the one from its place would not be higher than all that are taken.
    return quiz.added(question | {"id": f"q{highest + 1}"} if highest > len(quiz) else question)


def with_question_moved(quiz: Sections, index: int, to: int, issued_ids: Collection[str] = ()) -> Sections:
    return _with_ids(quiz, issued_ids).moved(index, to) if index != to else quiz


def without_question(quiz: Sections, index: int, issued_ids: Collection[str] = ()) -> Sections:
    return _with_ids(quiz, issued_ids).removed(index)


def with_part(stated: Settings) -> Settings:
    """Return a formula question with one more part. Its own answer, if it has one, becomes the first."""
    if len(parts := parts_of(stated)) >= MOST_PARTS:
        raise InputError(f"a question may have up to {MOST_PARTS} parts.")
    if not parts:
        first = {name: value for name, value in stated.items() if name in fields_of(FormulaPart) and name != "text"}
        stated, parts = {name: value for name, value in stated.items() if name not in first}, [{"text": ""} | first]
    return stated | {"part": [*parts, {"text": ""}]}


def without_part(stated: Settings, index: int) -> Settings:
    """Return a formula question without the part at this index."""
    parts = [part for place, part in enumerate(parts_of(stated)) if place != index]
    return {name: value for name, value in stated.items() if name != "part"} | ({"part": parts} if parts else {})
