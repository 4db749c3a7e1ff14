"""The setting `twist`, by which a hard question needs a further idea, and not only more arithmetic.

A kind of question that has such a version declares `twist: Twist = None` among its settings, and calls `with_twist`
while it fills in their defaults. The instructor may state true or false. Otherwise a hard question has the twist
wherever its other settings leave room for one.
"""

from typing import Annotated, TypeAlias, TypeVar

from msgspec.structs import replace

from problems.kind import Settings, about

Twist: TypeAlias = Annotated[bool | None, about("the question needs a further idea; unless stated, it does when hard")]
S = TypeVar("S", bound=Settings)


def with_twist(settings: S, is_possible: object = True, needs: str = "") -> S:
    """Return the settings with `twist` decided. If there is no room for one, `needs` says what is lacking."""
    stated = getattr(settings, "twist")  # noqa: B009 (each kind declares the setting itself)
    settings.require(is_possible or not stated, "twist", f"it needs {needs}")
    is_wanted = settings.difficulty == "hard" if stated is None else stated
    return replace(settings, twist=bool(is_wanted and is_possible))
