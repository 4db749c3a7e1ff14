"""Find the questions that an attempt is marked against: those that it was shown, under their latest key and marks.

A variant is one student's own set of questions, known by a short code that is printed in their notebook. Usually a
student has only one, and `issued_to` simply returns it. But an edit of the quiz (a new revision) or a make-up (a new
sitting) gives them another, and work on the old one may still come in. That work is marked on the old data, but with
the parts and marks that the quiz has now.

A question's origin is the revision that first asked it. It changes when the question is replaced, and not when it is
only corrected.
"""

from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from grader.grading.replaced import has_other_parts
from grader.grading.rubrics import with_rubrics_in_use
from grader.store.key import Questions, questions_of
from grader.store.results import Attempt
from grader.store.state import State
from grader.store.variants import StoredVariant, Variants
from problems.questions.question import Question

OTHER_KEY = "The key was corrected, or a correction was undone, and that did not reach the data of this work."


class Issued(msgspec.Struct, frozen=True, gc=False):
    """The questions that one attempt is marked against.

    They are kept as JSON, so that they cost little to send to a worker. `variant` is their code.
    """

    variant: str
    questions: bytes
    decimals: int
    doubt: str = ""
    unseen: tuple[str, ...] = ()  # the parts that were added after it was issued
    replaced: bytes = b""  # the questions that it was shown, where those that replace them have other parts


def variant_of(variants: Variants, student: str, attempt: Attempt | None) -> StoredVariant:
    """Return the variant that an attempt names or, if it names none of the student's, the one they had when it came."""
    current = variants.current(student)
    if attempt is None or attempt.variant == current.code:
        return current
    if attempt.holder not in ("", student):  # it was done on a sheet that is not their own, such as a spare
        return variants.by_code(attempt.holder)[attempt.variant]
    if len(variants.rows(student)) == 1:
        return current
    codes = variants.by_code(student)
    if attempt.variant in codes:
        return codes[attempt.variant]
    # The attempt names no code of theirs, so take the sitting and the revision that they had when it was recorded.
    make_ups = variants.state.all_make_ups
    sitting = max(
        (make_up.sitting for make_up in make_ups if make_up.student == student and make_up.after < attempt.run),
        default=0,
    )
    then = variants.issued(student, sitting, attempt.revision)
    return codes.get(then.code, current) if then else current


def is_on_last_make_up(variants: Variants, state: State, student: str, attempt: Attempt) -> bool:
    """Return whether an attempt is work on the last make-up that the student was given."""
    make_up = state.make_ups.get(student)
    return make_up is not None and variant_of(variants, student, attempt).sitting == make_up.sitting


def variants_by_question(variants: Variants, student: str, attempt: Attempt | None) -> dict[str, StoredVariant]:
    """Return the variant in which the attempt saw each question of the quiz, or would have seen one that is new."""
    # Answers that were typed online before an edit may be on another variant than the rest. `attempt.variants` has
    # those.
    whole, others = variant_of(variants, student, attempt), attempt.variants if attempt else {}
    codes = variants.by_code(student) if others else {}
    return {name: codes.get(others.get(name, ""), whole) for name in variants.sheet.outline}


def origins_by_part(variants: Variants, student: str, attempt: Attempt | None) -> dict[str, int]:
    """Return, for each part, the revision that first asked the question which the attempt was shown."""
    shown = variants_by_question(variants, student, attempt)
    return {
        part: variants.origins(variant).get(name, 0)
        for name, variant in shown.items()
        for part in variants.sheet.outline[name].parts
    }


def data_of(variants: Variants, student: str, attempt: Attempt | None) -> dict[str, str]:
    """Return the digest of the data of each question that an attempt was shown."""
    shown = variants_by_question(variants, student, attempt)
    return {name: variant.data[name] for name, variant in shown.items() if name in variant.data}


