"""Renew the pictures in docs/pictures. This needs Chromium, and the extras test, browser and peers."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from tests.pictures.taking import take_pictures
from tests.support import ROOT

if __name__ == "__main__":
    with TemporaryDirectory() as scratch, sync_playwright() as driver:
        options = {"executable_path": shutil.which("chromium"), "args": ["--disable-background-networking"]}
        take_pictures(driver.chromium.launch(**options), Path(scratch), ROOT / "docs/pictures")
