"""One student's result: the marks, then the TAs' decisions, then any late penalty."""

from collections.abc import Iterator, Mapping
from fractions import Fraction

import msgspec
from msgspec.structs import replace

from grader.grading.overrides import CHECKED
from grader.matching.choosing import ACCEPT
from grader.reading.meaning import meanings
from grader.store.answers import Answer, typed_of
from grader.store.key import Questions
from grader.store.results import Concern, Decision, PartResult, Result, Status, Submission
from problems.answers.rounding import parse_rational
from problems.questions.marking import Mark, Verdict, mark_question


class Case(msgspec.Struct, frozen=True, gc=False):
    """All that one student's result depends on, apart from the key."""

    student: str
    name: str
    variant: str
    submission: Submission | None
    concerns: tuple[Concern, ...] = ()
    notes: tuple[str, ...] = ()
    late: bool = False
    own: dict[str, Decision] = {}  # each with the answer that it was first applied to
    shared: dict[str, Decision] = {}
    accepted: bool = False  # a TA has checked this very submission


def marked(questions: Questions, answers: Mapping[str, Answer], decimals: int) -> Iterator[tuple[str, Mark, str]]:
    """Each part's name, its mark, and why a person should look at it."""
    for question in questions.values():
        try:
            readings, doubts = meanings(question, answers, decimals)
            marks = mark_question(question, readings, decimals)
        except Exception as error:  # our own bug is never a student's failure
            note = f"kmquiz failed on this answer ({error!r:.200}); please report this."
            yield from ((name, Mark("unreadable", None, note=note), note) for name in question.parts)
        else:
            yield from ((name, mark, doubts[name]) for name, mark in marks.items())


def _part_result(student: str, name: str, mark: Mark, doubt: str, answer: Answer | None) -> PartResult:
    return PartResult(
        mark.verdict,
        None if mark.marks is None else str(mark.marks),
        mark.read_as,
        mark.mistake,
        typed_of(answer),
        mark.note,
        () if mark.mistake else mark.mistakes,
        Concern(doubt, f'Add "{student},{name},MARKS,COMMENT" to overrides.csv.') if doubt else None,
    )


def _decided(part: PartResult, worth: Fraction, own: Decision | None, shared: Decision | None) -> PartResult:
    decision = own or shared
    assert decision
    marks = decision.marks if decision.marks is not None or shared is None else shared.marks
    if marks is None:
        return replace(part, override=decision)
    earned = parse_rational(marks)
    verdict: Verdict = "right" if earned == worth else "partial" if earned else "wrong"
    review = None
    if own and own.marks is not None and own.answer != part.typed:
        reason = f"The override was made for another answer: {own.answer or 'none'}"
        review = Concern(reason, "Remove its row from overrides.csv, or change its marks or comment to confirm it.")
    mistakes = {"mistake": None, "possible_mistakes": ()} if verdict == "right" else {}
    return replace(part, verdict=verdict, marks=marks, review=review, override=decision, **mistakes)


def _concerns(case: Case, parts: Mapping[str, PartResult]) -> list[Concern]:
    submission, concerns = case.submission, list(case.concerns)
    if submission is None:
        return concerns
    accept = ACCEPT.format(student=case.student) + "."
    if submission.variant not in ("", case.variant) and not concerns:
        reason = f"It is the variant {submission.variant}, but is marked against the student's own, {case.variant}."
        concerns.append(Concern(reason, accept, submission.file))
    if all(part.verdict == "blank" for part in parts.values()):
        reason = "Every answer is blank: this may be the untouched notebook, or one that was not saved."
        concerns.append(Concern(reason, accept, submission.file))
    return concerns


def result_of(case: Case, questions: Questions, decimals: int, late_penalty: Fraction) -> Result:
    submission = case.submission
    worths = {name: part.worth for question in questions.values() for name, part in question.parts.items()}
    parts: dict[str, PartResult] = {}
    if submission:
        for name, mark, doubt in marked(questions, submission.answers, decimals):
            parts[name] = _part_result(case.student, name, mark, doubt, submission.answers.get(name))
    elif case.own.keys() & worths:  # marked by hand
        unmarked = Mark("unreadable", None), "There is no answer to read, and no override gives its marks."
        parts = {name: _part_result(case.student, name, *unmarked, None) for name in worths}
    concerns = _concerns(case, parts)
    for name in parts.keys() & {*case.own, *case.shared}:
        parts[name] = _decided(parts[name], worths[name], case.own.get(name), case.shared.get(name))
    by_hand = all(name in case.own and case.own[name].marks is not None for name in worths)
    if by_hand or (case.accepted and submission):
        concerns = []
    if case.accepted:
        parts = {n: replace(p, review=None) if p.marks is not None and not p.override else p for n, p in parts.items()}
    marks = [parse_rational(part.marks) for part in parts.values() if part.marks is not None]
    total = sum(marks, Fraction(0))
    penalty = total * late_penalty if case.late else 0
    needs_review = concerns or any(part.review for part in parts.values())
    status: Status = "review" if needs_review else "graded" if parts else "missing"
    result = Result(
        status,
        str(total - penalty) if marks else None,
        parts,
        case.name,
        late=case.late,
        penalty=str(penalty or ""),
        checked=case.own.get(CHECKED),
        notes=case.notes,
        review=tuple(concerns),
    )
    return replace(result, file=submission.file, origin=submission.origin) if submission else result
