"""A student's id in bubbles, for a sheet that was not printed with it. Only the characters that differ are asked.

If a class's ids run from "s2401" to "s2499", only the last two places tell them apart, so the sheet has bubbles for
just those. An id's spelling is its characters at the places that are asked, here "01". Printing uses `telling_places`
and `alphabet`, and scanning looks up what was filled in by `by_spelling`.
"""

from collections.abc import Collection, Sequence
from string import digits

from grader.store.ids import caseless

MAX_PLACES = 12
NO_CHARACTER = " "  # stands in each place past the end of a short id


def spelling(student: str, places: Sequence[int]) -> str:
    """Return the characters of an id at these places, which count from 0."""
    characters = caseless(student)
    return "".join(characters[place : place + 1] or NO_CHARACTER for place in places)


def telling_places(students: Collection[str]) -> tuple[int, ...]:
    """Return the places at which the class's ids differ, as far as is needed to tell them all apart.

    There are none if that takes too many. Students then only write their ids, and a TA reads them.
    """
    places: list[int] = []
    for place in range(max(map(len, map(caseless, students)), default=0)):
        if len({spelling(student, places) for student in students}) == len(students):
            break
        if len({spelling(student, [place]) for student in students}) > 1:
            places.append(place)
    return tuple(places) if len(places) <= MAX_PLACES else ()


def alphabet(students: Collection[str], place: int) -> str:
    """Return the characters that get a bubble at one place. If any id has a digit there, all ten get one."""
    characters = {spelling(student, [place]) for student in students}
    if characters & set(digits):
        characters |= set(digits)
    return "".join(sorted(characters, key=lambda character: (character == NO_CHARACTER, character)))


def by_spelling(students: Collection[str], places: Sequence[int]) -> dict[str, list[str]]:
    """Return the students whom each way of filling the bubbles fits. A late joiner may share one with a classmate."""
    fitting: dict[str, list[str]] = {}
    for student in students:
        fitting.setdefault(spelling(student, places), []).append(student)
    return fitting
