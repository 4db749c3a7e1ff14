"""Find the eigenvalues and eigenvectors of a symmetric matrix, exactly where possible. The way in is `Spectrum`.

SymPy's own methods are too slow for a class's worth of matrices, so the work is done in three steps:

1. The matrix is scaled to whole numbers, which gives a characteristic polynomial with whole coefficients.
2. NumPy finds the eigenvalues in floats. Each is rounded and tried as a root, which finds the rational ones.
3. What is left of the polynomial is factored, and each linear or quadratic factor gives exact roots.

Any other root has no readable closed form, so it stays a SymPy Float, which `exactly` keeps out of every key. In this
file a polynomial is a list of coefficients, the highest power first. A SymPy Rational is `p / q`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import isfinite, lcm
from operator import mul
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from sympy import ZZ, Dummy, Expr, Float, Matrix, Poly, Rational, exp, expand, sqrt
from sympy.polys.matrices import DomainMatrix

from problems.errors import OnlyApproximate, Undefined
from problems.maths.halfplanes import whole_multiple
from problems.maths.linear import ZERO, dot
from problems.maths.points import ratio

Entries: TypeAlias = tuple[Expr, ...]
T = TypeVar("T")
# Past these, factoring takes too long, and every value is rounded.
MAX_ROWS, MAX_ROWS_IRRATIONAL, MAX_ENTRY = 20, 4, 10**40
NOISE = 1e-11  # of a float, against the largest entry
square_root = lru_cache(4096)(sqrt)


class _Estimate(NamedTuple):
    """NumPy's eigenvalues and eigenvectors, largest first, of the matrix divided by `size` lest floats overflow."""

    size: Rational
    values: list[float]
    vectors: Any  # an array with a row for each


class _WholeMatrix(NamedTuple):
    """The matrix times `scale`, which makes all its entries whole numbers."""

    scale: int
    rows: list[list[int]]


def is_rational(numbers: Sequence[Expr]) -> bool:
    return all(entry.is_Rational for entry in numbers)


def exactly(value: T) -> T:
    """Return a number or a tuple of numbers unchanged if it is exact enough for a key.

    Otherwise raise `OnlyApproximate` with its floats, or `Undefined` if it is too large for them.
    """
    numbers: Any = value if isinstance(value, tuple) else (value,)
    if any(not entry.is_Rational and entry.has(Float) for entry in numbers):
        floats = [float(f"{float(entry):.10g}") for entry in numbers]
        if not all(map(isfinite, floats)):
            raise Undefined("no readable closed form was found, and it is too large for a float")
        raise OnlyApproximate(floats if isinstance(value, tuple) else floats[0])
    return value


def inner(a: Sequence[Expr], b: Sequence[Expr]) -> Expr:
    """Return the dot product of vectors that may hold roots."""
    return dot(a, b) if is_rational(a) and is_rational(b) else expand(sum(map(mul, a, b), ZERO))


def length(vector: Sequence[Expr]) -> Expr:
    return square_root(inner(vector, vector))


def with_length(size: Expr | int, vector: Sequence[Expr]) -> Entries:
    """Return the multiple of the vector whose length is `size`."""
    factor = size / length(vector)
    return tuple([factor * entry for entry in vector])


def _divided(polynomial: Sequence[Any], root: Any) -> list[Any]:
    """Return the quotient by x − root, and then the remainder. The highest power comes first."""
    steps = [polynomial[0]]
    for coefficient in polynomial[1:]:
        steps.append(steps[-1] * root + coefficient)
    return steps


def _roots(factor: Sequence[Any], scale: int) -> list[Expr]:
    """Return the roots of a linear or quadratic factor, divided by `scale`. A longer factor gives none."""
    if len(factor) == 2:
        return [-factor[1] / (ratio(scale) * factor[0])]
    if len(factor) != 3:
        return []
    a, b, c = factor
    discriminant, one_over_2a = b * b - 4 * a * c, ratio(1, 2 * scale) / a
    spread = square_root(discriminant if isinstance(discriminant, int) else expand(discriminant)) * one_over_2a
    middle = -b * one_over_2a
    return [middle + spread, middle - spread]


