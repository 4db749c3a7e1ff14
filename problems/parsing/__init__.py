"""From what a student typed to an exact value, without running it."""
