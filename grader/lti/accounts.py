"""Describe a person as their LMS, such as Moodle or Canvas, tells of them, and work out their role.

An LMS tells of people in two ways: in a launch, which is the signed message that comes with someone who opens a link to
kmquiz, and in its class list. Both give roles as long addresses from the LTI standard's vocabulary. `role_in_course`
reduces those to one of kmquiz's few roles.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

Role = Literal["instructor", "ta", "student", "test student", "none"]

_IN_COURSE = "http://purl.imsglobal.org/vocab/lis/v2/membership"
_KIND_OF_INSTRUCTOR = f"{_IN_COURSE}/Instructor#"
_LEADS_THE_COURSE = {f"{_KIND_OF_INSTRUCTOR}{kind}" for kind in ("PrimaryInstructor", "Lecturer")}
_TEST_USER = "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"


@dataclass(frozen=True)
class LmsAccount:
    """A person's account in an LMS.

    Only `user_id` and `role` are always known. The rest depends on the LMS's privacy settings.
    """

    user_id: str  # the LMS's own, unique within its issuer
    role: Role
    name: str = ""
    student_number: str = ""  # Moodle's ID number, Canvas's SIS id
    username: str = ""
    email: str = ""

    @property
    def identifiers(self) -> tuple[str, ...]:
        """Return what a roster may know this person by, with the best for a student id first."""
        return tuple(dict.fromkeys(filter(None, (self.student_number, self.username, self.email))))


def role_in_course(roles: Iterable[str]) -> Role:
    """Return the role that someone has in the LMS course itself.

    Canvas also names the roles that they have anywhere in the institution, and those give nothing here. A TA, a
    grader or a guest is an Instructor with a sub-role that says so. Moodle's class list gives roles as bare words.
    """
    held = {role if ":" in role else f"{_IN_COURSE}#{role}" for role in roles}
    sub_roles = {role for role in held if role.startswith(_KIND_OF_INSTRUCTOR)}
    # Any sub-role but those that lead a course makes an Instructor a TA.
    if sub_roles - _LEADS_THE_COURSE or f"{_IN_COURSE}#TeachingAssistant" in held:
        return "ta"
    if f"{_IN_COURSE}#Instructor" in held:
        return "instructor"
    if f"{_IN_COURSE}#Learner" in held:
        return "test student" if _TEST_USER in held else "student"
    return "none"


def filled_in(value: object) -> str:
    """Return a value from the LMS as one line. A variable that it did not fill in arrives as `$name`, and gives ""."""
    text = " ".join(str(value).split()) if isinstance(value, str | int) else ""
    return "" if text.startswith("$") else text
