from urllib.parse import parse_qsl, urlsplit

import pytest

from grader.lti.keys import PlatformKeys, ToolKey
from grader.lti.launches import authorisation_url, checked_launch
from grader.lti.registration import Addresses
from grader.lti.services import Services, Tokens
from grader.lti.tables import create_tables
from grader.store.database import Database
from tests.lms.courses import Link

TOOL = Addresses("http://localhost:1")  # nothing calls it: the LMS is handed the tool's key


@pytest.fixture(scope="session")
def tool_key():
    return ToolKey.new()


class Protocol:
    """The tool's protocol layer, registered with a test LMS, and with no web app around it."""

    secret = "the cookie's secret"

    def __init__(self, lms, key):
        self.lms, self.key, self.platforms = lms, key, [lms.platform]
        self.keys = PlatformKeys(lms.platform.keys_url)
        lms.install(TOOL.login, TOOL.launch, TOOL.keys)
        lms.registration.set_tool_key_set({"keys": [key.public_jwk]})

    def id_token(self, course, user_id, link=None):
        login = dict(parse_qsl(urlsplit(self.lms.login_url(course, user_id, link)).query))
        url = authorisation_url(self.lms.platform, login, TOOL.launch, "state", self.secret)
        return self.lms.authorise(dict(parse_qsl(urlsplit(url).query)))["id_token"]

    def check(self, id_token):
        return checked_launch(id_token, self.secret, self.platforms, lambda platform: self.keys)

    def launch(self, course, user_id, link=None):
        return self.check(self.id_token(course, user_id, link))

    def services(self, course):
        launch = self.launch(course, next(iter(course.users)), Link("0", "Any link", {}))
        return Services(launch.lms_course, Tokens(launch.platform, self.key))


def _lms(product):
    from tests.lms.server import Lms

    with Lms(product) as lms:
        yield lms


@pytest.fixture(params=["moodle", "canvas"])
def lms(request):
    yield from _lms(request.param)


@pytest.fixture
def either(lms, tool_key):
    return Protocol(lms, tool_key)


@pytest.fixture
def moodle(tool_key):
    for lms in _lms("moodle"):
        yield Protocol(lms, tool_key)


@pytest.fixture
def canvas(tool_key):
    for lms in _lms("canvas"):
        yield Protocol(lms, tool_key)


@pytest.fixture
def database(tmp_path):
    made = Database.create(tmp_path, b"{}")
    create_tables(made)
    return made
