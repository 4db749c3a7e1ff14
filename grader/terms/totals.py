"""Work out each student's total for the term, from the quizzes' weights or from the course's grading scheme.

`term_of` is the way in. For separate quizzes, the total is a weighted mean, perhaps of each student's best few
(`_weighted_term`). For a course, that is then replaced by what its formula gives, if it has one (`_course_term`). A
share is a score as a fraction of the full marks, and a `Week` (weeks.py) is one quiz with its scores.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path

from grader.grading.ledger import Ledger
from grader.issuing.outside import scheme_now
from grader.matching.directory import Directory
from grader.operations.opening import issued_ledger, open_course, open_quiz, quiz_named_by
from grader.store.course import Course, Scheme
from grader.store.folder import Location
from grader.terms.people import class_of
from grader.terms.scheme import Grader, letter_for
from grader.terms.unissued import unissued_scheme
from grader.terms.weeks import ABSENT, QuizScore, Week, week_of
from problems.answers import Number
from problems.errors import InputError, unknown

Weights = Mapping[str, str | float]


@dataclass(frozen=True)
class TermRow:
    """One student. The dicts are by quiz, and shares run from 0 to 1."""

    name: str
    ids: dict[str, str]  # the student's id in each quiz that they were issued
    scores: dict[str, QuizScore]
    counted: tuple[str, ...]  # the quizzes that are not dropped
    so_far: Fraction | None  # their total from the quizzes that are settled
    waiting: tuple[str, ...]  # the quizzes that keep it from being final
    lacking: tuple[str, ...] = ()  # what a course's formula needs, and this student has no mark for
    columns: dict[str, Fraction | None] = field(default_factory=dict)  # a course's outside marks and groups
    letter: str = ""

    @property
    def total(self) -> Fraction | None:
        return None if self.waiting or self.lacking else self.so_far


@dataclass(frozen=True)
class Term:
    """A term's quizzes and their weights, with a row for each student."""

    quizzes: dict[str, Week]  # by the headings of their columns
    weights: dict[str, Fraction]
    best: int | None  # how many of each student's quizzes count, or None for all
    students: dict[str, TermRow]
    directory: Directory  # finds a student by any of their ids
    scheme: Scheme = field(default_factory=Scheme)
    title: str = "The term"
    notices: tuple[str, ...] = ()
    unissued: str = ""  # why the totals may not be given out, if the course file has another scheme by now


def best_of(shares: Mapping[str, Fraction], weights: Mapping[str, Fraction], best: int) -> tuple[list[str], Fraction]:
    """Return the quizzes whose weighted mean is highest, and that mean.

    With weights, these need not have the highest shares. This is Dinkelbach's method: take those that stand furthest
    above the mean so far, until it rises no more.
    """
    mean = Fraction(0)
    while True:
        above = {name: weights[name] * (share - mean) for name, share in shares.items()}
        kept = sorted(above, key=above.__getitem__, reverse=True)[:best]
        new_mean = sum(weights[name] * shares[name] for name in kept) / sum(
            (weights[name] for name in kept), Fraction(0)
        )
        if new_mean == mean:
            return kept, mean
        mean = new_mean


def _row(
    name: str, ids: dict[str, str], quizzes: Mapping[str, Week], weights: Mapping[str, Fraction], best: int
) -> TermRow:
    """Return a student's row, with the weighted mean of their `best` quizzes. `ids` has their id in each quiz."""
    scores = {quiz: week.scores[ids[quiz]] if quiz in ids else ABSENT for quiz, week in quizzes.items()}
    shares = {quiz: score.share for quiz, score in scores.items() if score.share is not None and weights[quiz]}
    counted, mean = best_of(shares, weights, best) if shares else ([], None)
    waiting = tuple(quiz for quiz, score in scores.items() if weights[quiz] and not score.is_settled)
    return TermRow(name, ids, scores, tuple(counted), mean, waiting)


def _in_order(folders: list[Path]) -> list[Path]:
    """Return the folders in numerical order if they came in alphabetical order.

    A shell's week* has week10 before week2.
    """

    def naturally(folder: Path) -> str:
        return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(9), str(folder))  # each number, padded

    return sorted(folders, key=naturally) if folders == sorted(folders) else folders


def _headed(weeks: Sequence[Week]) -> dict[str, Week]:
    """Return the weeks by heading: the quizzes' names or, where those clash, the folders' names or paths."""
    ways = [(week.key.quiz, week.folder.resolve().name, str(week.folder.resolve())) for week in weeks]
    taken = Counter([*(name for names in ways for name in set(names)), "student", "name", "total"])
    return {next((name for name in names if taken[name] == 1), names[-1]): week for names, week in zip(ways, weeks)}


