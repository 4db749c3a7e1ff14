"""Code from the quiz file to the feedback page, through the real sandbox."""

import json
import shutil
import sys
from html import escape

import nbformat
import pytest
from nbclient import NotebookClient

from grader import InputError, check, export, generate
from grader.operations.live import LiveQuiz
from grader.reading import running
from grader.reading.notebook.answers import find_answers
from grader.reading.notebook.cells import Cell
from grader.reading.running import Trial, trials_of, tried_on_examples
from grader.sandbox import runtime
from grader.sandbox.session import SandboxSession
from grader.store.answers import Answer
from grader.store.key import questions_of, read_key
from grader.student.own_code import in_kernel
from problems.answers import Number
from problems.questions.code import CallOutcome
from problems.questions.question import Part
from templates.media.html import html
from templates.scripts import MACROS
from tests.coding import code_parts, hand_in, with_code, without_a_sandbox
from tests.support import Week, quiz
from tests.test_docs import blocks

TWO = quiz(
    'kind = "assign"; form = "code"; marks = 2; credit = { tie-to-smallest = 0.5 }',
    'kind = "centroid"; form = "code"',
)
NO_TIE_RULE = """def q1(points, centroids, labels):
    return distances(points, centroids).argmin(1) + 1"""
HELPER = "def distances(a, b):\n    return ((a[:, None] - b) ** 2).sum(2)"
IN_LISTS = """def q2(points, labels):
    print("thinking")
    groups = [[p for p, label in zip(points.tolist(), labels) if label == k] for k in sorted(set(labels))]
    return [tuple(sum(column) / len(group) for column in zip(*group)) for group in groups]"""


@pytest.fixture(scope="module")
def issued_in_code(tmp_path_factory):
    root = tmp_path_factory.mktemp("coded")
    (root / "quiz.toml").write_text(TWO)
    generate(root / "quiz.toml", root / "week", count=3)
    return root


@pytest.fixture
def coded(issued_in_code, tmp_path):
    """TWO, issued to three students, in a folder of the test's own."""
    week = Week(shutil.copytree(issued_in_code, tmp_path, dirs_exist_ok=True))
    week.models = {name: code.model for name, code in code_parts(week.folder).items()}
    return week


def test_functions_are_marked_with_reasons_and_run_once(sandbox, coded, monkeypatch):
    monkeypatch.setenv("KMQUIZ_WORKERS", "2")  # so that students' code runs side by side
    hand_in(coded, "s001", **coded.models)
    hand_in(coded, "s002", "import torch\n1 / 0", "this is ( not Python", HELPER, q1=NO_TIE_RULE, q2=IN_LISTS)
    hand_in(coded, "s003", q1="def q1(points, centroids, labels):\n    n = 1\n    return points[99]")
    sent = []
    ask = SandboxSession._ask
    monkeypatch.setattr(SandboxSession, "_ask", lambda self, *request: sent.append(request) or ask(self, *request))
    right, tied, failing = coded.grade(feedback=True).students.values()
    assert [(each.status, each.total) for each in (right, tied, failing)] == [("graded", n) for n in "320"]
    assert tied.parts["q1"].mistake == "tie-to-smallest"
    assert "should return" in tied.parts["q1"].why
    assert "IndexError" in failing.parts["q1"].why and "line 3" in failing.parts["q1"].why
    assert failing.parts["q2"].verdict == "blank"
    page = (coded.folder / "results/feedback/s002.html").read_text("utf-8")
    assert "def squared_distances" in page and "Likely mistake: tie to smallest" in page

    # Nothing but the students' cells and the calls' arguments went in.
    arguments = [code.arguments for code in code_parts(coded.folder).values()]
    for request in sent:
        assert request[0] == "load_and_apply" and request[3] in arguments
    assert sum("def squared_distances" in json.dumps(request) for request in sent) == 1  # s001's own

    sent.clear()
    (coded.folder / "results/results.json").unlink()
    assert coded.marks() == {"s001": ("graded", "3"), "s002": ("graded", "2"), "s003": ("graded", "0")}
    assert not sent


