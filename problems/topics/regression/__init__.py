"""Week 5: least squares, gradient descent and kernel regression."""
