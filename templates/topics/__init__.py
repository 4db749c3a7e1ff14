"""Each topic's wording and starter."""
