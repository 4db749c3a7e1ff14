"""Rewriting what students paste as the plain text that the grammar reads."""
