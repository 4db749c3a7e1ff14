"""`kmquiz demo`: a made-up class that goes through a week and then a course, by the same functions as a real one."""
