"""Own questions with matrices, expressions, words, tolerances, accepted answers, and rubrics that deduct."""

import json
import re
from fractions import Fraction

import numpy as np
import pytest

from grader import InputError, export
from grader.issuing.quiz_file import read_quiz
from problems.questions.question import share_of
from templates.figures.scene import Plane
from templates.media.terminal import terminal
from tests.grader.issuing.test_own_questions import CHOICE, verdict, wordings
from tests.support import ROOT, quiz

EXAMPLES = re.findall(
    r"(?s)```toml\n(\[\[question\]\].*?)```", (ROOT / "docs/reference/own-questions.md").read_text("utf-8")
)
MANUAL = 'name = "own"\nseed = "any"\n' + "\n".join(text for text in EXAMPLES if "use =" not in text)
AB = 'kind = "formula"; vary = { a = "1..9", b = "1..9" }; '
SHOWN = AB + 'text = "{{ a }}, {{ b }}"; '


def only(tmp_path, question):
    return wordings(tmp_path, quiz(question))[0]["q1"]


def test_the_manuals_questions_in_a_notebook_and_in_every_export(issue):
    week = issue(MANUAL.replace('kind = "written"', 'kind = "written"\nid = "essay"'), count=2)
    given = {name: question["given"] for name, question in week.key["students"]["s001"]["questions"].items()}
    points, y = (np.array(json.loads(given["q1"][name])) for name in "Xy")
    weights = np.linalg.solve(points.T @ points + int(given["q1"]["lam"]) * np.eye(2), points.T @ y)
    a, b, total = int(given["q2"]["a"]), int(given["q2"]["b"]), sum(json.loads(given["q3"]["x"]))
    typed = {
        "q1": str(weights.round(3).tolist()),
        "q2": f"{2 * a * a}*w - {2 * a * b}",
        "q3": f'"4 ln λ - {total}λ"',
        "q4": "Lasso",
    }
    week.hand_in("s001.ipynb", week.notebook("s001", **typed))
    week.hand_in("s002.ipynb", week.notebook("s002", q1="[9, 9]", q2="w", q3='"ln(t)"', q4='"LARS"'))
    right, wrong = ([result.parts[name].verdict for name in typed] for result in week.grade().students.values())
    assert (right, wrong) == (["right"] * 4, ["wrong", "wrong", "unreadable", "unreadable"])
    assert "correct to 3 places" in week.blank("s001").decode()
    for platform in ("moodle", "canvas", "print"):
        assert export(week.folder, platform, week.root / f"{platform}.out")


def test_a_graded_notebook_tells_nothing_of_the_key(tmp_path):
    word = 'kind = "formula"; type = "word"; text = "?"; answer = ["lasso", "L1"]; wrong = ["ridge"]'
    assert not re.search("lasso|L1|ridge", repr(only(tmp_path, word).question.without_answers()))


def test_random_arrays_keep_their_promises(tmp_path):
    vary = (
        'vary.S = { shape = [3, 3], values = "0..9", symmetric = true }; '
        "vary.X = { shape = [4, 2], values = [0, 1], distinct = true }; "
        'vary.v = { shape = 3, values = "1..3", distinct = true }'
    )
    text = quiz(f'kind = "formula"; text = "{{{{ S }}}} {{{{ X }}}} {{{{ v }}}}"; {vary}; answer = "S @ v"')
    for own in wordings(tmp_path, text, 8):
        square, points, v = (np.array(json.loads(own["q1"].question.given[name])) for name in "SXv")
        assert (square == square.T).all() and len(np.unique(points, axis=0)) == 4 and sorted(v) == [1, 2, 3]


def test_a_matrix_as_a_table_and_a_plot(tmp_path):
    data = 'kind = "formula"; let = { X = "[[1, 2], [3, 0.5]]", y = "[1, -1]" }; answer = 1; '
    wording = only(
        tmp_path, data + """text = 'See {{ X | table(names=["age", "pay"], y=y) }} {{ X | plot(y) }} Well?'"""
    )
    _, table, plot = wording.situation()
    assert (table.head, table.rows[1]) == (["point", "age", "pay", "$y$"], ["$x_{2}$", "$3$", "$0.5$", "$-1$"])
    assert isinstance(plot, Plane) and [spot.at for spot in plot.spots] == [(1, 2), (3, 0.5)]
    assert wording.prompt("q1") == ["Well?"]


