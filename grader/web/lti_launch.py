"""The way in from the LMS: login and launch, and the forms on which a teacher ties a course and picks links.

When someone opens a link in the LMS, their browser comes to /lti/login, goes back to the LMS, and returns to
/lti/launch with a signed message that says who they are (lti/launches.py). What they see next depends on that:

- In an LMS course that is not yet tied to this one, its teacher is asked for a code that ties it.
- A teacher who is adding links to the LMS course is asked to pick them.
- A link that was copied from another term is shown to the instructor, who may adopt it.
- Anyone else is signed in, and sent to the page that their link names.
"""

from secrets import token_hex, token_urlsafe
from time import time

from starlette.responses import Response

from grader.lti import one_time, ties
from grader.lti.arriving import Arrival, arrive
from grader.lti.deep_linking import Link, Target, signed_reply
from grader.lti.final_scores import points
from grader.lti.launches import (
    CLOCK_SKEW,
    LOGIN_SECONDS,
    Launch,
    LaunchRefused,
    authorisation_url,
    checked_launch,
    platform_logging_in,
)
from grader.lti.ties import CourseTie
from grader.web.lti_sessions import end_session, set_frame_cookie, start_session
from grader.web.lti_steps import LaunchVisit, step_route
from grader.web.visits import redirect_to
from problems.errors import InputError

LOGIN_COOKIE = "kmquiz-login-"  # the cookie's name ends in the login's state, so that two tabs do not collide
LONGEST_SECTION = 100
_LOGIN_FIELDS = ("iss", "client_id", "login_hint", "lti_message_hint")


def _fields(step: LaunchVisit, *names: str) -> dict[str, str]:
    """Return these fields exactly as they came. The platform's hints and tokens must not be trimmed."""
    sent = {**step.request.query_params, **step.form}
    return {name: value for name in names if isinstance(value := sent.get(name), str)}


def _login(step: LaunchVisit) -> Response:
    """Set the login's cookie, and see that it comes back before going on. Moodle answers each login only once."""
    login = _fields(step, *_LOGIN_FIELDS)
    platform = platform_logging_in(list(step.tool.platforms().values()), login)
    # On the first visit, set the cookie and come back here, with the login's state as `began`.
    if not (state := step.text("began")):
        state = token_hex(16)
        response = redirect_to("/lti/login", login | {"began": state})
        set_frame_cookie(response, LOGIN_COOKIE + state, token_urlsafe(24), LOGIN_SECONDS, "/lti/")
        return response
    if not (secret := step.request.cookies.get(LOGIN_COOKIE + state)):
        # The browser did not keep the cookie, as in a frame it may not, so the page offers a window of its own.
        return step.step("window", posts_to=platform.login_url, login=login, host=step.tool.addresses.domain)
    return redirect_to(authorisation_url(platform, login, step.tool.addresses.launch, state, secret))


def _launch(step: LaunchVisit) -> Response:
    """Check the launch that the LMS has signed, use up its nonce, and answer it."""
    tool, sent = step.tool, _fields(step, "state", "id_token", "error")
    if "id_token" not in sent:
        raise LaunchRefused(f"the LMS did not sign it ({sent.get('error', 'no reason was given')[:100]})")
    cookie = LOGIN_COOKIE + sent.get("state", "")
    if not (secret := step.request.cookies.get(cookie)):
        raise LaunchRefused("its state is not that of a login that this browser began in the last ten minutes")
    launch = checked_launch(sent["id_token"], secret, list(tool.platforms().values()), tool.keys_of)
    if not one_time.keep(tool.database, "nonce", launch.nonce, LOGIN_SECONDS + 2 * CLOCK_SKEW):
        raise LaunchRefused("its nonce has been used already")
    response = _answer(step, launch)
    set_frame_cookie(response, cookie, "", seconds=0, path="/lti/")  # which removes it
    return response


def _answer(step: LaunchVisit, launch: Launch) -> Response:
    """Answer a checked launch: sign its person in if the LMS course is tied, or else ask its teacher for the code."""
    if tie := ties.tie_of(step.tool.database, launch):
        arrival = arrive(step.tool, tie, launch)
        response = _ask_for_links(step, launch, arrival) if launch.picking else _lead_on(step, launch, arrival)
        if arrival.member:
            return start_session(step.tool, arrival.member, response)
    elif launch.account.role == "instructor":
        response = step.step("tie", launch=launch, ticket=step.tickets.issue(launch), section="")
    else:
        message = f"{launch.lms_course.title} is not tied to a course in kmquiz yet."
        response = step.notice("Not open yet", message, "Its teacher must open this link first.")
    return end_session(step.request, response)  # of whoever used this browser before


