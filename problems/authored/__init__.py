"""The kinds that are made from an instructor's own entry in the quiz file. None of the entry is run as Python.

choice.py, formula.py and written.py each build a `Kind`. The first two may have values that vary from student to
student (ranges.py, varying.py), and vetting.py tries those on a sample before a quiz is issued.
"""
