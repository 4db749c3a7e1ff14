"""Week 6: ridge, lasso and cross-validation."""
