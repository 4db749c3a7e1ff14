"""The staff's pages for running one quiz: its overview, grading a download, its dates, its files, history and undo.

Grading and undoing can be slow, so each is started as a background job, and the browser is sent to that job's page.
"""

import shutil
from collections import Counter
from pathlib import Path
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, Response

from grader.grading.access import phase_of_class
from grader.grading.piles import may_have_work_in_a_pile, owing_work
from grader.grading.policy import as_typed
from grader.grading.withholding import Withholding
from grader.operations.history import entries_of
from grader.operations.links import write_links
from grader.operations.undoing import can_be_undone
from grader.reports.returns import ZIPS
from grader.store.asking import Ambiguous, Changed
from grader.store.drafts import pending_drafts
from grader.store.facts import EVERYONE
from grader.store.folder import LINKS, UPLOAD
from grader.store.results import read_results
from grader.web import jobs, marking
from grader.web.staff import StaffVisit, new_scratch, staff
from grader.web.staff_home import framed
from grader.web.visits import redirect_to, route
from problems.errors import InputError

DOWNLOAD_MEGABYTES, CHANGES_SHOWN = 4000, 200
# The path in the quiz's folder of each file that can be downloaded, by its name.
FILES = {Path(name).name: name for name in (UPLOAD, *ZIPS.values(), "results/grades.csv", "results/review.csv")}
DATE_SETTINGS = ("opens", "due", "closes", "late_penalty", "grace", "attempt")


def _files_there(visit: StaffVisit) -> list[str]:
    """Return the names of the result files that exist for download."""
    return [name for name, path in FILES.items() if (visit.quiz.folder / path).is_file()]


def _overview(visit: StaffVisit) -> Response:
    """Show where the quiz stands: its phase, who has handed in, what waits for review, and its dates."""
    results, problem = visit.results()
    quiz, students, items = visit.quiz, visit.students(), visit.items()
    with quiz.live.reading() as cases:
        policy, dates, phase = cases.state.policy, cases.dates(EVERYONE), phase_of_class(cases)
        # A pile is notebooks or papers that the staff may have, and have not graded yet.
        in_a_pile = may_have_work_in_a_pile(cases, owing_work(cases, results))
        working = [student for student in Withholding(cases).with_more_time if student in students]
    statuses = {student: result.status for student, result in results.students.items() if student in students}
    drafts = pending_drafts(quiz.course.database, quiz.name)
    return visit.page(
        "overview",
        problem=problem,
        quiz_file=visit.served.course.listings()[visit.quiz.name].file,
        statuses=Counter(statuses.values()),
        left=len(items),
        by_part=Counter(item.part for item in items if item.student and item.part),
        appeals=len({(appeal.student, appeal.part) for appeal in visit.appeals() if appeal.student in students}),
        at_work=sum(statuses.get(student) == "missing" for student in drafts),
        working=working,
        awaited=sum(student in students for student in in_a_pile),
        policy=policy,
        dates=dates,
        phase=phase,
        settings=as_typed(policy, visit.calendar),
        zone=visit.calendar.zone_name,
        files=_files_there(visit) + ([LINKS] if visit.is_instructor else []),
    )


def _saved(visit: StaffVisit, field: str, scratch: Path) -> list[Path]:
    """Save a form's uploads under their own names, which may say whose they are, and return their paths."""
    paths = []
    for upload in visit.files(field):
        name = "".join(filter(str.isprintable, (upload.filename or "").replace("\\", "/").rpartition("/")[2]))
        path = scratch / jobs.UPLOADS / name
        if name.startswith(".") or not 0 < len(name.encode()) < 250 or path.exists():
            raise InputError(f"Rename the file “{name[:80]}”, and choose it again.")
        path.parent.mkdir(exist_ok=True)
        with path.open("wb") as file:
            shutil.copyfileobj(upload.file, file)
        paths.append(path)
    return paths


def _policy_options(visit: StaffVisit) -> dict[str, Any]:
    """Return the settings that the form has changed, with what it showed for them. The others stay as they now are."""
    sent = {name: visit.text(name) for name in DATE_SETTINGS if name in visit.form}
    # A hidden field "was.NAME" holds what each box showed when the page was made.
    shown = {name: visit.text(f"was.{name}") for name in sent if f"was.{name}" in visit.form}
    options: dict[str, Any] = {name: text for name, text in sent.items() if text != shown.get(name)}
    if solutions := visit.text("solutions"):
        options["withhold"] = solutions != "release"
    if visit.text("all_in"):
        options["all_in"] = True
    if sent or options:
        visit.require_instructor()
    return options | ({"made_from": shown} if shown else {})


def _options(visit: StaffVisit, scratch: Path) -> dict[str, Any]:
    """Return the options of `grade` that the form states, with its uploaded tables saved in `scratch`."""
    options = _policy_options(visit)
    options |= {name: path for name in ("roster", "gradebook") for path in _saved(visit, name, scratch)}
    options |= {name: visit.text(name) for name in ("gradebook_column", "handed_in") if visit.text(name)}
    return options | ({"feedback": True} if "gradebook" in options else {})


def _started(visit: StaffVisit, job: jobs.BackgroundJob) -> Response:
    """List a job that has been started, and redirect to its page."""
    with visit.jobs.lock:
        visit.jobs.started.append(job)
        return redirect_to(f"{visit.home}/job", {"number": len(visit.jobs.started)})


