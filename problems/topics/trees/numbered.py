"""The names under which a prompt numbers its points, features or fits."""


def numbered(prefix: str, count: int) -> tuple[tuple[str, str], ...]:
    """Return an answer type's `names`, so that a student may write "x3" or "fit 2" for the number."""
    return tuple((f"{prefix}{number}", str(number)) for number in range(1, count + 1))
