"""A decision names what it was made about, so that it never passes to another answer unseen."""

from collections.abc import Sequence

from msgspec.structs import replace

from grader.grading.cases import Cases, judged
from grader.grading.code_runs import with_runs
from grader.grading.issued import issued_to
from grader.grading.marks import doubts_in, subject_of
from grader.store.facts import ALLOWANCES, CHECKED, EVERYONE, FILE, ON_TIME, Decision
from grader.store.key import parts_of
from grader.store.origins import SCAN
from grader.store.results import Attempt
from problems.errors import InputError


def about_a_part(said: Decision, view: Cases) -> Decision:
    """Return a decision on a part, or on `checked`, with a record of the answer that it is about.

    A decision for everyone, or an allowance, holds whatever the answer is.
    """
    if said.student == EVERYONE or said.part in ALLOWANCES:
        waived = view.attempts(said.student) if said.part == ON_TIME else []
        return replace(said, about="", seen=tuple(attempt.id for attempt in waived))
    view.variants.draw_for([said.student])
    case = view.of(said.student)
    transcripts = {name: replace(own, share=None) for name, own in case.own.items() if own.transcript is not None}
    (case,), _ = with_runs(view.variants, [replace(case, own=transcripts, shared={})], run=False)
    issued = issued_to(view.variants, said.student, case.attempt)
    about, variant = subject_of(case.attempt, said.part, issued.variant)
    result, questions = judged(case, issued)
    got = result.parts.get(said.part)
    if got and result.origin.lms == SCAN and said.share is not None and not got.read_as:
        said = replace(said, key_seen=parts_of(questions)[said.part].text)
    seen = doubts_in(result) if said.part == CHECKED else tuple(concern.reason for concern in result.review)
    right = got is not None and got.verdict == "right"
    return replace(said, about=about, variant=variant, attempt=result.attempt, was_right=right, seen=seen)


def _called(name: str, view: Cases) -> Attempt | None:
    files = view.state.attempts.values()
    matches = [attempt for attempt in files if attempt.file == name] or [
        e for e in files if e.file.endswith(f"/{name}")
    ]
    if len(matches) > 1:
        raise InputError(f'several files are called "{name}". Write it in full, as in review.csv')
    return matches[0] if matches else None


def about_a_file(said: Decision, views: Sequence[Cases]) -> Decision:
    """Return a decision on a file, with the file's id and the attempts that it was chosen over.

    The first view that has the file supplies both.
    """
    name = said.part.removeprefix(FILE)
    for view in views:
        if named := _called(name, view):
            return replace(said, about=named.id, seen=tuple(attempt.id for attempt in view.attempts(said.student)))
    raise InputError(f'no file called "{name}" has been handed in. Copy its name from review.csv')
