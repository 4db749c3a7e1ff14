"""The wording of week 9."""
