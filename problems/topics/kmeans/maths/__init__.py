"""K-means, k-means++ and Voronoi cells, on exact numbers."""
