"""The exact mathematics that several topics share."""
