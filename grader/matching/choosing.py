"""Which of a student's submissions counts. The choice looks at marks only where the policy says so."""

import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from fractions import Fraction

import msgspec
from msgspec.structs import replace

from grader.matching.owners import Claim
from grader.matching.sorting import assigning
from grader.reading.notebook.answers import UNTOUCHED
from grader.store.answers import Answer, typed_of
from grader.store.results import Attempt, Concern, Submission

ACCEPT = 'If the marks can stand, add "{student},checked" to overrides.csv, or change the comment of that row'
# The 2 of "quiz (2).ipynb" or "quiz-2.ipynb".
_COPY = re.compile(r"(?: ?\(([0-9]{1,4})\)|-([0-9]{1,2}))(?:\.[A-Za-z]+)*(?: #[0-9]+)?$")


class Chosen(msgspec.Struct, frozen=True, gc=False):
    submission: Submission | None = None
    concerns: tuple[Concern, ...] = ()
    notes: tuple[str, ...] = ()
    unread: Submission | None = None  # it still tells when and how the student handed in


def code_of(answer: Answer) -> str:
    return "\n".join(code.source.strip() for code in answer.code)


def filled(submission: Submission) -> dict[str, str]:
    """What each answered part says."""
    answers = submission.answers.items()
    return {name: typed_of(answer) + code_of(answer) for name, answer in answers if answer.typed not in UNTOUCHED}


def _moment(submission: Submission) -> datetime:
    time = datetime.fromisoformat(submission.origin.time)
    return time.replace(tzinfo=time.tzinfo or UTC)


def _by_time(one: Submission, other: Submission) -> int:
    """Positive if `one` has the later time, negative if the earlier, and 0 if the times do not tell."""
    if not (one.origin.time and other.origin.time):
        return 0
    return (_moment(one) > _moment(other)) - (_moment(one) < _moment(other))


def _by_record(one: Submission, other: Submission) -> int:
    """The same by what the LMS recorded: times, or else Canvas's file numbers."""
    ours, theirs = one.origin.serial, other.origin.serial
    return _by_time(one, other) or (ours and theirs and ours - theirs)


def _copy_number(submission: Submission) -> int:
    copy = _COPY.search(submission.file)
    return int(copy[1] or copy[2]) if copy else 0


def _is_foreign(submission: Submission, quiz: str) -> bool:
    return submission.quiz not in ("", quiz)


def _fault(submission: Submission, quiz: str) -> str:
    if _is_foreign(submission, quiz):
        return f'it is a notebook of the quiz "{submission.quiz}", not of "{quiz}"'
    return submission.fault


def _two_senders(one: Submission, other: Submission) -> bool:
    accounts = one.origin.account, other.origin.account
    return one.origin.lms == other.origin.lms and all(accounts) and accounts[0] != accounts[1]


def contenders(claims: Sequence[Claim], quiz: str) -> list[Claim]:
    """Those among which the policy chooses."""

    def fitness(claim: Claim) -> tuple[bool, ...]:
        each = claim.submission
        return not _fault(each, quiz), bool(claim.assigned), bool(filled(each)), not each.attachment

    top = max(map(fitness, claims))
    fit = [claim for claim in claims if fitness(claim) == top]
    # A second account that turns up later may be anyone's, so it does not displace the first.
    first = min((claim.submission for claim in fit), key=lambda each: (not each.origin.account, each.run))
    return [claim for claim in fit if not (claim.submission.run > first.run and _two_senders(claim.submission, first))]


def _best(
    claims: Sequence[Claim], quiz: str, attempt: Attempt = "latest", totals: Mapping[str, Fraction] | None = None
) -> Claim:
    fit = contenders(claims, quiz)
    if totals:
        fit = [claim for claim in fit if totals[claim.submission.id] == max(totals.values())]
    # Of attempts that are as good as each other, the first is the least likely to be late or doubted.
    sign, pick = (-1, min) if attempt == "first" or totals else (1, max)
    ahead = [claim for claim in fit if all(sign * _by_record(claim.submission, each.submission) >= 0 for each in fit)]
    return pick(ahead or fit, key=lambda c: (c.submission.run, _copy_number(c.submission), c.submission.file))


