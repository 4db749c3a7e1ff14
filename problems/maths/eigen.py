"""The eigenvalues and eigenvectors of a symmetric matrix.

A root of a linear or quadratic factor of the characteristic polynomial is exact. Any other has no readable closed
form, so it is a SymPy Float, which `exactly` keeps out of every key.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import isfinite, lcm
from typing import Any, TypeAlias, TypeVar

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


def is_rational(numbers: Sequence[Expr]) -> bool:
    return all(x.is_Rational for x in numbers)


def exactly(value: T) -> T:
    """Return a number or a tuple of numbers unchanged if it is exact enough for a key.

    Otherwise raise `OnlyApproximate` with its floats, or `Undefined` if it is too large for them.
    """
    numbers: Any = value if isinstance(value, tuple) else (value,)
    if any(not x.is_Rational and x.has(Float) for x in numbers):
        floats = [float(f"{float(x):.10g}") for x in numbers]
        if not all(map(isfinite, floats)):
            raise Undefined("no readable closed form was found, and it is too large for a float")
        raise OnlyApproximate(floats if isinstance(value, tuple) else floats[0])
    return value


def inner(a: Sequence[Expr], b: Sequence[Expr]) -> Expr:
    """Return the dot product of vectors that may hold roots."""
    return dot(a, b) if is_rational(a) and is_rational(b) else expand(sum([x * y for x, y in zip(a, b)], ZERO))


def length(vector: Sequence[Expr]) -> Expr:
    return square_root(inner(vector, vector))


def with_length(size: Expr | int, vector: Sequence[Expr]) -> Entries:
    factor = size / length(vector)
    return tuple([factor * x for x in vector])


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
    gap, half = b * b - 4 * a * c, ratio(1, 2 * scale) / a
    spread = square_root(gap if isinstance(gap, int) else expand(gap)) * half
    return [-b * half + spread, -b * half - spread]


def _factored_roots(polynomial: Poly, scale: int) -> Iterator[Expr]:
    for factor, repeats in polynomial.factor_list()[1]:
        yield from _roots(Poly(factor, polynomial.gens[0]).all_coeffs(), scale) * repeats


@dataclass(frozen=True)
class Spectrum:
    """The eigenvalues and eigenvectors of the symmetric matrix with these rows, worked out when first needed."""

    rows: tuple[Entries, ...]

    @cached_property
    def _rounded(self) -> tuple[Expr, list[float], Any]:
        """Return a scale, and the eigenvalues and eigenvectors at that scale, largest first.

        The scale keeps floats from overflowing.
        """
        largest = max(abs(x.p) // x.q if x.is_Rational else int(abs(x.evalf())) for row in self.rows for x in row) + 1
        scaled = [[x.p / (x.q * largest) if x.is_Rational else float(x / largest) for x in row] for row in self.rows]
        values, vectors = np.linalg.eigh(scaled)
        values[abs(values) < NOISE * abs(values).max()] = 0
        return ratio(largest), values[::-1].tolist(), vectors.T[::-1]

    @cached_property
    def _whole(self) -> tuple[int, list[list[int]]] | None:
        """Return a scale, and the matrix in whole numbers at it."""
        if len(self.rows) > MAX_ROWS or not all(map(is_rational, self.rows)):
            return None
        scale = lcm(*[x.q for row in self.rows for x in row])
        whole = [[x.p * (scale // x.q) for x in row] for row in self.rows]
        return (scale, whole) if max(abs(x) for row in whole for x in row) < MAX_ENTRY else None

    @cached_property
    def _polynomial(self) -> list[int]:
        """Return the characteristic polynomial of the whole-number matrix."""
        assert self._whole
        rows = [list(map(ZZ, row)) for row in self._whole[1]]
        return list(map(int, DomainMatrix(rows, (len(rows),) * 2, ZZ).charpoly_berk()))

    @property
    def polynomial(self) -> list[Rational]:
        """Return the coefficients of det(λI − A), highest power first.

        The list is empty where the entries are irrational or past the limits.
        """
        return [ratio(c, self._whole[0] ** power) for power, c in enumerate(self._polynomial)] if self._whole else []

    def _exact_values(self) -> Iterator[Expr]:
        """Yield those eigenvalues that have a closed form, in no order."""
        if self._whole:
            scale, left = self._whole[0], self._polynomial
            size, guesses, _ = self._rounded
            # Rational roots are whole at this scale, so trying the rounded ones spares most of the factoring.
            for top, bottom in map(float.as_integer_ratio, guesses):
                guess = (2 * top * size.p * scale + bottom) // (2 * bottom)
                *quotient, remainder = _divided(left, guess)
                if not remainder:
                    left = quotient
                    yield ratio(guess, scale)
            if len(left) <= 3:
                yield from _roots(left, scale)
            elif len(left) > 4 or size.p * scale * NOISE > 1:  # a cubic with no rational root has no factor
                yield from _factored_roots(Poly(left, Dummy()), scale)
        elif len(self.rows) <= MAX_ROWS_IRRATIONAL and (powers := Matrix(self.rows).atoms(exp)):
            names, x = {power: Dummy() for power in powers}, Dummy()
            polynomial = Matrix(self.rows).xreplace(names).charpoly(x)
            for root in _factored_roots(Poly(polynomial.as_expr(), polynomial.gen, *names.values()), 1):
                yield root.xreplace({name: power for power, name in names.items()})

    @cached_property
    def values(self) -> Entries:
        """Return the eigenvalues, largest first, each as often as it is repeated."""
        found = list(self._exact_values())
        if len(found) < len(self.rows):
            size, rounded, _ = self._rounded
            left = list(rounded)
            for known in (float(value / size) for value in found):
                left.remove(min(left, key=lambda value: abs(value - known)))
            found += [Float(value, 12) * size if value else Float(0) for value in left]
        return tuple(sorted(found, key=lambda x: x if x.is_Rational else Rational(x.evalf(30)), reverse=True))

    @property
    def is_exact(self) -> bool:
        return not any(value.has(Float) for value in self.values)

    def vector(self, place: int) -> Entries:
        """Return the eigenvector of the eigenvalue at this place, counted from 1.

        Its first nonzero entry is positive, and its entries are whole numbers if they can be.
        """
        value, (_, rounded, vectors) = self.values[place - 1], self._rounded
        nearby = [x for x in rounded if abs(x - rounded[place - 1]) <= NOISE * abs(rounded[0])]
        if self.values.count(value) > 1 or (len(nearby) > 1 and not value.is_Rational):
            raise Undefined(f"eigenvalue {place} is repeated, or too nearly so, and its direction is not unique")
        near = vectors[place - 1] * (abs(vectors[place - 1]) > NOISE)
        near = near * np.sign(near[near.nonzero()][0])
        if value.has(Float) or not (self._whole or len(self.rows) <= MAX_ROWS_IRRATIONAL):
            return tuple([Float(x, 12) for x in near.tolist()])
        largest_entry = int(abs(near).argmax())
        vector = (
            self._adjugate_column(value, largest_entry)
            if self._whole
            else self._irrational_vector(value, near / near[largest_entry])
        )
        if is_rational(vector):
            vector = tuple(map(ratio, whole_multiple(vector)))
        facing = next(x for x in vector if x != 0) if is_rational(vector) else vector[near.nonzero()[0][0]].evalf()
        return vector if facing > 0 else tuple([-x for x in vector])

    def _irrational_vector(self, value: Expr, near: Any) -> Entries:
        """Return an eigenvector of an irrational eigenvalue.

        A symmetry of the data often makes the vector rational. Otherwise it is a column of the adjugate of λI − A.
        """
        shifted = value * Matrix.eye(len(self.rows)) - Matrix(self.rows)
        guess = [Rational(x).limit_denominator(100) for x in near.tolist()]
        if not any((shifted * Matrix(guess)).expand()):
            return tuple(guess)
        return tuple(shifted.adjugate(method="laplace")[:, int(abs(near).argmax())].expand())

    def _adjugate_column(self, value: Expr, index: int) -> Entries:
        """Return a column of the adjugate of λI − A, which is a multiple of λ's eigenvector."""
        assert self._whole
        scale, whole = self._whole
        # With λ = (a + b√d)/2 and all three whole, Horner's rule runs on pairs of whole numbers.
        rational, surd = (2 * scale * value).as_coeff_Add()
        factor, root = surd.as_coeff_Mul()
        a, b, d = int(rational), int(factor), int(root * root)
        column, pairs = [0] * len(whole), [(0, 0)] * len(whole)
        for power, coefficient in enumerate(self._polynomial[:-1]):
            column = [sum(x * y for x, y in zip(row, column)) for row in whole]
            column[index] += coefficient
            pairs = [(p * a + q * b * d + 2**power * x, p * b + q * a) for (p, q), x in zip(pairs, column)]
        least = whole_multiple([x for pair in pairs for x in pair])
        return tuple([ratio(p) + q * root if q else ratio(p) for p, q in zip(least[::2], least[1::2])])
