"""What the commands say on the terminal, with a module for each group of commands.

A command does its work and returns a record of what it did, such as a `Grading`. A function here turns that record into
text, and grader/cli prints it.
"""
