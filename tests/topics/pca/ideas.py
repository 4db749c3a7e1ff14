"""The oracle of week 1's questions on ideas, by searching and by SciPy's null spaces."""

import numpy as np
from scipy import linalg, optimize

from tests.topics.floats import floats


def proxy(ask, given, answer):
    point, direction = floats(given["point"]), floats(given["direction"])
    if ask == "best":
        return answer == np.linalg.norm(np.outer(floats(given["multiples"]), direction) - point, axis=1).argmin() + 1
    nearest = direction * optimize.minimize_scalar(lambda t: np.sum((t * direction - point) ** 2)).x
    fits = [np.allclose(tip - tail, point - nearest, atol=1e-5) for tail, tip in floats(given["arrows"])]
    return list(np.flatnonzero(fits) + 1) == [answer]


def next_component(ask, given, answer):
    left = linalg.null_space(floats(given["components"]))

    def lies_in_what_is_left(vector):
        return vector.any() and np.allclose(left @ left.T @ vector, vector)

    if ask == "last":
        return left.shape[1] == 1 and lies_in_what_is_left(floats(answer))
    return list(np.flatnonzero(list(map(lies_in_what_is_left, floats(given["candidates"])))) + 1) == [answer]


AGREES = {"proxy": proxy, "next-component": next_component}
