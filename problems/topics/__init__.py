"""The registry of topics and their kinds. A kind is one module here and one template in templates/topics."""

from importlib import import_module
from typing import NamedTuple

from problems.errors import InputError, unknown
from problems.kind import AnyKind


class Topic(NamedTuple):
    folder: str
    title: str
    kinds: str  # modules are named, not imported, so that one week loads no other's code


TOPICS = {
    1: Topic("pca", "PCA", "projection pca pca-storage pca-rank proxy next-component"),
    2: Topic("kernels", "Kernel PCA", "kernel kernel-pca kernel-valid kernel-degree"),
    3: Topic(
        "kmeans",
        "K-means",
        "assign centroid step lloyd new-point optimum bisector voronoi kpp-next kpp-sequence kpp-table cluster-figure",
    ),
    4: Topic("estimation", "Estimation", "mle mle-counts beta em mixture likelihood histogram beta-density em-rounds"),
    5: Topic("regression", "Linear regression", "least-squares gradient kernel-regression fit-figure"),
    6: Topic(
        "regularisation",
        "Regularisation",
        "ridge lasso contours constrained cross-validation "
        "map-objective penalty-weights error-curves model-changes model-choice",
    ),
    7: Topic(
        "trees",
        "Neighbours and trees",
        "knn knn-tradeoff knn-fits split tree tree-fit tree-grow linear-classifier score-figure",
    ),
    8: Topic("bayes", "Naive Bayes", "naive-bayes nb-parameters gaussian-nb"),
    9: Topic(
        "perceptron",
        "The perceptron and logistic regression",
        "perceptron perceptron-bound separability weight-angles logistic",
    ),
    10: Topic("svm", "The hard-margin SVM", "svm svm-dual lagrangian"),
    11: Topic(
        "ensembles",
        "The soft margin and ensembles",
        "svm-soft svm-extremes adaboost adaboost-counts adaboost-rounds bagging",
    ),
    12: Topic(
        "networks", "Losses and networks", "loss loss-curves cross-entropy softmax activations network network-size"
    ),
}
DEFAULT_WEEK = 3  # where no week is named
# The kinds that serve every week, through their setting `week`, and their folders.
ANY_WEEK = {"concept": "", "wrong-step": "steps"}
# Each kind's folder.
KINDS = {kind: topic.folder for topic in TOPICS.values() for kind in topic.kinds.split()} | ANY_WEEK


def kind_named(name: str) -> AnyKind:
    if name not in KINDS:
        raise unknown("kind", str(name), KINDS)
    kind: AnyKind = import_module(".".join(filter(None, (__name__, KINDS[name], name.replace("-", "_"))))).KIND
    return kind


def weeks_of(stated: int | str) -> range:
    """Return the weeks that are stated as one week, or as a run such as "1-4"."""
    ends = [end.strip() for end in str(stated).replace("–", "-").split("-")]
    if len(ends) > 2 or not set(ends) <= set(map(str, TOPICS)) or int(ends[0]) > int(ends[-1]):
        raise InputError(f'there is no week "{stated}". Give one from 1 to {len(TOPICS)}, or a run such as "1-4".')
    return range(int(ends[0]), int(ends[-1]) + 1)


def kinds_of(weeks: int | str) -> list[str]:
    return [kind for week in weeks_of(weeks) for kind in TOPICS[week].kinds.split()]
