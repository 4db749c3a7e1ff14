"""An instructor's own programming question: hidden and visible pytest tests, and data files."""

import json

import nbformat
import pytest
from nbclient import NotebookClient

from grader import InputError, check
from grader.issuing import coding
from grader.issuing.idle_tests import idle_check
from grader.reading.running import Trial, run_all, syntax_faults, tried_on_examples
from grader.store.answers import Answer
from grader.store.key import read_key
from problems.questions import code
from tests.coding import code_parts, hand_in, with_code
from tests.serving import Server
from tests.support import HEAD
from tests.test_docs import blocks

TESTS = """import numpy as np
import pytest

@pytest.mark.parametrize("x, expected", [([3, 4], 5), ([0], 0)])
def test_norm(student, x, expected):
    assert student.norm(np.array(x)) == pytest.approx(expected)

def test_unit(student):
    assert student.unit(np.array([0.0, 2.0])).tolist() == [0, 1]

def test_zero(student):
    with pytest.raises(ValueError):
        student.unit(np.zeros(2))
"""
OWN = f"""{HEAD}
[[question]]
kind = "code"
text = "Write `norm` and `unit`."
starter = '''
import numpy as np

def norm(x):
    ...

def unit(x):
    ...
'''
tests = "test_vectors.py"
marks = {{ test_norm = 2 }}
"""
NORM = "import numpy as np\ndef norm(x):\n    return np.sqrt(x @ x)\n"
UNIT = "def unit(x):\n    if not x.any():\n        raise ValueError('zero')\n    return x / norm(x)\n"
HANDED = "q1 = [norm, unit]"


def test_the_instructors_tests_each_have_their_marks(sandbox, issue, tmp_path):
    (tmp_path / "test_vectors.py").write_text(TESTS)
    week = issue(OWN)
    (tmp_path / "test_vectors.py").unlink()  # the key has it
    hand_in(week, "s001", q1=NORM + UNIT + HANDED)
    hand_in(week, "s002", q1=NORM + "def unit(x):\n    return x.unit\n" + HANDED)
    untouched = hand_in(week, "s003")
    right, half, blank = week.grade(feedback=True).students.values()
    assert (right.total, half.total, half.status) == ("4", "2", "graded")
    assert "test_unit: AttributeError" in half.parts["q1"].why and "line 5" in half.parts["q1"].why
    assert (blank.status, blank.parts["q1"].verdict) == ("review", "blank")
    assert not check(untouched).sheet.parts["q1"].code.tests


@pytest.mark.parametrize(
    "setting_up",
    [
        "W = np.full((2, 2), 0.5)\nfor row in W:\n    row *= 2\n",
        "W = np.zeros((2, 2))\n1 / len(W[:0])\ncolumn = W[:, 0]\ncolumn += 1\n",
        "W = {}\ndef register(function):\n    W[0, 0] = function()\n@register\ndef one():\n    return 1\n",
    ],
)
def test_a_statement_that_does_not_seem_to_be_needed_costs_no_marks(linux, issue, tmp_path, setting_up):
    (tmp_path / "test_vectors.py").write_text(TESTS)
    week = issue(OWN)
    source = f"import numpy as np\n{setting_up}def norm(x):\n    return W[0, 0] * np.sqrt(x @ x)\n{UNIT}"
    hand_in(week, "s001", q1=source + HANDED)
    hand_in(week, "s002", q1=source.replace("x @ x", "x @ x + 1") + HANDED)
    assert list(week.marks(week.inbox).values())[:2] == [("graded", "4"), ("graded", "1")]


def test_a_solution_in_a_visible_test_is_refused_and_other_helpers_are_not(linux, issue, tmp_path):
    helpers = "def sample(size):\n    return np.ones(size)\ndef length(x):\n    return np.sqrt(x @ x)\n"
    test = "def test_ones(student):\n    assert student.norm(sample(4)) == EXPECTED\n"
    shown = f'{OWN}visible = ["test_ones"]'
    (tmp_path / "test_vectors.py").write_text(TESTS + helpers + test.replace("EXPECTED", "length(sample(4))"))
    with pytest.raises(InputError, match="a visible test uses length, which is a solution"):
        issue(shown)
    (tmp_path / "test_vectors.py").write_text(TESTS + helpers + test.replace("EXPECTED", "2"))
    assert "def sample" in code_parts(issue(shown).folder)["q1"].visible_tests


