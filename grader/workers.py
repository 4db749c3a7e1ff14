"""Spread a class's work over the cores, with a progress bar, when there is enough of it."""

import gc
import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from itertools import islice
from typing import Any, TypeVar

from problems.errors import InputError

Item = TypeVar("Item")
ResultT = TypeVar("ResultT")
WORTH_SPREADING = 1.5  # seconds on one core; a worker takes up to half of that to start
CHUNK_SECONDS = 0.05
SELDOM = 100_000  # objects between collections: little here is garbage, and looking for it costs a tenth of a run
# Told the stage, how many are done and how many there are, in place of the bar.
watcher: ContextVar[Callable[[str, int, int], object] | None] = ContextVar("watcher", default=None)
_pools: ContextVar[dict[int, Any] | None] = ContextVar("pools", default=None)


def _run(job: Callable[[Any], Any], chunk: list[Any]) -> list[Any]:
    return [job(item) for item in chunk]


def _start_worker() -> None:
    gc.set_threshold(SELDOM)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the main process's to report


def worker_count(seconds: float) -> int:
    if stated := os.environ.get("KMQUIZ_WORKERS"):
        if not stated.isdecimal():
            raise InputError(f'KMQUIZ_WORKERS is "{stated}". Set it to a number of processes, or unset it.')
        return int(stated)
    if seconds < WORTH_SPREADING:
        return 1
    from loky import cpu_count

    return min(int(cpu_count()), round(2 * seconds / WORTH_SPREADING))


@contextmanager
def progress(label: str, count: int, seconds: float) -> Iterator[Callable[[], object]]:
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
def same_workers() -> Iterator[None]:
    """Within this, workers that one stage has started serve the next too."""
    outer = _pools.get()
    pools = {} if outer is None else outer
    _pools.set(pools)
    try:
        yield
    finally:
        _pools.set(outer)
        for pool in pools.values() if outer is None else ():
            pool.shutdown(kill_workers=True)


def _pool(workers: int) -> Any:
    # loky starts fresh processes without running the caller's script again, so it works alike in a
    # notebook, on Windows and in a script with no main guard.
    from loky import ProcessPoolExecutor

    single_threaded = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    return ProcessPoolExecutor(workers, initializer=_start_worker, timeout=10, env=single_threaded)


def _shared_out(job: Callable[[Item], ResultT], items: Iterator[Item], workers: int, size: int) -> Iterator[ResultT]:
    """Yield the job's outcome for each item. This process takes a share, so work goes on while the workers start."""
    from concurrent.futures import Future

    pools = _pools.get()
    assert pools is not None
    if workers not in pools:
        pools[workers] = _pool(workers)
    waiting: deque[Future[list[Any]]] = deque()
    while chunk := list(islice(items, size)):
        if sum(not future.done() for future in waiting) < 3 * workers:
            waiting.append(pools[workers].submit(_run, job, chunk))
        else:
            waiting.append(Future())
            waiting[-1].set_result(_run(job, chunk))
        while waiting and waiting[0].done():
            yield from waiting.popleft().result()
    while waiting:
        yield from waiting.popleft().result()


def streamed(
    job: Callable[[Item], ResultT], items: Iterable[Item], count: int, seconds_each: float, label: str
) -> Iterator[ResultT]:
    """Yield `job` of each item, in order. `seconds_each` is a rough guess, which affects only the speed."""
    workers = worker_count(count * seconds_each) if count > 1 else 1
    size = max(1, min(round(CHUNK_SECONDS / seconds_each), count // (2 * workers or 1)))
    with same_workers(), progress(label, count, count * seconds_each) as advance:
        for outcome in _shared_out(job, iter(items), workers - 1, size) if workers > 1 else map(job, items):
            yield outcome
            advance()


def spread(
    job: Callable[[Item], ResultT], items: Iterable[Item], count: int, seconds_each: float, label: str
) -> list[ResultT]:
    """Return all that `streamed` yields."""
    return list(streamed(job, items, count, seconds_each, label))
