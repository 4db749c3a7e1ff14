"""Find the written answers in a notebook: all that a student added between such a question's prompt and the next.

A written question is one that is answered in words. It is issued as a text cell with the prompt, and then a text cell
that starts with a cue, "Your answer to q3:". Students write under the cue, but also in the prompt's cell, or in new
cells. So `_Finder` reads every line in order, and keeps track of the part under which it stands.

A cell of the instructor's words ends in a seal, which is a comment with a checksum of each of its lines. So what a
student typed into that cell can be told apart, however the cells were merged, and even if the question has been
reworded since.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from zlib import crc32

from msgspec.structs import replace

from grader.reading.notebook.cells import Cell
from grader.reading.notebook.layout import CLOSING, HEADER, OUR_LINE, PROMPT
from grader.store.answers import Answer
from problems.answers.written import clipped
from problems.questions.question import Part

SEAL = "<!-- kmquiz"
MAX_LINES = 50_000  # past these, the rest of a long cell is taken as one line, so that no file is slow
PICTURE = "[a picture: see the notebook]"
_SEALED = re.compile(rf"{SEAL}((?: [0-9a-f]{{6}})*) -->")  # the seal, with its checksums
# The words that head a written answer's cell, such as "**Your answer to Q3:**". The group is the part's name.
_CUE = re.compile(r"[*_ ]{0,4}Your answer to (\w{1,31})(?:[*_]{0,2}:|[*_]{2})(?:\*\*)? ?")
_PLACEHOLDER = re.compile(r"\*?Double-click here, and replace this line with your answer\.\*?")  # under the cue
# A Markdown image, ![description](address). The description may not hold the start of another, which keeps a search
# fast.
_IMAGE = re.compile(r"!\[(?:[^\]\n!]++|!(?!\[))*+\]\([^()\s]*+\)")
_SOLUTION_START, _SOLUTION_END = "<summary>Worked solution</summary>", "</details>"
_ASSIGNED = re.compile(r"(?m)^(?:def +)?(\w+) *[=(]")  # a name that a line of code starts by binding
# The start of a line that says which part it answers, such as "Q3: because" or "My answer to question 3". The first
# group is the number after "question", and otherwise the second is the first word.
_ADDRESSED = re.compile(r"(?i)\W{0,9}(?:(?:my )?answer (?:to|for) )?(?:question ?([0-9]+)|(\w+))")


def _checksum(line: str) -> str:
    """Return a line's checksum. It leaves out spaces and the bytes of pictures, which some editors change."""
    bare = "".join(_IMAGE.sub("!", line).split())
    first_24_bits = crc32(bare.encode("utf-8", "replace")) >> 8
    return f"{first_24_bits:06x}"


def _name_in(title: str) -> str:
    """Return the name that a heading such as "Q3" or "Question 3 · `means`" ends in."""
    return title.rpartition(" · ")[2].strip("`").lower()


def sealed(text: str) -> str:
    """Return a cell's text with its seal after it."""
    checksums = [_checksum(line) for line in text.splitlines() if line.strip()]
    return f"{text}\n\n{' '.join([SEAL, *checksums])} -->"


def _lines(cell: Cell, is_script: bool, most: int) -> Iterator[tuple[str, str, bool]]:
    """Yield each line, what it says, and whether it is prose. A script has its text cells as comments.

    What a line says is its text without a script's "# ". After `most` lines, the rest of the cell is one line.
    """
    is_prose = not cell.is_code
    for line in cell.source.split("\n", most):
        text = line.rstrip()
        if is_script and text.startswith("#") and not HEADER.fullmatch(text) and not OUR_LINE.fullmatch(text):
            yield line, "" if text.startswith(("# %%", "# In[")) else text[1:].removeprefix(" "), False
        else:
            is_prose |= bool(_CUE.match(text.lstrip()))  # a text cell that was turned to code
            is_prose &= not (cell.is_code and HEADER.fullmatch(text))
            yield line, text, is_prose


