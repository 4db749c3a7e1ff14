"""The lock that lets only one command at a time change the files in a folder.

Use it as `with lock(folder):`. A second command does not queue: it stops with a message.
"""

import sqlite3
from contextlib import closing
from pathlib import Path

from problems.errors import InputError

PATIENCE = 0.2  # seconds, so that of two which start together one goes on


def lock(folder: Path) -> closing[sqlite3.Connection]:
    """Lock a folder, and return the connection that holds the lock.

    The lock is a transaction on an empty database. The records rely on SQLite's locks already, and a process that is
    killed lets go of it.
    """
    path = folder / ".lock"
    try:
        connection = sqlite3.connect(path, PATIENCE, isolation_level=None)
        connection.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
    except sqlite3.Error as error:
        if error.sqlite_errorname == "SQLITE_BUSY":
            raise InputError(
                f"{folder}: another kmquiz is working in this folder. Try again when it is done."
            ) from None
        raise InputError(f"{path}: {error}. Delete it, and check that you may write to the folder.") from None
    return closing(connection)
