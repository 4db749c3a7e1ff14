"""What the templates of week 1 use, beyond what every kind has."""

from problems.maths.linear import dot

FILTERS = (dot,)
