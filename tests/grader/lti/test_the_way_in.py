"""Launches into a running server: who gets in, as whom, and what a refusal leaves behind."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from grader.lti.deep_linking import Target
from grader.lti.tables import has_tables
from grader.operations.opening import open_course
from tests.lms.courses import LEARNER, User
from tests.lms.forging import CLAIM, FAULTS, altered
from tests.lms.school import TEACHER, School
from tests.lms.server import REGISTRATION_TOKEN


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    """A course with no roster. Each test ties LMS courses of its own to it."""
    with School(tmp_path_factory.mktemp("school")) as started:
        yield started.register_by_hand()
        assert started.server.log == ""  # no fault, and no token


def people(school):
    return {member.id: member for member in open_course(school.folder).people().values() if member.active}


def stored(school):
    """Return all that a launch could create. The server itself goes on drawing variants."""
    with closing(sqlite3.connect(school.folder / "records.sqlite")) as connection:
        tables = ("people", "identities", "lti_secrets", "lti_participants")
        return [connection.execute(f"SELECT * FROM {table}").fetchall() for table in tables]


def test_a_student_with_no_roster_arrives_signed_in_at_their_quiz(school):
    course = school.tied_course(section="A")
    (link,) = school.pick(course, "quiz week1")
    course.enrol(User("10", name="Zoë <b>Sample</b>", number="s010", email="zoe@example.edu"))
    client, page = school.launch(course, "10", link)
    assert page.path == "/quiz/week1/s010" and "What is 6 times 7" in page.words
    assert "Zoë &lt;b&gt;Sample" in page.text
    assert f"frame-ancestors {school.lms.address}" in page.headers["content-security-policy"]
    student = people(school)["s010"]
    assert (student.sections, student.other_ids, client.get("/staff").status) == (("A",), ("zoe@example.edu",), 403)
    cookies = dict(client.cookies)
    client.post("/leave")
    client.cookies = cookies
    assert client.get(page.path).status == 403


def test_each_faulty_launch_gets_a_plain_page_and_creates_nothing(school):
    course = school.tied_course()
    course.enrol(User("newcomer"))
    before = stored(school)
    for spoil, reason in FAULTS.values():
        client = school.server.client()
        fields = school.log_in(client, course, "newcomer")
        page = school.post_launch(client, fields | {"id_token": spoil(school.lms, fields["id_token"])})
        assert (page.status, reason in page.words, fields["id_token"][-40:] in page.text) == (400, True, False)
        assert "frame-ancestors" not in page.headers["content-security-policy"]  # so it can be read in any frame
        assert "kmquiz-lms" not in client.cookies
    assert stored(school) == before


def test_a_launch_works_only_once_and_only_in_the_browser_that_began_it(school):
    course = school.tied_course(User("11"))
    (link,) = school.pick(course, "term")
    owner, other = school.server.client(), school.server.client()
    fields, others = school.log_in(owner, course, "11", link), school.log_in(other, course, "11", link)
    second_tab, cookies = school.log_in(owner, course, "11", link), dict(owner.cookies)
    assert "its state is not" in school.post_launch(other, fields).words
    assert "its nonce is not" in school.post_launch(other, fields | {"state": others["state"]}).words
    assert [school.post_launch(owner, launch).path for launch in (fields, second_tab)] == ["/", "/"]
    owner.cookies = cookies
    assert "used already" in school.post_launch(owner, fields).words


def test_a_teacher_of_another_course_gets_nothing_without_a_code(school):
    course = school.lms.add_course("Pottery", TEACHER, User("12"))
    link = course.add_link({"title": "Week 1", "custom": Target("ml-jan", "quiz", "week1").custom})
    before = people(school)
    client, form = school.launch(course, TEACHER.id, link)
    assert "Week" not in form.words and client.get("/staff").status == 403
    ticket = {"ticket": form.field("ticket")}
    assert client.post("/lti/tie", ticket | {"code": "AAAA-AAAA-AAAA-AAAA"}).status == 400
    assert client.post("/lti/pick", ticket | {"link": "term"}).status == 400
    assert "not tied" in school.launch(course, "12", link)[1].words
    assert people(school) == before
    assert not any(f"/courses/{course.id}/" in request.path for request in school.lms.requests)


def test_a_code_ties_one_course_however_it_is_typed(school):
    typed = " " + school.new_code("tie").lower().replace("-", " – ")
    for status in (200, 400):
        client, form = school.launch(school.lms.add_course("ML", TEACHER), TEACHER.id)
        assert client.post("/lti/tie", {"ticket": form.field("ticket"), "code": typed}).status == status


def test_a_ta_has_their_section_until_the_lms_drops_them(school):
    course = school.tied_course(User("13", "ta", "Sample TA", "ta13"), section="B")
    (link,) = school.pick(course, "quiz week2")
    assert "ta13" in people(school)  # Moodle's list calls them a student
    client, page = school.launch(course, "13", link)
    (ta,) = (member for member in people(school).values() if member.name == "Sample TA")
    assert (page.path, ta.role, ta.sections) == ("/staff/quiz/week2", "ta", ("B",))
    assert (client.get("/staff/lms").status, client.post("/staff/lms/code", {"for": "tie"}).status) == (200, 403)
    del course.users["13"]
    school.instructor.post("/staff/lms/tie", {"tie": school.tie_id(course), "do": "now"})
    assert client.get("/staff").status == 403


def test_a_teacher_who_takes_the_students_view_does_not_join_the_class(school):
    course = school.tied_course(User("14", "teacher", "Second Teacher"))
    (link,) = school.pick(course, "quiz week1")
    client = school.server.client()
    fields = school.log_in(client, course, "14", link)
    as_student = altered(school.lms, fields["id_token"], {CLAIM + "roles": [LEARNER]})
    assert school.post_launch(client, fields | {"id_token": as_student}).path == "/practice"
    assert "Second Teacher" not in {member.name for member in people(school).values()}


def test_a_copied_course_never_lands_in_the_quizzes_unasked(school):
    original = school.tied_course()
    school.pick(original, "quiz week1")
    copy = school.lms.add_course("ML, next term", TEACHER, User("15"))
    copy.copy_links_from(original)
    assert "not tied" in school.launch(copy, "15", copy.links[0])[1].words


def test_last_terms_links_lead_nowhere_until_the_instructor_adopts_them(school):
    course = school.lms.add_course("ML, copied", TEACHER, User("16", number="s016"))
    old = course.add_link({"title": "Week 1", "custom": Target("ml-last-year", "quiz", "week1").custom})
    assert "ml-last-year" in school.tie(course, link=old).words
    assert "from another term" in school.launch(course, "16", old)[1].words
    client, question = school.launch(course, TEACHER.id, old)
    assert client.post("/lti/adopt", {"ticket": question.field("ticket")}).path == "/staff/quiz/week1"
    assert school.launch(course, "16", old)[1].path == "/quiz/week1/s016"


def test_someone_who_leaves_the_lms_stays_in_the_class_until_the_instructor_says(school):
    course = school.tied_course(leaver := User("17", number="s017"))
    read_again = {"tie": school.tie_id(course), "do": "now"}
    del course.users["17"]
    assert "left the LMS" in school.instructor.post("/staff/lms/tie", read_again).words and "s017" in people(school)
    school.instructor.post("/staff/lms/left", {"student": "s017"})
    assert "s017" not in people(school)
    course.enrol(leaver)
    school.instructor.post("/staff/lms/tie", read_again)
    assert "s017" in people(school)


def test_only_the_lms_may_post_from_another_site_and_only_to_its_two_addresses(school):
    elsewhere = {"origin": school.lms.address, "sec-fetch-site": "cross-site"}
    for path in ("/staff/lms/code", "/lti/tie", "/lti/pick", "/lti/register"):
        assert school.instructor.post(path, {"for": "tie"}, headers=elsewhere).status == 403


def test_a_registration_address_works_once_and_nothing_is_fetched_without_it(school):
    client, address = school.server.client(), school.new_code("register")
    path = school.lms.registering(address).removeprefix(school.address)

    def fetches():
        return sum(request.path == "/configuration" for request in school.lms.requests)

    assert client.post(path.replace("code=", "code=X")).status == 400
    assert (REGISTRATION_TOKEN in client.get(path).text, fetches()) == (False, 0)
    assert [client.post(path).status for _ in range(2)] == [200, 400] and fetches() == 1


def test_settings_that_are_entered_by_hand_must_be_https(school):
    fields = vars(replace(school.lms.platform, client_id="other")) | {"token_url": "http://lms.example.edu/token"}
    page = school.instructor.post("/staff/lms/by-hand", fields)
    assert page.status == 400 and "https://" in page.words and 'value="other"' in page.text


def test_with_a_roster_a_student_is_matched_on_an_identifier_or_staff_are_asked(tmp_path):
    roster = "id,name,email\ns001,Ann Sample,ann@example.edu\ns002,Bo Sample,bo@example.edu\n"
    with School(tmp_path, "canvas", roster) as school:
        # With no LMS set up, the course has no key and no tables, and no site may frame it.
        page = school.instructor.get("/staff/lms")
        assert "frame-ancestors 'none'" in page.headers["content-security-policy"]
        assert school.instructor.get("/lti/jwks").json() == {"keys": []}
        assert not has_tables(open_course(school.folder).database)

        ann, bo = User("a", name="A. Sample", email="Ann@example.edu"), User("b", name="Bo Sample")
        course = school.register_by_hand().tied_course(
            ann, bo, User("c"), User("x", "test student"), User("o", "observer")
        )
        (link,) = school.pick(course, "quiz week1")
        assert school.launch(course, "a", link)[1].path == "/quiz/week1/s001"
        assert "has to let you in" in school.launch(course, "b", link)[1].words  # a name is not enough
        assert school.launch(course, "x", link)[1].path == "/practice"
        assert school.launch(course, "o", link)[1].status == 403
        assert "2 students cannot come in" in school.instructor.get("/staff/lms").words

        def match(user, student):
            school.instructor.post("/staff/lms/match", {"issuer": school.lms.address, "user": user, "student": student})

        match("c", "S002")
        mistaken, page = school.launch(course, "c", link)
        assert page.path == "/quiz/week1/s002"
        match("b", "s002")
        assert mistaken.get(page.path).status == 403
        assert school.launch(course, "b", link)[1].path == "/quiz/week1/s002"
        # The roster is used up, so the third is a new student.
        assert school.launch(course, "c", link)[1].path.startswith("/quiz/week1/lms-")
        assert school.server.log == ""
