"""Reading: from the files that students hand in to what each answer says.

files.py lists the files, attempts.py turns one into an `Attempt` with the help of notebook/, and batch.py does that for
a whole download. At marking time, meaning.py reads each answer by its type. Nothing is run, except by running.py, in
the sandbox.
"""
