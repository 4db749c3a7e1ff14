"""Week 2 in floats, through explicit feature maps and Mercer's condition, with no code of the product's."""

from functools import cache, reduce
from itertools import combinations_with_replacement

import numpy as np

from tests.topics.pca.oracle import floats

PROBES = np.vstack([[0, 0], *(np.random.default_rng(0).normal(size=(20, 2)) * size for size in (0.3, 1.2))])


def feature_vectors(given):
    points = floats(given["points"])
    if "sigma2" in given:
        gaps = ((points[:, None] - points) ** 2).sum(2)
        return np.linalg.cholesky(np.exp(-gaps / (2 * floats(given["sigma2"]))))
    if "degree" not in given:
        return points
    return np.array([reduce(np.kron, [np.append(1, x)] * given["degree"]) for x in points])


def monomials(d, degree):
    return sum(1 for _ in combinations_with_replacement(range(d + 1), degree))


def kernel(ask, given):
    d = given.get("d", 0) - given.get("homogeneous", False)  # with no 1, a factor has one choice fewer
    if ask == "features":
        return monomials(d, given["degree"])
    if ask == "degree":
        return next(p for p in range(1, 9) if monomials(d, p) == given["features"])
    phi = feature_vectors(given)
    phi = phi - phi.mean(0) * (ask == "centred")
    return phi[0] @ phi[1] if ask == "value" else phi @ phi.T


def kernel_pca(ask, given, answer):
    """Ordinary PCA on feature vectors that have the given kernel matrix or eigenpair."""
    if "variances" in given:
        return np.sort(floats(given["variances"]))[::-1] * given["n"]
    if "points" in given:
        phi = feature_vectors(given)
    else:
        v = floats(given["eigenvector"]) if "eigenvector" in given else np.arange(given["n"]) - (given["n"] - 1) / 2
        phi = (v / np.linalg.norm(v) * floats(given["eigenvalue"]) ** 0.5)[:, None]
    phi = phi - phi.mean(0)
    _, sizes, components = np.linalg.svd(phi, full_matrices=False)
    w = components[given.get("component", 1) - 1]
    if ask == "eigenvalues":
        return np.pad(sizes**2, (0, len(phi) - len(sizes)))
    if ask == "variance":
        return (phi @ w).var()
    found = phi @ w if ask == "scores" else np.linalg.lstsq(phi.T, w, rcond=1e-9)[0]
    return found * np.sign(found @ answer)


@cache
def matrix_of(form, a=1, b=1, p=1):
    (x1, x2), (y1, y2) = PROBES.T[:, :, None], PROBES.T
    product, squared = PROBES @ PROBES.T, (x1 - y1) ** 2 + (x2 - y2) ** 2
    return {
        "power": (a * product + b) ** p,
        "sum": a * product**p + b,
        "weighted": a * x1**p * y1**p + b * x2**p * y2**p,
        "product": (x1 + a * x2) * (y1 + b * y2),
        "crossed": a * product + b * (x1 * y2 + x2 * y1),
        "distance": a * squared + b,
        "exponential": b * np.exp(a * squared),
        "wave": product * (a * np.cos(x1 - y1) + b * np.sin(x1 - y1)),
    }[form]


@cache
def is_kernel(**candidate):
    matrix = matrix_of(**candidate)
    return np.allclose(matrix, matrix.T) and np.linalg.eigvalsh(matrix)[0] >= -1e-12 * abs(matrix).max()


def least_degree(given):
    """Return the least degree at which a polynomial in the first two coordinates fits the third with no error."""
    x1, x2 = np.random.default_rng(0).uniform(-1, 1, (2, 120))
    x3 = np.prod([sum(c * x1**i * x2**j for c, i, j in factor) for factor in given["factors"]], axis=0)
    for degree in range(1, 12):
        features = np.array([x1**i * x2**j for i in range(degree + 1) for j in range(degree + 1 - i)]).T
        if np.allclose(features @ np.linalg.lstsq(features, x3, rcond=None)[0], x3, atol=1e-7):
            return degree
    return None


def agrees(kind, ask, given, answer):
    if kind == "kernel-degree":
        return answer == least_degree(given)
    if ask == "valid":
        return answer == [at for at, each in enumerate(given["candidates"], 1) if is_kernel(**each)]
    if ask == "matching":
        phi = np.array([c**0.5 * PROBES[:, 0] ** i * PROBES[:, 1] ** j for c, i, j in given["map"]])
        same = [np.allclose(matrix_of(**each), phi.T @ phi) for each in given["candidates"]]
        return same.count(True) == 1 and same[answer - 1]
    answer = floats(answer)
    expected = kernel(ask, given) if kind == "kernel" else kernel_pca(ask, given, answer)
    return np.shape(answer) == np.shape(expected) and np.allclose(answer, expected, atol=1e-8)
