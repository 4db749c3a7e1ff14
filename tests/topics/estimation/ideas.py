"""The oracle of week 4's expressions, figures and chains, from SciPy's distributions."""

import numpy as np
from scipy import signal, stats

from tests.topics.floats import close, floats

# For each family: the log-density, the functions of the parameter that the options multiply, and a sample to try.
FAMILIES = {
    "bernoulli": (lambda x, t: stats.bernoulli.logpmf(x, t), lambda t: np.log([t, 1 - t]), [1, 0, 0, 1, 0, 0, 0]),
    "categorical": (
        lambda x, t: np.log([t / 2, t**2 / 3, 1 - t / 2 - t**2 / 3])[x.astype(int) - 1],
        lambda t: np.log([t / 2, t**2 / 3, 1 - t / 2 - t**2 / 3]),
        [1, 1, 2, 2, 2, 3, 3, 3, 3],
    ),
    "exponential": (lambda x, t: stats.expon.logpdf(x, scale=1 / t), lambda t: [np.log(t), t], [2, 7, 4]),
    "poisson": (stats.poisson.logpmf, lambda t: [np.log(t), t], [2, 7, 4]),
    "geometric": (stats.geom.logpmf, lambda t: np.log([t, 1 - t]), [2, 7, 4]),
    "gaussian": (lambda x, t: stats.norm.logpdf(x, scale=t), lambda t: [np.log(t), t**-2], [2, -7, 4]),
    "laplace": (lambda x, t: stats.laplace.logpdf(x, scale=t), lambda t: [np.log(t), 1 / t], [2, -7, 4]),
}


def likelihood(ask, given):
    """Return the options that differ from SciPy's log-likelihood by a constant."""
    family = given["family"]
    log_density, functions, sample = FAMILIES[family]
    x = floats(given.get("values", sample))
    if family == "categorical":
        statistics = [1, *np.bincount(x.astype(int), minlength=4)[1:]]
    else:
        statistics = [1, len(x), {"gaussian": x**2, "laplace": abs(x)}.get(family, x).sum()]
    spreads = [
        np.ptp([option @ statistics @ functions(t) - log_density(x, t).sum() for t in (0.2, 0.35, 0.5, 0.8)])
        for option in floats(given["options"])
    ]
    [number] = np.flatnonzero(np.array(spreads) < 1e-8) + 1
    return number


def histogram(ask, given):
    """Read the answer from the density alone: its peaks, and the area between each two troughs."""
    weights, means, deviations = (floats(given[name]) for name in ("weights", "means", "deviations"))
    x = np.arange(means.min() - 6, means.max() + 6, 0.02)
    density = stats.norm.pdf(x[:, None], means, deviations) @ weights
    peaks, troughs = signal.find_peaks(density)[0], signal.find_peaks(-density)[0]
    areas = np.array([hump.sum() * 0.02 for hump in np.split(density, troughs)])
    if ask == "weights":
        return np.abs(floats(given["options"]) - areas).sum(axis=1).argmin() + 1
    mean = round(x[peaks[given.get("component", 1) - 1]])
    return {"components": len(peaks), "mean": mean, "heaviest": areas.argmax() + 1}[ask]


def beta_density(ask, given):
    p = np.linspace(0.0005, 0.9995, 1000)
    curves = np.array([stats.beta.pdf(p, a, b) for a, b in floats(given["curves"])])
    if ask == "skewed":
        return np.flatnonzero(curves @ p / curves.sum(axis=1) > p[curves.argmax(axis=1)]) + 1
    ones, zeros = given.get("ones", 0), given.get("zeros", 0)
    tosses = stats.binom.pmf(ones, ones + zeros, p)
    posterior = stats.beta.pdf(p, *floats(given["prior"])) * tosses
    if given.get("backwards"):  # the right curve is the one that the tosses turn into the posterior
        curves = curves * tosses / (curves * tosses).mean(axis=1, keepdims=True)
    [number] = np.flatnonzero(np.abs(curves - posterior / posterior.mean()).max(axis=1) < 1e-3) + 1
    return number


def em_rounds(ask, given):
    x, first = floats(given["values"]), floats(given["responsibilities"])

    def m_step(shares):
        return shares.mean(axis=0), x @ shares / shares.sum(axis=0)

    weights, means = m_step(np.c_[first, 1 - first])
    joint = weights * stats.norm.pdf(x[:, None], means, floats(given["variance"]) ** 0.5)
    second = joint / joint.sum(axis=1, keepdims=True)
    last_weights, last_means = m_step(second)
    return {"first": means, "responsibilities": second[:, 0], "means": last_means, "weight": last_weights[0]}[ask]


EXPECTED = {"likelihood": likelihood, "histogram": histogram, "beta-density": beta_density, "em-rounds": em_rounds}


def agrees(kind, ask, given, answer):
    return close(EXPECTED[kind](ask, given), answer)
