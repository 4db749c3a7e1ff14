"""Write a passage (Markdown with TeX formulas, tables and figures) for one medium.

markdown.py writes it for a notebook, html.py for a page, typst.py for paper, and terminal.py as plain text. Formulas
are converted to MathML once (mathml.py), from which linear.py and typst_maths.py make the other forms.
"""
