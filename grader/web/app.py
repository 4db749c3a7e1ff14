"""Assemble the web app: all the routes, signing in by a link, the error pages, and the work at start-up.

The app is a Starlette app, which server.py runs. Each page's module has its own `ROUTES`. A `Site` is all that is being
served, and a `Visit` is one request with who made it. Nobody has a password: each person has a private link. The
workers are processes that do slow jobs, such as drawing a student's questions, and the chores run in the background.
"""

from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, suppress

from anyio import create_task_group, to_thread
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from grader.store.asking import Changed
from grader.store.course import LINK
from grader.web import (
    answering,
    difficulties,
    editor,
    exercise_page,
    lti_launch,
    lti_registering,
    lti_staff,
    own_data,
    papers,
    practice,
    receipts,
    reviewing,
    running,
    scanning,
    staff_home,
    student_files,
    student_home,
    student_marks,
    students,
)
from grader.web.chores import do_chores
from grader.web.guard import Guard
from grader.web.lti_chores import keep_lms_up_to_date
from grader.web.lti_sessions import end_session
from grader.web.lti_steps import Tickets
from grader.web.visits import Site, Visit, anyone, redirect_to, route, static
from grader.web.worker_pools import WorkerPool
from problems.errors import InputError

CROWD, WARM_WORKERS = 50, 2  # for a class of at least CROWD students, so many workers of each busy pool start early
FREE_THREADS = 40  # for requests that need no worker
_NO_SUCH_LINK = "This link is not in use. Check that it is whole, or ask your teacher whether it has been replaced."
_FAULT = "kmquiz failed, which is not your fault. What was saved or handed in before is safe. Please tell your teacher."


def _link(visit: Visit) -> Response:
    """Sign in whoever opened a personal link. The token moves to a cookie, so that no page has it in its address."""
    token = visit.request.path_params["token"]
    for served in visit.site.courses:
        if member := served.course.identified(LINK, token):
            lone_quiz = next(iter(served.quizzes.values())).home(member.id) if served.is_lone else "/"
            response = end_session(visit.request, redirect_to("/staff" if member.is_staff else lone_quiz))
            return visit.remember(response, served.cookie(member.is_staff), token)
    return redirect_to("/link")


def _arrival(request: Request) -> Visit:
    """Return a visit that is rate-limited by its link, since a whole campus may share one address.

    Tokens are too long to guess.
    """
    return Visit(request, request.path_params["token"][:64])


def _no_link(visit: Visit) -> Response:
    """Show the page to which a link that is not in use leads."""
    raise HTTPException(404, _NO_SUCH_LINK)


def _leave(visit: Visit) -> Response:
    """Sign out, by deleting all our cookies."""
    response = redirect_to("/")
    for name in (name for name in visit.request.cookies if name.startswith("kmquiz")):
        response.delete_cookie(name)
    return end_session(visit.request, response)


async def _static(request: Request) -> Response:
    """Return a stylesheet or script, which browsers may keep for a year."""
    name = request.url.path[1:]
    kind = "text/css" if name.endswith(".css") else "text/javascript"
    return Response(static(name)[0], media_type=kind, headers={"cache-control": "max-age=31536000, immutable"})


async def _refusal(request: Request, error: Exception) -> Response:
    """Return the error page for any exception. Only our own messages are shown, and never a traceback."""
    if isinstance(error, HTTPException):
        status, message, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, InputError):
        status, message, headers = 409 if isinstance(error, Changed) else 400, str(error), None
    else:
        status, message, headers = 500, _FAULT, None
    response = anyone(request).page("refusal", status, said=message, code=status)
    response.headers.update(headers or {})
    return response


async def _gone(request: Request, error: Exception) -> Response:
    """Answer a browser that has disconnected, which is nobody's fault."""
    return Response(status_code=400)


async def _warm_up(pool: WorkerPool, who: str) -> None:
    """Start one of a pool's workers, and have it load what it will need."""
    with suppress(HTTPException):  # on a slow machine, the worker starts when it is needed
        await pool.do(who, papers.warm_up)


def app_for(site: Site, hosts: Collection[str]) -> Starlette:
    """Return the app for a site. `hosts` are the names that it answers to."""

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        # Each request that waits for a worker holds a thread, so there must be more threads than can be waiting.
        to_thread.current_default_thread_limiter().total_tokens = site.pools.waiting + FREE_THREADS
        if any(len(served.course.students()) >= CROWD for served in site.courses):
            async with create_task_group() as warming:  # so that a crowd need not wait for workers to start
                for pool in (site.pools.pages, site.pools.readings):
                    for worker in range(WARM_WORKERS):
                        warming.start_soon(_warm_up, pool, str(worker))
        async with create_task_group() as chores:
            chores.start_soon(do_chores, site)
            if site.lms:
                chores.start_soon(keep_lms_up_to_date, site, site.lms)
            yield
            chores.cancel_scope.cancel()

    app = Starlette(
        routes=[
            *student_home.ROUTES,
            *staff_home.ROUTES,
            route("/link", anyone, _no_link),
            route("/link/{token}", _arrival, _link, at_once=True),
            route("/leave", anyone, _leave, "POST"),
            Route("/app.css", _static),
            Route("/app.js", _static),
            Route("/lti.js", _static),
            Route("/editor.css", _static),
            Route("/editor.js", _static),
            *editor.ROUTES,
            *answering.ROUTES,
            *student_files.ROUTES,
            *receipts.ROUTES,
            *student_marks.ROUTES,
            *practice.ROUTES,
            *exercise_page.ROUTES,
            *own_data.ROUTES,
            *difficulties.ROUTES,
            *running.ROUTES,
            *reviewing.ROUTES,
            *scanning.ROUTES,
            *students.ROUTES,
            *lti_launch.ROUTES,
            *lti_registering.ROUTES,
            *lti_staff.ROUTES,
        ],
        middleware=[Middleware(Guard, hosts, site.address, lambda: site.lms.lms_origins if site.lms else ())],
        exception_handlers={HTTPException: _refusal, InputError: _refusal, ClientDisconnect: _gone, 500: _refusal},
        lifespan=lifespan,
    )
    app.state.site = site
    app.state.jobs = {}
    app.state.lti_tickets = Tickets()
    return app
