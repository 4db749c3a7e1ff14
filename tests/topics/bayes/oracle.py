"""Week 8 in floating point, with NumPy."""

from itertools import product

import numpy as np

from tests.topics.floats import close, floats


def naive_bayes(ask, g):
    if "points" in g:
        x, positive = np.array(g["points"]), np.array(g["y"]) == 1
        ones, extra = {"none": (0, 0), "ones": (1, 1), "both": (1, 2)}[g.get("smoothing", "none")]
        sizes = np.array([(~positive).sum(), positive.sum()]) + extra
        table = (np.array([x[~positive].sum(axis=0), x[positive].sum(axis=0)]) + ones) / sizes[:, None]
        prior = floats(g.get("prior", sizes[1] / sizes.sum()))
    else:
        x, table, prior = np.zeros(1), floats(g["estimates"]), floats(g.get("prior"))
    if ask in ("estimates", "sum"):
        asked = 1 - table if g.get("absent") else table
        return table if ask == "estimates" else sum(asked[int(y == 1), j - 1] for y, j in g["entries"])
    point = np.array(g["point"])
    factors = table**point * (1 - table) ** (1 - point) if x.max() < 2 else None
    if factors is None:
        factors = np.array([(x[rows] == point).mean(axis=0) for rows in (~positive, positive)])
    joints = factors.prod(axis=1) * [1 - prior, prior]
    if ask == "posterior":
        return joints[1] / joints.sum()
    label = 1 if joints[1] >= joints[0] - 1e-12 else min(0, *g.get("y", [0]))
    return {"likelihood": factors[1].prod(), "joint": joints[1], "joints": joints, "label": label}[ask]


def nb_parameters(ask, g):
    """Every table's entries, less one for each table."""
    classes, features, values = g.get("classes", 2), g.get("features", 0), range(g.get("levels", 2))
    tables = [values] * features if g.get("independent", True) else [[*product(values, repeat=features)]]
    return sum(len(table) - 1 for table in [range(classes), *tables * classes]) + 2 * classes * g.get("gaussian", 0)


def gaussian_nb(ask, g, answer):
    if "points" in g:
        x, positive = floats(g["points"]), np.array(g["y"]) == 1
        groups = x[~positive], x[positive]
        means, own = [rows.mean(axis=0) for rows in groups], [np.atleast_2d(np.cov(r.T, bias=True)) for r in groups]
        pooled = np.average(own, axis=0, weights=list(map(len, groups)))
        used, prior = [pooled] * 2 if g.get("shared", True) else own, floats(g.get("prior", positive.mean()))
    else:
        means, used, prior = floats(g["means"]), floats(g["covariances"]), floats(g.get("prior"))
        own, pooled = used, used[0]

    def log_odds(point):
        logs = [
            np.log(p) - np.linalg.slogdet(cov)[1] / 2 - (point - mean) @ np.linalg.inv(cov) @ (point - mean) / 2
            for p, mean, cov in zip((1 - prior, prior), means, used)
        ]
        return logs[1] - logs[0]

    if ask == "label":
        return 1 if log_odds(floats(g["point"])) > -1e-9 else min(0, *g.get("y", [0]))
    if ask in ("quadratic", "crossings"):
        parabola = np.polyfit([-1, 0, 1], [log_odds(np.array([at])) for at in (-1, 0, 1)], 2)
        return parabola if ask == "quadratic" else np.sort(np.roots(parabola))
    if ask == "boundary":
        constant = log_odds(0 * means[0])
        row = np.array([*[log_odds(unit) - constant for unit in np.eye(len(means[0]))], -constant])
        return row * (row @ floats(answer)) / (row @ row) if floats(answer).any() else row  # any multiple will do
    return {"means": means, "covariances": own, "covariance": pooled, "prior": prior}[ask]


def agrees(kind, ask, given, answer):
    if kind == "gaussian-nb":
        return close(gaussian_nb(ask, given, answer), answer)
    return close(globals()[kind.replace("-", "_")](ask, given), answer)
