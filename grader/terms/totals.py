"""Each student's total for the term."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from grader.matching.directory import Directory
from grader.store.folder import Location
from grader.store.key import require_key
from grader.terms.people import class_of
from grader.terms.weeks import ABSENT, Score, Week, week_in
from problems.answers import Number
from problems.errors import InputError, unknown

Weights = Mapping[str, str | float]


@dataclass(frozen=True)
class Row:
    """One student. The dicts are by quiz, and shares run from 0 to 1."""

    name: str
    ids: dict[str, str]  # in each quiz that they were issued
    scores: dict[str, Score]
    counted: tuple[str, ...]
    so_far: Fraction | None  # from what is settled
    waiting: tuple[str, ...]  # the quizzes that keep it from being final

    @property
    def total(self) -> Fraction | None:
        return None if self.waiting else self.so_far


@dataclass(frozen=True)
class Term:
    quizzes: dict[str, Week]  # by the headings of their columns
    weights: dict[str, Fraction]
    best: int | None
    students: dict[str, Row]
    directory: Directory


def best_of(shares: Mapping[str, Fraction], weights: Mapping[str, Fraction], best: int) -> tuple[list[str], Fraction]:
    """The quizzes whose weighted mean is highest, and that mean. With weights, these need not have the highest shares.

    This is Dinkelbach's method: take those that stand furthest above the mean so far, until it rises no more.
    """
    mean = Fraction(0)
    while True:
        above = {name: weights[name] * (share - mean) for name, share in shares.items()}
        kept = sorted(above, key=above.__getitem__, reverse=True)[:best]
        before, mean = (
            mean,
            sum(weights[name] * shares[name] for name in kept) / sum(map(weights.__getitem__, kept), Fraction(0)),
        )
        if mean == before:
            return kept, mean


def _row(
    name: str, ids: dict[str, str], quizzes: Mapping[str, Week], weights: Mapping[str, Fraction], best: int
) -> Row:
    scores = {quiz: week.scores[ids[quiz]] if quiz in ids else ABSENT for quiz, week in quizzes.items()}
    shares = {quiz: score.share for quiz, score in scores.items() if score.share is not None and weights[quiz]}
    counted, mean = best_of(shares, weights, best) if shares else ([], None)
    waiting = tuple(quiz for quiz, score in scores.items() if weights[quiz] and not score.is_settled)
    return Row(name, ids, scores, tuple(counted), mean, waiting)


def _in_order(folders: list[Path]) -> list[Path]:
    """A shell's week* has week10 before week2."""

    def naturally(folder: Path) -> str:
        return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(9), str(folder))  # each number, padded

    return sorted(folders, key=naturally) if folders == sorted(folders) else folders


def _headed(weeks: Sequence[Week]) -> dict[str, Week]:
    """By the quizzes' names or, where those clash, the folders' names or paths."""
    ways = [(week.key.quiz, week.folder.resolve().name, str(week.folder.resolve())) for week in weeks]
    taken = Counter([*(name for names in ways for name in set(names)), "student", "name", "total"])
    return {next((name for name in names if taken[name] == 1), names[-1]): week for names, week in zip(ways, weeks)}


def _weights(stated: Weights, quizzes: Mapping[str, Week]) -> dict[str, Fraction]:
    weights = dict.fromkeys(quizzes, Fraction(1))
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


def term_of(folders: Iterable[Location], best: int | None = None, weights: Weights | None = None) -> Term:
    """Nothing is written. `weights` go by the names of quizzes or their folders; any other quiz has the weight 1."""
    paths = _in_order(list({Path(folder).resolve(): Path(folder) for folder in folders}.values()))
    if not paths:
        raise InputError("name the folders of the term's quizzes.")
    for path in paths:
        require_key(path)
    quizzes = _headed([week_in(path) for path in paths])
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