def test_the_smallest_failing_data_are_shown(coded):
    function, answers = code_parts(coded.folder)["q2"], coded.parts("s001")["q2"]["answer"]

    why = function.why(function.load(answers), function.reading([CallOutcome("0")] * len(answers)).value, 2)
    assert why.startswith(min((call.written("q2") for call in function.calls), key=len))
    assert len({len(call.arguments["labels"]["array"][2]) for call in function.calls}) > 1


def test_a_graded_notebook_has_only_the_example_and_solutions_wait_for_everyone(sandbox, coded):
    path = hand_in(coded, "s001", HELPER, q1=NO_TIE_RULE, q2=IN_LISTS)
    checked = check(path)
    assert [(len(part.code.calls), part.code.model, part.answer) for part in checked.sheet.parts.values()] == [
        (1, "", None)
    ] * 2
    assert "should return" in checked.parts["q1"].reading.note
    assert "as it should" in checked.parts["q2"].reading.note and "do not round" in checked.parts["q2"].reading.note
    coded.grade(feedback=True)
    page = (coded.folder / "results/feedback/s001.html").read_text("utf-8")
    assert "squared_distances" not in page and "but it returned" not in page


def test_a_check_shows_whether_the_example_passed_and_what_was_printed_as_text(linux, coded):
    hostile = "<script>$x$ ``` **"
    twice = "def q1(**given):\n    return 1"
    path = hand_in(coded, "s001", twice, q1=f"def q1(**given):\n    print({hostile!r})", q2=IN_LISTS)
    page = str(html(check(path).passage()))
    assert "<strong>Q1</strong> ✗" in page and "<strong>Q2</strong> ✓" in page
    assert f">{escape(hostile)}\n</code></pre>" in page and "thinking" in page and "Two cells answer it" in page


def test_what_the_sandbox_lacks_goes_to_a_person_and_a_hog_does_not_stop_the_batch(sandbox, coded):
    hand_in(coded, "s001", "import torch", q2="def q2(points, labels):\n    return torch.tensor(points)")
    hand_in(coded, "s002", q1="def q1(**given):\n    while True: print('x' * 9999)", q2=IN_LISTS)
    lacking, flooding, _ = coded.grade().students.values()
    assert (lacking.status, lacking.parts["q2"].marks) == ("review", None)
    assert "torch" in lacking.parts["q2"].review.reason
    assert (flooding.status, flooding.total) == ("graded", "1")
    assert "stopped for printing" in flooding.parts["q1"].why


def test_without_a_sandbox_code_waits_for_one(sandbox, coded, monkeypatch):
    hand_in(coded, "s001", q2=IN_LISTS)
    with monkeypatch.context() as patch:
        without_a_sandbox(patch)
        part = coded.grade().students["s001"].parts["q2"]
    assert part.marks is None and runtime.INSTALL in part.review.reason
    assert coded.marks()["s001"] == ("graded", "1")


def test_a_computed_answer_with_no_output_is_settled_and_a_mark_that_stood_is_kept(sandbox, issue, monkeypatch):
    week = issue(quiz('kind = "centroid"; ask = "objective"; given = { points = [0, 1, 3], labels = [1, 1, 1] }'), 4)
    computed = "import numpy as np\nx = np.array([0, 1, 3])\nq1 = ((x - x.mean()) ** 2).sum()"
    for student, source in [("s001", computed), ("s002", computed + " + 1"), ("s004", computed)]:
        hand_in(week, student, q1=source)
    hand_in(week, "s003", q1="import torch\nq1 = torch.var([0, 1, 3]) * 2")
    with monkeypatch.context() as patch:
        without_a_sandbox(patch)
        assert set(week.marks().values()) == {("review", None)}
        week.override("s004,q1,0.5,by hand")
        week.grade()
    assert list(week.marks().values()) == [("graded", "1"), ("graded", "0"), ("review", None), ("review", "1/2")]


