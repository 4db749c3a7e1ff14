"""Put together, for each student, what was handed in and what the TAs have decided."""

from collections.abc import Collection, Iterator, Mapping
from hashlib import sha256

import msgspec
from msgspec.structs import replace

from grader.grading.marks import Case
from grader.grading.overrides import CHECKED, EVERYONE, ON_TIME, Overrides
from grader.grading.policy import is_late
from grader.matching.choosing import Chosen, choose
from grader.matching.owners import Claim
from grader.store.answers import typed_of
from grader.store.key import Key
from grader.store.results import Concern, Decision, Policy, Result


def _subject(name: str, chosen: Chosen) -> str:
    """What a decision is about: one answer, or for `checked` all that the TA had before them."""
    answers = chosen.submission.answers if chosen.submission else {}
    if name == CHECKED:
        return sha256(msgspec.json.encode([answers, [each.reason for each in chosen.concerns]])).hexdigest()[:16]
    return typed_of(answers.get(name))


def _pinned(decision: Decision, name: str, chosen: Chosen, earlier: Result | None) -> Decision:
    """Note what a decision is first applied to, so that a later change to that shows."""
    part = earlier.parts.get(name) if earlier else None
    before = earlier.checked if earlier and name == CHECKED else part and part.override
    if before and replace(before, answer="") == decision:
        return before
    return replace(decision, answer=_subject(name, chosen))


def cases(
    key: Key,
    claims: Mapping[str, list[Claim]],
    overrides: Overrides,
    earlier: Mapping[str, Result],
    policy: Policy,
    flagged_late: Collection[str],
) -> Iterator[Case]:
    shared = overrides.decisions.get(EVERYONE, {})
    for student, record in key.students.items():
        chosen = choose(student, claims[student], key.quiz) if student in claims else Chosen()
        decisions = overrides.decisions.get(student, {}).items()
        own = {name: _pinned(decision, name, chosen, earlier.get(student)) for name, decision in decisions}
        accepted = CHECKED in own and own[CHECKED].answer == _subject(CHECKED, chosen)
        submission, concerns, late = chosen.submission, chosen.concerns, False
        if submission and ON_TIME not in own and ON_TIME not in shared:
            late = is_late(submission.origin, policy) or student in flagged_late
            if policy.due and submission.origin.unclear_time:
                reason = f"Its time, “{submission.origin.unclear_time}”, cannot be read for sure, so it may be late."
                remedy = f'Add "{student},{ON_TIME}" to overrides.csv, or write the time as 2031-03-04 17:05.'
                concerns += (Concern(reason, remedy, submission.file),)
        yield Case(
            student, record.name, record.variant, submission, concerns, chosen.notes, late, own, shared, accepted
        )
