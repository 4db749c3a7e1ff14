"""Issue an edited quiz as a new revision, after asking what was meant wherever the edit could mean two things."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from grader.issuing.correcting import ANOTHER, DATA, KEY, WORDS, Correction, reworded_statements
from grader.issuing.drawing import SECONDS_A_QUESTION, Holder, as_issued, holder_for, new_code
from grader.issuing.quiz_file import Quiz
from grader.issuing.variants import Recipient, draw_for_all, letters_of, secret_of, sheet_of
from grader.store.asking import Ambiguous
from grader.store.folder import Staging
from grader.store.key import Questions, questions_of
from grader.store.revisions import Revision
from grader.store.variants import SPARE, DrawnVariant, StoredVariant, Variants, as_drawn
from grader.workers import spread
from problems.errors import InputError
from problems.words import some

NO_OPTION = "The key of {name} has been corrected, and none of the options that this student was given is right."
PRACTICE = "It was done on the practice quiz, whose notebook holds the solutions."
MOVED = "moved"
Changes = dict[str, set[str]]  # for each question, what the edit changes


@dataclass(frozen=True)
class Meant:
    """The instructor's account of an edit: which questions are the same ones, and which are new ones.

    `prefix` is how options name this quiz, as the "week3/" of "--regrade week3/q1".
    """

    regrade: Collection[str] = ()
    replace: Collection[str] = ()
    prefix: str = ""


@dataclass(frozen=True)
class _Edit:
    """The data that a worker needs to bring one student's variants to the new revision."""

    quiz: Quiz
    before: Revision
    after: Revision
    origins: dict[int, dict[str, int]]  # of each revision
    staging: Staging | None

    def shown_in(self, drawn: DrawnVariant) -> tuple[Questions, dict[str, int], set[str]]:
        """Return a variant's questions, their origins, and the names of those that the new revision still asks."""
        questions = self.after.sheet.whole(questions_of(drawn.questions))
        origins = self.origins[drawn.variant.revision] | drawn.variant.origins
        return questions, origins, {name for name in questions if origins[name] == self.after.origins.get(name)}

    def touches(self, name: str, variant: StoredVariant) -> bool:
        return variant.revision != self.before.number or self.before.entries.get(name) != self.after.entries[name]


class _Holding(NamedTuple):
    """One holder's variants before the edit. The students of a lettered version each have their own `earlier`."""

    holder: Holder
    basis: StoredVariant | None  # whose data and code are kept where they can be
    issued: StoredVariant
    earlier: tuple[StoredVariant, ...]  # every code, the issued one among them


class _Revised(NamedTuple):
    issued: DrawnVariant
    earlier: list[DrawnVariant]
    changes: Changes


def _carried(edit: _Edit, corrections: Mapping[str, Correction], old: DrawnVariant) -> DrawnVariant:
    """Return an earlier code with the questions that its work is marked against under the new revision."""
    shown, origins, still_asked = edit.shown_in(old)
    questions = {name: question for name, question in shown.items() if name in edit.after.origins}
    doubt = PRACTICE if edit.before.sheet.mode == "practice" != edit.after.sheet.mode else old.variant.doubt
    doubt = doubt if doubt == PRACTICE else ""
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
    (holder, basis, issued, earlier), stored = job
    quiz, after = edit.quiz, edit.after
    old, _, alike = edit.shown_in(DrawnVariant(basis, stored[basis.digest])) if basis else ({}, {}, set[str]())
    untouched = {name: old[name] for name in alike if basis and not edit.touches(name, basis)}
    data = {name: old[name] for name in alike}
    recipient = Recipient(holder.seed_name, holder.sitting, data, untouched)
    (wordings,) = draw_for_all(quiz, [recipient], after.sheet.phrases)
    shown, _, still_asked = edit.shown_in(DrawnVariant(issued, stored[issued.digest]))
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
    fits = basis and alike == wordings.keys() and edit.before.sheet.mode == after.sheet.mode
    fits = fits and all(
        corrections[name].still_fits(corrections[name].applied_to(old[name], issued.decimals))
        for name in alike - untouched.keys()
    )
    code = basis.code if basis and fits else new_code(after, holder, wordings)
    others = [_carried(edit, corrections, DrawnVariant(one, stored[one.digest])) for one in earlier if one.code != code]
    return _Revised(as_issued(after, holder, code, wordings, edit.staging), others, changes)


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


