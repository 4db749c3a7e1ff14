"""Read scans of printed quizzes: files become pictures, pictures become pages, and a page's bubbles become answers.

intake.py runs a batch. pictures.py opens the files, codes.py finds the corner codes, and straightening.py maps the page
onto the picture. ink.py then measures each bubble, and bubbles.py says what the measurements spell.
"""

LIBRARIES = ("typst", "pypdfium2", "zxingcpp", "pillow_heif")  # those of the extra `print`
INSTALL = 'run pip install ".[print]" in the folder of kmquiz'
