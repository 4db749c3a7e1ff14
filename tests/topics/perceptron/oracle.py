"""Week 9 in floating point, with NumPy and SciPy alone."""

from itertools import cycle

import numpy as np
from scipy.optimize import linprog, nnls
from scipy.special import expit, logit

from tests.topics.floats import close, design, floats


def perceptron(ask, g):
    x, y, zero = floats(g["points"]), np.where(np.array(g["y"]) == 1, 1, -1), g.get("zero", "positive")
    path = [floats(g.get("w", [0] * x.shape[1]))]

    def predicted(scores):
        return np.where(scores == 0, {"positive": 1, "negative": -1, "mistake": 0}[zero], np.sign(scores))

    for visits, at in enumerate(cycle(range(len(y)))):
        wrong = predicted(x @ path[-1]) != y
        if not wrong.any() or len(path) - 1 == g.get("updates") or (ask == "converges" and visits > 200):
            break
        if wrong[at]:
            path.append(path[-1] + y[at] * x[at])
        assert wrong[at] or visits + 1 != g.get("withheld"), "the prompt says that this visit is a mistake"
    if ask == "converges":
        return int(not wrong.any())
    if ask == "label":
        return (0 if 0 in g["y"] else -1) if predicted(floats(g["point"]) @ path[-1]) < 0 else 1
    return {"weights": path[-1], "trace": path[1:], "mistakes": len(path) - 1}[ask]


def perceptron_bound(ask, g):
    radius = floats(g["radius"]) if "radius" in g else np.linalg.norm(floats(g["points"]), axis=1).max()
    if ask in ("radius", "growth"):
        return radius if ask == "radius" else floats(g["before"]) + radius**2
    if "margin" in g:
        margin = floats(g["margin"])
    elif "w" not in g:  # the distance to the convex hull of the rows yx, whose weights are held to a sum of 1
        rows = floats(g["points"]) * np.where(np.array(g["y"]) == 1, 1, -1)[:, None]
        shares, _ = nnls(np.vstack([rows.T, np.ones(len(rows))]), [0] * rows.shape[1] + [1])
        margin = np.linalg.norm(shares @ rows) / shares.sum()
    else:
        both = floats([g["w"], g.get("rival", g["w"])])
        margin = max(abs(floats(g["points"]) @ w).min() / np.linalg.norm(w) for w in both)
    return margin if ask == "margin" else (radius / margin) ** 2


def separability(ask, g):
    x = design(g, g["points"])
    signed = [x * np.where(np.array(labels) == 1, 1, -1)[:, None] for labels in g["labellings"]]
    return (
        np.flatnonzero([linprog(0 * x[0], -rows, -np.ones(len(x)), bounds=(None, None)).success for rows in signed]) + 1
    )


def weight_angles(ask, g):
    """Every half degree is tried."""
    tried = np.arange(360) + 0.5
    fine = ((np.cos(np.radians(tried[:, None] - g["angles"])) > 0) == (np.array(g["y"]) == 1)).all(axis=1)
    return [np.argmax(fine & ~np.roll(fine, 1)), np.argmax(~fine & np.roll(fine, 1))]


def logistic(ask, g):
    level = floats(g.get("threshold", 0.5))
    if ask == "cutoff":
        return logit(level)
    if ask == "consistent":
        chances = expit(floats(g["candidates"]) @ design(g, [g["point"]])[0])
        return np.flatnonzero(np.isclose(chances, expit(floats(g["log_odds"])), rtol=1e-9)) + 1
    if ask == "feature":
        w = floats(g["w"])
        return (logit(level) - design(g, [[*g.get("known", ()), 0]])[0] @ w) / w[-1]
    x = design(g, [g["point"]] if "point" in g and (ask == "probability" or "points" not in g) else g["points"])
    w = floats(g.get("w", [0] * x.shape[1]))
    p, y = expit((x @ w).round(12)), np.array(g.get("y", [1])) == 1
    if ask == "weights":
        return w + floats(g["step"]) * x.T @ (y - p)
    if ask == "loss":
        return -np.log(np.where(y, p, 1 - p)).sum() / np.log(g.get("base", np.e))
    labels = p > level if g.get("strict") else p >= level
    named = np.where(labels, 1, -1 if -1 in g.get("y", ()) else 0)
    return {"probability": p[0], "probabilities": p, "labels": named, "count": labels.sum()}[ask]


def agrees(kind, ask, given, answer):
    return close(globals()[kind.replace("-", "_")](ask, given), answer)
