"""Week 3: K-means."""
