"""The staff's pages for a whole quiz: where it stands, downloads in, grades out, release, the history and undo."""

import shutil
from collections import Counter
from datetime import timedelta
from fractions import Fraction
from pathlib import Path
from secrets import token_hex
from typing import Any

from markupsafe import Markup
from starlette.exceptions import HTTPException
from starlette.responses import FileResponse, HTMLResponse, Response

from grader.grading.desk import HAND_IN
from grader.grading.policy import SETTINGS
from grader.lms.times import in_words
from grader.reports.returns import ZIPS
from grader.store.facts import Decision
from grader.store.folder import UPLOAD
from grader.store.records import Change, undone_in
from grader.store.results import Policy, read_results
from grader.web import jobs, marking
from grader.web.guard import POLICY
from grader.web.queue import Marker
from grader.web.quizzes import LINKS
from grader.web.shifts import NAME_COOKIE, Shift, any_staff, name_cookie, new_scratch, staff
from grader.web.visits import go, route
from problems.errors import InputError

DOWNLOAD_MEGABYTES, LONGEST_NAME, CHANGES_SHOWN = 4000, 60, 200
FILES = {Path(name).name: name for name in (UPLOAD, *ZIPS.values(), "results/grades.csv", "results/review.csv", LINKS)}


def _name(shift: Shift) -> Response:
    name = " ".join(shift.text("name").split())
    if not (shift.is_post and 0 < len(name) <= LONGEST_NAME and name.isprintable()):
        return shift.page("name", 400 if shift.is_post else 200, longest=LONGEST_NAME)
    return shift.remember(go("/staff"), NAME_COOKIE, name_cookie(Marker(name, token_hex(4))))


def _quizzes(shift: Shift) -> Response:
    quizzes = shift.site.quizzes
    if len(quizzes) == 1:
        return go(f"/staff/quiz/{next(iter(quizzes))}")
    return shift.page("quizzes", quizzes=[(slug, each.desk.key, each.desk.policy) for slug, each in quizzes.items()])


def _as_typed(policy: Policy) -> dict[str, str]:
    """So that sending the form back unchanged changes nothing."""
    percent = 100 * Fraction(policy.late_penalty)
    penalty = f"{percent}%" if percent.denominator == 1 else policy.late_penalty
    return {
        "due": policy.due.replace("T", " "),
        "late_penalty": penalty + " a day" * policy.per_day,
        "grace": in_words(timedelta(seconds=policy.grace)) if policy.grace else "",
    }


def _overview(shift: Shift) -> Response:
    quiz, (results, problem), appeals = shift.quiz, shift.results(), shift.appeals()
    quiz.write_links()  # students may have been added
    items, graded = shift.office.queue.items(appeals), quiz.graded()
    with quiz.desk.reading() as cases:
        policy, working = cases.state.policy, list(filter(cases.has_more_time, results.students))
    drafters = (student for student in quiz.store.drafters() if student in results.students)
    return shift.page(
        "overview",
        problem=problem,
        statuses=Counter(result.status for result in results.students.values()),
        left=len(items),
        by_part=Counter(item.part for item in items if item.student and item.part),
        appeals=len(appeals),
        unsent=[student for student in drafters if results.students[student].status == "missing"],
        working=[student for student in working if results.students[student].status != "excused"],
        policy=policy,
        settings=_as_typed(policy),
        is_open=bool(graded and graded[1]),
        files=[name for name, path in FILES.items() if (quiz.folder / path).is_file()],
    )


def _saved(shift: Shift, field: str, scratch: Path) -> list[Path]:
    """Under their own names, which may say whose they are."""
    paths = []
    for upload in shift.files(field):
        name = "".join(filter(str.isprintable, (upload.filename or "").replace("\\", "/").rpartition("/")[2]))
        path = scratch / jobs.UPLOADS / name
        if name.startswith(".") or not 0 < len(name.encode()) < 250 or path.exists():
            raise InputError(f"Rename the file “{name[:80]}”, and choose it again.")
        path.parent.mkdir(exist_ok=True)
        with path.open("wb") as file:
            shutil.copyfileobj(upload.file, file)
        paths.append(path)
    return paths


