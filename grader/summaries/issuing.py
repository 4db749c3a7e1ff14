"""Write what `kmquiz generate` and `kmquiz makeup` print.

`generate` returns an `Issue` for one quiz, or a `CourseIssue` for a course. The summary says who has been issued what,
what an edit has changed, and what the teacher does next.
"""

from collections.abc import Iterator
from itertools import islice

from grader.grading.policy import described
from grader.operations.generating.issued import CourseIssue, Issue
from grader.operations.making_up import MakeUp
from grader.store import clock
from grader.store.folder import KEY, LINKS, NOTEBOOKS
from grader.store.variants import Variants
from grader.summaries.grading import regrading_lines
from grader.summaries.lines import as_text
from problems.words import counted, first_few

LINKS_ENDED = f"This is a copy of another folder, with a new seed, so its links are ended. {LINKS} has the new ones."
SAMPLE, VARIED = 30, 10  # a question's data vary if a sample of this many students has this many different ones


def _parts_with_one_answer(variants: Variants) -> list[str]:
    """Return the parts whose data differ between students but whose answer does not."""
    outline = variants.sheet.outline
    sample = list(islice(filter(None, map(variants.drawn, variants.students)), SAMPLE))
    # A variant's `texts` are its answers to all the parts, joined by "\0". Regroup them by part.
    answers = dict(zip(variants.sheet.parts, zip(*(variant.texts.split("\0") for variant in sample))))
    varied = [name for name in outline if len({variant.data[name] for variant in sample}) >= VARIED]
    return [part for name in varied for part in outline[name].parts if len(set(answers[part])) == 1]


def _edit_lines(issue: Issue) -> Iterator[str]:
    """Yield what has changed in a quiz that had been issued before."""
    variants = issue.variants
    if issue.restored:
        yield f"Written again, because they were missing: {first_few(issue.restored)}."
    if issue.edit is not None:  # a new revision was issued. `edit` says what it changed, and may be empty
        yield f"Issued as revision {variants.revision.number}" + (f" ({issue.edit})." if issue.edit else ".")
        yield f"`kmquiz undo {issue.folder}` takes that back."
        if variants.revision.reworded and variants.state.attempts:
            yield (
                f"Work that is in keeps its marks on {first_few(list(variants.revision.reworded))}. If the "
                "old words misled "
                'anyone, give everyone the marks with a row "*,PART,MARKS" in overrides.csv.'
            )
        if issue.new_data:
            yield (
                f"The questions changed for {first_few(issue.new_data)}. Work on the old ones is marked against those."
            )
        else:
            yield "The data are the same, so questions that are out already still fit."
    if issue.policy:
        yield f"Policy: {described(issue.policy, variants.course.calendar)}."
        if issue.policy.due and variants.course.calendar.instant(issue.policy.due) < clock.now():
            yield "That due date has passed."
    if issue.regraded:
        yield from regrading_lines(issue.regraded)


def _quiz_issue_lines(issue: Issue) -> Iterator[str]:
    """Yield the lines of what `generate` says about a lone quiz."""
    variants, id_column = issue.variants, issue.variants.course.settings.id_column
    earlier = len(variants.students) - len(issue.added)
    yield f"Issued {variants.sheet.quiz} to {counted(len(issue.added), 'student')}." + (
        f" {earlier} had it already." if earlier else ""
    )
    if id_column.lower() not in ("", "id"):
        yield f'Their ids are from the column "{id_column}".'
    if issue.not_in_roster:
        yield f"Kept, though no longer in the roster: {first_few(issue.not_in_roster)}."
    yield from _edit_lines(issue)
    if issue.links_ended:
        yield LINKS_ENDED
    if alike := _parts_with_one_answer(variants):
        yield f"Everyone has the same answer to {first_few(alike)}, so it can be copied."
    if variants.sheet.versions:
        yield f"Who takes which version: {issue.folder / 'versions.csv'}"
    if variants.state.policy.is_handed_out:  # the staff may give the notebooks out
        yield f"Hand out:      {issue.folder / NOTEBOOKS}"
    elif "online" in variants.state.policy.taken:
        yield f"Serve it:      kmquiz serve {issue.folder}"
    else:
        yield f"Print it:      kmquiz export {issue.folder} --to print --out FOLDER"
    yield f"Keep private:  {issue.folder / KEY}, and all else in that folder"


def _course_issue_lines(issue: CourseIssue) -> Iterator[str]:
    """Yield the lines of what `generate` says about a course."""
    enrolment, students = issue.enrolment, len(issue.enrolment.active)
    yield f"{issue.title}: {counted(len(issue.quizzes), 'quiz', 'quizzes')} for {counted(students, 'student')}."
    # At the first issue everyone is added, and nobody has joined late.
    late_joiners = enrolment.added if len(enrolment.added) < students else []
    groups = {
        "Added, and not counted in the quizzes that have closed": late_joiners,
        "Kept for their work, though no longer in the roster": enrolment.kept,
        "Removed, with their links": enrolment.dropped,
        "No longer in the course, though their work is kept": issue.unlisted,
    }
    yield from (f"{title}: {first_few(group)}." for title, group in groups.items() if group)
    if issue.links_ended:
        yield LINKS_ENDED
    for name, quiz in issue.quizzes.items():
        if name in issue.new:
            yield f"  {name}: {described(quiz.variants.state.policy, issue.calendar)}"
        elif lines := list(_edit_lines(quiz)):
            yield from (f"{name}:", *(f"  {line}" for line in lines))
    yield f"Serve it:  kmquiz serve {issue.folder}"
    example = next((quiz.folder for quiz in issue.quizzes.values()), issue.folder / "QUIZ")
    yield f"To hand out notebooks or paper yourself:  kmquiz export {example} --to notebooks --out FOLDER"


def issue_summary(issue: Issue | CourseIssue) -> str:
    return as_text(_quiz_issue_lines(issue) if isinstance(issue, Issue) else _course_issue_lines(issue))


def make_up_summary(make_up: MakeUp) -> str:
    due = f"due {make_up.due}" if make_up.due else "with no due date"
    lines = [f"Issued a make-up to {counted(len(make_up.students), 'student')}, {due}."]
    if make_up.unchanged:
        lines.append(f"There are no fresh data for {first_few(make_up.unchanged)}, so classmates know the answers.")
    if make_up.excused:
        lines.append(f"It will not count for {first_few(make_up.excused, 200)} while they are excused.")
    if not make_up.notebooks:
        lines.append("There is no notebook to hand out. They take it as the class did.")
    lines += regrading_lines(make_up.regraded) if make_up.regraded else []
    return as_text([*lines, *(f"Hand out:  {path}" for path in make_up.notebooks.values())])