MEANS = "np.array([points[labels == k].mean(0) for k in range(1, labels.max() + 1)])"
NUMPY = "import numpy as np\n"
DEF = "def q(points, labels):\n    return "
STYLES = [  # the answer's cell, and then any cells above it
    [f"{NUMPY}q = lambda points, labels: {MEANS}"],
    [f"%%time\n{NUMPY}{DEF}{MEANS}\n%timeit q(a, b)\nq(undefined)\nassert False"],
    [DEF + MEANS.replace("np.", ""), "!pip install numpy\nfrom numpy import *"],
    [f"{NUMPY}{DEF}below(points, labels)\ndef below(points, labels):\n    return {MEANS}"],
    [f"{DEF}Model().fit(points, labels)", f"{NUMPY}class Model:\n def fit(self, points, labels):\n  return {MEANS}"],
    ["q = partial(f, by=1)", NUMPY + "from functools import partial", f"f = lambda points, labels, by: by * {MEANS}"],
    [
        f"@same\n{DEF}WAYS[0](points, labels)",
        f"{NUMPY}same = lambda f: f\nWAYS = {{}}",
        f"WAYS[0] = lambda points, labels: {MEANS}",
    ],
    [f"{DEF}{MEANS}.astype('float32') + 0j", "try:\n    import numpy as np\nexcept ImportError:\n    pass"],
    [DEF + MEANS, "import numpy as np, pandas as pd\nimport matplotlib.pyplot as plt"],
    [DEF + MEANS, "import pandas as pd\nimport numpy as np\nplt.show()"],
    [f"{NUMPY}{DEF}{MEANS}\nq = q(np.eye(2), np.array([1, 2]))\nq"],
    ["q = np.round(q(np.eye(2), np.array([1, 2])), 2)", NUMPY + DEF + MEANS],
    ["q = [(1, 2), (3, 4)]", NUMPY + DEF + MEANS],
    [f"{NUMPY}def q(labels, X):\n    return {MEANS.replace('points', 'X')}"],
    [f"{NUMPY}q = lambda points, labels: below(points, labels)\nbelow = lambda points, labels: {MEANS}"],
    [f"{NUMPY}{DEF}dict(enumerate({MEANS})).values()"],
]


def test_right_code_is_right_however_the_notebook_is_laid_out(sandbox, issue):
    week = issue(quiz('kind = "centroid"; form = "code"; id = "q"'), len(STYLES))
    for student, (source, *above) in zip(week.key["students"], STYLES):
        hand_in(week, student, *above, q=source)
    parts = [result.parts["q"] for result in week.grade().students.values()]
    assert [(part.typed, part.why, part.review) for part in parts if part.verdict != "right" or part.review] == []


DOUBTFUL = {
    "rounded": f"{NUMPY}{DEF}{MEANS}.round(4)",
    "printed": f"{NUMPY}{DEF}print({MEANS})",
    "curly quotes": f"{NUMPY}{DEF}{MEANS}.astype(“float”)",
    "no-break spaces": f"{NUMPY}{DEF}{MEANS}".replace("    ", "\xa0" * 4),
    "an object": f"{NUMPY}{DEF}memoryview({MEANS})",
    "sum hidden above": f"{NUMPY}sum = 0\n{DEF}sum([{MEANS}])",
}
WRONG = {"off by a tenth": f"{NUMPY}{DEF}{MEANS} + 0.1", "no colon": DEF.replace(":", "") + "1", "none": DEF + "None"}


def test_nearly_right_code_goes_to_a_person_and_wrong_code_does_not(sandbox, issue):
    sources = DOUBTFUL | WRONG
    week = issue(quiz('kind = "centroid"; form = "code"; id = "q"'), len(sources))
    for student, source in zip(week.key["students"], sources.values()):
        hand_in(week, student, q=source)
    statuses = {name: status for name, (status, _) in zip(sources, week.marks().values())}
    assert statuses == dict.fromkeys(DOUBTFUL, "review") | dict.fromkeys(WRONG, "graded")
    assert set(list(week.marks().values())[len(DOUBTFUL) :]) == {("graded", "0")}


def test_large_results_in_float32_go_to_a_person(linux, issue):
    week = issue(quiz('kind = "centroid"; ask = "objective"; form = "code"'), 1)
    model = code_parts(week.folder)["q1"].model.replace("def q1(", "def exact(")
    hand_in(week, "s001", q1=f"{model}\ndef q1(points, labels):\n    return np.float32(exact(points, labels))")
    assert "float32" in week.grade().students["s001"].parts["q1"].review.reason


