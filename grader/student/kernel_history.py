"""Rebuild a running notebook as it would be if it were saved now, for `quiz.check()`.

A kernel cannot see its notebook. So this listens to each cell that IPython runs, and merges those runs into the last
saved file, if that can be found.
"""

import sys
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from grader.reading.attempts import NotANotebook, cells_of
from grader.reading.files import MAX_FILE
from grader.reading.notebook.cells import Cell
from grader.reading.notebook.statements import statements


def _tapped(owner: Any, method: str, listen: Callable[..., None]) -> Callable[[], None]:
    """Let `listen` hear each call of the method, until the function that is returned is called."""
    original = getattr(owner, method)

    def tap(*arguments: Any, **options: Any) -> Any:
        listen(*arguments, **options)
        return original(*arguments, **options)

    setattr(owner, method, tap)

    def untap() -> None:
        if getattr(owner, method) is tap:  # or else other code has replaced the method since
            setattr(owner, method, original)

    return untap


def _texts(data: dict[str, Any]) -> tuple[str, ...]:
    """Return the plain text and the LaTeX among the forms in which IPython shows a value."""
    return tuple(filter(None, (data.get("text/plain"), data.get("text/latex"))))


class KernelHistory:
    """A record of the cells that a kernel has run.

    Outputs are kept as they were shown, since the objects behind them may later be changed in place.
    """

    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self.runs: dict[str, tuple[float, Cell]] = {}  # the last of each cell, with the time at which it ended
        self._running, self._printed = Cell(""), list[str]()
        self._untap: list[Callable[[], None]] = []
        history = shell.history_manager
        for count, source in enumerate(history.input_hist_raw):
            shown = history.output_hist_reprs.get(count)
            self._keep(Cell(source, result=(shown,) if shown else (), count=count))
        shell.events.register("pre_run_cell", self._start)
        shell.events.register("post_run_cell", self._end)
        # An untouched answer cell would show "Ellipsis".
        shell.display_formatter.ipython_display_formatter.for_type(type(...), lambda _: None)

    def _keep(self, cell: Cell) -> None:
        """Record a cell's run in place of any earlier one. It is known by its id or, with none, by its source."""
        if cell.source:
            self.runs.pop(cell.source, None)
            self.runs.pop(cell.id, None)
            self.runs[cell.id or cell.source] = time.time(), cell

    def _start(self, info: Any) -> None:
        """Begin to listen to a cell's printed text, result and displays. IPython calls this before each run."""
        if info.store_history:  # false for code that a front end or an extension runs by itself
            self._running, self._printed = Cell(info.raw_cell, id=getattr(info, "cell_id", None) or ""), []
            self._untap = [
                _tapped(sys.stdout, "write", lambda text: self._printed.append(str(text))),
                _tapped(self.shell.displayhook, "write_format_data", self._hear_result),
                _tapped(self.shell.display_pub, "publish", self._hear_display),
            ]

    def _hear_result(self, data: dict[str, Any], *_: Any, **__: Any) -> None:
        self._running = replace(self._running, result=_texts(data))

    def _hear_display(self, data: dict[str, Any], *_: Any, **__: Any) -> None:
        self._running = replace(self._running, displays=(*self._running.displays, _texts(data)))

    def _keep_running(self, failed: bool = False) -> None:
        """Record the cell that is running, with its outputs so far."""
        count = len(self.shell.history_manager.input_hist_raw) - 1
        self._keep(replace(self._running, printed="".join(self._printed), count=count, failed=failed))

    def _end(self, result: Any) -> None:
        """Stop listening, and record the cell. IPython calls this after each run."""
        if result is None or result.info.store_history:
            while self._untap:
                self._untap.pop()()
            self._keep_running(failed=result is None or not result.success)
            self._running = Cell("")

    @property
    def source(self) -> str:
        """Return the source of the cell that is running."""
        return self._running.source

    def saved(self, packed: str) -> tuple[float, list[Cell]]:
        """Return the time and the cells of the saved notebook.

        That is the file that JupyterLab or VS Code names, or else the only notebook of this quiz in the folder.
        `packed` is the quiz's text in the set-up cell, by which such a notebook is known.
        If none is found, the time is 0 and there are no cells.
        """
        named = [Path(str(self.shell.user_ns.get(name, ""))) for name in ("__session__", "__vsc_ipynb_file__")]
        for paths in (named, Path().glob("*.ipynb")):
            if len(found := list(_notebooks(paths, packed))) == 1:
                return found[0]
        return 0, []

    def cells(self, saved_at: float, saved: list[Cell], parts: Collection[str]) -> list[Cell]:
        """Return the saved cells, merged with those that have been run since the time `saved_at`."""
        self._keep_running()
        runs = [cell for ended, cell in self.runs.values() if ended > saved_at]
        return _merged(saved, runs, parts)


def _notebooks(paths: Iterator[Path] | list[Path], packed: str) -> Iterator[tuple[float, list[Cell]]]:
    """Yield the time and the cells of each of these files that carries this quiz's packed sheet."""
    for path in paths:
        with suppress(OSError, NotANotebook):
            if path.stat().st_size <= MAX_FILE and packed.encode() in (data := path.read_bytes()):
                yield path.stat().st_mtime, cells_of(path.name, data)


def _answered(cell: Cell, parts: Collection[str]) -> set[str]:
    """Return the parts that a cell answers afresh: it assigns to the part's name, without using its old value."""
    found = [statement.effects for statement in statements(cell.source)] if cell.is_code else []
    return {name for effects in found for name in effects.binds - effects.reads if name in parts}


def _place_of(run: Cell, cells: list[Cell], answered: set[str], parts: Collection[str]) -> int | None:
    """Return the index of the last cell with a run's id, or else its source, or else one of the `answered` parts."""
    matches = [index for index, cell in enumerate(cells) if run.id and cell.id == run.id]
    if not matches:
        matches = [index for index, cell in enumerate(cells) if cell.source.strip() == run.source.strip()]
    if not matches and answered:
        matches = [index for index, cell in enumerate(cells) if answered & _answered(cell, parts)]
    return matches[-1] if matches else None


def _merged(saved: list[Cell], runs: list[Cell], parts: Collection[str]) -> list[Cell]:
    """Return the saved cells, with each run in place of its cell.

    The run of a cell that is not yet saved goes above the cell that was run next. A saved cell stays if it is that very
    run and the run shows no output, since the file may have outputs that were not heard here.
    """
    cells, unsaved = list(saved), list[Cell]()
    has_ids = any(run.id and run.id == cell.id for run in runs for cell in saved)
    for run in runs:
        answered = set() if has_ids else _answered(run, parts)
        # With no ids to go by, a new answer is taken for an edit of the old one.
        unsaved = [cell for cell in unsaved if not answered & _answered(cell, parts)]
        place = _place_of(run, cells, answered, parts)
        if place is None:
            unsaved.append(run)
        elif (cells[place].source, cells[place].count) != (run.source, run.count) or run.result or run.printed:
            cells[place : place + 1] = [*unsaved, run]
            unsaved = []
    return cells + unsaved


def kernel_history() -> KernelHistory | None:
    """Return the kernel's one history, however often the set-up cell is run, or None outside IPython."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is not None and not hasattr(shell, "kmquiz_session"):
        shell.kmquiz_session = KernelHistory(shell)
    return getattr(shell, "kmquiz_session", None)
