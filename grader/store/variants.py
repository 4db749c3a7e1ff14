"""Store each student's questions under each revision, so that one student's cost little to read in any class.

A variant is one set of questions with its own data, and a revision is one edition of the quiz file. A variant's code,
such as K3PD-7QAX, is printed in the notebook and names what the student was shown. Every revision keeps a row for each
code that a student has ever had, with the questions that work under that code is marked against. So marking looks a
code up, and infers nothing.

A variant's holder is a student, a lettered version or a spare paper sheet. The last two have names that start with a
backtick, which no student's id may have. A sitting is 0, or the number of a make-up. A question's origin is the
revision that first asked it.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cached_property
from hashlib import blake2b, sha1
from typing import NamedTuple

import msgspec
from msgspec.structs import asdict

from grader.store.course import Course
from grader.store.folder import NOTEBOOKS, garbage_collection_paused
from grader.store.ids import digest_of, file_stem
from grader.store.key import Key, Questions, Sheet, Student, as_stored, questions_of
from grader.store.likeness import likeness
from grader.store.people import Member
from grader.store.revisions import Revision, read_revisions, save_revision
from grader.store.state import State
from grader.store.unsaved import UnsavedQuestions
from problems.questions.question import Part, Question

# Everyone who has a question of one of these kinds shares its key, however it is shuffled or drawn from a bank.
SHARED_KINDS = ("choice", "concept", "written")
SPARE = "`spare "  # how the name of a spare sheet's holder starts


class StoredVariant(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """One code under one revision. Its questions are stored apart, under `digest`."""

    code: str
    revision: int
    digest: str
    data: dict[str, str]  # the `data_digest` of each question
    texts: str  # each part's right answer in a standard spelling (its `likeness`), with "\0" between
    decimals: int
    is_issued: bool = True  # false for a code that a revision has replaced
    sitting: int = 0  # 0, or the number of a make-up
    version: str = ""  # its letter, if it is one of a few versions that the class shares
    origins: dict[str, int] = {}  # of the questions whose origin is not the revision's own
    doubt: str = ""  # why any work under this code needs a person


class DrawnVariant(NamedTuple):
    """A variant's row, with its questions as they are stored."""

    variant: StoredVariant
    questions: bytes


def data_digest(kind: str, given: bytes) -> str:
    """Return a digest that two students share if the solution of one would help the other."""
    return blake2b(kind.encode() + given, digest_size=6).hexdigest()


def _data_of(name: str, question: Question, origin: int) -> str:
    """Return the digest of a question's data. One with no data of its own is known by its name and its origin."""
    if question.kind in SHARED_KINDS:
        return data_digest(question.kind, f"{name} {origin}".encode())
    return data_digest(question.kind, msgspec.json.encode(question.given or [name, origin]))


def data_in(questions: Questions, origins: Mapping[str, int]) -> dict[str, str]:
    """Return the `data_digest` of each question."""
    return {name: _data_of(name, question, origins[name]) for name, question in questions.items()}


def as_drawn(
    code: str, questions: Questions, revision: Revision, origins: Mapping[str, int] | None = None
) -> DrawnVariant:
    """Return questions in the form that is stored. `origins` has those that differ from the revision's."""
    stored = as_stored(questions, revision.sheet.phrases)
    own = {name: origin for name, origin in (origins or {}).items() if origin != revision.origins.get(name)}
    data = data_in(questions, revision.origins | own)
    texts = "\0".join(likeness(part.text) for question in questions.values() for part in question.parts.values())
    digest = sha1(stored).hexdigest()[:20]
    return DrawnVariant(
        StoredVariant(code, revision.number, digest, data, texts, revision.sheet.decimals, origins=own), stored
    )


def version_holder(version: str) -> str:
    """Return the name under which a lettered version is kept, whether or not anyone takes it."""
    return f"`{version}"


def spare_holder(number: int) -> str:
    """Return the name under which the variant of a spare paper sheet is kept."""
    return f"{SPARE}{number}"


def notebook_name(student: str, version: str) -> str:
    return f"{NOTEBOOKS}/{f'version-{version}' if version else file_stem(student)}.ipynb"


