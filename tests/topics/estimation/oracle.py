"""Week 4 in floating point, from SciPy's densities and numerical optimisation."""

import numpy as np
from scipy import optimize, special, stats

from tests.topics.estimation import ideas
from tests.topics.floats import close, floats


def log_likelihood(g, x, first, *rest):
    family, scale = g["family"], floats(g.get("scale", 1))
    if family == "categorical":
        order = list(floats(g["values"]) if "counts" in g else np.unique(x))
        return sum(np.log([first, *rest][order.index(value)]) for value in x)
    logs = {
        "bernoulli": lambda: np.log(np.where(x == 1, first, 1 - first)),
        "gaussian": lambda: stats.norm.logpdf(x, first, rest[0] ** 0.5),
        "poisson": lambda: x * np.log(first) - first - special.gammaln(x + 1),
        "exponential": lambda: np.log(first) - first * x,
        "uniform": lambda: np.where(x <= first, -np.log(first), -np.inf),
        "pareto": lambda: np.log(first * scale**first / x ** (first + 1)),
    }
    return logs[family]().sum()


def peak(g, x, low=1e-9, high=50, with_prior=False):
    if g["family"] == "uniform":
        return max(x.max(), low)
    high, rest = min(high, 1 - 1e-9) if g["family"] == "bernoulli" else high, [1] * (g["family"] == "gaussian")
    bounds = (low if rest else max(low, 1e-9), high)

    def log_prior(t):
        return floats(g.get("decay", 0)) * (np.log(1 - t) if g["family"] == "bernoulli" else -t) if with_prior else 0

    search = optimize.minimize_scalar(
        lambda t: -log_prior(t) - log_likelihood(g, x, t, *rest),
        bounds=bounds,
        method="bounded",
        options={"xatol": 1e-9},
    )
    return search.x


def mle(ask, g):
    x = np.repeat(floats(g["values"]), g.get("counts", 1))
    if ask == "best":
        return np.argmax([log_likelihood(g, x, each) for each in floats(g["candidates"])]) + 1
    if ask == "probability":
        return np.mean(x == floats(g["category"]))
    if ask == "map":
        return peak(g, x, *floats(g.get("prior", [])), with_prior=True)
    if g["family"] == "categorical":
        fit = [np.mean(x == value) for value in (floats(g["values"]) if "counts" in g else np.unique(x))]
    else:
        fit = [x.mean(), x.var()] if g["family"] == "gaussian" else peak(g, x)
    return (
        fit
        if ask == "estimate"
        else log_likelihood(g, x, *np.atleast_1d(floats(g["parameter"]) if "parameter" in g else fit))
    )


def mle_counts(ask, g):
    p = floats(g["estimate"])
    n = np.arange(1, 2000)
    counts = {"n": n, "ones": n * p, "zeros": n - n * p}
    if "added" in g:
        return counts[ask][np.isclose((n * p + g["added"]) / (n + g["added"]), floats(g["later"]), rtol=1e-10)].item()
    [known] = g.keys() - {"estimate"}
    return counts[ask][np.isclose(counts[known], g[known])].item()


def beta(ask, g):
    if ask == "means":
        return [beta("mean", g | {"prior": prior}) for prior in (g["prior"], g["rival"])]
    a, b = floats(g["prior"]) + np.array([g.get("ones", 0), g.get("zeros", 0)])
    if ask == "mode":
        return optimize.brentq(lambda p: (a - 1) / p - (b - 1) / (1 - p), 1e-9, 1 - 1e-9)
    return [a, b] if ask == "posterior" else np.exp(special.betaln(a + 1, b) - special.betaln(a, b))


def em(ask, g):
    x = floats(g["values"])
    if "responsibilities" in g:
        shares = floats(g["responsibilities"])
    else:
        joint = floats(g["weights"]) * stats.norm.pdf(x[:, None], floats(g["means"]), floats(g["variances"]) ** 0.5)
        shares = joint[:, g.get("component", 1) - 1] / joint.sum(axis=1)
    mean = np.average(x, weights=shares)
    variance = np.average((x - mean) ** 2, weights=shares)
    return {"responsibilities": shares, "mean": mean, "variance": variance, "weight": shares.mean()}[ask]


def mixture(ask, g):
    k, shares = g["components"], floats(g.get("responsibilities", []))
    if ask == "parameters":
        d = g.get("dimensions")
        return k * d + len(np.triu_indices(d)[0]) + (k - 1) if d else k + k + (k - 1)
    if "weights" in g:  # the last two add up to the rest, and are in the ratio that Bayes' rule gives
        first, second = floats(g["weights"]) * floats(g["densities"])
        shares = np.append(shares, np.linalg.solve([[1, 1], [second, -first]], [1 - shares.sum(), 0]))
    else:
        shares = np.append(shares, 1 - shares.sum())
    return {"remaining": shares[-1], "likeliest": shares.argmax() + 1}[ask]


def agrees(kind, ask, given, answer):
    if kind in ideas.EXPECTED:
        return ideas.agrees(kind, ask, given, answer)
    expected = globals()[kind.replace("-", "_")](ask, given)
    if kind != "mle":
        return close(expected, answer)
    # A likelihood may be tiny, so its logarithm is compared. A search finds a peak to about six digits.
    found = np.log(floats(answer)) if ask == "likelihood" else floats(answer)
    return np.shape(expected) == np.shape(found) and np.allclose(expected, found, rtol=1e-5, atol=1e-6)


UNPRINTED = {"histogram": ("weights", "means", "deviations"), "beta-density": ("curves",)}