def test_lambda_is_a_name_and_a_text_can_transpose(tmp_path):
    values = 'kind = "formula"; vary = { lambda = [2], X = [[[1, 2]]] }; '
    wording = only(tmp_path, values + 'text = "{{ lambda }} {{ X.T }}"; answer = "sum(X)/lambda"')
    assert terminal(wording.prompt("q1")).split() == terminal([r"2 $\begin{bmatrix} 1 \\ 2 \end{bmatrix}$"]).split()
    assert verdict(wording, "1.5") == "right"


def test_a_closed_form_that_nobody_could_read_is_shown_as_a_decimal(tmp_path):
    kernel = "[[exp(-(a - b)^2) for a in range(3)] for b in range(3)]"
    wording = only(tmp_path, f'kind = "formula"; text = "?"; answer = "det({kernel} + eye(3)) / sum(inv({kernel}))"')
    assert re.fullmatch(r"\$[0-9.]+\$", wording.answer("q1")[0])


def test_round_in_a_text_rounds_as_people_do(tmp_path):
    text = "{{ a | round(2) }} {{ b | round(2) }} {{ 2.675 | round(2) }} {{ -0.125 | round(2) }}"
    wording = only(tmp_path, f'kind = "formula"; let = {{ a = "2.675", b = "-0.001" }}; text = "{text}"; answer = 1')
    assert wording.prompt("q1") == ["2.68 0 2.68 -0.13"]


@pytest.mark.parametrize(
    ("settings", "sentence", "right", "wrong"),
    [
        ("decimals = 1", "correct to 1 place.", "33.3", "33.4"),
        ("decimals = 4", "correct to 4 places.", "33.3333", "33.33"),
        ("tolerance = 0.5", "within 0.5 of", "33", "32.8"),
        ('tolerance = "2%"', "within 2% of", "34", "34.1"),
        ('accept = ["100/4"]', "correct to 2 places.", "25", "50"),
    ],
)
def test_how_near_an_answer_must_be(tmp_path, settings, sentence, right, wrong):
    wording = only(tmp_path, f'kind = "formula"; text = "?"; answer = "100/3"; {settings}')
    assert sentence in wording.rounding("q1")[0]
    assert [verdict(wording, typed) for typed in ("100/3", right, wrong)] == ["right", "right", "wrong"]


def test_each_part_and_each_ask_can_have_its_own_places(tmp_path):
    parts = 'part = [{ text = "?", answer = "a/b" }, { text = "?", answer = "b/a", tolerance = "1%" }]'
    built_in = 'kind = "centroid"; ask = ["centroids", "objective"]; decimals = [1, 3]'
    [own] = wordings(tmp_path, quiz(SHOWN + f"decimals = 4; {parts}", built_in))
    assert re.search("In Q1a, .* 4 places. In Q1b, .* within 1%", own["q1"].rounding()[0])
    assert [part.decimals for part in own["q2"].question.parts.values()] == [1, 3]


def test_two_rounded_parts_are_followed_through_together(issue):
    parts = '{ name = "u", text = "?", answer = "1/3" }, { name = "v", text = "?", answer = "2/7" }'
    week = issue(quiz(f'kind = "formula"; text = "?"; part = [{parts}, {{ text = "?", answer = "100*(u + v)" }}]'), 1)
    week.hand_in("s001.ipynb", week.notebook("s001", q1a="0.33", q1b="0.29", q1c="62"))
    assert week.grade().students["s001"].total == "3"


