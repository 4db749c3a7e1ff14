import re
import tomllib
from copy import deepcopy
from random import Random

import pytest

from grader.editing.toml_text import Sections, written
from problems.errors import InputError

QUIZ = r"""# Week 3, as set in January
name = "week3"   # never rename
seed = "secret"
# decimals = 3

# The warm-up
[[question]]
kind = "assign"      # one pass
difficulty = "hard"  # it was too easy last year
# partial = true

# The one from the exam,
# with its parts
[[question]]  # keep
kind = "formula"
text = '''Not a header:
[[question]]
# and not a comment
'''
let.n = "a + b"
let.m = "n + 1"  # dotted

[question.vary]
a = "1..9"  # small
b = [
  [1, 2],  # a point
  [3, 4],
]

[[question.part]]
text = 'Find $\frac{1}{n}$.'
answer = "1/n"
mistakes.odds = { answer = "a/b", text = "No # comment." }

# the hard part
[[question.part]]
text = "Again."
answer = "1/m"

[[question]]
kind = "choice"
options = ["a", "b"]
right = 1

[credit]  # for every question
tie-to-smallest = 0.5
"""
COMMENTS = re.findall(r"# (?!and not|comment\.)[^\n]*", QUIZ)
TEXTS = ["", "plain", r"$\frac{a}{b}$", "it's", r"it's $\pi$", r"$f\prime$ f'", 'a "word"', "two\nlines", "\nfirst"]
TEXTS += [
    "\\alpha\n\\beta",
    "'''\\",
    '"""\n"',
    "tab\t\\x",
    "a\r\nb",
    "\x00\x7f\x1b",
    "é ≥ 😀",
    "# no\n[[question]]",
    "end\\",
]


@pytest.fixture
def quiz():
    return Sections.of(QUIZ, "question")


def test_a_file_that_is_not_changed_is_written_as_it_was(quiz):
    assert quiz.text == QUIZ
    assert quiz.top | {"question": quiz.entries} == tomllib.loads(QUIZ)


def test_only_the_line_of_a_changed_setting_changes(quiz):
    changed = quiz.with_entry(0, quiz[0] | {"difficulty": "easy"})
    assert changed.text == QUIZ.replace('"hard"', '"easy"')


def test_a_question_moves_with_the_comments_above_and_in_it(quiz):
    text = quiz.moved(1, 0).text
    assert "# decimals = 3\n\n# The one from the exam,\n# with its parts\n[[question]]  # keep\n" in text
    assert 'answer = "1/m"\n\n# The warm-up\n[[question]]\n' in text
    assert quiz.moved(1, 0).moved(0, 1).text == QUIZ


def test_removing_the_last_question_keeps_the_table_under_it(quiz):
    assert tomllib.loads(quiz.removed(2).text)["credit"] == {"tie-to-smallest": 0.5}


def test_a_new_section_stands_with_the_others(quiz):
    assert 'right = 1\n\n[[question]]\nkind = "step"\n\n[credit]' in quiz.added({"kind": "step"}).text


@pytest.mark.parametrize("text", TEXTS)
def test_any_text_is_read_back_as_it_was_typed(text):
    value = [text, {text: text}]
    assert tomllib.loads(f"value = {written(value)}")["value"] == value


def test_tex_is_written_as_an_author_would_write_it():
    assert written({"a": r"$\nu$"}) == r"{ a = '$\nu$' }"


def test_questions_written_as_one_list_are_refused():
    with pytest.raises(InputError, match="two brackets"):
        Sections.of('question = [{ kind = "assign" }]', "question")


def _edit(random, table):
    name = random.choice([*table, "marks", "vary", "let", "hint", "mistakes"])
    there = table.get(name)
    if name == "part" and random.random() < 0.7:
        _edit(random, random.choice(there))
    elif name == "part":
        there.append({"text": "More."}) if len(there) < 2 or random.random() < 0.5 else there.pop(0)
    elif isinstance(there, dict) and there and random.random() < 0.7:
        _edit(random, there)
    elif name in table and random.random() < 0.4:
        del table[name]
    else:
        table[name] = random.choice([random.choice(TEXTS), 2, 0.5, True, TEXTS[:9] * 2, {"z": 1, "a": {"b": [1]}}])


@pytest.mark.parametrize("seed", range(40))
def test_no_run_of_edits_loses_a_comment_or_changes_another_value(quiz, seed):
    random, expected = Random(seed), tomllib.loads(QUIZ)
    for _ in range(8):
        at = random.randrange(4)
        if at == 3:
            top = deepcopy(quiz.top)
            _edit(random, top)
            quiz, expected = quiz.with_top(top), top | {"question": expected["question"]}
        else:
            _edit(random, expected["question"][at])
            quiz = quiz.with_entry(at, expected["question"][at])
        quiz = Sections.of(quiz.text, "question")
        assert tomllib.loads(quiz.text) == expected
    assert [comment for comment in COMMENTS if comment not in quiz.text] == []


def test_a_question_that_is_commented_out_outlives_the_one_above_it():
    text = '[[question]]\nkind = "a"\n# its own\n\n# [[question]]\n# kind = "b"\n\n[[question]]\nkind = "c"\n'
    assert Sections.of(text, "question").removed(0).text == '# [[question]]\n# kind = "b"\n\n[[question]]\nkind = "c"\n'
