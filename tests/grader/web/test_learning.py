"""A student's term in the browser: the home page, practice that remembers, and what the staff see of it."""

import re
import sqlite3
from contextlib import closing
from html import unescape
from urllib.parse import parse_qsl, urlsplit

import msgspec
import pytest

from grader import generate, grade
from grader.operations.live import LiveQuiz
from grader.store.facts import Decision
from grader.store.key import parts_of, questions_of
from grader.web.exercises import PracticeQuestion
from tests.serving import Server
from tests.support import rows_of

COURSE = """name = "ml"
title = "A sample course"
seed = "seed of the tests"
timezone = "UTC"
roster = "roster.csv"
[[staff]]
name = "Sample Instructor"
role = "instructor"
[[staff]]
name = "Sample TA"
role = "ta"
sections = ["B"]
[[quiz]]
file = "past.toml"
group = "weekly"
[[quiz]]
file = "current.toml"
due = 2099-01-01T00:00:00
[[quiz]]
file = "exam.toml"
opens = 2099-02-01T00:00:00
"""
QUIZZES = {
    "past": [
        'kind = "pca"\nask = "variance"',
        'kind = "formula"\nweek = 1\npractice = true\ntext = "Double {{ a }}."\n'
        'vary = { a = "100..999" }\nanswer = "2*a"',
        'kind = "choice"\ntext = "Which is even?"\noptions = ["one", "two"]\nright = 2',
    ],
    "current": ['kind = "split"', 'kind = "concept"\nweek = 7'],
    "exam": ['kind = "ridge"'],
}
MISTAKE = "divided-by-n-minus-one"


def issue_course(root):
    """Return a course in which everyone but s005 has handed in the past quiz, with one mistake, and it is released."""
    (root / "course.toml").write_text(COURSE)
    (root / "roster.csv").write_text("id,section\ns001,A\ns002,A\ns003,B\ns004,B\ns005,B\n")
    for name, questions in QUIZZES.items():
        head = f'name = "{name}"\ntitle = "The {name} quiz"\n'
        (root / f"{name}.toml").write_text(head + "".join(f"[[question]]\n{text}\n" for text in questions))
    generate(root / "course.toml", root / "ml")
    live = LiveQuiz(root / "ml/past")
    for student in ("s001", "s002", "s003", "s004"):
        parts = parts_of(live.questions(student))
        live.hand_in(student, {name: part.text for name, part in parts.items()} | {"q1": mistaken(parts["q1"])})
    grade(root / "ml/past", withhold=False, feedback=False)
    return root / "ml"


def mistaken(part):
    return part.asked.show(part.asked.load(dict(part.mistakes)[MISTAKE]))


@pytest.fixture(scope="module")
def term(tmp_path_factory):
    folder = issue_course(tmp_path_factory.mktemp("term"))
    with Server(folder) as server:
        server.folder = folder
        yield server
        assert server.log == ""


def sql(term, statement, *values):
    with closing(sqlite3.connect(term.folder / "records.sqlite", 30)) as connection, connection:
        return connection.execute(statement, values).fetchall()


def query_of(page):
    return dict(parse_qsl(urlsplit(page.path).query))


def question_on(term, page):
    """Return the question that the course has kept for this page."""
    ((body,),) = sql(term, "SELECT body FROM practice_questions WHERE number = ?", int(query_of(page)["number"]))
    return questions_of(msgspec.json.decode(body, type=PracticeQuestion).question)["answer"]


def answer_rightly(term, student, page):
    texts = {name: part.text for name, part in question_on(term, page).parts.items()}
    return student.post(page.path, texts | {"do": "check"})


def link(page, words):
    return unescape(re.search(rf'href="([^"]*)"[^>]*>{words}<', page.text)[1])


def let_a_day_pass(term, student):
    earlier = "CAST(json_set(CAST(body AS TEXT), '$.day', date(day, '-1 day')) AS BLOB)"
    sql(term, f"UPDATE practice_answers SET day = date(day, '-1 day'), body = {earlier} WHERE student = ?", student)


def test_the_home_page_has_what_is_due_what_is_new_the_total_and_what_to_practise(term):
    student = term.student(term.folder, "s001")
    home = student.get("/")
    for words in (
        "To do The current quiz",
        "New marks",
        "66.7%",
        "2 of 3",
        "divided by n minus one",
        "Opens Sun 1 Feb",
    ):
        assert words.replace(" ", "") in home.words.replace(" ", "")
    marks = student.get(link(home, "The past quiz"))
    assert "New for you" not in student.get("/").words

    student.post(marks.path, {"part": "q1", "reason": "I used n − 1."})
    live = LiveQuiz(term.folder / "past")
    live.decide(
        "Sample TA",
        (Decision("s001", "q1", "0", "The question says $n$ <b>$\\text{<i>}$."), live.view("s001").tokens["q1"]),
    )
    assert "New reply" in student.get("/").words
    top = student.get(marks.path).text.partition('class="card sheet"')[0]
    assert all(words in top for words in ("New reply", "I used n − 1.", "says <math", "&lt;b&gt;", "It has 0 of 1"))
    assert "box right" not in top and "<i>" not in top and "New reply" not in student.get("/").words

    assert "0%" in term.student(term.folder, "s005").get("/").words


