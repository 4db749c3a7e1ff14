"""Markup in plain ASCII.

Python holds a whole string in wide characters if it has even one sign such as − or μ. Formulas and figures are most of
a feedback page, and in ASCII they are joined and written much faster.
"""


def in_ascii(markup: str) -> str:
    """Return HTML or XML with each character that is not ASCII written as a numbered entity."""
    return markup.encode("ascii", "xmlcharrefreplace").decode()
