"""The pages that register kmquiz with an LMS, so that each knows the other's addresses and keys.

The instructor gives the LMS's administrator an address with a one-time code in it. The LMS opens that address, and
`_register` does the rest (lti/registration.py). For an LMS that cannot do so, the instructor types its details by hand.
/lti/jwks publishes kmquiz's public key, by which the LMS checks its messages.
"""

import json
import re
from urllib.parse import urlsplit

from starlette.responses import JSONResponse, Response

from grader.lti import one_time, ties
from grader.lti.platforms import Platform, require_safe
from grader.lti.registration import canvas_settings, register
from grader.web.lti_staff import LMS, tool_of
from grader.web.lti_steps import LaunchVisit, step_route
from grader.web.staff import StaffVisit, instructor
from grader.web.visits import redirect_to, route
from problems.errors import InputError

_FIELDS = ("issuer", "client_id", "login_url", "token_url", "keys_url", "token_audience")


def _keys(step: LaunchVisit) -> Response:
    return JSONResponse({"keys": [step.tool.key.public_jwk] if step.tool.is_set_up else []})


def _register(step: LaunchVisit) -> Response:
    """Register an LMS. Nothing is fetched without the code, nor before the administrator has pressed the button."""
    tool, code, configuration_url = step.tool, one_time.as_typed(step.text("code")), step.text("openid_configuration")
    if not tool.is_set_up or one_time.look_up(tool.database, "register", code) is None:
        raise InputError("This registration address is not whole, or it has been used or has expired.")
    if not configuration_url:
        message = "This address is for the LMS itself. Paste it where the LMS asks for a tool's registration URL."
        return step.notice("Give this address to the LMS", message, status=200)
    if not step.is_post:
        host = urlsplit(require_safe(configuration_url)).netloc
        return step.step("register", lms_host=host, course_title=tool.course.settings.title)
    platform = register(configuration_url, step.text("registration_token"), tool.addresses)
    with tool.database.writing():
        if not one_time.use_up(tool.database, "register", code):
            raise InputError("This registration address has just been used.")
        ties.save_platform(tool.database, platform)
    return step.step("registered", platform=platform)


def _by_hand(visit: StaffVisit) -> Response:
    """Show the form on which an instructor enters or corrects an LMS's details, and save it."""
    tool, problem = tool_of(visit), ""
    tool.set_up()
    entered = {name: visit.text(name) for name in (*_FIELDS, "deployments")}
    if visit.is_post:
        deployments = tuple(re.findall(r"[^\s,]+", entered["deployments"]))
        try:
            platform = Platform(**{name: entered[name] for name in _FIELDS}, deployments=deployments)
        except InputError as error:
            problem = str(error)
        else:
            ties.save_platform(tool.database, platform)
            return redirect_to(LMS)
    elif known := tool.platforms().get(visit.number("platform")):
        entered = {name: getattr(known, name) for name in _FIELDS} | {"deployments": " ".join(known.deployments)}
    return visit.page(
        "lti/by_hand",
        400 if problem else 200,
        addresses=tool.addresses,
        public_key=tool.key.public_pem,
        canvas_settings=json.dumps(canvas_settings(tool.addresses), indent=2),
        entered=entered if visit.is_post or visit.number("platform") else {},
        problem=problem,
    )


ROUTES = [
    step_route("/lti/jwks", _keys, "GET"),
    step_route("/lti/register", _register, "GET POST", "The instructor can make a new address on kmquiz's LMS page."),
    route(f"{LMS}/by-hand", instructor, _by_hand, "GET POST"),
]