def _moved(before: Revision, after: Revision) -> set[str]:
    """Return the names that have passed from one question to another, as when one is deleted or two are swapped."""
    was, now = (
        {digest: name for name, digest in ours.entries.items() if theirs.entries.get(name) != digest}
        for ours, theirs in ((before, after), (after, before))
    )
    names = {name for digest in was.keys() & now.keys() for name in (was[digest], now[digest])}
    return {name for name in names if before.origins.get(name, 0) == after.origins.get(name)}


def _what_changed(changes: set[str]) -> str:
    if MOVED in changes:
        return "is in the place of another question (to move questions give each its old id; to drop one set marks = 0)"
    if ANOTHER in changes:
        return "now asks for something that its new key cannot mark earlier work by"
    return f"has another key, and other {' and '.join(sorted(changes & {WORDS, DATA}))} too"


def _check_meaning(quiz: Quiz, changes: Changes, meant: Meant) -> None:
    """Stop, unless the edit of each question has one meaning or the instructor has said which."""
    others = {name for name, found in changes.items() if found & {ANOTHER, MOVED}}
    unsure = {name for name, found in changes.items() if KEY in found and len(found) > 1 and name not in meant.regrade}
    names = [entry.recipe.id for entry in quiz.entries if entry.recipe.id in others | unsure]
    meanings = {}
    for name in names:
        if name not in others:
            meanings[f"--regrade {meant.prefix}{name}"] = "it is the same question, so mark all work on it again."
        meanings[f"--replace {meant.prefix}{name}"] = "it is another question, so earlier work keeps the old one."
    if names:
        said = (
            f"{entry.recipe.id} has another text"
            if entry.recipe.kind.name == "written" and entry.recipe.id not in others
            else f"{entry.recipe.id} {_what_changed(changes[entry.recipe.id])}"
            for entry in quiz.entries
            if entry.recipe.id in names
        )
        raise Ambiguous(f"{quiz.path}: {'; '.join(said)}.", meanings)


def _next_revision(variants: Variants, quiz: Quiz, replaced: Collection[str], is_released: bool) -> Revision:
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
    )


def _in_words(before: Revision, after: Revision, changes: Changes) -> str:
    names = list(after.origins)
    groups = {
        "added": [name for name in names if name not in before.origins],
        "removed": [name for name in before.origins if name not in names],
        "replaced by another question": [
            n for n in names if before.origins.get(n, after.origins[n]) != after.origins[n]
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
    return "; ".join(f"{what}: {some(list(group))}" for what, group in groups.items() if group)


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
    origins = {number: revision.origins for number, revision in variants.revisions.items()}
    holdings = dict(_holdings(variants, quiz))
    # The students of one version mostly have one history, which is worked on once.
    keys = {name: repr(holding) if holding.holder.version else name for name, holding in holdings.items()}
    distinct = {key: holdings[name] for name, key in keys.items()}
    jobs = (
        (
            holding,
            {one.digest: variants.stored(one) for one in (holding.basis, holding.issued, *holding.earlier) if one},
        )
        for holding in distinct.values()
    )
    work, seconds = (
        partial(_revised, _Edit(quiz, before, after, origins, staging)),
        SECONDS_A_QUESTION * len(quiz.entries),
    )
    outcomes = dict(zip(distinct, spread(work, jobs, len(distinct), seconds, "Issuing")))
    changes: Changes = {name: {MOVED} for name in _moved(before, after)}
    for outcome in outcomes.values():
        for name, found in outcome.changes.items():
            changes.setdefault(name, set()).update(found)
    _check_meaning(quiz, changes, meant)
    reworded, rekeyed = (tuple(n for n in after.origins if what in changes.get(n, ())) for what in (WORDS, KEY))
    variants.revise(after := replace(after, reworded=reworded, rekeyed=rekeyed))
    for name, key in keys.items():
        for drawn in (*outcomes[key].earlier, outcomes[key].issued):
            variants.add(name, drawn)
    return after.number, _in_words(before, after, changes)
