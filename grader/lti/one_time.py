"""Keep the secrets of the LMS link that expire, in the course's database.

There are four purposes: the code with which an administrator registers an LMS, the code with which an instructor ties
an LMS course to this one, the nonce of a launch, which must not be used twice, and a signed-in person's session. Only a
secret's digest is stored, so a copy of the database gives none away.
"""

import secrets
from hashlib import sha256
from time import time
from typing import Literal

from grader.store.database import Database

Purpose = Literal["register", "tie", "nonce", "session"]

CODE_SECONDS = 7 * 24 * 3600  # since an administrator may take days to act on a request
_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # none looks like another


def _digest(secret: str) -> str:
    return sha256(secret.encode()).hexdigest()


def keep(database: Database, purpose: Purpose, secret: str, seconds: float, value: str = "") -> bool:
    """Keep a secret for a time. Return False if it is kept already, as a nonce is that has been used.

    `value` is kept with it. For a session, that is the id of the person who is signed in.
    """
    with database.writing() as connection:
        connection.execute("DELETE FROM lti_secrets WHERE expires < ?", (time(),))
        row = (purpose, _digest(secret), value, time() + seconds)
        return connection.execute("INSERT OR IGNORE INTO lti_secrets VALUES (?, ?, ?, ?)", row).rowcount == 1


def look_up(database: Database, purpose: Purpose, secret: str) -> str | None:
    """Return the value that was kept with a secret, or None if the secret is unknown or has expired."""
    query = "SELECT value FROM lti_secrets WHERE purpose = ? AND digest = ? AND expires >= ?"
    rows = database.rows(query, purpose, _digest(secret), time())
    return str(rows[0][0]) if rows else None


def use_up(database: Database, purpose: Purpose, secret: str) -> bool:
    """Forget a secret. Return whether it was still good, which it is for only one of several callers."""
    with database.writing() as connection:
        query = "DELETE FROM lti_secrets WHERE purpose = ? AND digest = ? AND expires >= ?"
        return connection.execute(query, (purpose, _digest(secret), time())).rowcount == 1


def end_sessions(database: Database, person: str) -> None:
    with database.writing() as connection:
        connection.execute("DELETE FROM lti_secrets WHERE purpose = 'session' AND value = ?", (person,))


def new_code(database: Database, purpose: Purpose) -> str:
    """Return a new code that a person can read out or type."""
    code = "-".join("".join(secrets.choice(_LETTERS) for _ in range(4)) for _ in range(4))
    keep(database, purpose, as_typed(code), CODE_SECONDS)
    return code


def as_typed(code: str) -> str:
    """Return a code without the case, spaces and dashes that typing or a mail program may have changed."""
    return "".join(filter(str.isalnum, code.upper()))
