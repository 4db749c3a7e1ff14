"""Issuing: from a course file or a quiz file, and a class list, to each student's questions and the key.

quiz_file.py reads a quiz, with question_entries.py for each of its questions. drawing.py and variants.py draw each
student's variant, and notebook.py writes it. revising.py and correcting.py deal with an edit to a quiz that is out.
"""
