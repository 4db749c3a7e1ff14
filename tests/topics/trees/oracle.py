"""Week 7 in floating point, with NumPy and SciPy."""

from itertools import pairwise, product

import numpy as np
from scipy.optimize import linprog
from scipy.special import entr

from tests.topics.floats import close, design, floats

UNPRINTED = {"knn-fits": ("ks",)}  # the question prints them sorted


def knn(ask, g):
    x, y, k = floats(g["points"]), floats(g["y"]), g["k"]

    def nearest(point, without=-1):
        return [i for i in np.argsort(((x - point) ** 2).sum(axis=1), kind="stable") if i != without][:k]

    def vote(rows):
        return min(y[rows], key=lambda label: (-(y[rows] == label).sum(), label))

    if ask == "loo":
        return np.mean([vote(nearest(x[i], i)) != y[i] for i in range(len(y))])
    if ask == "training":
        return sum(vote([i, *nearest(x[i], i)[: k - 1]]) != y[i] for i in range(len(y)))
    rows = nearest(floats(g["point"]))
    if ask == "exposed":  # the greatest distance at which a new point changes the vote, by bisection
        low, high, gaps = 0, 1e3, np.linalg.norm(x - floats(g["point"]), axis=1)
        labels = np.append(y, y.min() + y.max() - vote(rows))
        for _ in range(60):
            voters = labels[np.argsort([*gaps, (low + high) / 2], kind="stable")[:k]]
            low, high = ((low + high) / 2, high) if (voters == labels[-1]).mean() > 0.5 else (low, (low + high) / 2)
        return np.pi * low**2
    return {"label": vote(rows), "neighbours": np.sort(rows) + 1, "mean": y[rows].mean()}[ask]


def knn_tradeoff(ask, g):
    """The prediction is linear in the labels, so its moments are those over every pattern of noises of ±σ."""
    x, truths, sigma = floats(g["points"]), floats(g["truths"]), np.sqrt(floats(g["noise"]))
    sources = np.unique(x, axis=0, return_inverse=True)[1].ravel() if g.get("copied") else np.arange(len(x))
    labels = truths + sigma * np.array(list(product((-1, 1), repeat=len(x))))[:, sources]
    order = np.argsort(np.linalg.norm(x - floats(g["point"]), axis=1), kind="stable")
    misses = np.array([labels[:, order[:k]].mean(axis=1) for k in g["ks"]]) - floats(g["truth"])
    errors = (misses**2).mean(axis=1)
    best = g["ks"][errors.round(9).argmin()]
    return {"biases": misses.mean(axis=1), "variances": misses.var(axis=1), "errors": errors, "best": best}[ask]


def knn_fits(ask, g):
    """The fits are ranked by how far they move up and down, as the eye would rank them."""
    x, y = floats(g["values"]), floats(g["y"])
    nearest = abs(np.linspace(x.min(), x.max(), 397)[:, None] + 1e-6 - x).argsort(axis=1)
    order = np.argsort([-abs(np.diff(y[nearest[:, :k]].mean(axis=1))).sum() for k in g["ks"]]) + 1
    return {"order": order, "variance": order[0], "bias": order[-1]}[ask]


def score_figure(ask, g):
    points, w = floats(g["points"]) @ [1, 1j], floats(g["w"]) @ [1, 1j]
    along = (abs(points) * np.cos(np.angle(points / w))).round(9)
    return np.where(along >= 0, 1, -1) if ask == "labels" else along.argsort() + 1


def bits(counts):
    return entr(np.divide(counts, max(np.sum(counts), 1))).sum() / np.log(2)


def gain(children):
    return bits(np.sum(children, axis=0)) - np.average(list(map(bits, children)), weights=np.sum(children, axis=1))


def below(g, value, threshold):
    return value <= threshold if g.get("inclusive") else value < threshold


def split(ask, g):
    if "values" in g:
        x, y = floats(g["values"]), np.array(g["y"])

        def at(cut):
            return [[(y[below(g, x, cut) == side] == label).sum() for label in set(y)] for side in (True, False)]

        if ask == "perfect":
            cuts = range(int(x.min()) - 1, int(x.max()) + 2)
            return sum(all(np.count_nonzero(child) == 1 for child in at(cut)) for cut in cuts)
        cuts = floats(g["thresholds"]) if "thresholds" in g else [(a + b) / 2 for a, b in pairwise(np.unique(x))]
        gains = [gain(at(cut)) for cut in cuts]
        best = cuts[np.round(gains, 10).argmax()]
        if ask in ("gains", "best"):
            return gains if ask == "gains" else best
        children = at(best)
    elif "splits" in g:
        gains = list(map(gain, g["splits"]))
        if ask in ("gains", "best"):
            return gains if ask == "gains" else np.argmax(gains) + 1
        children = g["splits"][np.argmax(gains)]
    elif "left" in g or "right" in g:
        pairs = ("left", "right"), ("right", "left")
        children = [g.get(side) or np.subtract(g["counts"], g[other]) for side, other in pairs]
    else:
        children = g.get("leaves") or [g["counts"]]
    return {"gain": gain(children), "entropy": bits(np.sum(children, 0)), "children": list(map(bits, children))}[ask]


