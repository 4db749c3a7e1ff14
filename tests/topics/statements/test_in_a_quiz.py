"""Several `concept` questions in one quiz ask about different ideas, since one statement gives its twins away."""

from grader.issuing.quiz_file import read_quiz
from grader.issuing.variants import draw_questions
from problems.topics.concept import ideas_of

DRAWN = '[[question]]\nkind = "concept"\nweek = 3\n'


def ideas_asked(folder, questions, student):
    path = folder / "quiz.toml"
    path.write_text('name = "a"\nseed = "b"\n' + "".join(questions))
    wordings = draw_questions(read_quiz(path), student).values()
    return [name.rpartition("-")[0] for wording in wordings for name in wording.question.given["statements"]]


def test_no_idea_comes_twice(tmp_path):
    over_weeks = '[[question]]\nkind = "concept"\nweek = "2-3"\n'
    named = DRAWN + 'given.statements = ["lloyd-guarantee-aa", "extreme-k-ab"]\n'
    for student in "abcdefgh":
        ideas = ideas_asked(tmp_path, [DRAWN, DRAWN, over_weeks, named], student)
        assert len(set(ideas)) == len(ideas) == 17


def test_an_idea_comes_again_only_when_none_is_left(tmp_path):
    ideas = ideas_asked(tmp_path, [DRAWN + "n = 12\n"] * 2, "a")
    assert len(ideas) == 24 and set(ideas) == set(ideas_of(3))
