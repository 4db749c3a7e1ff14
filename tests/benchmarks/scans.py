"""Simulated scans: how many bubbles are misread, and how fast `kmquiz grade` reads pages.

python -m tests.benchmarks.scans [--bubbles N] [--pages N]
"""

import argparse
import sys
from collections import Counter
from io import BytesIO
from itertools import count, cycle, islice
from pathlib import Path
from random import Random
from shutil import copytree
from tempfile import TemporaryDirectory

from PIL import Image
from pypdfium2 import PdfDocument, PdfImage, PdfMatrix

from grader import generate
from grader.scans.pages import read_picture
from problems.answers import Number
from tests.benchmarks.timing import timed
from tests.grader.scans.exams import CHOICE, NUMBER, print_exam
from tests.grader.scans.simulation import captured, simulated_page, tally
from tests.support import ROOT, quiz, rows_of

KINDS = ["concept", "assign", "concept", "bisector", "kpp-next"]
EXAM = quiz(*(f'kind = "{kind}"' for kind in KINDS), CHOICE, CHOICE, NUMBER, 'kind = "centroid"; ask = "objective"')


def accuracy(sheets, bubbles):
    counts, pages = Counter(), cycle((sheet, box.page) for sheet in sheets for box in sheet.printed.layout.boxes)
    for seed, (sheet, number) in zip(count(), pages):
        layout = sheet.printed.layout
        boxes = [box for box in layout.boxes_on(number) if box.bubbles]
        jpeg, meant = simulated_page(sheet.pages[number - 1], boxes, Random(seed))
        (page,) = read_picture(Image.open(BytesIO(jpeg)), {sheet.printed.sheet.code: layout}.get)
        counts += tally(boxes, meant, page.readings)
        clear = {unit: counts[unit, "read"] + counts[unit, "needlessly to review"] for unit in ("bubbles", "boxes")}
        if clear["bubbles"] >= bubbles:
            break
    print(f"{seed + 1} pages from scanners and phones. A box that goes to review counts with all of its bubbles.")
    for unit, total in clear.items():
        needless, unclear = counts[unit, "needlessly to review"], counts[unit, "rightly to review"]
        print(
            f"{unit:8} misread: {counts[unit, 'misread']}. Marked clearly: {total:,}, of which to review: {needless:,} "
            f"({needless / total:.1%}). With a faint, doubled or crossed-out mark, and so to review: {unclear:,}."
        )


def write_scans(path, jpegs):
    """Write the pictures into a PDF as they are, as a scanner does."""
    document = PdfDocument.new()
    for jpeg in jpegs:
        image = PdfImage.new(document)
        image.load_jpeg(BytesIO(jpeg), inline=True)
        width, height = (pixels * 72 / 200 for pixels in image.get_px_size())
        image.set_matrix(PdfMatrix().scale(width, height))
        page = document.new_page(width, height)
        page.insert_obj(image)
        page.gen_content()
    document.save(path)


def speed(scratch, sheets, pages):
    everyone = ((sheet, number) for sheet in sheets for number in range(1, len(sheet.pages) + 1))
    jpegs = [
        captured(sheet.filled(number, **fitting(sheet)), Random(number), "scanner")
        for sheet, number in islice(everyone, pages)
    ]
    for size in (len(jpegs) // 4, len(jpegs)):
        write_scans(scratch / "scans.pdf", jpegs[:size])
        folder = copytree(scratch / "exam", scratch / f"exam-{size}")
        command = sys.executable, "-m", "grader", "grade", folder, scratch / "scans.pdf", "--no-feedback"
        timing = timed(*command, cwd=ROOT, memory=True)
        strays = sum(not row["student"] for row in rows_of(folder / "results/review.csv"))
        print(
            f"{size:5} pages: {size / timing.wall:.1f} a second, {1000 * timing.cpu / size:.0f} ms of CPU each, "
            f"{timing.megabytes:.0f} MB at most, {strays} not identified"
        )


def fitting(sheet):
    """Return each number's answer as a decimal, which always fits its grid."""
    numbers = {name: part for name, part in sheet.parts.items() if isinstance(part.asked, Number)}
    return {name: f"{float(part.asked.load(part.answer)):.4f}"[:7] for name, part in numbers.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bubbles", type=int, default=50_000)
    parser.add_argument("--pages", type=int, default=1000)
    options = parser.parse_args()
    with TemporaryDirectory() as name:
        scratch = Path(name)
        (scratch / "exam.toml").write_text(EXAM)
        generate(scratch / "exam.toml", scratch / "exam", count=options.pages // 4 + 1)
        sheets = list(print_exam(scratch / "exam", scratch / "paper", bubbles=True).values())
        accuracy(sheets, options.bubbles)
        speed(scratch, sheets, options.pages)