def test_a_mistake_from_a_quiz_comes_back_until_it_is_mastered_and_then_no_more(term):
    student = term.student(term.folder, "s002")
    page = student.get(link(student.get("/quiz/past/s002/marks"), "Practise this"))
    assert "staff can see it" in page.words
    returns = []
    for day in range(8):
        if day:
            page = student.get("/practice/next?week=1&only=pca")
        if not day or "again" in query_of(page):
            returns.append(day)
            assert MISTAKE in dict(question_on(term, page).parts["q1"].mistakes)
        assert ("You have mastered" in answer_rightly(term, student, page).words) == (day >= 4)
        let_a_day_pass(term, "s002")
    assert returns == [0, 1, 4]
    assert "Mastered" in term.student(term.folder, "s002").get("/practice").words  # on another device too


def test_help_is_remembered_after_back_and_only_the_first_answer_counts(term):
    student = term.student(term.folder, "s003")
    page = student.get("/practice/next?week=4&only=beta")
    assert student.get("/practice/next?week=4&only=beta").path == page.path
    student.post(page.path, {"do": "hint"})
    answer_rightly(term, student, page)
    student.post(page.path, {"answer": "-5", "do": "check"})
    ((body,),) = sql(term, "SELECT body FROM practice_answers WHERE student = 's003' AND quiz = ''")
    assert b'"helped"' in body


def test_a_question_that_has_been_begun_is_never_drawn_again(term):
    student = term.student(term.folder, "s003")
    page = student.get("/practice/next?week=4&only=mle")
    as_after_an_upgrade = page.path.replace("kind=mle", "kind=em")
    assert student.get(as_after_an_upgrade).words == page.words


def test_revision_draws_on_the_weakest_skills(term):
    student = term.student(term.folder, "s005")
    for kind in ("svm", "svm-dual", "svm-soft"):
        student.post(student.get(f"/practice/next?from=10&to=11&kind={kind}").path, {"do": "solution"})
    drawn = {query_of(student.get("/practice/next?from=9&to=12&skip=1"))["kind"] for _ in range(6)}
    assert drawn <= {"svm", "svm-dual", "svm-soft"}


def test_a_mistake_that_can_no_longer_be_made_does_not_come_back_for_ever(term):
    student = term.student(term.folder, "s004")
    student.post(student.get("/practice/next?week=12&only=network-size").path, {"do": "solution"})
    withdrawn = "CAST(json_set(CAST(body AS TEXT), '$.made', json_array('withdrawn')) AS BLOB)"
    sql(term, f"UPDATE practice_answers SET body = {withdrawn} WHERE student = 's004' AND quiz = ''")
    answer_rightly(term, student, student.get("/practice/next?week=12&only=cross-entropy"))
    page = student.get("/practice/next?week=12&only=network-size")
    answer_rightly(term, student, page)
    assert "again" in query_of(page) and "again" not in query_of(student.get("/practice/next?week=12"))


def test_a_wrong_step_is_a_skill_of_its_methods_week(term):
    assert query_of(term.client().get("/practice/next?week=9&only=wrong-step"))["week"] == "9"


def test_a_closed_quiz_is_tried_again_with_new_numbers_for_no_marks(term):
    student, live = term.student(term.folder, "s004"), LiveQuiz(term.folder / "past")
    page = student.get(link(student.get("/quiz/past/s004/marks"), "Try this quiz again"))
    assert question_on(term, page).given != live.questions("s004")["q1"].given
    for onward in ("Next question", "Next question", "Finish"):
        checked = answer_rightly(term, student, page)
        assert "✓ Right" in checked.words
        page = student.get(link(checked, onward))
    assert (page.path, live.view("s004").result.total) == ("/practice", "2")
    assert "Double" in student.get(link(page, "The past quiz: Q2")).words


def test_a_quiz_that_is_not_over_gives_nothing_away(term):
    student, guest = term.student(term.folder, "s004"), term.client()
    for who, quiz in ((student, "current"), (student, "exam"), (guest, "past")):
        assert who.get(f"/practice/next?retry={quiz}").status == 403
        assert who.get(f"/practice/question?source={quiz}:q1&number=1&steps=99").status == 403
        assert who.get(f"/practice/next?kind={quiz}:q2").status == 403
    assert "source" not in query_of(student.get("/practice/next?week=7&kind=split&like=current:q1"))
    assert student.get("/practice/question?kind=concept&week=7&number=1").status == 403
    assert student.get("/solve?kind=split&leaves=1+2&do=solve").status == 403
    assert student.get("/solve?kind=pca&example=1").status == 200


def test_an_absent_student_who_sees_a_shared_key_in_practice_has_seen_it(term):
    assert "Which is even?" in term.student(term.folder, "s005").get("/practice/next?retry=past&after=q2").words
    with LiveQuiz(term.folder / "past").reading() as cases:
        assert cases.variants.current("s005").data["q3"] in cases.state.revealed_to["s005"]


def test_staff_see_the_commonest_mistakes_of_their_sections(term):
    student = term.student(term.folder, "s005")
    page = student.get("/practice/next?week=1&kind=pca&ask=variance")
    student.post(page.path, {"answer": mistaken(question_on(term, page).parts["answer"]), "do": "check"})
    instructor, ta = (term.client().open(row["link"]) for row in rows_of(term.folder / "staff-links.csv"))

    def first_row(client):
        row = re.search(r"(?s)<td.*?</tr>", client.get("/staff/difficulties").text)[0]
        return "Divided by n minus one" in row, re.findall(r"\d of \d", row)

    assert first_row(instructor) == (True, ["5 of 5", "2 of 2", "3 of 3"])
    assert first_row(ta) == (True, ["3 of 3", "3 of 3"])
    assert "Nobody handed in" in instructor.get("/staff/difficulties?back=3").words
    assert student.get("/staff/difficulties").status == 403
