"""List the questions that can be added to a quiz: starters for one's own, those of a bank, and the built-in kinds.

`shelves` returns the offers for the editor's page, under their headings. Each has a short text, its `pick`, which the
page sends back when it is chosen. `picked` turns that into the new question's table for the quiz file.
"""

from collections.abc import Callable
from typing import NamedTuple

from grader.editing.toml_text import Settings
from grader.editing.words import starters
from problems.errors import InputError
from problems.topics import ANY_WEEK, KINDS, TOPICS, kind_named
from templates.titles import kind_title, kinds_matching


class OfferedKind(NamedTuple):
    """One entry on the page for adding a question."""

    pick: str  # what a form sends for it: "own NAME", "kind KIND WEEK" or "use FILE#ID"
    title: str
    about: str


def picked(pick: str, banked: Callable[[], list[OfferedKind]]) -> Settings:
    """Return the question that an offer stands for. A form can name nothing else."""
    source, _, name = pick.partition(" ")
    kind, _, week = name.partition(" ")
    if source == "own" and name in starters():
        return starters()[name].question
    if source == "kind" and kind in KINDS and week in ("", *map(str, TOPICS)):
        return {"kind": kind} | ({"week": int(week)} if week else {})
    if source == "use" and any(offer.pick == pick for offer in banked()):
        return {"use": name}
    raise InputError("choose a question to add.")


def _of_kind(kind: str, week: int | None = None) -> OfferedKind:
    """Return the offer of a built-in kind. Only a kind in `ANY_WEEK`, which serves every week, is given a `week`."""
    return OfferedKind(f"kind {kind} {week or ''}".strip(), kind_title(kind), kind_named(kind).about)


def _has_words(offer: OfferedKind, search: str) -> bool:
    return all(word in f"{offer.title} {offer.about}".lower() for word in search.lower().split())


def shelves(search: str, banked: list[OfferedKind]) -> dict[str, list[OfferedKind]]:
    """Return the offers under their headings: all of them, or those that a search finds."""
    own = [OfferedKind(f"own {name}", starter.title, starter.about) for name, starter in starters().items()]
    if search:
        any_week = [offer for offer in map(_of_kind, ANY_WEEK) if _has_words(offer, search)]
        found = {
            "Built in": [*map(_of_kind, kinds_matching(search)), *any_week],
            "From your bank": [offer for offer in banked if _has_words(offer, search)],
            "Write your own": [offer for offer in own if _has_words(offer, search)],
        }
    else:
        found = {"Write your own": own, "From your bank": banked}
        for week, topic in TOPICS.items():
            offers = [*map(_of_kind, topic.kinds.split()), *(_of_kind(kind, week) for kind in ANY_WEEK)]
            found[f"Week {week}: {topic.title}"] = offers
    return {heading: offers for heading, offers in found.items() if offers}
