"""Find each part's answer in the text of a notebook's cells, without running any of it.

answers.py is the way in. cells.py decodes the file, statements.py splits each cell into statements, and flow.py follows
which statement gives each name its value. A value that is spelt out is read by typed_answers.py. For one that is
computed, evidence.py finds its saved output, and says whether that can be trusted.
"""