def _weights(stated: Weights, quizzes: Mapping[str, Week]) -> dict[str, Fraction]:
    """Return each quiz's weight. A practice quiz shows its answers, so beside graded ones it has none."""
    has_graded = any(week.key.mode == "graded" for week in quizzes.values())
    weights = {quiz: Fraction(week.key.mode == "graded" or not has_graded) for quiz, week in quizzes.items()}
    for name, text in stated.items():
        named = [quiz for quiz, week in quizzes.items() if name in (quiz, week.key.quiz)]
        named = named or [quiz for quiz, week in quizzes.items() if week.folder.resolve() == Path(name).resolve()]
        if not named:
            raise unknown("quiz under --weight", name, quizzes)
        weight = Number().read(str(text).removesuffix("%")).value
        if weight is None or weight < 0:
            raise InputError(f'the weight of {name} must be a number, 0 or more, as in "{name}=2".')
        weights |= dict.fromkeys(named, Fraction(weight))
    if not any(weights.values()):
        raise InputError("every quiz has the weight 0, so there is nothing to add up.")
    return weights


def _without_copies(ledgers: list[Ledger]) -> tuple[list[Ledger], list[str]]:
    """Return the quizzes without any copy of one of them, such as a backup, and a notice for each that is left out."""

    def standing(ledger: Ledger) -> tuple[int, bool, int]:
        """Rank the copies of a quiz: by the latest change, then by being the original, then by the shortest path."""
        course = ledger.course
        return ledger.last_change, course.settings.issued_into == str(course.folder.resolve()), -len(str(ledger.folder))

    def identity(ledger: Ledger) -> tuple[str, str]:
        return ledger.course.settings.id, ledger.variants.sheet.quiz

    newest = {identity(ledger): ledger for ledger in sorted(ledgers, key=standing)}
    copies = [ledger for ledger in ledgers if newest[identity(ledger)] is not ledger]
    notices = [f"{copy.folder} is a copy of {newest[identity(copy)].folder}, so it does not count." for copy in copies]
    return [ledger for ledger in ledgers if ledger not in copies], notices


def _weighted_term(quizzes: dict[str, Week], best: int | None, weights: Weights | None) -> Term:
    """Return the term whose totals are a weighted mean of the quizzes, or of each student's best."""
    weighted = _weights(weights or {}, quizzes)
    most = sum(map(bool, weighted.values()))
    if best is not None and not 1 <= best <= most:
        raise InputError(f"--best must be from 1 to {most}, the number of quizzes that count.")
    people, ids = class_of(list(quizzes.values()))
    students = {}
    for student, record in people.items():
        own = {quiz: known[student] for quiz, known in zip(quizzes, ids) if student in known}
        students[student] = _row(record.name, own, quizzes, weighted, best or len(quizzes))
    return Term(quizzes, weighted, best, students, Directory(people, {}))


def _course_term(course: Course, best: int | None, weights: Weights | None) -> Term:
    """Return a course's term, with totals and letters by its [grading] table if it has one."""
    scheme, listings = scheme_now(course), course.quizzes()
    if scheme.total and (best or weights):
        raise InputError("the course file's [grading] says how the marks add up, so leave out --best and --weight.")
    if not listings:
        raise InputError(f"{course.folder} has no quizzes yet.")
    quizzes = {name: week_of(issued_ledger(course, name)) for name in listings}
    practice = {name for name, week in quizzes.items() if week.key.mode == "practice"}
    grader = Grader(scheme, list(listings.values()), practice)
    # The plain mean of the quizzes that the formula uses stands in as "so far", until the formula has a value.
    term = _weighted_term(
        quizzes, best, {name: int(name in grader.quizzes) for name in quizzes} if grader.quizzes else weights
    )
    students = {}
    for student, row in term.students.items():
        standing = grader.standing(student, row.scores)
        row = replace(row, columns=standing.columns)
        if scheme.total:
            so_far = row.so_far if standing.total is None else standing.total
            waiting = row.waiting if grader.quizzes else ()
            row = replace(row, counted=standing.counted, so_far=so_far, waiting=waiting, lacking=standing.lacking)
        students[student] = replace(row, letter=letter_for(scheme, row.total))
    notices = tuple(
        f"{mark.path} is not there, so {mark.name} has the marks that it had at the last issue or backup."
        for mark in scheme.outside
        if not Path(mark.path).is_file()
    )
    unissued = unissued_scheme(course)
    notices += (unissued,) if unissued else ()
    return replace(
        term, students=students, scheme=scheme, title=course.settings.title, notices=notices, unissued=unissued
    )


def term_of(folders: Iterable[Location], best: int | None = None, weights: Weights | None = None) -> Term:
    """Return the totals of a course, or of these quizzes. `weights` go by the names of quizzes or their folders."""
    paths = _in_order(list({Path(folder).resolve(): Path(folder) for folder in folders}.values()))
    if not paths:
        raise InputError("name the folder of the course, or those of the term's quizzes.")
    # The one folder is a whole course, and not one of its quizzes.
    if len(paths) == 1 and quiz_named_by(course := open_course(paths[0]), paths[0]) is None:
        return _course_term(course, best, weights)
    ledgers, notices = _without_copies([open_quiz(path) for path in paths])
    return replace(
        _weighted_term(_headed([week_of(ledger) for ledger in ledgers]), best, weights), notices=tuple(notices)
    )
