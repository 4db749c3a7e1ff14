"""Matching: whether a file is new, whose each attempt is, and which of a student's attempts counts.

receiving.py and tables.py compare what arrives with the records. owners.py finds an attempt's student by the ids in
directory.py, sorting.py does that for the class, and choosing.py picks among one student's attempts.
"""
