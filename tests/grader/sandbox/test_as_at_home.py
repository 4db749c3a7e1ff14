"""Code that is right on the student's machine is right in the sandbox."""

import json
import random

import numpy as np
import pandas as pd
import pytest

from grader.sandbox.session import SandboxSession
from problems.questions import wire
from tests.coding import code_parts, tried
from tests.support import quiz

GROWING = """import math
import numpy as np, pandas as pd

class Own:
    calls = 0
    def sum(self):
        self.calls += 1
        return np.arange(3)

def long():
    count = 0
    while count < 1_100_000:
        count += 1
    return count

def f(x, n):
    product, table, own = 1, np.array([70000, 2]), Own()
    for each in np.arange(1, 21):
        product *= each
    table *= table
    alias = counts = np.zeros(2, int)
    counts += 1
    counts[0] += 1
    np.add(counts, 1, out=counts)
    own.sum()
    big = np.full(3, 2**30)
    return [
        (x**2).sum(), x @ x, np.dot(x, x), x.dot(x), sum(v * v for v in x), np.sqrt(np.square(x).sum()),
        2 ** np.arange(n)[-1], np.power(2, n), np.prod([2] * n), math.prod(np.arange(1, 16)), product, table,
        big.sum(), sum(big), np.cumsum(big), np.multiply.reduce(x), np.einsum("i,i", x, x), 1 << big[0] // 2**25,
        np.bincount(np.arange(1, 4) - 1), np.repeat(x, np.arange(2) + 1), alias, own.calls, sum([[1] * 2], [3]),
        np.array([1e12]).astype(int), big.sum(dtype=int),
    ]
"""


def test_whole_numbers_do_not_overflow_at_32_bits(sandbox):
    x, here = np.array([300000, 400000]), {}
    exec(GROWING.replace(", pandas as pd", ""), here)
    with SandboxSession() as session:
        # In WebAssembly the checks end in so long a call, and are back for the next.
        loaded, long = session.load_and_apply(((1, GROWING),), "long", [{}])
        assert not loaded.skipped
        assert (long.value, bool(long.unsure)) == (1_100_000, sandbox == "webassembly")
        _, reply = session.load_and_apply(((1, GROWING),), "f", [{"x": wire.packed(x), "n": 40}])
        assert (reply.failure, wire.as_text(reply.value)) == (None, wire.as_text(wire.packed(here["f"](x, 40))))


WIDE = [
    "np.diff(np.array([-2 * 10**9, 2 * 10**9]))",
    "list(map(np.square, np.array([70000, 3])))",
    "np.apply_along_axis(np.prod, 1, np.array([[1, 2], [70000, 70000]]))",
    "isinstance(np.argmin([2, 1]), np.int64)",
    "np.var(np.array([70000, 3]) ** 2)",
    "np.linalg.matrix_power(np.array([[1, 1], [1, 0]]), 60)",
    "np.random.default_rng(1).integers(9, size=2)",
]


def test_a_result_is_the_one_at_home_or_is_said_to_be_in_doubt(sandbox):
    with SandboxSession() as session:
        for source in WIDE:
            reply = tried(session, f"import numpy as np\nreturn {source}")
            is_the_same = wire.as_text(reply.value) == wire.as_text(wire.packed(eval(source)))
            assert is_the_same or (sandbox == "webassembly" and reply.unsure), source
        assert not tried(session, "import numpy as np\nreturn np.square(np.argsort([2, 1]) + 1).sum()").unsure


def test_both_sandboxes_sort_a_few_equal_values_in_their_own_order_on_any_processor(sandbox):
    values = np.random.default_rng(0).integers(3, size=(20, 8)).astype(float)
    with SandboxSession() as session:
        order = wire.unpacked(tried(session, "return values.argsort()", values=values).value)
    assert (order == values.argsort(kind="stable")).all()


def test_random_numbers_are_those_of_seed_zero_in_both_sandboxes(sandbox):
    with SandboxSession() as session:
        drawn = tried(session, "import random, numpy as np\nreturn [random.random(), np.random.rand()]").value
    assert drawn == [random.Random(0).random(), np.random.RandomState(0).rand()]


def test_plain_data_cross_both_ways(sandbox):
    values = [np.array([[1.5, np.inf]]), np.array([2, 1]), {"a": (1, {2})}, 2**70, None, "é\n", 1j, 1e22, -0.0]
    with SandboxSession() as session:
        assert repr(wire.unpacked(tried(session, "return x", x=values).value)) == repr(values)
        assert tried(session, "import numpy as np\nreturn np.bincount(x).tolist()", x=values[1]).value == [0, 1, 1]
        assert tried(session, "import numpy as np\nreturn np.random.default_rng(1).integers(1, 2)").value == 1
        assert tried(session, "return type('Name', (str,), {})('a')").value == "a"
        exact = "import sympy\nreturn sympy.Matrix([sympy.sqrt(8), sympy.Rational(1, 3)]), object()"
        assert wire.as_text(tried(session, exact).value) == "[[2*sqrt(2), 1/3], <object>]"


