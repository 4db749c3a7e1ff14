"""Week 4: maximum likelihood, Bayesian estimation, and Gaussian mixtures."""
