"""Week 9: the perceptron and logistic regression."""
