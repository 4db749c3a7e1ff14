"""The questions that a piece of work answers: those it was issued with, under the newest key and marks for them."""

from collections.abc import Iterable
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from grader.store.key import Key, Questions, parts_of, questions_of
from grader.store.keys import Keys
from grader.store.results import Submission
from grader.store.variants import lacks_right_option, same_data, same_question
from problems.questions.question import Part, Question

RENAMED = (
    "Questions seem to have changed places since this was issued, so its answers may count for other questions. "
    "Undo that. To drop a question, keep it in the quiz file with marks = 0. To move one, give each its old id."
)
NO_OPTION = "The key of {name} has been corrected, and none of the options that this student was given is right."
REWRITTEN = (
    "A question's wording and key have both changed since this was issued, and it may earn more under the new key. "
    "To apply that key, undo the change, and correct the key in one run and the wording in another."
)
PRACTICE = "It was done on the practice quiz, whose notebook holds the solutions."
FITS_OTHER = (
    "It earns more on the replaced variant {variant}. If it was done on that, put that code in a variant column."
)


class Rival(msgspec.Struct, frozen=True, gc=False):
    """Other questions that the work could be meant for, and the doubt if it does better on them."""

    questions: bytes
    doubt: str
    is_newer: bool = False  # then an answer that they cannot mark may earn more too


class Issued(msgspec.Struct, frozen=True, gc=False):
    """The questions are JSON, so that they cost little to send to a worker."""

    variant: str
    questions: bytes
    doubt: str = ""
    rivals: tuple[Rival, ...] = ()
    decimals: int | None = None  # those that it asked for, if it is of a replaced key


class _Edition(NamedTuple):
    """What one key has for a student."""

    variant: str
    decimals: int
    questions: Questions
    on_replaced_data: list[Questions]


def _edition(key: Key, student: str, stored: bytes | None = None) -> _Edition:
    record = key.students[student]
    questions, *others = (key.whole(questions_of(each)) for each in (stored or record.questions, *record.corrected))
    return _Edition(record.variant, key.decimals, questions, others)


def _reweighted(old: Question, now: Question) -> Question:
    # A part that has been added has no answer cell in the notebook, which sends it to a person.
    if not now.parts.keys() <= old.parts.keys() and (old.kind != now.kind or old.parts.keys().isdisjoint(now.parts)):
        return now
    parts = {
        name: replace(was, marks=part.marks, follows=tuple(each for each in was.follows if each in now.parts))
        for name, part in now.parts.items()
        for was in [old.parts.get(name) or replace(part, follows=())]
    }
    prices = {"partial": now.partial, "credit": now.credit} if old.kind == now.kind else {}
    return replace(old, parts=parts, **prices)


def _is_renamed(then: Questions, now: Questions, replaced: Iterable[str]) -> bool:
    """May a name have passed to another question? Those that are `replaced` have other data or ask something else."""
    old, new = parts_of(then), parts_of(now)
    was, asks = ({n: (q.kind, p.ask) for q in each.values() for n, p in q.parts.items()} for each in (then, now))
    changed = [
        name
        for each in replaced
        for name in then[each].parts.keys() & now[each].parts.keys()
        if then[each].parts.keys() == now[each].parts.keys()
        or (was[name], old[name].answer) != (asks[name], new[name].answer)
    ]
    before, after = ([parts[name].worth for name in changed] for parts in (old, new))
    have_marks_moved = (before != after and sorted(before) == sorted(after)) or any(
        was[name] == asks[other] != asks[name] and old[name].worth != new[name].worth
        for name in changed
        for other in changed
    )
    return have_marks_moved or bool(changed and (old.keys() - new.keys() or now.keys() - then.keys()))


def _among_options(was: Part, part: Part, decimals: int) -> Part | None:
    """A corrected answer brings other options with it, but the student chose among the old ones."""
    if not (was.form == part.form == "choice") or was.options == part.options:
        return part
    if (letter := was.posed(part.unposed(part.answer), decimals)) is None:
        return None
    return was if letter == was.answer else replace(was, answer=letter, text=f'"{letter}"', mistakes=())


def _corrected(question: Question, later: Iterable[Question], decimals: int) -> tuple[Question, Question | None, bool]:
    """It under its newest key; any other question that has since been set on its data; and whether it has no answer."""
    rival, is_void = None, False
    for each in later:
        is_alike = each.kind == question.kind and each.parts.keys() == question.parts.keys()
        if each.own and is_alike and each.given == question.given:
            parts = {name: _among_options(question.parts[name], part, decimals) for name, part in each.parts.items()}
            if is_void := None in parts.values():
                continue
            each = replace(each, parts={name: part for name, part in parts.items() if part})
        if same_question(question, each):
            question, rival = each, None
        elif same_data(question, each):
            rival = each
    return question, rival, is_void


def _as_issued(editions: list[_Edition]) -> Issued:
    """From the edition that was issued to the current one."""
    then, now = editions[0], editions[-1].questions
    later = [each for edition in editions[1:] for each in (edition.questions, *edition.on_replaced_data)]
    questions, rewritten, replaced, doubt = dict(now), {}, [], ""
    for name in (name for name in now if name in then.questions):
        versions = (each[name] for each in later if name in each)
        corrected, rival, is_void = _corrected(then.questions[name], versions, then.decimals)
        questions[name] = _reweighted(corrected.held_to(then.questions[name], then.decimals), now[name])
        if corrected is not now[name] and not same_question(corrected, now[name]):
            replaced.append(name)
        if rival and now[name].worth:
            rewritten[name] = _reweighted(rival, now[name])
        if now[name].worth and (is_void or lacks_right_option(corrected, now[name])):
            doubt = doubt or NO_OPTION.format(name=name)
    doubt = RENAMED if _is_renamed(then.questions, now, replaced) else doubt
    rivals = (Rival(msgspec.json.encode(questions | {name: each}), REWRITTEN, True) for name, each in rewritten.items())
    return Issued(then.variant, msgspec.json.encode(questions), doubt, tuple(rivals), then.decimals)


def issued_to(keys: Keys, student: str, submission: Submission | None) -> Issued:
    variant, current = keys.key.students[student].variant, keys.stored(student)
    if submission is None or not keys.replaced:
        return Issued(variant, current)
    # A table's variants are filled in when it is exported, which may be after the sitting.
    is_sure = submission.variant and submission.origin.lms != "table"
    if is_sure and submission.variant == variant:
        return Issued(variant, current)
    codes = {number: was.variant for number in keys.numbers if (was := keys.former(number).students.get(student))}

    def under(first: int) -> Issued:
        formers = (_edition(keys.former(number), student) for number in codes if number >= first)
        return _as_issued([*formers, _edition(keys.key, student, current)])

    issued = next((number for number in reversed(codes) if codes[number] == submission.variant), 0)
    # Work that states no variant of the student's was for the key of the day on which it came.
    if not issued and submission.variant != variant and submission.key < keys.replaced:
        issued = submission.key + 1
    if issued and issued not in keys.numbers:
        return Issued(variant, current, f"It came under key-{issued}.json, which is missing.")
    found = under(issued) if codes.get(issued, variant) != variant else Issued(variant, current)
    if issued and keys.former(issued).mode == "practice" != keys.key.mode:
        return replace(found, doubt=PRACTICE)
    before = (number for number in reversed(codes) if number <= submission.key and codes[number] != found.variant)
    if is_sure or not (other := next(before, 0)):
        return found
    rival = Rival(under(other).questions, FITS_OTHER.format(variant=codes[other]))
    return replace(found, rivals=(*found.rivals, rival))
