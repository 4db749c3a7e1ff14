"""Answers and mistaken answers on data of a test's own."""

from grader import solve
from problems.drawing.parts import spoilt_workings, typed_part
from problems.questions.given import read_given
from problems.topics import kind_named


def mistaken(name, ask, data):
    """Each mistake's answer as JSON holds it, and the key under the name ""."""
    kind = kind_named(name)
    given = read_given(kind.given, data)
    working = kind.work(given)
    part = typed_part(kind, ask, given, working, spoilt_workings(kind, given, working))
    return {"": part.answer, **dict(part.mistakes)}


def check_solved(agrees, name, data):
    """Something is solved, its page can be written, and the topic's oracle agrees with every answer."""
    solution = solve(name, data)
    assert solution and "Answers" in solution.page()
    for ask, answer in solution.items():
        assert agrees(name, ask, solution.wording.question.given, answer), ask
