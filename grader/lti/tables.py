"""The tables that the LMS link keeps in the course's database. They are made when an instructor first sets it up.

The LMS link lets students open a quiz from a course site such as Canvas, by the LTI standard, and sends their marks
back. The other modules of grader/lti read and write these tables. A column that holds a whole record has it as JSON.
"""

from grader.store.database import Database

_SCHEMA = """
-- The one key with which this course signs.
CREATE TABLE IF NOT EXISTS lti_key (id INTEGER PRIMARY KEY CHECK (id = 1), private_pem TEXT NOT NULL);

-- Secrets that expire: one-time codes, nonces that have been used, and sessions. Only their digests are kept.
CREATE TABLE IF NOT EXISTS lti_secrets (
    purpose TEXT NOT NULL, digest TEXT NOT NULL, value TEXT NOT NULL, expires REAL NOT NULL,
    PRIMARY KEY (purpose, digest)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS lti_secrets_by_expiry ON lti_secrets (expires);

-- Each LMS with which kmquiz is registered. LTI calls an LMS a platform, and its address the issuer.
CREATE TABLE IF NOT EXISTS lti_platforms (
    id INTEGER PRIMARY KEY AUTOINCREMENT, issuer TEXT NOT NULL, client_id TEXT NOT NULL, platform TEXT NOT NULL,
    UNIQUE (issuer, client_id)
);

-- The LMS courses that an instructor has tied to this course.
CREATE TABLE IF NOT EXISTS lti_ties (
    id INTEGER PRIMARY KEY AUTOINCREMENT, platform_id INTEGER NOT NULL, deployment TEXT NOT NULL, context TEXT NOT NULL,
    lms_course TEXT NOT NULL, section TEXT NOT NULL,
    has_term_link INTEGER NOT NULL DEFAULT 0, adopted TEXT NOT NULL DEFAULT '[]',
    listed_at REAL NOT NULL DEFAULT 0, problems TEXT NOT NULL DEFAULT '{}',
    UNIQUE (platform_id, deployment, context)
);

-- The people of each tied LMS course, with their role on its class list and their role when they followed a link.
CREATE TABLE IF NOT EXISTS lti_participants (
    tie_id INTEGER NOT NULL, user_id TEXT NOT NULL, account TEXT NOT NULL, listed_as TEXT, launched_as TEXT,
    PRIMARY KEY (tie_id, user_id)
) WITHOUT ROWID;

-- The columns of each tied LMS course's gradebook, each with the quiz whose marks go into it.
CREATE TABLE IF NOT EXISTS lti_columns (
    id INTEGER PRIMARY KEY AUTOINCREMENT, tie_id INTEGER NOT NULL, path TEXT NOT NULL, url TEXT NOT NULL,
    course TEXT NOT NULL, quiz TEXT NOT NULL, resource_id TEXT, has_link INTEGER NOT NULL,
    UNIQUE (tie_id, path)
);

-- The outbox: the latest score of each student in each column, and what has become of it.
CREATE TABLE IF NOT EXISTS lti_scores (
    column_id INTEGER NOT NULL, user_id TEXT NOT NULL, score TEXT NOT NULL, state TEXT NOT NULL,
    offered TEXT NOT NULL DEFAULT '[]', overwrites INTEGER NOT NULL DEFAULT 0,
    tries INTEGER NOT NULL DEFAULT 0, next_try REAL NOT NULL DEFAULT 0, reason TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (column_id, user_id)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS lti_scores_by_state ON lti_scores (column_id, state, next_try);
"""


def create_tables(database: Database) -> None:
    database.add_tables(*_SCHEMA.split(";"))


def has_tables(database: Database) -> bool:
    return bool(database.rows("SELECT 1 FROM sqlite_master WHERE name = 'lti_scores'"))
