"""The record of where an attempt came from: which LMS or table, from whom, and when."""

import msgspec

WEB, TYPED = "web", "typed answers"  # the web app in the place of an LMS, and its boxes in the place of a file
SCAN = "scan"  # in the place of an LMS, for a scanned sheet


class Origin(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """The details that an LMS's download gives of a file, or that a table gives of its row."""

    lms: str = ""
    account: str = ""  # the LMS's own number for the sender
    ids: tuple[str, ...] = ()  # ids that people know, like a login
    name: str = ""  # the sender's, as the LMS writes it: Canvas has "doejane" for Jane Doe
    time: str = ""  # in ISO form, with its zone if it had one
    unclear_time: str = ""  # as written, where it cannot be read for sure
    serial: int = 0  # Canvas numbers files as they arrive
    late: bool = False
    prefix: str = ""  # how feedback must be named to get back to the sender
    upload: str = ""  # the ending of the student's upload, which Canvas gives to the feedback too
    group: str = ""  # the team that handed it in, where the LMS names no person
    members: tuple[tuple[str, ...], ...] = ()  # the ids of each sender, where there are several
