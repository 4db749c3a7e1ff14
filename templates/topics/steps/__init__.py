"""The wording of worked solutions with one wrong step."""
