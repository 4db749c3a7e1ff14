"""Week 10 in floating point. The SVM is found by trying every set of points that could fix it."""

from itertools import combinations

import numpy as np

from tests.topics.floats import close, floats


def rows_of(g):
    return floats(g["points"]) * np.where(np.array(g["y"]) == 1, 1, -1)[:, None]


def optima(rows):
    """The corners of the set of optimal multipliers."""
    for size in range(1, rows.shape[1] + 1):
        for some in map(list, combinations(range(len(rows)), size)):
            if abs(np.linalg.det(gram := rows[some] @ rows[some].T)) > 1e-7:
                alpha = np.zeros(len(rows))
                alpha[some] = np.linalg.solve(gram, np.ones(size))
                if alpha.min() > -1e-9 and (rows @ (alpha @ rows)).min() > 1 - 1e-9:
                    yield alpha


def svm(ask, g, answer):
    alphas = np.array(list(optima(rows_of(g)))) if "points" in g else None
    w = floats(g["w"]) if "w" in g else alphas[0] @ rows_of(g)
    if ask in ("support", "pictured"):
        chosen = np.isclose(rows_of(g) @ w, 1) if g.get("on_margin") else alphas.max(axis=0) > 1e-9
        return np.flatnonzero(chosen) + 1
    if ask == "alpha":
        return alphas[0] if np.allclose(alphas, alphas[0]) else np.nan
    if ask == "boundary":
        return np.append(w, 0) * (floats(answer)[:-1] @ w) / (w @ w)
    score, length = w @ floats(g.get("point", list(w))), np.linalg.norm(w)
    sizes = {"width": 2 / length, "margin": 1 / length, "distance": abs(score) / length}
    return {"weights": w, "label": label(score, g), **sizes}[ask]


def label(score, g):
    return 1 if score > -1e-12 else 0 if 0 in g.get("y", ()) else -1


def svm_dual(ask, g, answer):
    x, alpha, rows = floats(g["points"]), floats(g["alpha"]), rows_of(g)
    factors = np.where(np.array(g["y"]) == 1, alpha, -alpha)

    def against(point):
        if "sigma2" in g:
            return np.exp(-((x - point) ** 2).sum(axis=1) / 2 / floats(g["sigma2"]))
        return (1 + x @ point) ** g["degree"] if "degree" in g else x @ point

    if ask in ("weights", "objective"):
        return alpha @ rows if ask == "weights" else alpha.sum() - factors @ [*map(against, x)] @ factors / 2
    score = factors @ against(floats(g["point"]))
    return score if ask == "score" else label(score, g)


def lagrangian(ask, g, answer):
    centre, slope, constant = floats([g["centre"], g["slope"], g["constant"]])

    def value(w, alpha):
        return (w - centre) ** 2 / 2 + alpha * (slope * w + constant)

    if ask == "infinite":
        return np.flatnonzero(value(floats(g["trials"]), 1e12) > 1e9) + 1
    # Both levels of the dual are parabolas, so three values fix each.
    inner = [vertex([value(w, alpha) for w in (-1, 0, 1)]) for alpha in (-1, 0, 1)]
    alpha = max(0, vertex([value(w, alpha) for w, alpha in zip(inner, (-1, 0, 1))]))
    return alpha if ask == "multiplier" else vertex([value(w, alpha) for w in (-1, 0, 1)])


def vertex(values):
    square, linear, _ = np.polyfit((-1, 0, 1), values, 2)
    return -linear / (2 * square)


def agrees(kind, ask, given, answer):
    return close(globals()[kind.replace("-", "_")](ask, given, answer), answer)
