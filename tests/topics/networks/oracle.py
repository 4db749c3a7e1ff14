"""Week 12 in floating point. The gradient is taken numerically, with no backpropagation."""

import numpy as np
from scipy import optimize, special

from tests.topics.floats import close, design, floats


def per_base(g):
    return np.log(2) if g.get("base") == 2 else 1


def loss(ask, g):
    scores, y = design(g, g["points"]) @ floats(g["w"]), np.where(np.array(g["y"]) == 1, 1, -1)
    u, targets = y * scores, (y + 1) / 2 if g.get("recoded") or 0 in g["y"] else y
    each = {
        "hinge": np.maximum(0, 1 - u),
        "perceptron": np.maximum(0, -u),
        "squared": (scores - targets) ** 2,
        "logistic": -np.log(special.expit(u)) / per_base(g),
        "zero_one": np.where(scores > -1e-9, 1, -1) != y,
    }[ask]
    return each.mean() if g.get("averaged") else each.sum()


def loss_curves(ask, g):
    if ask == "curve":
        return g["curves"].index(g["loss"]) + 1
    y, margin = g.get("label", 1), floats(g.get("margin", 1))
    return optimize.brentq(lambda score: np.logaddexp(0, -y * score) - max(0, margin - y * score), -9, 9)


def cross_entropy(ask, g):
    p = floats(g["probabilities"])
    return -np.eye(len(p))[g["label"] - 1] @ np.log(p) / per_base(g)


def softmax(ask, g):
    z = floats(g["scores"])
    if ask == "probabilities":
        return special.softmax(z)

    def cost(scores):
        return -special.log_softmax(scores)[g["label"] - 1] / per_base(g)

    return cost(z) if ask == "loss" else [(cost(z + step) - cost(z - step)) / 2e-4 for step in 1e-4 * np.eye(len(z))]


def activations(ask, g):
    """An activation can give the outputs if it turns their inverse image, which must be finite, back into them."""
    pairs = {
        "relu": (lambda z: np.maximum(z, 0), np.positive),
        "sigmoid": (special.expit, special.logit),
        "softmax": (special.softmax, np.log),
        "linear": (np.positive, np.positive),
        "tanh": (np.tanh, np.arctanh),
    }
    outputs = floats(g["outputs"])
    with np.errstate(all="ignore"):
        tried = [(forward, back(outputs)) for forward, back in map(pairs.get, g["activations"])]
    return np.flatnonzero([np.isfinite(z).all() and np.allclose(forward(z), outputs) for forward, z in tried]) + 1


def network_size(ask, g):
    shapes = zip(g["sizes"][1:], g["sizes"])
    straight = np.zeros((g["sizes"][-1], g["sizes"][0] if g.get("skip") else 0))
    return straight.size + sum(np.zeros((units, inputs + g.get("biases", True))).size for units, inputs in shapes)


def network(ask, g):
    functions = {"relu": lambda z: np.maximum(z, 0), "sigmoid": special.expit, "linear": lambda z: z}
    layers, last, x = [floats(rows) for rows in g["layers"]], g.get("last", "linear"), floats(g["point"])
    biases = [floats(each) for each in g.get("biases", [0] * len(layers))]
    names = [g.get("activation", "relu")] * (len(layers) - 1) + [last]

    def run():
        values = [x]
        for rows, bias, name in zip(layers, biases, names):
            values.append(functions[name](rows @ values[-1] + bias))
        return values

    if g.get("withheld"):  # of all the halves up to 20, just one input gives the two values that are printed
        values, fitting = run()[1], []
        printed = [np.argmax(values > 0), np.argmax(values == 0)]
        for x[-1] in np.arange(-20, 20, 0.5):
            fitting += [x[-1]] * np.allclose(run()[1][printed], values[printed])
        [x[-1]] = fitting

    def cost():
        out, y = run()[-1], np.atleast_1d(floats(g["target"]))
        return np.sum((out - y) ** 2 if last == "linear" else -np.log(np.where(y == 1, out, 1 - out)) / per_base(g))

    if ask == "updated":
        updated = []
        for rows in layers:
            for at in np.ndindex(rows.shape):
                weight, ends = rows[at], []
                for rows[at] in (weight + 1e-5, weight - 1e-5):
                    ends.append(cost())
                rows[at] = weight
                updated.append(weight - floats(g["step"]) * (ends[0] - ends[1]) / 2e-5)
        return updated
    *hidden, out = run()[1:]
    if ask == "hidden":
        return np.concatenate(hidden)
    return cost() if ask == "loss" else [1 - out[0], out[0]] if ask == "probabilities" else out.squeeze()


def agrees(kind, ask, given, answer):
    flat = [weight for rows in answer for row in rows for weight in row] if ask == "updated" else answer
    return close(globals()[kind.replace("-", "_")](ask, given), flat)
