"""Try a student's code on the examples and the visible tests, inside their own running notebook.

It is their own code on their own machine, so no sandbox is needed. The sandbox's `Guest` still makes the calls, so the
check behaves as marking will. `names` is the notebook's namespace.

A `Trial` is one part's code answer that waits to be tried. A `Run` is what came of it: an outcome for each call or
test, or a `doubt` that says why there is none.
"""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from grader.reading.running import Trial
from grader.sandbox import trials
from grader.sandbox.inside.guest import Guest
from grader.sandbox.inside.replies import SandboxReply
from grader.sandbox.trials import Run
from problems.questions.code import Function, Tested
from problems.questions.question import Part


def _visible_tests(guest: Guest, tested: Tested) -> Run:
    """Return the outcome of the visible tests on the notebook's own functions."""
    from grader.sandbox.inside.testing import run_tests

    with TemporaryDirectory() as folder:
        results = run_tests(tested.visible_tests, list(tested.visible), guest, SandboxReply, Path(folder))
    run = trials.run_of_tests(vars(results), tested.visible)
    # A run's doubt is dropped unless it is all that there is to say, since no person reviews a student's own check.
    return Run(run.outcomes) if run.outcomes else run


def _run(names: dict[str, Any], trial: Trial) -> Run:
    """Return the outcome of one part's trial, or why it cannot be tried."""
    name = trial.name
    if name not in names:
        return Run(doubt="Its cell has not been run since the kernel started. Run it.")
    if isinstance(trial.asked, Tested):
        return _visible_tests(Guest(names), trial.asked)
    if not callable(names[name]):
        return Run(doubt=f"{name} now holds a value. Give that another name, and run the function's cell again.")
    assert isinstance(trial.asked, Function)
    replies = list(Guest(names).apply(name, trial.asked.arguments))
    # The empty reply stands for the loading of their code, which the notebook has already done.
    return Run(trials.run_of(SandboxReply(), replies).outcomes)


def in_kernel(names: dict[str, Any], waiting: list[Trial]) -> list[Run]:
    """Return what the notebook's own functions give on the examples and the visible tests."""
    return [_run(names, trial) for trial in waiting]


def write_data_files(parts: Iterable[Part]) -> None:
    """Put the questions' data files beside the notebook. A file that is there already is left alone."""
    for part in parts:
        files = part.code.data_files() if isinstance(part.code, Tested) else {}
        for name, content in files.items():
            path = Path(Path(name).name)  # without any folders, so that nothing is written elsewhere
            if not path.exists():
                path.write_bytes(content)
