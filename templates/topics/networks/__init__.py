"""The wording of week 12."""
