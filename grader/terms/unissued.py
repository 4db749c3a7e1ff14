"""Notice that the course file adds the term up in another way than it did when it was last issued.

Instructors tune weights and letters at the end of term, and then run `term` again. The records know nothing of such an
edit until `generate` has run.

The scheme is how marks add up to a grade: the groups of quizzes, their weights, the letters, and the outside marks,
which are those of work that kmquiz does not mark, such as an exam.
"""

from pathlib import Path
from shlex import quote

from msgspec.structs import replace

from grader.issuing.course_file import CourseEntry
from grader.issuing.grading_scheme import outside_of, scheme_of
from grader.issuing.quiz_file import toml_data, toml_text
from grader.store.course import Course
from problems.errors import InputError
from problems.questions.stated import converted


def _adds_up_as_issued(course: Course, file: Path) -> bool:
    """Return whether a course file has the issued scheme, and still lists every issued quiz in the same group."""
    data = toml_data(file, toml_text(file))
    own_settings = {name: data[name] for name in CourseEntry.__struct_fields__ if name in data}
    entry = converted(own_settings, CourseEntry, "setting")
    if entry.name != course.settings.name:  # another term's file has taken its place
        return True
    listings, issued = list(course.quizzes().values()), course.settings.scheme
    stated_groups = [(quiz.get("file"), quiz.get("group", "")) for quiz in entry.quiz]
    if any((listing.file, listing.group) not in stated_groups for listing in listings):
        return False
    stated = scheme_of(entry.grading, listings, [outside_of(table, file.parent) for table in entry.outside])
    # The file gives only where the outside marks are, so the recorded marks are left out of the comparison.
    outside = tuple(replace(mark, path=str(course.moved_with_it(mark.path)), marks={}) for mark in issued.outside)
    return stated == replace(issued, outside=outside)


def unissued_scheme(course: Course) -> str:
    """Return a message if the course file has a scheme that is not issued, or else "".

    A backup under another name keeps the scheme of its day, whatever has become of the file.
    """
    # The course file is sought where it would be if it had been moved or copied along with the folder.
    file = course.moved_with_it(course.settings.file)
    if not file.is_file() or course.folder.resolve().name != Path(course.settings.issued_into).name:
        return ""
    try:
        if _adds_up_as_issued(course, file):
            return ""
    except InputError:  # it could be read when it was issued, and `generate` will say what is wrong now
        pass
    return (
        f"{file.name} has changed since it was issued, and may add the marks up in another way. For final totals, "
        f"first run: kmquiz generate {quote(str(file))} --out {quote(str(course.folder))}"
    )
