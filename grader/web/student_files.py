"""The files of a student's quiz: downloading the notebook and its data files, and handing the notebook in.

A download shows the student their questions, so it starts the clock of a timed quiz. Writing and reading a notebook are
slow, so worker processes do both, with the functions in papers.py.
"""

from urllib.parse import quote

from starlette.exceptions import HTTPException
from starlette.responses import Response

from grader.reading.files import MAX_FILE
from grader.store import clock
from grader.store.folder import KEY
from grader.store.variants import notebook_name
from grader.web import papers
from grader.web.answering import quiz_page
from grader.web.receipts import go_to_receipt
from grader.web.student_visits import HOME, StudentVisit, student_visit
from grader.web.visits import route
from problems.errors import InputError

MAX_FILE_MEGABYTES = MAX_FILE // 2**20


def _download_notebook(visit: StudentVisit) -> Response:
    """Send the student's notebook, which starts their time."""
    # `taken` lists the ways in which the quiz may be handed in.
    if not (visit.standing.access.sees_questions and "files" in visit.standing.policy.taken):
        raise HTTPException(403, visit.standing.access.why_not or "This quiz has no notebook.")
    variant, stored = visit.variant
    visit.quiz.live.start(visit.student, as_notebook=True)
    path = visit.quiz.folder / notebook_name(visit.student, variant.version)
    # The notebooks in the folder are kept up to date only if key.json is there too.
    if path.is_file() and (visit.quiz.folder / KEY).exists():
        content = path.read_bytes()
    else:
        content = visit.site.pools.pages.run(
            visit.who, papers.notebook, visit.standing.sheet, visit.student, variant, stored
        )
    headers = {"content-disposition": f'attachment; filename="{visit.quiz.slug}-{path.name}"'}
    return Response(content, media_type="application/x-ipynb+json", headers=headers)


def _download_data_file(visit: StudentVisit) -> Response:
    """Send one of a programming question's data files."""
    if not visit.standing.access.sees_questions:
        raise HTTPException(403, visit.standing.access.why_not or "Start the quiz first.")
    part, name = visit.request.path_params["part"], visit.request.path_params["name"]
    _, stored = visit.variant
    content = visit.site.pools.pages.run(visit.who, papers.data_file, visit.standing.sheet, stored, part, name)
    if content is None:
        raise HTTPException(404, "Your quiz has no such data file.")
    visit.quiz.live.start(visit.student)
    headers = {"content-disposition": f"attachment; filename*=UTF-8''{quote(name)}"}
    return Response(content, media_type="application/octet-stream", headers=headers)


def _notebook_request(visit: StudentVisit) -> Response:
    """Send the student's notebook or, on a post, take theirs as a hand-in."""
    if not visit.is_post:
        return _download_notebook(visit)
    try:
        if len(files := visit.files("notebook")) != 1:
            raise InputError("Nothing was handed in. Choose your notebook first.")
        name, data, arrival = files[0].filename or "", files[0].file.read(), clock.now()
        sheet = visit.standing.sheet
        with visit.quiz.live.reading() as cases:
            replaced_parts = cases.variants.replaced_parts()
        work = visit.site.pools.notebooks.run(visit.who, papers.notebook_from, sheet, name, data, replaced_parts)
        visit.site.hand_ins.count(visit.who)  # refuses too many in a minute
        return go_to_receipt(visit, visit.quiz.live.hand_in_file(visit.student, work, arrival))
    except InputError as error:
        return quiz_page(visit, str(error), 400)


ROUTES = [
    route(f"{HOME}/notebook", student_visit, _notebook_request, "GET POST", megabytes=MAX_FILE_MEGABYTES),
    route(f"{HOME}/data/{{part}}/{{name}}", student_visit, _download_data_file),
]
