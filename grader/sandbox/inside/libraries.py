"""The libraries that students' code may use. They are imported once, and each student starts from a copy.

`groups_for` tells from some code's text which groups of libraries it needs. `prepare` imports those in the process that
is then copied, and makes it behave as a student's notebook does. `ALWAYS` has the modules that every process gets, and
`MODULES` those that each group adds.
"""

import builtins
import math
import os
import random
import site
import sys
import warnings
from contextlib import suppress
from importlib import import_module
from typing import Any

# A group of libraries is imported ahead only for code that names one of them, since each makes a copy slower.
GROUPS = {
    "sympy": ("sympy", "mpmath"),
    "data": ("pandas", "scipy", "sklearn"),
    "figures": ("matplotlib",),
    "pytest": ("pytest",),
}
ALWAYS = """collections copy dataclasses decimal fractions functools heapq itertools math operator random statistics
typing numpy numpy.linalg numpy.ma numpy.random"""
FROM_SET_UP = ("sqrt", "exp", "log2", "log10", "tanh", "pi")  # the names that a notebook's set-up cell gives, with ln
# Any other module of these libraries can be imported too, at the cost of each student who does.
MODULES = {
    "sympy": "sympy",
    "data": """pandas scipy.cluster.hierarchy scipy.linalg scipy.optimize scipy.spatial.distance scipy.stats
    sklearn.cluster sklearn.datasets sklearn.decomposition sklearn.discriminant_analysis sklearn.ensemble sklearn.impute
    sklearn.linear_model sklearn.metrics sklearn.mixture sklearn.model_selection sklearn.naive_bayes sklearn.neighbors
    sklearn.neural_network sklearn.pipeline sklearn.preprocessing sklearn.svm sklearn.tree""",
    "figures": "matplotlib.pyplot matplotlib.backends.backend_agg",
    "pytest": "grader.sandbox.inside.testing",
}


def groups_for(source: str) -> frozenset[str]:
    """Return the groups of libraries that this code names."""
    named = {group for group, names in GROUPS.items() if any(name in source for name in names)}
    draws_with_pandas = "data" in named and any(method in source for method in (".plot", ".hist", ".boxplot"))
    return frozenset(named | {"figures"} if draws_with_pandas else named)


def _keep_eigenvalues_real(linalg: Any) -> None:
    """Make NumPy return real eigenvalues where it can.

    From NumPy 2.5, eigenvalues are always complex. Code written for an earlier NumPy cannot round those.
    """
    eig, eigvals = linalg.eig, linalg.eigvals

    def real_eig(a: Any) -> Any:
        """Return what `eig` does, in the same named tuple, but real if no eigenvalue has an imaginary part."""
        found = eig(a)
        values, vectors = found
        return found if values.imag.any() else type(found)(values.real, vectors.real)

    def real_eigvals(a: Any) -> Any:
        found = eigvals(a)
        return found if found.imag.any() else found.real

    linalg.eig, linalg.eigvals = real_eig, real_eigvals


def _warm_up_scikit_learn() -> None:
    """Use some common estimators twice. All share their checks, which are most of the work on small data."""
    sklearn = sys.modules["sklearn"]
    linear, metrics = sklearn.linear_model, sklearn.metrics
    points, labels = [[0.0, 1.0], [1.0, 3.0], [4.0, 2.0], [5.0, 7.0]], [0, 0, 1, 1]
    # K-means looks for thread pools in /proc, which students cannot read.
    predictors = [sklearn.cluster.KMeans(2, n_init=1), sklearn.neighbors.KNeighborsClassifier(1)]
    predictors += [linear.LinearRegression(), linear.Ridge(), linear.LogisticRegression()]
    for predictor in predictors * 2:
        metrics.mean_squared_error(labels, predictor.fit(points, labels).predict(points))
    for transformer in [sklearn.preprocessing.StandardScaler(), sklearn.decomposition.PCA()] * 2:
        metrics.pairwise_distances(transformer.fit_transform(points))


def _warm_up() -> None:
    """Have the libraries do what they leave until their first use, so that no student's process need do it."""
    numpy = sys.modules["numpy"]
    numpy.linalg.inv(numpy.eye(200) @ numpy.eye(200))  # OpenBLAS sets its buffer aside
    if "sklearn.cluster" in sys.modules:
        _warm_up_scikit_learn()


def prepare(groups: list[str]) -> None:
    """Import those of the libraries that are installed, and give code the names that a notebook has."""
    warnings.simplefilter("ignore")
    for name in ALWAYS.split():
        import_module(name)
    for group in groups:
        for name in MODULES[group].split():
            with suppress(ImportError):
                import_module(name)
    _keep_eigenvalues_real(sys.modules["numpy.linalg"])
    _warm_up()
    vars(builtins).update({name: getattr(math, name) for name in FROM_SET_UP}, ln=math.log, display=print)
    site.setquit()  # this defines exit() and quit()


def fix_chance() -> None:
    """Make random numbers the same in every run, so that the same code always gets the same marks."""
    entropy = random.Random(0).randbytes
    vars(os)["urandom"] = vars(random)["_urandom"] = entropy  # NumPy seeds a new generator from the second
    random.seed(0)
    sys.modules["numpy.random"].seed(0)
