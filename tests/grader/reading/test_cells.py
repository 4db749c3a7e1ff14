"""What a few cells say for the part q, whose key is (1/3, 2)."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.reading.attempts import attempt_of
from grader.reading.meaning import meaning, settles
from grader.reading.notebook.answers import find_answers
from grader.reading.notebook.cells import Cell
from grader.store.answers import Answer, CellCode
from grader.store.origins import Origin
from problems.answers import Labels, Line, Region, Set, Vector
from problems.questions.question import Part

POINT, RIGHT, SHOWN = Vector((2,)), "(1/3, 2)", "(0.33333333, 2)"


def read(*cells, asked=POINT):
    cells = [Cell(cell) if isinstance(cell, str) else cell for cell in cells]
    answers = find_answers(cells, {"q": Part("any", "1", asked)})
    reading, doubt = meaning("q", answers.get("q"), asked, 2)
    return reading.read_as or reading.state, bool(doubt)


def ran(source, result="array([0.33333333, 2.        ])", count=None):
    return Cell(source, result=(result,), count=count)


@pytest.mark.parametrize(
    "cells",
    [
        ["q = (1/3, 2)  # the mean, not (1, 2)\nq"],
        ["Q=(1/3,2);"],
        ["q: tuple = (1/3,  # x\n     2)"],
        ["q =\n(1/3, 2)"],
        ["q = 1/3, \\\n 2"],
        ["q = (1/3, 2) \\"],
        ["q = ... (1/3, 2)"],
        ["  q = (1/3, 2)"],
        ["q = (0, 0)\nq = (1/3, 2)"],
        ["q = (1/3, 2)", "q = ...\nq"],
        ["q = (1/3, 2)", "q = [2/6, 2]"],
        ["%matplotlib inline\n!ls (\nwhat's this?\nprint((1, 2)\nq = (1/3, 2)\nif"],
        ["a = 1/3", "b = a * 6; q = a, b"],
        ["a = 9", "a = 1/3\nq = a, 2", "a = 5"],
        ["a, b = 1/3, 2\nq = np.array([a, b])"],
        ["from fractions import Fraction as F\nq = (F(1, 3), 2)"],
        ["q = (1, 6)", "q = q / 3"],
        ["q = (1/3, 2)", "plot(x, q=5)\nprint(q == 3)\nother = f(q)"],
        ['note = """\nq = (9, 9)\n"""\nq = (1/3, 2)\n# q = (8, 8)'],
        [Cell("Some prose.\n\n# Q: a point\nq = (1/3, 2)\nq", is_code=False)],
        [Cell("```python\nq = (1/3, 2)\n```", is_code=False)],
        [ran("q = (1/3, 2)\nq", "(7, 7)")],
        ["q = (1/3, 2)", "def other():\n    q = (9, 9)\n    return q"],
        ["z = q = (1/3, 2)"],
        ["q = (1, 6)\n    / 3\nq"],
        ["q = None", "q = (1/3, 2)"],
        [ran("q = X.mean(axis=0)\nq"), "q = (1/3, 2)"],
        ["z = [1/3, 2]\nprint(z, len(z))\nq = z"],
    ],
    ids=str,
)
def test_from_the_text(cells):
    assert read(*cells) == (RIGHT, False)


@pytest.mark.parametrize(
    "cells",
    [
        [ran("q = X.mean(axis=0)\nq")],
        [ran("q = [0, 0]\nfor i in range(2):\n    q[i] = f(i)\nq")],
        [ran("q = []\nq.append(1/3)\nq.append(2)\nq")],
        [ran("z = [0, 0]\nz[0] += 1/3\nz[1] = 2\nq = z\nq")],
        [ran("means = [(1/3, 2), (5, 5)]\nq = means[0]\nq")],
        [ran("if a:\n    q = (1/3, 2)\nelse:\n    q = (9, 9)\nq")],
        [ran("def F(a, b):\n    return b / a\nq = (F(3, 1), 2)\nq")],
        [ran("q, other = solve(X)\nq")],
        ["q = X.mean(axis=0)", ran("q")],
        [ran("z = [0, 2]\nq = z\nz[0] = 1/3\nq")],
        [ran("z = [0, 0]\nfill(z)\nq = z\nq")],
        [ran("z = [0, 0]\nsame = z\nsame[0] = 1/3\nq = z\nq")],
        [Cell("def step(): print(56)\nq = step()\nprint(q)", printed="56\n[9, 9]\n[0.33333333\n 2.]\n")],
        [Cell("%%time\nq = f()\nprint(1); print('Q:', q)", printed="1\nQ: (0.33333333, 2)\nWall time: 1 ms\n")],
        [Cell('q = f()\nprint(f"{q=}")', printed="q=(0.33333333, 2)\n")],
        ["q = [0, 0]", ran("q[:] = f()\nq")],
        [Cell("q = X.mean(axis=0)\nprint(q)", printed="[0.33333333 2.        ]\n")],
    ],
    ids=str,
)
def test_from_the_saved_output(cells):
    assert read(*cells) == (SHOWN, False)


@pytest.mark.parametrize(
    ("cells", "state"),
    [
        (["q = X.mean(axis=0)\nq"], "unreadable"),
        ([ran("q = X.mean(axis=0)\nq", "Ellipsis")], "unreadable"),
        ([ran("q = X.mean(axis=0)\nX")], "unreadable"),
        ([ran("q = f()\nq"), "q = g()"], "unreadable"),
        ([ran("q = f()", count=9), ran("q", count=2)], "unreadable"),
        ([ran('q = "no idea"\nq')], "unreadable"),
        (["q = (9, 9)", "q = (1/3, 2)"], RIGHT),
        ([ran("z = [1/3, 2]\nq = z\nq", "[5, 5]")], RIGHT),
        (["z = [1/3, 2]\nfill(z)\nq = z"], "unreadable"),
        (["a = 1/3", "q = a, 2", "a = 5"], "unreadable"),
        ([ran("q = frame.mean()\nq", "     x    y\n1  0.33  2.0")], "unreadable"),
        ([Cell("q = frame.mean()\nprint(q)", printed="     x    y\n1  0.33  2.0\n")], "unreadable"),
        ([Cell("q = f()\nprint(q)\nreport()", printed="(1, 2)\n(3, 4)\n")], "unreadable"),
        (["q = ...\nq", "(1/3, 2)"], "blank"),
        (["q = ...\nq", "a = 1", "q_ = (1/3, 2)"], "blank"),
        (["q = [1/3, 2]\n[4, 5]"], RIGHT),
        (["# q = (1/3, 2)"], "blank"),
        (["q = ...\n(1/3, 2)"], "blank"),
        (["q = ...  # (1/3, 2)\nq"], "blank"),
        (["answer = (1/3, 2)"], "blank"),
    ],
    ids=str,
)
def test_what_goes_to_a_person(cells, state):
    assert read(*cells) == (state, True)


def test_an_untouched_cell_is_only_blank():
    assert read("# Q: one point, as (x, y)\nq = ...\nq", 'quiz.check("q")') == ("blank", False)


@pytest.mark.parametrize(
    ("source", "asked", "read_as"),
    [
        ("x = 3\nq = 2x + 3y = 5\nq", Line(), "2x + 3y = 5"),
        ("x, y = symbols('x y')\nc = 5\nq = Eq(2*x + 3*y, c)", Line(), "2x + 3y = 5"),
        ("q = x <= 2\n    y >= 1\nq", Region(), "x <= 2 and -y <= -1"),
        ('q = """x <= 2\ny >= 1"""', Region(), "x <= 2 and -y <= -1"),
        ("x1 = (4, 4)\nq = {x1, x3}", Set(5), "{1, 3}"),
        ('q = "x<=2"\n"y>=1"\nq', Region(), "x <= 2 and -y <= -1"),
        ("q = 25", Set(5), "{2, 5}"),
        ("q = [1]*2 + [2]", Labels(3), "[1, 1, 2]"),
        ("q = 1 2\n3 4\nq", Vector((2, 2)), "[(1, 2), (3, 4)]"),
    ],
)
def test_each_type_has_its_own_words(source, asked, read_as):
    assert read(source, asked=asked) == (read_as, False)


PROMPT, NEXT = Cell("## Q (1 mark)\n\nFind it.", False), Cell("**R (2 marks).** And this.", False)


@pytest.mark.parametrize(
    ("cells", "doubt"),
    [
        (["a = 1", PROMPT, "q = ...\nq", 'quiz.check("q")', NEXT, "b = 2"], False),
        ([PROMPT, "def q(points):\n    'Find it.'\n    ...", NEXT], False),
        ([PROMPT, "# Q: one point\nq = ...\n# Answer: a third and two\nq", NEXT], True),
        ([PROMPT, "mean = 1/3, 2", "q = ...\nq", NEXT], True),
        ([PROMPT, "q = ...\nq", 'quiz.check("q")', Cell("a third, and two", False), NEXT], True),
        ([Cell(f"{PROMPT.source}\nAnswer: (1/3, 2)", False), "q = ...\nq", NEXT], True),
    ],
)
def test_blank_means_that_nothing_was_added_between_the_prompts(cells, doubt):
    assert read(*cells) == ("blank", doubt)


def test_a_text_cell_never_replaces_an_answer():
    assert read("q = (1/3, 2)", Cell("Q = hard, I found", False)) == (RIGHT, False)
    assert read("q = (1/3, 2)", Cell("q = (5, 5)", False)) == (RIGHT, True)


def test_an_answer_carries_only_the_code_that_it_depends_on():
    sources = [
        "%matplotlib inline\nimport numpy as np\nimport absent",
        "this is broken (",
        "def mean(rows):\n    return np.mean(rows, axis=0)\nunused = absent.f(); X = [[0, 2]]",
        "X.append([2, 2])\nq = mean(X)\nq",
        "def f(rows):\n    return helper(rows)\n\ndef helper(rows):\n    return np.sum(rows)",
    ]
    answers = find_answers(list(map(Cell, sources)), dict.fromkeys("qf", Part("any", "1", POINT)))
    imports = CellCode(1, "\nimport numpy as np")
    assert answers["q"].code == (
        imports,
        CellCode(3, "def mean(rows):\n    return np.mean(rows, axis=0)\nX = [[0, 2]]"),
        CellCode(4, "X.append([2, 2])\nq = mean(X)"),
    )
    assert answers["f"].defines and answers["f"].code == (imports, CellCode(5, sources[4]))
    assert settles(answers["q"], POINT, 2) and not settles(Answer("(1, 2"), POINT, 2)


@pytest.mark.parametrize(
    ("stored", "read_as"),
    [
        (Answer("X.mean(axis=0)", outputs=("array([0.33333333, 2.])",)), SHOWN),
        (Answer("(1/3, 2", outputs=("(5, 5)",)), ""),
        (Answer("(1/3, 2)", outputs=("(5, 5)",)), RIGHT),
        (Answer("z[0]", computed=True, outputs=("Ellipsis",)), ""),
    ],
)
def test_answers_as_format_1_stored_them(stored, read_as):
    assert meaning("q", stored, POINT, 2)[0].read_as == read_as


def test_code_past_the_limit_is_refused():
    source = "a0 = [1]\n" + "".join(f"a{n + 1} = a{n}\n" for n in range(400)) + "a0[0] = 1\n" * 400 + "q = a0"
    found = attempt_of("a.ipynb", [Cell(source)], Origin(), {"q": Part("any", "1", POINT)})
    assert "past the limit of 100,000 uses" in found.fault


def test_names_cannot_multiply_without_bound():
    doubling = "a = [1, 1]\n" + "a = [a, a, a, a, a, a, a, a]\n" * 18
    assert read(doubling + "q = a") == ("unreadable", True)


PIECES = [
    *"q=a()[]{},;:#'\"\\\n\n .1/%!",
    "q = ",
    "...",
    "    ",
    "if a:",
    '"""',
    "print(q)",
    "a.append(",
    "\ud800",
    "\0",
    "def f(a):",
    "f(q)",
    "display(q)",
    "q\n",
    "é",
]
TEXT = st.lists(st.sampled_from(PIECES), max_size=20).map("".join)


@given(st.lists(st.builds(Cell, TEXT, st.booleans(), st.tuples(TEXT), TEXT, st.integers(0, 3)), max_size=3))
def test_any_cells_give_a_reading(cells):
    assert read(*cells)[0]


@pytest.mark.parametrize("unit", ["a", "a.", "a[", '\\"', "q "])
def test_a_long_cell_is_read_in_one_sweep(unit):
    """Each of these would take minutes if a pattern looked back over the cell for every character."""
    assert read(unit * (190_000 // len(unit)), "q = (1/3, 2)") == (RIGHT, False)
