"""Follow-through: a later part is right if it is rightly worked from the student's own earlier answer.

Say that part (a) asks for some weights, and part (b) for the prediction that they give. If a student's weights are
slightly wrong, `own_keys` works out the prediction that their weights give, and marking.py accepts that as well as the
true key. It pays for a rounding or a slip in an earlier part, and never for an invented or copied answer.

Each part sets one ask of the question's kind (kind.py), and the ask's `follows` has the function that does this work.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import combinations, islice, product
from typing import Any, NamedTuple, TypeAlias

from problems.answers import to_sympy
from problems.answers.base import Reading
from problems.errors import Undefined
from problems.kind import AnyKind, AnyOf, Mistaken
from problems.questions.question import Part, Question

# Finds a question's kind, or gives None where its code may not be run.
KindOf: TypeAlias = Callable[[Question], AnyKind | None]
MOST_MIXED = 4  # up to this many earlier answers, every mix of the student's own and the exact ones is tried


class OwnKey(NamedTuple):
    """The answer to a part that follows from the student's own answers to the `earlier` parts."""

    earlier: str  # those parts' names, joined by "and" for a message
    value: Any
    mistake: str = ""  # the named mistake that it makes on top of those answers, if it is not right


class _OwnAnswer(NamedTuple):
    """A student's answer to an earlier part, with the named mistakes that give it.

    They may have worked on from any of its `values`: the one that they wrote, or an exact one that rounds to it.
    """

    part: str
    values: list[Any]
    mistakes: list[str]


def _own_answer(name: str, part: Part, reading: Reading, is_right: bool, decimals: int) -> _OwnAnswer | None:
    """Return an answer that differs from the key, if it earned its marks, is a named mistake or is close to the key."""
    asked, precision, value = part.asked, part.precision(decimals), reading.value
    key = asked.load(part.answer)
    # `unposed` gives the value that an option's letter stands for. It is None for a list that was given as one number,
    # since the list cannot be got back from that.
    if reading.state != "read" or value == key or part.unposed(value) is None:
        return None
    mistakes_made = [mistake for mistake, wrong in part.mistakes if asked.accepts(asked.load(wrong), value, precision)]
    # Being close counts only for a list (a tuple), since one number is too often near another student's by chance.
    if is_right or mistakes_made or (isinstance(key, tuple) and asked.near(key, value, precision)):
        known = map(asked.load, (*part.also, *(wrong for _, wrong in part.mistakes)))
        unrounded = [exact for exact in known if exact != value and asked.accepts(exact, value, precision)]
        return _OwnAnswer(name, [part.unposed(used) for used in (value, *unrounded)], mistakes_made)
    return None


def _selections(asks: Sequence[str], own_by_ask: Mapping[str, _OwnAnswer]) -> Iterator[dict[str, Any]]:
    """Yield the sets of earlier answers that a student may have worked from, by their asks, smallest first.

    For an ask that a set leaves out, the caller uses the right answer.
    """
    answered = [ask for ask in asks if ask in own_by_ask]
    sizes = range(1, len(answered) + 1) if len(answered) <= MOST_MIXED else (1, len(answered))
    for size in sizes:
        for used in combinations(answered, size):
            for values in islice(product(*(own_by_ask[ask].values for ask in used)), 2**MOST_MIXED):
                yield dict(zip(used, values))


def _exact_answer(kind: AnyKind, ask: str, given: Any) -> Any:
    """Return the right answer to an ask, which the quiz may not have set as a part."""
    asked: Any = kind.asks[ask].type(given)
    return asked.load(asked.dump(kind.asks[ask].answer(given, kind.work(given))))


def own_keys(
    question: Question,
    part: Part,
    readings: Mapping[str, Reading],
    right: Collection[str],
    decimals: int,
    kind_of: KindOf,
) -> Iterator[OwnKey]:
    """Yield what this part's answer would be if the student's own earlier answers were true.

    `right` names the earlier parts that earned their marks, or in which a named mistake was found.
    """
    if part.form == "choice":  # two letters picked blindly fit each other far too often
        return
    earlier_answers = [
        _own_answer(name, question.parts[name], readings[name], name in right, decimals) for name in part.follows
    ]
    if not any(earlier_answers) or not (kind := kind_of(question)):
        return
    from problems.questions.given import read_given  # SymPy takes longer to load than a class to mark

    own_by_ask = {
        question.parts[answer.part].ask: answer
        for answer in earlier_answers
        if answer and set(answer.mistakes).isdisjoint(kind.idle)  # an idle mistake is a guess, so earns nothing
    }
    given = read_given(kind.given, question.given)
    # `source` is one earlier ask or a tuple of them, and `follow` works out this part's answer from theirs.
    for source, follow in kind.asks[part.ask].follows.items():
        asks = (source,) if isinstance(source, str) else source
        for used in _selections(asks, own_by_ask):
            try:
                values = [used[ask] if ask in used else _exact_answer(kind, ask, given) for ask in asks]
                followed = follow(given, *map(to_sympy, values))
                answers = followed if isinstance(followed, AnyOf) else [followed]
                named = [(one.mistake, one.answer) if isinstance(one, Mistaken) else ("", one) for one in answers]
                own: list[Any] = [(mistake, part.type.dump(answer)) for mistake, answer in named if answer is not None]
            except (Undefined, ZeroDivisionError):  # nothing follows from those answers, as from a singular matrix
                continue
            for mistake, stored in own:
                earlier_parts = " and ".join(own_by_ask[ask].part for ask in used)
                # `posed` puts the answer into the form that the part is asked in, such as one number.
                yield OwnKey(earlier_parts, part.posed(part.type.load(stored), decimals), mistake)
