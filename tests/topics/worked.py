"""An ask's key and mistaken answers on data of a test's own."""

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
