"""Give marks for work on a question that has been replaced by one with other parts.

Results have a column for each part of the quiz as it now is. So the work is marked on its own parts, and the share of
the marks that it earns there is given in each of the present ones.

For example, a student answered q1 when it had two parts, and earned 3 of its 4 marks. The q1 that replaces it has three
parts, worth 2 each. The student gets 1.5 in each of them.
"""

from collections.abc import Mapping
from fractions import Fraction

from msgspec.structs import replace

from grader.store.results import Concern, PartResult, decimal
from problems.questions.marking import Verdict
from problems.questions.question import Question

REPLACED = "This question has been replaced by one with other parts"


def has_other_parts(shown: Question, current: Question) -> bool:
    """Return whether two questions differ in the names of their parts, or in how the marks are shared among them."""
    # The parts' shares of their questions are compared by cross-multiplying, since a question may be worth 0.
    return shown.parts.keys() != current.parts.keys() or any(
        part.worth * current.worth != current.parts[name].worth * shown.worth for name, part in shown.parts.items()
    )


def in_present_parts(
    student: str, shown: Question, own: Mapping[str, PartResult], current: Question, present: Mapping[str, PartResult]
) -> dict[str, PartResult]:
    """Return the results of the present parts, given the work's `own` results on the question that it was shown.

    While any of its own parts waits for a person, so does each present part that nobody has given marks.
    `present` has the results as they stand on the `current` question, with any marks that a TA has given there.
    """
    counted = [own[name] for name, part in shown.parts.items() if part.worth]
    is_settled = counted and all(result.marks is not None and not result.review for result in counted)
    earned = sum((Fraction(result.marks or 0) for result in counted), Fraction(0))
    earlier_answers = "\n".join(f"{name}, as first asked: {result.typed}" for name, result in own.items())
    results = {}
    for name, part in current.parts.items():
        result = present[name]
        is_set_by_hand = result.override is not None and result.override.marks is not None
        if not is_settled:
            remedy = f'Add "{student},{name},MARKS,COMMENT" to overrides.csv.'
            concern = Concern(f"{REPLACED}, and the work cannot be marked for sure on its own.", remedy)
            result = result if is_set_by_hand or result.review else replace(result, review=concern)
            results[name] = result if name in own else replace(result, typed=earlier_answers)
        elif name in own or not is_set_by_hand:
            share = earned / shown.worth
            note = f"{REPLACED}. The work earned {decimal(earned)} of {decimal(shown.worth)}; each part has that share."
            by_share: Verdict = "right" if share == 1 else "partial" if share else "wrong"
            result = own.get(name) or PartResult(by_share, marks=None, read_as="", mistake=None)
            results[name] = replace(result, marks=str(share * part.worth), note=f"{result.note} {note}".strip())
    return results
