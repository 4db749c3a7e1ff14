"""Grading: from a quiz's records to its results.

ledger.py opens the records. cases.py gathers what each student handed in and what staff decided, issued.py finds the
questions that they were shown, and marks.py gives their result. deriving.py does that for the class, and publishing.py
writes it out. access.py and withholding.py say what a student may do and see.

These words are used throughout:

- An attempt is one hand-in: a file, a row of a table, a scanned sheet, or what was typed on the web page.
- A run is one use of `grade`, or one hand-in online. Runs are numbered, and an attempt records the run that brought it.
- A decision is what a TA has said about one student, such as marks for a part or an extension.
- A variant is one student's own set of questions, and a revision is one edition of the quiz file.
- A sitting is 0 for the quiz as first issued, and otherwise the number of a make-up.
"""
