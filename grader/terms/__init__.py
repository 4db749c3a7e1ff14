"""Several quizzes as one term: a total for each student, an upload and a page."""

from grader.terms.pages import page
from grader.terms.run import term
from grader.terms.totals import Term, term_of

__all__ = ["Term", "page", "term", "term_of"]
