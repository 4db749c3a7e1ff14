"""JSON's exact numbers as floats, for the oracles."""

from fractions import Fraction

import numpy as np
import sympy


def _float(value):
    if isinstance(value, list | tuple):
        return list(map(_float, value))
    try:
        return np.nan if value is None else float(Fraction(value))
    except ValueError:
        return float(sympy.sympify(value))


def floats(value):
    return np.array(_float(value))


def design(given, points):
    """A row for each point, after a constant 1 if the model has an intercept."""
    return floats([[1, *point] if given.get("intercept") else point for point in points])


def close(expected, answer):
    return np.shape(expected) == floats(answer).shape and np.allclose(expected, floats(answer), rtol=1e-7, atol=1e-7)
