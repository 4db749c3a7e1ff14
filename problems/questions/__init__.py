"""A question as it is issued and marked. Nothing here knows a topic."""
