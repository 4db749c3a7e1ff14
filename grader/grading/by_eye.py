"""Find the marks that a person gave by eye, and that an edit of the quiz has since put in doubt.

kmquiz marks a typed or transcribed answer again after any edit. It cannot do that for an answer that only a person has
read, as with "No marks" for handwriting, or marks for a paper that was never scanned. Such a decision records the
revision under which it was made, and is looked at again if the answer could now earn something else.

Each edit makes a new revision of the quiz. A variant is one student's questions, and its holder is that student or, on
paper, a printed version that many share. A part's `text` is its key, and `also` has the further answers that the
instructor accepts. `outdated_by_edits` is the way in.
"""

from collections.abc import Iterator, Mapping

from grader.grading.issued import variants_by_question
from grader.store.facts import Decision
from grader.store.key import questions_of
from grader.store.results import Attempt
from grader.store.variants import StoredVariant, Variants
from problems.questions.question import Question


def _allowed_for(question: Question, name: str) -> tuple[object, ...]:
    """Return all that lets an answer to a part earn marks though it is not the key."""
    part = question.parts[name]
    credited = [(answer, question.credit[mistake]) for mistake, answer in part.mistakes if mistake in question.credit]
    return part.also, part.decimals, part.tolerance, question.partial, credited


def _may_earn_otherwise(decision: Decision, then: Question | None, now: Question | None) -> bool:
    """Return whether the answer that a decision is about could earn other marks than it did."""
    name = decision.part
    if not (then and now and name in then.parts and name in now.parts):
        return False
    old, new = then.parts[name], now.parts[name]
    if old.text != new.text or any(accepted not in new.also for accepted in old.also):
        return True
    # Other changes to the rules are not checked for an answer that already has full marks.
    return decision.share != "1" and _allowed_for(then, name) != _allowed_for(now, name)


def _then_and_now(
    variants: Variants, student: str, attempt: Attempt | None, question: str, revision: int
) -> Iterator[tuple[StoredVariant, StoredVariant]]:
    """Yield the variant that was marked, as it was under a revision and as it is now.

    Work that the records do not hold may have been done on any variant that the student had been issued.
    """
    holder = (attempt and attempt.holder) or student
    code = variants_by_question(variants, student, attempt)[question].code if attempt else None
    now = variants.by_code(holder)
    for then in variants.rows(holder):
        was_marked = then.code == code if attempt else then.is_issued
        if then.revision == revision and was_marked and then.code in now:
            yield then, now[then.code]


def outdated_by_edits(
    variants: Variants, student: str, attempt: Attempt | None, decisions: Mapping[str, Decision]
) -> Iterator[str]:
    """Yield the parts whose marks were given by eye, under a key or rules that have since changed."""
    # A decision's `revision` is 0 unless it was made by eye.
    earlier = {part for part, decision in decisions.items() if decision.revision not in (0, variants.state.revision)}
    for name, question in variants.sheet.outline.items() if earlier else ():
        for part in (part for part in question.parts if part in earlier):
            for pair in _then_and_now(variants, student, attempt, name, decisions[part].revision):
                then, now = (questions_of(variants.stored(variant)).get(name) for variant in pair)
                if _may_earn_otherwise(decisions[part], then, now):
                    yield part
