"""Write the term's page: each student's scores and total, how each topic went, and who is falling behind.

`page` gathers the values for templates/pages/term.html.j2. The page's script builds its tables, so each score is sent
as a cell of three items: the number that it sorts by, its text, and its CSS classes.
"""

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

_WORDS = {"absent": "–", "review": "to review"}  # for the states that are not shown by their own names
_HIGH = 0.75  # the share of the marks from which a score is shaded as high
_EMPTY = [None, "–", "score quiet"]  # the cell for no score


def _shaded(share: Fraction, text: str = "", look: str = "") -> list[Any]:
    """Return the cell for a share of the marks, shaded by how high it is. It shows `text`, or else a percentage."""
    if share < LOW:
        band = "low"
    else:
        band = "middling" if share < _HIGH else "high"
    return [round(float(share), 4), text or decimal(100 * share, 1), f"score {band} {look}".strip()]


def _cell(score: QuizScore, is_dropped: bool) -> list[Any]:
    """Return the cell for one quiz's score. A dropped quiz is one that does not count towards the student's total."""
    if score.share is None:
        return [None, _WORDS.get(score.state, score.state), "score " + ("quiet" if score.is_settled else "waiting")]
    return _shaded(score.share, "missing" if score.state == "missing" else "", "dropped" if is_dropped else "")


def _total_cell(row: TermRow) -> list[Any]:
    """Return the cell for a student's total, with their letter if it is final, and "so far" if it is not."""
    if row.so_far is None:
        return _EMPTY
    order, text, classes = _shaded(row.so_far, look="total")
    if row.total is None:
        return [order, f"{text} so far", "score waiting"]
    return [order, f"{text} ({row.letter})" if row.letter else text, classes]


def _cells(student: str, row: TermRow) -> list[Any]:
    """Return a student's row of the page's table: id, name, total, other columns and each quiz's score."""
    others = (_EMPTY if share is None else _shaded(share) for share in row.columns.values())
    scores = (_cell(score, quiz not in row.counted) for quiz, score in row.scores.items())
    return [student, row.name, _total_cell(row), *others, *scores]


def _weakest(student: str, topics: dict[str, TopicResults]) -> str:
    """Return the topic on which a student has done worst, with their percentage, or "" if they have lost no marks."""
    shares = {title: topic.students[student].share for title, topic in topics.items() if student in topic.students}
    title = min(shares, key=shares.__getitem__, default="")
    return f"{title} ({shares[title]:.0%})" if title and shares[title] < 1 else ""


def _quiz(week: Week) -> dict[str, Any]:
    """Return what the page says of one quiz: its title, its mean, and how many students are in each state."""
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
        histogram=histogram(shares, out_of=1),
        quizzes={name: _quiz(week) for name, week in term.quizzes.items()},
        topics=topics,
        behind=[
            [
                student,
                students[student].name,
                _total_cell(students[student]),
                reasons[student],
                _weakest(student, topics),
            ]
            for student in behind
        ],
        rows=[_cells(student, row) for student, row in students.items()],
    )
