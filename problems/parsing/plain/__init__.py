"""Rewrite what students type and paste as the plain text that the parsers read.

tidy.py is the way in for an answer that has a value, and algebra.py for an expression in variables.
"""
