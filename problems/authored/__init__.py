"""Kinds that are made from an instructor's own entry in the quiz file. None of it is run as Python."""
