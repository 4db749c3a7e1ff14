"""Issue an edited quiz as a new revision, after asking what was meant wherever the edit could mean two things.

Everyone who has been given questions gets a variant under the new revision. Their earlier variants are carried over
too, with corrected keys, since work may still come in that was done on one. A variant is known by its `code`, which is
printed in the notebook; the code stays if the student would see the same data.

A question's origin is the number of the revision in which it was first asked. Two revisions ask the same question under
a name if they give that name the same origin.

A revision's `entries` has a digest of each question's settings, and its `common` has one for each question whose
solution is the same for everyone. A variant's `doubt` says why any work on it must go to a person, or is empty.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from grader.issuing.correcting import ANOTHER, DATA, KEY, WORDS, Correction, reworded_statements
from grader.issuing.drawing import SECONDS_A_QUESTION, Holder, as_issued, holder_for, new_code, write_notebooks
from grader.issuing.notebook import NotebookContent
from grader.issuing.quiz_file import Quiz
from grader.issuing.variants import Recipient, draw_for_all, letters_of, secret_of, sheet_of
from grader.store.asking import Ambiguous
from grader.store.folder import Staging
from grader.store.key import Questions, questions_of
from grader.store.revisions import Revision
from grader.store.variants import SPARE, DrawnVariant, StoredVariant, Variants, as_drawn
from grader.workers import spread
from problems.errors import InputError
from problems.words import first_few

NO_OPTION = "The key of {name} has been corrected, and none of the options that this student was given is right."
PRACTICE = "It was done on the practice quiz, whose notebook holds the solutions."
MOVED = "moved"  # a change like those of correcting.py: the name now belongs to a question that had another
Changes = dict[str, set[str]]  # for each question, what the edit changes


@dataclass(frozen=True)
class Meant:
    """The instructor's account of an edit: which questions are the same ones, and which are new ones.

    `prefix` is how options name this quiz, as the "week3/" of "--regrade week3/q1".
    """

    regrade: Collection[str] = ()  # the same questions, so earlier work is marked again
    replace: Collection[str] = ()  # other questions under the old names, so earlier work keeps the old ones
    prefix: str = ""


@dataclass(frozen=True)
class _Edit:
    """The data that a worker needs to bring one student's variants to the new revision."""

    quiz: Quiz
    before: Revision
    after: Revision
    origins: dict[int, dict[str, int]]  # by revision, the origin of each of its questions
    staging: Staging | None

    def shown_in(self, drawn: DrawnVariant) -> tuple[Questions, dict[str, int], set[str]]:
        """Return a variant's questions, their origins, and the names of those that the new revision still asks."""
        questions = self.after.sheet.whole(questions_of(drawn.questions))
        origins = self.origins[drawn.variant.revision] | drawn.variant.origins
        return questions, origins, {name for name in questions if origins[name] == self.after.origins.get(name)}

    def touches(self, name: str, variant: StoredVariant) -> bool:
        """Return whether a question of this variant may differ under the new revision."""
        return variant.revision != self.before.number or self.before.entries.get(name) != self.after.entries[name]


class _Holding(NamedTuple):
    """One holder's variants before the edit.

    A holder is a student, a lettered version or a spare sheet. The students of a version each have their own `earlier`.
    """

    holder: Holder
    basis: StoredVariant | None  # the variant whose data and code are kept where they can be
    issued: StoredVariant  # the variant that they were last given, against which the changes are found
    earlier: tuple[StoredVariant, ...]  # their variant under every code that they have had, with the issued one


class _Revised(NamedTuple):
    """One holder's variants after the edit, and what it changed in the questions that they were given."""

    issued: DrawnVariant
    earlier: list[DrawnVariant]
    changes: Changes


