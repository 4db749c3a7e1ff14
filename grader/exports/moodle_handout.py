"""Export a zip by which Moodle hands each student their own notebook.

Moodle has no way to give each student a different file with an assignment, but it can give each their own feedback
file. So the teacher uploads this zip with "Upload multiple feedback files in a zip". Moodle knows whose each file is by
the participant's number in its folder's name, and those numbers come from the assignment's grading worksheet.
"""

from grader.exports import ExportRequest
from grader.lms.roster import read_roster
from grader.matching.directory import Directory
from grader.store.folder import write_zip
from grader.store.ids import file_stem
from problems.errors import InputError


def write(request: ExportRequest) -> list[str]:
    """Write the zip, and return whom it is for and who is missing from Moodle's worksheet."""
    key, path = request.key, request.file("moodle-handout.zip")
    directory = Directory(key.students, {})
    if request.roster:
        directory.accounts.pop("moodle", None)  # the numbers differ from one assignment to the next
        directory.learn(read_roster(request.roster, usual_column=key.id_column).people)
    participants = {student: number for number, student in directory.accounts.get("moodle", {}).items()}
    if not participants:
        raise InputError(
            "Moodle needs its own participant numbers. Give the assignment's grading worksheet with --roster."
        )
    # Moodle takes the number from between the first two underscores, so the name before it may hold none.
    files = (
        (
            f"Participant_{number}_assignsubmission_file/{file_stem(student)}.ipynb",
            (request.folder / key.students[student].notebook).read_bytes(),
        )
        for student, number in participants.items()
    )
    write_zip(path, files)
    absent = [student for student in key.students if student not in participants]
    notes = [f"Wrote {path}, for {len(participants)} students."]
    if absent:
        notes.append(f"Not in the worksheet: {', '.join(absent)}.")
    return notes
