"""Keep the server's own threads on one core, and let its worker processes use them all.

Python runs one thread at a time, so those threads gain nothing from a second core. Passing each request between
threads on different cores costs about a third of the server's time in a crowded exam. Only Linux lets a program choose.
"""

import os
import pickle
import sys
from typing import Any

# The cores that this process was given. It is read before `keep_to_one_core` narrows them.
ALL_CORES = os.sched_getaffinity(0) if sys.platform == "linux" else set()


def keep_to_one_core() -> None:
    """Keep this thread, and those that it starts, on the core that the system has put it on."""
    if sys.platform == "linux":
        from psutil import Process

        os.sched_setaffinity(0, {Process().cpu_num()})


def run_on(cores: set[int], pickled_call: bytes) -> Any:
    """Return the outcome of a job and its arguments, in a worker process that would else inherit the one core.

    The call is still pickled, so that the modules which it needs are loaded on any core too.
    """
    if sys.platform == "linux":
        os.sched_setaffinity(0, cores)
    job, arguments = pickle.loads(pickled_call)
    return job(*arguments)
