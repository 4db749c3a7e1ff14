"""The files that learning management systems export and import: rosters, bulk downloads and gradebooks.

The live link to an LMS is in `grader/lti`.
"""
