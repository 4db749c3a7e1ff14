"""The calls that kmquiz makes: registration, tokens, the class list, and the limits on all of them."""

import time

import pytest

from grader.lti import calls
from grader.lti.accounts import LmsAccount
from grader.lti.calls import CallFailed, call
from grader.lti.registration import Addresses, register
from problems.errors import InputError
from tests.lms.courses import User
from tests.lms.server import REGISTRATION_TOKEN, TOOL, Lms

ADDRESSES = Addresses("https://quiz.example.edu:8443")


def paths(lms):
    return [request.path for request in lms.requests]


def test_dynamic_registration_gives_what_would_be_entered_by_hand(lms):
    platform = register(f"{lms.address}/configuration", REGISTRATION_TOKEN, ADDRESSES)
    by_hand = lms.platform
    assert vars(platform) == vars(by_hand) | {"deployments": by_hand.deployments if lms.product == "moodle" else ()}
    tool = lms.tool_description[TOOL]
    assert tool["domain"] == "quiz.example.edu:8443"
    assert ("https://canvas.instructure.com/lti/privacy_level" in tool) == (lms.product == "canvas")


def test_a_configuration_that_claims_another_issuer_registers_nothing():
    with Lms() as real, Lms() as pretender:
        settings = call("GET", f"{real.address}/configuration").body
        pretender.interfere = lambda request: (200, settings)
        with pytest.raises(InputError, match="its settings came from elsewhere"):
            register(f"{pretender.address}/configuration", REGISTRATION_TOKEN, ADDRESSES)
        assert "/register" not in paths(real)


def test_the_class_list_is_read_from_all_its_pages_with_one_token(either):
    students = [User(str(number), name=f"Zoë & {number}", number=f"s{number}") for number in range(620)]
    members = either.services(either.lms.add_course("ML", *students)).members()
    assert members == [LmsAccount(user.id, "student", user.name, user.number) for user in students]
    assert paths(either.lms).count("/courses/2/members") == (2 if either.lms.product == "moodle" else 13)
    assert paths(either.lms).count("/token") == 1


def test_a_next_page_on_another_host_or_in_a_circle_is_not_followed(moodle):
    services = moodle.services(moodle.lms.add_course("ML", User("5")))

    def lead_to(url):
        page = (200, {"members": []}, {"link": f'<{url}>; rel="next"'})
        moodle.lms.interfere = lambda request: page if "members" in request.path else None

    with Lms() as elsewhere:
        lead_to(f"{elsewhere.address}/courses/2/members")
        with pytest.raises(CallFailed, match="a host that none of its launches has named"):
            services.members()
        assert not elsewhere.requests
    lead_to(f"{moodle.lms.address}/courses/2/members")
    with pytest.raises(CallFailed, match="does not end"):
        services.members()


def test_a_token_that_is_refused_is_renewed_once(moodle):
    services = moodle.services(moodle.lms.add_course("ML", User("5")))
    moodle.lms.interfere = lambda request: (401, {}) if "members" in request.path else None
    with pytest.raises(CallFailed, match="401"):
        services.members()
    assert paths(moodle.lms)[1:] == ["/token", "/courses/2/members"] * 2


def test_a_reason_never_repeats_a_token(moodle):
    services = moodle.services(moodle.lms.add_course("ML", User("5")))
    moodle.lms.interfere = lambda request: (
        "members" in request.path and (400, {"bad": request.headers["authorization"]})
    )
    with pytest.raises(CallFailed, match=r'400 Bad Request \{"bad": "Bearer …"\}'):
        services.members()


def test_a_redirect_is_not_followed():
    with Lms() as lms, Lms() as elsewhere:
        lms.interfere = lambda request: (307, "", {"location": f"{elsewhere.address}/jwks"})
        with pytest.raises(CallFailed, match="307"):
            call("GET", f"{lms.address}/jwks")
        assert not elsewhere.requests


def test_a_reply_is_limited_in_size_and_time(monkeypatch):
    monkeypatch.setattr(calls, "MEGABYTES", 1)
    with Lms() as lms:
        lms.interfere = lambda request: (200, b" " * (2**20 + 1))
        with pytest.raises(CallFailed, match="more than the limit of 1 MB"):
            call("GET", lms.address)
        monkeypatch.setattr(calls, "SECONDS", 0.1)
        lms.interfere = lambda request: time.sleep(1)
        with pytest.raises(CallFailed, match="did not answer within") as failure:
            call("GET", lms.address)
        assert failure.value.is_passing


@pytest.mark.parametrize(
    "body", [b"<html>Log in</html>", b'{"members": 3}', b'{"a":' + b"[" * 100_000, b'"\xff"'], ids=len
)
def test_a_reply_that_is_not_a_class_list_is_a_clear_failure(moodle, body):
    services = moodle.services(moodle.lms.add_course("ML", User("5")))
    moodle.lms.interfere = lambda request: "members" in request.path and (200, body)
    with pytest.raises(CallFailed, match="not what LTI describes"):
        services.members()
