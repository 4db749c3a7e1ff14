"""Spread a class's work over the cores, with a progress bar, when there is enough of it.

`spread(job, items, count, seconds_each, label)` is like `list(map(job, items))`, and `streamed` yields the same results
as they come. Short work is simply done in this process. Longer work is cut into batches, which a pool of worker
processes (from the library loky) shares with this one. A worker is either fresh, and must import everything, or on
Linux a copy of this process that `workers_started` made when the command began.
"""

import gc
import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from importlib import import_module
from itertools import islice
from typing import Any, TypeAlias, TypeVar

from problems.errors import InputError

Item = TypeVar("Item")
ResultT = TypeVar("ResultT")
BatchJob: TypeAlias = Callable[[list[Item]], list[ResultT]]
WORTH_SPREADING = 1.5  # seconds on one core; a fresh worker takes up to half of that to start
WORTH_COPYING = 0.3  # the same for a worker that is a copy of this process, and has nothing to import
SECONDS_A_FILE = 0.002  # to read a handed-in file and mark it, with no feedback
BATCH_SECONDS, MAX_BATCH = 0.5, 100  # the most work, and the most items, that a process takes at once
QUEUED = 3  # batches for each worker, so that none runs out while this process is busy with its own
SELDOM = 300_000  # objects between collections: little here is garbage, and looking for it costs a tenth of a run
# A function that takes the bar's place. It is told the stage, how many items are done and how many there are.
watcher: ContextVar[Callable[[str, int, int], object] | None] = ContextVar("watcher", default=None)
_SINGLE_THREADED = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
_chores: deque[Callable[[], object]] = deque()  # as given to `workers_started`
# The running pools by their number of workers, inside a `same_workers` block, and otherwise None.
_pools: ContextVar[dict[int, Any] | None] = ContextVar("pools", default=None)


def _start_worker() -> None:
    """Set up a worker's process.

    loky would take a cache, such as Typst's, for a leak, and start again with a new worker whenever it had filled.
    """
    from loky import process_executor

    process_executor._MAX_MEMORY_LEAK_SIZE = sys.maxsize
    gc.set_threshold(SELDOM)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the main process's to report


def _end_with_command() -> None:
    """Wait until the command's process is gone, as it is after a kill, and then end this worker."""
    from multiprocessing import parent_process

    if command := parent_process():
        command.join()
        os._exit(1)


def _start_copy() -> None:
    """Start a worker that is a copy of the command, and that lasts as long as the command does.

    It is never replaced, since the command has threads by then and is not safe to copy.
    """
    from threading import Thread

    _start_worker()
    Thread(target=_end_with_command, daemon=True).start()


def worker_count(seconds: float, worth_spreading: float = WORTH_SPREADING) -> int:
    """Return how many processes, this one included, should share work that takes so long on one core."""
    if stated := os.environ.get("KMQUIZ_WORKERS"):
        if not stated.isdecimal():
            raise InputError(f'KMQUIZ_WORKERS is "{stated}". Set it to a number of processes, or unset it.')
        return int(stated)
    if seconds < worth_spreading:
        return 1
    from loky import cpu_count

    # Each process should get at least as much work as its start may cost, which is half of `worth_spreading`.
    return min(int(cpu_count()), round(2 * seconds / worth_spreading))


