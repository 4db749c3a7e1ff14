"""From the records and the key to results."""
