"""Week 5 in floating point, with NumPy alone."""

import numpy as np

from tests.topics.floats import close, design, floats


def least_squares(ask, g):
    x, y = design(g, g["points"]), floats(g["y"])
    fitted = np.linalg.lstsq(x, y, rcond=1e-10)[0]
    if "on_fit" in g:  # as the question says
        assert np.isclose(x[g["on_fit"] - 1] @ fitted, y[g["on_fit"] - 1])
    w = floats(g["w"]) if "w" in g else fitted
    if ask == "shortest":
        return fitted
    if ask == "prediction":
        return design(g, [g["point"]])[0] @ w
    mse = np.mean((x @ w - y) ** 2)
    return {"weights": fitted, "sse": mse * len(y), "rmse": mse**0.5, "mse": mse / (2 if g.get("halved") else 1)}[ask]


def landing_step(x, y, start, slope, place):
    """Return the step size at which one point's error is 0, from the line through its errors at two sizes."""
    errors = [x[place] @ (start - step * slope) - y[place] for step in (0, 1)]
    [step] = np.roots(np.polyfit((0, 1), errors, 1))
    assert step > 0 and np.sum((x @ (start - step * slope) - y) ** 2) < np.sum((x @ start - y) ** 2)
    return float(step)


def gradient(ask, g):
    x, y, size = design(g, g["points"]), floats(g["y"]), g.get("batch", len(g["y"]))
    path, slopes = [floats(g.get("w", [0] * x.shape[1]))], []
    for at in range(0, len(y), size):

        def loss(w, rows=slice(at, at + size)):
            return np.sum((x[rows] @ w - y[rows]) ** 2) / (2 if g.get("halved") else 1)

        # A central difference is exact for a quadratic.
        slopes.append(np.array([loss(path[-1] + unit) - loss(path[-1] - unit) for unit in np.eye(x.shape[1])]) / 2)
        step = landing_step(x, y, path[-1], slopes[-1], g["lands_on"] - 1) if "lands_on" in g else g.get("step", 0)
        path.append(path[-1] - floats(step) * slopes[-1])
    w = np.mean(path[1:], axis=0) if g.get("averaged") else path[-1]
    if ask == "direction":
        arrows = floats(g["arrows"])
        first, second, *_ = np.sort(cosines := arrows @ slopes[0] / np.linalg.norm(arrows, axis=1))
        return cosines.argmin() + 1 if second - first > 1e-9 else np.nan
    if ask == "prediction":
        return design(g, [g["point"]])[0] @ w
    return {"weights": w, "gradient": slopes[0], "norm": np.linalg.norm(w)}[ask]


def kernel_regression(ask, g):
    def kernel(a, b):
        if "sigma2" in g:
            return np.exp(-((a[:, None] - b) ** 2).sum(axis=2) / 2 / floats(g["sigma2"]))
        return (1 + a @ b.T) ** g["degree"] if "degree" in g else a @ b.T

    x = floats(g["points"])
    alpha = floats(g["alpha"]) if "alpha" in g else np.linalg.pinv(kernel(x, x), rcond=1e-12) @ floats(g["y"])
    if "point" not in g:
        return alpha
    values, gap = kernel(floats([g["point"]]), x)[0], np.isnan(alpha)
    if gap.any():
        alpha[gap] = (floats(g["target"]) - alpha[~gap] @ values[~gap]) / values[gap]
    return {"alpha": alpha, "prediction": alpha @ values, "missing": alpha[gap].sum()}[ask]


def fit_figure(ask, g):
    x, y = floats(g["points"]).T
    predictions = np.array([np.polyval(line[::-1], x) for line in floats(g["lines"])])
    if ask == "better":
        return np.sum((predictions - y) ** 2, axis=1).argmin() + 1
    lengths = np.linalg.norm(floats(g["ends"]) - floats(g["points"]), axis=1)
    return np.flatnonzero(np.isclose(lengths, np.abs(predictions[0] - y)) & (floats(g["ends"])[:, 0] == x)) + 1


def agrees(kind, ask, given, answer):
    return close(globals()[kind.replace("-", "_")](ask, given), answer)
