"""Compares the bank's keys with what a computation found.

A general claim is tried on random data, and a claim that something can happen on the example in its reason.
"""

import re

import numpy as np

from problems.topics.concept import SIDES, ideas_of


def assert_keyed(week, found):
    """Check each phrase's finding against the one statement that has the phrase, in which "..." is any words."""
    statements = [idea.statement(sides) for idea in ideas_of(week).values() for sides in SIDES]
    disagreements = {}
    for phrase, holds in found.items():
        pattern = ".*".join(re.escape(piece.strip()) for piece in phrase.split("..."))
        matches = [statement for statement in statements if re.search(pattern, statement.text)]
        if [statement.true for statement in matches] != [bool(holds)]:
            disagreements[phrase] = [statement.text for statement in matches]
    assert not disagreements, str(disagreements)


def normal(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def same(first, second):
    return np.allclose(first, second, atol=1e-6)


def best_on(grid, score):
    """Return the place on the grid with the greatest score."""
    return grid[np.argmax([score(place) for place in grid])]
