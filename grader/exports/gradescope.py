"""Export a Gradescope autograder: a zip of its two scripts, kmquiz's own source and the key.

gradescope_run.py is what then runs there.
"""

from importlib.metadata import requires

from grader.exports import ExportRequest
from grader.store.folder import KEY, write_zip
from grader.store.program import ROOT, program_files
from grader.store.results import decimal
from templates.environment import render


def write(request: ExportRequest) -> list[str]:
    """Write the zip, and return how to set the assignment up."""
    path = request.file("gradescope.zip")
    needs = [requirement for requirement in requires("kmquiz") or () if "extra ==" not in requirement]
    files: dict[str, str | bytes] = {
        "setup.sh": render("exports/setup.sh.j2"),
        "run_autograder": render("exports/run_autograder.j2"),
        "requirements.txt": "\n".join(needs) + "\n",
        KEY: (request.folder / KEY).read_bytes(),
        **{file.relative_to(ROOT).as_posix(): file.read_bytes() for file in program_files()},
    }
    write_zip(path, files.items())
    total = decimal(request.key.worth)
    return [
        f"Wrote {path}. It holds the key, so upload it only as the autograder of a programming assignment.",
        f"Set the assignment to {total} points. Export again after adding students.",
    ]
