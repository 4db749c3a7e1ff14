import json

import pytest

from grader import InputError, check, new_question
from grader.student.coaching import fresh
from grader.student.practising import practise
from tests.support import QUIZ, kmquiz_here, quiz


def test_a_graded_check_is_the_same_for_right_and_wrong(issue):
    given = "given = { points = [0, 4, 6], centroids = [0, 6], labels = [1, 1, 1] }"
    week = issue(quiz(f'kind = "assign"; ask = "moved"; {given}'), count=1)
    shown = {}
    for typed in ("{2, 3}", "{1, 2}", "{1}"):
        output = kmquiz_here("check", week.hand_in("a.ipynb", week.notebook("s001", q1=typed))).stdout
        assert typed in output
        shown[typed] = output.replace(typed, "")
    assert len(set(shown.values())) == 1


def test_check_says_what_will_not_be_marked(week):
    path = week.hand_in("a.ipynb", week.notebook("s001", q1="[1, 2]", q2a="...", q3="a line"))
    report = json.loads(kmquiz_here("check", path, "--json").stdout)
    assert [part["state"] for part in report["parts"].values()] == [
        "wrong-shape",
        "blank",
        "read",
        "unreadable",
        "read",
    ]
    assert report["found"] == 2 and "verdict" not in json.dumps(report)


def test_a_practice_check_agrees_with_grade(issue):
    week = issue('mode = "practice"\n' + QUIZ)
    tie = dict(week.parts("s001")["q1"]["mistakes"])["tie-to-smallest"]
    checked = check(week.hand_in("s001.ipynb", week.notebook("s001", q1=str(tie), q3="?", q4="...")))
    fields = ("verdict", "marks", "read_as", "mistake")
    for name, part in week.grade().students["s001"].parts.items():
        assert [checked.as_json()["parts"][name][field] for field in fields] == [getattr(part, f) for f in fields]
    assert "Likely mistake: tie to smallest" in checked._repr_markdown_()
    assert week.blank("s001").count(b"<details>") == 4


def test_a_notebook_that_cannot_be_checked(week):
    with pytest.raises(InputError, match="set-up cell has been changed"):
        check(week.hand_in("a.ipynb", week.blank("s001").replace(b"kmquiz1:e", b"kmquiz1:")))


def test_a_fresh_question_helps_a_step_at_a_time():
    question, answer = (
        new_question("centroid", "objective", seed=1),
        fresh("centroid", "objective", 1)[0].parts["answer"],
    )
    assert "✓ Right" in repr(question.check(answer.text)) and "Not right" in repr(question.check(-1))
    assert [repr(question.step()).split(".")[0] for _ in range(3)] == ["Means", "Objective", "That was the last step"]
    assert "data:image/png" in question._repr_markdown_()


def test_practice_costs_no_try_for_the_unreadable_and_returns_to_what_went_wrong():
    typed = iter(["what?", "(1, 2", "hint", "solution", "skip", "skip"])
    said = []

    def ask(prompt):
        if (text := next(typed, None)) is None:
            raise KeyboardInterrupt
        return text

    session = practise(["assign", "centroid", "bisector", "lloyd"], ask, said.append, seed="1")
    kinds = [line.split()[3] for line in said if line.startswith("\n── Question")]
    assert kinds[0] == kinds[2] != kinds[1] and session.asked.total() == 1
    assert sum("not a try" in line for line in said) == 2 and "0 of 1 right" in said[-1]


def test_practice_takes_a_right_answer_and_ends_at_ctrl_d():
    first = kmquiz_here("practice", "concept", "--seed", "2", stdin="solution\n")
    answer = next(line for line in first.stdout.splitlines() if line.startswith("Answer:")).removeprefix("Answer: ")
    done = kmquiz_here("practice", "concept", "--seed", "2", stdin=f"{answer}\n")
    assert (done.returncode, done.stderr) == (0, "") and "1 of 1 right" in done.stdout


@pytest.mark.parametrize(
    ("kind", "typed"),
    [("assign", [1] * 8), ("centroid", "(1e200, 2), None, (3, 4)"), ("bisector", "x = 1e-200y"), ("voronoi", "x < 1")],
)
def test_a_wrong_practice_answer_is_drawn(kind, typed):
    assert "data:image/png" in new_question(kind, seed=1).check(typed)._repr_markdown_()


def test_the_terminal_sets_no_question_that_is_read_from_a_figure():
    said = []
    practise(["svm"], lambda _: "skip", said.append, questions=40, seed="1")
    assert "support vectors" in "".join(said) and "figure" not in "".join(said)
