"""Week 7: nearest neighbours, decision trees and linear classifiers."""
