"""Export the students' notebooks into a folder of their own, to hand out. That folder has nothing secret in it."""

from pathlib import PurePosixPath

from grader.exports import ExportRequest
from grader.store.folder import write_whole
from problems.words import counted


def write(request: ExportRequest) -> list[str]:
    """Copy each notebook once, though the students of a lettered version share one. Return what to tell the teacher."""
    names = {record.notebook for record in request.key.students.values()}
    for name in names:
        write_whole(request.out / PurePosixPath(name).name, (request.folder / name).read_bytes())
    return [f"Wrote {counted(len(names), 'notebook')} to {request.out}."]
