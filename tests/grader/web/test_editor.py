import tomllib
from io import BytesIO

import pytest
from PIL import Image

from grader import grade
from tests.editing import COURSE, address, controls_of, new_course, staff_link
from tests.serving import Server, links_of

SUM = """# Set in January
title = "Sums"

# The easy one
[[question]]
kind = "formula"
text = "What is 2 + 3?"
answer = "6"   # check this

[[question]]
kind = "choice"
text = "Which is even?"
options = ["one", "two"]
right = 2
shuffle = false
"""
CODE = """title = "Code"

[[question]]
kind = "code"
text = "Double it."
starter = "def double(x): ..."
tests = "def test_two(): assert double(1) == 2"
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    root = tmp_path_factory.mktemp("editor") / "course"
    folder = new_course(root, dict.fromkeys(["key", "meaning", "order", "moved", "dates"], SUM))
    Image.new("RGB", (4, 4)).save(root.parent / "outside.png")
    (root.parent / "outside.toml").write_text(SUM)
    (root / "link.png").symlink_to(root.parent / "outside.png")
    (root / "link.toml").symlink_to(root.parent / "outside.toml")
    with Server(folder) as server:
        server.root, server.folder = root, folder
        yield server
        assert server.log == ""


@pytest.fixture
def instructor(server):
    return server.client().open(staff_link(server.folder, "instructor"))


@pytest.fixture
def draft(server):
    path = server.root / "draft.toml"
    path.write_text(SUM)
    yield path
    path.unlink()


def send(client, file, question, typed, page="quiz"):
    shown = controls_of(client.get(address("quiz", file, question=question)))
    return client.post(address(page, file, question=question), shown | typed)


def review(client, file, typed=None):
    return client.post(address("issue", file), controls_of(client.get(address("issue", file))) | (typed or {}))


def confirm(client, file, reviewed):
    return client.post(address("issue", file), controls_of(reviewed) | {"reviewed": reviewed.field("reviewed")})


def hand_in(server, quiz, student, texts):
    client = server.client().open(links_of(server.folder)[student])
    client.home = f"/quiz/{quiz}/{student}"
    assert client.hand_in(client.form() | texts).status == 200


def totals(server, quiz):
    return {student: result.total for student, result in grade(server.folder / quiz).students.items() if result.total}


@pytest.mark.parametrize("page", ["quiz", "add", "example", "standings", "issue", "picture"])
def test_only_the_instructor_may_use_it(server, page):
    ta, student = server.client().open(staff_link(server.folder, "ta")), server.student(server.folder)
    method = "GET" if page == "standings" else "POST"
    for client in (ta, student, server.client()):
        assert client.send(method, address(page, "key.toml")).status == client.get("/staff/editor").status == 403
    assert "Editor" not in ta.get("/staff").words


def test_a_quizs_overview_leads_to_its_questions(instructor):
    assert f'href="{address("quiz", "key.toml")}"' in instructor.get("/staff/quiz/key").text


def test_an_edit_changes_one_line_and_keeps_the_files_line_ends_and_permissions(instructor, draft):
    draft.write_bytes(SUM.replace("\n", "\r\n").encode("utf-8-sig"))
    draft.chmod(0o600)
    assert send(instructor, draft.name, 1, {"set.answer": "5"}).status == 200
    assert draft.read_bytes() == SUM.replace('"6"', '"5"').replace("\n", "\r\n").encode()
    assert draft.stat().st_mode & 0o777 == 0o600


def test_it_refuses_to_save_over_a_newer_version(instructor, draft):
    shown = controls_of(instructor.get(address("quiz", draft.name, question=1)))
    draft.write_text(newer := SUM + "# by a colleague\n")
    for page in ("quiz", "example"):
        refusal = instructor.post(address(page, draft.name, question=1), shown | {"set.answer": "5"})
        assert refusal.status == 409 and "has been changed since this page was opened" in refusal.words
    assert draft.read_text() == newer


@pytest.mark.parametrize(
    "name", ["../outside.toml", "link.toml", "../absent.toml", "course.toml", "roster.csv", "a\0.toml"]
)
def test_it_opens_only_the_courses_quiz_files(server, instructor, name):
    for file in (name, str(server.root / name)):
        refusal = instructor.get(address("quiz", file, question=1))
        assert refusal.status == 400 and "2 + 3" not in refusal.text


@pytest.mark.parametrize(
    "path", ["../outside.png", "..%2Foutside.png", r"..\outside.png", "link.png", "{root}/../outside.png"]
)
@pytest.mark.parametrize(("question", "box"), [(0, "set.intro"), (1, "set.solution"), (2, "set.options.1.text")])
def test_a_picture_outside_the_course_is_neither_shown_nor_saved(server, instructor, draft, path, question, box):
    typed = {box: f"![it]({path.format(root=server.root)})"}
    assert "outside the course" in send(instructor, draft.name, question, typed, "example").json()["fault"]
    assert send(instructor, draft.name, question, typed).status == 400
    assert draft.read_text() == SUM


def test_a_picture_that_is_sent_is_kept_beside_the_quiz_and_shown(server, instructor, draft):
    Image.new("RGB", (4, 4)).save(content := BytesIO(), "PNG")
    markdown = instructor.post(
        address("picture", draft.name), files={"picture": ("../my run.py", content.getvalue())}
    ).text
    assert [path.name[:7] + path.suffix for path in (server.root / "pictures").iterdir()] == ["my-run-.png"]
    assert "data:image/png" in send(instructor, draft.name, 1, {"set.intro": markdown}, "example").json()["html"]
    assert instructor.post(address("picture", draft.name), files={"picture": ("a.png", b"print(1)")}).status == 400


def test_a_question_that_is_kept_in_the_bank_can_be_added_to_a_quiz(server, instructor, draft):
    for _ in range(2):
        assert "A copy is in your bank" in send(instructor, draft.name, 2, {"do": "bank"}).words
    bank = tomllib.loads((server.root / "bank.toml").read_text())["question"]
    assert [question["id"] for question in bank] == ["which_is_even", "which_is_even_2"]
    assert "From your bank Which is even?" in instructor.get(address("add", draft.name, search="even")).words
    added = instructor.post(address("add", draft.name), {"pick": "use bank.toml#which_is_even_2"})
    assert "file=bank.toml&amp;question=2" in added.text
    assert "Which is even?" in send(instructor, draft.name, 3, {}, "example").json()["html"]


def test_no_bank_leads_outside_the_course(server, instructor, draft):
    assert instructor.post(address("add", draft.name), {"pick": "use ../outside.toml#q1"}).status == 400
    (server.root / "shelf").mkdir()
    (server.root / "shelf/old.toml").write_text(SUM.replace("What is", "![it](../../outside.png)"))
    for used in ("../outside.toml#q1", "link.toml#q1", "shelf/old.toml#q1"):
        draft.write_text(f'title = "Used"\n[[question]]\nuse = "{used}"\n')
        assert "outside the course" in send(instructor, draft.name, 1, {}, "example").json()["fault"]


def test_it_takes_no_python(instructor, draft):
    python = {"set.kind": "code", "set.tests": "def test_it(): pass", "set.starter": "x", "set.install": "a-package"}
    for question in (0, 1):
        send(instructor, draft.name, question, python)
    assert instructor.post(address("add", draft.name), {"pick": "kind code"}).status == 400
    assert draft.read_text() == SUM
    draft.write_text(CODE)
    send(instructor, draft.name, 1, python | {"set.solution": "x = 1", "set.marks": "3"})
    assert draft.read_text() == CODE + "marks = 3\n"


def test_a_formula_is_not_run_and_a_text_stays_text(server, instructor, draft):
    formula = f"open('{server.root / 'made'}', 'w')"
    assert send(instructor, draft.name, 1, {"set.answer": formula}, "example").json()["place"] == "set.answer"
    assert not (server.root / "made").exists()
    typed = {"set.text": "</textarea><b>bold</b>"}
    assert "<b>bold" not in send(instructor, draft.name, 1, typed, "example").json()["html"]
    assert controls_of(send(instructor, draft.name, 1, typed))["set.text"].strip() == typed["set.text"]


def test_the_example_marks_an_answer_and_saves_nothing(instructor, draft):
    typed = {"set.answer": "5", "want": "verdicts"}
    verdicts = [
        send(instructor, draft.name, 1, typed | {"try.q1": text}, "example").json()["said"]["q1"][0] for text in "56"
    ]
    assert verdicts == ["right", "wrong"] and draft.read_text() == SUM


def test_options_that_everyone_has_are_said_to_be_copied_in_full(instructor, draft):
    said = send(instructor, draft.name, 2, {"set.shuffle": "true", "want": "spread"}, "example").json()["html"]
    assert "all the marks" in said and "50%" in said


def test_a_new_quiz_replaces_no_file_and_is_not_issued(server, instructor):
    course = (server.root / "course.toml").read_text()
    for title, name in (("Key", "key-2"), ("Course", "course-2"), ("../3", "quiz-3"), ("परीक्षा", "quiz")):
        instructor.post("/staff/editor", {"title": title, "weeks": "3"}, follow=False)
        made = tomllib.loads((server.root / f"{name}.toml").read_text())
        assert (made["name"], made["title"], made["question"][0]["kind"]) == (name, title, "assign")
    assert (server.root / "course.toml").read_text() == course


def test_it_says_whose_marks_an_edit_would_move_before_it_is_applied(server, instructor):
    hand_in(server, "key", "s001", {"q1": "5", "q2": "B"})
    hand_in(server, "key", "s002", {"q1": "7", "q2": "B"})
    assert "Edits not issued yet" in send(instructor, "key.toml", 1, {"set.answer": "5"}).words
    reviewed = review(instructor, "key.toml")
    assert "Marks will move for 1 student" in reviewed.words and "<td>s001</td><td>1</td><td>2</td>" in reviewed.text
    assert totals(server, "key") == {"s001": "1", "s002": "1"}
    assert "Marks have moved for 1 student" in confirm(instructor, "key.toml", reviewed).words
    assert totals(server, "key") == {"s001": "2", "s002": "1"}


def test_it_asks_what_an_edit_means_where_the_command_would(server, instructor):
    hand_in(server, "meaning", "s001", {"q1": "6"})
    send(instructor, "meaning.toml", 1, {"set.text": "What is 2 + 5?", "set.answer": "7"})
    asked = review(instructor, "meaning.toml")
    assert "What does your edit mean?" in asked.words and 'name="reviewed"' not in asked.text
    assert "Marks will move for 1" in review(instructor, "meaning.toml", {"meant.meaning/q1": "--regrade"}).words
    reviewed = review(instructor, "meaning.toml", {"meant.meaning/q1": "--replace"})
    assert "Nobody's marks will move" in reviewed.words
    assert "replaced by another question: q1" in confirm(instructor, "meaning.toml", reviewed).words.lower()
    assert totals(server, "meaning") == {"s001": "1"}


def test_work_stays_with_its_question_when_that_is_moved(server, instructor):
    hand_in(server, "order", "s001", {"q1": "6", "q2": "B"})
    send(instructor, "order.toml", 2, {"do": "move 2 1"})
    assert "Issued" in confirm(instructor, "order.toml", review(instructor, "order.toml")).words
    assert [question["id"] for question in tomllib.loads((server.root / "order.toml").read_text())["question"]] == [
        "q2",
        "q1",
    ]
    assert totals(server, "order") == {"s001": "2"}


def test_dates_go_into_the_course_file_only_as_they_were_reviewed(server, instructor):
    path, dates = server.root / "course.toml", {"set.opens": "2031-03-01T09:00", "set.due": "2031-03-04T17:00"}
    before = path.read_text()
    refused = review(instructor, "dates.toml", dates | {"set.closes": "2031-03-02T17:00"})
    assert refused.status == 400 and "Course.toml, [[quiz]] number 5" in refused.words
    assert controls_of(refused)["set.due"] == dates["set.due"]
    reviewed = review(instructor, "dates.toml", dates)
    later = controls_of(reviewed) | {"reviewed": reviewed.field("reviewed"), "set.due": "2031-03-05T17:00"}
    again = instructor.post(address("issue", "dates.toml"), later)
    assert "nothing was issued" in again.words and path.read_text() == before
    assert "due 2031-03-05 17:00 IST" in confirm(instructor, "dates.toml", again).words
    assert path.read_text() == before + "opens = 2031-03-01T09:00:00\ndue = 2031-03-05T17:00:00\n"
    assert path.read_text().startswith(COURSE) and not list(server.root.glob(".*"))
    assert confirm(instructor, "dates.toml", again).status == 409


def test_a_date_that_was_moved_on_the_overview_is_shown_and_stays(server, instructor):
    grade(server.folder / "moved", due="2031-03-04 17:00")
    assert controls_of(instructor.get(address("issue", "moved.toml")))["set.due"] == "2031-03-04T17:00"
    assert "No quiz's questions, dates or marks change" in review(instructor, "moved.toml").words
    assert "Change it back there" in review(instructor, "moved.toml", {"set.due": ""}).words


def test_a_question_that_needs_mending_is_saved_but_not_issued(server, instructor, draft):
    before = (server.root / "course.toml").read_text()
    send(instructor, draft.name, 1, {"set.answer": "2 +"})
    assert [bool(standing["fault"]) for standing in instructor.get(address("standings", draft.name)).json()] == [
        True,
        False,
    ]
    refused = review(instructor, draft.name)
    assert refused.status == 400 and "question q1" in refused.words and str(server.root) not in refused.text
    assert (server.root / "course.toml").read_text() == before
