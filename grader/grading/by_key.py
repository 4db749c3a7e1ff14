"""Mark students' answers by the key alone, before any decision of the staff.

A batch of students is marked one question at a time: all their answers to it are read, and then all are compared with
their keys. The code for each step then stays in the processor's cache.

Each answer is first read, which turns its text into a value, and then compared with the key. A doubt is a sentence that
sends an answer to a person. `marked_together` is the way in for a batch, and `marked` for one student.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple, TypeAlias

from grader.kinds import issued_kind
from grader.reading.meaning import meanings
from grader.store.answers import Answer
from grader.store.key import Questions
from grader.store.results import TO_MARK, decimal
from problems.answers.base import Reading
from problems.questions.marking import Mark, mark_question
from problems.questions.question import Part, Question

PartMark: TypeAlias = tuple[str, Mark, str]  # a part's name, its mark, and any reason why a person should look at it
_Meanings: TypeAlias = tuple[dict[str, Reading], dict[str, str]]  # each part's reading, and each part's doubt


class AnsweredQuestions(NamedTuple):
    """One student's questions and answers."""

    questions: Questions
    answers: Mapping[str, Answer]
    decimals: int


def _to_mark(question: Question) -> str:
    """Return the review item's text for a written question, with its rubric."""
    rubric = "".join(f"\n- {row.shown}: {row.text}" for row in question.rubric)
    return f"{TO_MARK}, out of {decimal(question.worth)}.{rubric}"


def _may_follow(part: Part, mark: Mark, marks: Mapping[str, Mark]) -> str:
    """Return a doubt about a wrong answer that may be rightly worked from an earlier one which could not be read."""
    # `follows` names the earlier parts from whose answers this one may be worked. A choice among options earns no such
    # credit.
    if not part.follows or part.form == "choice" or mark.verdict not in ("wrong", "partial"):
        return ""
    unread = [earlier for earlier in part.follows if marks[earlier].marks is None]
    return f"It may be right, given their own answer to {' and '.join(unread)}, which was not read." if unread else ""


def _failed(question: Question, error: Exception) -> list[PartMark]:
    """Return marks that send a whole question to a person, since our own bug is never a student's failure."""
    note = f"kmquiz failed on this answer ({error!r:.200}); please report this."
    return [(name, Mark("unreadable", None, note=note), note) for name in question.parts]


def _read(question: Question, work: AnsweredQuestions) -> _Meanings | Exception:
    """Return the readings of a student's answers to one question, or the error with which kmquiz failed."""
    try:
        return meanings(question, work.answers, work.decimals)
    except Exception as error:
        return error


def _compared(question: Question, read: _Meanings | Exception, decimals: int) -> Iterator[PartMark]:
    """Yield the mark of each part of a question whose answers have been read."""
    if isinstance(read, Exception):
        yield from _failed(question, read)
        return
    readings, doubts = read
    try:
        # `issued_kind` finds a question's Python, for marking that needs more than the stored key.
        marks = mark_question(question, readings, decimals, issued_kind)
    except Exception as error:
        yield from _failed(question, error)
        return
    for name, mark in marks.items():
        doubt = doubts[name]
        if mark.marks is None and not doubt:  # it waits for a person, or it would count as 0 unseen
            doubt = _to_mark(question) if question.parts[name].is_written else mark.note
        yield name, mark, doubt or _may_follow(question.parts[name], mark, marks)


def marked_together(works: Sequence[AnsweredQuestions]) -> list[list[PartMark]]:
    """Return the marks of all the parts in each student's work."""
    all_marks: list[list[PartMark]] = [[] for _ in works]
    for questions in zip_longest(*[work.questions.values() for work in works]):  # everyone's first, and so on
        asked = [(question, work, marks) for question, work, marks in zip(questions, works, all_marks) if question]
        all_read = [_read(question, work) for question, work, _ in asked]
        for (question, work, marks), read in zip(asked, all_read):
            marks += _compared(question, read, work.decimals)
    return all_marks


def marked(questions: Questions, answers: Mapping[str, Answer], decimals: int) -> list[PartMark]:
    """Return the marks of all the parts in one student's work."""
    return marked_together([AnsweredQuestions(questions, answers, decimals)])[0]
