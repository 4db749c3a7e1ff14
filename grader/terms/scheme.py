"""Apply a course's grading scheme to one student: work out each group's mean, the total, and the letter.

The scheme is the [grading] table of the course file. Its total is a formula in percentages, such as "0.4 * weekly + 0.6
* exam". Each name in it is a quiz, a group of quizzes (their mean, perhaps of only the best few), or an outside mark:
one that was given elsewhere and is read from a table.
"""

import re
from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from grader.issuing.grading_scheme import formula_name, term_names
from grader.store.course import Listing, Scheme
from grader.store.results import decimal
from grader.terms.weeks import QuizScore
from problems.errors import InputError
from problems.parsing.formula import calculate
from problems.parsing.values import Refused, Unreadable


class TermStanding(NamedTuple):
    """One student under the scheme. Shares run from 0 to 1."""

    columns: dict[str, Fraction | None]  # each outside mark and each group; None until it is settled
    counted: tuple[str, ...]  # the quizzes that are not dropped
    total: Fraction | None
    lacking: tuple[str, ...]  # what the formula needs, and the student will not get a mark for by waiting


def letter_for(scheme: Scheme, total: Fraction | None) -> str:
    """Return the letter for a total as it is printed, so that a student who reads 80 has what 80 earns."""
    if total is None:
        return ""
    printed = Fraction(decimal(100 * max(total, Fraction(0))))
    reached = {Fraction(least): letter for letter, least in scheme.letters.items() if printed >= Fraction(least)}
    return reached[max(reached)] if reached else ""


class Grader:
    """A grader that applies a scheme to the graded quizzes of a course."""

    def __init__(self, scheme: Scheme, listings: list[Listing], practice: set[str]) -> None:
        self.scheme = scheme
        # The quizzes of each group. A practice quiz counts in none.
        self.groups: dict[str, list[str]] = {listing.group: [] for listing in listings if listing.group}
        for listing in (listing for listing in listings if listing.group and listing.name not in practice):
            self.groups[listing.group].append(listing.name)
        others = {formula_name(name): name for name in (*self.groups, *(mark.name for mark in scheme.outside))}
        words = set(re.findall(r"\w+", scheme.total))
        # The quiz, group or outside mark that each word of the formula stands for.
        # Such as {"week_1": "week-1"}.
        self._used = {word: name for word, name in (term_names(listings) | others).items() if word in words}
        in_groups = {quiz for name in self._used.values() for quiz in self.groups.get(name, ())}
        # The quizzes that the formula uses, by name or through a group.
        self.quizzes = [
            listing.name for listing in listings if listing.name in in_groups or listing.name in self._used.values()
        ]

    def _best(self, group: str, scores: Mapping[str, QuizScore]) -> dict[str, Fraction]:
        """Return a student's shares in those quizzes of a group that count: their best few, or else all."""
        shares = {quiz: share for quiz in self.groups[group] if (share := scores[quiz].share) is not None}
        kept = sorted(shares, key=shares.__getitem__, reverse=True)[: self.scheme.best.get(group)]
        return {quiz: shares[quiz] for quiz in kept}

    def standing(self, student: str, scores: Mapping[str, QuizScore]) -> TermStanding:
        """Return a student's share in each group and outside mark, and their total if it can be known yet."""
        columns: dict[str, Fraction | None] = {
            mark.name: Fraction(mark.marks[student]) / Fraction(mark.out_of) if student in mark.marks else None
            for mark in self.scheme.outside
        }
        dropped, unsettled = set[str](), {quiz for quiz, score in scores.items() if not score.is_settled}
        for group, quizzes in self.groups.items():
            best = self._best(group, scores)
            # A quiz that the formula also uses by its own name still counts.
            dropped.update(quiz for quiz in quizzes if quiz not in best and quiz not in self._used.values())
            if unsettled.intersection(quizzes):
                unsettled.add(group)
            columns[group] = sum(best.values(), Fraction(0)) / len(best) if best and group not in unsettled else None
        shares = {quiz: score.share for quiz, score in scores.items()} | columns
        percents = {word: 100 * share for word, name in self._used.items() if (share := shares[name]) is not None}
        lacking = tuple(name for word, name in self._used.items() if word not in percents and name not in unsettled)
        counted = tuple(quiz for quiz in self.quizzes if quiz not in dropped)
        # There is no total without a formula, or while any name in it has no value.
        if not self.scheme.total or len(percents) < len(self._used):
            return TermStanding(columns, counted, None, lacking)
        try:
            return TermStanding(columns, counted, calculate(self.scheme.total, percents) / 100, ())
        except (Refused, Unreadable) as reason:
            raise InputError(f"the course's total has no value for {student}: {reason}.") from None
