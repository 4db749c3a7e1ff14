"""Week 2: kernels and kernel PCA."""
