"""Run costly work in worker processes, which are stopped when they take too long.

A visitor controls how much some work costs, such as reading an answer. Each sort of work has its own pool, so a full
one holds up no other. Saving and handing in typed answers need no worker.
"""

import pickle
from collections import Counter
from collections.abc import Callable
from typing import TypeVar, TypeVarTuple

import anyio
from anyio import from_thread, to_process
from starlette.exceptions import HTTPException

from grader.web.cores import ALL_CORES, run_on

ResultT = TypeVar("ResultT")
Arguments = TypeVarTuple("Arguments")
JOBS_PER_VISITOR = 8  # jobs of one visitor in one pool


class WorkerPool:
    """So many `workers` for one sort of job, with a limit on the jobs `waiting` and on the `seconds` for each."""

    def __init__(self, workers: int, waiting: int, seconds: float) -> None:
        self.waiting, self.seconds = waiting, seconds
        self._free = anyio.Semaphore(workers, fast_acquire=True)
        # `_free` does the limiting. This only takes the place of anyio's own limiter, which all pools would share.
        self._unlimited = anyio.CapacityLimiter(workers)
        self._jobs: Counter[str] = Counter()  # how many each visitor has running or waiting
        self._turns: dict[str, anyio.Lock] = {}

    async def do(self, who: str, job: Callable[[*Arguments], ResultT], *arguments: *Arguments) -> ResultT:
        """Run a job in a worker and return its outcome. One visitor's jobs take turns, so nobody has two workers."""
        if self._jobs.total() >= self.waiting or self._jobs[who] >= JOBS_PER_VISITOR:
            raise HTTPException(503, "The server is busy. Try again in a moment.", {"retry-after": "5"})
        self._jobs[who] += 1
        try:
            async with self._turns.setdefault(who, anyio.Lock(fast_acquire=True)), self._free:
                with anyio.fail_after(self.seconds):
                    call = pickle.dumps((job, arguments), pickle.HIGHEST_PROTOCOL)
                    outcome: ResultT = await to_process.run_sync(
                        run_on, ALL_CORES, call, cancellable=True, limiter=self._unlimited
                    )
                    return outcome
        except TimeoutError:
            raise HTTPException(422, f"That took more than {self.seconds:g} seconds, so it was stopped.") from None
        finally:
            self._jobs[who] -= 1
            if not self._jobs[who]:
                del self._jobs[who], self._turns[who]

    def run(self, who: str, job: Callable[[*Arguments], ResultT], *arguments: *Arguments) -> ResultT:
        """Run a job as `do` does, but from a request's thread."""
        return from_thread.run(lambda: self.do(who, job, *arguments))


class WorkerPools:
    """The server's pools, one for each sort of work."""

    def __init__(self) -> None:
        # The numbers are the workers, the most jobs that may wait, and the seconds that one job may take.
        self.pages = WorkerPool(2, 200, 30)
        self.drawing = WorkerPool(1, 1, 600)  # for drawing the variants that will soon be needed
        self.readings = WorkerPool(2, 100, 10)
        self.notebooks = WorkerPool(2, 100, 30)
        self.code = WorkerPool(2, 100, 120)  # trying a student's code on its example
        self.marks = WorkerPool(3, 100, 120)  # this may run their code too, once
        self.practice = WorkerPool(2, 40, 20)
        self.solving = WorkerPool(1, 10, 10)
        self.editing = WorkerPool(2, 20, 30)  # the example beside the editor's form
        self.sampling = WorkerPool(1, 20, 120)  # how its questions vary over a class
        self.review = WorkerPool(2, 40, 600)
        self.scores = WorkerPool(1, 1, 3600)  # for working out the scores that go to an LMS
        self.grading = WorkerPool(1, 20, 6 * 3600)

    @property
    def waiting(self) -> int:
        """Return how many jobs may wait in all the pools together. Each job that waits holds a thread."""
        return sum(pool.waiting for pool in vars(self).values())