def test_a_broken_test_is_never_the_students_failure(sandbox, issue, tmp_path):
    (tmp_path / "test_vectors.py").write_text(TESTS.replace("np.zeros", "zeros"))
    with pytest.raises(InputError, match=r"solution does not pass.*test_zero"):
        issue(OWN + f"solution = '''{NORM}{UNIT}'''")
    week = issue(OWN)
    hand_in(week, "s001", q1=NORM + UNIT + HANDED)
    assert week.marks()["s001"] == ("review", None)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (OWN.replace("test_vectors", "absent"), "does not exist"),
        (OWN.replace("test_norm", "test_nrom"), 'Did you mean "test_norm"'),
        (OWN.replace("def norm(x):", "def norm(x)"), "starter is not valid Python"),
        (OWN + 'visible = ["test_nrom"]', 'Did you mean "test_norm"'),
        (OWN + 'files = ["absent.csv"]', "absent.csv does not exist"),
        (OWN + 'files = ["quiz.toml", "./quiz.toml"]', "two of the same name"),
    ],
)
def test_a_question_that_cannot_be_set_says_why(issue, tmp_path, text, said):
    (tmp_path / "test_vectors.py").write_text(TESTS)
    with pytest.raises(InputError, match=said):
        issue(text)


@pytest.mark.parametrize(
    ("starter", "last_line"),
    [("class Node: ...\ndef q1(): ...", "def q1(): ..."), ("class Model: ...\ndef fit(): ...", "q1 = [Model, fit]")],
)
def test_a_starter_may_have_classes(tmp_path, starter, last_line):
    tested, _ = coding.tested_by("q1", {"starter": starter, "tests": TESTS}, tmp_path)
    assert tested.starter.splitlines()[-1].startswith(last_line)


def faults_of(source, tests):
    names = [line[4:].partition("(")[0] for line in tests.splitlines() if line.startswith("def test")]
    tested = code.Tested("q1", "", "", f"import numpy as np\nimport pytest\n{tests}", dict.fromkeys(names, "1"))
    [run] = run_all([Trial("q1", ((1, f"import numpy as np\n{source}"),), tested)])
    assert not run.doubt
    return [outcome.fault for outcome in run.outcomes]


def test_an_error_arrives_as_its_own_class_and_its_ancestors(sandbox):
    source = "class Own(KeyError): ...\ndef singular(): np.linalg.inv(np.zeros((2, 2)))\ndef own(): raise Own"
    cases = [("ValueError", "singular"), ("np.linalg.LinAlgError", "singular"), ("LookupError", "own")]
    cases += [("TypeError", "singular")]
    tests = "".join(
        f"def test_{at}(student):\n    with pytest.raises({error}):\n        student.{function}()\n"
        for at, (error, function) in enumerate(cases)
    )
    assert faults_of(source, tests) == ["", "", "", "LinAlgError: Singular matrix (cell 1, line 3)"]


def test_a_change_to_an_argument_is_seen_by_the_test(sandbox):
    source = "def changes(x, into):\n    x -= 1\n    into.append(1)\ndef copies(x, into):\n    return x - 1"
    test = """def test_{0}(student):
    x, found = np.ones(2), []
    student.{0}(x, into=found)
    assert (x.tolist(), found) == ([1, 1], [])
"""
    changed, copied = faults_of(source, test.format("changes") + test.format("copies"))
    assert "([0.0, 0.0], [1])" in changed and not copied


def test_a_students_class_and_its_objects_can_be_used(sandbox):
    source = """class Mean:
    def fit(self, x):
        self.value = x.mean()
        return self
def value_of(model):
    return model.value"""
    tests = """def test_class(student):
    model = student.Mean().fit(np.array([1, 2]))
    assert model.value == student.value_of(model) == 1.5
def test_missing(student):
    student.Mean().predict()
"""
    assert faults_of(source, tests) == ["", "AttributeError: 'Mean' object has no attribute 'predict'"]


