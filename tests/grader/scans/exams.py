"""An exam that has been printed, whose sheets tests can fill in and scan."""

import re
from dataclasses import dataclass
from random import Random

from pypdfium2 import PdfDocument

from grader import export
from grader.operations.opening import open_quiz
from grader.scans import archive, ids
from grader.scans.codes import find_codes
from grader.scans.layout import ID_BOX
from grader.store.key import parts_of, questions_of
from tests.grader.scans.simulation import Hand, Paper
from tests.support import quiz

CHOICE = 'kind = "choice"; text = "Which is even?"; options = ["one", "two", "three"]; right = 2'
NUMBER = (
    'kind = "formula"; text = "Halve {{ n }}."; vary = { n = "101..999" }; answer = "n/2"; mistakes.doubled = "2*n"'
)
WRITTEN = (
    'kind = "written"; text = "Why?"; marks = 2; rubric = [{ marks = 1, text = "Idea" }, { marks = 1, text = "Use" }]'
)
# Its first page has the statements and the choice, and its second has the number.
EXAM = quiz('kind = "concept"', CHOICE, NUMBER.replace("Halve", "A line.\\n\\n" * 24 + "Halve"))


def choices_for(bubbles, text):
    """Yield each group that spells this text, with the place of its bubble."""
    entries = re.findall(r"[^\[\]{}(), \"+]+", text)
    groups = [group for grid in bubbles.grids for group in grid]
    if bubbles.is_set:
        yield from ((group, int(group.values[0] not in entries)) for group in groups)
    elif groups[0].cell:
        for grid, entry in zip(bubbles.grids, entries, strict=True):
            assert len(entry) <= len(grid)
            yield from ((group, group.values.index(character)) for group, character in zip(grid, entry))
    else:
        for group, entry in zip(groups, entries, strict=True):
            yield group, [value.strip("+, ") for value in group.values].index(entry)


@dataclass
class Booklet:
    """One printed sheet. It is found by the codes on its first page, as a scan's would be."""

    pages: list
    printed: archive.ArchivedSheet
    parts: dict

    def filled(self, number, student="", events=None, hand=None, **answers):
        """Return a page with every answer right, but for these. `events` says what befalls a part's first bubble."""
        paper, hand = Paper(self.pages[number - 1]), hand or Hand(Random(number))
        texts = {name: part.text for name, part in self.parts.items()} | answers
        texts[ID_BOX] = " ".join(ids.spelling(student, self.printed.sheet.id_places)) if student else ""
        for box in self.printed.layout.boxes_on(number):
            if not box.bubbles:
                paper.write((box.left + 20, box.top + 16), texts[box.part], size=14)
            elif texts[box.part]:
                for index, (group, place) in enumerate(choices_for(box.bubbles, texts[box.part])):
                    hand.choose(paper, box, group, place, "plain" if index else (events or {}).get(box.part, "plain"))
        return paper.image()

    def scanned(self, number, *arguments, **options):
        """Return `filled` as a good scanner gives it."""
        return self.filled(number, *arguments, **options).reduce(2)

    def all_scanned(self, *arguments, **options):
        return [self.scanned(number, *arguments, **options) for number in range(1, len(self.pages) + 1)]


def booklets_in(folder, pdf):
    """Yield each sheet in a PDF that was printed from this quiz."""
    variants, pages = open_quiz(folder).variants, list(PdfDocument(pdf))
    while pages:
        (code,) = find_codes(pages[0].render(2, grayscale=True).to_pil())
        printed = archive.printed(variants.course.database, code.sheet)
        variant = variants.by_code(printed.sheet.holder)[printed.sheet.variant]
        yield Booklet(pages[: printed.layout.pages], printed, parts_of(questions_of(variants.stored(variant))))
        pages = pages[printed.layout.pages :]


def print_exam(folder, out, name="quiz", **options):
    """Print a quiz, and return the sheets in one of its PDFs, by their labels."""
    export(folder, "print", out, **{"spares": 0} | options)
    return {booklet.printed.sheet.label: booklet for booklet in booklets_in(folder, out / f"{name}.pdf")}


def as_pdf(path, images):
    images[0].save(path, save_all=True, append_images=images[1:], resolution=126)
    return path
