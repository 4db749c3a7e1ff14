"""Questions that are written in the quiz file."""

import json
import re
from collections import Counter
from fractions import Fraction

import pytest
from PIL import Image

from grader import InputError, check, export, generate, preview
from grader.issuing.quiz_file import read_quiz
from grader.issuing.variants import Recipient, draw_for_all, draw_questions
from problems.questions.marking import mark_question
from problems.topics import KINDS, kind_named
from templates.media.html import html
from templates.media.markdown import markdown
from templates.media.terminal import terminal
from tests.support import ROOT, quiz

MANUAL = re.search(r"(?s)```toml\n(.*?)```", (ROOT / "docs/reference/own-questions.md").read_text("utf-8"))[1]
FORMULA = 'kind = "formula"; text = "{{ a }}"; vary = { a = "1..9", b = "1..9" }; '
CHOICE = 'kind = "choice"; text = "Which?"; '


def wordings(tmp_path, text, count=1):
    (tmp_path / "quiz.toml").write_text(text, "utf-8")
    source = read_quiz(tmp_path / "quiz.toml")
    return [draw_questions(source, str(student)) for student in range(count)]


def verdict(wording, typed):
    [(name, part)] = wording.question.parts.items()
    return mark_question(wording.question, {name: part.asked.read(typed)}, 2, lambda _: None)[name].verdict


def test_the_manuals_questions_from_preview_to_export(issue):
    week = issue(MANUAL.replace("marks = 2", "marks = 1"))
    coin = week.key["students"]["s002"]["questions"]["q3"]["given"]
    odds = f"{coin['heads']}/{coin['tails']}"
    week.hand_in("s001.ipynb", week.notebook("s001"))
    week.hand_in("s002.ipynb", week.notebook("s002", q3a=odds, q3b=f'"ln({odds})"'))
    results = week.grade(feedback=True).students
    assert (results["s001"].total, results["s002"].total, results["s002"].parts["q3a"].mistake) == ("5", "4", "odds")
    assert "not by the tails" in (week.folder / "results/feedback/s002.html").read_text("utf-8")
    assert check(week.inbox / "s001.ipynb").found == 5
    assert "sum-for-mean 100%" in preview(week.root / "quiz.toml").read_text("utf-8")
    for platform in ("moodle", "canvas"):
        assert export(week.folder, platform, week.root / f"{platform}.out")


def test_each_student_has_values_that_meet_the_conditions_and_their_own_order(tmp_path):
    drawn = wordings(tmp_path, MANUAL, 60)
    for own in drawn:
        a, b, c = map(int, own["q2"].question.given.values())
        assert a < b and Fraction(own["q2"].question.parts["q2"].answer) == Fraction(a + b + c, 3)
        assert f"holds {a}, {b} and {c}." in terminal(own["q2"].prompt("q2"))
        assert f"**{own['q1'].question.parts['q1'].answer}.** Neither" in own["q1"].prompt("q1")[1]
    assert min(Counter(own["q1"].question.parts["q1"].answer for own in drawn)[letter] for letter in "ABC") > 10


def test_tick_all_and_none_of_the_above(tmp_path):
    text = quiz(CHOICE + 'options = ["p", "q", "r", "None of the above"]; right = [1, 3]')
    for own in wordings(tmp_path, text, 10):
        shown = re.findall(r"\*\*(\d)\.\*\* (.*)", own["q1"].prompt("q1")[1])
        assert shown[-1] == ("4", "None of the above")
        assert verdict(own["q1"], ", ".join(number for number, option in shown if option in "pr")) == "right"


@pytest.mark.parametrize(
    ("settings", "right", "wrong"),
    [
        ('answer = "1/sqrt(a)"', "√2/2", "0.72"),
        ("answer = 0.1", "1/10", "1/9"),
        ('answer = ["a", "a/3"]', "(2, 0.67)", "(0.67, 2)"),
        ('answer = "[[a, 0], [1, a]]"', "[[2, 0], [1, 2]]", "[[2, 1], [0, 2]]"),
        ('answer = "[a, 4]"; type = "direction"', "(-1, -2)", "(2, 1)"),
        ('answer = "{a, 5}"; type = "set"', "5, 2", "{2}"),
        ('answer = "{a, 5}"', "5, 2", "{2}"),
        ('answer = "y = a*x - a^2"; type = "line"', "2x - y = 4", "y = 2x + 4"),
        ('answer = "x <= a and y >= -a"; type = "region"', "y >= -2, x < 2", "x <= 2"),
        ('answer = "[1, -1 if a > 1 else 1]"; type = "classes"', "+1, -1", "1, 1"),
    ],
)
def test_an_answer_of_any_type(tmp_path, settings, right, wrong):
    [own] = wordings(tmp_path, quiz('kind = "formula"; text = "{{ a }}"; vary.a = [2]; ' + settings))
    assert (verdict(own["q1"], right), verdict(own["q1"], wrong)) == ("right", "wrong")


