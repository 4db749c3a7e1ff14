"""Entropy and gain, exactly: each is a sum of rational multiples of the primes' logarithms."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from math import log2, prod
from typing import TypeAlias

from sympy import Add, Expr, factorint, log

from problems.maths.points import ratio

Counts: TypeAlias = tuple[int, ...]
_factors = lru_cache(4096)(factorint)


@dataclass(frozen=True)
class Information:
    terms: tuple[tuple[int, Fraction], ...]  # each prime, and the factor of its logarithm

    @property
    def bits(self) -> Expr:
        return _in_base(self.terms, log(2))

    @property
    def nats(self) -> Expr:
        return _in_base(self.terms, ratio(1))

    @cached_property
    def roughly(self) -> float:
        """Return the value in bits as a float, for the printed working and never for a key."""
        return sum(factor * log2(prime) for prime, factor in self.terms)


@lru_cache(4096)
def _in_base(terms: tuple[tuple[int, Fraction], ...], unit: Expr) -> Expr:
    return Add(*[ratio(factor.numerator, factor.denominator) * (log(prime) / unit) for prime, factor in terms])


def weighted(nodes: Iterable[tuple[Fraction | int, Counts]]) -> Information:
    """Return the sum of each weight times its node's entropy, by n·H = n log n − Σ c log c."""
    sums: dict[int, Fraction] = {}
    for weight, counts in nodes:
        powers = Counter[int]()
        for count in filter(None, (sum(counts), *[-size for size in counts])):
            powers.update({prime: count * power for prime, power in _factors(abs(count)).items()})
        for prime, power in powers.items():
            sums[prime] = sums.get(prime, 0) + Fraction(power, sum(counts)) * weight
    return Information(tuple(sorted(term for term in sums.items() if term[1])))


def entropy(counts: Counts) -> Information:
    return weighted([(1, counts)])


def merged(children: Sequence[Counts]) -> Counts:
    return tuple(map(sum, zip(*children)))


def remaining(children: Sequence[Counts]) -> Information:
    """Return the children's entropies, weighted by their sizes."""
    return weighted((Fraction(sum(child), sum(merged(children))), child) for child in children)


@lru_cache(4096)
def gain(children: tuple[Counts, ...], by_size: bool = True) -> Information:
    parent = merged(children)
    shares = [Fraction(sum(child), sum(parent)) if by_size else Fraction(1, len(children)) for child in children]
    return weighted([(1, parent), *[(-share, child) for share, child in zip(shares, children)]])


@lru_cache(4096)
def disorder(children: tuple[Counts, ...]) -> Fraction:
    """Return 2 to the power of n times the remaining entropy. It is rational, so it ranks a node's splits exactly."""
    return prod(
        [Fraction(sum(child) ** sum(child), prod(c**c for c in child)) for child in children], start=Fraction(1)
    )
