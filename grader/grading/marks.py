"""Work out one student's result from their case: the marks by the key, then staff's decisions, then any late penalty.

A decision applies only to the answer that it was made about. If the answer or the key has changed since, the part goes
back to a person. Nothing here reads the records or the clock, so it can run in a worker.

`result_of` is the way in. A `Case` (put together by cases.py) has the attempt that counts and the staff's decisions. A
decision gives a share of a part's marks, from 0 to 1, or a transcript of handwriting; the decision `checked` accepts
the marks as they stand. A doubt, or `Concern`, is a reason for a person to look, and puts the result in "review". Marks
are exact fractions, kept as text such as "2/3".
"""

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache

import msgspec
from msgspec.structs import replace

from grader.grading.by_key import AnsweredQuestions, PartMark, marked
from grader.grading.replaced import in_present_parts
from grader.matching.choosing import ACCEPT, answered_parts, code_of
from grader.store.answers import Answer, typed_of
from grader.store.facts import CHECKED, EXCUSED, Decision
from grader.store.ids import digest_of
from grader.store.key import Questions, parts_of, questions_of
from grader.store.results import Attempt, Concern, Override, PartResult, Result, Status
from problems.answers import exact
from problems.questions.marking import Mark, Verdict
from problems.questions.question import Part

CONFIRM = "Remove its row from overrides.csv, or change its marks or comment to confirm it."
UNSEEN = "This part was added after the student's questions were issued, so they may never have seen it."


class Case(msgspec.Struct, frozen=True, gc=False):
    """The facts that one student's result depends on, apart from the key."""

    student: str
    name: str
    variant: str
    attempt: Attempt | None
    concerns: tuple[Concern, ...] = ()
    notes: tuple[str, ...] = ()
    late: int = 0  # days
    penalty: str = "0"  # the share of the marks that this costs
    own: dict[str, Decision] = {}  # the decisions about this student, by part
    shared: dict[str, Decision] = {}  # the decisions that were made for everyone, by part
    unread: Attempt | None = None  # the file that could not be marked, where there is no other
    unseen: tuple[str, ...] = ()  # the parts that were added after the student's questions were issued
    ran: dict[str, Answer] = {}  # answers as running their code has left them; decisions are about the originals
    outdated_ticks: tuple[str, ...] = ()  # the parts whose rubric has changed under the items that a TA ticked
    # The parts that a person marked by eye, before their key or its rules changed.
    outdated_by_eye: tuple[str, ...] = ()
    # The JSON of any questions that the work was shown, and that have since been replaced by ones with other parts.
    replaced: bytes = b""


def subject_of(attempt: Attempt | None, part: str, issued: str) -> tuple[str, str]:
    """Return the answer and the variant that a decision on a part is about. `checked` is about all the answers.

    `issued` is the variant that work is marked against if it states none.
    """
    if attempt is None:
        return "", ""
    variant, answer = attempt.variant or issued, attempt.answers.get(part)
    # `attempt.variants` has the variants of any questions that were answered on other data than the rest.
    variant = " ".join([variant, *attempt.variants.values()])
    if part == CHECKED:
        return digest_of(answered_parts(attempt)), variant
    return typed_of(answer), f"{variant} {digest_of(code_of(answer))}" if answer and answer.code else variant


def _fits(decision: Decision, case: Case) -> bool:
    """Return whether a decision was made about the attempt, or the very answer, that now counts."""
    attempt = case.attempt
    same_attempt = attempt is not None and attempt.id == decision.attempt != ""
    return same_attempt or (decision.about, decision.variant) == subject_of(attempt, decision.part, case.variant)


def _transcribed(case: Case) -> dict[str, Answer]:
    """Return the answers that a TA has read from paper."""
    return {
        name: Answer(decision.transcript, in_cell=False)
        for name, decision in case.own.items()
        if decision.transcript is not None and _fits(decision, case)
    }


def _part_result(student: str, name: str, mark: Mark, doubt: str, answer: Answer | None) -> PartResult:
    """Return a part's result as the key gives it, before any decision."""
    return PartResult(
        mark.verdict,
        None if mark.marks is None else str(mark.marks),
        mark.read_as,
        mark.mistake,
        typed_of(answer),
        mark.note,
        () if mark.mistake else mark.mistakes,
        Concern(doubt, f'Add "{student},{name},MARKS,COMMENT" to overrides.csv.') if doubt else None,
        why=mark.why,
    )


def _set_by(part: PartResult, worth: Fraction, decision: Decision) -> PartResult:
    """Return a part's result with a decision applied. A comment alone leaves the marks as they are."""
    about = decision.about or ""
    if decision.share is None:
        return replace(part, override=Override(part.override.marks if part.override else None, decision.comment, about))
    share = exact.load(decision.share)
    verdict: Verdict = "right" if share == 1 else "partial" if share else "wrong"
    part = replace(part, mistake=None, possible_mistakes=(), why="") if share == 1 else part
    marks = str(share * worth)
    return replace(part, verdict=verdict, marks=marks, review=None, override=Override(marks, decision.comment, about))


