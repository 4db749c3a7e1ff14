"""The benchmark: python tests/benchmarks [SECTION]...

With no section it runs speed, start, print and size. "all" runs every section, and --help lists them.
"""

import argparse
import os
import platform
import sys
import time
import traceback
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

from sections import SECTIONS, USUAL, Run

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"{', '.join(SECTIONS)} or all")
parser.add_argument("--students", type=int, default=1000, help="a class; the other sizes are in proportion to it")
parser.add_argument("--peers", type=Path, default=Path(gettempdir(), "kmquiz-peers"), help="where they are installed")
options = parser.parse_args()
chosen = SECTIONS if "all" in options.sections else options.sections or USUAL
if set(chosen) - set(SECTIONS) or options.students < 10:
    parser.error(f"give sections from {', '.join(SECTIONS)} or all, and at least 10 students")
sys.stdout.reconfigure(line_buffering=True)
print(f"Python {platform.python_version()}, {os.cpu_count()} cores, {sys.platform}")
with TemporaryDirectory() as scratch:
    run = Run(options.peers.resolve(), Path(scratch), options.students)
    failed = []
    for name in chosen:
        print(f"\n== {name}: {SECTIONS[name].__doc__}")
        started = time.perf_counter()
        try:
            SECTIONS[name](run)
        except (Exception, SystemExit):  # one section's failure should not cost the rest of a long run
            traceback.print_exc()
            failed.append(name)
        print(f"({time.perf_counter() - started:.0f} s)")
sys.exit(f"These sections failed: {', '.join(failed)}." if failed else 0)
