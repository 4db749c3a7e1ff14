"""People's names as LMSs rewrite them. A name is only ever a reason to doubt."""

from grader.store.tables import heading_of


def letters(name: str) -> str:
    """Return a name's letters, sorted: the same for "Jane Doe", "Doe, Jane" and Canvas's "doejane"."""
    return "".join(sorted(heading_of(name)))


def agree(one: str, other: str) -> bool:
    """Return whether two names could be one person's. Either may lack a middle name, or start with a username."""
    for words, whole in ((one, other), (other, one)):
        if all(heading_of(word) in heading_of(whole) for word in words.split()):
            return True
    return letters(one) == letters(other)
