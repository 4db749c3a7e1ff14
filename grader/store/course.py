"""Read and write what belongs to a whole course: its settings, its people, their links, and its list of quizzes.

A lone quiz folder is a course of one quiz.
"""

from collections.abc import Iterable
from datetime import UTC, datetime
from os.path import relpath
from pathlib import Path
from secrets import token_urlsafe

import msgspec

from grader.store.clock import Calendar
from grader.store.database import Database
from grader.store.ids import file_stem
from grader.store.people import Member

LONE_QUIZ = ""  # the name under which a lone folder's quiz is kept
LINK = "link"  # the kind of identity that a private link is


class Outside(msgspec.Struct, frozen=True):
    """A set of marks from elsewhere, such as a viva's, by student."""

    name: str
    path: str
    out_of: str  # like all marks, the text of an exact fraction
    marks: dict[str, str] = {}


class Scheme(msgspec.Struct, frozen=True):
    """The rules for working out the term's total and letter."""

    best: dict[str, int] = {}  # for a group of quizzes, how many of them count
    total: str = ""  # a formula, such as "0.3*weekly + 0.7*final"
    letters: dict[str, str] = {}  # the least total for each
    outside: tuple[Outside, ...] = ()


class CourseSettings(msgspec.Struct, frozen=True):
    """The settings of a course as it was last issued."""

    id: str  # random, and the same in every copy of the folder
    zone: str  # the name of its time zone
    zone_is_stated: bool = False  # false if the zone was only taken from the computer
    is_lone: bool = True  # it is one quiz's folder, with no course file
    name: str = ""
    title: str = ""
    seed_digest: str = ""  # to notice a new seed, without keeping the seed here
    issued_into: str = ""  # the folder in which `generate` last ran
    file: str = ""  # the path of the course file that was last issued
    address: str = ""  # at which it was last served
    id_column: str = ""  # the roster's heading over the students' ids
    scheme: Scheme = Scheme()


class Listing(msgspec.Struct, frozen=True):
    """A quiz's place in the course."""

    name: str
    position: int = 0
    group: str = ""
    file: str = ""  # as the course file names it
    is_listed: bool = True  # false once the course file has dropped it; its work is kept
    files_are_stale: bool = False  # a run was stopped before key.json and the notebooks were in place


_member = msgspec.json.Decoder(Member)


