"""Whose each attempt is, and which one counts."""
