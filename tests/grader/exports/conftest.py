import pytest

from grader import generate
from problems.topics import KINDS, kind_named
from tests.support import Week, quiz

INTRO = r"""intro = 'A <b>bold</b> ]]> & {1:SA:=x} intro'"""


@pytest.fixture(scope="session")
def everything(tmp_path_factory):
    """Every ask alone, and every kind with all its asks in each form."""
    questions = [f'kind = "{kind}"; ask = "{ask}"' for kind in KINDS for ask in kind_named(kind).asks]
    for form in ("typed", "number", "choice"):
        questions += [f'kind = "{kind}"; ask = {list(kind_named(kind).asks)}; form = "{form}"' for kind in KINDS]
    questions += [f'kind = "lloyd"; ask = "centroids"; empty = true; {INTRO}']
    week = Week(tmp_path_factory.mktemp("everything"))
    (week.root / "quiz.toml").write_text(quiz(*questions))
    generate(week.root / "quiz.toml", week.folder, count=2)
    return week
