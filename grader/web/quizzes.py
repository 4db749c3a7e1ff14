"""The quizzes that are being served: their links, whether they are open, and what an open one closes to practice."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from msgspec.json import encode

from grader.grading.desk import Desk
from grader.grading.withholding import has_handed_in
from grader.reading.notebook.answers import UNTOUCHED
from grader.store.facts import EVERYONE, EXCUSED, EXTENSION
from grader.store.folder import write_whole
from grader.store.ids import digest_of, file_stem
from grader.store.key import Sheet, Student, email_of, questions_of
from grader.store.keys import Keys
from grader.store.results import Attempt, Submission
from grader.store.tables import csv_bytes
from grader.store.variants import same_data
from grader.web.store import STAFF, Draft, Store, new_token
from problems.errors import InputError
from problems.topics import DEFAULT_WEEK, TOPICS, weeks_of

LINKS = "links.csv"
desk_at = cache(Desk)  # one for each folder in each process


@dataclass(frozen=True)
class Standing:
    """Where one student is with one quiz."""

    sheet: Sheet
    student: str
    record: Student
    due: str
    is_open: bool  # for this student
    attempts: Sequence[Submission]
    counting: Submission | None
    has_handed_in: bool
    is_excused: bool
    attempt: Attempt  # which one counts
    stored: bytes  # their questions, which hold the key

    def answered(self, texts: Mapping[str, str]) -> dict[str, str]:
        """Without the boxes that are empty, or hold only the code that they started with."""
        blank = {name: (*UNTOUCHED, part.code and part.code.starter.strip()) for name, part in self.sheet.parts.items()}
        return {name: text for name, text in texts.items() if name in blank and text not in blank[name]}

    @property
    def has_marks(self) -> bool:
        return self.has_handed_in and not self.is_excused and (self.sheet.mode == "practice" or not self.is_open)

    @property
    def may_hand_in(self) -> bool:
        """Never once their marks are on show, since those tell which answers to change."""
        return not self.is_excused and (self.sheet.mode == "practice" or not self.has_marks)


@dataclass(frozen=True)
class Graded:
    """What a graded quiz holds that practice could give away."""

    keys: Keys
    data: frozenset[str]  # a digest of each question's, for every student
    weeks: frozenset[int]  # whose kinds it has; one kind's working often holds the answer to its neighbour
    statements: frozenset[int]  # the weeks whose true-or-false statements it draws on

    @cached_property
    def owners(self) -> dict[str, list[str]]:
        """The students who have each of the `traces_of` a question's data."""
        owners: dict[str, list[str]] = {}
        for student in self.keys.places:
            for question in questions_of(self.keys.stored(student)).values():
                for trace in traces_of(question.kind, question.given):
                    owners.setdefault(trace, []).append(student)
        return owners


def traces_of(kind: str, given: Mapping[str, Any]) -> set[str]:
    """Digests by which data are known again, whatever they are called and whatever their order.

    Another week's kind may solve the same points, as ridge regression does for least squares. Data with no points are
    known, within their kind, by each list of numbers or else by all their numbers.
    """
    lists = [value for value in given.values() if isinstance(value, list | tuple) and len(value) > 1]
    if tables := [rows for rows in lists if isinstance(rows[0], list | tuple)]:
        return {digest_of(sorted(map(encode, rows))) for rows in tables}
    numbers = [value for value in given.values() if value and not isinstance(value, bool)]
    return {digest_of(kind, sorted(map(encode, each))) for each in lists or [numbers]}


def _graded(keys: Keys) -> Graded:
    kinds = {question.kind for question in keys.key.outline.values()}
    sample = [each for student in list(keys.places)[:1] for each in questions_of(keys.stored(student)).values()]
    concepts = (each.given.get("week", DEFAULT_WEEK) for each in sample if each.kind == "concept")
    return Graded(
        keys,
        frozenset(data for place in keys.places.values() for data in place.data.split()),
        frozenset(week for week, topic in TOPICS.items() if kinds.intersection(topic.kinds.split())),
        frozenset(week for weeks in concepts for week in weeks_of(weeks)),
    )


def _changed_parts(keys: Keys, student: str, *variants: str) -> set[str]:
    """Those whose answer for one of two variants is no answer for the other. Code and prose fit any data."""
    records = filter(None, (keys.former(number).students.get(student) for number in keys.numbers))
    stored = {record.variant: bytes(record.questions) for record in records}
    stored[keys.key.students[student].variant] = keys.stored(student)
    then, now = (questions_of(stored.get(variant, b"{}")) for variant in variants)
    changed = (each for name, each in now.items() if name not in then or not same_data(then[name], each))
    return {name for each in changed for name, part in each.parts.items() if not (part.code or part.is_written)}