def _carried(edit: _Edit, corrections: Mapping[str, Correction], old: DrawnVariant) -> DrawnVariant:
    """Return an earlier code with the questions that its work is marked against under the new revision."""
    shown, origins, still_asked = edit.shown_in(old)
    questions = {name: question for name, question in shown.items() if name in edit.after.origins}
    stops_being_practice = edit.before.sheet.mode == "practice" and edit.after.sheet.mode != "practice"
    doubt = PRACTICE if stops_being_practice or old.variant.doubt == PRACTICE else ""
    for name in sorted(still_asked):
        if not (edit.touches(name, old.variant) or old.variant.doubt):
            continue
        if corrected := corrections[name].applied_to(shown[name], old.variant.decimals):
            questions[name] = corrected.question
            if corrected.has_no_answer and edit.after.sheet.outline[name].worth:
                doubt = doubt or NO_OPTION.format(name=name)
    drawn = as_drawn(old.variant.code, questions, edit.after, {name: origins[name] for name in questions})
    kept = {name: getattr(old.variant, name) for name in ("decimals", "sitting", "version")}
    return drawn._replace(variant=replace(drawn.variant, is_issued=False, doubt=doubt, **kept))


def _revised(edit: _Edit, job: tuple[_Holding, dict[str, bytes]]) -> _Revised:
    """Return one holder's variants under the new revision. The job has their stored questions, by digest."""
    (holder, basis, issued, earlier), stored = job
    quiz, after = edit.quiz, edit.after
    # Draw the new questions, keeping the old data wherever the edit allows.
    basis_questions, _, carried_over = (
        edit.shown_in(DrawnVariant(basis, stored[basis.digest])) if basis else ({}, {}, set[str]())
    )
    untouched = {name: basis_questions[name] for name in carried_over if basis and not edit.touches(name, basis)}
    data = {name: basis_questions[name] for name in carried_over}
    recipient = Recipient(holder.seed_name, holder.sitting, data, untouched)
    (wordings,) = draw_for_all(quiz, [recipient], after.sheet.phrases)
    # Compare each with the question that the holder was shown, to find what the edit changes for them.
    shown, _, still_asked = edit.shown_in(DrawnVariant(issued, stored[issued.digest]))
    # The secret comes from the seed. Only under the same seed can statements be matched by their places.
    is_same_draw = after.secret == edit.before.secret and holder.version == issued.version
    corrections = {}
    for entry in quiz.entries:
        name = entry.recipe.id
        new = wordings[name].question
        reworded = reworded_statements(shown[name], new) if is_same_draw and name in still_asked else {}
        corrections[name] = Correction(entry, new, reworded, after.sheet.phrases.get(name, b""))
    changes = {
        name: corrections[name].changes(shown[name], corrections[name].applied_to(shown[name], issued.decimals))
        for name in still_asked
        if edit.touches(name, issued)
    }
    # Keep the code if their notebook still asks the same, and correct the keys under all their other codes.
    keeps_code = basis and carried_over == wordings.keys() and edit.before.sheet.mode == after.sheet.mode
    keeps_code = keeps_code and all(
        corrections[name].still_fits(corrections[name].applied_to(basis_questions[name], issued.decimals))
        for name in carried_over - untouched.keys()
    )
    code = basis.code if basis and keeps_code else new_code(after, holder, wordings)
    others = [
        _carried(edit, corrections, DrawnVariant(variant, stored[variant.digest]))
        for variant in earlier
        if variant.code != code
    ]
    if edit.staging:
        write_notebooks(after, [NotebookContent(holder.student, holder.version, code, wordings)], edit.staging)
    return _Revised(as_issued(after, holder, code, wordings), others, changes)