def test_a_stopped_call_costs_only_its_own_test(sandbox):
    source = "def flood():\n    while True: print('x' * 9999)\ndef one(): return 1"
    tests = "def test_flood(student):\n    student.flood()\ndef test_one(student):\n    assert student.one() == 1"
    flooded, after = faults_of(source, tests)
    assert "stopped for printing" in flooded and not after


def test_one_students_tests_leave_nothing_for_the_next(linux):
    tests = "SEEN = []\ndef test_fresh(student):\n    SEEN.append(np.random.rand())\n    assert SEEN == 0"
    assert faults_of("", tests) == faults_of("", tests)


VISIBLE = OWN + f"""visible = ["test_norm"]\nsolution = '''{NORM}{UNIT}'''"""
SECRETS = "\ndef reference(x):  # a hidden solution\n    return 271828\n\ndef test_hidden():\n    assert reference(1)\n"
CHATTY = "def norm(x):\n    print('got', x)\n    return sum(x)\n" + UNIT + HANDED


def test_a_check_runs_the_visible_tests_and_the_notebook_has_no_others(sandbox, issue, tmp_path):
    (tmp_path / "test_vectors.py").write_text(TESTS + SECRETS)
    week = issue(VISIBLE, 2)
    passed, failed = (
        check(hand_in(week, student, q1=source))
        for student, source in [("s001", NORM + UNIT + HANDED), ("s002", CHATTY)]
    )
    assert "It passes 1 of 1 visible tests" in passed.parts["q1"].reading.note
    tested = failed.sheet.parts["q1"].code
    feedback = tested.feedback(failed.parts["q1"].reading.value)
    assert not feedback.passed and feedback.sentences[1].startswith("test_norm: assert 7 == 5")
    assert feedback.printed == "got [3 4]\n"
    assert not any(word in repr(tested) for word in ("test_unit", "271828", "hidden"))


def test_tests_that_a_notebook_carries_run_only_in_the_sandbox(linux, issue, tmp_path):
    made = tmp_path / "made.txt"
    test = f"def test_norm(student):\n    assert student.norm(np.ones(1))\n    open({str(made)!r}, 'w')"
    (tmp_path / "test_vectors.py").write_text(f"import numpy as np\n{test}")
    week = issue(OWN + 'visible = ["test_norm"]', 1)
    checked = check(hand_in(week, "s001", q1=NORM + UNIT + HANDED))
    assert "PermissionError" in checked.parts["q1"].reading.note and not made.exists()


def test_code_that_does_not_parse_is_named_with_its_line_and_nothing_is_run(issue, tmp_path):
    (tmp_path / "test_vectors.py").write_text(TESTS)
    parts = read_key(issue(OWN, 1).folder).parts
    answers = {"q1": Answer(NORM.replace("(x):", "(x)") + UNIT, in_cell=False)}
    said = "Its code is not valid Python: expected ':' (line 2)."
    assert syntax_faults(parts, answers) == {"q1": said}
    assert tried_on_examples(parts, answers, lambda trials: [None for _ in trials])["q1"].spoilt == said
    assert syntax_faults(parts, {"q1": Answer(NORM + UNIT, in_cell=False)}) == {}


WITH_DATA = f"""{HEAD}
[[question]]
kind = "code"
text = "Add up the numbers in a file."
starter = "def q1(name): ..."
tests = "test_total.py"
visible = ["test_total"]
files = ["data/numbers.txt"]
"""
TOTAL = "def q1(name):\n    return sum(map(int, open(name)))"