_variant = msgspec.json.Decoder(StoredVariant)
# Draws and keeps the variants of these students. It is passed in, since drawing belongs to a higher layer.
Drawer = Callable[["Variants", Collection[str]], None]


class Variants:
    """A quiz's revisions, students and variants. What `add` and `revise` bring is used at once, and kept by `save`."""

    def __init__(self, course: Course, quiz: str, draw: Drawer) -> None:
        self.course, self.quiz, self._draw = course, quiz, draw
        self.folder = course.folder_of(quiz)
        self.revisions = read_revisions(course.database, quiz)
        self.students: dict[str, Member] = course.students()
        self.state = State()
        self._rows: dict[str, list[StoredVariant]] = {}  # by holder
        self._unsaved: list[tuple[str, StoredVariant]] = []
        self._unsaved_questions = UnsavedQuestions()
        self._unsaved_revisions: list[Revision] = []
        self._last_row = 0  # the highest rowid that has been read from the database
        self.read_new_rows()

    def read_new_rows(self) -> set[str]:
        """Take in the variants that other processes have drawn, and return whose they are."""
        query = "SELECT student, body FROM variants WHERE rowid > ? AND quiz = ? ORDER BY rowid"
        database, holders = self.course.database, set()
        with database.reading(), garbage_collection_paused():
            for holder, body in database.rows(query, self._last_row, self.quiz):
                rows, variant = self._rows.setdefault(holder, []), _variant.decode(body)
                if variant not in rows:
                    rows.append(variant)
                    holders.add(holder)
            self._last_row = database.rows("SELECT coalesce(max(rowid), 0) FROM variants")[0][0]
        return holders

    def of_quiz(self, quiz: str) -> "Variants":
        """Return the variants that have been drawn for another quiz of the course, without that quiz's state."""
        return Variants(self.course, quiz, self._draw)

    def follow(self, state: State) -> None:
        """Use the revision and the make-ups of this state."""
        self.state = state
        self._forget_key()

    def _forget_key(self) -> None:
        """Drop the cached properties, so that they are worked out again."""
        for name in ("key", "roster_digest"):
            vars(self).pop(name, None)

    @property
    def revision(self) -> Revision:
        return self.revisions[self.state.revision]

    @property
    def sheet(self) -> Sheet:
        return self.revision.sheet

    def sitting(self, student: str) -> int:
        """Return 0 for a student's first sitting, or the number of their latest make-up."""
        make_up = self.state.make_ups.get(student)
        return make_up.sitting if make_up else 0

    def rows(self, holder: str) -> list[StoredVariant]:
        """Return all a holder's variants, under every revision."""
        return self._rows.get(holder, [])

    @property
    def holders(self) -> list[str]:
        return list(self._rows)

    @property
    def spares(self) -> dict[str, StoredVariant]:
        """Return the present variant of each spare sheet that has data of its own, by its holder."""
        return {holder: row for holder in self._rows if holder.startswith(SPARE) and (row := self.issued(holder))}

    def issued(self, holder: str, sitting: int = 0, revision: int = 0) -> StoredVariant | None:
        """Return the variant that was issued under a revision, by default the current one, if it has been drawn."""
        revision = revision or self.state.revision
        for row in self.rows(holder):
            if row.revision == revision and row.sitting == sitting and row.is_issued:
                return row
        return None

    def drawn(self, student: str) -> StoredVariant | None:
        """Return the variant that a student has now, or None if it has not been drawn."""
        return self.issued(student, self.sitting(student))

    def draw_for(self, students: Iterable[str]) -> None:
        """Draw and keep the variant of each of these students who has none yet."""
        lacking = [student for student in students if not self.drawn(student)]
        if lacking and self.read_new_rows():
            lacking = [student for student in lacking if not self.drawn(student)]
        if lacking:
            self._draw(self, lacking)

    def current(self, student: str) -> StoredVariant:
        """Return the variant that a student has now, which is drawn if this is its first use."""
        if not (found := self.drawn(student)):
            self.draw_for([student])
            found = self.drawn(student)
        assert found
        return found

    def by_code(self, holder: str) -> dict[str, StoredVariant]:
        """Return every code that a student has had, each under the last revision that stands, or else the last."""
        # No student saw the revisions before `first_shown`. A revision stands unless it has been undone.
        shown = (row for row in self.rows(holder) if row.revision >= self.revision.first_shown)
        ranked = sorted(shown, key=lambda row: (row.revision in self.state.revisions, row.revision))
        return {row.code: row for row in ranked}

    def origins(self, variant: StoredVariant) -> dict[str, int]:
        """Return, for each of a variant's questions, the revision in which it was first set."""
        return self.revisions[variant.revision].origins | variant.origins

    def replaced_parts(self) -> dict[str, Part]:
        """Return the parts of the questions that have been replaced, which a notebook may still answer."""
        now = self.revision
        return {
            part_name: part
            for revision in self.revisions.values()
            if revision.number >= now.first_shown
            for name, question in revision.sheet.outline.items()
            if name in now.origins and revision.origins[name] != now.origins[name]
            for part_name, part in question.parts.items()
        }

    def stored(self, variant: StoredVariant) -> bytes:
        """Return a variant's questions, for `questions_of`. They hold the key."""
        if self._unsaved and (unsaved := self._unsaved_questions.get(variant.digest)):
            return unsaved
        stored: bytes = self.course.database.rows("SELECT body FROM questions WHERE digest = ?", variant.digest)[0][0]
        return stored

    def questions(self, student: str) -> Questions:
        """Return a student's present questions, with their answers."""
        return questions_of(self.stored(self.current(student)))

    def record_of(self, student: str, with_questions: bool = False) -> Student:
        """Return a student's entry in the key. It draws nothing."""
        member, variant = self.students[student], self.drawn(student)
        code, version, sitting = (variant.code, variant.version, variant.sitting) if variant else ("", "", 0)
        questions = msgspec.Raw(self.stored(variant) if variant and with_questions else b"{}")
        notebook = notebook_name(student, version)
        return Student(notebook, code, questions, member.name, version, member.other_ids, member.accounts, sitting)

    @cached_property
    def key(self) -> Key:
        """Return the key without anyone's questions. A student whose variant is not drawn yet has no code in it."""
        return Key(
            **asdict(self.sheet),
            fingerprint=self.revision.fingerprint,
            secret=self.revision.secret,
            id_column=self.course.settings.id_column,
            policy=self.state.stated,
            students={student: self.record_of(student) for student in self.students},
        )

    def whole_key(self) -> Key:
        """Return the key with everyone's questions, after drawing any that are lacking."""
        self.draw_for(self.students)
        students = {student: self.record_of(student, with_questions=True) for student in self.students}
        return msgspec.structs.replace(self.key, students=students)

    @cached_property
    def roster_digest(self) -> str:
        return digest_of(self.key.students)

    def enrol(self, students: Mapping[str, Member]) -> None:
        """Use these students in place of those that were read from the database."""
        self.students = dict(students)
        self._forget_key()

    def revise(self, revision: Revision) -> None:
        self.revisions[revision.number] = revision
        self._unsaved_revisions.append(revision)

    def add(self, holder: str, drawn: DrawnVariant) -> None:
        self._rows.setdefault(holder, []).append(drawn.variant)
        self._unsaved.append((holder, drawn.variant))
        self._unsaved_questions.add(drawn.variant.digest, drawn.questions)
        self._forget_key()

    @property
    def has_unsaved_revision(self) -> bool:
        return bool(self._unsaved_revisions)

    def save(self) -> None:
        """Keep what has been added. Another process may have drawn the very same variant meanwhile."""
        database = self.course.database
        rows = ((self.quiz, holder, row.revision, row.code, msgspec.json.encode(row)) for holder, row in self._unsaved)
        with database.writing() as connection:
            for revision in self._unsaved_revisions:
                save_revision(database, self.quiz, revision)
            connection.executemany("INSERT OR IGNORE INTO questions VALUES (?, ?)", self._unsaved_questions.items())
            connection.executemany("REPLACE INTO variants VALUES (?, ?, ?, ?, ?)", rows)
            if self._unsaved_revisions:
                self.course.start_edition()
        self._unsaved, self._unsaved_questions, self._unsaved_revisions = [], UnsavedQuestions(), []