def test_an_accepted_option(tmp_path):
    options = 'options = ["p", "q", "r", "s"]; shuffle = false; '
    one, several = (
        only(tmp_path, CHOICE + options + key) for key in ('right = 1; accept = "r"', "right = [1]; accept = [3]")
    )
    assert [verdict(one, letter) for letter in "ABC"] == ["right", "wrong", "right"]
    assert [verdict(several, typed) for typed in ("1", "1, 3", "3", "1, 2")] == ["right", "right", "wrong", "wrong"]
    assert "Option C also earns the marks" in terminal(one.solution())


def test_an_accepted_option_in_exports(issue):
    week = issue(quiz(CHOICE + 'options = ["p", "q", "r"]; shuffle = false; right = 1; accept = [3]'), 1)
    export(week.folder, "moodle", week.root / "bank.xml")
    assert "MULTICHOICE:=A~B~=C" in (week.root / "bank.xml").read_text("utf-8")
    with pytest.raises(InputError, match="only one option can be right"):
        export(week.folder, "canvas", week.root / "bank.zip")


def test_a_choice_with_values(tmp_path):
    values = 'kind = "choice"; text = "{{ a }} or {{ b }}?"; vary = { a = "1..3", b = "1..3" }; '
    text = quiz(
        values + 'options = ["{{ a }}", "{{ b }}"]; right = "1 if a > b else 2"',
        values + 'options = ["{{ a * b }}", "{{ a + b }}"]; right = "a + b"',
    )
    for own in wordings(tmp_path, text, 15):
        for name, right in (("q1", max), ("q2", sum)):
            prompt = terminal(own[name].prompt(name))
            shown = dict(re.findall(r"([AB])\. (\d)", prompt))
            numbers = map(int, re.match(r"(\d) or (\d)", prompt).groups())
            assert shown["A"] != shown["B"] and int(shown[own[name].question.parts[name].answer]) == right(numbers)


def test_a_word_that_depends_on_the_values(tmp_path):
    text = quiz(SHOWN + """type = "word"; answer = "'yes' if a > b else 'no'"; wrong = ["yes", "no"]""")
    for own in wordings(tmp_path, text, 8):
        a, b = map(int, own["q1"].question.given.values())
        assert [verdict(own["q1"], word) for word in ("Yes", "no")] == ["right", "wrong"][:: 1 if a > b else -1]


@pytest.mark.parametrize(
    ("key", "same", "others"),
    [
        ("n-1", ["N - 1", "n−1"], ["n1", "n_1"]),
        ("2^n", ["2ⁿ", "$2^{n}$"], ["2n"]),
        ("w*", ["'w*'", "**w***"], ["w"]),
        ("k-means", ["kmeans", "K means", "k - means.", "*k–means*"], ["means"]),
    ],
)
def test_a_word_keeps_its_signs(tmp_path, key, same, others):
    wording = only(tmp_path, f'kind = "formula"; type = "word"; text = "?"; answer = "{key}"')
    assert {verdict(wording, typed) for typed in same} == {"right"}
    assert {verdict(wording, typed) for typed in others} == {"unreadable"}


def test_words_that_differ_by_a_sign_are_different_options(issue):
    words = 'answer = "O(2^n)"; wrong = ["O(2n)", "50% a_b & #c ~d ^"]; form = "choice"'
    week = issue(quiz(f'kind = "formula"; type = "word"; text = "?"; {words}'), 1)
    prompt = terminal(read_quiz(week.root / "quiz.toml").entries[0].worded(0).prompt("q1"))
    assert prompt.count("O(2n)") == 1 and "O(2^n)" in prompt and "50%" in prompt and "a_b" in prompt
    assert export(week.folder, "print", week.root / "paper")


def test_an_accepted_answer_is_followed_through(issue):
    first = '{ text = "p?", answer = "2/7", name = "p", mistakes.odds = "2/5" }'
    second = '{ text = "Its logarithm?", answer = "ln(p)", accept = "log2(p)" }'
    week = issue(quiz(f'kind = "formula"; text = "?"; part = [{first}, {second}]'))
    for student, (chance, logarithm) in {"s001": (0.4, -1.32), "s002": (0.29, -1.79), "s003": (0.4, -1.5)}.items():
        week.hand_in(f"{student}.ipynb", week.notebook(student, q1a=str(chance), q1b=str(logarithm)))
    assert [result.total for result in week.grade().students.values()] == ["1", "2", "0"]