def _lead_on(step: LaunchVisit, launch: Launch, arrival: Arrival) -> Response:
    """Send someone who has arrived to the page that their link names, or say why they cannot go there."""
    target, member = Target.of_link(launch.custom), arrival.member
    if target.page == "practice" or arrival.role == "test student":
        return redirect_to("/practice")
    if member is None:
        return _not_admitted(step, arrival)
    if not step.tool.is_for_this_course(arrival.tie, target.course):
        if arrival.role != "instructor":
            return step.notice("This link is from another term", "Your teacher has to say where it should lead now.")
        ticket, name = step.tickets.issue(launch), step.tool.course.settings.name
        return step.step("adopt", target=target, course_name=name, ticket=ticket)
    if target.page != "quiz":
        return redirect_to("/staff" if member.is_staff else "/")
    for slug, quiz in step.site.quizzes.items():
        if quiz.name == target.quiz:
            return redirect_to(f"/staff/quiz/{slug}" if member.is_staff else quiz.home(member.id))
    return step.notice("There is nothing here", f'The course has no quiz called "{target.quiz}".', status=404)


def _not_admitted(step: LaunchVisit, arrival: Arrival) -> Response:
    if arrival.role != "student":
        return step.notice("This is not open to you", "You are neither a student nor a teacher in this course.")
    if arrival.is_matched:
        return step.notice("This is not open to you", "You are no longer on the class list.", "Ask your teacher.")
    message = "kmquiz cannot tell for sure which student on the class list you are."
    return step.notice("Your teacher has to let you in", message, "Tell them that you are waiting on its LMS page.")


def _tie(step: LaunchVisit) -> Response:
    """Tie the launch's LMS course to this one, if its instructor has typed a good code."""
    database, launch = step.tool.database, step.tickets.launch(step.text("ticket"))
    section = " ".join(step.text("section").split())[:LONGEST_SECTION]
    with database.writing():
        is_right = launch.account.role == "instructor" and one_time.use_up(
            database, "tie", one_time.as_typed(step.text("code"))
        )
        if is_right:
            ties.add_tie(database, launch, section)
    if not is_right:
        problem = "That is not a code for this server, or it has been used or has expired."
        return step.step("tie", 400, launch=launch, ticket=step.text("ticket"), section=section, problem=problem)
    step.tool.note_origins()
    return _answer(step, launch)


def _ticket_of_staff(step: LaunchVisit, *roles: str) -> tuple[Launch, CourseTie]:
    """Return the launch that a form names, if its course is still tied and its person still has one of these roles."""
    launch = step.tickets.launch(step.text("ticket"))
    tie = ties.tie_of(step.tool.database, launch)
    if tie is None or step.tool.role_of(tie, launch.account.user_id) not in roles:
        raise InputError("Only a teacher of a tied course can do this.")
    return launch, tie


def _adopt(step: LaunchVisit) -> Response:
    """Let the links that were made for another term lead to this course's quizzes."""
    launch, tie = _ticket_of_staff(step, "instructor")
    ties.adopt_links(step.tool.database, tie, Target.of_link(launch.custom).course)
    return _answer(step, launch)


def _links(step: LaunchVisit, tie: CourseTie) -> dict[str, Link]:
    """Return the links that can be picked, by their values in the form."""
    settings = step.tool.course.settings
    # A quiz whose column kmquiz has made already gets no second one, which the LMS would count twice.
    with_column = {column.quiz for column in step.tool.columns(tie) if not column.has_link}
    links = {
        "term": Link(Target(settings.name, "term"), "The whole term"),
        "practice": Link(Target(settings.name, "practice"), "Practice"),
    }
    for slug, quiz in step.site.quizzes.items():
        sheet = quiz.live.sheet
        out_of = points(sheet.worth) if sheet.mode == "graded" and quiz.name not in with_column else 0
        links[f"quiz {slug}"] = Link(Target(settings.name, "quiz", quiz.name), sheet.title, out_of)
    return links


def _picker(step: LaunchVisit, launch: Launch, tie: CourseTie, problem: str = "") -> Response:
    title, ticket = step.tool.course.settings.title, step.tickets.issue(launch)
    return step.step("pick", launch=launch, links=_links(step, tie), course_title=title, ticket=ticket, problem=problem)


def _ask_for_links(step: LaunchVisit, launch: Launch, arrival: Arrival) -> Response:
    if arrival.role not in ("instructor", "ta"):
        return step.notice("This is not open to you", "Only a teacher of this course can add links to it.")
    return _picker(step, launch, arrival.tie)


def _pick(step: LaunchVisit) -> Response:
    """Send the links that a teacher has picked back to the LMS."""
    launch, tie = _ticket_of_staff(step, "instructor", "ta")
    picked = [link for value, link in _links(step, tie).items() if value in step.form.getlist("link")]
    if not launch.picking:
        raise InputError("The LMS did not ask for links.")
    if not picked or (len(picked) > 1 and not launch.picking.takes_several):
        return _picker(step, launch, tie, "Choose what to add.")
    reply = signed_reply(launch, picked, step.tool.addresses.launch, step.tool.key)
    return_url = launch.picking.return_url
    step.tool.picked_at[tie.id] = time()
    return step.step("picked", posts_to=return_url, return_url=return_url, reply=reply)


ROUTES = [
    step_route("/lti/login", _login, "GET POST"),
    step_route("/lti/launch", _launch, "GET POST"),
    step_route("/lti/tie", _tie, "POST"),
    step_route("/lti/adopt", _adopt, "POST"),
    step_route("/lti/pick", _pick, "POST"),
]
