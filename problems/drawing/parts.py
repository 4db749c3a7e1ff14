"""From given data to parts: each ask's key and mistaken answers."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from problems.errors import InputError, Undefined
from problems.kind import AnyKind
from problems.questions.question import Part


def spoilt_workings(kind: AnyKind, given: Any, working: Any) -> list[tuple[str, Any]]:
    spoilt = []
    for name, mistake in kind.mistakes:
        with suppress(Undefined):
            if (wrong := mistake(given, working)) is not None:
                spoilt.append((name, wrong))
    return spoilt


def _is_exact(value: Any) -> bool:
    """Not a float, and not what SymPy makes of a division by zero."""
    if isinstance(value, tuple | list | set):
        return all(map(_is_exact, value))
    return value is None or hasattr(value, "denominator")


def _mistaken(
    kind: AnyKind, ask: str, given: Any, working: Any, spoilt: Sequence[tuple[str, Any]]
) -> Iterator[tuple[str, Any]]:
    attempts = [(name, kind.asks[ask].answer, wrong) for name, wrong in spoilt]
    attempts += [(name, mistake, working) for name, mistake in kind.asks[ask].mistakes]
    for name, answer, used in attempts:
        try:
            value = answer(given, used)
        except (Undefined, ZeroDivisionError):
            continue
        if value is not None and _is_exact(value):
            yield name, value


def typed_part(kind: AnyKind, ask: str, given: Any, working: Any, spoilt: Sequence[tuple[str, Any]]) -> Part:
    """Worth 1, with the mistakes that it is meant to catch first, and none sifted out yet."""
    key, answer_type = kind.asks[ask].answer(given, working), kind.asks[ask].type(given)
    if not _is_exact(key):
        raise InputError(f'the answer to "{ask}" is {key}, which is not made of exact numbers')
    wrong = [(name, answer_type.dump(value)) for name, value in _mistaken(kind, ask, given, working, spoilt)]
    wrong.sort(key=lambda pair: pair[0] not in kind.asks[ask].catches)
    return Part(ask, "1", answer_type, answer=answer_type.dump(key), mistakes=tuple(wrong))


def sources(kind: AnyKind, asks: Mapping[str, str], name: str) -> tuple[str, ...]:
    """The earlier parts that this one can be worked out from."""
    ask = kind.asks[asks[name]]
    return tuple(other for other in asks if other < name and asks[other] in ask.follows)
