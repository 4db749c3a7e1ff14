"""A student's page of marks for one quiz: their feedback, and their requests for a second look.

Marking is slow beside showing a page, so a summary of each student's marks is kept, with a digest of all that it
depends on.
"""

from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup
from msgspec.structs import replace
from starlette.exceptions import HTTPException
from starlette.responses import Response

from grader.grading.cases import Cases
from grader.grading.withholding import Withholding
from grader.operations.live import live_at
from grader.reports import feedback
from grader.store.facts import Appealed
from grader.store.ids import digest_of
from grader.store.program import program_digest
from grader.store.results import PartResult
from grader.student.mastery import FirstAnswer
from grader.student.records import PracticeRecords, ShownMarks
from grader.student.skills import outcomes_of
from grader.web.advice import address_after
from grader.web.learners import learner_of
from grader.web.limits import is_sitting_an_exam, quiz_that_is_over
from grader.web.papers import body_of
from grader.web.quizzes import ServedQuiz, day_of
from grader.web.scanning import own_pages
from grader.web.student_visits import HOME, StudentVisit, student_visit
from grader.web.visits import Visit, redirect_to, route
from problems.errors import InputError

LONGEST_APPEAL = 2000


class VisibleMarks(NamedTuple):
    """The portion of their result on a quiz that a student may see."""

    marks: ShownMarks
    parts: dict[str, PartResult]
    outcomes: dict[str, FirstAnswer]  # what each answer shows of their skills, for Practice
    page: Markup  # their feedback, if it was asked for


def _requests(cases: Cases, student: str) -> list[tuple[Appealed, bool]]:
    """Return a student's requests for a second look, each with whether it still waits for a marker."""
    requests = (asked for asked in cases.state.appeals.get(student, ()) if asked.part in cases.sheet.parts)
    return [(asked, asked in cases.state.waiting.get((student, asked.part), ())) for asked in requests]


def _basis(cases: Cases, student: str) -> str:
    """Return a digest of all that the marks which a student sees depend on."""
    case = cases.of(student, weigh=False)
    attempts = [attempt.id for attempt in cases.attempts(student)]
    withheld = Withholding(cases).of(student, case.attempt)
    rules = cases.state.revision, cases.state.policy, program_digest()
    return digest_of(case, attempts, withheld, _requests(cases, student), rules)


def marked(folder: Path, slug: str, student: str, with_page: bool) -> VisibleMarks | None:
    """Return a student's result, or None if none of their work could be marked. This runs in a worker process."""
    live = live_at(folder)
    with live.reading() as cases:
        basis, replies = _basis(cases, student), sum(not is_waiting for _, is_waiting in _requests(cases, student))
    if not (shown := live.feedback(student)):
        return None
    view, withheld = shown
    result = view.result
    with live.reading() as cases:
        day = day_of(cases.state.attempts.get(result.attempt), cases.calendar)
    # `withheld` names the questions whose solutions, and those whose verdicts, the student may not see yet.
    solved = {name: question for name, question in view.questions.items() if name not in withheld.solutions}
    outcomes = outcomes_of(slug, solved, result, day)
    withheld_parts = {part for name in withheld.verdicts for part in view.questions[name].parts}
    parts = {name: part_result for name, part_result in result.parts.items() if name not in withheld_parts}
    total = None if withheld.verdicts else result.total
    comments = [
        override.comment
        for override in (result.checked, *(part_result.override for part_result in parts.values()))
        if override
    ]
    # This digest tells later whether the marks or comments have changed since the student last read them.
    content = digest_of(total, [part_result.marks for part_result in parts.values()], list(filter(None, comments)))
    page = ""
    if with_page:
        links = {name: address_after(outcome) for name, outcome in outcomes.items() if outcome.verdict == "wrong"}
        page = feedback.page(live.sheet, student, view.questions, result, withheld, links).decode()
    return VisibleMarks(
        ShownMarks(basis, total, result.status == "graded", content, replies), parts, outcomes, body_of(page)
    )


def marks_now(
    visit: Visit, records: PracticeRecords, quiz: ServedQuiz, student: str, kept: ShownMarks | None
) -> ShownMarks | None:
    """Return a student's marks on a quiz. They are worked out only if something has changed since they were `kept`."""
    with quiz.live.reading() as cases:
        if kept and kept.basis == _basis(cases, student):
            return kept
    # The last argument is `with_page`, since a job takes no keywords.
    if not (found := visit.site.pools.marks.run(visit.who, marked, quiz.folder, quiz.slug, student, False)):
        return None
    marks = (
        replace(found.marks, read_content=kept.read_content, read_replies=kept.read_replies) if kept else found.marks
    )
    records.save_marks(student, quiz.slug, marks, found.outcomes)
    return marks


def _ask_for_a_second_look(visit: StudentVisit) -> Response:
    """Record a student's request that a marker look at one part again."""
    standing, part, reason = visit.standing, visit.text("part"), visit.text("reason")
    if not standing.has_marks or part not in standing.sheet.parts or not 0 < len(reason) <= LONGEST_APPEAL:
        raise InputError(f"Choose a part that has marks, and say why in at most {LONGEST_APPEAL:,} characters.")
    visit.site.hand_ins.count(visit.who)  # refuses too many in a minute
    appeal = Appealed(visit.student, part, reason)
    visit.quiz.live.record("ask for a second look", visit.student, lambda _: [appeal], lasting=True)
    return redirect_to(f"{visit.home}/marks#requests")


def _note_as_read(visit: StudentVisit, found: VisibleMarks) -> bool:
    """Record that the student has now read these marks. Return whether a reply among them is new to them."""
    slug = visit.quiz.slug
    records = next(served.practice for served in visit.site.courses if slug in served.quizzes)
    kept = records.shown_marks(visit.student).get(slug)
    read = replace(found.marks, read_content=found.marks.content, read_replies=found.marks.replies)
    if read != kept:
        records.save_marks(visit.student, slug, read, None if kept and kept.basis == read.basis else found.outcomes)
    return read.replies > (kept.read_replies if kept else 0)


def _marks(visit: StudentVisit) -> Response:
    """Show the student's feedback, as far as they may see it or, on a post, take a request for a second look."""
    if visit.is_post:
        return _ask_for_a_second_look(visit)
    quiz, student, found = visit.quiz, visit.student, None
    learner = learner_of(visit)
    if visit.standing.has_marks:
        if is_sitting_an_exam(learner):
            raise HTTPException(403, "Your earlier feedback is closed while you sit an exam.")
        found = visit.site.pools.marks.run(visit.who, marked, quiz.folder, quiz.slug, student, True)
    with quiz.live.reading() as cases:
        requests = _requests(cases, student)
    over = quiz_that_is_over(learner, quiz.slug)
    return visit.page(
        "marks",
        marked=found,
        pages=own_pages(visit),
        requests=requests,
        has_new_reply=bool(found and _note_as_read(visit, found)),
        retry=quiz.slug if over and over.questions else "",
        longest=LONGEST_APPEAL,
    )


ROUTES = [route(f"{HOME}/marks", student_visit, _marks, "GET POST")]
