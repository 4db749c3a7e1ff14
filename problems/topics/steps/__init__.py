"""Worked solutions with one wrong step, for every week."""
