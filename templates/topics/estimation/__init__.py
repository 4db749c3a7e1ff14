"""The wording of week 4."""
