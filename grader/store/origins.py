"""Where a file came from."""

import msgspec


class Origin(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """What an LMS's download says of a file."""

    lms: str = ""
    account: str = ""  # the LMS's own number for the sender
    ids: tuple[str, ...] = ()  # ids that people know, like a login
    name: str = ""
    time: str = ""
    unclear_time: str = ""  # as written, where it cannot be read for sure
    serial: int = 0  # Canvas numbers files as they arrive
    late: bool = False
    prefix: str = ""  # how feedback must be named to get back to the sender
