"""Compare people's names, which each LMS rewrites in its own way: "Jane Doe", "Doe, Jane" or "doejane".

Work is matched to students by their ids (grader/matching). A name that does not fit is only ever a reason to ask a
person, and never decides whose a file is.
"""

from grader.store.tables import plain_heading


def sorted_letters(name: str) -> str:
    """Return a name's letters, sorted: the same for "Jane Doe", "Doe, Jane" and Canvas's "doejane"."""
    return "".join(sorted(plain_heading(name)))


def names_agree(one: str, other: str) -> bool:
    """Return whether two names could be one person's. Either may lack a middle name, or start with a username."""
    for words, whole in ((one, other), (other, one)):
        if all(plain_heading(word) in plain_heading(whole) for word in words.split()):
            return True
    return sorted_letters(one) == sorted_letters(other)