def test_values_that_give_no_direction_or_no_whole_members_are_never_drawn(tmp_path):
    drawn = 'kind = "formula"; text = "{{ a }}"; vary.a = [0, 1, 2]; '
    text = quiz(drawn + 'answer = "[a, a]"; type = "direction"', drawn + 'answer = "[a/2, 5]"; type = "set"')
    for own in wordings(tmp_path, text, 12):
        assert own["q1"].question.given["a"] != "0" and own["q2"].question.given["a"] != "1"


def test_a_key_of_all_ones_has_the_same_two_classes_as_the_others(tmp_path):
    settings = 'answer = "[1, 1 if a > 4 else 0]"; type = "classes"; mistakes.first = "[0, 0]"'
    parts = [own["q1"].question.parts["q1"] for own in wordings(tmp_path, quiz(FORMULA + settings), 12)]
    assert {(part.type.labels, tuple(part.answer)) for part in parts} == {((0, 1), (1, 0)), ((0, 1), (1, 1))}


@pytest.mark.parametrize(
    ("settings", "printed"), [('answer = "y = a*x"; type = "line"', "2x - y = 0"), ('answer = "{5, a}"', "{2, 5}")]
)
def test_a_solution_prints_an_answer_as_its_type_is_written(tmp_path, settings, printed):
    text = quiz('kind = "formula"; text = "{{ a }}"; vary.a = [2]; solution = "So {{ answer }}."; ' + settings)
    assert f"So {printed}." in terminal(wordings(tmp_path, text)[0]["q1"].solution())


def test_a_rare_condition_is_met_for_everyone(tmp_path):
    rare = (
        'kind = "formula"; text = "{{ a }}"; vary = { a = "1..40", b = "1..40" }; answer = "a"; require = "a*b == 37"'
    )
    assert {own["q1"].question.parts["q1"].answer for own in wordings(tmp_path, quiz(rare), 12)} == {"1", "37"}


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("${{ n }}^2 + {{ n }} - {{ p }}$", "$(-3)^2 + (-3) - 2$"),
        (r"$x = {{ n }}, 5{{ p }}, x{{ n }}, \le {{ n }}$", r"$x = -3, 5(2), x(-3), \le -3$"),
        ("${{ p/3 }}^{{ n }}$ {{ 0.1 * 7 }}", r"$\left(\frac{2}{3}\right)^{-3}$ 0.7"),
        ("${{ (p/3) | round(2) }}$", "$0.67$"),
        (r"$\sqrt{{ 6*p }}, \frac{{ 6*p }}{{ n }}$", r"$\sqrt{12}, \frac{12}{-3}$"),
        (r"$\eta {{ n }}, x^{2}{{ n }}, {{ p }} 5^x$ {{ n }}^2", r"$\eta (-3), x^{2}(-3), (2) 5^x$ (-3)^2"),
        (r"$\begin{matrix} {{ n }} & {{ n }} \\ {{ n }}$", r"$\begin{matrix} -3 & -3 \\ -3$"),
        ("$5 - {{ s }}$, ${{ s }}x = {{ s }}$", r"$5 - (1 + \sqrt{2})$, $(1 + \sqrt{2})x = 1 + \sqrt{2}$"),
    ],
)
def test_a_value_has_the_brackets_that_it_needs(tmp_path, text, printed):
    values = "vary = { n = [-3], p = [2] }; let.s = '1 + sqrt(2)'"
    [own] = wordings(tmp_path, quiz(f"kind = 'formula'; text = '{text}'; {values}; answer = 1"))
    assert own["q1"].prompt("q1") == [printed]


@pytest.mark.parametrize(
    ("settings", "is_added"),
    [("", True), ('require = "b > 1"', True), ('require = "b == 2*a"', False)],
)
def test_a_value_that_nobody_could_know_is_printed(tmp_path, settings, is_added):
    [own] = wordings(tmp_path, quiz(FORMULA + f'let.c = "b + 1"; answer = "a + c"; {settings}'))
    assert (f"Here b = {own['q1'].question.given['b']}." in own["q1"].prompt("q1")[0]) == is_added


@pytest.mark.parametrize("text", ["Given {{ centroids }}, reassign.", "See {{ figure }}, and reassign."])
def test_a_reworded_prompt_never_lacks_its_points(tmp_path, text):
    [own] = wordings(tmp_path, quiz(f'kind = "assign"; figure = false; text = "{text}"'))
    assert "- points: $(" in own["q1"].situation()[0]