def _options(shift: Shift, scratch: Path) -> dict[str, Any]:
    options: dict[str, Any] = {name: shift.text(name) for name in SETTINGS if name in shift.form}
    options |= {name: path for name in ("roster", "gradebook") for path in _saved(shift, name, scratch)}
    options |= {name: shift.text(name) for name in ("gradebook_column", "handed_in") if shift.text(name)}
    if solutions := shift.text("solutions"):
        options["withhold"] = solutions != "release"
    return options | ({"feedback": True} if "gradebook" in options else {})


def _started(shift: Shift, job: jobs.Job) -> Response:
    with shift.office.lock:
        shift.office.jobs.append(job)
        return go(f"{shift.home}/job", {"number": len(shift.office.jobs)})


def _grade(shift: Shift) -> Response:
    scratch = new_scratch()
    try:
        files, options = _saved(shift, "files", scratch), _options(shift, scratch)
    except BaseException:
        shutil.rmtree(scratch)
        raise
    title = "Grading" if files else "Filling in the gradebook" if "gradebook" in options else "Applying the change"
    return _started(shift, shift.start(title, jobs.grading, files, shift.grading(**options), scratch=scratch))


def _job(shift: Shift) -> Response:
    if not 0 < (number := shift.number("number")) <= len(shift.office.jobs):
        raise HTTPException(404, "The server has been started again since that job. The history has what it did.")
    job = shift.office.jobs[number - 1]
    said, problem = shift.ended(job)
    shift.office.queue.fill(read_results(shift.quiz.folder, shift.quiz.slug))
    files = [name for name, path in FILES.items() if path in said]
    said = said.replace(f"{shift.quiz.folder}/", "")
    problem = problem.removeprefix("--").removeprefix(f"{jobs.UPLOADS}/")  # the page has boxes and no options
    return shift.page("job", 400 if problem else 200, job=job, said=said, problem=problem, files=files)


def _download(shift: Shift) -> Response:
    name = shift.request.path_params["name"]
    if name != LINKS and (problem := shift.results()[1]):  # old marks must not reach the LMS
        raise InputError(problem)
    if name not in FILES or not (path := shift.quiz.folder / FILES[name]).is_file():
        raise HTTPException(404, "That file is not there, or the marks have changed. Fill in the gradebook again.")
    return FileResponse(path, filename=name)


def _framed(page: str, back: str) -> Response:
    """A self-contained page, whose script is in it, with a way back."""
    link = Markup('<main><p><a href="%s">← Back</a></p>') % back
    policy = POLICY.replace("script-src 'self'", "script-src 'unsafe-inline'")
    return HTMLResponse(page.replace("<main>", link, 1), headers={"content-security-policy": policy})


def _report(shift: Shift) -> Response:
    if problem := shift.results()[1]:
        raise InputError(problem)
    return _framed(shift.ask(marking.report), shift.home)


def _term(shift: Shift) -> Response:
    modes = {quiz.folder: quiz.desk.key.mode for quiz in shift.site.quizzes.values()}
    return _framed(shift.site.lanes.review.run(shift.who, jobs.term_page, modes), "/staff")


def _about(change: Change) -> list[tuple[str, str]]:
    """Each student and part that it decided."""
    return [(fact.student, fact.part) for fact in change.facts if isinstance(fact, Decision)]


def _history(shift: Shift) -> Response:
    if shift.is_post:
        return _started(shift, shift.start("Undoing", jobs.undoing, shift.marker.name, shift.number("change")))
    changes = shift.quiz.desk.changes
    undone, staffs = undone_in(changes), [each for each in reversed(changes) if each.undoable or each.undoes]
    return shift.page(
        "history",
        changes=[(each, _about(each)) for each in staffs[:CHANGES_SHOWN]],
        undone=undone,
        last=next((each.number for each in staffs if each.undoable and each.number not in undone), None),
        hand_ins=sum(each.what == HAND_IN for each in changes),
    )


_HOME = "/staff/quiz/{quiz}"
ROUTES = [
    route("/staff", staff, _quizzes),
    route("/staff/name", any_staff, _name, "GET POST"),
    route("/staff/term", staff, _term),
    route(_HOME, staff, _overview),
    route(f"{_HOME}/grade", staff, _grade, "POST", DOWNLOAD_MEGABYTES),
    route(f"{_HOME}/job", staff, _job),
    route(f"{_HOME}/files/{{name}}", staff, _download),
    route(f"{_HOME}/report", staff, _report),
    route(f"{_HOME}/history", staff, _history, "GET POST"),
]
