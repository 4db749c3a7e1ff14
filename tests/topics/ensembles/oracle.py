"""Week 11 in floating point. The soft margin's dual is left to SciPy."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from tests.topics.floats import close, floats


def signs(labels):
    return np.where(np.array(labels) == 1, 1, -1)


def dual(rows, price):
    gram = rows @ rows.T

    def negated(alpha):
        return alpha @ gram @ alpha / 2 - alpha.sum(), gram @ alpha - 1

    bounds = [(0, price)] * len(rows)
    return minimize(negated, np.zeros(len(rows)), jac=True, bounds=bounds, method="SLSQP", tol=1e-15).x


def svm_soft(ask, g):
    y, price = signs(g["y"]), floats(g.get("C", 1))
    rows = floats(g["points"]) * y[:, None] if "points" in g else None
    # Solving afresh also checks that a question which calls its w optimal is telling the truth.
    solved = rows is not None and ("w" not in g or ask in ("alpha", "support"))
    alpha = dual(rows, price) if solved else None
    w = alpha @ rows if solved else floats(g.get("w", [0]))
    u = y * floats(g["scores"]) if rows is None else rows @ w
    if ask == "support":
        return np.flatnonzero(u < 1 + 1e-6 if g.get("on_margin") else alpha > 1e-6 if solved else u < 1) + 1
    if ask == "known":
        return np.select([np.isclose(u, 1), u < 1], [-1 if price else 0, price], 0)
    if ask == "width":
        return 2 / np.linalg.norm(w)
    slacks = np.maximum(0, 1 - u)
    values = {"slacks": slacks, "objective": w @ w / 2 + price * slacks.sum(), "weights": w}
    values |= {"pictured": slacks, "ranges": 1 + np.minimum(3, np.ceil(slacks.round(9)))}
    return values.get(ask, alpha if solved else price * (u < 1))


def svm_extremes(ask, g):
    """SciPy starts from zero, so it shares a multiplier between equal rows."""
    rows = floats(g["points"]) * signs(g["y"])[:, None]
    tiny = 0.1 / (rows**2).sum()
    return [0, (dual(rows, tiny) > tiny / 2).sum(), (dual(rows, 100) > 1e-6).sum()]


def adaboost(ask, g):
    y, weights = signs(g["y"]), floats(g.get("weights", [1] * len(g["y"])))
    weights /= weights.sum()
    if "predicted" in g:
        both = [signs(g[name]) for name in ("predicted", "rival") if name in g]
        better = np.argmin([round(weights[each != y].sum(), 12) for each in both])
        if ask == "better":
            return better + 1
        threshold, predicted = None, both[better]
    else:
        cuts = [(x, cut) for x in floats(g["values"]).T for cut in np.convolve(np.unique(x), [0.5, 0.5], "valid")]
        stumps = [(cut, way * np.sign(x - cut)) for x, cut in cuts for way in (1, -1)]
        threshold, predicted = min(stumps, key=lambda stump: round(weights[stump[1] != y].sum(), 12))
    error = weights[predicted != y].sum()
    if ask in ("stump", "error", "wrong"):
        return {"stump": threshold, "error": error, "wrong": np.flatnonzero(predicted != y) + 1}[ask]
    alpha = np.log((1 - error) / error) / 2
    scaled = weights * np.exp(-alpha * y * predicted)
    lightest = np.flatnonzero(np.isclose(scaled, scaled.min())) + 1
    return {"alpha": alpha, "weights": scaled / scaled.sum(), "unnormalised": scaled, "lightest": lightest}[ask]


def adaboost_counts(ask, g):
    one_round = {"y": [1] * g["n"], "predicted": [-1] * g["wrong"] + [1] * (g["n"] - g["wrong"])}
    raised, *_, lowered = adaboost("weights", one_round)
    assert np.isclose(raised / lowered, g["n"] / g["wrong"] - 1), "a hard question prints this ratio"
    return adaboost("unnormalised" if ask == "unnormalised" else "weights", one_round)[-(ask == "lowered")]


def adaboost_rounds(ask, g):
    """Each round's weights come from the vote so far, as exp(-y F(x)), and not from the round before."""
    y, found = signs(g["y"]), {"alphas": [], "errors": [], "stumps": []}
    x = floats([*g.get("values", [[0]] * len(y)), g.get("point", g.get("values", [[0]])[0])])
    cuts = [(column, cut) for column in x.T for cut in np.convolve(np.unique(column[:-1]), [0.5, 0.5], "valid")]
    votes = np.zeros(len(x))
    for labels in g.get("predicted", [None] * g.get("rounds", 2)):
        weights = softmax(-y * votes[:-1])
        stumps = [(cut, np.where(column > cut, way, -way)) for column, cut in cuts for way in (1, -1)]
        learners = [(0, signs([*labels, 1]))] if labels else stumps
        error, _, cut, said = min(
            (weights[h[:-1] != y].sum().round(12), at, cut, h) for at, (cut, h) in enumerate(learners)
        )
        votes += (alpha := np.log(1 / error - 1) / 2) * said
        for name, value in zip(found, (alpha, error, cut)):
            found[name].append(value)
    labels = np.where(votes[:-1] > -1e-9, 1, 0 if 0 in g["y"] else -1)
    return {**found, "weights": softmax(-y * votes[:-1]), "score": votes[-1], "labels": labels}[ask]


def bagging(ask, g):
    if ask in ("mean", "label"):
        outputs = floats(g.get("votes") or g["probabilities"])
        negative = -1 if -1 in outputs else 0
        return outputs.mean() if ask == "mean" else 1 if outputs.mean() >= (1 + negative) / 2 else negative
    n, watched = g["n"], 1 if ask == "distinct" else g.get("together", 1)
    # A Markov chain whose state is how many of the watched points have been drawn.
    fresh = (watched - np.arange(watched + 1)) / n
    seen = np.linalg.matrix_power(np.diag(1 - fresh) + np.diag(fresh[:-1], 1), g.get("draws", n))[0]
    return {"in_bag": seen[-1], "out_of_bag": seen[0], "distinct": n * seen[-1]}[ask]


def agrees(kind, ask, given, answer):
    return close(globals()[kind.replace("-", "_")](ask, given), answer)