class Course:
    """An open course. `settings` are as of the last `reload`; everything else is read afresh."""

    def __init__(self, database: Database) -> None:
        self.database, self.folder = database, database.folder
        self.reload()

    def reload(self) -> None:
        self.use_settings(self._saved_settings())

    def _saved_settings(self) -> CourseSettings:
        return msgspec.json.decode(self.database.rows("SELECT settings FROM course")[0][0], type=CourseSettings)

    def use_settings(self, settings: CourseSettings) -> None:
        """Work under these settings from now on. `save_settings` keeps them."""
        self.settings, self.calendar = settings, Calendar(settings.zone, settings.zone_is_stated)

    def generation(self) -> int:
        """Return a number that grows with every write."""
        return self.database.generation()

    def edition(self) -> int:
        """Return a number that grows whenever the settings, the people or the quizzes change."""
        edition: int = self.database.rows("SELECT edition FROM course")[0][0]
        return edition

    def start_edition(self) -> None:
        """Count one more edition, which tells every open server to read the course again."""
        with self.database.writing() as connection:
            connection.execute("UPDATE course SET edition = edition + 1")

    def _save(self, statement: str, rows: list[tuple[object, ...]]) -> None:
        """Run a statement for each row, as one new edition. With no rows, nothing is written."""
        if rows:
            with self.database.writing() as connection:
                connection.executemany(statement, rows)
                self.start_edition()

    def save_settings(self) -> None:
        if self.settings != self._saved_settings():
            self._save("UPDATE course SET settings = ?", [(msgspec.json.encode(self.settings),)])

    def people(self) -> dict[str, Member]:
        """Return everyone who has ever been in the course, in the order in which they came."""
        return {
            person: _member.decode(body) for person, body in self.database.rows("SELECT * FROM people ORDER BY rowid")
        }

    def students(self) -> dict[str, Member]:
        """Return the students who are in the course now."""
        return {person: member for person, member in self.people().items() if member.active and not member.is_staff}

    def person(self, id: str) -> Member | None:
        """Return the person with this id, unless they have left."""
        return self._if_active("SELECT body FROM people WHERE id = ?", id)

    def _if_active(self, query: str, *values: str) -> Member | None:
        """Return the person whom a query finds, unless they have left."""
        found = [_member.decode(body) for (body,) in self.database.rows(query, *values)]
        return found[0] if found and found[0].active else None

    def save_people(self, members: Iterable[Member]) -> None:
        """Add or update these people. Only those who differ from the records are written."""
        known = self.people()
        members = [member for member in members if member != known.get(member.id)]
        statement = "INSERT INTO people VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET body = excluded.body"
        self._save(statement, [(member.id, msgspec.json.encode(member)) for member in members])

    def identified(self, kind: str, value: str) -> Member | None:
        """Return the person who has this identity, such as a link's token or an LMS's account."""
        query = "SELECT body FROM identities JOIN people ON id = person WHERE kind = ? AND value = ?"
        # The value comes from a browser, and SQLite cannot take a broken character.
        return self._if_active(query, kind, value) if value.isprintable() else None

    def identify(self, kind: str, value: str, person: str, made_at: str | None = None) -> None:
        """Record that an identity belongs to a person. `made_at` is when, and is by default now."""
        with self.database.writing() as connection:
            row = kind, value, person, datetime.now(UTC).isoformat() if made_at is None else made_at
            connection.execute("REPLACE INTO identities VALUES (?, ?, ?, ?)", row)

    def links(self, people: Iterable[str]) -> dict[str, str]:
        """Return the token of each of these people's links, after making any that are lacking."""
        with self.database.writing():
            tokens = dict(self.database.rows("SELECT person, value FROM identities WHERE kind = ?", LINK))
            return {person: tokens.get(person) or self.replace_link(person) for person in people}

    def link_of(self, person: str) -> tuple[str, str]:
        """Return when a person's link was made, and its token. Both are empty if they have none."""
        found = self.database.rows("SELECT made, value FROM identities WHERE person = ? AND kind = ?", person, LINK)
        return (found[0][0], found[0][1]) if found else ("", "")

    def replace_link(self, person: str, token: str = "", made_at: str | None = None) -> str:
        """Give a person a new link, which ends their old one, and return its token."""
        with self.database.writing() as connection:
            connection.execute("DELETE FROM identities WHERE person = ? AND kind = ?", [person, LINK])
            self.identify(LINK, token := token or token_urlsafe(24), person, made_at)
        return token

    def end_all_links(self) -> None:
        with self.database.writing() as connection:
            connection.execute("DELETE FROM identities WHERE kind = ?", [LINK])

    def listings(self) -> dict[str, Listing]:
        """Return every quiz that the course has had, in the order of the course file."""
        found = (msgspec.json.decode(body, type=Listing) for (body,) in self.database.rows("SELECT body FROM quizzes"))
        return {listing.name: listing for listing in sorted(found, key=lambda listing: listing.position)}

    def quizzes(self) -> dict[str, Listing]:
        """Return the quizzes that the course file lists now."""
        return {name: listing for name, listing in self.listings().items() if listing.is_listed}

    def save_listings(self, listings: Iterable[Listing]) -> None:
        known = self.listings()
        changed = [listing for listing in listings if listing != known.get(listing.name)]
        self._save("REPLACE INTO quizzes VALUES (?, ?)", [(new.name, msgspec.json.encode(new)) for new in changed])

    def moved_with_it(self, recorded: str) -> Path:
        """Return where a file of the course is now, if it has been moved or copied together with this folder."""
        path, issued_into = Path(recorded), Path(self.settings.issued_into or self.folder.resolve())
        if path.anchor != issued_into.anchor:  # it is on another drive
            return path
        return (self.folder.resolve() / relpath(path, issued_into)).resolve()

    def folder_of(self, quiz: str) -> Path:
        """Return the folder that holds a quiz's key, notebooks and results."""
        return self.folder if quiz == LONE_QUIZ else self.folder / file_stem(quiz)