def data_in_feedback(variants: Variants, student: str, attempt: Attempt | None) -> Iterator[tuple[str, str]]:
    """Yield each question's name with the digest of any data that the feedback on an attempt solves for it.

    Those are the data that the attempt was shown. Where it lacks a part, because the question has been added or
    replaced since, the feedback has the student's present question instead.
    """
    current, outline = variants.current(student), variants.sheet.outline
    for name, variant in variants_by_question(variants, student, attempt).items():
        if name in variant.data:
            yield name, variant.data[name]
        if variant is not current:
            first_asked = variants.revisions[variants.origins(variant)[name]] if name in variant.data else None
            if first_asked is None or outline[name].parts.keys() - first_asked.sheet.outline[name].parts.keys():
                yield name, current.data[name]


def as_shown(question: Question) -> tuple[object, ...]:
    """Return what a student sees of a question that bears on their answer."""
    return question.kind, question.given, [part.options for part in question.parts.values()]


def question_shown(variants: Variants, student: str, attempt: Attempt, name: str) -> Question | None:
    """Return the question that an attempt was shown under this name, or None if it was added since."""
    return questions_of(variants.stored(variants_by_question(variants, student, attempt)[name])).get(name)


def with_marks_of(current: Question, shown: Question) -> Question:
    """Return a question that was shown earlier, with the parts and the marks that its name now has."""
    parts = {}
    for name, part in current.parts.items():
        shown_part = shown.parts.get(name) or replace(part, follows=())
        parts[name] = replace(
            shown_part,
            marks=part.marks,
            follows=tuple(earlier for earlier in shown_part.follows if earlier in current.parts),
        )
    if shown.kind != current.kind:
        return replace(shown, parts=parts)
    # The same kind of question also takes today's rules for partial marks and for named mistakes.
    return replace(shown, parts=parts, partial=current.partial, credit=current.credit)


def _doubt(variants: Variants, variant: StoredVariant) -> str:
    """Return why work on this variant needs a person. One that the current revision lacks may have another key."""
    first, last = sorted((variant.revision, variants.revision.number))
    between = (revision for number, revision in variants.revisions.items() if first < number <= last)
    return variant.doubt or (OTHER_KEY if any(revision.rekeyed for revision in between) else "")


def issued_to(variants: Variants, student: str, attempt: Attempt | None) -> Issued:
    """Return the questions that a student's attempt is marked against or, with no attempt, their present ones."""
    whole, current = variant_of(variants, student, attempt), variants.current(student)
    # The usual case: the work is all on the present variant, and no TA has changed a rubric.
    if whole is current and not (attempt and attempt.variants) and not variants.state.rewordings:
        return Issued(current.code, variants.stored(current), current.decimals)
    shown = variants_by_question(variants, student, attempt)
    by_digest = {variant.digest: variant for variant in shown.values()}
    loaded = {digest: questions_of(variants.stored(variant)) for digest, variant in by_digest.items()}
    questions: Questions = {}
    unseen: list[str] = []
    replaced: Questions = {}
    for name, current_question in variants.questions(student).items():
        shown_question = loaded[shown[name].digest].get(name)
        lacking = [part for part in current_question.parts if not shown_question or part not in shown_question.parts]
        questions[name] = (
            with_marks_of(current_question, shown_question)
            if shown_question and len(lacking) < len(current_question.parts)
            else current_question
        )
        unseen += lacking
        is_replaced = variants.origins(shown[name]).get(name) != variants.origins(current).get(name)
        if shown_question and is_replaced and has_other_parts(shown_question, current_question):
            replaced[name] = shown_question
    doubt = next(filter(None, (_doubt(variants, variant) for variant in by_digest.values())), "")
    decimals = min(variant.decimals for variant in (current, *by_digest.values()))
    questions = with_rubrics_in_use(variants.state, questions)
    earlier = msgspec.json.encode(replaced) if replaced else b""
    return Issued(whole.code, msgspec.json.encode(questions), decimals, doubt, tuple(unseen), earlier)
