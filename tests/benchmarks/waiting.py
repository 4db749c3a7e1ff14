"""What a student waits for in a notebook, and a TA in a browser."""

import shutil
import time
from pathlib import Path
from statistics import median
from subprocess import DEVNULL

import nbformat
from jupyter_client.manager import start_new_kernel


def _seconds(job) -> float:
    begun = time.perf_counter()
    job()
    return time.perf_counter() - begun


def in_a_kernel(notebook: Path) -> dict[str, float]:
    """Each cell's round trip, as a student runs them from the top."""
    cells = [cell for cell in nbformat.read(notebook, 4).cells if cell.cell_type == "code"]
    manager, client = start_new_kernel(stderr=DEVNULL)

    def run(source):
        assert client.execute_interactive(source, output_hook=lambda _: None)["content"]["status"] == "ok", source

    try:
        run("pass")
        took = {cell.id: _seconds(lambda cell=cell: run(cell.source)) for cell in cells}
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    first, *later = (seconds for name, seconds in took.items() if name.endswith("-check"))
    return {"set-up cell": took["set-up"], "first check": first, "later checks": median(later)}


def in_a_browser(pages: dict[str, Path]) -> dict[str, float]:
    """Until each page has loaded and is laid out. Nothing if there is no Chromium."""
    if not (chromium := shutil.which("chromium")):
        return {}
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()

        def show(path):
            page.goto(path.as_uri())
            assert page.evaluate("document.body.offsetHeight")

        return {name: median(_seconds(lambda path=path: show(path)) for _ in range(3)) for name, path in pages.items()}
