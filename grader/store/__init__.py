"""All that kmquiz keeps on disk: the course's database, and the files in its folder.

database.py opens the one SQLite file. course.py has its people and quizzes, and changes.py the history of each quiz,
which is made of the facts in facts.py. key.json and results.json (key.py, results.py) are written from those.
"""
