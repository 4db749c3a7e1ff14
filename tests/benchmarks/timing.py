"""Time a whole process, with all that it starts."""

import resource
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryFile

import psutil


@dataclass(frozen=True)
class Timing:
    wall: float
    cpu: float
    megabytes: float = 0

    def __add__(self, other):
        return Timing(self.wall + other.wall, self.cpu + other.cpu)

    def __truediv__(self, count):
        return Timing(self.wall / count, self.cpu / count, self.megabytes)

    def ratio_to(self, other, places):
        return f"{self.wall / other.wall:.{places}f} / {self.cpu / other.cpu:.{places}f}"


def _cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _resident(pid):
    try:
        process = psutil.Process(pid)
        return sum(member.memory_info().rss for member in [process, *process.children(recursive=True)]) / 2**20
    except psutil.Error:
        return 0


def timed(*command, cwd: Path | None = None, env=None, memory=False) -> Timing:
    with TemporaryFile() as output:
        cpu, start, peak = _cpu(), time.perf_counter(), 0
        process = subprocess.Popen(list(map(str, command)), cwd=cwd, env=env, stdout=output, stderr=output)
        while memory and process.poll() is None:
            peak = max(peak, _resident(process.pid))
            time.sleep(0.1)
        failed = process.wait()
        timing = Timing(time.perf_counter() - start, _cpu() - cpu, peak)
        if failed:
            output.seek(0)
            raise SystemExit(f"{command} failed:\n{output.read().decode()[-3000:]}")
        return timing


def in_turns(measures, runs):
    """The median of each. They take turns, so that a busy minute slows them alike."""
    rounds = [[measure() for measure in measures] for _ in range(runs)]
    return [Timing(median(t.wall for t in timings), median(t.cpu for t in timings)) for timings in zip(*rounds)]


def typical(measure, runs):
    return in_turns([measure], runs)[0]
