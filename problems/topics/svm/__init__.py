"""Week 10: the hard-margin support vector machine, with no bias."""
