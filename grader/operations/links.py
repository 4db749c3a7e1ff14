"""The private links of a course, and the tables of them for a mail merge.

Nobody has a password for the web app. Each person instead has a link with a secret token in it, which signs them in. A
link starts with the address at which the course is served, so the tables are written only once that is known. A lone
quiz, which has no course file, has one link that all its staff share.
"""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from grader.store.course import Course
from grader.store.folder import LINKS, STAFF_LINKS, write_whole
from grader.store.people import SHARED_STAFF, Member
from grader.store.tables import csv_bytes


def link_to(course: Course, token: str) -> str:
    return f"{course.settings.address}/link/{token}"


def _write_table(course: Course, name: str, heading: str, people: Iterable[Member]) -> None:
    """Write a table of these people's links, if it has changed. Only its owner may read the file."""
    members = list(people)
    tokens, path = course.links(member.id for member in members), course.folder / name
    rows = [
        [member.role if member.is_staff else member.id, member.name, member.email, link_to(course, tokens[member.id])]
        for member in members
    ]
    content = csv_bytes([[heading, "name", "email", "link"], *rows])
    if not path.exists() or path.read_bytes() != content:
        write_whole(path, content, private=True)


def write_links(course: Course) -> None:
    """Give everyone a link, and write the tables of them, if the course has ever been served."""
    if not course.settings.address:
        return
    _write_table(course, LINKS, "student", course.students().values())
    if not course.settings.is_lone:
        staff = (member for member in course.people().values() if member.is_staff and member.active)
        _write_table(course, STAFF_LINKS, "role", (member for member in staff if not member.from_lms))


def serve_at(course: Course, address: str) -> None:
    """Note the address that a course's links start with."""
    with course.database.writing():
        course.reload()
        course.use_settings(replace(course.settings, address=address))
        course.save_settings()
    write_links(course)


def share_staff_link(quizzes: Sequence[Course], renew: bool) -> str:
    """Give lone quizzes that are served together one staff link: the newest that any has, so that none comes back."""
    made_at, token = max(course.link_of(SHARED_STAFF) for course in quizzes)
    if renew or not token:
        quizzes[0].replace_link(SHARED_STAFF)
        made_at, token = quizzes[0].link_of(SHARED_STAFF)
    for course in quizzes:
        if course.link_of(SHARED_STAFF) != (made_at, token):
            course.replace_link(SHARED_STAFF, token, made_at)
    return token
