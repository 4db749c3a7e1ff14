"""A student's check of their own function, in their own running notebook, where it needs no sandbox."""

import io
from collections.abc import Mapping
from contextlib import redirect_stdout
from traceback import extract_tb
from typing import Any

from grader.reading.running import Trial
from grader.sandbox.trials import Run
from problems.questions import wire
from problems.questions.code import Call, Function, Outcome


def _outcome(function: Any, call: Call) -> Outcome:
    try:
        with redirect_stdout(io.StringIO()):
            value = wire.called(function, call.arguments)
        return Outcome(wire.as_text(wire.packed(value)))
    except (Exception, SystemExit) as error:
        home = getattr(getattr(function, "__code__", None), "co_filename", "")
        lines = [f" (line {frame.lineno})" for frame in extract_tb(error.__traceback__) if frame.filename == home]
        return Outcome(fault=f"it raised {type(error).__name__}: {error}{''.join(lines[-1:])}")


def _run(names: Mapping[str, Any], trial: Trial) -> Run:
    name = trial.name
    if name not in names or not isinstance(trial.asked, Function):
        return Run(doubt="Its cell has not been run since the kernel started. Run it.")
    if not callable(names[name]):
        return Run(doubt=f"{name} now holds a value. Give that another name, and run the function's cell again.")
    return Run(tuple(_outcome(names[name], call) for call in trial.asked.calls))


def in_kernel(names: Mapping[str, Any], trials: list[Trial]) -> list[Run]:
    return [_run(names, trial) for trial in trials]
