"""How week 4 writes a number whose closed form is too long to help, and the terms of a likelihood."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from problems.answers import rounding
from templates.notation import added, tex


class ParameterTerm(NamedTuple):
    """A term's function of the parameter: `base` itself, or its logarithm."""

    base: str
    is_logged: bool


_SUM = ("n", r"\sum x_i")
STATISTICS = {
    "categorical": ("n_1", "n_2", "n_3"),
    "gaussian": ("n", r"\sum x_i^2"),
    "laplace": ("n", r"\sum \lvert x_i \rvert"),
}
_COIN = (ParameterTerm("p", True), ParameterTerm("(1 - p)", True))
_RATE = (ParameterTerm(r"\lambda", True), ParameterTerm(r"\lambda", False))
FUNCTIONS = {
    "bernoulli": _COIN,
    "geometric": _COIN,
    "categorical": (ParameterTerm("p_1", True), ParameterTerm("p_2", True), ParameterTerm("(1 - p_1 - p_2)", True)),
    "exponential": _RATE,
    "poisson": _RATE,
    "gaussian": (ParameterTerm(r"\sigma", True), ParameterTerm(r"\frac{1}{\sigma^2}", False)),
    "laplace": (ParameterTerm("b", True), ParameterTerm(r"\frac{1}{b}", False)),
}


def places(number: Any) -> str:
    return rounding.tex(rounding.rounded(number, 4))


def in_maths(written: str) -> str:
    return f"${written}$"


def statistics_of(family: str) -> Sequence[str]:
    return STATISTICS.get(family, _SUM)


def _multiple(number: Any, symbol: str) -> str:
    """Return so many times the symbol, without a factor of 1."""
    return {1: "", -1: "-"}.get(number, tex(number) + " ") + symbol if symbol else tex(number)


def _parts(factor: Sequence[Any], family: str) -> list[tuple[Any, str]]:
    """Return a factor's multiples that are not 0, each with its statistic, and the positive ones first."""
    parts = [(multiple, symbol) for multiple, symbol in zip(factor, ("", *statistics_of(family))) if multiple]
    return sorted(parts, key=lambda part: bool(part[0] < 0)) or [(0, "")]


def _sum_of(parts: Sequence[tuple[Any, str]]) -> str:
    return added(_multiple(multiple, symbol) for multiple, symbol in parts)


def _term(factor: Sequence[Any], function: ParameterTerm, family: str) -> str:
    written = rf"\ln {function.base}" if function.is_logged else function.base
    parts = _parts(factor, family)
    if len(parts) > 1:
        return rf"\left({_sum_of(parts)}\right) {written}"
    [(multiple, symbol)] = parts
    if symbol.startswith(r"\sum"):  # in front of the function, a sum would seem to run over that too
        return _multiple(multiple, rf"\left({symbol}\right) {written}")
    is_fraction = written.startswith(r"\frac") and not symbol and abs(multiple) != 1
    return _multiple(multiple, rf"\cdot {written}" if is_fraction else f"{symbol} {written}".strip())


def log_likelihood(factors: Sequence[Sequence[Any]], family: str) -> str:
    return added(_term(factor, function, family) for factor, function in zip(factors, FUNCTIONS[family]))


def likelihood(factors: Sequence[Sequence[Any]], family: str) -> str:
    return " ".join(
        f"{function.base}^{{{_sum_of(_parts(factor, family))}}}"
        if function.is_logged
        else rf"\exp\left({_term(factor, function, family)}\right)"
        for factor, function in zip(factors, FUNCTIONS[family])
    )


FILTERS = (in_maths, likelihood, log_likelihood, places, statistics_of)
