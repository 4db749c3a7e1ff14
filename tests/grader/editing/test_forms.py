import re
import tomllib
from pathlib import Path

import pytest

from grader.editing.boxes import BoxError, controls
from grader.editing.examples import DraftQuestion
from grader.editing.faults import place_of
from grader.editing.forms import question_form
from grader.editing.questions import with_part, with_question, with_question_moved, without_question
from grader.editing.toml_text import Sections
from grader.editing.words import starters
from problems.errors import InputError
from problems.topics import KINDS, kind_named
from tests.grader.editing.forms import as_shown, edited

DOCS = Path(__file__).parents[3] / "docs/reference"
IN_THE_MANUAL = [
    question
    for page in ("quiz-file.md", "own-questions.md")
    for text in re.findall(r"```toml\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)
    for question in tomllib.loads(text).get("question", [])
]
CHOICE = {"kind": "choice", "text": "Which?", "options": ["Red", "Green", "Blue"], "right": "Green"}
FORMULA = {
    "kind": "formula",
    "text": "Add {{ a }} and {{ b }}.",
    "vary": {"a": "1..9", "b": [10, 20]},
    "answer": "a + b",
}
PARTS = {name: FORMULA[name] for name in ("kind", "text", "vary")}
PARTS["part"] = [{"text": "Sum?", "answer": "a + b"}, {"text": "Product?", "answer": "a*b"}]


def draft(folder, stated):
    return DraftQuestion(folder, folder / "quiz.toml", {}, stated, 0)


@pytest.mark.parametrize(
    "stated", [*IN_THE_MANUAL, *({"kind": kind} for kind in KINDS)], ids=lambda stated: stated.get("kind")
)
def test_a_form_that_is_sent_as_it_was_shown_changes_nothing(tmp_path, stated):
    assert repr(edited(tmp_path, stated, {})) == repr(stated)


@pytest.mark.parametrize("stated", IN_THE_MANUAL, ids=lambda stated: stated.get("kind"))
def test_every_setting_in_the_manual_has_a_box_of_its_own(tmp_path, stated):
    assert "Other settings in the file" not in [group.title for group in question_form(stated, tmp_path)]


@pytest.mark.parametrize("kind", KINDS)
def test_each_setting_of_a_kind_has_one_box(tmp_path, kind):
    names = [group.prefix + field.setting for group, field in controls(question_form({"kind": kind}, tmp_path))]
    assert len(names) == len(set(names))
    assert {f"set.{name}" for name in kind_named(kind).setting_names} <= set(names)


@pytest.mark.parametrize("starter", starters())
def test_a_starter_works_as_it_is(tmp_path, starter):
    assert draft(tmp_path, starters()[starter].question).example().question.worth > 0


@pytest.mark.parametrize(
    ("stated", "typed", "changes"),
    [
        (
            {"kind": "step"},
            {"n": " 7 ", "difficulty": "hard", "figure": "false"},
            {"n": 7, "difficulty": "hard", "figure": False},
        ),
        ({"kind": "step", "n": 7}, {"n": ""}, {"n": None}),
        ({"kind": "step", "nn": 7}, {"nn": ""}, {"nn": None}),
        (
            {"kind": "assign"},
            {"ask.2.ask": "moved", "marks": "1, 1/2"},
            {"ask": ["labels", "moved"], "marks": [1, "1/2"]},
        ),
        ({"kind": "step"}, {"n": "nan"}, {"n": "nan"}),
        ({"kind": "step", "given": "none"}, {"marks": "2"}, {"marks": 2}),
        ({"kind": "concept"}, {"week": "1-4"}, {"week": "1-4"}),
        (
            {"kind": "assign"},
            {"credit.1.name": "tie-to-smallest", "credit.1.share": "0.25"},
            {"credit": {"tie-to-smallest": 0.25}},
        ),
        ({"kind": "bisector"}, {"given.centroids": "1\t3\r\n7\t5"}, {"given": {"centroids": [[1, 3], [7, 5]]}}),
        ({"kind": "bisector", "given": {"pair": [1, 2]}}, {"given.pair": ""}, {"given": None}),
        (CHOICE, {"options.1.text": ""}, {"options": ["Green", "Blue"], "right": 1}),
        (CHOICE, {"options.3.right": "yes"}, {"right": [2, 3]}),
        (CHOICE, {"several": "yes"}, {"right": [2]}),
        (CHOICE, {"options.1.text": "2"}, {"options": ["2", "Green", "Blue"]}),
        (CHOICE, {"text": "true"}, {"text": "true"}),
        (FORMULA, {"vary.2.values": "1/2, 0.3, 4..6"}, {"vary": {"a": "1..9", "b": ["1/2", 0.3, "4..6"]}}),
        (FORMULA, {"vary.2.values": "5"}, {"vary": {"a": "1..9", "b": [5]}}),
        (FORMULA, {"vary.2.values": "[1, 2], [3, 4]"}, {"vary": {"a": "1..9", "b": [[1, 2], [3, 4]]}}),
        (FORMULA, {"vary.1.size": "3x2"}, {"vary": {"a": {"shape": [3, 2], "values": "1..9"}, "b": [10, 20]}}),
        (
            FORMULA,
            {"require": "a < b\r\n\r\na > 1", "answer": "0.10"},
            {"require": ["a < b", "a > 1"], "answer": "0.10"},
        ),
        (FORMULA, {"mistakes.1.formula": "a - b"}, {"mistakes": {"mistake-1": "a - b"}}),
        (PARTS, {"part.1.marks": "2"}, {"part": [PARTS["part"][0], PARTS["part"][1] | {"marks": 2}]}),
    ],
)
def test_what_is_typed_becomes_the_setting_that_it_means(tmp_path, stated, typed, changes):
    expected = {name: value for name, value in (stated | changes).items() if value is not None}
    assert edited(tmp_path, stated, typed) == expected


def test_two_rows_of_one_name_are_refused_and_neither_is_dropped(tmp_path):
    with pytest.raises(BoxError, match='two rows are called "a"') as refusal:
        edited(tmp_path, FORMULA, {"vary.2.name": "a"})
    assert refusal.value.box == "set.vary"


@pytest.mark.parametrize(
    ("stated", "typed", "place"),
    [
        ({"kind": "assign"}, {"k": "99"}, "k"),
        ({"kind": "assign"}, {"n": "many"}, "n"),
        ({"kind": "assign"}, {"marks": "1, 2"}, "marks"),
        ({"kind": "assign"}, {"difficulty": "hard", "k": "2"}, "k"),
        ({"kind": "assign"}, {"id": "2x"}, "id"),
        ({"kind": "assign"}, {"ask.2.ask": "labels"}, "ask"),
        ({"kind": "assign"}, {"text": "{{ nothing }}"}, "text"),
        ({"kind": "bisector"}, {"given.centroids": "(1, 3) (7, 5)", "given.pair": "1, 2, 3"}, "given.pair"),
        (CHOICE, {"options.2.right": ""}, "options"),
        (CHOICE, {"options.3.text": "Red"}, "options"),
        (CHOICE, {"text": ""}, "text"),
        (FORMULA, {"answer": "a + text"}, "answer"),
        (FORMULA, {"answer": ""}, "answer"),
        (FORMULA, {"text": "{{ c }}"}, "text"),
        (FORMULA, {"vary.2.values": "9..1"}, "vary.2"),
        (FORMULA, {"vary.2.name": "b c"}, "vary.2"),
        (FORMULA, {"let.1.name": "n", "let.1.formula": "a +"}, "let.1"),
        (FORMULA, {"require": "a > 100"}, "require"),
        (FORMULA, {"mistakes.1.name": "same", "mistakes.1.formula": "b + a"}, "mistakes.1"),
        (FORMULA, {"solution": "{{ 1 + }}"}, "solution"),
        (PARTS, {"part.1.answer": "a*c"}, "part.1.answer"),
        (PARTS, {"part.1.answer": ""}, "part.1.answer"),
        (PARTS, {"part.1.text": "{{ c }}"}, "part.1.text"),
    ],
)
def test_a_refusal_is_put_at_the_box_that_caused_it(tmp_path, stated, typed, place):
    changed, form = edited(tmp_path, stated, typed), question_form(stated, tmp_path)
    with pytest.raises(InputError) as refusal:
        draft(tmp_path, changed).example()
    texts = as_shown(form, stated) | {f"set.{name}": text for name, text in typed.items()}
    assert place_of(str(refusal.value), form, texts) == f"set.{place}", refusal.value


def test_a_picture_whose_name_no_file_could_have_is_refused_in_words(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        draft(tmp_path, CHOICE | {"intro": f"![it]({'b' * 290})"}).example()


def test_a_second_part_keeps_the_answer_as_the_first():
    assert with_part(FORMULA)["part"] == [{"text": "", "answer": "a + b"}, {"text": ""}]


def test_copying_is_weighed_by_marks(tmp_path):
    parts = [{"text": "One?", "answer": "1", "marks": 3}, {"text": "Which?", "answer": "b", "marks": 1}]
    assert draft(tmp_path, PARTS | {"part": parts}).spread().copying == pytest.approx((3 + 1 / 2) / 4, abs=0.01)


QUIZ = Sections.of('[[question]]\nkind = "assign"\n[[question]]\nkind = "step"\n', "question")


def test_until_students_have_seen_a_quiz_its_questions_are_numbered_by_place():
    changed = with_question(with_question_moved(QUIZ, 1, 0), {"kind": "knn"})
    assert changed.entries == [{"kind": "step"}, {"kind": "assign"}, {"kind": "knn"}]


def test_afterwards_each_keeps_its_id_and_none_is_used_again():
    seen = ["q1", "q2"]
    assert with_question_moved(QUIZ, 1, 0, seen).entries == [
        {"kind": "step", "id": "q2"},
        {"kind": "assign", "id": "q1"},
    ]
    changed = with_question(without_question(QUIZ, 1, seen), {"kind": "knn"}, seen)
    assert changed.entries == [{"kind": "assign", "id": "q1"}, {"kind": "knn", "id": "q3"}]
