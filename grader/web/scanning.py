"""The pages for scans: what is missing, doubled or nobody's, one page to repair, and the pictures themselves.

After a paper quiz is scanned, a script is the pages of one sheet that one student handed in (store/scans.py). A stray
is a page that is in nobody's script. Staff give strays to students, choose among doubled pages, and check the ids that
were read from bubbles. operations/repairing.py has the rules. Each form carries a token, a digest of the pages that it
showed, and is refused if they have changed.

`live.record` takes a description for the history, its author, and a function that is given the latest records, `cases`,
and returns the facts to add. `Placed` is the fact that a page was given to a student or set aside.
"""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

from starlette.exceptions import HTTPException
from starlette.responses import Response

from grader.grading.access import has_id_to_check
from grader.grading.cases import Cases
from grader.operations import repairing
from grader.operations.live import LiveQuiz
from grader.scans.layout import ID_BOX
from grader.store.asking import Changed
from grader.store.facts import Placed
from grader.store.scans import Page, Script
from grader.web.handwriting import script_of
from grader.web.queue import Item
from grader.web.staff import StaffVisit, staff
from grader.web.student_visits import HOME as STUDENTS_HOME
from grader.web.student_visits import StudentVisit, student_visit
from grader.web.visits import redirect_to, route
from problems.errors import InputError

MOST_LISTED = 200
IDS_AT_ONCE = 20  # few enough that a person looks at each
_NO_SUCH_PAGE = "There is no such scanned page."


def _jpeg(live: LiveQuiz, page: Page, part: str | None = None, headers: dict[str, str] | None = None) -> Response:
    """Return a page's picture, or only the box of one part."""
    # This needs the optional libraries for paper, which a course with no scans may lack.
    from grader.scans.showing import shown

    if not page.has_picture:
        raise HTTPException(404, _NO_SUCH_PAGE)
    return Response(shown(live.course.database, page, part), media_type="image/jpeg", headers=headers)


def own_pages(visit: StudentVisit) -> list[Page]:
    """Return a student's scanned pages, once they may see every verdict. Until then a page could help someone else."""
    live = visit.quiz.live
    with live.reading() as cases:
        script = script_of(cases, visit.student)
    # `verdicts` names the questions of which the student may not yet know whether they were right.
    if not (script and visit.standing.has_marks) or live.withheld(visit.student).verdicts:
        return []
    return script.pages


def _own_page(visit: StudentVisit) -> Response:
    """Send a student one of their own scanned pages."""
    for page in own_pages(visit):
        if page.digest == visit.request.path_params["digest"]:
            return _jpeg(visit.quiz.live, page)
    raise HTTPException(404, _NO_SUCH_PAGE)


def _page_asked_for(visit: StaffVisit) -> Page:
    """Return the page that a request names. One that is nobody's is for the staff who have the whole class."""
    with visit.quiz.live.reading() as cases:
        if not (page := cases.state.scans.pages.get(visit.text("page"))):
            raise HTTPException(404, _NO_SUCH_PAGE)
        if (owner := cases.state.scans.owner_of(page)) in cases.students:
            visit.check_looks_after(owner)
        else:
            visit.require_whole_class()
    return page


def _picture(visit: StaffVisit) -> Response:
    """Send staff a page's picture, or the box of one part or of the id."""
    # The queue loads the next picture ahead, so the browser must be allowed to keep it for a while.
    keep = {"cache-control": "private, max-age=600"}
    part = ID_BOX if visit.text("id") else visit.text("part") or None
    return _jpeg(visit.quiz.live, _page_asked_for(visit), part, keep)


def _scripts(visit: StaffVisit, cases: Cases) -> list[Script]:
    """Return the scripts of the students whom this person looks after."""
    students = visit.students()
    return [script for script in cases.state.scans.scripts.values() if script.student in students]


def _doubled_pages(scripts: Sequence[Script]) -> list[Page]:
    return [page for script in scripts for number in script.doubled for page in script.copies[number]]


def _for_all(visit: StaffVisit, cases: Cases) -> list[Placed]:
    """Return what one of the buttons for a whole list does."""
    if visit.text("do") == "set aside":
        visit.require_whole_class()
        repairing.check_token(strays := cases.state.scans.strays(), visit.text("token"))
        return repairing.set_aside(strays)
    scripts = _scripts(visit, cases)
    repairing.check_token(_doubled_pages(scripts), visit.text("token"))
    return repairing.keep_one_of_each(scripts, latest=visit.text("do") == "keep the latest")


def _scans(visit: StaffVisit) -> Response:
    """Show what is missing, doubled or nobody's or, on a post, deal with a whole list at once."""
    if visit.is_post:
        visit.quiz.live.record("sort scanned pages", visit.marker.name, partial(_for_all, visit))
        return redirect_to(f"{visit.home}/scans")
    with visit.quiz.live.reading() as cases:
        scans, scripts = cases.state.scans, _scripts(visit, cases)
        everything = list(scans.pages.values()) if visit.has_whole_class else []
        strays = scans.strays() if visit.has_whole_class else []
        ids_to_check = sum(has_id_to_check(cases, script.student, script.as_attempt()) for script in scripts)
    return visit.page(
        "scans",
        scripts=scripts,
        unscanned=sorted(visit.students() - {script.student for script in scripts}),
        strays=strays,
        ids_to_check=ids_to_check,
        aside=[page for page in everything if page.is_set_aside and page.has_picture],
        strays_token=repairing.token_of(strays),
        doubled_token=repairing.token_of(_doubled_pages(scripts)),
        most=MOST_LISTED,
    )


