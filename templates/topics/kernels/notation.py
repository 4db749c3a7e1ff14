"""How the candidates for a kernel, and their feature maps, are written."""

from math import isqrt

from problems.topics.kernels.candidates import Candidate, Features
from problems.topics.kernels.kernel_degree import Factor
from templates.notation import added


def _sum(*terms: tuple[int, str]) -> str:
    signs = {1: "", -1: "-"}
    return added(f"{signs.get(factor, factor) if text else factor}{text}" for factor, text in terms if factor) or "0"


def _power(base: str, exponent: int) -> str:
    return "" if exponent == 0 else base if exponent == 1 else f"{base}^{{{exponent}}}"


def formula(k: Candidate) -> str:
    a, b, p, product, distance = k.a, k.b, k.p, "x^T y", r"\lVert x - y \rVert^2"
    wave = _sum((a, r"\cos(x_1 - y_1)"), (b, r"\sin(x_1 - y_1)"))
    return {
        "power": _power(f"({_sum((a, product), (b, ''))})", p),
        "sum": _sum((a, product if p == 1 else f"({product})^{p}"), (b, "")),
        "weighted": _sum(*[(c, f"{_power(f'x_{i}', p)} {_power(f'y_{i}', p)}") for i, c in ((1, a), (2, b))]),
        "product": f"({_sum((1, 'x_1'), (a, 'x_2'))})({_sum((1, 'y_1'), (b, 'y_2'))})",
        "crossed": _sum((a, product), (b, "(x_1 y_2 + x_2 y_1)")),
        "distance": _sum((a, distance), (b, "")),
        "exponential": _sum((b, rf"\exp({_sum((a, distance))})")),
        "wave": rf"({product}) \cdot ({wave})",
    }[k.form]


def polynomial(terms: Factor) -> str:
    return _sum(*[(c, f"{_power('x_1', i)} {_power('x_2', j)}".strip()) for c, i, j in terms])


def feature_map(features: Features) -> str:
    """Return a formula for each feature, so that a long map can wrap."""
    written = []
    for c, i, j in features:
        monomial = f"{_power('x_1', i)} {_power('x_2', j)}".strip()
        written.append(_sum((isqrt(c), monomial)) if isqrt(c) ** 2 == c else rf"\sqrt{{{c}}} {monomial}".strip())
    return ", ".join(f"${feature}$" for feature in written or ["0"])


def roughly(value: float) -> str:
    """Return the right side of an equation, for a value that may hold a sine or an exponential."""
    return f"= {int(value)}" if isinstance(value, int) or value in range(-9, 10) else rf"\approx {value:.4g}"


FILTERS = (feature_map, formula, polynomial, roughly)