def test_pandas_and_scikit_learn_are_marked_where_they_are_and_never_wrong_elsewhere(sandbox, issue):
    week = issue(quiz('kind = "centroid"; form = "code"; id = "q"'), 2)
    hand_in(week, "s001", q=f"import pandas as pd\n{DEF}pd.DataFrame(points).groupby(labels).mean()")
    scaled = "[StandardScaler().fit(points[labels == k]).mean_ for k in sorted(set(labels))]"
    hand_in(week, "s002", "from sklearn.preprocessing import StandardScaler", q=DEF + scaled)
    assert set(week.marks().values()) == {("graded", "1") if sandbox == "linux" else ("review", None)}


def test_a_result_in_place_of_the_function_goes_to_a_person(sandbox, coded):
    hand_in(coded, "s001", q2=IN_LISTS.replace("q2", "means") + "\nimport numpy\nq2 = means(numpy.eye(2), [1, 2])")
    assert "may hold a result" in coded.grade().students["s001"].parts["q2"].review.reason


def test_the_live_check_survives_an_exit_and_says_when_the_function_is_gone(coded):
    trial = Trial("q2", (), code_parts(coded.folder)["q2"])
    assert "SystemExit" in in_kernel({"q2": lambda points, labels: sys.exit()}, [trial])[0].outcomes[0].fault
    assert "now holds a value" in in_kernel({"q2": [1, 2]}, [trial])[0].doubt


def test_a_later_cell_that_hides_a_builtin_costs_nothing(sandbox, coded):
    notebook = with_code(coded.blank("s001"), q2=IN_LISTS)
    notebook["cells"].append({"cell_type": "code", "source": "sum = 0", "metadata": {}, "outputs": []})
    coded.hand_in("s001.ipynb", notebook)
    assert coded.marks()["s001"] == ("graded", "1")


@pytest.mark.parametrize("text", [f"%matplotlib inline\n{IN_LISTS}", f"{IN_LISTS}\nq2([1], [1", f"{IN_LISTS}\n1 / 0"])
def test_a_box_forgives_what_a_notebook_does(linux, coded, text):
    [trial] = trials_of({"q2": Part("", "1", Number(), code=code_parts(coded.folder)["q2"])}, _typed(text), 2, False)
    assert trial.cells[0][1].strip() == IN_LISTS


def test_a_try_shows_what_the_students_own_calls_in_a_box_print_and_raise(linux, coded):
    function = code_parts(coded.folder)["q2"].bare()
    text = f"{IN_LISTS}\nprint('mine')\nq2(1, 2)\nprint('after')"
    ran = tried_on_examples({"q2": Part("", "1", Number(), code=function)}, _typed(text))["q2"].ran
    feedback = function.feedback(function.reading(ran).value)
    assert feedback.passed
    assert feedback.printed.startswith("mine\nthinking\nafter\nTypeError: 'int' object is not iterable (line 3)\n")


def _typed(text):
    return {"q2": Answer(text, in_cell=False)}


def test_a_function_that_fails_without_the_rest_of_its_box_is_run_with_it(linux, coded):
    scaled = IN_LISTS.replace("sum(column)", "SCALE[0][0] * sum(column)")
    box = f"SCALE = [[]]\nfor row in SCALE:\n    row += [1]\n{scaled}"
    results = coded.grade(coded.table(s001={"q2": box}, s002={"q2": box.replace("[1]", "[2]")}))
    assert [results.students[student].parts["q2"].verdict for student in ("s001", "s002")] == ["right", "wrong"]


def test_code_typed_into_a_box_is_marked(sandbox, coded):
    desk = LiveQuiz(coded.folder)
    desk.hand_in("s001", {"q1": code_parts(coded.folder)["q1"].starter, "q2": IN_LISTS})
    assert [part.verdict for part in desk.view("s001").result.parts.values()] == ["blank", "right"]


