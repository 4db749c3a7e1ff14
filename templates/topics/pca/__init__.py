"""The wording of week 1."""
