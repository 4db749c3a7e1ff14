"""The staff's page on what the class finds hard: the commonest skills and mistakes of a week, by section.

A skill is a kind of question in one week of the course, and a mistake is a named wrong way to do one. The page counts
the students who went wrong in each during seven days, in quizzes and in practice together. A TA sees only the sections
that they look after.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

from starlette.responses import Response

from grader.grading.issued import issued_to
from grader.operations.opening import open_course, open_quiz
from grader.store import clock
from grader.store.key import questions_of
from grader.store.people import Member
from grader.student.mastery import FirstAnswer, Skill
from grader.student.records import PracticeRecords
from grader.student.skills import outcomes_of
from grader.terms.weeks import week_of
from grader.web.advice import skill_title
from grader.web.quizzes import ServedQuiz, day_of
from grader.web.staff import StaffVisit, staff
from grader.web.visits import route
from problems.topics import kind_named
from templates.titles import in_words

WEEK = timedelta(days=7)
MOST_ROWS, MOST_WEEKS_BACK = 15, 520
ALL = ""  # stands for the sections together


class Days(NamedTuple):
    """A run of days, with both ends."""

    first: date
    last: date


@dataclass
class SkillTally:
    """The students who tried a skill, and those of them who went wrong."""

    tried: set[str] = field(default_factory=set)
    wrong: set[str] = field(default_factory=set)


@dataclass
class Findings:
    """The students who went wrong in each skill and each mistake, gathered one answer at a time."""

    skills: dict[Skill, SkillTally] = field(default_factory=dict)
    mistakes: dict[tuple[Skill, str], set[str]] = field(default_factory=dict)  # the students who made each
    answers: Counter[str] = field(default_factory=Counter)  # from "quizzes" and from "practice"

    def add(self, student: str, outcome: FirstAnswer, where: str) -> None:
        self.answers[where] += 1
        tally = self.skills.setdefault(outcome.skill, SkillTally())
        tally.tried.add(student)
        if outcome.verdict == "wrong":
            tally.wrong.add(student)
        for name in outcome.made:
            self.mistakes.setdefault((outcome.skill, name), set()).add(student)


class DifficultyRow(NamedTuple):
    """A skill, or one mistake in it. For each section it has how many students went wrong, and how many tried."""

    skill: Skill
    mistake: str  # in words, as Markdown
    counts: dict[str, tuple[int, int]]


def _quiz_outcomes(slug: str, folder: Path, days: Days) -> Iterator[tuple[str, FirstAnswer]]:
    """Yield each student's answer to each marked part of a quiz, for the work handed in on these days."""
    ledger = open_quiz(folder)
    results = week_of(ledger).results
    for student, result in results.students.items():
        attempt = ledger.state.attempts.get(result.attempt)
        if attempt and days.first <= (day := day_of(attempt, ledger.course.calendar)) <= days.last:
            questions = questions_of(issued_to(ledger.variants, student, attempt).questions)
            for outcome in outcomes_of(slug, questions, result, day).values():
                yield student, outcome


def _mistake_in_words(skill: Skill, name: str) -> str:
    """Return a mistake's name as words. A statement that was misjudged is quoted."""
    concept = kind_named("concept")
    if skill.kind != "concept" or name in concept.mistake_names:
        return in_words(name)
    try:
        # Here the name is a true-or-false statement's id, which is looked up among those of all twelve weeks.
        (statement,) = concept.given((name,), "1-12").spelt_out
    except ValueError:  # an upgrade has withdrawn it
        return in_words(name)
    return f"Took for {'false' if statement.true else 'true'}: “{' '.join(statement.text.split())}”"


def _counts(wrong: set[str], tried: set[str], sections: Mapping[str, set[str]]) -> dict[str, tuple[int, int]]:
    """Return, for each section, how many of its students went wrong and how many tried."""
    return {name: (len(wrong & students), len(tried & students)) for name, students in sections.items()}


def commonest(
    courses: list[Path], quizzes: Mapping[str, Path], days: Days, sections: Mapping[str, set[str]]
) -> tuple[list[DifficultyRow], list[DifficultyRow], Counter[str]]:
    """Return the skills and the mistakes in which most students went wrong. This runs in a worker process."""
    findings = Findings()
    sources = [
        ("practice", PracticeRecords(open_course(folder).database).practice_between(*days)) for folder in courses
    ]
    sources += [("quizzes", _quiz_outcomes(slug, folder, days)) for slug, folder in quizzes.items()]
    for where, outcomes in sources:
        for student, outcome in outcomes:
            if student in sections[ALL]:
                findings.add(student, outcome, where)
    tallies, made_by = findings.skills, findings.mistakes
    skills = sorted(tallies, key=lambda skill: (-len(tallies[skill].wrong), len(tallies[skill].tried)))
    skill_rows = [
        DifficultyRow(skill, "", _counts(tallies[skill].wrong, tallies[skill].tried, sections))
        for skill in skills[:MOST_ROWS]
    ]
    mistakes = sorted(made_by, key=lambda mistake: -len(made_by[mistake]))
    mistake_rows = []
    for skill, name in mistakes[:MOST_ROWS]:
        counts = _counts(made_by[skill, name], tallies[skill].tried, sections)
        mistake_rows.append(DifficultyRow(skill, _mistake_in_words(skill, name), counts))
    return skill_rows, mistake_rows, findings.answers


def _sections(staff_member: Member, students: Iterable[Member]) -> dict[str, set[str]]:
    """Return the students whom this member of staff looks after: all together, and then by section."""
    sections: dict[str, set[str]] = {ALL: set()}
    for student in filter(staff_member.looks_after, students):
        for section in (ALL, *student.sections):
            sections.setdefault(section, set()).add(student.id)
    return dict(sorted(sections.items()))


def _has_work_in(quiz: ServedQuiz, days: Days) -> bool:
    quiz.live.hand_in_saved_work()
    with quiz.live.reading() as cases:
        attempts = list(cases.state.attempts.values())
    return any(days.first <= day_of(attempt, quiz.course.calendar) <= days.last for attempt in attempts)


def _difficulties(visit: StaffVisit) -> Response:
    """Show the table for the seven days that end today, or so many weeks `back`."""
    weeks_back, quizzes = min(visit.number("back"), MOST_WEEKS_BACK), visit.site.quizzes
    last = visit.calendar.local(clock.now()).date() - weeks_back * WEEK
    days = Days(last - WEEK + timedelta(days=1), last)
    courses = [served.course for served in visit.site.courses]
    sections = _sections(visit.member, (student for course in courses for student in course.students().values()))
    folders = {slug: quiz.folder for slug, quiz in quizzes.items() if _has_work_in(quiz, days)}
    skills, mistakes, answers = visit.site.pools.review.run(
        visit.who, commonest, [course.folder for course in courses], folders, days, sections
    )
    return visit.page(
        "difficulties",
        days=days,
        weeks_back=weeks_back,
        sections=list(sections),
        skills=skills,
        mistakes=mistakes,
        answers=answers,
        titles={row.skill: skill_title(row.skill, quizzes) for row in skills + mistakes},
    )


ROUTES = [route("/staff/difficulties", staff, _difficulties)]