def _key_now_gives_more(by_key: PartResult, worth: Fraction, decision: Decision) -> bool:
    """Return whether the key now gives an answer more than a decision does, and more than the decision's maker saw."""
    if decision.share is None or by_key.marks is None or Fraction(by_key.marks) <= Fraction(decision.share) * worth:
        return False
    # `share_by_key` is what the key gave when the decision was made. Without it, only `was_right` is known.
    if decision.share_by_key:
        return Fraction(by_key.marks) > Fraction(decision.share_by_key) * worth
    return by_key.verdict == "right" and not decision.was_right


def _decided(part: PartResult, name: str, asked: Part, case: Case) -> PartResult:
    """Return a part's result after any decision for everyone, and then the student's own."""
    own, shared = case.own.get(name), case.shared.get(name)
    by_key = part
    if shared:
        part = _set_by(part, asked.worth, shared)
    if own and _fits(own, case):
        part = _set_by(part, asked.worth, own)
        # `key_seen` is the right answer that the TA compared it with by eye, if they did. `asked.text` is the right
        # answer now.
        if own.key_seen not in ("", asked.text):
            reason = f"It was marked by eye against the key {own.key_seen}, which has since been corrected."
            return replace(part, review=Concern(reason, CONFIRM))
        if name in case.outdated_by_eye:
            reason = "It was marked by eye, and an edit of the quiz has since changed which answers earn marks."
            return replace(part, review=Concern(reason, CONFIRM))
        if name in case.outdated_ticks:
            reason = "It was marked by the rubric as it was, and the items that were ticked now earn other shares."
            return replace(part, review=Concern(reason, CONFIRM))
        if _key_now_gives_more(by_key, asked.worth, own):
            now = "counts as right, which it did not" if by_key.verdict == "right" else "earns more than it did"
            reason = f"The answer now {now} when its override gave it less."
            return replace(part, review=Concern(reason, CONFIRM))
    elif own and own.share is not None:
        other = "another variant or other code" if own.about == part.typed else f"another answer: {own.about or 'none'}"
        return replace(part, review=Concern(f"An override is not applied, because it was made for {other}", CONFIRM))
    return part


def _concerns(case: Case, parts: Mapping[str, PartResult]) -> list[Concern]:
    """Return the doubts about the attempt as a whole: the case's, and a foreign variant or a blank notebook."""
    attempt, concerns = case.attempt, list(case.concerns)
    if attempt is None:
        return concerns
    if attempt.variant not in ("", case.variant) and not concerns:
        reason = f"It is the variant {attempt.variant}, but is marked against the student's own, {case.variant}."
        concerns.append(Concern(reason, ACCEPT.format(student=case.student) + ".", attempt.file))
    if all(part.verdict == "blank" for part in parts.values()) and not (case.replaced and answered_parts(attempt)):
        reason = "Every answer is blank: this may be the untouched notebook, or one that was not saved."
        concerns.append(Concern(reason, ACCEPT.format(student=case.student) + ".", attempt.file))
    return concerns


def doubts_in(result: Result) -> tuple[str, ...]:
    """Return the doubts in a result, which a `checked` decision would settle."""
    about_parts = (f"{name}: {part.review.reason}" for name, part in result.parts.items() if part.review)
    return *(concern.reason for concern in result.review), *about_parts


def _accepted(part: PartResult, name: str, checked: Decision) -> PartResult:
    """Return a part's result without its doubt, if the `checked` decision settles that doubt.

    An answer that could not be read, or an override that no longer fits, still needs marks from a person.
    """
    doubt = part.review
    # `checked.seen` has the doubts that were showing when the TA accepted the marks.
    settled = doubt and part.marks is not None and doubt.remedy != CONFIRM and f"{name}: {doubt.reason}" in checked.seen
    return replace(part, review=None) if settled else part


def _after_marking_by_hand(concerns: list[Concern], case: Case, worths: Mapping[str, Fraction]) -> list[Concern]:
    """Return the concerns that remain if a person has marked every part, or else all of them.

    Such marks settle the concerns that the marker could see, and none that came later.
    """
    decisions = [case.own.get(name) for name, worth in worths.items() if worth]
    if not all(own and own.share is not None and _fits(own, case) for own in decisions):
        return concerns
    seen = {reason for own in decisions if own for reason in own.seen}
    # Work that was marked on paper may be filed afterwards, as a scan.
    return [concern for concern in concerns if concern.reason not in seen] if seen or case.attempt else []


@lru_cache(4096)
def _total(marks: tuple[str | None, ...]) -> Fraction | None:
    """Return the sum of the parts that have marks, or None if none has."""
    given = [exact.load(mark) for mark in marks if mark is not None]
    return sum(given, Fraction(0)) if given else None


