"""`Tool`: one served course's side of the link to an LMS, through which the pages and the syncer reach the rest.

LTI calls kmquiz the tool, and an LMS a platform. A tie is an LMS course that an instructor has let into this course.
The `Tool` holds the course's signing key and, in memory, each platform's public keys and access tokens. It also reads a
tie's class list and gradebook, and records any failure for the staff to see.
"""

from functools import cached_property
from threading import Lock

from grader.lti import ties
from grader.lti.accounts import Role
from grader.lti.calls import CallFailed
from grader.lti.columns import Column, note_listed, read_columns
from grader.lti.enrolment import enrol
from grader.lti.keys import PlatformKeys, ToolKey
from grader.lti.participants import note_list, read_participant
from grader.lti.platforms import Platform, origin_of
from grader.lti.registration import Addresses
from grader.lti.services import COLUMNS_SCOPE, Services, Tokens
from grader.lti.tables import create_tables, has_tables
from grader.lti.ties import CourseTie
from grader.store.course import Course


class Tool:
    """One course's LTI tool, which threads may share.

    Until an instructor calls `set_up`, it has no key and no tables, and calls nobody.
    """

    def __init__(self, course: Course, address: str) -> None:
        self.course, self.database, self.addresses = course, course.database, Addresses(address)
        self.is_set_up = has_tables(self.database)
        self.lms_origins: tuple[str, ...] = ()  # the sites that may show the course's pages in a frame
        self.wants_retry = False  # an instructor has asked that whatever is backing off be tried now
        self.picked_at: dict[int, float] = {}  # when links were last picked for each tie, so that columns may follow
        self.troubles = 0  # how many scores, students and faults need a person, as of the last round
        self.quiz_problems: dict[str, str] = {}  # why a quiz's scores cannot be worked out at present
        self._lock = Lock()
        self._platform_keys: dict[str, PlatformKeys] = {}
        self._tokens: dict[Platform, Tokens] = {}
        self.note_origins()

    def set_up(self) -> None:
        if not self.is_set_up:
            key = ToolKey.new()
            with self.database.writing() as connection:
                create_tables(self.database)
                connection.execute("INSERT OR IGNORE INTO lti_key VALUES (1, ?)", (key.private_pem,))
            self.is_set_up = True

    @cached_property
    def key(self) -> ToolKey:
        return ToolKey(self.database.rows("SELECT private_pem FROM lti_key")[0][0])

    def platforms(self) -> dict[int, Platform]:
        return ties.read_platforms(self.database) if self.is_set_up else {}

    def ties(self) -> list[CourseTie]:
        return ties.read_ties(self.database) if self.is_set_up else []

    def note_origins(self) -> None:
        """Work out again which sites may show the course's pages in a frame: those of the tied LMS courses."""
        origins = {
            origin for tie in self.ties() for origin in (origin_of(tie.platform.issuer), *tie.lms_course.origins)
        }
        self.lms_origins = tuple(sorted(origins - {""}))
        if not origins:
            self.troubles = 0

    def keys_of(self, platform: Platform) -> PlatformKeys:
        with self._lock:
            return self._platform_keys.setdefault(platform.keys_url, PlatformKeys(platform.keys_url))

    def services(self, tie: CourseTie) -> Services:
        with self._lock:
            return Services(tie.lms_course, self._tokens.setdefault(tie.platform, Tokens(tie.platform, self.key)))

    def is_for_this_course(self, tie: CourseTie, course_name: str) -> bool:
        """Return whether a link or column that names this kmquiz course leads here. A copied one may be last term's."""
        return course_name in ("", self.course.settings.name, *tie.adopted)

    def role_of(self, tie: CourseTie, user_id: str) -> Role:
        participant = read_participant(self.database, tie.id, user_id)
        return participant.role if participant else "none"

    def columns(self, tie: CourseTie) -> list[Column]:
        """Return the columns of an LMS course that belong to this course's quizzes."""
        known = read_columns(self.database, tie.id)
        return [column for column in known if column.quiz and self.is_for_this_course(tie, column.course)]

    def read_class_list(self, tie: CourseTie) -> bool:
        """Read an LMS course's class list, and enrol it. Return whether that worked: if not, the tie has the reason."""
        if not tie.lms_course.members_url:  # Moodle names it when a link is opened, and not while links are picked
            return False
        try:
            accounts = self.services(tie).members()
        except CallFailed as failure:
            ties.note_problem(self.database, tie, "list", f"The class list could not be read: {failure}.")
            return False
        with self.database.writing():
            note_list(self.database, tie.id, accounts)
            ties.note_problem(self.database, tie, "list", "")
            enrol(self.course)
        return True

    def read_gradebook(self, tie: CourseTie) -> bool:
        """Read which columns an LMS course has for kmquiz. Return whether that worked."""
        try:
            if not (tie.lms_course.columns_url and COLUMNS_SCOPE in tie.lms_course.scopes):
                raise CallFailed("the LMS does not let kmquiz manage them, so each is found when its link is opened")
            note_listed(self.database, tie.id, self.services(tie).line_items())
        except CallFailed as failure:
            ties.note_problem(self.database, tie, "columns", f"The gradebook's columns could not be read: {failure}.")
            return False
        ties.note_problem(self.database, tie, "columns", "")
        return True
