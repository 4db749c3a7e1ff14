"""Draw the variants that a revision lacks, with their notebooks where those are wanted.

A variant is one set of questions with its own data, drawn at random from the quiz's seed. A revision is one edition of
the quiz file. Each variant has a holder: usually a student, but it may be a letter that many share, or a spare paper
sheet. A sitting is 0, or the number of a make-up. `draw` is the way in; a quiz that is answered online calls
`draw_when_needed` for each student as they arrive.
"""

from base64 import b32encode
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from hashlib import sha256
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from grader.issuing.notebook import NotebookContent, notebooks
from grader.issuing.quiz_file import Quiz, quiz_of_revision
from grader.issuing.variants import Recipient, draw_for_all, letters_of, version_of
from grader.store.folder import Staging
from grader.store.revisions import Revision
from grader.store.variants import SPARE, DrawnVariant, Variants, as_drawn, notebook_name, version_holder
from grader.workers import streamed_in_batches
from templates.wording import Wording

SECONDS_A_QUESTION = 0.0015  # a rough guess, from which the number of workers is chosen


class Holder(NamedTuple):
    """The owner of a variant: a student in some sitting, a lettered version, or a spare sheet."""

    student: str  # a student's id or a spare sheet's name, or "" for a version
    version: str = ""  # its letter
    sitting: int = 0

    @property
    def name(self) -> str:
        """Return the name under which the variant is stored."""
        return version_holder(self.version) if self.version else self.student

    @property
    def seed_name(self) -> str:
        """Return the name that goes into the variant's seed."""
        return f"version {self.version}" if self.version else self.student


def holder_for(quiz: Quiz, student: str, sitting: int) -> Holder:
    """Return the holder of a student's variant. A make-up is always their own."""
    version = "" if sitting else version_of(quiz, student)
    return Holder("", version) if version else Holder(student, "", sitting)


def new_code(revision: Revision, holder: Holder, wordings: Mapping[str, Wording]) -> str:
    """Return a code such as K3PD-7QAX for what these questions ask.

    It is a digest that includes the revision's secret, so it tells nothing of the seed or the key.
    """
    asked = {}
    for name, wording in wordings.items():
        question = wording.question
        options = [part.options for part in question.parts.values()]
        asked[name] = question.kind, question.given, question.without_answers().parts, options
    content = msgspec.json.encode([revision.secret, revision.origins, holder.sitting, asked])
    letters = b32encode(sha256(content).digest()).decode()
    return f"{letters[:4]}-{letters[4:8]}"


def write_notebooks(revision: Revision, contents: Sequence[NotebookContent], staging: Staging) -> None:
    """Stage these notebooks. A spare sheet has none."""
    wanted = [content for content in contents if not content.student.startswith(SPARE)]
    for content, file in zip(wanted, notebooks(revision.sheet, wanted)):
        staging.write(notebook_name(content.student, content.version), file)


def as_issued(revision: Revision, holder: Holder, code: str, wordings: Mapping[str, Wording]) -> DrawnVariant:
    """Return a holder's questions in the form that is stored."""
    drawn = as_drawn(code, {name: wording.question for name, wording in wordings.items()}, revision)
    return drawn._replace(variant=replace(drawn.variant, version=holder.version, sitting=holder.sitting))


def _draw_batch(quiz: Quiz, revision: Revision, staging: Staging | None, holders: list[Holder]) -> list[DrawnVariant]:
    """Return a new variant for each holder. With `staging`, write their notebooks too."""
    recipients = [Recipient(holder.seed_name, holder.sitting) for holder in holders]
    contents = [
        NotebookContent(holder.student, holder.version, new_code(revision, holder, wordings), wordings)
        for holder, wordings in zip(holders, draw_for_all(quiz, recipients, revision.sheet.phrases))
    ]
    if staging:
        write_notebooks(revision, contents, staging)
    return [as_issued(revision, holder, content.code, content.wordings) for holder, content in zip(holders, contents)]


def _add_variants(variants: Variants, quiz: Quiz, holders: list[Holder], staging: Staging | None) -> None:
    """Draw a variant for each holder, on all the cores, and add them to `variants` without saving."""
    job, seconds = partial(_draw_batch, quiz, variants.revision, staging), SECONDS_A_QUESTION * len(quiz.entries)
    all_drawn = streamed_in_batches(job, holders, len(holders), seconds, "Issuing")
    for holder, drawn in zip(holders, all_drawn, strict=True):
        variants.add(holder.name, drawn)


def draw(variants: Variants, quiz: Quiz, students: Collection[str], staging: Staging | None = None) -> None:
    """Add the variants of those of these students who have none, and of any lettered version that has none."""
    holders = {
        student: holder_for(quiz, student, variants.sitting(student))
        for student in students
        if not variants.drawn(student)
    }
    versions = (Holder("", letter) for letter in letters_of(quiz))
    lacking = [holder for holder in versions if not variants.issued(holder.name)]
    lacking += [holder for holder in holders.values() if not holder.version]
    _add_variants(variants, quiz, lacking, staging)
    # The students of a lettered version are each given that version's variant.
    for student, holder in holders.items():
        if holder.version and (shared := variants.issued(holder.name)):
            variants.add(student, DrawnVariant(shared, variants.stored(shared)))


def draw_when_needed(variants: Variants, students: Collection[str]) -> None:
    """Draw these students' variants from the quiz as it was issued, and keep them."""
    draw(variants, quiz_of_revision(variants.revision), students)
    # Saving now would also save a revision that a command is still making, so that is left to the command.
    if not variants.has_unsaved_revision:
        variants.save()


def draw_spares(variants: Variants, names: Collection[str]) -> None:
    """Draw and keep the variants of those of these spare sheets that have none."""
    if lacking := [Holder(name) for name in names if not variants.issued(name)]:
        _add_variants(variants, quiz_of_revision(variants.revision), lacking, None)
        variants.save()
