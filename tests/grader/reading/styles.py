"""Play the styles of styles.txt in a real kernel, and save each as the notebook that a student would hand in."""

import re
from contextlib import contextmanager
from dataclasses import dataclass

from jupyter_client.manager import start_new_kernel
from nbformat import writes
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, output_from_msg

DATA = """import numpy as np
X = np.array([[0, 0], [1, 0], [1, 2], [6, 2], [8, 3]])
C = np.array([[0, 0], [8, 3]])
L = np.array([1, 1, 1, 2, 2])"""
# As good as a restart, in a hundredth of the time.
RESET = """
import gc, sys
gc.freeze()  # or each reset would sweep all that was imported
shell = get_ipython()
for formatter in shell.display_formatter.formatters.values():
    formatter.type_printers = dict(vars(formatter).setdefault("at_first", formatter.type_printers))
shell.display_formatter.formatters["text/plain"].float_precision = ""
if numpy := sys.modules.get("numpy"):
    numpy.set_printoptions(precision=8, suppress=False, legacy=False, threshold=1000, linewidth=75, formatter=None)
if pandas := sys.modules.get("pandas"):
    pandas.reset_option("display.precision"), pandas.reset_option("display.float_format")
shell.reset(new_session=True)
"""


@dataclass
class Style:
    name: str
    type: str
    value: str
    doubtful: bool
    cells: dict  # by label, each as (is it text, its source)
    steps: list


def styles_in(path):
    for block in path.read_text("utf-8").split("\n=== ")[1:]:
        head, _, body = block.rstrip("\n").partition("\n")
        body, has_steps, steps = body.partition("\nsteps:")
        pieces = re.split(r"(?m)^--- (\S+)( text)?\n", body if body.startswith("--- ") else f"--- a\n{body}")[1:]
        cells = {"data": (False, DATA)} if re.search(r"\b[XCL]\b(?!\")", body) else {}
        first = list(cells)
        cells |= {label: (bool(text), source.rstrip("\n")) for label, text, source in zip(*[iter(pieces)] * 3)}
        plain = [label for label, (is_text, _) in cells.items() if not is_text and "'" not in label]
        yield Style(
            *head.split(" :: ")[:3], head.endswith(":: review"), cells, first + steps.split() if has_steps else plain
        )


@contextmanager
def kernel(**options):
    manager, client = start_new_kernel(startup_timeout=300, **options)
    try:
        yield client
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def run(client, cell):
    def keep(message):
        if message["msg_type"] in ("stream", "display_data", "execute_result", "error"):
            cell.outputs.append(output_from_msg(message))

    cell.outputs = []
    reply = client.execute_interactive(cell.source, output_hook=keep, stop_on_error=False, timeout=300)
    cell.execution_count = reply["content"]["execution_count"]
    return cell


def restart(client):
    assert client.execute_interactive(RESET, silent=True, timeout=300)["content"]["status"] == "ok"


def played(client, style):
    restart(client)
    made = {True: new_markdown_cell, False: new_code_cell}
    cells = {label: made[is_text](source) for label, (is_text, source) in style.cells.items() if "'" not in label}
    for step in style.steps:
        verb, _, label = step.partition(":") if ":" in step or step in ("clear", "restart") else ("run", "", step)
        if verb == "restart":
            restart(client)
        elif verb == "delete":
            del cells[label]
        elif verb == "clear":
            for cell in [cells[label]] if label else cells.values():
                cell.update(outputs=[], execution_count=None)
        else:
            cell = cells[label.rstrip("'")]
            cell.source = style.cells[label][1] if "'" in label else cell.source
            if verb == "run":
                run(client, cell)
    return writes(new_notebook(cells=[new_markdown_cell("## Q1 (1 mark)"), *cells.values()])).encode()
