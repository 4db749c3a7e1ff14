"""What the browser's editor does to quiz files and the course file. Its pages are in `grader/web/editor*.py`.

The TOML files stay the only truth: the editor reads one, shows its settings as a form (forms.py, boxes.py), and writes
the changes back into its text (toml_text.py, files.py). Throughout, `stated` is one table of such a file.
"""