@pytest.mark.parametrize(("mode", "said"), [("graded", "as it should"), ("practice", "Right")])
def test_a_running_notebook_checks_its_own_function(issue, mode, said):
    week = issue(f'mode = "{mode}"\n{TWO}', 1)
    notebook = with_code(week.blank("s001"), q1="def q1(**given):\n    return 1 / 0", q2=IN_LISTS)
    notebook = NotebookClient(nbformat.reads(json.dumps(notebook), 4), timeout=600).execute()
    shown = notebook.cells[-1].outputs[0].data["text/markdown"]
    assert said in shown and "ZeroDivisionError: division by zero (line 2)" in shown


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (quiz('kind = "bisector"; form = "code"'), "not offered"),
        (quiz('kind = "naive-bayes"; ask = "posterior"; supplied = true; form = "code"'), "supplied = true cannot"),
        (quiz('kind = "ridge"; difficulty = "hard"; sums = true; form = "code"'), "sums = true cannot be met"),
        (quiz('kind = "adaboost"; stumps = true; form = "code"'), "stumps = true cannot be met"),
        (quiz('kind = "assign"; marks = { a = 1 }'), "takes a table"),
    ],
)
def test_a_code_question_that_cannot_be_set_says_why(issue, text, said):
    with pytest.raises(InputError, match=said):
        issue(text)


@pytest.mark.parametrize("to", ["moodle", "canvas", "gradescope"])
def test_an_export_that_cannot_mark_code_says_so(coded, to):
    with pytest.raises(InputError, match="q1, q2 must be answered in code"):
        export(coded.folder, to, coded.root / "out")


def test_an_own_kind_offers_it_with_a_model(sandbox, issue, tmp_path):
    (tmp_path / "mid.md.j2").write_text("".join(f"{{% macro {name}(g) %}}x{{% endmacro %}}" for name in MACROS))
    (tmp_path / "mid.py").write_text(f"""{blocks("code.md", "python")[0][1]}
from problems.answers import Vector
from problems.kind import Ask, Given, Kind
from problems.maths.points import Points, mean, ratio

class Data(Given, frozen=True):
    points: Points

KIND = Kind(
    name="mid",
    given=Data,
    work=lambda g: mean(g.points),
    asks={{"mean": Ask(type=lambda g: Vector((2,)), answer=lambda g, w: w, code=midpoint)}},
    propose=lambda rng, settings: [Data(tuple((ratio(x), ratio(y)) for x, y in rng.integers(9, size=(3, 2)).tolist()))],
)""")
    week = issue(quiz('kind = "mid"; form = "code"'), 1)
    (tmp_path / "mid.py").unlink()
    hand_in(week, "s001", q1=code_parts(week.folder)["q1"].model)
    assert week.marks() == {"s001": ("graded", "1")}


def test_a_function_that_cannot_be_run_with_the_rest_of_its_box_goes_to_a_person(linux, coded, monkeypatch):
    monkeypatch.setattr(running, "SandboxSession", lambda: SandboxSession(seconds=0.3))
    scaled = IN_LISTS.replace("sum(column)", "SCALE[0][0] * sum(column)")
    box = f"SCALE = [[]]\nfor row in SCALE:\n    row += [1]\n{scaled}\nwhile len(SCALE):\n    pass"
    part = coded.grade(coded.table(s001={"q2": box})).students["s001"].parts["q2"]
    assert "could not be tried with the rest" in part.review.reason


@pytest.mark.parametrize(
    "filling",
    [
        "found = []\nboxes = []\nboxes.append(found)\nboxes[0].append(14 / 3)",
        "found = []\nboxes = {}\nboxes['a'] = found\nboxes['a'].append(14 / 3)",
        "boxes = {'a': []}\nfound = boxes.get('a')\nboxes['a'].append(14 / 3)",
        "found = []\nother = found\nother += [14 / 3]",
    ],
)
def test_a_list_that_is_filled_through_another_name_never_makes_a_computed_answer_wrong(linux, issue, filling):
    week = issue(quiz('kind = "centroid"; ask = "objective"; given = { points = [0, 1, 3], labels = [1, 1, 1] }'), 1)
    hand_in(week, "s001", q1=f"{filling}\nq1 = sum(found) + len(found) * 0")
    assert week.marks()["s001"] != ("graded", "0")


def test_a_repeated_import_or_helper_is_no_reason_to_run_wrong_code_again(coded):
    parts = questions_of(read_key(coded.folder).students["s001"].questions)["q1"].parts
    helper = "import numpy as np\ndef size(points):\n    return np.size(points)\n"
    answer = Cell(f"{helper}def q1(points, centroids, labels):\n    return size(points)")
    assert not find_answers([answer, Cell(helper)], parts)["q1"].whole
    assert find_answers([answer, Cell(helper.replace("np.size", "len"))], parts)["q1"].whole