def may_beat(one: tuple[Result, str], other: tuple[Result, str], questions: Questions) -> bool:
    """Return whether a person's marks could put one attempt above the other. Each comes with its penalty."""
    (our_result, our_penalty), (their_result, their_penalty) = one, other
    ours, theirs = our_result.parts, their_result.parts
    kept, their_kept = 1 - Fraction(our_penalty), 1 - Fraction(their_penalty)
    lead = Fraction(0)  # at its greatest: our unmarked parts get full marks, and theirs get none
    for name, part in parts_of(questions).items():
        our_part, their_part = ours[name], theirs[name]
        are_both_unmarked = our_part.marks is None and their_part.marks is None
        if are_both_unmarked and our_part.typed == their_part.typed:  # the same answer will get the same marks
            lead += max(part.worth * (kept - their_kept), Fraction(0))
        else:
            lead += Fraction(our_part.marks or part.worth) * kept - Fraction(their_part.marks or 0) * their_kept
    return lead > 0


def _on_replaced(
    case: Case, attempt: Attempt, questions: Questions, parts: Mapping[str, PartResult], decimals: int
) -> Iterator[tuple[str, PartResult]]:
    """Yield the result of each part of a question that has replaced, with other parts, one which the work was shown."""
    answers = attempt.answers | _transcribed(case)
    for question_name, shown in questions_of(case.replaced).items():
        own = {}
        for name, mark, doubt in marked({question_name: shown}, answers | case.ran, decimals):
            by_key = _part_result(case.student, name, mark, doubt, answers.get(name))
            own[name] = _decided(by_key, name, shown.parts[name], case)
        yield from in_present_parts(case.student, shown, own, questions[question_name], parts).items()


def work_of(case: Case, questions: Questions, decimals: int) -> AnsweredQuestions:
    """Return what the key must mark in a case, which is nothing if there is no attempt or the student is excused."""
    if case.attempt is None or EXCUSED in case.own:
        return AnsweredQuestions({}, {}, decimals)
    return AnsweredQuestions(questions, case.attempt.answers | _transcribed(case) | case.ran, decimals)


def result_of(case: Case, questions: Questions, decimals: int) -> Result:
    """Return a student's result on these questions."""
    return result_from(marked(*work_of(case, questions, decimals)), case, questions, decimals)


def result_from(by_key: Iterable[PartMark], case: Case, questions: Questions, decimals: int) -> Result:
    """Return a student's result, given the marks that the key gives to `work_of` their case."""
    attempt = case.attempt
    if EXCUSED in case.own:
        return Result("excused", None, {}, case.name)
    asked = parts_of(questions)
    worths = {name: part.worth for name, part in asked.items()}
    parts: dict[str, PartResult] = {}
    if attempt:
        answers = attempt.answers | _transcribed(case)
        for name, mark, doubt in by_key:
            doubt = UNSEEN if name in case.unseen else doubt
            parts[name] = _part_result(case.student, name, mark, doubt, answers.get(name))
    elif any(name in worths and own.share is not None for name, own in case.own.items()):  # marked by hand
        unmarked = Mark("unreadable", None), "There is no answer to read, and no override gives its marks."
        parts = {name: _part_result(case.student, name, *unmarked, None) for name in worths}
    concerns = _concerns(case, parts)
    for name in parts.keys() & {*case.own, *case.shared}:
        parts[name] = _decided(parts[name], name, asked[name], case)
    if attempt and case.replaced:
        parts |= dict(_on_replaced(case, attempt, questions, parts, decimals))
    for name in [name for name in parts if not worths[name]]:  # dropped, so there is nothing to decide
        parts[name] = replace(parts[name], marks="0", review=None)
    concerns = _after_marking_by_hand(concerns, case, worths) if case.own else concerns
    checked = case.own.get(CHECKED)
    if checked and not _fits(checked, case):
        checked = None
    if checked:
        concerns = [concern for concern in concerns if concern.reason not in checked.seen]
        parts = {name: _accepted(part, name, checked) for name, part in parts.items()}
    total = _total(tuple(part.marks for part in parts.values()))
    penalty = total * exact.load(case.penalty) if case.late and total else 0
    needs_review = concerns or any(part.review for part in parts.values())
    status: Status = "graded" if parts else "missing"
    if needs_review:
        status = "review"
    result = Result(
        status,
        None if total is None else str(total - penalty if penalty else total),
        parts,
        case.name,
        late=bool(case.late),
        penalty=str(penalty or ""),
        checked=Override(None, checked.comment, checked.about or "") if checked else None,
        notes=case.notes,
        review=tuple(concerns),
    )
    handed_in = attempt or case.unread
    if handed_in is None:
        return result
    return replace(result, file=handed_in.file, origin=handed_in.origin, attempt=attempt.id if attempt else "")
