"""Week 1 in floats, from the definitions, with no code of the product's."""

from math import e, exp, sqrt

import numpy as np

from tests.topics.pca import ideas


def floats(value):
    if isinstance(value, list):
        return np.array([floats(item) for item in value])
    return float(eval(str(value), {"sqrt": sqrt, "exp": exp, "E": e}))


def projection(ask, given):
    x, columns = floats(given["point"]), floats(given["directions"]).T
    nearest = columns @ np.linalg.lstsq(columns, x)[0]
    return {
        "coordinates": x @ columns / np.linalg.norm(columns, axis=0),
        "projection": nearest,
        "residue": x - nearest,
        "error": ((x - nearest) ** 2).sum(),
        "distance": np.linalg.norm(x - nearest),
        "length": np.linalg.norm(nearest),
    }[ask]


def centred_data(given):
    """Points with the given covariance, so that every answer comes from the points themselves."""
    if "points" in given:
        points = floats(given["points"])
        return points - points.mean(0)
    matrix = floats(given["covariance"]) if "covariance" in given else np.diag(floats(given["eigenvalues"]))
    half = np.linalg.cholesky(matrix).T * sqrt(len(matrix))
    return np.vstack([half, -half])


def pca(ask, given, answer):
    data, k = centred_data(given), given.get("k", 1)
    components = np.linalg.svd(data)[2]
    variances = (data @ components.T).var(0)
    held = variances.cumsum() / variances.sum()
    kept = floats([given["direction"]]) if "direction" in given else components[:k]
    kept = kept / np.linalg.norm(kept, axis=1)[:, None]
    match ask:
        case "component":
            size = 1 if given.get("unit") else np.linalg.norm(answer)
            return components[0] * size * np.sign(components[0] @ answer)
        case "scores":
            return data @ components[0] * np.sign(data @ components[0] @ answer)
        case "arrow":
            arrows = floats(given["arrows"])
            return (abs(arrows @ components[0]) / np.linalg.norm(arrows, axis=1)).argmax() + 1
    return {
        "covariance": np.cov(data.T, bias=True),
        "eigenvalues": variances,
        "variance": (data @ kept[0]).var(),
        "explained": held[k - 1],
        "percentage": 100 * held[k - 1],
        "needed": (held < floats(given.get("share", 0.95))).sum() + 1,
        "error": ((data - data @ kept.T @ kept) ** 2).sum(1).mean(),
    }[ask]


def storage(ask, given):
    n, d, k = given["n"], given["d"], given.get("k", 0)
    new, old = d * k + k * n, n * d
    return {"stored": new, "ratio": new / old, "saved": 100 * (old - new) / old, "memory": old * given.get("bytes", 0)}[
        ask
    ]


def agrees(kind, ask, given, answer):
    if kind in ideas.AGREES:
        return ideas.AGREES[kind](ask, given, answer)
    answer = floats(answer)
    if kind == "pca-rank":
        relations = floats(given["relations"])
        return answer == (np.linalg.eigvalsh(relations.T @ relations) < 1e-9).sum()
    expected = (
        pca(ask, given, answer) if kind == "pca" else (projection if kind == "projection" else storage)(ask, given)
    )
    return np.shape(answer) == np.shape(expected) and np.allclose(answer, expected, atol=1e-9)
