"""A correction to an own question's key alone marks the work again, with no question asked."""

import pytest

from grader import generate
from tests.support import quiz

SHOWN = 'kind = "formula"; text = "{{ a }} {{ b }}"; vary = { a = [1], b = [3] }; '
WORD = 'kind = "formula"; type = "word"; text = "?"; answer = ["lasso"]; wrong = ["ridge"]'
CHOICE = 'kind = "choice"; text = "{{ a }}?"; vary.a = "1..9"; options = ["{{ a }}", "0"]; shuffle = false; '


@pytest.mark.parametrize(
    ("question", "old", "new", "typed", "before", "after"),
    [
        (WORD, '["lasso"]', '["lasso", "L1"]', '"l1"', "unreadable", "right"),
        (WORD, '["ridge"]', '["ridge", "L2"]', '"l2"', "unreadable", "wrong"),
        (SHOWN + 'answer = "a/b"', "answer", "tolerance = 0.05\nanswer", "0.3", "wrong", "right"),
        (SHOWN + 'answer = "a/b"', "answer", "decimals = 4\nanswer", "0.33", "right", "right"),
        (SHOWN + 'answer = "a/b"', "answer", 'accept = ["b/a"]\nanswer', "3", "wrong", "right"),
        (SHOWN + 'answer = "b/a"', "b/a", "a/(10*b)", "0.03", "wrong", "right"),
        (SHOWN + 'variables = ["w"]; answer = "b*w"', "b*w", "b*w^2", '"3w²"', "wrong", "right"),
        (CHOICE + "right = 1", "right = 1", "right = 1\naccept = 2", '"B"', "wrong", "right"),
        (CHOICE + 'right = "1 if a > 0 else 2"', "a > 0", "a < 0", '"B"', "wrong", "right"),
    ],
)
def test_the_work_is_marked_again(issue, question, old, new, typed, before, after):
    week = issue(quiz(question), count=1)
    week.hand_in("s001.ipynb", week.notebook("s001", q1=typed))
    assert week.grade().students["s001"].parts["q1"].verdict == before
    (week.root / "quiz.toml").write_text(quiz(question).replace(old, new), "utf-8")
    generate(week.root / "quiz.toml", week.folder, force=True)
    assert week.grade().students["s001"].parts["q1"].verdict == after
