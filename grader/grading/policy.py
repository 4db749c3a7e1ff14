"""The instructor's standing choices for a quiz: withheld solutions, the deadline and its penalty."""

from datetime import datetime

from grader.store.origins import Origin
from grader.store.results import Policy
from problems.answers import Number
from problems.errors import InputError


def updated(policy: Policy, withhold: bool | None, due: str | None, late_penalty: str | float | None) -> Policy:
    """What is not stated stays as it was in the last run."""
    if due:
        try:
            due = datetime.fromisoformat(f"{due} 23:59:59" if len(due) == 10 else due).isoformat()
        except ValueError:
            raise InputError(f'--due "{due}" is not a time. Write it as "2031-03-04 17:00".') from None
    share = Number().read(str(policy.late_penalty if late_penalty is None else late_penalty)).value
    if share is None or not 0 <= share <= 1:
        raise InputError(f"--late-penalty {late_penalty} is not a share of the marks. Write it as 0.1 or 10%.")
    return Policy(policy.withhold if withhold is None else withhold, policy.due if due is None else due, str(share))


def is_late(origin: Origin, policy: Policy) -> bool:
    if not (origin.time and policy.due):
        return origin.late
    sent, due = datetime.fromisoformat(origin.time), datetime.fromisoformat(policy.due)
    if sent.tzinfo and not due.tzinfo:
        raise InputError(f'the download\'s times have a zone, so --due needs one too, as in "{policy.due}-05:00".')
    return sent.replace(tzinfo=sent.tzinfo or due.tzinfo) > due