def _factored_roots(polynomial: Poly, scale: int) -> Iterator[Expr]:
    """Yield the roots of the polynomial's linear and quadratic factors, divided by `scale`."""
    _, factors = polynomial.factor_list()
    for factor, repeats in factors:
        yield from _roots(Poly(factor, polynomial.gens[0]).all_coeffs(), scale) * repeats


@dataclass(frozen=True)
class Spectrum:
    """The eigenvalues and eigenvectors of the symmetric matrix with these rows, worked out when first needed."""

    rows: tuple[Entries, ...]

    @cached_property
    def _estimate(self) -> _Estimate:
        largest = (
            max(
                abs(entry.p) // entry.q if entry.is_Rational else int(abs(entry.evalf()))
                for row in self.rows
                for entry in row
            )
            + 1
        )
        scaled = [
            [entry.p / (entry.q * largest) if entry.is_Rational else float(entry / largest) for entry in row]
            for row in self.rows
        ]
        values, vectors = np.linalg.eigh(scaled)
        values[abs(values) < NOISE * abs(values).max()] = 0
        return _Estimate(ratio(largest), values[::-1].tolist(), vectors.T[::-1])

    @cached_property
    def _whole(self) -> _WholeMatrix | None:
        """Return the matrix in whole numbers, or None if it has an irrational entry or is past the limits."""
        if len(self.rows) > MAX_ROWS or not all(map(is_rational, self.rows)):
            return None
        scale = lcm(*[entry.q for row in self.rows for entry in row])
        whole = [[entry.p * (scale // entry.q) for entry in row] for row in self.rows]
        return _WholeMatrix(scale, whole) if max(abs(entry) for row in whole for entry in row) < MAX_ENTRY else None

    @cached_property
    def _polynomial(self) -> list[int]:
        """Return the characteristic polynomial of the whole-number matrix."""
        assert self._whole
        rows = [list(map(ZZ, row)) for row in self._whole.rows]
        return list(map(int, DomainMatrix(rows, (len(rows),) * 2, ZZ).charpoly_berk()))

    @property
    def polynomial(self) -> list[Rational]:
        """Return the coefficients of det(λI − A), highest power first.

        The list is empty where the entries are irrational or past the limits.
        """
        if not self._whole:
            return []
        return [ratio(coefficient, self._whole.scale**place) for place, coefficient in enumerate(self._polynomial)]

    def _values_of_rational_matrix(self, scale: int) -> Iterator[Expr]:
        """Yield the eigenvalues that have a closed form, in no order. `scale` is that of the whole-number matrix."""
        unsolved, largest = self._polynomial, self._estimate.size.p * scale
        # Rational roots are whole at this scale, so trying the rounded estimates spares most of the factoring.
        for top, bottom in map(float.as_integer_ratio, self._estimate.values):
            guess = (2 * top * largest + bottom) // (2 * bottom)  # the whole number nearest to the estimate × largest
            *quotient, remainder = _divided(unsolved, guess)
            if remainder == 0:
                unsolved = quotient
                yield ratio(guess, scale)
        degree = len(unsolved) - 1
        guesses_may_have_missed = largest * NOISE > 1  # a float's error could round to the wrong whole number
        if degree <= 2:
            yield from _roots(unsolved, scale)
        elif degree > 3 or guesses_may_have_missed:  # a cubic with no rational root has no factor
            yield from _factored_roots(Poly(unsolved, Dummy()), scale)

    def _values_of_exponential_matrix(self) -> Iterator[Expr]:
        """Yield the eigenvalues that have a closed form, for a matrix with powers of e, such as a Gaussian kernel's.

        Each power is replaced by a symbol while the polynomial is factored.
        """
        if len(self.rows) <= MAX_ROWS_IRRATIONAL and (powers := Matrix(self.rows).atoms(exp)):
            symbols, unknown = {power: Dummy() for power in powers}, Dummy()
            polynomial = Matrix(self.rows).xreplace(symbols).charpoly(unknown)
            for root in _factored_roots(Poly(polynomial.as_expr(), polynomial.gen, *symbols.values()), 1):
                yield root.xreplace({symbol: power for power, symbol in symbols.items()})

    @cached_property
    def values(self) -> Entries:
        """Return the eigenvalues, largest first, each as often as it is repeated."""
        whole = self._whole
        found = list(self._values_of_rational_matrix(whole.scale) if whole else self._values_of_exponential_matrix())
        if len(found) < len(self.rows):
            # Each exact value strikes out its nearest estimate. The estimates that are left stand as they are.
            size, estimates = self._estimate.size, list(self._estimate.values)
            for known in (float(value / size) for value in found):
                estimates.remove(min(estimates, key=lambda estimate: abs(estimate - known)))
            found += [Float(estimate, 12) * size if estimate else Float(0) for estimate in estimates]
        return tuple(
            sorted(found, key=lambda entry: entry if entry.is_Rational else Rational(entry.evalf(30)), reverse=True)
        )

    @property
    def is_exact(self) -> bool:
        return not any(value.has(Float) for value in self.values)

    def vector(self, place: int) -> Entries:
        """Return the eigenvector of the eigenvalue at this place, counted from 1.

        Its first nonzero entry is positive, and its entries are whole numbers if they can be.
        """
        value, estimates = self.values[place - 1], self._estimate.values
        nearby = [other for other in estimates if abs(other - estimates[place - 1]) <= NOISE * abs(estimates[0])]
        if self.values.count(value) > 1 or (len(nearby) > 1 and not value.is_Rational):
            raise Undefined(f"eigenvalue {place} is repeated, or too nearly so, and its direction is not unique")
        estimate = self._estimate.vectors[place - 1]
        estimate = estimate * (abs(estimate) > NOISE)  # what is only noise becomes 0
        first_nonzero = int(np.flatnonzero(estimate)[0])
        estimate = estimate * np.sign(estimate[first_nonzero])
        if value.has(Float) or not (self._whole or len(self.rows) <= MAX_ROWS_IRRATIONAL):
            return tuple([Float(entry, 12) for entry in estimate.tolist()])
        largest_entry = int(abs(estimate).argmax())
        if self._whole:
            vector = self._adjugate_column(value, largest_entry)
        else:
            vector = self._irrational_vector(value, estimate / estimate[largest_entry])
        if is_rational(vector):
            vector = tuple(map(ratio, whole_multiple(vector)))
            leading = next(entry for entry in vector if entry != 0)
        else:
            leading = vector[first_nonzero].evalf()
        return vector if leading > 0 else tuple([-entry for entry in vector])

    def _irrational_vector(self, value: Expr, estimate: Any) -> Entries:
        """Return an eigenvector of a matrix with irrational entries, given its estimate in floats.

        A symmetry of the data often makes the vector rational. Otherwise it is a column of the adjugate of λI − A.
        """
        shifted = value * Matrix.eye(len(self.rows)) - Matrix(self.rows)
        guess = [Rational(entry).limit_denominator(100) for entry in estimate.tolist()]
        if not any((shifted * Matrix(guess)).expand()):  # (λI − A)·guess is 0, so the guess is an eigenvector
            return tuple(guess)
        return tuple(shifted.adjugate(method="laplace")[:, int(abs(estimate).argmax())].expand())

    def _adjugate_column(self, value: Expr, index: int) -> Entries:
        """Return a column of the adjugate of λI − A, which is a multiple of the eigenvector of λ, the `value`.

        The adjugate is a polynomial in λ. Each of its coefficients is A times the last, plus I times the next
        coefficient of the characteristic polynomial. So Horner's rule gives the column with no determinant.
        """
        assert self._whole
        scale, whole = self._whole
        # At the whole-number scale, 2λ = a + b√d with a, b and d whole.
        rational, surd = (2 * scale * value).as_coeff_Add()
        factor, root = surd.as_coeff_Mul()
        a, b, d = int(rational), int(factor), int(root * root)
        column = [0] * len(whole)  # of the adjugate's present coefficient
        pairs = [(0, 0)] * len(whole)  # the sum so far: each entry is p + q√d, and is doubled at every step
        for step, coefficient in enumerate(self._polynomial[:-1]):
            column = [sum(map(mul, row, column)) for row in whole]
            column[index] += coefficient
            pairs = [(p * a + q * b * d + 2**step * entry, p * b + q * a) for (p, q), entry in zip(pairs, column)]
        reduced = whole_multiple([number for pair in pairs for number in pair])  # without any common factor
        return tuple([ratio(p) + q * root if q else ratio(p) for p, q in zip(reduced[::2], reduced[1::2])])
