"""Tell the cells and lines that kmquiz wrote in a notebook from those that the student added.

The patterns here must match what templates/notebook.md.j2 writes, and what earlier releases wrote.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from grader.reading.notebook.cells import Cell
from grader.reading.notebook.lines import chunks
from problems.parsing.plain.tidy import MAX_LENGTH

MAX_NOTES = 100  # how many `name = value` are read from one text cell, counting from its end
# A question's heading, "## Q1 (2 marks)", or a part's, "**Q1a (1 mark)". The group is its title.
PROMPT = re.compile(r"(?m)^(?:## |\*\*)([^\n*]{1,80}) \([0-9./]+ marks?\)")
CLOSING = ("## Before you hand in", "## How did it go?")  # the headings that may follow the last question
_SOLUTION = "<details>\n<summary>Worked solution"
# The advice above an answer, a call of the checks, and the line that says whose notebook it is.
OUR_LINE = re.compile(r"# If code computes it, .*|quiz\.\w+\([^()]*\)|# Quiz `.*")
# The comment at the top of an answer cell, such as "# q1: one number, as a fraction". The group is the part's name.
HEADER = re.compile(r"# (\w+): [a-z]+[ ,].*")
# A line such as "Answer: 3", or one of only numbers and brackets, that a student has added at the end of a prompt.
_ANSWER_IN_PROMPT = re.compile(r"(?im)^[ *>]{0,9}(?:(?:my )?ans(?:wer)?\** ?[:=].*|[-0-9(\[{][-0-9 ,./()\[\]{}]*\Z)")


def without_set_up(source: str) -> str:
    """Return the cell without our set-up code. Students add their imports to it, and those keep their lines."""
    start, call = source.find("def _set_up("), source.find("\nquiz = _set_up(")
    if not 0 <= start < call:
        return source
    end = source.find("\n", call + 1)
    # Empty lines take its place, so that the lines below keep their numbers.
    return source[:start] + ("\n" * source.count("\n", start, end) + source[end:] if end > 0 else "")


def _is_prompt(cell: Cell) -> bool:
    return not cell.is_code and bool(cell.source.startswith(CLOSING) or PROMPT.match(cell.source.lstrip()))


def _added_lines(name: str, cell: Cell) -> Iterator[str]:
    """Yield the lines of a cell that the student wrote, leaving out ours for the part with this name."""
    if cell.source.startswith(_SOLUTION):
        return
    for line in map(str.strip, without_set_up(cell.source).split("\n")):
        is_untouched = line.replace(" ", "").lower() in (name.lower() + end for end in ("", "=", "=...", "=…"))
        is_header = (header := HEADER.fullmatch(line)) and header[1].lower() == name.lower()
        if line and not is_untouched and not is_header and not OUR_LINE.fullmatch(line):
            yield line


def added_near(name: str, cells: Sequence[Cell], cell_index: int, others: set[int]) -> str:
    """Return the first thing that the student added between the prompt above the cell `cell_index` and the next prompt.

    `others` are the cells that hold other parts' answers. With no prompts in sight, they are the bounds.
    """
    start = end = cell_index
    while start > 0 and not _is_prompt(cells[start - 1]) and start - 1 not in others:
        start -= 1
    while end + 1 < len(cells) and not _is_prompt(cells[end + 1]) and end + 1 not in others:
        end += 1
    has_prompt = start > 0 and _is_prompt(cells[start - 1])
    if has_prompt and (written := _ANSWER_IN_PROMPT.search(cells[start - 1].source.rstrip().rpartition("\n")[2])):
        return written[0]
    near = [*range(cell_index, end + 1), *(range(start, cell_index) if has_prompt else ())]
    return next((line for place in near for line in _added_lines(name, cells[place])), "")


@lru_cache(16)
def _opening(names: tuple[str, ...]) -> re.Pattern[str]:
    """Return the pattern for the start of an answer in a text cell."""
    # A line that starts with a part's name and "=", perhaps quoted, in bold or as code.
    equals = "[ *`]{0,9}="
    any_name = rf"\w++{equals}"  # looked for first, which rules out nearly every line without trying each name
    return re.compile(rf"\n[ \t>*`]{{0,20}}+(?={any_name})((?i:{'|'.join(map(re.escape, names))})){equals}")


def written_in(source: str, names: tuple[str, ...]) -> list[tuple[str, str]]:
    """Return each `name = value` in a text cell."""
    # After the text before the first name, the pieces are a name and the text that follows it, by turns.
    pieces = _opening(names).split("\n" + source)[1:][-2 * MAX_NOTES :]
    found = []
    for name, text in zip(pieces[::2], pieces[1::2]):
        paragraph = text[: 2 * MAX_LENGTH].split("\n\n")[0].replace("`", "")
        _, statement = chunks(f"{name} ={paragraph}")[0]
        found.append((name, statement.partition("=")[2].strip()))
    return found
