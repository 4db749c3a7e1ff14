"""The oracle of the K-means questions that give a table or figures in place of points."""

import numpy as np
from scipy.cluster.vq import vq

from tests.topics.floats import floats


def kpp_table(ask, given):
    scores = floats(given["distances"]).min(axis=1) ** (1 if given.get("squared") else 2)
    chances = scores / scores.sum()
    return chances[given["target"] - 1] / (chances[given["other"] - 1] if ask == "ratio" else 1)


def cluster_figure(ask, given):
    points = floats(given["points"])

    def is_fixed(labels):
        centroids = np.array([points[labels == cluster].mean(axis=0) for cluster in (1, 2)])
        return (vq(points, centroids)[0] + 1 == labels).all()

    [number] = np.flatnonzero(list(map(is_fixed, np.array(given["candidates"])))) + 1
    return number


EXPECTED = {"kpp-table": kpp_table, "cluster-figure": cluster_figure}
