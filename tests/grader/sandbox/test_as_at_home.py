"""Code that is right on the student's machine is right in the sandbox."""

import numpy as np

from grader.sandbox.session import Session
from problems.questions import wire
from tests.coding import code_parts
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
    return [count, __wide_add__.__module__ == "_operator"]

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
    with Session() as session:
        assert not session.load(((1, GROWING),)).skipped
        assert session.call("long").value == [1_100_000, True]  # its checks ended, and are back for the next call
        reply = session.apply("f", {"x": wire.packed(x), "n": 40})
        assert (reply.failure, wire.as_text(reply.value)) == (None, wire.as_text(wire.packed(here["f"](x, 40))))


def test_parameters_may_be_renamed_or_reordered():
    functions = [lambda X, k: (X, k), lambda k, points: (points, k), lambda X, n, verbose=False: (X, n)]
    assert {wire.called(each, {"points": 1, "k": 2}) for each in functions} == {(1, 2)}
    assert wire.called(lambda **givens: givens, {"k": 2}) == {"k": 2}


def test_classes_come_as_whole_numbers_and_positions_as_floats(issue):
    for call in code_parts(issue(quiz('kind = "knn"; form = "code"')).folder)["q1"].calls:
        assert [wire.unpacked(call.arguments[name]).dtype.kind for name in ("y", "points")] == ["i", "f"]