class Quiz:
    def __init__(self, folder: Path, slug: str, address: str) -> None:
        self.folder, self.slug, self._address = folder, slug, address
        self.desk = Desk(folder)
        self.store = Store(folder)
        self.readings: dict[str, dict[str, Any]] = {}  # the last of each student's parts, with what it was of
        self._graded: Graded | None = None
        self.write_links()

    def link(self, token: str) -> str:
        return f"{self._address}/link/{token}"

    @property
    def cookie(self) -> str:
        return f"kmquiz.{self.slug}"

    def student_of(self, cookies: Mapping[str, str]) -> str | None:
        return self.store.holder(cookies[self.cookie]) if self.cookie in cookies else None

    def home(self, student: str) -> str:
        """The student is in the address, so that a tab left open never saves into the next person's quiz."""
        return f"/quiz/{self.slug}/{file_stem(student)}"

    def write_links(self) -> None:
        students, path = self.desk.key.students, self.folder / LINKS
        tokens, rows = self.store.tokens(students), [["student", "name", "email", "link"]]
        for student, record in students.items():
            rows.append([student, record.name, email_of(student, record), self.link(tokens[student])])
        if not path.exists() or path.read_bytes() != csv_bytes(rows):
            write_whole(path, csv_bytes(rows))
            path.chmod(0o600)

    def replace_link(self, student: str) -> None:
        self.store.set_token(student, new_token())
        self.write_links()

    def standing(self, student: str) -> Standing | None:
        with self.desk.reading() as cases:
            key, due = cases.keys.key, cases.due(student)
            if student not in key.students:
                return None
            case = cases.of(student, weigh=False)  # which attempt is the best is costly to tell
            work = cases.attempts(student), case.submission, has_handed_in(case) and not cases.owes_make_up(student)
            rules = EXCUSED in case.own, cases.state.policy.attempt
            is_open, stored = cases.is_open(student), cases.keys.stored(student)
            return Standing(key.sheet, student, key.students[student], due, is_open, *work, *rules, stored)

    def fitting(self, student: str, draft: Draft, variant: str) -> dict[str, str]:
        """Without what was typed for other data than this variant's, before a correction or a make-up."""
        texts = draft.texts
        for other in set(draft.variants.values()) - {variant, ""}:
            with self.desk.reading() as cases:
                changed = _changed_parts(cases.keys, student, other, variant)
            texts = {name: text for name, text in texts.items() if name not in changed or draft.variants[name] != other}
        return texts

    def graded(self) -> tuple[Graded, bool] | None:
        """With whether it is still open for anyone. None for a practice quiz."""
        with self.desk.reading() as cases:
            if cases.keys.key.mode != "graded":
                return None
            if not self._graded or self._graded.keys is not cases.keys:
                self._graded = _graded(cases.keys)
            state = cases.state
            extended = (student for student, own in state.decisions.items() if EXTENSION in own)
            return self._graded, state.policy.withhold or any(
                map(cases.is_open, (EVERYONE, *state.make_ups, *extended))
            )

    def is_still_asked(self, traces: set[str]) -> bool:
        """Are these the data of someone who can hand in, on time or late?"""
        if not (found := self.graded()):
            return False
        graded, is_open = found
        owners = {student for trace in traces for student in graded.owners.get(trace, ())}
        return any(is_open or (standing and standing.may_hand_in) for standing in map(self.standing, owners))


def open_quizzes(folders: Sequence[Path], address: str) -> dict[str, Quiz]:
    """By the names that they have in addresses."""
    slugs: dict[str, Path] = {}
    for folder in dict.fromkeys(each.resolve() for each in folders):
        slug = file_stem(folder.name).replace("@", "_")  # it names a cookie too
        if slugs.setdefault(slug, folder) != folder:
            raise InputError(f"{slugs[slug]} and {folder} have the same name. Rename one of the folders.")
    return {slug: Quiz(folder, slug, address) for slug, folder in slugs.items()}


def staff_token(quizzes: Sequence[Quiz], renew: bool) -> str:
    """One for all the folders. Each keeps it, so that the link outlives any one of them."""
    kept = (quiz.store.tokens().get(STAFF) for quiz in quizzes if not renew)
    token = next(filter(None, kept), new_token())
    for quiz in quizzes:
        quiz.store.set_token(STAFF, token)
    return token
