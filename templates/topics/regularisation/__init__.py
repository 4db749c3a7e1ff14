"""The wording of week 6."""
