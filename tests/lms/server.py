"""An LMS for the tests, on the loopback address. It plays Moodle or Canvas, and can be told to misbehave."""

import json
import re
import sys
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from secrets import token_hex
from threading import Thread
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt

from grader.lti.platforms import Platform
from tests.lms import peer
from tests.lms.courses import Course

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
GRADES = "https://purl.imsglobal.org/spec/lti-ags/scope/"
MEMBERS = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"
REGISTRATION_TOKEN = "a-token-that-lets-one-tool-register-itself"


class Request(NamedTuple):
    method: str
    path: str
    query: dict
    headers: object
    body: bytes

    @property
    def form(self):
        return dict(parse_qsl(self.body.decode()))


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self):
        address = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        request = Request(self.command, address.path, dict(parse_qsl(address.query)), self.headers, body)
        status, content, *headers = self.server.lms.answer(request)
        is_page = isinstance(content, str)
        data = content if isinstance(content, bytes) else (content if is_page else json.dumps(content)).encode()
        self.send_response(status)
        kind = "text/html; charset=utf-8" if is_page else "application/json"
        for name, value in {"content-type": kind, "content-length": len(data), **dict(*headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_PUT = do_DELETE = answer

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    block_on_close = False

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):  # as when a test kills the tool
            super().handle_error(request, client_address)


class Lms:
    def __init__(self, product="moodle"):
        self.product, self.courses, self.requests, self.hints = product, {}, [], {}
        self.interfere = lambda request: None  # may return a reply to send in place of the right one
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.lms = self
        self.address = f"http://127.0.0.1:{self._server.server_port}"
        self.registration = peer.ToolRegistration().set_iss(self.address).set_client_id("client-7")
        self.registration.set_deployment_id("1" if product == "moodle" else "12:ab34")
        self.configuration = peer.Configuration(registration=self.registration)
        self.tool_description = None
        Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    @property
    def platform(self):
        """Return what an instructor would enter by hand."""
        urls = (f"{self.address}/{name}" for name in ("auth", "token", "jwks"))
        return Platform(self.address, "client-7", *urls, deployments=(self.registration.get_deployment_id(),))

    def install(self, login_url, launch_url, keys_url):
        self.registration.set_oidc_login_url(login_url).set_tool_key_set_url(keys_url)
        self.registration.set_launch_url(launch_url).set_deeplink_launch_url(launch_url)

    def add_course(self, title, *users):
        course = Course(str(len(self.courses) + 2), title).enrol(*users)
        self.courses[course.id] = course
        return course

    def column_url(self, course, column=None):
        query = "?type_id=1" if self.product == "moodle" else ""
        return f"{self.address}/courses/{course.id}/lineitems{f'/{column.id}' if column else ''}{query}"

    def login_url(self, course, user_id, link=None):
        """Return the address that starts a launch of a link, or with no link the picking of some."""
        hint = json.dumps({"once": token_hex(8), "as it came": "a&b +c"})
        self.hints[hint] = course, course.users[user_id], link
        login = peer.Login(None, self.configuration)
        login.set_lti_message_hint(hint)
        return login.initiate_login(user_id)

    def framed(self, url):
        """Return the address of a page of the LMS that shows another in a frame."""
        return f"{self.address}/frame?{urlencode({'url': url})}"

    def registering(self, registration_url):
        query = {"openid_configuration": f"{self.address}/configuration", "registration_token": REGISTRATION_TOKEN}
        return f"{registration_url}&{urlencode(query)}"

    def authorise(self, query):
        """Return the fields of the signed launch that answers a login. As in Moodle, a hint works once."""
        course, user, link = self.hints.pop(query["lti_message_hint"])
        assert query["redirect_uri"] == self.registration.get_launch_url() and query["login_hint"] == user.id
        assert (query["scope"], query["response_type"], query["response_mode"]) == ("openid", "id_token", "form_post")
        launch = peer.Launch(peer.PeerRequest({"get_data": query}), self.configuration)
        launch.set_user_data(user.id, user.launch_roles(self.product), user.name, user.email)
        launch.set_launch_context_claim(course.id, context_title=course.title)
        launch.set_custom_parameters_claim({"username": "$User.username", **(link.custom if link else {})})
        if link or self.product == "canvas":
            launch.set_nrps(f"{self.address}/courses/{course.id}/members")
        launch.set_ags(self.column_url(course), link and link.column and self.column_url(course, link.column))
        launch.set_extra_claims({CLAIM + "tool_platform": {"product_family_code": self.product}})
        launch.set_extra_claims({CLAIM + "lis": {"person_sourcedid": user.number or None}})
        if link:
            launch.set_resource_link_claim(link.id)
        else:
            launch.set_dl(f"{self.address}/courses/{course.id}/picked", extra_data=f"about {course.id}")
        return launch.lti_launch()

    def take_links(self, course, message):
        items = self.configuration.validate_deeplinking_resp({"JWT": message})
        claims = jwt.decode(message, options={"verify_signature": False})
        assert (claims["iss"], claims["aud"]) == ("client-7", self.address)
        assert claims["https://purl.imsglobal.org/spec/lti-dl/claim/data"] == f"about {course.id}"
        for maximum in (item["lineItem"]["scoreMaximum"] for item in items if "lineItem" in item):
            assert self.product != "moodle" or (isinstance(maximum, int) and maximum <= 100)
        return [course.add_link(item) for item in items]

    def answer(self, request):
        self.requests.append(request)
        if not request.headers.get("user-agent"):
            return 403, "A User-Agent is needed."
        if instead := self.interfere(request):
            return instead
        if found := re.fullmatch(r"/courses/(\d+)/(\w+)(?:/(\d+)/(\w+))?", request.path):
            course = self.courses[found[1]]
            if found[3] and int(found[3]) not in course.columns:
                return 404, {"message": "No such line item"}
            column = [course.columns[int(found[3])]] if found[3] else []
            return getattr(self, f"_{found[4] or found[2]}")(request, course, *column)
        page = getattr(self, f"_{request.path[1:]}", None)
        return page(request) if page else (404, "There is no such page.")

    def _frame(self, request):
        listener = "addEventListener('message', (event) => { document.title = event.data.subject })"
        frame = f'<iframe name="tool" src="{escape(request.query["url"])}" width="1100" height="800"></iframe>'
        return 200, f"<!doctype html><title>LMS</title><script>{listener}</script>{frame}"

    def _auth(self, request):
        fields = self.authorise(request.query)
        inputs = "".join(
            f'<input type="hidden" name="{name}" value="{fields[name]}">' for name in ("id_token", "state")
        )
        form = f'<form method="post" action="{fields["launch_url"]}">{inputs}</form>'
        return 200, f"<!doctype html>{form}<script>document.forms[0].submit()</script>"

    def _picked(self, request, course):
        return 200, f"<!doctype html><h1>Added {len(self.take_links(course, request.form['JWT']))} links</h1>"

    def _jwks(self, request):
        return 200, self.configuration.get_jwks()

    def _token(self, request):
        claims = jwt.decode(request.form["client_assertion"], options={"verify_signature": False})
        if (claims["iss"], claims["sub"], claims["aud"]) != ("client-7", "client-7", f"{self.address}/token"):
            return 400, {"error": "invalid_client"}
        return 200, self.configuration.get_access_token(request.form)

    def _configuration(self, request):
        if self.product == "canvas" and request.headers["authorization"] != f"Bearer {REGISTRATION_TOKEN}":
            return 401, {"error": "the token is needed here too"}
        paths = {"authorization_endpoint": "auth", "token_endpoint": "token", "jwks_uri": "jwks"}
        return 200, {
            "issuer": self.address,
            "registration_endpoint": f"{self.address}/register",
            **{name: f"{self.address}/{path}" for name, path in paths.items()},
            **({"authorization_server": "127.0.0.1"} if self.product == "canvas" else {}),
            "https://purl.imsglobal.org/spec/lti-platform-configuration": {"product_family_code": self.product},
        }

    def _register(self, request):
        if request.headers["authorization"] != f"Bearer {REGISTRATION_TOKEN}":
            return 401, {"error": "no token"}
        tool = self.tool_description = json.loads(request.body)
        self.install(tool["initiate_login_uri"], tool["redirect_uris"][0], tool["jwks_uri"])
        return 200, {"client_id": "client-7", TOOL: {"deployment_id": "1"} if self.product == "moodle" else {}}

    def _refusal(self, request, scope):
        refusal = peer.ServiceGuard(self.configuration, request.method, request.headers, scope).refusal()
        return refusal and (refusal.code, {"message": refusal.message})

    def _paged(self, request, rows, wrap=list):
        """Canvas pages by 50, and Moodle only if it is asked. The address of a page has capitals that must be kept."""
        size = 50 if self.product == "canvas" else int(request.query.get("limit", len(rows)))
        start = int(request.query.get("From", 0))
        following = f"{self.address}{request.path}?{urlencode(request.query | {'From': start + size})}"
        links = f'<{self.address}{request.path}>; rel="first"' + f', <{following}>; rel="next"' * (
            start + size < len(rows)
        )
        return 200, wrap(rows[start : start + size]), {"link": links}

    def _members(self, request, course):
        rows = [user.listed(self.product) for user in course.users.values()]
        return self._refusal(request, MEMBERS) or self._paged(request, rows, lambda page: {"members": page})

    def _lineitems(self, request, course):
        def described(column):
            item = {"id": self.column_url(course, column), "scoreMaximum": column.maximum, "label": column.label}
            return item | {"resourceId": column.resource_id, "resourceLinkId": column.link_id or None}

        if refusal := self._refusal(request, GRADES + "lineitem"):
            return refusal
        if request.method == "GET":
            return self._paged(request, [described(column) for column in course.columns.values()])
        item = json.loads(request.body)
        return 201, described(course.add_column(item["label"], item["scoreMaximum"], item["resourceId"]))

    def _results(self, request, course, column):
        return self._refusal(request, GRADES + "result.readonly") or self._paged(request, column.results())

    def _scores(self, request, course, column):
        is_addressed_well = self.product == "canvas" or request.query == {"type_id": "1"}
        if not is_addressed_well or request.headers["content-type"] != "application/vnd.ims.lis.v1.score+json":
            return 400, {"message": "No context or unsupported content type"}
        if refusal := self._refusal(request, GRADES + "score"):
            return refusal
        score = json.loads(request.body)
        status, words = column.take(score, course.users.get(score["userId"]), self.product)
        return status, {"message": words}
