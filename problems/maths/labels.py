"""The two classes of a labelled data set."""

from collections.abc import Iterable

from problems.errors import InputError


def two_classes(labels: Iterable[int], name: str = "y") -> tuple[int, int]:
    """The negative label and the positive one. They are −1 and +1 unless there is a 0."""
    found = set(labels)
    negative = 0 if 0 in found else -1
    if not found <= {negative, 1}:
        raise InputError(f"{name} must hold the labels 0 and 1, or −1 and +1")
    return negative, 1
