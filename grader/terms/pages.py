"""Write the term's page: each student's scores and total, how each topic went, and who is falling behind."""

from collections import Counter
from fractions import Fraction
from statistics import fmean, median
from typing import Any

from grader.reports.class_report import as_script
from grader.reports.statistics import histogram
from grader.store.results import decimal
from grader.terms.totals import Term, TermRow
from grader.terms.trends import LOW, TopicResults, topics_of, why_behind
from grader.terms.weeks import QuizScore, Week

_WORDS = {"absent": "–", "review": "to review"}


def _shaded(share: Fraction, text: str = "", look: str = "") -> list[Any]:
    """Return a cell of a listing: what it sorts by, its text and its classes."""
    band = "low" if share < LOW else "middling" if share < 0.75 else "high"
    return [round(float(share), 4), text or decimal(100 * share, 1), f"score {band} {look}".strip()]


def _cell(score: QuizScore, is_dropped: bool) -> list[Any]:
    if score.share is None:
        return [None, _WORDS.get(score.state, score.state), "score " + ("quiet" if score.is_settled else "waiting")]
    return _shaded(score.share, "missing" * (score.state == "missing"), "dropped" * is_dropped)


def _cells(student: str, row: TermRow) -> list[Any]:
    """Return a student's row of the page's table: id, name, total, other columns and each quiz's score."""
    total: list[Any] = [None, "–", "score quiet"]
    if row.so_far is not None:
        total = _shaded(row.so_far, look="total")
        if row.total is None:
            total[1:] = [f"{total[1]} so far", "score waiting"]
        elif row.letter:
            total[1] += f" ({row.letter})"
    others = ([None, "–", "score quiet"] if share is None else _shaded(share) for share in row.columns.values())
    scores = (_cell(score, quiz not in row.counted) for quiz, score in row.scores.items())
    return [student, row.name, total, *others, *scores]


def _weakest(student: str, topics: dict[str, TopicResults]) -> str:
    shares = {title: topic.students[student].share for title, topic in topics.items() if student in topic.students}
    title = min(shares, key=shares.__getitem__, default="")
    return f"{title} ({shares[title]:.0%})" if title and shares[title] < 1 else ""


def _quiz(week: Week) -> dict[str, Any]:
    shares = [float(score.share or 0) for score in week.scores.values() if score.state == "graded"]
    states = Counter(score.state for score in week.scores.values())
    return {"title": week.key.title, "mean": fmean(shares) if shares else None, "states": states}


def page(term: Term) -> str:
    """Return the term's page as HTML."""
    from templates.environment import render

    topics, students = topics_of(term), term.students
    shares = [float(row.so_far) for row in students.values() if row.so_far is not None]
    reasons = {student: why for student, row in students.items() if (why := why_behind(term, row))}
    behind = sorted(reasons, key=lambda student: students[student].so_far or 0)
    return render(
        "pages/term.html.j2",
        term=term,
        script=as_script,
        decimal=decimal,
        final=sum(row.total is not None for row in students.values()),
        columns=next((list(row.columns) for row in students.values()), []),
        waiting=sum(bool(row.waiting or row.lacking) for row in students.values()),
        median=median(shares) if shares else None,
        histogram=histogram(shares, 1),
        quizzes={name: _quiz(week) for name, week in term.quizzes.items()},
        topics=topics,
        behind=[
            [*_cells(student, students[student])[:3], reasons[student], _weakest(student, topics)] for student in behind
        ],
        rows=[_cells(student, row) for student, row in students.items()],
    )
