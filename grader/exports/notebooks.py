"""Export the students' notebooks into a folder of their own, to hand out."""

from pathlib import PurePosixPath

from grader.exports import ExportRequest
from grader.store.folder import write_whole
from problems.words import counted


def write(request: ExportRequest) -> list[str]:
    names = {record.notebook for record in request.key.students.values()}
    for name in names:
        write_whole(request.out / PurePosixPath(name).name, (request.folder / name).read_bytes())
    return [f"Wrote {counted(len(names), 'notebook')} to {request.out}."]
