"""`serve`: students answer and practise in a browser, and TAs review there."""
