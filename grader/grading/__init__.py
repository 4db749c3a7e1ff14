"""Grading: from a quiz's records to its results.

ledger.py opens the records. cases.py gathers what each student handed in and what staff decided, issued.py finds the
questions that they were shown, and marks.py gives their result. deriving.py does that for the class, and publishing.py
writes it out. access.py and withholding.py say what a student may do and see.
"""