@contextmanager
def progress(label: str, count: int, seconds: float) -> Iterator[Callable[[], object]]:
    """Yield a function to call after each item. It tells the watcher, or moves a bar if the wait is long."""
    if watch := watcher.get():
        done = iter(range(1, count + 1))
        yield lambda: watch(label, next(done, count), count)
        return
    if seconds < WORTH_SPREADING or not sys.stderr.isatty():
        yield lambda: None
        return
    from click import progressbar

    with progressbar(length=count, label=label, file=sys.stderr, update_min_steps=count // 200 + 1) as bar:
        yield partial(bar.update, 1)
        bar.update(count)


@contextmanager
def same_workers() -> Iterator[dict[int, Any]]:
    """Keep the workers that one stage starts for the later stages, until this block ends. Yield the pools by size."""
    outer = _pools.get()
    pools = {} if outer is None else outer
    _pools.set(pools)
    try:
        yield pools
    finally:
        _pools.set(outer)
        for pool in pools.values() if outer is None else ():
            # Only the outermost block ends the workers.
            pool.shutdown(kill_workers=True)


@contextmanager
def _holding_ctrl_c() -> Iterator[None]:
    """Hold back Ctrl-C in this block. Workers that start in it inherit that, so none is stopped in its imports."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _fresh_workers(count: int) -> Any:
    """Return a pool of new processes.

    loky starts them without running the caller's script again, so they work alike in a notebook, on Windows and in a
    script with no main guard.
    """
    from multiprocessing import resource_tracker

    from loky import ProcessPoolExecutor

    if sys.platform != "win32":
        resource_tracker.ensure_running()  # loky would start it while Ctrl-C is held, and its start lets Ctrl-C through
    return ProcessPoolExecutor(count, initializer=_start_worker, timeout=10, env=_SINGLE_THREADED)


def _copied_workers(count: int, module: str) -> Any:
    """Load a module, and return a pool of copies of this process, which need not load it again."""
    from multiprocessing import get_context

    from loky import ProcessPoolExecutor

    os.environ.update(_SINGLE_THREADED)
    _load(module)
    gc.freeze()  # or each collection in a worker would touch, and so copy, all the memory that it shares
    return ProcessPoolExecutor(count, context=get_context("fork"), initializer=_start_copy)


def _submit(pool: Any, job: Callable[[Any], Any], argument: object) -> Any:
    """Give a job to a pool, which starts its workers if need be, and return the job's future."""
    with _holding_ctrl_c():
        return pool.submit(job, argument)


def _load(module: str) -> None:
    import_module(module)


@contextmanager
def workers_started(seconds: float, module: str, *chores: Callable[[], object]) -> Iterator[None]:
    """Start the workers that so much work will need, with a module loaded.

    This is for the very start of a command. A process is safe to copy only on Linux, and only while it has no threads
    and no open database. Fresh workers load the module while this process loads its own.

    `chores` load what this process will need later, when the workers would be idle. It does them while they are busy.
    """
    can_copy = sys.platform == "linux"
    with same_workers() as pools:
        if (count := worker_count(seconds, WORTH_COPYING if can_copy else WORTH_SPREADING) - 1) > 0:
            _chores.extend(chores)
            pools[count] = _copied_workers(count, module) if can_copy else _fresh_workers(count)
            for _ in range(count):
                _submit(pools[count], _load, module)
        yield


def _batches(items: Iterable[Item], count: int, largest: int, workers: int) -> Iterator[list[Item]]:
    """Yield the items in lists. With workers, the lists shrink towards the end, so that all finish together."""
    remaining = iter(items)
    # The batches that are queued at one time hold at most half of the work that is left.
    while batch := list(islice(remaining, max(1, min(largest, count // (2 * QUEUED * workers or 1))))):
        count -= len(batch)
        yield batch


def _shared_out(
    job: BatchJob[Item, ResultT], batches: Iterator[list[Item]], pool: Any, workers: int
) -> Iterator[list[ResultT]]:
    """Yield the job's results for each batch. This process takes a share, so work goes on while the workers start."""
    from concurrent.futures import Future

    waiting: deque[Future[list[ResultT]]] = deque()
    for batch in batches:
        if sum(not future.done() for future in waiting) < QUEUED * workers:
            waiting.append(_submit(pool, job, batch))
        else:
            if _chores:
                _chores.popleft()()
            waiting.append(Future())  # the workers have enough, so this batch is done here and keeps its place in line
            waiting[-1].set_result(job(batch))
        while waiting and waiting[0].done():
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()


def streamed_in_batches(
    job: BatchJob[Item, ResultT], items: Iterable[Item], count: int, seconds_each: float, label: str
) -> Iterator[ResultT]:
    """Yield a result for each item, in order, from a job that takes a list of items and returns a list of results.

    `seconds_each` is a rough guess, which affects only the speed.
    """
    largest = min(round(BATCH_SECONDS / seconds_each), MAX_BATCH)
    with same_workers() as pools, progress(label, count, count * seconds_each) as advance:
        # Workers that have started already cost nothing more, so even short work goes to them.
        workers = max(0, worker_count(count * seconds_each) - 1, *pools) if count > 1 else 0
        if workers and workers not in pools:
            pools[workers] = _fresh_workers(workers)
        batches = _batches(items, count, largest, workers)
        for results in _shared_out(job, batches, pools[workers], workers) if workers else map(job, batches):
            for result in results:
                yield result
                advance()


def _one_by_one(job: Callable[[Item], ResultT], batch: list[Item]) -> list[ResultT]:
    return [job(item) for item in batch]


def streamed(
    job: Callable[[Item], ResultT], items: Iterable[Item], count: int, seconds_each: float, label: str
) -> Iterator[ResultT]:
    """Yield the job's result for each item, in order."""
    return streamed_in_batches(partial(_one_by_one, job), items, count, seconds_each, label)


def spread(
    job: Callable[[Item], ResultT], items: Iterable[Item], count: int, seconds_each: float, label: str
) -> list[ResultT]:
    """Return all that `streamed` yields."""
    return list(streamed(job, items, count, seconds_each, label))
