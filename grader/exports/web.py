"""Export the notebooks as a folder for any static web host, with a table of private links for a mail merge.

A static host has no log-in, so a notebook is kept private by its address alone: site/TOKEN/s001.ipynb. The token is
made from the quiz's secret and the student's id. links.csv has each student's address, to be sent to them by e-mail.
"""

import hmac
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from grader.exports import ExportRequest
from grader.store.folder import write_whole
from grader.store.ids import caseless, file_stem
from grader.store.key import email_of
from grader.store.tables import csv_bytes

TOKEN_LENGTH = 24  # in hexadecimal digits


def _earlier(site: Path, quiz: str) -> set[Path]:
    """Return this quiz's notebooks from an earlier export. Another quiz may share the site."""
    own_line = f"Quiz `{quiz}`".encode()
    return {path for path in site.glob(f"{'[0-9a-f]' * TOKEN_LENGTH}/*.ipynb") if own_line in path.read_bytes()}


def write(request: ExportRequest) -> list[str]:
    """Write each notebook under an address that cannot be guessed, and remove those of students who have left."""
    key, site = request.key, request.out / "site"
    rows = [["student", "name", "email", "link"]]
    earlier = _earlier(site, key.quiz)
    tokens = {path.name: path.parent.name for path in earlier}
    for student, record in key.students.items():
        file = f"{file_stem(student)}.ipynb"
        # A link that has been sent keeps working, even if the seed has changed.
        token = (
            tokens.get(file)
            or hmac.digest(key.secret.encode(), caseless(student).encode(), "sha256").hex()[:TOKEN_LENGTH]
        )
        earlier.discard(site / (name := f"{token}/{file}"))
        write_whole(site / name, (request.folder / record.notebook).read_bytes())
        rows.append(
            [
                student,
                record.name,
                email_of(student, record),
                "/".join(filter(None, (request.base_url.rstrip("/"), quote(name)))),
            ]
        )
    for path in earlier:
        path.unlink()
        with suppress(OSError):
            path.parent.rmdir()
    # Without this page, many hosts would list every student's folder.
    write_whole(site / "index.html", "<!doctype html><title>Quiz</title><p>Use the link that you were sent.</p>\n")
    write_whole(request.out / "links.csv", csv_bytes(rows))
    advice = [] if request.base_url else ["The links lack the site's address: give it with --base-url."]
    return [
        f"Put {site} on a web host, and only that.",
        f"Mail-merge from {request.out / 'links.csv'}.",
        *advice,
    ]
