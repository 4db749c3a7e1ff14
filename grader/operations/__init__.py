"""What the commands and the web app can do to a course. Both call these, so both follow the same rules."""