def test_one_number_that_is_the_same_for_every_answer_is_refused(issue):
    with pytest.raises(InputError, match="all make the same number"):
        issue(quiz(SHOWN + 'answer = "[a, b]/(a + b)"; form = "number"'))
    assert issue(quiz(SHOWN + 'answer = "[a, b]"; form = "number"'), 1)


def test_an_expression_from_let_and_diff_is_printed_and_marked(tmp_path):
    wording = only(
        tmp_path,
        'kind = "formula"; variables = ["w1", "w2"]; let = { w = "[w1, w2]", f = "w @ [[2, 1], [1, 3]] @ w" }; '
        'text = "Find the gradient of {{ f }}."; answer = "diff(f, w)"',
    )
    assert "w_{1}" in wording.prompt("q1")[0]
    assert [verdict(wording, typed) for typed in ("(4w1 + 2w2, 2w1 + 6w2)", "(2w1 + w2, w1 + 3w2)")] == [
        "right",
        "wrong",
    ]


@pytest.mark.parametrize(
    ("question", "old", "new"),
    [
        (SHOWN + 'answer = "a + b"', "a + b", "a/(1000*b^3)"),
        (SHOWN + 'answer = "a + b"', "answer", 'tolerance = "5%"\naccept = ["a/(b - 1)"]\nanswer'),
        (CHOICE + 'options = ["p", "q", "r"]; right = 1', "right = 1", "right = 2\naccept = 3"),
    ],
)
def test_another_key_draws_the_same_data(tmp_path, question, old, new):
    def shown(text):
        return [own["q1"].prompt("q1") for own in wordings(tmp_path, text, 30)]

    assert shown(quiz(question)) == shown(quiz(question).replace(old, new))


@pytest.mark.parametrize(
    ("settings", "worth", "shares"),
    [
        (
            'rubric = ["a", "b", { marks = -0.5, text = "c" }, { marks = 1, bonus = true, text = "d" }]',
            2,
            "1/2 1/2 -1/4 1/2",
        ),
        ('marks = 4; rubric = ["a", { marks = -0.5, text = "c" }]', 4, "1 -1/2"),
        ('marks = 4; rubric = [{ marks = -1, text = "c" }]', 4, "1 -1/4"),
    ],
)
def test_deductions_and_a_bonus(tmp_path, settings, worth, shares):
    question = only(tmp_path, f'kind = "written"; text = "Why?"; {settings}').question
    assert (question.worth, question.rubric_shares) == (worth, shares.split())


def test_a_rubric_pays_between_nothing_and_everything():
    assert [share_of(ticked) for ticked in (["-1/4"], ["1/2", "-1/4"], ["1", "1/2"])] == [0, Fraction(1, 4), 1]


def test_a_week_for_reports_and_practice(tmp_path):
    (tmp_path / "quiz.toml").write_text(
        quiz(SHOWN + 'answer = "a"; week = 5; practice = true', 'kind = "concept"; week = 4')
    )
    own, concept = read_quiz(tmp_path / "quiz.toml").entries
    assert (own.worded(0).question.without_answers().week, own.practice, concept.recipe.settings.week) == (5, True, 4)


