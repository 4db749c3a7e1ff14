"""The oracle of week 6's questions on ideas. Trends come from fitting real models, and objectives from densities."""

from functools import cache

import numpy as np
from scipy import optimize, stats

from tests.topics.floats import close, floats


def log_density(name, size, t):
    if name == "flat":
        return np.zeros_like(t)
    if name == "laplace":
        return stats.laplace.logpdf(t, scale=size)
    return stats.norm.logpdf(t, scale=size ** (0.5 if name == "gaussian" else -0.5))


def map_objective(ask, given):
    rng = np.random.default_rng(0)
    errors, weights = rng.normal(size=(2, 12, 5))
    noise_size, prior_size = floats(given.get("sizes", [1.7, 5.3]))
    cost = -log_density(given["noise"], noise_size, errors).sum(1) - log_density(
        given["prior"], prior_size, weights
    ).sum(1)

    def summed(numbers, power):
        return np.sum(np.abs(numbers) ** power, axis=1) / (2 if given.get("halved") and power == 2 else 1)

    def fitted(*columns):
        """Return the factors by which these columns and a constant make the cost, or None if they cannot."""
        table = np.c_[(*columns, np.ones(len(cost)))]
        factors = np.linalg.lstsq(table, cost, rcond=None)[0]
        return factors if np.allclose(table @ factors, cost) else None

    if ask == "lam":
        tries = (fitted(summed(errors, p), summed(weights, q)) for p in (1, 2) for q in (1, 2))
        [factors] = [found for found in tries if found is not None]
        return factors[1] / factors[0]
    fits = [
        fitted(summed(errors, p) + factor * noise_size**i * prior_size**j * summed(weights, q)) is not None
        for p, q, factor, i, j in floats(given["options"])
    ]
    [number] = np.flatnonzero(fits) + 1
    return number


@cache
def error_parts(degree=5, lam=0.01, points=12):
    """Return the variance, the squared bias and the training error of a polynomial ridge fit to a noisy curve."""
    x = np.linspace(-1, 1, points)
    truth, features = np.exp(2 * x), np.vander(x, degree + 1)
    hat = features @ np.linalg.solve(features.T @ features + lam * np.eye(degree + 1), features.T)
    bias, left = np.mean((hat @ truth - truth) ** 2), np.eye(points) - hat
    return {"variance": np.sum(hat**2) / points, "bias": bias, "training": bias + np.sum(left**2) / points}


def lam_for_budget(budget):
    x = np.linspace(-1, 1, 12)
    features = np.vander(x, 6)

    def excess(lam):
        return (
            np.sum(np.linalg.solve(features.T @ features + lam * np.eye(6), features.T @ np.exp(2 * x)) ** 2) - budget
        )

    return optimize.brentq(excess, 1e-9, 1e6)


def rises_with(lever, quantity):
    """Return whether the quantity is greater at a high value of the lever than at a low one."""
    low, high = {
        "degree": ({"degree": 1}, {"degree": 4}),
        "features": ({"degree": 2}, {"degree": 3}),
        "lam": ({"lam": 0.1}, {"lam": 10}),
        "points": ({"points": 12}, {"points": 40}),
        "budget": ({"lam": lam_for_budget(1)}, {"lam": lam_for_budget(5)}),
        "prior": ({"lam": 1 / 0.1}, {"lam": 1 / 10}),  # the noise's variance is 1
        "precision": ({"lam": 0.1**2 / 2}, {"lam": 10**2 / 2}),  # as for a Gaussian prior of the same variance
    }[lever]
    return error_parts(**high)[quantity] > error_parts(**low)[quantity]


def error_curves(ask, given):
    steps = np.diff(floats(given["curves"])) * (1 if rises_with(given["knob"], ask) else -1)
    places = np.flatnonzero((steps >= 0).all(axis=1) & steps.any(axis=1))
    if "models" in given:
        fits = [
            {"lam": value} if given["knob"] == "degree" else {"degree": int(value)} for value in floats(given["models"])
        ]
        asked, other = (error_parts(**fit)[ask] for fit in fits)
        heights = floats(given["curves"])[places] * np.sign(asked - other)
        places = places[(heights > heights[::-1]).all(axis=1)]
    [number] = places + 1
    return number


def model_changes(ask, given):
    lowering = [rises_with(change["lever"], ask) != change.get("raised", True) for change in given["changes"]]
    return np.flatnonzero(lowering) + 1


def model_choice(ask, given):
    training, validation = floats(given["training"]), floats(given["validation"])
    best = validation.argmin()
    return (
        best + 1 if ask == "best" else np.flatnonzero((training < training[best]) & (validation > validation[best])) + 1
    )


def from_the_plain_weights(ask, given):
    """Return the fit for which the penalty's slope cancels the error's at every weight, for some λ and diagonal."""
    fits, plain = floats(given["weights"]), floats(given["plain"])
    slopes = np.where(fits == 0, np.nan, fits if ask == "ridge" else np.sign(fits))
    lam_over_diagonal = (plain - fits) / slopes
    is_possible = np.nanmin(lam_over_diagonal, axis=1) > 0
    if given.get("orthonormal"):
        is_possible &= np.ptp(lam_over_diagonal, axis=1) < 1e-9
    else:  # a fit with no 0 could be either's, but only one such is possible, and ridge's must be that one
        is_possible &= fits.all(axis=1) == (ask == "ridge")
    [number] = np.flatnonzero(is_possible) + 1
    return number


def penalty_weights(ask, given):
    fits = floats(given["weights"])
    if ask == "strongest":  # of two ridge fits, that with the larger λ never has the larger penalty
        return np.linalg.norm(fits, axis=1).argmin() + 1
    if "plain" in given:
        return from_the_plain_weights(ask, given)
    [plain] = [at for at, fit in enumerate(fits) if (np.abs(fit) >= np.abs(fits) - 1e-9).all()]
    cuts = np.abs(fits[plain]) - np.abs(fits)
    is_lasso = (np.ptp(cuts, axis=1) < 1e-9) & cuts.all(axis=1) if given.get("orthonormal") else ~fits.all(axis=1)
    [lasso] = np.flatnonzero(is_lasso)
    return 1 + (lasso if ask == "lasso" else 3 - plain - lasso)


EXPECTED = {
    "map-objective": map_objective,
    "error-curves": error_curves,
    "model-changes": model_changes,
    "model-choice": model_choice,
    "penalty-weights": penalty_weights,
}


def agrees(kind, ask, given, answer):
    return close(EXPECTED[kind](ask, given), answer)
