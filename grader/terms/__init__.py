"""Add several quizzes up into a term: a total for each student, an upload and a page.

weeks.py reads each quiz, people.py finds who is who across them, and totals.py adds them up, by scheme.py if the course
has a grading scheme. run.py writes the files, with the page from pages.py.
"""

from grader.terms.pages import page
from grader.terms.run import term
from grader.terms.totals import Term, term_of

__all__ = ["Term", "page", "term", "term_of"]
