"""The errors that a user can mend, which are shown without a traceback. Anything else that is raised is our own bug."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """An error in what a user gave. The message names the place and the remedy."""

    def _render_traceback_(self) -> list[str]:
        """Return the lines that a notebook shows in place of a traceback."""
        return [str(self)]


class Undefined(InputError):
    """What was asked does not exist for these data, like the inverse of a singular matrix."""


class OnlyApproximate(Undefined):
    """The answer exists, but only as floats. No key holds them, and `solve` shows them."""

    def __init__(self, value: float | list[float]) -> None:
        super().__init__(value)
        self.value = value

    @property
    def shown(self) -> str:
        return ", ".join(f"{x:.6g}" for x in (self.value if isinstance(self.value, list) else [self.value]))

    def __str__(self) -> str:
        return f"no readable closed form was found; rounded to 6 digits, the answer is {self.shown}"


class Missing(InputError, KeyError, AttributeError):
    """A name was looked up and not found. `get` and `hasattr` treat this as their usual error."""

    __str__ = ValueError.__str__  # a KeyError would put the message in quotes


def unknown(what: str, name: str, known: Iterable[str]) -> InputError:
    """Return the error for a name that is not among the known ones. It suggests the nearest, or lists them all."""
    names = list(known)
    close = get_close_matches(name.lower(), names, n=1)
    advice = f'Did you mean "{close[0]}"?' if close else f"Choose from: {', '.join(names) or 'none'}."
    return InputError(f'unknown {what} "{name}". {advice}')
