"""Aim a practice question at one mistake, and tell which mistakes a wrong answer shows.

Each kind of question names the mistakes that students make in it, such as forgetting to centre the data. A variant,
which is one draw of the question's numbers, catches a mistake if making it would give a wrong answer. To bring a
student's mistake back for practice (mastery.py), variants are drawn until one catches it.
"""

from collections.abc import Callable, Iterable

from problems.drawing.variant import seed_of
from problems.questions.question import Part, Question

# The rarest of the built-in mistakes shows in about one variant of twelve.
MOST_DRAWS = 150


def _statements(question: Question) -> dict[int, str]:
    """Return the names of a true-or-false question's statements, by their numbers. An instructor's own have none."""
    listed = question.given.get("statements", ()) if question.kind == "concept" and not question.own else ()
    return {number: name for number, name in enumerate(listed, 1) if isinstance(name, str)}


def catches(question: Question, part: Part) -> tuple[str, ...]:
    """Return the mistakes that would spoil the answer to this part. To misjudge a statement is one, by its name."""
    return (*dict.fromkeys(name for name, _ in part.mistakes), *_statements(question).values())


def mistakes_shown(question: Question, part: Part, named: tuple[str, ...], read_as: str) -> tuple[str, ...]:
    """Return the mistakes that a wrong answer is sure to show.

    `named` are those that would give this answer. If there are two, neither is claimed.
    """
    statements = _statements(question)
    # Only a typed true-or-false answer says more: each statement that it judges wrongly is a mistake of its own.
    if named or not statements or part.form != "typed":
        return named if len(named) == 1 else ()
    reading = part.asked.read(read_as)  # `read_as` is the student's answer, as marking showed it back to them
    if reading.state != "read":
        return ()
    # Both list the numbers of the statements that are held to be true.
    misjudged = set(reading.value) ^ set(part.answer)
    return tuple(name for number, name in statements.items() if number in misjudged)


def practice_seed(number: int) -> int:
    """Return the seed of the practice question with this number. It is never one that a quiz file could give."""
    return seed_of("fresh", str(number))


def first_that_catches(draw: Callable[[int], Question], ask: str, mistake: str, numbers: Iterable[int]) -> int | None:
    """Return the first of these numbers whose question would show the mistake, or None if none would."""
    for number in numbers:
        question = draw(practice_seed(number))
        if any(part.ask == ask and mistake in catches(question, part) for part in question.parts.values()):
            return number
    return None