def _holdings(variants: Variants, quiz: Quiz) -> Iterator[tuple[str, _Holding]]:
    """Yield each lettered version, each spare sheet and each student who has been given questions."""
    holders = {Holder("", letter).name: Holder("", letter) for letter in letters_of(quiz)}
    holders |= {name: Holder(name) for name in variants.holders if name.startswith(SPARE)}
    holders |= {student: holder_for(quiz, student, variants.sitting(student)) for student in variants.students}
    for name, holder in holders.items():
        earlier = tuple(variants.by_code(name).values())
        if issued := variants.drawn(name) or next(reversed(earlier), None):
            basis = variants.issued(holder.name, holder.sitting)
            keeps_its_holder = basis and basis.version == holder.version
            yield name, _Holding(holder, basis if keeps_its_holder else None, issued, earlier)


def _stored_questions(variants: Variants, holding: _Holding) -> dict[str, bytes]:
    """Return the stored questions of each of a holder's variants, by its digest."""
    held = (holding.basis, holding.issued, *holding.earlier)
    return {variant.digest: variants.stored(variant) for variant in held if variant}


def _only_in(revision: Revision, other: Revision) -> dict[str, str]:
    """Return the names of a revision's questions by their digests, for those that the other has changed or lacks."""
    return {digest: name for name, digest in revision.entries.items() if other.entries.get(name) != digest}


def _moved(before: Revision, after: Revision) -> set[str]:
    """Return the names that have passed from one question to another, as when one is deleted or two are swapped."""
    old_names, new_names = _only_in(before, after), _only_in(after, before)
    names = {name for digest in old_names.keys() & new_names.keys() for name in (old_names[digest], new_names[digest])}
    return {name for name in names if before.origins.get(name, 0) == after.origins.get(name)}


def _what_changed(changes: set[str]) -> str:
    """Return why the instructor is being asked about a question, in words that follow its name."""
    if MOVED in changes:
        return "is in the place of another question (to move questions give each its old id; to drop one set marks = 0)"
    if ANOTHER in changes:
        return "now asks for something that its new key cannot mark earlier work by"
    return f"has another key, and other {' and '.join(sorted(changes & {WORDS, DATA}))} too"


def _check_meaning(quiz: Quiz, changes: Changes, meant: Meant) -> None:
    """Raise `Ambiguous`, unless the edit of each question has one meaning or the instructor has said which."""
    meanings, reasons = {}, []
    for recipe in quiz.recipes:
        name = recipe.id
        changed = changes.get(name, set())
        is_another_question = bool(changed & {ANOTHER, MOVED})
        is_unclear = KEY in changed and len(changed) > 1 and name not in meant.regrade
        if not (is_another_question or is_unclear):
            continue
        if not is_another_question:
            meanings[f"--regrade {meant.prefix}{name}"] = "it is the same question, so mark all work on it again."
        meanings[f"--replace {meant.prefix}{name}"] = "it is another question, so earlier work keeps the old one."
        has_only_text = recipe.kind.name == "written" and not is_another_question
        reasons.append(f"{name} has another text" if has_only_text else f"{name} {_what_changed(changed)}")
    if reasons:
        raise Ambiguous(f"{quiz.path}: {'; '.join(reasons)}.", meanings)


def _check_not_solved_in_practice(quiz: Quiz, before: Revision, after: Revision, meant: Meant) -> None:
    """Raise `Ambiguous` if a practice quiz is made to count with questions that have no other data to give."""
    if before.sheet.mode != "practice" or after.sheet.mode == "practice":
        return
    # The questions with one solution for all that were in the practice quiz, and have not been changed since.
    kept = (name for name in after.common if before.origins.get(name) == after.origins[name])
    unchanged = (name for name in kept if before.common.get(name, after.common[name]) == after.common[name])
    if solved := [name for name in unchanged if name not in meant.regrade]:
        meanings = {}
        for name in solved:
            meanings[f"--regrade {meant.prefix}{name}"] = "it is to count, though students may have seen its solution."
            meanings[f"--replace {meant.prefix}{name}"] = "it has been changed into another question."
        raise Ambiguous(
            f"{quiz.path}: the practice quiz has shown the solution of {first_few(solved)}, which is the same "
            "for everyone.",
            meanings,
        )


