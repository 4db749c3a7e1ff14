"""The wording of week 7."""
