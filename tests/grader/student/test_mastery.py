"""The rules of mastery, and simulated students who follow them on real questions."""

from datetime import date, timedelta
from itertools import count, islice, pairwise

import pytest

from grader.student.aiming import MOST_DRAWS, catches, first_that_catches, mistakes_shown, practice_seed
from grader.student.mastery import FirstAnswer, Progress, Skill, SkillMistake, progress_of
from problems.drawing.variant import Recipe, draw
from problems.questions.marking import mark_question
from problems.questions.stated import settings_of
from problems.topics import kind_named

START = date(2031, 1, 13)
KNN, SPLIT, TREE = (Skill(7, kind) for kind in ("knn", "split", "tree"))
MANHATTAN = SkillMistake(KNN, "label", "manhattan")


def on(day, verdict, skill=KNN, **details):
    return FirstAnswer(START + timedelta(day), skill, "label", verdict, **details)


def drawing(kind, ask):
    recipe = Recipe("answer", kind_named(kind), settings_of(kind_named(kind), [ask]))
    return lambda seed: draw(recipe, seed).question


@pytest.mark.parametrize(
    ("answers", "mastered"),
    [
        ([on(0, "right")] * 9, False),
        ([on(0, "right"), on(1, "right")], False),
        ([on(0, "right"), on(0, "right"), on(1, "right")], True),
        ([on(0, "right"), on(0, "right"), on(1, "helped")], False),
        ([on(0, "right"), on(0, "right"), on(1, "right"), on(2, "wrong")], False),
        ([on(0, "wrong"), on(0, "right"), on(1, "right"), on(3, "right")], False),
        ([on(0, "wrong"), on(0, "right"), on(1, "right"), on(4, "right")], True),
    ],
)
def test_mastery_takes_several_unaided_answers_on_more_than_one_day(answers, mastered):
    assert progress_of(answers).is_mastered(KNN) == mastered


def test_only_data_that_catch_a_mistake_show_that_it_is_gone():
    wrong = on(0, "wrong", made=("manhattan",))
    assert progress_of([wrong, *(on(day, "right") for day in range(9))]).reviews[MANHATTAN].avoided == 0
    assert not progress_of([wrong, *(on(day, "right", catches=("manhattan",)) for day in range(5))]).reviews


def test_a_mistake_that_is_made_again_starts_again():
    wrong, right = {"made": ("manhattan",)}, {"catches": ("manhattan",)}
    answers = [on(0, "wrong", **wrong), on(0, "right", **right), on(1, "right", **right), on(4, "wrong", **wrong)]
    review = progress_of(answers).reviews[MANHATTAN]
    assert (review.avoided, review.due) == (0, START + timedelta(4))


def test_the_weakest_skill_is_first_and_a_mastered_one_last():
    answers = [on(day, "right") for day in range(3)] + [on(0, "wrong", TREE)]
    assert progress_of(answers).weakest([KNN, SPLIT, TREE], START) == [TREE, SPLIT, KNN]


@pytest.mark.parametrize(
    ("kind", "ask", "misconception"),
    [("knn", "label", "manhattan"), ("pca", "variance", "divided-by-n-minus-one"), ("concept", "true", None)],
)
def test_a_student_meets_their_misconception_until_it_is_mastered_and_then_no_more(kind, ask, misconception):
    """They answer four questions a day for a month, and learn better the third time that they are caught."""
    skill, question_of, numbers = Skill(3, kind), drawing(kind, ask), count()
    misconception = misconception or question_of(0).given["statements"][0]
    progress, caught, returns = Progress(), [], []
    for today in (START + timedelta(day) for day in range(30) for _ in range(4)):
        review = progress.next_review([skill], today)
        number = next(numbers)
        if review:
            number = first_that_catches(question_of, ask, review.mistake.name, islice(numbers, MOST_DRAWS))
            returns.append(today)
        question = question_of(practice_seed(number))
        part = question.parts["answer"]
        shows = misconception in catches(question, part)
        assert shows or not review
        answer = part.answer
        if shows and len(caught) < 3:
            caught.append(today)
            if kind == "concept":
                answer = sorted({*answer} ^ {question.given["statements"].index(misconception) + 1})
            else:
                answer = dict(part.mistakes)[misconception]
        reading = part.asked.read(part.asked.show(part.asked.load(answer)))
        mark = mark_question(question, {"answer": reading}, 2, lambda _: None)["answer"]
        made = mistakes_shown(question, part, mark.mistakes, mark.read_as) if mark.verdict == "wrong" else ()
        progress.add(FirstAnswer(today, skill, ask, mark.verdict, made, catches(question, part)))
        assert not (progress.is_mastered(skill) and progress.reviews)
    assert len(caught) == 3 and progress.is_mastered(skill)
    since_learning = [caught[-1], *(day for day in returns if day > caught[-1])]
    assert [(later - earlier).days for earlier, later in pairwise(since_learning)] == [1, 3]
    assert returns[-1] <= caught[-1] + timedelta(5)
