"""The wording of week 3."""
