import pytest
from PIL import Image

from grader import generate
from problems.topics import KINDS, kind_named
from tests.support import Week, quiz

INTRO = r"""intro = 'A <b>bold</b> ]]> & {1:SA:=x} intro ![A dot](dot.png)'"""
QUIZZES = 5  # one would have more questions than a quiz may
# For each type of answer, a key and a mistake.
TYPES = [
    ("number", "sqrt(2)/2 + ln(3)", "sqrt(2)"),
    ("vector", "[1/3, -sqrt(5), 0]", "[1, 2, 0]"),
    ("matrix", "[[1/3, 2, 0], [-4, 5, 6]]", "[[1, 2, 0], [4, 5, 6]]"),
    ("matrix", "[[1, 2], [3, 4]]", "[[1, 2], [3, 5]]"),
    ("direction", "[-3, 2]", "[2, 3]"),
    ("direction", "[0, 1, 2]", "[1, 1, 2]"),
    ("classes", "[1, -1, 1, 1]", "[1, 1, 1, -1]"),
    ("labels", "[1, 2, 3, 1]", "[1, 2, 2, 1]"),
    ("set", "[2, 70]", "[2]"),
    ("line", "y = sqrt(2)*x + 1", "y = x + 1"),
    ("region", "y <= 2*x + 1", "y >= 2*x + 1"),
]


@pytest.fixture(scope="session", params=range(QUIZZES))
def everything(tmp_path_factory, request):
    """Every ask of every kind, every type of answer in each form, and questions with several parts."""
    questions = [f'kind = "{kind}"; ask = "{ask}"' for kind in KINDS for ask in kind_named(kind).asks]
    # Canvas refuses a question whose only variant needs more than four places, as a likelihood often does.
    questions[questions.index('kind = "mle"; ask = "likelihood"')] += '; form = "choice"'
    for form in ("typed", "number", "choice"):
        questions += [
            f'kind = "formula"; text = "Find it."; type = "{name}"; form = "{form}"; answer = "{key}"; '
            f'mistakes.slip = "{wrong}"'
            for name, key, wrong in TYPES
        ]
        questions += [f'kind = "step"; ask = {list(kind_named("step").asks)}; form = "{form}"']
    questions = questions[request.param :: QUIZZES]
    options = f'kind = "choice"; text = "Which?"; options = ["$x^2$", "b ~ c", "d"]; solution = "{"So. " * 1500}"'
    questions += [f"{options}; right = 2", f"{options}; right = [1, 3]"]
    questions += [f'kind = "lloyd"; ask = "centroids"; empty = true; {INTRO}']
    week = Week(tmp_path_factory.mktemp("everything"))
    Image.new("RGB", (40, 20), "teal").save(week.root / "dot.png")
    (week.root / "quiz.toml").write_text(quiz(*questions))
    generate(week.root / "quiz.toml", week.folder, count=1)
    return week
