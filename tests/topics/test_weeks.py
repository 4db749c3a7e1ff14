"""Each week has a page, a starter and a share of the exams."""

import pytest

from grader import generate
from grader.issuing.starter import init
from problems.topics import TOPICS
from tests.support import ROOT, Week
from tests.topics.pages import page, path_of


@pytest.mark.parametrize("week", TOPICS)
def test_the_page_is_as_the_code_says(week):
    assert path_of(week).read_text("utf-8") == page(week), "run: python -m tests.topics.pages"
    kinds = " ".join(f"`{kind}`" for kind in TOPICS[week].kinds.split())
    assert f"| {kinds} |" in (ROOT / "docs/reference/kinds.md").read_text("utf-8")


@pytest.mark.parametrize("week", [*TOPICS, "1-12"])
def test_the_starters_key_earns_full_marks(week, tmp_path):
    init(tmp_path, week=week)
    key = generate(tmp_path / "quiz.toml", tmp_path / "week", count=2).key
    issued = Week(tmp_path)
    issued.hand_in_all()
    assert set(issued.marks(feedback=True).values()) == {("graded", str(key.worth))}
