"""Convert the values that templates hold, which are exact numbers and points, into the floats and texts of a figure.

A figure is described as a `Scene`, which holds only floats and short captions. The functions that build scenes use
`real` and `xy` for positions, and `caption` for labels, so that "x_1 <= -2" is shown as "x₁ ≤ −2".
"""

import re
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from templates.figures.scene import XY

_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
Options = ParamSpec("Options")
Built = TypeVar("Built")


class Undrawable(Exception):
    """A point has three or more dimensions."""


def if_drawable(build: Callable[Options, Built]) -> Callable[Options, Built | None]:
    """Wrap a figure's builder so that it returns None where it cannot draw.

    No figure is better than a false one or an error, for more than two dimensions or numbers past a float's range.
    """

    @wraps(build)
    def tried(*arguments: Options.args, **options: Options.kwargs) -> Built | None:
        try:
            return build(*arguments, **options)
        except (Undrawable, OverflowError):
            return None

    return tried


def real(value: Any) -> float:
    try:
        return float(value.p / value.q)  # SymPy's own float() takes fifty times as long
    except AttributeError:
        return float(value)


def xy(point: Any) -> XY:
    """Return a point as two floats. A point in one dimension may be a bare number."""
    if not hasattr(point, "__len__"):
        return real(point), 0.0
    if len(point) > 2:
        raise Undrawable
    return real(point[0]), real(point[1]) if len(point) > 1 else 0.0


def short(point: Any) -> XY:
    """Return a point rounded to five digits, which keeps a stored curve small."""
    x, y = xy(point)
    return float(f"{x:.5g}"), float(f"{y:.5g}")


def caption(value: Any) -> str:
    """Return a number as a fraction if that is short, or words with `x_1` and `<=` as they are printed."""
    if isinstance(value, str):
        # An underscore and digits, which may be in braces.
        text = re.sub(r"_\{?([0-9]+)\}?", lambda match: match[1].translate(_SUBSCRIPTS), value)
        # A hyphen that starts a number or stands alone is a minus.
        return re.sub(r"(?<!\w)-(?=[0-9. ])", "−", text).replace("<=", "≤").replace(">=", "≥")
    bottom = getattr(value, "denominator", None)
    if isinstance(bottom, int) and bottom < 1000:
        text = str(value.numerator) if bottom == 1 else f"{value.numerator}/{bottom}"
    else:
        text = f"{real(value):.3g}"
    return text.replace("-", "−")