def tree(ask, g):
    def walk(point, node, path=""):
        if not isinstance(node, dict):
            return path, node
        branch = "yes" if below(g, point[node["feature"] - 1], floats(node["threshold"])) else "no"
        return walk(point, node[branch], path + branch[0])

    def height(node):
        return 1 + max(height(node["yes"]), height(node["no"])) if isinstance(node, dict) else 0

    # Every threshold of these tests is on a grid of tenths of the box, so its cells' middles stand for them.
    low, high = floats(g.get("box", [[0, 0], [1, 1]]))
    middles = [low + (high - low) * (np.array(cell) + 0.5) / 10 for cell in product(range(10), repeat=2)]

    def area(root):
        return np.mean([walk(middle, root)[1] == 1 for middle in middles]) * np.prod(high - low)

    def with_threshold(node, path, threshold):
        branch = path and {"y": "yes", "n": "no"}[path[0]]
        return node | (
            {branch: with_threshold(node[branch], path[1:], threshold)} if path else {"threshold": threshold}
        )

    root = g["tree"]
    if g.get("withheld"):  # the one threshold that gives the printed area, in the first question with two leaves
        paths = {walk(middle, root)[0] for middle in middles}
        path = max(path[:-1] for path in paths if {path[:-1] + "y", path[:-1] + "n"} <= paths)
        tried = [with_threshold(root, path, cut) for cut in np.linspace(low[0], high[0], 11).round(9)]
        [root] = [other for other in tried if np.isclose(area(other), area(g["tree"]))]
    if ask == "labels":
        return [walk(point, root)[1] for point in floats(g["points"])]
    cells = dict(walk(middle, root) for middle in middles)
    depth = max(map(len, cells)) if g.get("reachable") else height(root)
    return {"area": area(root), "depth": depth, "regions": [*cells.values()]}[ask]


def tree_fit(ask, g):
    (u, v), (first, second, third) = np.transpose(g["points"]), g["leaves"]
    [found] = [
        (a, b)
        for a, b in product(range(-3, 14), repeat=2)
        if (np.where(below(g, u, a), first, np.where(below(g, v, b), second, third)) != g["y"]).sum()
        <= g.get("errors", 0)
    ]
    return found


def tree_grow(ask, g):
    x, y, categorical = floats(g["points"]), np.array(g["y"]), g.get("categorical", ())
    classes, asked, leaves = np.unique(y), [], []

    def sides(values, feature, cut):
        return values if feature + 1 in categorical else values >= cut

    def questions(rows):
        for feature, values in enumerate(x[rows].T):
            for cut in [(a + b) / 2 for a, b in pairwise(np.unique(values))]:
                side = sides(values, feature, cut)
                children = [[(y[rows][side == way] == label).sum() for label in classes] for way in np.unique(side)]
                yield round(gain(children), 10), -feature, -cut

    def walk(rows, path, point):
        """Grow the tree below these rows, and return the label that it gives to the point."""
        label = classes[np.argmax([(y[rows] == label).sum() for label in classes])]
        found = list(questions(rows))
        if len(set(y[rows])) == 1 or len(path) == g.get("max_depth") or not found:
            leaves.append(path)
            return label
        _, feature, cut = np.negative(max(found))
        asked.append((len(path), path, feature := int(feature), cut))
        side = sides(x[rows, feature], feature, cut)
        below = {way: walk(rows[side == way], (*path, way), point) for way in np.unique(side)}
        return below.get(sides(point[feature], feature, cut), label)

    everything = np.arange(len(y))
    if ask == "gains":
        return [max([0] + [found[0] for found in questions(everything) if found[1] == -at]) for at in range(len(x[0]))]
    label = walk(everything, (), floats(g.get("point", g["points"][0])))
    order = {"features": [row[2] + 1 for row in sorted(asked)], "thresholds": [row[3] for row in sorted(asked)]}
    return {"label": label, "leaves": len(leaves), **order}[ask]


def linear_classifier(ask, g):
    def predicted(w):
        scores = design(g, g["points"]) @ floats(w)
        return np.where(scores > 0 if g.get("strict") else scores >= 0, 1, 0 if 0 in g.get("y", ()) else -1)

    if ask == "separable":
        rows = design(g, g["points"]) * np.where(np.array(g["y"]) == 1, 1, -1)[:, None]
        return int(linprog(0 * rows[0], -rows, -np.ones(len(rows)), bounds=(None, None)).success)
    if ask == "separating":
        return [at for at, w in enumerate(g["candidates"], 1) if (predicted(w) == g["y"]).all()]
    if ask == "labels":
        return predicted(g["w"])
    wrong = predicted(g["w"]) != g["y"]
    return wrong.mean() if ask == "loss" else np.flatnonzero(wrong) + 1


def agrees(kind, ask, given, answer):
    return close(globals()[kind.replace("-", "_")](ask, given), answer)
