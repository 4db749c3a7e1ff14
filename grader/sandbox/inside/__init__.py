"""The code that runs inside the sandbox. Of the rest of kmquiz it imports only `wire`, which holds no answer."""
