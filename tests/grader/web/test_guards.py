import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from random import Random
from urllib.parse import urlsplit

import anyio
import pytest
from starlette.exceptions import HTTPException

from grader.web import answering, receipts, reviewing, running, student_files, students
from grader.web.worker_pools import WorkerPool
from tests.serving import Server, links_of
from tests.support import kmquiz

MARKUP = "<img src=x onerror=alert(1)>"


def requests_to(routes, folder, student):
    names = {
        "quiz": folder.name,
        "student": student,
        "receipt": "x",
        "name": "links.csv",
        "stem": student,
        "part": "q1",
    }
    return [(method, route.path.format(**names)) for route in routes for method in route.methods]


def test_no_link_opens_another_students_work_or_a_staff_page(course, served):
    ant, bee = (course.student(served.folder, each) for each in ("s001", "s002"))
    receipt = bee.hand_in(served.texts("s002")).path.rpartition("/")[2]
    assert ant.get(f"{ant.home}/receipt/{receipt}").status == 404
    ant.cookies |= {"kmquiz-staff": next(iter(ant.cookies.values())), "kmquiz-name": "a:Ant"}
    own_pages = [*answering.ROUTES, *student_files.ROUTES, *receipts.ROUTES]
    closed = requests_to([*own_pages, *running.ROUTES, *reviewing.ROUTES, *students.ROUTES], served.folder, "s002")
    closed += requests_to(own_pages, course.root / "mixed", "s001")
    assert {client.send(*each).status for each in closed for client in (ant, course.client())} == {403}


def test_a_token_is_in_no_page_and_no_pages_address(course, served):
    path = urlsplit(links_of(served.folder)["s001"]).path
    token, arrival = path.rpartition("/")[2], course.client().get(path, follow=False)
    page = course.client().get(path)
    assert (arrival.status, page.status) == (303, 200)
    assert token not in page.path + page.text + course.log
    assert all(each in arrival.headers["set-cookie"] for each in ("HttpOnly", "SameSite=lax"))
    assert (page.headers["referrer-policy"], page.headers["cache-control"]) == ("same-origin", "no-store")
    assert "default-src 'none'" in page.headers["content-security-policy"]


def test_another_site_or_host_changes_nothing(course, served):
    student, work = course.student(served.folder), served.texts("s001") | {"do": "hand in"}
    foreign = [{"Origin": "https://example.org"}, {"Origin": "null"}, {"Origin": "http://127.0.0.1:1"}]
    foreign += [{"Sec-Fetch-Site": "cross-site"}, {"Sec-Fetch-Site": "same-site"}]
    assert {student.post(student.home, work, headers=each).status for each in foreign} == {403}
    for host in ("example.org", "127.0.0.1.example.org", "[", ""):
        assert student.post(student.home, work, headers={"Host": host, "Origin": f"http://{host}"}).status == 400
    assert served.marks()["s001"] == ("missing", None)
    assert "Handed in" in student.post(student.home, work, headers={"Origin": course.address}).words


def test_users_text_stays_text(course, served):
    student, ta = course.student(served.folder), course.staff(served.folder, MARKUP)
    pages = [student.post(student.home, {"q1": f'">{MARKUP}', "do": do}) for do in ("read", "save", "hand in")]
    item = ta.get(f"{ta.home}/item?student=s001&part=q1")
    pages += [item, ta.post(item.path, {"token": item.field("token"), "give": "none", "comment": MARKUP})]
    served.grade(withhold=False)
    pages += [student.post(f"{student.home}/marks", {"part": "q1", "reason": MARKUP}), ta.get(item.path)]
    pages += [ta.get(ta.home + end) for end in ("/history", "/rubric?part=q1")]
    pages += [student.post("/solve", {"kind": MARKUP}), student.post("/solve?kind=pca", {"points": MARKUP})]
    assert not any("<img" in page.text for page in pages)
    assert all("&lt;img" in page.text for page in pages[1:])


def test_bodies_and_rates_have_limits(course, served):
    student, bee = (course.student(served.folder, each) for each in ("s001", "s002"))
    for path, limit in [(student.home, 1), (f"{student.home}/notebook", 25)]:
        refusal = student.send("POST", path, headers={"Content-Length": str(limit * 2**20 + 1)})
        assert (refusal.status, f"limit of {limit} MB" in refusal.words) == (413, True)
    unstated = (b"a%d=%s&" % (at, b"1" * 2**16) for at in range(16))
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    assert student.send("POST", student.home, unstated, form).status == 413
    assert "at most 20,000 characters" in student.post(student.home, {"q1": "1" * 20_001}).words
    # Twice the limit, since the minute may end meanwhile.
    assert 429 in (student.hand_in({"q2b": str(number)}).status for number in range(21))
    assert 429 in (student.get(f"{student.home}/receipt/x").status for _ in range(1201))
    assert bee.hand_in(served.texts("s002")).status == 200


def test_a_lane_stops_what_takes_too_long_and_refuses_a_crowd():
    async def statuses():
        pool, found = WorkerPool(1, 2, 0.2), []

        async def job(who):
            with pytest.raises(HTTPException) as refusal:
                await pool.do(who, time.sleep, 600)
            found.append(refusal.value.status_code)

        async with anyio.create_task_group() as group:
            for who in "abc":
                group.start_soon(job, who)
        return found

    assert anyio.run(statuses) == [503, 422, 422]


def test_a_costly_data_set_stalls_nobody_and_a_receipt_survives_a_kill(week):
    random = Random(1)
    points = str([[random.randrange(10**6) for _ in range(50)] for _ in range(24)])  # just inside the limit
    costly = {"points": points, "y": str([random.randrange(10**6) for _ in range(24)])}
    with ThreadPoolExecutor(6) as pool, Server(week.folder, "--url", "https://quiz.example.edu/") as server:
        assert links_of(week.folder)["s001"].startswith("https://quiz.example.edu/link/")
        student, staff_link = server.student(week.folder), server.staff_link
        assert student.get(student.home, headers={"Host": "quiz.example.edu"}).status == 200
        solving = [pool.submit(server.client().post, "/solve?kind=least-squares", costly) for _ in range(6)]
        assert next(as_completed(solving)).result().status == 200  # so the others are real work too
        student.post(student.home, {"q1": "saved", "do": "read"})
        receipt = server.student(week.folder, "s002").hand_in(week.texts("s002"))
        assert receipt.status == 200
        assert not all(each.done() for each in solving)
        server.kill()
    assert week.marks()["s002"] == ("graded", "6")
    with Server(week.folder, "--new-staff-link") as server:
        student.port = server.port
        assert 'value="saved"' in student.get(student.home).text
        assert server.client().get(urlsplit(staff_link).path).status == 404
        busy = kmquiz("serve", "--port", server.port)
        assert (busy.returncode, "Try another --port" in busy.stderr) == (2, True)