def test_options_that_name_letters_keep_their_order_and_code_its_lines(tmp_path):
    text = quiz(CHOICE + r'options = [true, "```\nx = 1\n\ny = 2\n```", "Both A and B"]; right = "Both A and B"')
    for own in wordings(tmp_path, text, 6):
        assert own["q1"].question.parts["q1"].answer == "C" and "**A.** True" in own["q1"].prompt("q1")[1]
    assert "<code>x = 1\n\ny = 2" in html(own["q1"].prompt("q1"))


@pytest.mark.parametrize(
    ("said", "moves"),
    [
        *[(said, False) for said in ("Both (a) and (b)", "1 and 3", "A & B", "B only", "c) Noise", "The first option")],
        *[(said, False) for said in ("The first two", "All except A", "Plot C", "C", "a, b", "3. Noise")],
        *[(said, True) for said in ("The first two components", "The previous centroid", "Raise $C$", "3.5 bits")],
        *[(said, True) for said in ("A line or a plane", "$f(a)$", "II only", "It is a choice of K")],
    ],
)
def test_options_move_unless_one_names_a_place(tmp_path, said, moves):
    drawn = wordings(tmp_path, quiz(CHOICE + f'options = ["p", "q", "{said}"]; right = 1'), 8)
    assert (len({own["q1"].question.parts["q1"].answer for own in drawn}) > 1) == moves


@pytest.mark.parametrize("said", ["All above", "All of the previous", "None of the preceding options"])
def test_an_option_about_those_before_it_stays_last(tmp_path, said):
    drawn = wordings(tmp_path, quiz(CHOICE + f'options = ["p", "q", "{said}"]; right = 3'), 8)
    assert {own["q1"].question.parts["q1"].answer for own in drawn} == {"C"}


@pytest.mark.parametrize("stated", ["[true, false]; right = false", "[1.5, 0.5]; right = 0.5", '[3, 1]; right = "1"'])
def test_the_right_option_by_its_value(tmp_path, stated):
    [own] = wordings(tmp_path, quiz(CHOICE + f"shuffle = false; options = {stated}"))
    assert own["q1"].question.parts["q1"].answer == "B"


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        (r"$ x + {{ n }} $, \(y\) and \[ z \]", "$x + (-3)$, $y$ and $$z$$"),
        ("${{ n }} +\n1$ and `$ ls $`", "$-3 + 1$ and `$ ls $`"),
        (r"$5 or \$6 for $x$ (in $)", "<span>&#36;</span>5 or <span>&#36;</span>6 for $x$ (in $)"),
    ],
)
def test_a_notebook_and_a_page_agree_on_what_is_maths(tmp_path, text, printed):
    [own] = wordings(tmp_path, quiz(f"kind = 'formula'; text = {json.dumps(text)}; vary.n = [-3]; answer = 1"))
    assert markdown(own["q1"].prompt("q1")) == printed


def test_values_are_written_as_maths(tmp_path):
    text = r"""text = '{{ f }}: {{ a/3 }}, $x^{{ a }} + \frac{{{ a }}}{2} - {{ b | term }}$ {#'"""
    [own] = wordings(
        tmp_path, quiz(f'kind = "formula"; {text}; vary = {{ a = [10], b = [-1], f = ["fig"] }}; answer = 1')
    )
    assert own["q1"].prompt("q1") == [r"fig: $\frac{10}{3}$, $x^{10} + \frac{ 10}{2} - (-1)$ {#"]


@pytest.mark.parametrize(
    ("question", "message"),
    [
        (FORMULA + 'answer = "a + c"', "“c” has no value"),
        (FORMULA + 'answer = "2a"', "write \\* for each product"),
        (FORMULA + "answer = '__import__(\"os\").getcwd()'", "cannot be worked out"),
        (FORMULA + 'answer = "a"; require = ["a > 9"]', "no values in vary .* require"),
        (FORMULA + 'answer = "a + b"; mistakes.swapped = "b + a"', "the mistake swapped gives the right answer"),
        (FORMULA + 'answer = "1/(a - a)"', "divides by zero"),
        (CHOICE + "options = [2, 3, 4]; right = 3", 'the option "3" or the one in that place, "4"'),
        (CHOICE + 'options = ["a", "b"]; right = true', "must give options' texts"),
        (FORMULA + 'answer = "round(a/b, 2)"', "the exact value would be marked wrong"),
        (FORMULA + 'answer = "{a + 1/2, b}"', "a set holds only whole numbers"),
        (FORMULA + 'answer = "a"; solution = "{{ c }}"', "in solution, 'c' is undefined"),
        (FORMULA + 'answer = "a"; solution = "{{ a.__class__ }}"', "in solution, .*unsafe"),
        (FORMULA + 'answer = "a"; solution = "{{ 9**(9**9) }}"', "a power may be up to"),
        (FORMULA + 'answer = "a"; hint = "{{ answer }}"', "'answer' is undefined"),
        (FORMULA + 'anwser = "a"', 'Did you mean "answer"'),
        (FORMULA.replace("1..9", "9..1") + "answer = 1", "must rise"),
        (FORMULA.replace("1..9", "1-9") + "answer = 1", "must be a range"),
        (CHOICE + 'options = ["a", "b"]; right = 0', "1 to 2"),
        (CHOICE + 'options = ["a", "a"]; right = 1', "twice"),
        (CHOICE + 'options = ["a", "b"]', '"right" is missing'),
        (CHOICE + 'options = ["a", "![b](b.png)"]; right = 1', "b.png does not exist"),
        ('kind = "assign"; text = "Do one pass."', "none of the student's data"),
    ],
)
def test_a_fault_names_the_question_and_the_cause(tmp_path, question, message):
    (tmp_path / "quiz.toml").write_text(quiz('kind = "bisector"', question), "utf-8")
    with pytest.raises(InputError, match=f"question q2: .*{message}"):
        generate(tmp_path / "quiz.toml", tmp_path / "week", count=1)


