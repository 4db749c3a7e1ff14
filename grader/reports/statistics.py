"""Work out how the class did on each part, for the class report.

`summarise` gives each part's facility (how easy it was), its discrimination (whether those who did well elsewhere did
well on it too), and its commonest wrong answers. Floats are fine here, since no mark depends on them.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import sqrt
from statistics import fmean

from msgspec.structs import replace

from grader.store.results import PartResult, Result
from grader.store.variants import Variants
from problems.answers import exact
from problems.questions.question import Part


@lru_cache(4096)
def as_float(marks: str) -> float:
    return float(exact.load(marks))


@dataclass(frozen=True)
class PartSummary:
    """How the class did on one part."""

    name: str
    kind: str
    ask: str  # which of its kind's tasks the part sets
    facility: float | None  # the mean share of the marks
    discrimination: float | None  # correlation with the marks on the other parts
    blank: int  # how many left it blank
    mistakes: list[tuple[str, int]]  # how many made each named mistake
    unnamed: list[tuple[str, int]]  # the commonest other wrong answers


def _correlation(pairs: Mapping[tuple[float, float], int]) -> float | None:
    """Return the correlation of the pairs, or None if either side never varies.

    Each pair comes with the number of students who have it.
    """
    if min(len({pair[side] for pair in pairs}) for side in (0, 1)) < 2:
        return None
    means = [fmean([pair[side] for pair in pairs], list(pairs.values())) for side in (0, 1)]

    # Side 0 is the marks on the part, and side 1 those on the rest. Two sides give a covariance, and one twice a
    # variance, both without their common divisor.
    def moment(first_side: int, second_side: int) -> float:
        return sum(
            count * (marks[first_side] - means[first_side]) * (marks[second_side] - means[second_side])
            for marks, count in pairs.items()
        )

    return moment(0, 1) / sqrt(moment(0, 0) * moment(1, 1))


def _summary(
    name: str, kind: str, part: Part, pairs: Mapping[tuple[float, float], int], lost: list[PartResult]
) -> PartSummary:
    """Return one part's summary. `pairs` counts the students by their marks on it and on the other parts."""
    wrong = [(answer.mistakes, answer.read_as) for answer in lost if answer.verdict in ("wrong", "partial")]
    mean = fmean([earned for earned, _ in pairs], list(pairs.values())) if pairs else None
    return PartSummary(
        name,
        kind,
        part.ask,
        facility=mean / float(part.worth) if mean is not None and part.worth else None,
        discrimination=_correlation(pairs),
        blank=sum(answer.verdict == "blank" for answer in lost),
        mistakes=Counter(" or ".join(mistakes) for mistakes, _ in wrong if mistakes).most_common(),
        unnamed=Counter(read_as[:80] for mistakes, read_as in wrong if read_as and not mistakes).most_common(3),
    )


def _by_text(variants: Variants, student: str, name: str, result: Result) -> PartResult:
    """Return an answer to a choice with the options' own texts, since each student has them under other letters.

    Such a question has one part, which has its name. Work on a variant that was since replaced had other options, so
    it gets no texts.
    """
    answer = result.parts[name]
    options = variants.questions(student)[name].given.get("options", ()) if not result.variant else ()
    picked = {ord(letter) - ord("A") for letter in re.findall("[A-Z]", answer.read_as)}
    picked |= {int(number) - 1 for number in re.findall("[0-9]+", answer.read_as)}
    texts = sorted(option["text"] for place, option in enumerate(options) if place in picked)
    return replace(answer, read_as="; ".join(texts))


def summarise(variants: Variants, students: Mapping[str, Result]) -> list[PartSummary]:
    """Return the summary of each part, in the quiz's order. Only students who have some marks count in the means."""
    sheet, marked = variants.sheet, [result for result in students.values() if result.total is not None]
    pairs = {name: Counter[tuple[float, float]]() for name in sheet.parts}  # its marks, and those on the other parts
    for marks, count in Counter(result.marks for result in marked).items():
        earned = {name: as_float(mark) for name, mark in zip(pairs, marks) if mark is not None}
        total = sum(earned.values())
        for name, mark in earned.items():
            pairs[name][mark, round(total - mark, 9)] += count
    lost: dict[str, list[PartResult]] = {name: [] for name in pairs}
    # An instructor's choice question has the same options for everyone, so their texts can be counted. Any other part
    # that is set in choice form has each student's own numbers as options, so its letters cannot.
    choices = {name for name, question in sheet.outline.items() if question.kind == "choice"}
    shuffled = {name for name, part in sheet.parts.items() if part.form == "choice"}
    for student, result in students.items():
        for name, answer in result.parts.items():
            if answer.verdict == "right":
                continue
            if name in choices and answer.read_as:
                answer = _by_text(variants, student, name, result)
            lost[name].append(replace(answer, read_as="") if name in shuffled else answer)
    return [
        _summary(name, question.kind, part, pairs[name], lost[name])
        for question in sheet.outline.values()
        for name, part in question.parts.items()
    ]


def histogram(totals: Sequence[float], out_of: float) -> list[int]:
    """Return how many students fall in each tenth of the marks. Full marks count in the last tenth."""
    counts = Counter(min(int(10 * total / (out_of or 1) + 1e-9), 9) for total in totals)
    return [counts[tenth] for tenth in range(10)]
