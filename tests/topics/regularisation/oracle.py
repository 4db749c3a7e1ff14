"""Week 6 in floating point, with NumPy alone and by other methods than the product's."""

import numpy as np

from tests.topics.floats import close, design, floats
from tests.topics.regularisation import ideas


def ridge_fit(x, y, lam):
    """Least squares with one made-up point for each weight."""
    size = x.shape[1]
    return np.linalg.lstsq(np.vstack([x, lam**0.5 * np.eye(size)]), np.r_[y, np.zeros(size)], rcond=1e-10)[0]


def ridge(ask, g):
    lam = floats(g["lam"])
    if "xxt" in g:  # any points with these sums will do
        x = np.linalg.cholesky(floats(g["xxt"])).T
        y = np.linalg.solve(x.T, floats(g.get("xy", [0] * len(x))))
    else:
        x, y = design(g, g["points"]), floats(g["y"])
    w, plain = ridge_fit(x, y, lam), ridge_fit(x, y, 0)
    at = floats(g.get("w", w.tolist()))
    return {
        "weights": lambda: w,
        "unpenalised": lambda: plain,
        "prediction": lambda: design(g, [g["point"]])[0] @ w,
        "ratio": lambda: np.linalg.norm(w) / np.linalg.norm(plain),
        "loss": lambda: (np.sum((x @ at - y) ** 2) + lam * at @ at) / (2 if g.get("halved", True) else 1),
        "eigenvalues": lambda: np.linalg.eigvalsh(x.T @ x)[::-1] + lam,
    }[ask]()


def lasso(ask, g):
    x, y, lam = design(g, g["points"]), floats(g["y"]), floats(g["lam"])
    share, w = 0.5 if g.get("halved", True) else 1, np.zeros(x.shape[1])

    def loss(w):
        return share * np.sum((x @ w - y) ** 2) + lam * np.abs(w).sum()

    if ask == "loss" and "w" in g:
        return loss(floats(g["w"]))
    if g.get("first_zero"):  # just below this λ no weight is 0, and at it one is
        below, there = (lasso("weights", g | {"first_zero": False, "lam": factor * lam}) for factor in (0.999, 1))
        assert np.abs(below).min() > 1e-9 > np.abs(there).min()
    for _ in range(5000):  # coordinate descent: a weight is best at 0, or where the slope on one side of 0 is 0
        before = w.copy()
        for j, column in enumerate(x.T):
            w[j] = 0
            pull, push = column @ (y - x @ w), lam / 2 / share
            w[j] = np.median([0, pull - push, pull + push]) / (column @ column or 1)
        if np.abs(w - before).max() < 1e-13:
            break
    return design(g, [g["point"]])[0] @ w if ask == "prediction" else {"weights": w, "loss": loss(w)}[ask]


def contours(ask, g):
    centre, shape, power = floats(g["centre"]), floats(g["xxt"]), 1 if g["penalty"] == "lasso" else 2
    x = np.linalg.cholesky(shape).T
    data = {"points": x.tolist(), "y": (x @ centre).tolist(), "lam": g["lam"]}
    w = (lasso if power == 1 else ridge)("weights", data)
    # As the question says, no other point of the region's edge has a smaller error.
    turn = np.linspace(0, 2 * np.pi, 720)
    edge = np.c_[np.cos(turn), np.sin(turn)]
    edge *= np.linalg.norm(w, power) / np.linalg.norm(edge, power, axis=1, keepdims=True)
    assert np.sum(((edge - centre) @ x.T) ** 2, axis=1).min() > np.sum((x @ (w - centre)) ** 2) - 1e-7
    if ask == "solution":
        [place] = np.flatnonzero(np.abs(floats(g["candidates"]) - w).max(axis=1) < 1e-7)
        return place + 1
    return {"weights": w, "penalty": power, "dropped": np.flatnonzero(np.abs(w) < 1e-9) + 1}[ask]


def constrained(ask, g):
    costs = np.sum(np.abs(floats(g["candidates"])) ** (1 if g.get("penalty") == "lasso" else 2), axis=1)
    errors = np.where(costs <= floats(g["budget"]), floats(g["errors"]), np.inf)
    [best] = np.flatnonzero(errors == errors.min())
    return best + 1


def cross_validation(ask, g):
    lams, n, table = floats(g.get("lams", [0])), g.get("n", len(g.get("y", ()))), floats(g.get("table", []))
    folds = [[g["left_out"] - 1]] if "left_out" in g else np.array_split(np.arange(n), g.get("folds", n))
    if ask in ("models", "training"):
        return len(lams) * len(folds) if ask == "models" else n - len(folds[0])
    if "points" in g:
        x, y = design(g, g["points"]), floats(g["y"])
        fits = [[ridge_fit(np.delete(x, fold, 0), np.delete(y, fold), lam) for fold in folds] for lam in lams]
        table = [[np.mean((x[fold] @ w - y[fold]) ** 2) for fold, w in zip(folds, row)] for row in fits]
    errors = np.mean(table, axis=1)
    [best] = np.flatnonzero(errors < errors.min() + 1e-10)
    if ask in ("error", "best"):
        return errors[best] if ask == "error" else lams[best]
    w = fits[best][0]
    return {"weights": w, "prediction": x[folds[0][0]] @ w, "squared_norm": w @ w}[ask]


def agrees(kind, ask, given, answer):
    if kind in ideas.EXPECTED:
        return ideas.agrees(kind, ask, given, answer)
    return close(globals()[kind.replace("-", "_")](ask, given), answer)


UNPRINTED = {"map-objective": ("options",)}
EXCUSED = {
    ("model-choice", "best", "take rank 1 by validation"): "The least validation error is what makes a model the best.",
    ("penalty-weights", "strongest", "take rank 1 by distance of weights from the origin"): (
        "The length of ridge's weights falls as λ grows, so taking the shortest is the right method."
    ),
}
