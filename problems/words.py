"""Small helpers for the wording of messages, which every layer may use."""

from collections.abc import Sequence


def counted(count: int, noun: str, plural: str = "") -> str:
    """Return a count with its noun, such as "1 point" or "3 points"."""
    return f"{count} {noun if count == 1 else plural or noun + 's'}"


def first_few(items: Sequence[str], most: int = 12) -> str:
    """Return the first items with commas between them, and a count of the rest."""
    return ", ".join(items[:most]) + (f" and {len(items) - most} more" if len(items) > most else "")


def unquoted(words: str) -> str:
    """Return the form of an answer without "in quotes", for anywhere but a notebook. Only Python needs the quotes."""
    return words.replace(", in quotes", "").replace(" in quotes", "")


def utf8_safe(text: str) -> str:
    """Return the text without the broken halves of characters that JSON and file names can bring."""
    return text.encode("utf-8", "replace").decode()
