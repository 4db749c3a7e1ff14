"""Turn a variant's given data into its parts, with each ask's key and mistaken answers.

A kind has mistakes of two sorts. Its own spoil the working, from which every ask's answer is then worked out. An ask's
mistakes give a wrong answer directly.

A kind is the Python for one sort of question, and an ask is one thing that it can ask for, which becomes a part. The
working is all that the kind computes from the given data, and the key is the right answer. For example, "forgot to
centre the data" spoils the working of a question on PCA, and so changes every ask. "Gave the standard deviation" is a
mistake of only the ask for a variance. Marking later names a mistake by matching a student's answer with these.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from problems.answers import is_exact
from problems.answers.exact import numbers_in
from problems.answers.own import OWN_MODULE, Own
from problems.errors import InputError, Undefined
from problems.kind import AnyKind
from problems.questions.question import Part


def spoilt_workings(kind: AnyKind, given: Any, working: Any) -> list[tuple[str, Any]]:
    """Return the name and the wrong working of each of the kind's mistakes that can be made on these data."""
    spoilt = []
    for name, mistake in kind.mistakes:
        with suppress(Undefined):
            if (wrong := mistake(given, working)) is not None:
                spoilt.append((name, wrong))
    return spoilt


def _mistaken(
    kind: AnyKind, ask: str, given: Any, working: Any, spoilt: Sequence[tuple[str, Any]]
) -> Iterator[tuple[str, Any]]:
    """Yield the name and the answer of each mistake, of either sort, that gives this ask an exact answer."""
    attempts = [(name, kind.asks[ask].answer, wrong) for name, wrong in spoilt]
    attempts += [(name, mistake, working) for name, mistake in kind.asks[ask].mistakes]
    for name, answer, used in attempts:
        try:
            value = answer(given, used)
        except (Undefined, ZeroDivisionError):
            continue
        if value is not None and (is_exact(value) or (isinstance(value, str) and kind.asks[ask].type(given).is_text)):
            yield name, value


def _is_closed_form(number: Any) -> bool:
    """Return whether this is a real number of SymPy's that has no float in it, such as sqrt(2)."""
    return bool(getattr(number, "is_number", False) and number.evalf().is_real and "." not in str(number))


def typed_part(kind: AnyKind, ask: str, given: Any, working: Any, spoilt: Sequence[tuple[str, Any]] | None) -> Part:
    """Return the part for one ask, in the typed form and worth one mark.

    Unless `spoilt` is None, the part has all its mistakes, starting with those that it is meant to catch.
    """
    key, answer_type = kind.asks[ask].answer(given, working), kind.asks[ask].type(given)
    # An instructor's own answer type cannot be stored as JSON, so the part holds a stand-in that names it.
    if type(answer_type).__module__.startswith(OWN_MODULE):
        answer_type = Own.of(answer_type)
    # A true closed form that cannot be stored is the fault of these data, which are passed over. A float is the kind's.
    if not is_exact(key) and not answer_type.is_text:
        if all(map(_is_closed_form, numbers_in(key))):
            raise Undefined("its exact value is too long or too small to write")
        raise InputError(f'the answer to "{ask}" is {key}, which is not made of exact numbers')
    mistaken = () if spoilt is None else _mistaken(kind, ask, given, working, spoilt)
    wrong = [(name, answer_type.dump(value)) for name, value in mistaken]
    wrong.sort(key=lambda pair: pair[0] not in kind.asks[ask].catches)
    also = map(answer_type.dump, kind.asks[ask].also(given, working))
    return Part(ask, "1", answer_type, answer=answer_type.dump(key), mistakes=tuple(wrong), also=tuple(also))


def sources(kind: AnyKind, asks: Mapping[str, str], name: str) -> tuple[str, ...]:
    """Return the earlier parts that the part `name` can be worked out from.

    `asks` has each part's ask by its name. The names, such as q1a and q1b, sort in the order of the parts.
    """
    ask = kind.asks[asks[name]]
    return tuple(other for other in asks if other < name and asks[other] in ask.sources)
