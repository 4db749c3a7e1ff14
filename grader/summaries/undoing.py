"""What `undo` says before it acts, and after."""

from grader.operations.undoing import Undoing
from grader.summaries.grading import headline, review_lines, withdrawn_lines
from grader.summaries.lines import as_text, moved_lines
from problems.words import first_few


def undo_preview(undoing: Undoing) -> str:
    """Return what an undo would take back, and whose marks would move."""
    change = undoing.change
    heading = f"Change {change.number}: “{change.what}”, by {change.author} at {undoing.calendar.spoken(change.time)}."
    lines = list(moved_lines(undoing.moved, heading="Marks will change"))
    return as_text([heading, *(lines or ["Nobody's marks will change."])])


def undo_summary(undoing: Undoing) -> str:
    """Return what `undo` says."""
    change, grading = undoing.change, undoing.regraded
    lines = [f"Took back “{change.what}”."]
    if undoing.key_restored:  # the change was an edit of the quiz, or a make-up
        advice = "" if change.what.startswith("makeup") else " Change the quiz file back too."
        lines.append(f"The questions and their key are as they were.{advice}")
    if grading:
        lines += (headline(grading), *review_lines(grading), *grading.notices, *withdrawn_lines(grading))
    if undoing.rows:
        lines.append(
            f"The next `grade` applies these rows of overrides.csv, unless you delete them: {first_few(undoing.rows)}."
        )
    return as_text(lines)