def _confirm_ids(visit: StaffVisit, cases: Cases) -> list[Placed]:
    """Return the facts for the scripts that were ticked. One that has changed since the page was made is left out."""
    ticked = visit.form.getlist("script")
    scripts = (script for script in _scripts(visit, cases) if script.unchecked)
    return repairing.confirm_ids(script for script in scripts if repairing.token_of(script.pages) in ticked)


def _ids(visit: StaffVisit) -> Response:
    """Show what is written on the sheets whose ids were read from bubbles, and record which of them are right."""
    in_queue = bool(visit.text("queue"))
    if visit.is_post:
        visit.quiz.live.record("check ids", visit.marker.name, partial(_confirm_ids, visit))
        return redirect_to(f"{visit.home}/{'queue' if in_queue else 'ids'}")
    with visit.quiz.live.reading() as cases:
        scripts = [
            script for script in _scripts(visit, cases) if has_id_to_check(cases, script.student, script.as_attempt())
        ]
        names = {script.student: cases.students[script.student].name for script in scripts}
    if not scripts:
        return redirect_to(f"{visit.home}/scans")
    scripts.sort(key=lambda script: script.student != visit.text("student"))  # the queue's student comes first
    shown = {repairing.token_of(script.pages): script for script in scripts[:IDS_AT_ONCE]}
    return visit.page("ids", scripts=shown, names=names, left=len(scripts), in_queue=in_queue)


def _repair(visit: StaffVisit, cases: Cases) -> list[Placed]:
    """Return the facts for what the form does with one page: set it aside, keep this copy, or give it to a student."""
    page, action = _page_asked_for(visit), visit.text("do")
    repairing.check_token([page], visit.text("token"))
    if action == "set aside":
        return repairing.set_aside([page])
    if action == "keep":
        return repairing.keep(script, page) if (script := cases.state.scans.script_with(page)) else []
    return repairing.give(cases, page, visit.student(), visit.number("number"), visit.text("sheet"))


def _page_before(cases: Cases, page: Page) -> Page | None:
    """Return the page that came in just before this one, which is often the same student's."""
    pages = cases.state.scans.pages.values()
    return next((before for before, after in pairwise(pages) if after.digest == page.digest), None)


def _page_to_repair(visit: StaffVisit, problem: str = "", status: int = 200) -> Response:
    """Show one scanned page, with its copies and the sheets that it may belong to."""
    page = _page_asked_for(visit)
    with visit.quiz.live.reading() as cases:
        scans, before = cases.state.scans, _page_before(cases, page)
        script, owner = scans.script_with(page), scans.owner_of(page)
        neighbour = scans.owner_of(before) if before and visit.has_whole_class else ""
        student = cases.directory.find(visit.text("student")) or owner
        sheets = repairing.sheets_for(cases, page, student) if student else []
    return visit.page(
        "scan",
        status,
        problem=problem,
        page=page,
        owner=owner,
        copies=script.copies[page.number] if script and not page.is_set_aside else [],
        before=before,
        neighbour=neighbour,
        sheets=sheets,
        token=repairing.token_of([page]),
        typed=visit.form,
        in_queue=bool(visit.text("queue")),
        queue_item=visit.text("item"),
        has_left=bool(owner) and owner not in cases.students,
    )


def _scan(visit: StaffVisit) -> Response:
    """Show one page or, on a post, record its repair and bring the queue up to date."""
    if not visit.is_post:
        return _page_to_repair(visit)
    source = _page_asked_for(visit).source
    try:
        change = visit.quiz.live.record("sort a scanned page", visit.marker.name, partial(_repair, visit))
    except InputError as error:
        return _page_to_repair(visit, str(error), 409 if isinstance(error, Changed) else 400)
    placed = [fact.page for fact in change.facts if isinstance(fact, Placed)] if change else []
    visit.quiz.queue.drop([Item("", source)])
    visit.quiz.queue.add(Item(page.student, part) for page in placed if page.student for part in page.parts)
    return redirect_to(f"{visit.home}/{'queue' if visit.text('queue') else 'scans'}")


_HOME = "/staff/quiz/{quiz}"
ROUTES = [
    route(f"{_HOME}/scans", staff, _scans, "GET POST"),
    route(f"{_HOME}/ids", staff, _ids, "GET POST"),
    route(f"{_HOME}/scan", staff, _scan, "GET POST"),
    route(f"{_HOME}/picture", staff, _picture),
    route(f"{STUDENTS_HOME}/page/{{digest}}", student_visit, _own_page),
]
