"""Week 12: losses for classification, and neural networks."""
