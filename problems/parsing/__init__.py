"""Three readers of mathematics, none of which ever runs the text that it reads.

- A student's answer becomes an exact value: plain/ tidies it, evaluate.py reads it, and values.py does the arithmetic.
- A student's expression in variables becomes a tree (expressions.py), which is compared by sampling.py.
- An author's formula is worked out by formula.py, with the functions in library.py.
"""
