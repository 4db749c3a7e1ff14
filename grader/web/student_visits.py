"""What all of a student's pages for one quiz share: who may open them, and how the student's answers are read.

`student_visit` admits a request and returns a `StudentVisit`, which is passed to the page's function. The pages are in
answering.py, student_files.py, receipts.py and student_marks.py.
"""

from dataclasses import dataclass
from functools import cached_property
from logging import getLogger
from typing import Any

from markupsafe import Markup
from starlette.exceptions import HTTPException
from starlette.requests import Request

from grader.store.answers import Answer
from grader.store.clock import Calendar
from grader.store.ids import file_stem
from grader.store.variants import StoredVariant
from grader.web import papers
from grader.web.learners import learner_of
from grader.web.limits import is_sitting_an_exam
from grader.web.papers import AnswerMessage
from grader.web.quizzes import QuizStanding, ServedQuiz
from grader.web.visits import Visit, person_in

NO_LINK = "Open your own link to see this page. If it has been replaced, ask your teacher for the new one."
HOME = "/quiz/{quiz}/{student}"


@dataclass
class StudentVisit(Visit):
    """A student's request about one of their quizzes."""

    quiz: ServedQuiz
    student: str

    @cached_property
    def standing(self) -> QuizStanding:
        """Return where the student stands with the quiz. Refuse the request if they may not see it now."""
        if not (found := self.quiz.standing(self.student)):
            raise HTTPException(403, NO_LINK)
        if found.access.phase == "before" and found.access.dates.opens:
            raise HTTPException(403, f"This quiz opens on {self.when(found.access.dates.opens)}.")
        if found.sheet.mode == "practice":
            self._check_gives_nothing_away()
        return found

    def _check_gives_nothing_away(self) -> None:
        """Refuse a practice quiz while the answers that it shows could be used in a graded one."""
        if is_sitting_an_exam(learner_of(self)):
            raise HTTPException(403, "Practice quizzes show their answers, so they are closed while you sit an exam.")
        with self.quiz.live.reading() as cases:
            if cases.repeats.open_elsewhere():
                raise HTTPException(403, "This practice quiz is closed while a graded quiz asks one of its questions.")

    @cached_property
    def variant(self) -> tuple[StoredVariant, bytes]:
        """Return the student's variant and its questions, which hold the key. A worker draws it on first use."""
        with self.quiz.live.reading() as cases:
            if not cases.variants.drawn(self.student):
                cases.variants.read_new_rows()  # a worker process may have drawn it
            if variant := cases.variants.drawn(self.student):
                return variant, cases.variants.stored(variant)
        self.site.pools.pages.run(self.who, papers.draw_for, self.quiz.folder, self.student)
        with self.quiz.live.reading() as cases:
            variant = cases.variants.current(self.student)
            return variant, cases.variants.stored(variant)

    @property
    def home(self) -> str:
        return self.quiz.home(self.student)

    @property
    def calendar(self) -> Calendar:
        return self.quiz.course.calendar

    def context(self) -> dict[str, Any]:
        return {"role": "student", "standing": self.standing, "home": self.home, "signed_in": self.standing.name}


def student_visit(request: Request) -> StudentVisit:
    """Admit a student to their own quiz page, and refuse anyone else."""
    served, quiz = request.app.state.site.quiz_at(request.path_params["quiz"])
    member = served and person_in(request, served)
    if not (quiz and member) or file_stem(member.id) != request.path_params["student"]:
        raise HTTPException(403, NO_LINK)
    return StudentVisit(request, f"{served.slug}/{member.id}", quiz, member.id)


def read_answers(visit: StudentVisit, answers: dict[str, Answer], in_full: bool = False) -> dict[str, AnswerMessage]:
    """Return, for each part, a message that tells the student how their answer is read.

    With `in_full`, the student has asked for a check, so their code is run too. If the server is too busy to read an
    answer now, its message says so. The answer is kept and counts all the same.
    """
    if not answers:
        return {}
    sheet, (variant, stored), pools = visit.standing.sheet, visit.variant, visit.site.pools
    pool = pools.code if in_full and any(part.code for part in sheet.parts.values()) else pools.readings
    # Each part's last message is remembered with its inputs, so a reload or a receipt reads nothing again.
    remembered = {} if in_full else visit.quiz.readings.setdefault(visit.student, {})
    inputs = {name: (variant.digest, sheet.mode, sheet.decimals, answer) for name, answer in answers.items()}
    messages = {}
    for name in answers:
        last_inputs, last_message = remembered.get(name, (None, None))
        if last_inputs == inputs[name]:
            messages[name] = last_message
    unread = {name: answer for name, answer in answers.items() if name not in messages}
    try:
        if unread:
            messages |= pool.run(visit.who, papers.readings, sheet, stored, unread, in_full)
        remembered |= {name: (inputs[name], messages[name]) for name in unread}
        return {name: messages[name] for name in answers}
    except HTTPException as error:
        reason = error.detail
    except Exception:  # our own bug must not keep a student from their quiz
        getLogger(__name__).exception("kmquiz failed to read an answer")
        reason = "kmquiz failed on it, which is not your fault."
    return dict.fromkeys(answers, AnswerMessage("busy", Markup("<p>Saved, but not read. %s</p>") % reason))
