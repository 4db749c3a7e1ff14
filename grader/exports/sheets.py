"""The students' sheets as one PDF, set by Typst."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from grader.exports.fonts import fonts, unprintable
from grader.store.key import Sheet
from grader.store.results import decimal
from problems.errors import InputError
from problems.questions.question import Part
from problems.words import unquoted
from templates.environment import ROOT
from templates.media.typst import Picture, figure, length_of, text, typst, width_of
from templates.passage import Block, Passage, Table, part_title
from templates.wording import Wording

PAPERS = {"a4": "a4", "letter": "us-letter"}
# In points: the text's width, the least that a column of words needs, and a height that surely fits on a page.
WIDTH, COLUMN, SHORT = 520, 240, 380
GUTTER = 12  # points between the words and a figure beside them
SCALE = 0.48  # points to a pixel, for a figure that stands beside the words


def expected(part: Part) -> str:
    return unquoted(part.asked.expected)


def _marks(worth: Any) -> str:
    return f"{decimal(worth)} mark{'s' * (worth != 1)}"


def _box_height(part: Part) -> int:
    """In points. It depends on the type alone, since the room for an answer must not tell its size."""
    asked = part.asked
    if part.code or part.is_written:
        return 200 if part.code else 150
    return max(28, 10 + 18 * getattr(asked, "rows", 1), 32 * ("list" in asked.expected))


def _height(passage: Passage) -> int:
    """About what it takes in a column. Measuring it would double the time."""

    def lines(block: Block) -> float:
        if isinstance(block, str):
            return 1 + length_of(block) / 55 + block.count("\n") + block.count("\\\\") + 20 * ("![" in block)
        return (
            sum(1.2 + max(map(len, row), default=0) // 30 for row in block.rows) + 2 if isinstance(block, Table) else 22
        )

    return round(12 * sum(map(lines, passage)))


def _part(name: str, wording: Wording, picture: Picture) -> tuple[str, int]:
    """The markup, and about how high it is."""
    part, prompt = wording.question.parts[name], wording.prompt(name) + wording.rounding(name)
    label = f"#strong[{text(f'{part_title(name)} ({_marks(part.worth)}). ')}]" * (len(wording.question.parts) > 1)
    first, last = typst(prompt[:-1], picture, COLUMN), typst(prompt[-1:], picture, COLUMN)
    first, last = (label + first, last) if first else ("", label + last)
    box = f"#answer([{last}],[{text(part_title(name))}],[{text(expected(part))}],{_box_height(part)}pt)"
    return first + box, _height(prompt) + _box_height(part)


def _together(markup: str, height: float) -> str:
    return f"#together({str(height <= SHORT).lower()})[{markup}]"


def _question(name: str, wording: Wording, picture: Picture) -> str:
    """A page may end between two parts, but the data stay with the first, and so do all that stand beside a figure."""
    situation = wording.situation()
    parts = [_part(each, wording, picture) for each in wording.question.parts]
    scenes = [block for block in situation if not isinstance(block, str | Table)]
    drawn, width, height = figure(scenes[0], SCALE) if len(scenes) == 1 else ("", WIDTH, 0)
    above, column = situation, Passage()
    if is_beside := WIDTH - width >= COLUMN and height > width / 3:
        words = [block for block in situation if block is not scenes[0]]
        # A table that is too wide for the column goes above it, with the words that lead up to it.
        wide = [at for at, b in enumerate(words, 1) if isinstance(b, Table) and width_of(b) > 1.1 * (WIDTH - width)]
        above, column = words[: max(wide, default=0)], words[max(wide, default=0) :]
    markup, filled = typst(column, picture, WIDTH - width - GUTTER), _height(column)
    while parts and (len(parts) == len(wording.question.parts) or (is_beside and filled + 15 < height)):
        part, its_height = parts.pop(0)
        markup, filled = markup + part, filled + its_height
    markup = f"#beside([{markup}],[{drawn}],{width:.1f}pt)" if is_beside else markup
    heading = f"#title([{text(part_title(name))}],[{text(_marks(wording.question.worth))}])"
    opening = _together(heading + typst(above, picture, WIDTH) + markup, _height(above) + max(filled, height))
    return f"#v(3pt){opening}{''.join(_together(*part) for part in parts)}\n"


def sheet_markup(
    sheet: Sheet, paper: str, who: tuple[str, str, str], wordings: Mapping[str, Wording], picture: Picture
) -> str:
    """`who` is the student's id, name and variant."""
    student, name, variant = who
    name = "" if unprintable(name) else name
    facts = ",".join(f"[{text(fact)}]" for fact in (sheet.title, student, name, variant, _marks(sheet.worth)))
    questions = "".join(_question(name, wording, picture) for name, wording in wordings.items())
    opening = typst([*filter(None, [sheet.intro])], picture, WIDTH)
    return f'#sheet("{PAPERS[paper]}",{facts})[{opening}\n{questions}]\n'


def typeset(sheet: Sheet, paper: str, students: Iterable[tuple[tuple[str, str, str], Mapping[str, Wording]]]) -> bytes:
    import typst as typesetter

    with TemporaryDirectory() as root:  # all that Typst may read

        def picture(content: bytes) -> str:
            (Path(root) / (name := sha256(content).hexdigest())).write_bytes(content)
            return name

        markup = (ROOT / "exports/paper.typ").read_text("utf-8")
        markup += "".join(sheet_markup(sheet, paper, who, wordings, picture) for who, wordings in students)
        if letters := unprintable(markup):
            raise InputError(
                f'the quiz or an id has letters for which this computer has no font, such as "{letters[:8]}". '
                "Install a font for them, such as one of the Noto family, and export again."
            )
        (main := Path(root, "main.typ")).write_text(markup, "utf-8", "replace")
        try:
            pdf = typesetter.Compiler(main, root=Path(root), font_paths=fonts()).compile(pdf_tags=False)
        except typesetter.TypstError as error:
            raise InputError(f"the PDF cannot be set ({error.message}). Check the quiz's images and TeX.") from None
    assert isinstance(pdf, bytes)
    return pdf


def bound(documents: Sequence[bytes]) -> bytes:
    """Several PDFs as one. Typst would need gigabytes, and only one core, to set a whole class at once."""
    if len(documents) == 1:
        return documents[0]
    from pypdfium2 import PdfDocument

    whole, written = PdfDocument.new(), BytesIO()
    for document in documents:
        with closing(PdfDocument(document)) as pages:
            whole.import_pages(pages)
    whole.save(written)
    return written.getvalue()