@pytest.mark.parametrize(
    ("question", "message"),
    [
        (AB + 'let.h = "a/b"; text = "{{ h | round(2) }}"; answer = "100*h"', "text prints h rounded"),
        (AB + 'text = "{{ (a/b) | round(1) }}"; answer = "100*a/b"', "text shows the same for"),
        (AB + 'text = "{{ a + b }}"; answer = "a*b"', "text shows the same for"),
        (
            'kind = "formula"; vary.v = { shape = 5, values = "1..99" }; text = "{{ v[0] }}"; answer = "sum(v)"',
            "Print more of v",
        ),
        (SHOWN + 'answer = "sqrt(a - 9)"', "answer has no value: .* most values in vary"),
        (SHOWN + 'let.B = "inv([[a, b], [a, b]])"; answer = "B"', "let.B has no value: it inverts a singular matrix"),
        (SHOWN + 'answer = "det(eye(70) + a)"', "answer = .* too large"),
        (SHOWN + 'answer = "a"; require = "sum(eye(50) + a) < 0"', "no values in vary"),
        (SHOWN + 'answer = "a/1000"; decimals = 1', "decimals = 1 is too few"),
        (SHOWN + 'answer = "a"; decimals = 1; tolerance = 1', "Remove one"),
        (SHOWN + 'answer = "a"; tolerance = -1', "tolerance must be a number above 0"),
        (SHOWN + 'answer = "[a, b]"; type = "direction"; tolerance = 1', "tolerance does not apply"),
        (SHOWN + 'answer = "a*w"; type = "expression"', "variables"),
        (SHOWN + 'answer = "a*w"; type = "number"; variables = ["w"]', "variables"),
        (SHOWN + 'answer = "factorial(n)"; variables = ["n"]', "positive or whole"),
        (SHOWN + 'answer = "1 if w > 0 else 0"; variables = ["w"]', "use max, min, abs or sign"),
        (SHOWN + 'answer = "(2*w)^(10^9)"; variables = ["w"]', "a power above"),
        (SHOWN + 'answer = "w"; variables = ["w"]; form = "number"', "makes no number"),
        (SHOWN + 'answer = ["L1"]; wrong = ["l 1"]; type = "word"', "also an answer"),
        (SHOWN + 'part = [{ text = "?", answer = 1 }, { text = "?", answer = "c" }]', "part 2: answer"),
        (SHOWN + 'answer = "a"; solution = "{{ [a] + [b] }}"', "in solution, .* in let"),
        (
            SHOWN
            + 'answer = "a"; solution = "{% for i in range(999) %}{% for j in range(999) %}{% endfor %}{% endfor %}"',
            "in solution",
        ),
        (SHOWN + """answer = "a"; hint = '{{ "a".ljust(10**9) }}' """, "in hint, a function is called"),
        (SHOWN + 'answer = "a"; hint = "{{ a | center(10**9) }}"', "in hint, No filter named"),
        (SHOWN + 'answer = "a"; week = 13', "week must be"),
        (SHOWN + 'answer = "a"; practice = true', "needs a week"),
        ('kind = "formula"; text = "?"; answer = 1; vary.X = { shape = [99, 99], values = [1] }', "up to 200 entries"),
        ('kind = "formula"; text = "?"; answer = 1; vary.X = { shape = [3] }', '"values" is missing'),
        (CHOICE + 'options = ["p", "q"]; right = 1; decimals = 2', "decimals does not apply"),
        (CHOICE + 'options = ["p", "q"]; right = 1; accept = [3]', "accept = .* 1 to 2"),
        (CHOICE + 'vary.a = "1..3"; options = ["{{ a }}", "{{ 1*a }}"]; right = 1', "two of them are the same"),
        ('kind = "written"; text = "?"; rubric = [{ marks = -1, text = "c" }]', "give marks for deductions"),
    ],
)
def test_a_refusal_names_its_cause(tmp_path, question, message):
    with pytest.raises(InputError, match=f"question q1: .*{message}"):
        only(tmp_path, question)


@pytest.mark.parametrize("shift", ["", " + 1"])
def test_labels_count_from_1_also_where_nobody_is_in_the_first_cluster(issue, shift):
    question = (
        'kind = "formula"; type = "labels"; text = "Label {{ x }}."; vary.x = { shape = [3], values = [1, 4, 9] }; '
        f'answer = "[argmin(abs([0, 5, 10] - v)){shift} for v in x]"'
    )
    students = issue(quiz(question), 12).key["students"].values()
    questions = [student["questions"]["q1"] for student in students]
    expected = [[{"1": 1, "4": 2, "9": 3}[point] for point in drawn["given"]["x"][1::3]] for drawn in questions]
    assert [drawn["parts"]["q1"]["answer"] for drawn in questions] == expected
    assert any(1 not in labels for labels in expected)