def test_a_reworded_prompt_has_all_the_data(tmp_path):
    [own] = wordings(tmp_path, quiz('kind = "assign"; text = "Mine: {{ table }} {{ figure }} Which labels?"'))
    shown = terminal(own["q1"].situation() + own["q1"].prompt("q1"))
    assert shown.startswith("Mine:") and shown.endswith("Which labels?") and "K-means" not in shown
    assert "centroids: (" in shown and "points:" not in shown and "labels:" not in shown


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_can_be_reworded(tmp_path, kind):
    untwisted = "; twist = false" if "twist" in kind_named(kind).setting_names else ""  # as any with its own text is

    def shown(text):
        [own] = wordings(tmp_path, quiz(f'kind = "{kind}"; text = "{text}"' + ("" if text else untwisted)))
        return terminal(own["q1"].situation())

    assert shown("Mine. {{ situation }} Well?") == f"Mine.\n\n{shown('')}".strip()
    if not kind_named(kind).tabular:
        with pytest.raises(InputError, match="no table can show"):
            shown("{{ table }} Well?")
    else:
        assert any(map(str.isdigit, shown("{{ table }} Well?")))


@pytest.mark.parametrize(("kind", "name"), [("loss-curves", "curves"), ("network", "layers")])
def test_a_list_that_cannot_be_printed_is_refused(tmp_path, kind, name):
    with pytest.raises(InputError, match="only if it holds numbers"):
        wordings(tmp_path, quiz(f'kind = "{kind}"; text = "{{{{ situation }}}} {{{{ {name} }}}}"'))


def test_an_image_is_embedded_and_a_large_one_made_smaller(tmp_path, issue):
    Image.effect_mandelbrot((3000, 2000), (-2, -1, 1, 1), 50).save(tmp_path / "my run (1).bmp")
    week = issue(quiz('kind = "bisector"; figure = false; intro = "`![no](no.png)` ![A run](my run (1).bmp)"'), 1)
    [uri] = re.findall(r"!\[A run\]\(data:image/png;base64,[^)]*\)", json.dumps(json.loads(week.blank("s001"))))
    assert len(uri) < 200_000


def test_a_corrected_answer_keeps_everyones_data(tmp_path):
    text = quiz(FORMULA + 'answer = "a + b"; mistakes.twice = "2*a"')
    issued = wordings(tmp_path, text, 40)
    (tmp_path / "quiz.toml").write_text(text.replace("a + b", "a * b"))
    source = read_quiz(tmp_path / "quiz.toml")
    for student, own in enumerate(issued):
        again = draw_for_all(source, [Recipient(str(student), issued={"q1": own["q1"].question})], {})[0]
        assert again["q1"].question.given == own["q1"].question.given


def test_a_slip_is_followed_through_a_chain_of_parts(issue):
    week = issue(
        quiz(
            'kind = "formula"; text = "{{ a }}"; vary.a = [7]; part = ['
            '{ name = "u", text = "?", answer = "a + 1", mistakes.less = "a - 1" }, '
            '{ name = "v", text = "?", answer = "3*u" }, { text = "?", answer = "v + 2" }]'
        )
    )
    week.hand_in("s001.ipynb", week.notebook("s001", q1a="6", q1b="18", q1c="20"))
    week.hand_in("s002.ipynb", week.notebook("s002", q1a="5", q1b="15", q1c="17"))
    assert [result.total for result in week.grade().students.values()] == ["2", "0", None]


@pytest.mark.parametrize("member", ["-3", "10^9"])
def test_not_every_set_makes_one_number(tmp_path, member):
    with pytest.raises(InputError, match="members from 0 to 1,000"):
        wordings(tmp_path, quiz(FORMULA + f'answer = "{{{member}, a}}"; form = "number"'))
