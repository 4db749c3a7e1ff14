"""The questions that a piece of work answers: those it was issued with, under the newest key and marks for them."""

import msgspec
from msgspec.structs import replace

from grader.store.key import Questions, Student, questions_of
from grader.store.keys import Keys
from grader.store.results import Submission
from grader.store.variants import same_data
from problems.questions.question import Question

RENAMED = (
    "The quiz's parts have been renamed since this was issued, so its answers may count for other questions. "
    "To drop a question, keep it in the quiz file with marks = 0."
)


class Issued(msgspec.Struct, frozen=True, gc=False):
    """The questions are JSON, so that they cost little to send to a worker."""

    variant: str
    questions: bytes
    doubt: str = ""
    earlier: bytes = b""  # replaced questions that the work could also have been done on


def _reweighted(old: Question, now: Question) -> Question:
    if not now.parts.keys() <= old.parts.keys():
        return now  # its answer cells are not in the notebook, which sends it to a person
    parts = {
        name: replace(was, marks=part.marks, follows=tuple(each for each in was.follows if each in now.parts))
        for name, part in now.parts.items()
        for was in [old.parts[name]]
    }
    prices = {"partial": now.partial, "credit": now.credit} if old.kind == now.kind else {}
    return replace(old, parts=parts, **prices)


def _asks(questions: Questions) -> dict[str, tuple[str, str]]:
    return {name: (each.kind, part.ask) for each in questions.values() for name, part in each.parts.items()}


def _as_issued(issued: Student, newest_first: list[Questions], current: bytes) -> Issued:
    now, then = questions_of(current), questions_of(issued.questions)
    keys = [now, *newest_first]
    questions = dict(now)
    for name in now.keys() & then.keys():
        corrected = next(key[name] for key in keys if name in key and same_data(then[name], key[name]))
        questions[name] = _reweighted(corrected, now[name])
    was, asks = _asks(then), _asks(now)
    renamed = was.keys() - asks.keys() and any(was[name] != asks[name] for name in was.keys() & asks.keys())
    return Issued(issued.variant, msgspec.json.encode(questions), RENAMED if renamed else "")


def issued_to(keys: Keys, student: str, submission: Submission | None) -> Issued:
    variant, current = keys.key.students[student].variant, keys.stored(student)
    if submission is None or submission.variant == variant or not keys.replaced:
        return Issued(variant, current)
    formers = {number: found for number in keys.numbers if (found := keys.former(number).students.get(student))}
    newest_first = [keys.former(number).whole(questions_of(formers[number].questions)) for number in reversed(formers)]
    issued = next((record for record in reversed(formers.values()) if record.variant == submission.variant), None)
    if not issued and submission.key < keys.replaced:
        # Work that states no variant of the student's was for the key of the day on which it came.
        issued = formers.get(submission.key + 1)
        if submission.key + 1 not in keys.numbers:
            return Issued(variant, current, f"It came under key-{submission.key + 1}.json, which is missing.")
    if issued and issued.variant != variant:
        return _as_issued(issued, newest_first, current)
    before = (record for number, record in reversed(formers.items()) if number <= submission.key)
    other = None if submission.variant else next((record for record in before if record.variant != variant), None)
    return Issued(variant, current, earlier=_as_issued(other, newest_first, current).questions if other else b"")
