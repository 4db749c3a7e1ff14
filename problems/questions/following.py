"""Follow-through: it pays for a slip in one part, and never for an invented or copied pair of answers."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeAlias

from problems.answers import to_sympy
from problems.answers.base import Reading
from problems.errors import Undefined
from problems.kind import AnyKind
from problems.questions.question import Part, Question

KindOf: TypeAlias = Callable[[Question], AnyKind | None]


def _slips(earlier: Part, value: Any, decimals: int) -> list[str]:
    """The named mistakes that give this answer, and "" if it is merely close to the key."""
    asked = earlier.asked
    made = [name for name, wrong in earlier.mistakes if asked.accepts(asked.load(wrong), value, decimals)]
    key = asked.load(earlier.answer)
    # One number is too often near another student's by chance.
    close = asked.accepts(key, value, decimals) or (isinstance(key, tuple) and asked.near(key, value, decimals))
    return made or [""] * close


def own_keys(
    question: Question, part: Part, readings: Mapping[str, Reading], decimals: int, kind_of: KindOf
) -> Iterator[tuple[str, Any]]:
    """Each earlier part with a slip in it, and this part's answer if that slip were true."""
    # Two letters picked blindly fit each other far too often.
    for name in part.follows if part.form != "choice" else ():
        earlier, reading = question.parts[name], readings[name]
        if reading.state != "read" or reading.value == earlier.asked.load(earlier.answer):
            continue
        value, slips = earlier.unposed(reading.value), _slips(earlier, reading.value, decimals)
        if value is None or not slips or not (kind := kind_of(question)) or set(slips) & set(kind.idle):
            continue
        from problems.questions.given import read_given  # SymPy takes longer to load than a class to mark

        try:
            answer = kind.asks[part.ask].follows[earlier.ask](read_given(kind.given, question.given), to_sympy(value))
            stored: Any = None if answer is None else part.type.dump(answer)
        except (Undefined, ZeroDivisionError):
            continue
        if stored is not None:
            yield name, part.posed(part.type.load(stored), decimals)