class _Finder:
    """A reader that goes through a notebook's lines, and gives each to the written part under which it stands."""

    def __init__(self, cells: Sequence[Cell], parts: Mapping[str, Part]) -> None:
        self.names = {name.lower(): name for name in parts}
        self.written = {name for name, part in parts.items() if part.is_written}
        # The checksums of the lines that we wrote, and that have not been met yet.
        self.ours = Counter(
            checksum for cell in cells for seal in _SEALED.findall(cell.source) for checksum in seal.split()
        )
        self.section = ""  # the part whose prompt came last, or the closing heading after all the questions
        self.owner = ""  # the part whose answer the next line is
        # By part, the text of each cell, so that a copy counts once.
        self.pieces: dict[str, list[str]] = defaultdict(list)
        self.cued = Counter[str]()  # by part, how many times "Your answer to ..." has been met
        self.strays: dict[str, str] = {}  # by part, a line that is not its answer but may be meant as one
        self.in_solution = False  # inside a practice notebook's worked solution
        self.lines_read = 0

    def _after_bounds(self, line: str) -> str:
        """Move to another part at a heading, a cue or an answer cell. Return what is left of the line."""
        text = line.lstrip()
        if text.startswith(CLOSING) and self.section:
            self.section, self.owner = CLOSING[0], ""
        elif (prompt := PROMPT.match(text)) and self.names.keys() & {title := _name_in(prompt[1]), f"{title}a"}:
            self.section = self.owner = self.names.get(title, title)
        elif (header := HEADER.fullmatch(text)) and self.names.get(header[1].lower(), "") not in ("", *self.written):
            self.owner = ""
        elif (cue := _CUE.match(text)) and (name := self.names.get(cue[1].lower(), "")) in self.written:
            self.owner = name
            self.cued[name] += 1
            return text[cue.end() :]
        return line

    def _added(self, line: str) -> str | None:
        """Return what the student wrote on a line, or None if it is all ours."""
        text = line.strip()
        self.in_solution = text == _SOLUTION_START or (self.in_solution and text != _SOLUTION_END)
        if self.in_solution or text in (_SOLUTION_END, "<details>") or OUR_LINE.fullmatch(text):
            return None
        # Seals are checked only before the first question, and under a written one.
        if text and (not self.section or self.section in self.written) and self.ours[checksum := _checksum(text)]:
            self.ours[checksum] -= 1  # the same line again is the student's
            return None
        return _IMAGE.sub(PICTURE, _PLACEHOLDER.sub("", _SEALED.sub("", line)))

    def _note_stray(self, text: str, is_last: bool) -> None:
        """Remember a line that may be meant as some written part's answer, though it does not stand under it.

        It may if it names that part, lies in its section, or `is_last`: after all the questions.
        """
        addressed = _ADDRESSED.match(text)
        named = self.names.get(f"q{addressed[1]}" if addressed[1] else addressed[2].lower()) if addressed else None
        may_be_for = self.written if is_last else self.written & ({named, self.section} - {self.owner})
        for name in may_be_for:
            self.strays.setdefault(name, text)

    def take(self, cell: Cell) -> Cell:
        """Return the cell without its written answers and sealed lines, which must not be read as other answers."""
        is_script = cell.is_code and (f"# {SEAL}" in cell.source or "# **Your answer to " in cell.source)
        bound = {self.names.get(name.lower()) for name in _ASSIGNED.findall(cell.source)} if cell.is_code else set()
        # Code that assigns to a part which is not written belongs to that part, wherever it stands.
        answers_another_part = not is_script and bool(bound - {None, *self.written})
        is_last = self.section == CLOSING[0] and not cell.is_code
        kept = []  # the cell's lines, with an empty one in place of each that is taken out
        answer_lines = defaultdict(list)  # by the part, and by which of its cues they follow
        for line, text, is_prose in _lines(cell, is_script, max(MAX_LINES - self.lines_read, 50)):
            added = self._added(self._after_bounds(text))
            is_taken = self.owner in self.written and (is_prose or not answers_another_part)
            if added is not None and is_taken:
                answer_lines[self.owner, self.cued[self.owner]].append(added)
            if added and added.strip() and (is_prose or not answers_another_part):
                self._note_stray(added.strip(), is_last and not is_taken)
            # Prose that is a written answer or our own is blanked, but for headings, which still divide the notebook.
            is_hidden = is_prose and (is_taken or (added is None and not self.in_solution))
            kept.append("" if is_hidden and not PROMPT.match(line) else line)
        for (name, _), lines in answer_lines.items():
            self.pieces[name].append("\n".join(lines).strip())
        # A copy that lies under another written question takes nothing after it.
        self.owner = self.section if self.owner and self.section in self.cued else self.owner
        self.lines_read += len(kept)
        source = "\n".join(kept)
        return cell if source == cell.source else replace(cell, source=source)

    def answer(self, name: str) -> Answer:
        """Return a written part's answer. An empty one goes to a person if stray text may be meant for it."""
        if text := "\n\n".join(filter(None, dict.fromkeys(self.pieces[name]))):
            return Answer(clipped(text), in_cell=False)  # `in_cell` would mean in a code cell
        if stray := self.strays.get(name):
            doubt = f"Nothing is written under it, but there is other text: {clipped(stray)[:200]}"
            return Answer("", doubt=f"{doubt}. If that is your answer, move it there.", in_cell=False)
        gone = "Its text cell has been deleted, and nothing is written under the question."
        return Answer("...", doubt="" if name in self.cued else gone, in_cell=False)


def written_answers(cells: Sequence[Cell], parts: Mapping[str, Part]) -> tuple[dict[str, Answer], Sequence[Cell]]:
    """Return the written answers, and the cells as other answers are to be sought in them."""
    if not any(part.is_written for part in parts.values()) and not any(SEAL in cell.source for cell in cells):
        return {}, cells
    finder = _Finder(cells, parts)
    rest = [finder.take(cell) for cell in cells]
    return {name: finder.answer(name) for name in parts if name in finder.pieces}, rest
