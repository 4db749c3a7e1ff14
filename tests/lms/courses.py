"""The people, courses and gradebooks of the test LMS, with the habits of Moodle or of Canvas.

Moodle's were seen in a real Moodle. Canvas's are from its documentation and source.
"""

import time
from dataclasses import dataclass, field
from datetime import datetime
from html import escape

MEMBERSHIP = "http://purl.imsglobal.org/vocab/lis/v2/membership"
LEARNER, INSTRUCTOR = f"{MEMBERSHIP}#Learner", f"{MEMBERSHIP}#Instructor"
TEACHES_SOMEWHERE = "http://purl.imsglobal.org/vocab/lis/v2/institution/person#Instructor"
CANVAS_ROLES = {
    "student": [LEARNER, TEACHES_SOMEWHERE],
    "teacher": [INSTRUCTOR, TEACHES_SOMEWHERE],
    "ta": [INSTRUCTOR, f"{MEMBERSHIP}/Instructor#TeachingAssistant"],
    "test student": [LEARNER, "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"],
    "observer": [f"{MEMBERSHIP}#Mentor", TEACHES_SOMEWHERE],
}
CANVAS_SUBMISSION = "https://canvas.instructure.com/lti/submission"


@dataclass
class User:
    id: str
    role: str = "student"
    name: str = ""
    number: str = ""
    email: str = ""

    def launch_roles(self, product):
        if product == "canvas":
            return CANVAS_ROLES[self.role]
        return [LEARNER if self.role == "student" else INSTRUCTOR]

    def listed(self, product):
        is_moodle = product == "moodle"
        roles = ["Instructor" if self.role == "teacher" else "Learner"] if is_moodle else CANVAS_ROLES[self.role]
        details = {"name": self.name, "lis_person_sourcedid": self.number, "email": self.email}
        shown = {key: escape(value) if is_moodle else value for key, value in details.items() if value}
        return {"user_id": self.id, "roles": roles, "status": "Active", **shown}


@dataclass
class Column:
    id: int
    label: str
    maximum: float
    resource_id: str = ""
    link_id: str = ""
    is_published: bool = True
    grades: dict = field(default_factory=dict)
    comments: dict = field(default_factory=dict)
    messages: dict = field(default_factory=dict)  # the last score that was taken for each user
    changed_at: dict = field(default_factory=dict)
    attempts: int = 0  # that Canvas has counted

    def take(self, score, user, product):
        """Return the status with which the LMS answers a score, and its words."""
        stamp, last = datetime.fromisoformat(score["timestamp"]).timestamp(), self.changed_at.get(score["userId"], 0)
        if product == "moodle":
            if user is None or user.role != "student":
                return 400, "Incorrect score received"
            if int(stamp) <= int(last):
                return 409, "Refusing score with an earlier timestamp"
            self.comments[user.id] = score.get("comment")
        else:
            if user is None or user.role != "student":
                return 422, "User not found in course or is not a student"
            if not self.is_published:
                return 422, "This assignment is still unpublished"
            if stamp < last:
                return 400, "Provided timestamp is before last updated timestamp"
            self.attempts += score.get(CANVAS_SUBMISSION, {}).get("new_submission", True)
        self.changed_at[user.id], self.messages[user.id] = time.time() if product == "moodle" else stamp, score
        if score["gradingProgress"] != "FullyGraded" or "scoreGiven" not in score:
            self.grades.pop(user.id, None)
        else:
            points = round(score["scoreGiven"] * self.maximum / score["scoreMaximum"], 5)
            self.grades[user.id] = min(points, self.maximum) if product == "moodle" else points
        return 200, ""

    def results(self):
        return [
            {"userId": user, "resultScore": grade, "resultMaximum": self.maximum, "comment": self.comments.get(user)}
            for user, grade in list(self.grades.items())
        ]


@dataclass
class Link:
    id: str
    title: str
    custom: dict
    column: Column | None = None


@dataclass
class Course:
    id: str
    title: str
    users: dict = field(default_factory=dict)
    links: list = field(default_factory=list)
    columns: dict = field(default_factory=dict)

    def enrol(self, *users):
        self.users |= {user.id: user for user in users}
        return self

    def add_column(self, label, maximum, resource_id="", link_id=""):
        column = Column(max(self.columns, default=0) + 1, label, maximum, resource_id, link_id)
        self.columns[column.id] = column
        return column

    def add_link(self, item):
        """Add a link as Deep Linking describes it."""
        link = Link(f"{self.id}-{len(self.links) + 1}", item["title"], item.get("custom", {}))
        if wanted := item.get("lineItem"):
            link.column = self.add_column(wanted["label"], wanted["scoreMaximum"], wanted["resourceId"], link.id)
        self.links.append(link)
        return link

    def copy_links_from(self, original):
        """Do what a course copy does: keep each link's parameters, and give it a new id and an empty column."""
        for link in original.links:
            column = link.column
            wanted = column and {
                "label": column.label,
                "scoreMaximum": column.maximum,
                "resourceId": column.resource_id,
            }
            self.add_link({"title": link.title, "custom": link.custom, "lineItem": wanted})
