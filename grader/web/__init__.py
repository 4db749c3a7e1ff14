"""The web app of `kmquiz serve`: students answer and practise in a browser, and staff review and grade there.

app.py gathers each page module's `ROUTES`. A page is a function from a `Visit` (visits.py) to a response, and runs in a
thread. Whatever may be slow is sent to a worker process (worker_pools.py). The HTML is in `templates/web`.
"""