def _staff_of_the_whole_class(request: Request) -> StaffVisit:
    visit = staff(request)
    visit.require_whole_class()
    return visit


def _grade(visit: StaffVisit) -> Response:
    """Start `grade` on the uploaded files, with the form's options."""
    scratch = new_scratch()
    try:
        files, options = _saved(visit, "files", scratch), _options(visit, scratch)
    except BaseException:
        shutil.rmtree(scratch)
        raise
    title = "Grading" if files else "Filling in the gradebook" if "gradebook" in options else "Applying the change"
    return _started(visit, visit.start(title, jobs.grading, files, visit.grading(**options), scratch=scratch))


def _answer(visit: StaffVisit, job: jobs.BackgroundJob, question: InputError | None) -> Response:
    """Run a job again, with what the person has said that they mean."""
    meant = visit.text("meant")
    if not (isinstance(question, Ambiguous) and meant in question.meanings and job.scratch.exists()):
        raise Changed("That question has been answered already. The history has what was done.")
    files, options = job.arguments
    # The answer is one of the options of `grade`, such as "--replace".
    options = options | {meant.removeprefix("--"): True, "author": visit.marker.name}
    return _started(visit, visit.start(job.title, jobs.grading, files, options, scratch=job.scratch))


def _job(visit: StaffVisit) -> Response:
    """Show a job's progress or its outcome. If it asked what was meant, a post answers that."""
    if not 0 < (number := visit.number("number")) <= len(visit.jobs.started):
        raise HTTPException(404, "The server has been started again since that job. The history has what it did.")
    job, folder = visit.jobs.started[number - 1], visit.quiz.folder
    if job.author != visit.marker.name:
        visit.require_whole_class()
    summary, error = visit.ended(job)
    if visit.is_post:
        return _answer(visit, job, error)
    visit.quiz.queue.fill(read_results(folder, visit.quiz.slug))
    question = error if isinstance(error, Ambiguous) else None
    status = 400 if error else 200
    return visit.page(
        "job",
        409 if isinstance(error, Changed | Ambiguous) else status,
        job=job,
        said=jobs.for_a_page(summary, folder, job.scratch) if visit.has_whole_class else "",
        problem=jobs.for_a_page(question.doubt if question else str(error or ""), folder, job.scratch),
        meanings=question.meanings if question else {},
        files=[name for name in _files_there(visit) if FILES[name] in summary and visit.has_whole_class],
    )


def _require_current_results(visit: StaffVisit) -> None:
    """Bring the results up to date, or raise the reason why that fails."""
    _, problem = visit.results()
    if problem:
        raise InputError(problem)


def _download(visit: StaffVisit) -> Response:
    """Send a file of links or of results. Results are brought up to date first."""
    name, course = visit.request.path_params["name"], visit.served.course
    if name == LINKS:
        visit.require_instructor()
        write_links(course)
        return FileResponse(course.folder / LINKS, filename=name)
    _require_current_results(visit)  # old marks must not reach the LMS
    if name not in _files_there(visit):
        raise HTTPException(404, "That file is not there, or the marks have changed. Fill in the gradebook again.")
    return FileResponse(visit.quiz.folder / FILES[name], filename=name)


def _report(visit: StaffVisit) -> Response:
    """Show the class report, on results that are up to date."""
    _require_current_results(visit)
    return framed(visit.ask(marking.report), visit.home)


def _history(visit: StaffVisit) -> Response:
    """Show the latest changes. A TA who has only some sections sees only their own."""
    changes, author = visit.quiz.live.changes, visit.marker.name
    entries = entries_of(changes, "", visit.calendar)
    standing = [change for change in can_be_undone(changes) if visit.is_instructor or change.author == author]
    own = [change.number for change in standing if change.author == author]
    visible = [entry for entry in reversed(entries) if visit.has_whole_class or entry.change.author == author]
    return visit.page(
        "history",
        entries=visible[:CHANGES_SHOWN],
        undoable={change.number for change in standing},
        own_last=own[-1] if own else None,
    )


def _undo(visit: StaffVisit) -> Response:
    """Say whose marks an undo will move, and then do it. A TA may take back only their own changes."""
    number, author = visit.number("change"), visit.marker.name
    change = next(
        (candidate for candidate in can_be_undone(visit.quiz.live.changes) if candidate.number == number), None
    )
    if change is None:
        raise Changed("That change has been taken back already, or cannot be.")
    if change.author != author:
        visit.require_instructor()
    if visit.is_post:
        return _started(visit, visit.start("Undoing", jobs.undoing, author, number))
    (entry,) = entries_of([change], "", visit.calendar)
    moved = visit.ask(jobs.moved_by_undoing, author, number)
    changed = {student: (before, after) for student, (before, after) in moved.items() if before != after}
    return visit.page("undo", entry=entry, moved=changed)


_HOME = "/staff/quiz/{quiz}"
ROUTES = [
    route(_HOME, staff, _overview),
    route(f"{_HOME}/grade", _staff_of_the_whole_class, _grade, "POST", megabytes=DOWNLOAD_MEGABYTES),
    route(f"{_HOME}/job", staff, _job, "GET POST"),
    route(f"{_HOME}/files/{{name}}", _staff_of_the_whole_class, _download),
    route(f"{_HOME}/report", _staff_of_the_whole_class, _report),
    route(f"{_HOME}/history", staff, _history),
    route(f"{_HOME}/undo", staff, _undo, "GET POST"),
]
