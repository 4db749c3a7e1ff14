"""Find the data that a seed could give a question, each with its working, its keys and its mistaken answers.

A search has three steps: the kind proposes data, it works them out to see whether they suit, and each ask's answers are
found. Every step is a lazy stream, because the first candidate is usually the one that is kept.

A kind is the Python for one sort of question, and an ask is one thing that it can ask for. The givens are the
question's data, and the working is all that the kind computes from them. A kind raises `Undefined` for data that have
no answer, such as a tie, and those are passed over. variant.py picks among the candidates.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any, NamedTuple, TypeVar

from problems.drawing.parts import spoilt_workings, typed_part
from problems.errors import Undefined
from problems.kind import AnyKind, Settings
from problems.questions.question import Part

MAX_PROPOSALS = 2000
Item = TypeVar("Item")


class Search(NamedTuple):
    """One search for data. The same search always finds the same candidates, in the same order."""

    kind: AnyKind
    settings: Settings
    seed: int


class Candidate(NamedTuple):
    """Data that suit the kind, with their working and each ask's typed part."""

    given: Any
    working: Any
    parts: dict[str, Part]


def candidate_from(kind: AnyKind, settings: Settings, given: Any, working: Any) -> Candidate:
    """Return the candidate on these data: for each ask, its right answer and those of the named mistakes."""
    spoilt = spoilt_workings(kind, given, working)  # the working as each of the kind's own mistakes would leave it
    return Candidate(given, working, {ask: typed_part(kind, ask, given, working, spoilt) for ask in settings.asks})


def _proposals(search: Search, rng: Any) -> Iterator[Any]:
    return islice(search.kind.propose(rng, search.settings), MAX_PROPOSALS)


def _suitable(search: Search, proposals: Iterable[Any]) -> Iterator[tuple[Any, Any]]:
    """Yield the proposals that can be worked out and that suit the kind, each with its working."""
    for given in proposals:
        with suppress(Undefined):
            if search.kind.suits(given, working := search.kind.work(given), search.settings):
                yield given, working


def _answered(search: Search, suitable: Iterable[tuple[Any, Any]]) -> Iterator[Candidate]:
    """Yield a candidate for each of these data on which every ask has an answer."""
    for given, working in suitable:
        with suppress(Undefined):
            yield candidate_from(search.kind, search.settings, given, working)


def _started(streams: Iterable[Iterator[Item]]) -> list[Iterator[Item]]:
    """Return the same streams, each with its first item already worked out."""
    return [chain(list(islice(stream, 1)), stream) for stream in streams]


def candidates_of(searches: Sequence[Search]) -> list[Iterator[Candidate]]:
    """Return the stream of candidates for each search.

    Every search takes one step before any takes the next. That step's code then stays in the processor's cache.
    """
    from numpy.random import default_rng

    generators = [default_rng(search.seed) for search in searches]
    proposals = _started(map(_proposals, searches, generators))
    suitable = _started(map(_suitable, searches, proposals))
    return _started(map(_answered, searches, suitable))
