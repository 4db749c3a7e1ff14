"""How the class did. Floats are fine here: no mark depends on them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import sqrt
from operator import attrgetter
from statistics import fmean

from grader.store.key import Sheet
from grader.store.results import PartResult, Result
from problems.answers.rounding import parse_rational
from problems.questions.question import Part


@lru_cache(4096)
def as_float(marks: str) -> float:
    return float(parse_rational(marks))


@dataclass(frozen=True)
class PartSummary:
    name: str
    kind: str
    ask: str
    facility: float | None  # the mean share of the marks
    discrimination: float | None  # correlation with the marks on the other parts
    blank: int
    mistakes: list[tuple[str, int]]
    unnamed: list[tuple[str, int]]


def _correlation(pairs: Mapping[tuple[float, float], int]) -> float | None:
    """Each pair comes with the number of students who have it. None if all are alike in either."""
    if min(len({pair[side] for pair in pairs}) for side in (0, 1)) < 2:
        return None
    means = [fmean([pair[side] for pair in pairs], list(pairs.values())) for side in (0, 1)]

    def moment(one: int, other: int) -> float:
        return sum(count * (at[one] - means[one]) * (at[other] - means[other]) for at, count in pairs.items())

    return moment(0, 1) / sqrt(moment(0, 0) * moment(1, 1))


def _summary(name: str, kind: str, part: Part, answers: Sequence[PartResult], totals: Sequence[float]) -> PartSummary:
    # A large class has few different marks, so each is worked with once.
    pairs = Counter[tuple[float, float]]()
    for (marks, total), count in Counter(zip(map(attrgetter("marks"), answers), totals)).items():
        if marks is not None:
            pairs[as_float(marks), round(total - as_float(marks), 9)] += count
    lost = [answer for answer in answers if answer.verdict != "right"]
    wrong = [(answer.mistakes, answer.read_as) for answer in lost if answer.verdict in ("wrong", "partial")]
    mean = fmean([earned for earned, _ in pairs], list(pairs.values())) if pairs else None
    return PartSummary(
        name,
        kind,
        part.ask,
        mean / float(part.worth) if mean is not None and part.worth else None,
        _correlation(pairs),
        sum(answer.verdict == "blank" for answer in lost),
        Counter(" or ".join(mistakes) for mistakes, _ in wrong if mistakes).most_common(),
        Counter(read_as[:80] for mistakes, read_as in wrong if read_as and not mistakes).most_common(3),
    )


def summarise(sheet: Sheet, students: Mapping[str, Result]) -> list[PartSummary]:
    marked = [result for result in students.values() if result.total is not None]
    totals = [as_float(result.total or "0") + as_float(result.penalty or "0") for result in marked]
    # Every result has its parts in the sheet's order.
    columns = dict(zip(sheet.parts, zip(*(result.parts.values() for result in marked))))
    return [
        _summary(name, question.kind, part, columns.get(name, ()), totals)
        for question in sheet.outline.values()
        for name, part in question.parts.items()
    ]


def histogram(totals: Sequence[float], out_of: float) -> list[int]:
    """How many students fall in each tenth of the marks. Full marks count in the last."""
    counts = Counter(min(int(10 * total / (out_of or 1) + 1e-9), 9) for total in totals)
    return [counts[tenth] for tenth in range(10)]
