"""The wording of week 2."""
