"""Week 1: projections, principal components and compression."""
