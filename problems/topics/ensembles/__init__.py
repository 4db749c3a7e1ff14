"""Week 11: the soft-margin SVM, boosting and bagging."""