def _next_revision(variants: Variants, quiz: Quiz, replaced: Collection[str], is_released: bool) -> Revision:
    """Return the revision that the quiz would become. A question keeps its origin unless it is `replaced`."""
    number, sheet = max(variants.revisions, default=0) + 1, sheet_of(quiz)
    before = variants.revision if variants.revisions and is_released else None
    # Stored words are compressed against the phrases of their name, so a name keeps the first that it had.
    phrases = {name: words for old in variants.revisions.values() for name, words in old.sheet.phrases.items()}
    kept = {name: origin for name, origin in before.origins.items() if name not in replaced} if before else {}
    return Revision(
        number,
        replace(sheet, phrases=sheet.phrases | phrases),
        quiz.fingerprint,
        secret_of(quiz),
        {name: kept.get(name, number) for name in sheet.outline},
        replace(quiz.source, path=str(quiz.path.resolve())),
        quiz.digests,
        before.first_shown if before else number,
        common=quiz.common_questions,
    )


def _in_words(before: Revision, after: Revision, changes: Changes) -> str:
    """Return what a revision changed, as the history shows it: "added: q4; new key: q2"."""
    names = list(after.origins)
    groups = {
        "added": [name for name in names if name not in before.origins],
        "removed": [name for name in before.origins if name not in names],
        "replaced by another question": [
            name for name in names if before.origins.get(name, after.origins[name]) != after.origins[name]
        ],
        "new key": after.rekeyed,
        "new words": after.reworded,
        "new data": [name for name in names if DATA in changes.get(name, ())],
        "new marks": [
            name
            for name, question in after.sheet.outline.items()
            if name in before.origins and question.worth != before.sheet.outline[name].worth
        ],
    }
    return "; ".join(f"{what}: {first_few(list(group))}" for what, group in groups.items() if group)


def revise(variants: Variants, quiz: Quiz, meant: Meant, is_released: bool, staging: Staging | None) -> tuple[int, str]:
    """Add a revision, with every variant that has been drawn. Return its number, and what it changes in words.

    Until a quiz `is_released`, nobody has seen it, so there is nothing to keep or to ask.
    """
    for name in {*meant.regrade} & {*meant.replace}:
        raise InputError(f"{meant.prefix}{name} is under both --regrade and --replace. Say one.")
    after = _next_revision(variants, quiz, meant.replace, is_released)
    if not (variants.revisions and is_released):
        variants.revise(after)
        return after.number, ""
    before = variants.revision
    _check_not_solved_in_practice(quiz, before, after, meant)
    origins = {number: revision.origins for number, revision in variants.revisions.items()}
    holdings = dict(_holdings(variants, quiz))
    # The students of one version mostly have one history, which is worked on once.
    job_keys = {name: repr(holding) if holding.holder.version else name for name, holding in holdings.items()}
    distinct = {key: holdings[name] for name, key in job_keys.items()}
    jobs = ((holding, _stored_questions(variants, holding)) for holding in distinct.values())
    work = partial(_revised, _Edit(quiz, before, after, origins, staging))
    seconds = SECONDS_A_QUESTION * len(quiz.entries)
    outcomes = dict(zip(distinct, spread(work, jobs, len(distinct), seconds, "Issuing")))
    changes: Changes = {name: {MOVED} for name in _moved(before, after)}
    for outcome in outcomes.values():
        for name, changed in outcome.changes.items():
            changes.setdefault(name, set()).update(changed)
    _check_meaning(quiz, changes, meant)
    reworded = tuple(name for name in after.origins if WORDS in changes.get(name, ()))
    rekeyed = tuple(name for name in after.origins if KEY in changes.get(name, ()))
    after = replace(after, reworded=reworded, rekeyed=rekeyed)
    variants.revise(after)
    for name, key in job_keys.items():
        for drawn in (*outcomes[key].earlier, outcomes[key].issued):
            variants.add(name, drawn)
    return after.number, _in_words(before, after, changes)