@pytest.fixture
def with_data(issue, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/numbers.txt").write_text("1\n2\n")
    test = "def test_total(student):\n    assert student.q1('numbers.txt') == len(open('numbers.txt').read()) - 1"
    (tmp_path / "test_total.py").write_text(test)
    week = issue(WITH_DATA, 1)
    (tmp_path / "data/numbers.txt").unlink()  # the key and the notebook have it
    return week


def test_code_and_tests_read_the_questions_data_files(sandbox, with_data):
    assert "passes 1 of 1" in check(hand_in(with_data, "s001", q1=TOTAL)).parts["q1"].reading.note
    assert with_data.marks() == {"s001": ("graded", "1")}


def test_a_data_file_is_stored_once_for_the_whole_class(with_data):
    assert (with_data.folder / "key.json").read_text("utf-8").count('"contents"') == 1
    assert not code_parts(with_data.folder)["q1"].contents


def test_the_web_app_tries_code_and_its_receipt_warns_of_code_that_does_not_parse(linux, with_data):
    with Server(with_data.folder) as server:
        student = server.student(with_data.folder)

        def sent(action, text):
            return student.post(student.home, student.form() | {"q1": text, "do": action})

        passed, failed = sent("save", TOTAL), sent("save", "def q1(name):\n    print('in', name)\n    return 0")
        assert "✓ It passes 1 of 1 visible tests" in passed.words and "said right" in passed.text
        assert "✗ It passes 0 of 1" in failed.words and "in numbers.txt" in failed.words and "said wrong" in failed.text
        said = "Its code is not valid Python: expected ':' (line 1)."
        assert said in sent("save", TOTAL.replace("):", ")")).words
        assert said in sent("hand in", TOTAL.replace("):", ")")).words
        assert "Look at these again" not in sent("hand in", TOTAL).words


def test_a_student_on_the_web_downloads_the_data_files_and_no_others(with_data):
    with Server(with_data.folder) as server:
        student = server.student(with_data.folder)
        link = f"{student.home}/data/q1/numbers.txt"
        assert f'<a href="{link}">numbers.txt</a>' in student.get(student.home).text
        assert student.get(link).text == "1\n2\n"
        for missing in ("q1/quiz.toml", "q9/numbers.txt"):
            assert student.get(f"{student.home}/data/{missing}").status == 404


def test_a_running_notebook_gets_the_data_files_and_runs_the_visible_tests(with_data, tmp_path):
    notebook = nbformat.reads(json.dumps(with_code(with_data.blank("s001"), q1=TOTAL)), 4)
    NotebookClient(notebook, timeout=600).execute(cwd=tmp_path / "data")
    assert "passes 1 of 1 visible tests" in notebook.cells[-1].outputs[0].data["text/markdown"]
    assert (tmp_path / "data/numbers.txt").read_text() == "1\n2\n"


def test_the_manuals_examples(sandbox, issue, tmp_path):
    (tmp_path / "test_vectors.py").write_text(blocks("code.md", "python")[1][1])
    week = issue(HEAD + "\n".join(text for _, text in blocks("code.md", "toml")), 1)
    hand_in(week, "s001", q1=code_parts(week.folder)["q1"].model, q2=NORM + UNIT + "q2 = [norm, unit]")
    assert week.marks() == {"s001": ("graded", "6")}


def test_a_function_may_be_written_or_mended_in_a_later_cell(sandbox, issue, tmp_path):
    (tmp_path / "test_vectors.py").write_text(TESTS)
    week = issue(OWN)
    wrong_norm = "def norm(x):\n    return -1\n"
    for student, answer_cell, later_cell in [
        ("s001", {}, NORM + UNIT),
        ("s002", {"q1": wrong_norm + UNIT + HANDED}, NORM),
        ("s003", {"q1": NORM + UNIT + HANDED}, wrong_norm),
    ]:
        notebook = with_code(week.blank(student), **answer_cell)
        notebook["cells"].append(notebook["cells"][-1] | {"id": "later", "source": later_cell})
        week.hand_in(f"{student}.ipynb", notebook)
    assert [(result.status, result.total) for result in week.grade().students.values()] == [("graded", "4")] * 3


def test_a_result_or_an_import_does_not_replace_a_function(linux, issue, tmp_path):
    (tmp_path / "test_vectors.py").write_text(TESTS)
    week = issue(OWN)
    wrong = NORM.replace("x @ x", "x @ x + 1") + UNIT + HANDED
    for student, answer_cell, later_cell in [
        ("s001", NORM + UNIT + "norm = norm(np.ones(2))\n" + HANDED, ""),
        ("s002", wrong, "from numpy.linalg import norm\nlength = norm([3, 4])"),
        ("s003", wrong, "norm = np.linalg.norm"),
    ]:
        notebook = with_code(week.blank(student), q1=answer_cell)
        notebook["cells"].append(notebook["cells"][-1] | {"id": "later", "source": later_cell})
        week.hand_in(f"{student}.ipynb", notebook)
    assert list(week.marks().values()) == [("graded", "4"), ("graded", "1"), ("graded", "1")]


def test_a_renamed_function_goes_to_a_person_and_a_loop_does_not_replace_one(linux, issue, tmp_path):
    (tmp_path / "test_vectors.py").write_text(TESTS)
    week = issue(OWN, 5)
    renamed = (NORM + UNIT).replace("norm", "length").replace("unit", "scaled")
    hand_in(week, "s001", q1=NORM + UNIT + "for norm in [1, 2]:\n    print(norm)\n" + HANDED)
    hand_in(week, "s002", q1=renamed + HANDED)
    hand_in(week, "s003", q1=renamed + "q1 = [length, scaled]")
    hand_in(week, "s004", q1=NORM + UNIT.replace("unit", "scaled") + HANDED)
    week.hand_in("s005.ipynb", week.blank("s005"))
    looping, *renaming, untouched = week.grade().students.values()
    assert (looping.status, looping.total) == ("graded", "4")
    assert all("name" in result.parts["q1"].review.reason for result in renaming)
    assert untouched.parts["q1"].verdict == "blank" and "other text" not in str(untouched)


def test_a_function_that_prints_its_result_goes_to_a_person(linux, issue, tmp_path):
    (tmp_path / "test_vectors.py").write_text(TESTS)
    week = issue(OWN)
    hand_in(week, "s001", q1=NORM + UNIT.replace("return x / norm(x)", "print(x / norm(x))") + HANDED)
    hand_in(week, "s002", q1=NORM + UNIT.replace("return x / norm(x)", "print(x); return x") + HANDED)
    printing, wrong, *_ = week.grade().students.values()
    assert "prints, but returns nothing" in printing.parts["q1"].review.reason
    assert (wrong.status, wrong.total) == ("graded", "3")


def test_a_function_that_only_reports_its_progress_raises_no_doubt(linux, issue, tmp_path):
    test = "def test_norm(student):\n    student.unit(1)\n    assert student.norm(1)"
    (tmp_path / "test_vectors.py").write_text(test)
    week = issue(OWN, 1)
    hand_in(week, "s001", q1="def unit(x):\n    print('working')\ndef norm(x):\n    return 0\n" + HANDED)
    assert week.marks() == {"s001": ("graded", "0")}


def test_a_starter_that_is_a_solution_is_refused(linux, issue, tmp_path):
    (tmp_path / "test_vectors.py").write_text(TESTS)
    with pytest.raises(InputError, match="the starter passes every test"):
        issue(OWN.replace("def norm(x):\n    ...\n\ndef unit(x):\n    ...\n", NORM + UNIT))


@pytest.mark.parametrize(("file", "secret"), [("test_vectors.py", "tests"), ("model.py", "solution")])
def test_the_tests_and_the_solution_are_no_data_files(issue, tmp_path, file, secret):
    (tmp_path / "test_vectors.py").write_text(TESTS, newline="\r\n")
    (tmp_path / "model.py").write_text(NORM + UNIT)
    with pytest.raises(InputError, match=f"would put the {secret} in every notebook"):
        issue(f'{OWN}solution = "model.py"\nfiles = ["{file}"]')


@pytest.mark.parametrize(
    ("tests", "message"),
    [
        ("def test_norm(student):\n    return student.norm(0) == 0", "line 2 of tests compares"),
        ("def test_norm(student):\n    for x in (0, 1):\n        np.allclose(student.norm(x), x)", "line 3 of tests"),
        ("def test_norm(student):\n    assert (student.norm(0) == 0, 'It is not 0')", "always true"),
        ("def norm(x):\n    return 0\ndef test_norm():\n    assert norm(0) == 0", "never uses"),
    ],
)
def test_a_test_that_cannot_fail_is_refused(issue, tmp_path, tests, message):
    (tmp_path / "test_vectors.py").write_text(tests)
    with pytest.raises(InputError, match=message):
        issue(OWN)


def test_a_helper_may_return_a_comparison_and_one_may_be_expected_to_raise():
    assert not idle_check(
        "def test_norm(student):\n    def is_zero(x):\n        return x == 0\n    assert is_zero(student.norm(0))\n"
        "    with pytest.raises(TypeError):\n        student.norm(None) < 1"
    )
