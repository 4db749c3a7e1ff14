import re
from html import unescape
from urllib.parse import parse_qsl, urlsplit

import msgspec

from grader import generate, grade
from grader.kinds import find_kind
from grader.store.key import questions_of
from grader.student.coaching import fresh_from
from grader.web import data_forms
from problems.topics import kinds_of
from tests.serving import Server
from tests.support import quiz


def query_of(page):
    return dict(parse_qsl(urlsplit(page.path).query))


def question_at(page):
    query = query_of(page)
    found, settings = find_kind(query["kind"]), {"difficulty": query["difficulty"]}
    return fresh_from(found, query["ask"], query["number"], settings)[1].question


def test_practice_alone_names_mistakes_and_brings_them_back(tmp_path):
    (tmp_path / "centroid.py").write_text("raise SystemExit")  # nothing in the working folder is run
    (tmp_path / "centroid.md.j2").write_text("")
    with Server(cwd=tmp_path) as server:
        student = server.client()
        assert (student.get("/").path, student.get("/staff").status) == ("/practice", 403)
        page = student.get("/practice/question?week=3&kind=centroid&ask=centroids&difficulty=medium&number=1")
        part = question_at(page).parts["answer"]
        name, wrong = part.mistakes[0]
        assert "Worked solution" not in page.words
        said = student.post(page.path, {"answer": part.asked.typed(part.asked.load(wrong)), "do": "check"}).words
        assert "Not right" in said
        assert name.replace("-", " ") in said.lower()
        helps = {"hint": "Hint", "step": "Means.", "solution": "Answer:"}
        assert all(words in student.post(page.path, {"do": do}).words for do, words in helps.items())

        student.post(student.get("/practice/next?week=1&only=pca-storage").path, {"do": "solution"})
        again = student.get("/practice/next?week=3")
        assert [query_of(again)[each] for each in ("kind", "ask", "again")] == ["centroid", "centroids", "1"]
        assert name in dict(question_at(again).parts["answer"].mistakes)
        right = {"answer": question_at(again).parts["answer"].text, "do": "check"}
        assert "✓ Right" in student.post(again.path, right).words
        assert "Centroids" not in student.get("/practice").words.partition("Revise")[0]

        working = student.post("/solve?kind=centroid", {"points": "(1, 2) (3, 5)", "labels": "1 1"})
        assert "<mfrac><mn>7</mn><mn>2</mn></mfrac>" in working.text
        assert (
            "there are 2 points"
            in student.post("/solve?kind=centroid", {"points": "(1, 2) (3, 5)", "labels": "1"}).words
        )
        bad = ["week=13", "week=x", "kind=none", "only=none", "difficulty=odd", "kind=assign&ask=none"]
        assert {student.get(f"/practice/next?{each}").status for each in bad} <= {400, 403}
        assert server.log == ""


def test_each_kinds_example_can_be_solved_as_it_stands():
    for kind in kinds_of("1-12"):
        texts = {box.name: box.example for box in data_forms.form_for(kind).boxes if box.example}
        worked = data_forms.worked(kind, texts)
        assert (kind, worked.faults) == (kind, {}) and "Answers." in worked.working
        assert not set("[{") & set("".join(texts.values()))


def test_an_open_quiz_closes_its_week_its_data_and_its_statements(course, tmp_path):
    page = course.client().get("/practice/next?week=3&only=centroid&difficulty=easy")
    given = ", ".join(f"{name} = {msgspec.json.encode(v).decode()}" for name, v in question_at(page).given.items())
    text = quiz(f'kind = "centroid"; given = {{{given}}}', 'kind = "concept"; week = 1')
    (tmp_path / "quiz.toml").write_text(text)
    generate(tmp_path / "quiz.toml", tmp_path / "week", count=2)
    closed = [page.path, "/solve?kind=centroid", "/solve?kind=lloyd", "/practice/question?week=1&kind=concept"]
    with Server(tmp_path / "week") as server:
        student = server.client()
        assert [student.post(path, {"do": "solution"}).status for path in closed] == [403] * 4
        points = question_at(page).given["points"]
        assert "in a graded quiz" in student.post("/solve?kind=pca", {"points": str(points[::-1])}).words
        assert "Answers." in student.post("/solve?kind=pca", {"points": str(points[1:])}).words
        assert student.post("/solve?kind=concept").status == 400
        offered = [unescape(each) for each in re.findall(r'href="([^"]*only=concept)"', student.get("/practice").text)]
        assert "/practice/next?week=1&only=concept" not in offered
        assert student.get(offered[0]).status == student.get("/practice/next?week=3&only=centroid").status == 200
        grade(tmp_path / "week", due="2020-01-01")
        assert [student.get(path).status for path in closed] == [200] * 4


def test_once_a_quiz_has_closed_even_an_absent_students_data_are_solved(tmp_path):
    kinds = ["centroid", "mle", "beta"]  # points, a list of numbers, and single numbers
    (tmp_path / "quiz.toml").write_text(quiz(*(f'kind = "{kind}"' for kind in kinds)))
    record = generate(tmp_path / "quiz.toml", tmp_path / "week", count=1).key.students["s001"]
    grade(tmp_path / "week", due="2020-01-01")
    with Server(tmp_path / "week") as server:
        student = server.student(tmp_path / "week")

        def solved():
            for each in questions_of(record.questions).values():
                typed = {name: str(value).replace("'", "") for name, value in each.given.items() if value is not None}
                yield student.post(f"/solve?kind={each.kind}", typed).words

        assert ["Answers." in words for words in solved()] == [True] * 3