def _against(other: Submission, best: Claim, quiz: str, attempt: Attempt) -> tuple[str, str]:
    """Why a person should look at a file that is not marked, or else a note that it was passed over."""
    chosen, fault, two_senders = best.submission, _fault(other, quiz), _two_senders(other, best.submission)
    if other.attachment:
        adds_nothing = _by_time(other, chosen) <= 0
    else:
        adds_nothing = not fault and filled(other) in ({}, filled(chosen))
    # The wrong week's download, once the right one has come.
    if (adds_nothing and not (two_senders and filled(other))) or (_is_foreign(other, quiz) and other.run < chosen.run):
        return "", ""
    if attempt == "best" and not best.assigned:
        yields = not fault
    else:
        one, then = (chosen, other) if attempt == "first" else (other, chosen)
        # Of two rows that stand in one table with no times, either may have a classmate's id by mistake.
        side_by_side = one.table and one.table == then.table and not (then.origin.time or then.origin.unclear_time)
        yields = _by_time(one, then) < 0 or (one.run != then.run and not side_by_side and _came_before(one, then))
    if (yields and not two_senders) or (best.assigned and other.id in best.assigned.seen):
        return "", f"{chosen.file} is marked in place of {other.file}."
    why = f"but {fault}" if fault else "from another account" if two_senders else "with other answers"
    since = "has come since it was chosen" if best.assigned else "was handed in too"
    return f"This file is marked. {other.file} {since}, {why}.", ""


def _came_before(one: Submission, other: Submission) -> bool:
    """With no record, the order of the runs tells, unless the dates in the zips say that an old one was graded late."""
    if order := _by_record(one, other):
        return order < 0
    return one.run < other.run and not (other.zipped and other.zipped < one.zipped)


def _with_way_back(chosen: Submission, files: list[Submission]) -> Submission:
    """A copy sent by e-mail keeps the lateness, and the way back for feedback, of what came through the LMS."""
    through_lms = [each for each in files if each.origin.lms not in ("", "table")]
    if chosen.origin.lms or not through_lms:
        return chosen
    origin = _best([Claim(each) for each in through_lms], chosen.quiz).submission.origin
    own_time = {"time": chosen.origin.time, "unclear_time": ""} if chosen.origin.time else {}
    return replace(chosen, origin=replace(origin, **own_time))


def choose(
    student: str,
    claims: Sequence[Claim],
    quiz: str,
    attempt: Attempt = "latest",
    totals: Mapping[str, Fraction] | None = None,
) -> Chosen:
    """`totals` has the marks of each of the `contenders`, by its id, where the best counts."""
    best = _best(claims, quiz, attempt, totals) if len(claims) > 1 else claims[0]
    chosen = best.submission
    if fault := _fault(chosen, quiz):
        remedy = "Ask for the notebook again and grade it, or give each part's marks in overrides.csv."
        concern = Concern(f"Not marked: {fault}.", remedy, chosen.file)
        return Chosen(None, (concern,), unread=None if _is_foreign(chosen, quiz) else chosen)
    if len(claims) == 1 and not (best.doubt or chosen.doubt):
        return Chosen(chosen)
    verdicts = [_against(claim.submission, best, quiz, attempt) for claim in claims if claim is not best]
    reasons = filter(None, (best.doubt, chosen.doubt, *(reason for reason, _ in verdicts)))
    remedy = f"{ACCEPT.format(student=student)}. Otherwise add {assigning('NAME')} for the file that should count."
    return Chosen(
        _with_way_back(chosen, [each.submission for each in claims if not _is_foreign(each.submission, quiz)]),
        tuple(Concern(reason, remedy, chosen.file) for reason in reasons),
        tuple(note for _, note in verdicts if note),
    )
