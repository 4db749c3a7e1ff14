"""An instructor's own kind, starting from the manual's."""

import json
import re
import shlex

import pytest

from grader import InputError, check, generate, new_question, solve
from grader.issuing.quiz_file import read_quiz
from grader.issuing.variants import Recipient, draw_for_all, draw_questions
from tests.support import ROOT, Week, kmquiz, kmquiz_here

MANUAL = dict(re.findall(r"(?s)```(\w+)\n(.*?)```", (ROOT / "docs/reference/own-kinds.md").read_text("utf-8")))
FILES = {"python": "regression.py", "jinja": "regression.md.j2", "toml": "quiz.toml"}
# As a program written for the first release has it.
FIRST = """
from problems.answers import Number
from problems.drawing.contract import breaches
from problems.drawing.sieve import exact_points
from problems.kind import Ask, Given, Kind
from problems.maths.points import Points

class Data(Given, frozen=True):
    points: Points

KIND = Kind(
    name="regression", given=Data, work=lambda data: {"xy": data.points[0][1], "xx": data.points[0][0]},
    propose=lambda rng, settings: [Data(exact_points(rng.integers(1, 10, (3, 2))))],
    asks={"slope": Ask(type=lambda data: Number(), answer=lambda data, work: work["xy"] / work["xx"])},
)
"""


def write(folder, *changes):
    for language, name in FILES.items():
        text = MANUAL[language]
        for old, new in zip(changes[::2], changes[1::2]):
            text = text.replace(old, new)
        (folder / name.replace("regression", "lloyd" if '"lloyd"' in changes else "regression")).write_text(
            text, "utf-8"
        )


def issued_and_forgotten(folder):
    assert kmquiz("generate", "quiz.toml", "--count", 1, "--out", "week", cwd=folder).stderr == ""
    for path in [*folder.glob("*.py"), *folder.glob("*.j2"), folder / "quiz.toml"]:
        path.unlink()
    return Week(folder)


def graded(week, **answers):
    """In a process of its own, which has never seen the kind."""
    week.hand_in("s001.ipynb", week.notebook("s001", **answers))
    assert kmquiz("grade", week.folder, week.inbox).returncode == 0
    return json.loads((week.folder / "results/results.json").read_bytes())["students"]["s001"]["parts"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('catches=["upside-down"]', 'catches=["upsidedown"]', 'Did you mean "upside-down"'),
        ('follows={"slope"', 'follows={"slop"', 'Did you mean "slope"'),
        ("macro hint", "macro hunt", "needs the macro hint"),
        ("{{ w.xy }}", "{{ w.xz }}", "regression.md.j2: UndefinedError.*xz"),
        ("x * x for", "x * z for", "regression.py, line 18: NameError"),
        ("largest = 12", "given.points = [[0, 1]]", "not made of exact numbers"),
        ("largest = 12", "largest = 2", "largest: must be at least 5"),
        ("largest = 12", "n = 4", '"n" does not apply to the kind regression, which takes: difficulty, largest'),
        ("settings.largest + 1", "10", "largest = 12 makes no difference"),
    ],
)
def test_a_slip_is_named(tmp_path, old, new, message):
    write(tmp_path, old, new)
    with pytest.raises(InputError, match=message):
        generate(tmp_path / "quiz.toml", tmp_path / "week", count=1)


@pytest.mark.parametrize("name", ['"regression"', '"lloyd"'])
def test_it_is_graded_and_followed_through_from_the_key_alone(tmp_path, name):
    write(tmp_path, '"regression"', name)
    week = issued_and_forgotten(tmp_path)
    slip = week.parts("s001")["q1a"]["mistakes"][0][1]
    parts = graded(week, q1a=slip, q1b=f"10*{slip}")
    assert (parts["q1a"]["mistake"], parts["q1b"]["verdict"]) == ("upside-down", "right")
    page = (week.folder / "results/feedback/s001.html").read_text("utf-8")
    assert "goes below the line" in page and "Slope." in page


def test_a_kind_of_the_first_release_still_works(tmp_path):
    write(tmp_path, "(g, w, ask) %}Set", "(g, w) %}Set", 'ask = ["slope", "prediction"]\nlargest = 12', "")
    (tmp_path / "regression.py").write_text(FIRST)
    assert graded(issued_and_forgotten(tmp_path))["q1"]["verdict"] == "right"


@pytest.mark.parametrize("mode", ["graded", "practice"])
def test_an_own_answer_type(tmp_path, mode):
    own_type = "from problems.answers import AnswerType, one_number\n" + MANUAL["py"] + "\n\ndef sums"
    write(tmp_path, "def sums", own_type, "Number()", "Angle()", 'seed = "any"', f'seed = "any"\nmode = "{mode}"')
    week = issued_and_forgotten(tmp_path)
    texts = week.texts("s001")
    parts = graded(week, q1a=f"{texts['q1a']} + 720", q1b=f"{texts['q1b']} + 180")
    assert [part["verdict"] for part in parts.values()] == ["right", "wrong"]
    seen = check(week.inbox / "s001.ipynb")
    assert (
        seen.found == 2
        and seen.passage()
        and all(part.get("marks") is None for part in seen.as_json()["parts"].values())
    )


def test_solve_practice_and_kinds_find_it_in_the_working_folder(tmp_path, monkeypatch):
    write(tmp_path)
    monkeypatch.chdir(tmp_path)
    assert dict(solve("regression", points=[(1, 2), (2, 3)])) == {"slope": "8/5", "prediction": "16"}
    assert "Predict" in repr(new_question("regression", "prediction", largest=20))
    for line in MANUAL["sh"].splitlines()[1:]:
        assert "least squares" in kmquiz_here(*shlex.split(line)[1:], cwd=tmp_path).stdout


def test_a_script_that_only_has_a_kinds_name_is_not_run(tmp_path, monkeypatch):
    (tmp_path / "centroid.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    assert solve("centroid", points=[1, 3], labels=[1, 1])["centroids"] == [["2"]]


def test_a_kind_that_seeds_pythons_own_generator_gives_a_student_the_same_data_in_any_class(tmp_path):
    write(
        tmp_path,
        *("    while True:", "    import random\n    random.seed(int(rng.integers(10**9)))\n    while True:"),
        *(
            "rng.integers(1, settings.largest + 1, (settings.level(3, 4, 6), 2))",
            "[random.choices([1, 2, settings.largest], k=2) for _ in range(4)]",
        ),
    )
    quiz, students = read_quiz(tmp_path / "quiz.toml"), ["s001", "s002", "s003", "s004"]
    together = draw_for_all(quiz, list(map(Recipient, students)), {})
    for student, wordings in zip(students, together):
        assert draw_questions(quiz, student)["q1"].question.given == wordings["q1"].question.given