NUMERICS = """import numpy as np
a = np.array([[2.0, 1, 0], [1, 3, 1], [0, 1, 5]])
la = np.linalg
found = [la.inv(a), la.det(a), abs(la.eigh(a)[1]), np.sort(la.eigvals(a).real), la.svd(a[:2])[1], la.cholesky(a)]
found += [la.lstsq(a[:, :2], a[0])[0], abs(la.qr(a)[1]), np.fft.fft(a).real, np.exp(a), np.cov(a), np.median(a)]
found += [np.einsum("ij,jk", a, a), np.polyfit(a[0], a[1], 1), np.random.default_rng(1).normal(size=3)]
found += [np.random.RandomState(1).permutation(5), np.argsort(a, kind="stable")]"""


@pytest.mark.parametrize("imported", ["", "import sympy\n"])
def test_numpy_computes_as_it_does_outside_after_either_saved_memory(sandbox, imported):
    outside = {}
    exec(NUMERICS, outside)
    with SandboxSession() as session:
        assert not session.load(((1, imported + NUMERICS),)).skipped
        inside = wire.unpacked(session.get("found").value)
    for got, expected in zip(inside, outside["found"], strict=True):
        np.testing.assert_allclose(got, expected, atol=1e-12)


def test_code_that_works_with_an_older_numpy_is_never_called_wrong(sandbox):
    older = ["np.product([1])", "np.Inf", "float(np.ones(1))", "np.cross([1, 2], [3, 4])"]
    older += ["np.ones(1, int) * 2**40"]
    with SandboxSession() as session:
        for source in older:
            failure = tried(session, f"import numpy as np\n{source}").failure
            assert not (failure and failure.certain), source
        assert tried(session, "import numpy as np\nnp.ones(2) @ np.ones(3)").failure.certain
        assert tried(session, "import numpy as np\nreturn round(np.linalg.eig(np.eye(2)).eigenvalues[0], 2)").value == 1


LIBRARIES = """import io
import matplotlib.pyplot as plt
import pandas as pd
from scipy.signal import convolve
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris
from sklearn.ensemble import RandomForestClassifier
from sklearn.preprocessing import StandardScaler

X, y = load_iris(return_X_y=True)
pd.DataFrame(StandardScaler().fit_transform(X)).to_csv("scaled.csv", index=False)
table = pd.read_csv("scaled.csv")
table.plot(title="A figure")
plt.savefig(io.BytesIO())
forest = RandomForestClassifier(3, n_jobs=-1, random_state=1).fit(table, y)
found = [KMeans(3, random_state=1).fit(table).inertia_, forest.score(table, y), convolve([1, 2], [3, 4]).sum()]"""


def test_the_usual_libraries_give_what_they_give_outside(linux, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outside = {}
    exec(LIBRARIES, outside)
    with SandboxSession() as session:
        assert not session.load(((1, LIBRARIES),)).skipped
        assert session.get("found").value == pytest.approx(outside["found"])


def test_tables_cross_both_ways(linux):
    table = pd.DataFrame({"x": [1.5, np.nan], "label": ["a", "b"], "n": [1, 2]}, index=[3, 4])
    with SandboxSession() as session:
        frame, column = wire.unpacked(tried(session, "import pandas\nreturn t, t['n']", t=table).value)
    pd.testing.assert_frame_equal(frame, table)
    pd.testing.assert_series_equal(column, table["n"])
    assert wire.as_text(wire.packed(table[["n", "x"]])) == "[[1, 1.5], [2, nan]]"
    assert "not in order" in wire.as_text(wire.packed(table["n"][::-1]))


def test_code_for_an_older_pandas_or_scikit_learn_is_never_called_wrong(linux):
    older = ["pd.DataFrame().append([1])", "sklearn.cluster.KMeans(n_jobs=2)", "t['a'].fillna(0, inplace=True)"]
    start = "import pandas as pd, sklearn.cluster\nt = pd.DataFrame({'a': [1.0, None]})\n"
    with SandboxSession() as session:
        for source in older:
            reply = tried(session, f"{start}{source}\nreturn t['a'].isna().any()")
            assert reply.value is False or reply.unsure or not reply.failure.certain, source
        assert tried(session, f"{start}t['b']").failure.certain


def test_parameters_may_be_renamed_or_reordered():
    functions = [lambda X, k: (X, k), lambda k, points: (points, k), lambda X, n, verbose=False: (X, n)]
    assert {wire.called(function, {"points": 1, "k": 2}) for function in functions} == {(1, 2)}
    assert wire.called(lambda **givens: givens, {"k": 2}) == {"k": 2}


def test_classes_come_as_whole_numbers_and_positions_as_floats(issue):
    for call in code_parts(issue(quiz('kind = "knn"; form = "code"')).folder)["q1"].calls:
        assert [wire.unpacked(call.arguments[name]).dtype.kind for name in ("y", "points")] == ["i", "f"]


def test_code_has_the_names_that_the_set_up_cell_gives(sandbox, issue):
    cells = json.loads(issue(quiz('kind = "assign"')).blank("s001"))["cells"]
    set_up = next("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    at_home = {}
    exec(set_up, at_home)
    names = [name for name in at_home if not name.startswith("_") and name != "quiz"]
    values = ", ".join(f"{name}(x)" if callable(at_home[name]) else name for name in names)
    with SandboxSession() as session:
        reply = tried(session, f"return [{values}]", x=2)
    assert "sqrt" in names and wire.unpacked(reply.value) == pytest.approx(eval(values, at_home | {"x": 2}))
