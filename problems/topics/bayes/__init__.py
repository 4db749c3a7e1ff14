"""Week 8: generative models and naive Bayes."""
