"""Find students whose wrong answers are the right ones for another variant, where chance is an unlikely cause.

This is evidence for a person to weigh. It never changes a mark.

Each student has their own variant of the questions, so a copied answer is usually wrong for the copier and right for
its source. The chance of such a match by luck is the share of the variants that have that answer, multiplied over the
questions that match. That is then scaled up by the number of ways in which a match could arise anywhere in the class.
`find_copying` lists those who are still below `FALSE_ALARM`.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from math import comb, prod

from grader.store.key import Key
from grader.store.likeness import likeness
from grader.store.results import Result
from grader.store.variants import Variants

# The chance that anyone at all in an honest class is listed is kept below this.
FALSE_ALARM = 0.001
_LOST = ("wrong", "partial")
Wrong = dict[str, dict[str, str]]  # question → part → answer


@dataclass(frozen=True)
class Likeness:
    """A student whose wrong answers to these parts are right for the variant of `source`."""

    student: str
    source: str
    parts: list[str]
    chance: float  # of so good a match between any two students of an honest class


class RightAnswers:
    """The right answers to each part over the class, with one student or spare standing for each variant."""

    def __init__(self, variants: Variants, with_spares: bool = False) -> None:
        drawn = {student: variant for student in variants.students if (variant := variants.drawn(student))}
        drawn |= variants.spares if with_spares else {}
        by_code = {variant.code: student for student, variant in drawn.items()}
        self.sources = list(by_code.values())  # one holder for each different variant
        self.source_of = {student: by_code[variant.code] for student, variant in drawn.items()}
        # A variant's `texts` are its right answers to all the parts, joined by "\0". Regroup them by part.
        columns = zip(*(drawn[source].texts.split("\0") for source in self.sources))
        self._columns = dict(zip(variants.sheet.parts, columns))
        self.counts = {name: Counter(column) for name, column in self._columns.items()}

    @cached_property
    def holders(self) -> dict[tuple[str, str], set[str]]:
        """Return, for each part and answer, the sources for whom that answer is right."""
        holders: dict[tuple[str, str], set[str]] = {}
        for name, column in self._columns.items():
            for source, text in zip(self.sources, column):
                holders.setdefault((name, text), set()).add(source)
        return holders


def _wrong_answers(key: Key, students: Mapping[str, Result], least: int) -> Iterator[tuple[str, Wrong]]:
    """Yield each student who has unexplained wrong answers to at least `least` questions, with those answers."""
    question_of = {part: name for name, question in key.outline.items() for part in question.parts}
    for student, result in students.items():
        # A named mistake explains an answer better than copying does.
        lost = [
            (name, part.read_as)
            for name, part in result.parts.items()
            if part.verdict in _LOST and part.read_as and not part.mistakes
        ]
        wrong: Wrong = {}
        for name, read_as in lost if len(lost) >= least else ():
            # `likeness` rounds the numbers in an answer, so that 1/3 and 0.33 compare equal.
            wrong.setdefault(question_of[name], {})[name] = likeness(read_as)
        if len(wrong) >= least:
            yield student, wrong


def find_copying(issued: Variants, students: Mapping[str, Result]) -> list[Likeness]:
    """Return the likenesses that chance does not explain, the least likely first."""
    key, right = issued.key, RightAnswers(issued)
    variant_count = len(right.sources)
    pairs = sum(bool(result.parts) for result in students.values()) * variant_count
    # Fewer wrong answers than this could not tell, even if each were right for only one variant.
    least = next((count for count in range(2, 100) if pairs < FALSE_ALARM * variant_count**count), 100)
    found = (_closest(student, wrong, right, pairs) for student, wrong in _wrong_answers(key, students, least))
    likenesses = sorted(
        (match for match in found if match and match.chance < FALSE_ALARM), key=lambda match: match.chance
    )
    if key.versions:
        return [
            Likeness(match.student, f"version {key.students[match.source].version}", match.parts, match.chance)
            for match in likenesses
        ]
    return likenesses


def _closest(student: str, wrong: Wrong, right: RightAnswers, pairs: int) -> Likeness | None:
    """Return the student's likeness to the variant that fits their wrong answers best, or None if none could tell.

    `pairs` is how many pairs of a student and a variant are compared in the class, each of which is a chance to match.
    """
    variant_count = len(right.sources)
    counts = (
        [count for name, text in answers.items() if (count := right.counts[name][text])] for answers in wrong.values()
    )
    if pairs * prod(min(holder_counts) / variant_count for holder_counts in counts if holder_counts) >= FALSE_ALARM:
        return None  # even a match on all these answers could be chance
    # For each question, and each of its wrong parts, the group of sources for whom the student's answer is right.
    held = [
        {name: right.holders[name, text] for name, text in answers.items() if (name, text) in right.holders}
        for answers in wrong.values()
    ]
    groups = sorted((group for question in held for group in question.values()), key=len)

    def likeness_to(source: str) -> Likeness:
        # Parts of one question are not independent, so each question counts once, by its rarest answer.
        matched = [{name: len(group) for name, group in question.items() if source in group} for question in held]
        rarest = [min(sizes.values()) / variant_count for sizes in matched if sizes]
        # The match could have been on any so many of the wrong questions, and on any one part of each.
        ways = comb(len(wrong), len(rarest)) * prod(len(answers) for answers in wrong.values())
        return Likeness(student, source, [name for sizes in matched for name in sizes], pairs * ways * prod(rarest))

    # For speed, only those who hold a fairly rare answer are tried, or else the holders of the rarest.
    sources = sorted(set().union(*(group for group in groups if len(group) <= 100)) or groups[0])
    return min(map(likeness_to, sources), key=lambda match: match.chance)
