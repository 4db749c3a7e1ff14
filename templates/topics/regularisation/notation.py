"""How week 6 writes an objective, and a λ in symbols."""

from typing import Any

from problems.topics.regularisation.beliefs import Beliefs, Objective
from templates.notation import tex

# The symbol of each size, and the power of that symbol which is the size.
NOISE_SYMBOLS = {"gaussian": (r"\sigma", 2), "laplace": ("s", 1)}
PRIOR_SYMBOLS = {"gaussian": (r"\gamma", 2), "precision": (r"\tau", 1), "laplace": ("b", 1), "flat": ("", 0)}


def _power(symbol: str, exponent: Any) -> str:
    return symbol if exponent == 1 else f"{symbol}^{{{exponent}}}"


def lam_in_symbols(objective: Objective, g: Beliefs) -> str:
    (noise, noise_size), (prior, prior_size) = NOISE_SYMBOLS[g.noise], PRIOR_SYMBOLS[g.prior]
    powers = [(noise, noise_size * objective.noise_power), (prior, prior_size * objective.prior_power)]

    def product(number: int, sign: int) -> str:
        symbols = [_power(symbol, sign * exponent) for symbol, exponent in powers if sign * exponent > 0]
        return " ".join(symbols if number == 1 and symbols else [str(number), *symbols])

    above, below = product(objective.factor.p, 1), product(objective.factor.q, -1)
    return above if below == "1" else rf"\frac{{{above}}}{{{below}}}"


def sum_of(inside: str, power: Any) -> str:
    """Return the sum of the squares, or of the absolute values."""
    squared = f"({inside})^2" if " " in inside else f"{inside}^2"
    return rf"\sum {squared}" if power == 2 else rf"\sum \lvert {inside} \rvert"


def objective_tex(objective: Objective, g: Beliefs, lam: str = "") -> str:
    """Return the whole objective, with `lam` in place of its own λ if that is given."""

    def term(inside: str, power: Any) -> str:
        return sum_of(inside, power) if g.front(power) == 1 else rf"\frac{{1}}{{2}} {sum_of(inside, power)}"

    errors = term("w^T x_i - y_i", objective.error_power)
    if not objective.factor:
        return errors
    lam = lam or (tex(g.lam(objective)) if g.sizes else lam_in_symbols(objective, g))
    times = "" if lam == "1" else lam + (r" \cdot " if g.front(objective.weight_power) != 1 else " ")
    return f"{errors} + {times}{term('w_j', objective.weight_power)}"


FILTERS = (lam_in_symbols, objective_tex, sum_of)
