"""What a launch must pass, and what is read from it."""

import time
from dataclasses import replace

import pytest

from grader.lti import keys
from grader.lti.accounts import LmsAccount
from grader.lti.deep_linking import Link, Target, signed_reply
from grader.lti.launches import CLAIM, LaunchRefused, platform_logging_in
from grader.lti.platforms import origin_of
from tests.lms.courses import User
from tests.lms.forging import FAULTS, altered

ANN = User("5", name="Ann O'Sample & Co", number="s001", email="ann@example.edu")


def test_a_launch_says_who_came_from_which_course_and_link(either):
    course = either.lms.add_course("ML & data", ANN)
    item = {"label": "Week 1", "scoreMaximum": 10, "resourceId": ""}
    link = course.add_link({"title": "Week 1", "custom": Target("ml", "quiz", "week1").custom, "lineItem": item})
    launch = either.launch(course, "5", link)
    # The username arrived as "$User.username", which is how an LMS leaves a variable empty.
    assert launch.account == LmsAccount("5", "student", "Ann O'Sample & Co", "s001", "", "ann@example.edu")
    assert (launch.lms_course.title, launch.lms_course.origins) == ("ML & data", (either.lms.address,))
    assert Target.of_link(launch.custom) == Target("ml", "quiz", "week1")
    assert (launch.column_url, launch.picking) == (either.lms.column_url(course, link.column), None)


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [("student", "student"), ("teacher", "instructor"), ("ta", "ta"), ("test student",) * 2, ("observer", "none")],
)
def test_only_roles_in_the_canvas_course_count(canvas, theirs, ours):
    course = canvas.lms.add_course("ML", User("u", theirs))
    assert canvas.launch(course, "u").account == LmsAccount("u", ours)  # anonymous, as is Canvas's default


@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_launch_is_refused_with_its_reason(moodle, fault):
    spoil, reason = FAULTS[fault]
    with pytest.raises(LaunchRefused, match=reason):
        moodle.check(spoil(moodle.lms, moodle.id_token(moodle.lms.add_course("ML", ANN), "5")))


@pytest.mark.parametrize(
    "change",
    [
        lambda: {"aud": ["client-7"], "azp": None},
        lambda: {"aud": ["another", "client-7"]},
        lambda: {"iat": int(time.time()) + 30},
        lambda: {"exp": int(time.time()) - 30},
        lambda: {CLAIM + "custom": [], CLAIM + "lis": None},
    ],
)
def test_what_platforms_may_rightly_send_is_taken(moodle, change):
    token = altered(moodle.lms, moodle.id_token(moodle.lms.add_course("ML", ANN), "5"), change())
    assert moodle.check(token).account.user_id == "5"


def test_a_rotated_key_is_fetched_but_unknown_keys_do_not_flood_the_lms(moodle, monkeypatch):
    course = moodle.lms.add_course("ML", ANN)
    moodle.launch(course, "5")
    moodle.lms.registration.key_name = "second"
    for _ in range(3):
        with pytest.raises(LaunchRefused, match="does not publish"):
            moodle.launch(course, "5")
    assert len(moodle.lms.requests) == 1
    monkeypatch.setattr(keys, "REFETCH_SECONDS", 0)
    assert moodle.launch(course, "5").account.user_id == "5"


def test_a_key_with_no_algorithm_is_used_and_a_broken_one_beside_it_is_passed_over(moodle):
    (key,) = moodle.lms.configuration.get_jwks()["keys"]
    del key["alg"]
    moodle.lms.interfere = lambda request: (200, {"keys": [{"kty": "RSA", "n": 5, "e": "?"}, {"kty": "EC"}, key]})
    assert moodle.launch(moodle.lms.add_course("ML", ANN), "5").account.user_id == "5"


def test_an_lms_whose_keys_cannot_be_fetched_is_named_as_the_cause(moodle):
    moodle.lms.interfere = lambda request: (503, "<html>Down for maintenance</html>")
    with pytest.raises(LaunchRefused, match=r"keys could not be fetched.* 503 Service Unavailable\.$"):
        moodle.launch(moodle.lms.add_course("ML", ANN), "5")


def test_a_login_needs_its_client_id_only_where_registrations_share_an_issuer(canvas):
    first = canvas.lms.platform
    second = replace(first, client_id="another school")
    login = {"iss": first.issuer, "login_hint": "5"}
    assert platform_logging_in([first], login) == first
    assert platform_logging_in([first, second], login | {"client_id": "another school"}) == second
    with pytest.raises(LaunchRefused, match="more than once"):
        platform_logging_in([first, second], login)
    with pytest.raises(LaunchRefused, match="not registered"):
        platform_logging_in([second], login | {"client_id": first.client_id})


def test_picked_links_get_columns_that_the_lms_takes(either):
    course = either.lms.add_course("ML", User("3", "teacher"))
    links = [
        Link(Target("ml", "quiz", f"week{n}"), f"Week {n}", out_of) for n, out_of in enumerate((10.0, 12.5, 120.0))
    ]
    links.append(Link(Target("ml", "practice"), "Practice"))
    reply = signed_reply(either.launch(course, "3"), links, "https://tool.example/lti/launch", either.key)
    added = either.lms.take_links(course, reply)
    maxima = [10, 13, 100, None] if either.lms.product == "moodle" else [10, 12.5, 120, None]
    assert [link.column and link.column.maximum for link in added] == maxima
    assert [Target.of_link(link.custom) for link in added] == [link.target for link in links]
    assert Target.of_column(added[1].column.resource_id) == links[1].target


@pytest.mark.parametrize(
    ("url", "origin"),
    [
        ("https://LMS.example.edu:443/a?b", "https://lms.example.edu"),
        ("http://[::1]:8000/", "http://[::1]:8000"),
        ("http://lms.example.edu/", ""),
        ("https://user@lms.example.edu/", ""),
        ("https://lms.example.edu; script-src */", ""),
        ("https://lms.example.edu:port/", ""),
        ("https://lms.example.edu/\nheader", ""),
        ("javascript:alert(1)", ""),
    ],
)
def test_only_https_and_loopback_addresses_have_an_origin(url, origin):
    assert origin_of(url) == origin
