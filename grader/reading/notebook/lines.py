"""Split a cell that is not valid Python into statements, so that one syntax error does not hide the next line.

Students type mathematics such as `q1 = 2x + y <= 3`, and may spread one answer over several lines. Python's parser
refuses such a cell whole, so statements.py calls `chunks`, which follows only strings, comments and brackets.
"""

import re
from collections.abc import Iterator

# A string in triple, single or double quotes. A quote after a backslash neither opens one nor closes it.
_STRING = r"""'{3}[\s\S]*?'{3}|"{3}[\s\S]*?"{3}|(?<!\\)'(?:\\[\s\S]|[^'\\\n])*+'|(?<!\\)"(?:\\[\s\S]|[^"\\\n])*+\""""
# All that bears on where a line ends: a string, a comment, a continued line, a bracket, a line break or a semicolon.
_PIECES = re.compile(rf"{_STRING}|#[^\n]*|\\\n|[][(){{}}\n;]")
# A comment, or a backslash that joins lines. A string matches too, as the group, so that a # inside it is kept.
_COMMENT = re.compile(rf"({_STRING})|#[^\n]*|\\(?=\n)")
_NAME = r"[^\W\d]\w*"
# "q1 = 3" or "q1: int = 3", but not "q1 == 3". The groups are the name and the value.
ASSIGNMENT = re.compile(rf"({_NAME})[ \t]*(?::[ \t]*(?:{_NAME}[\w\[\], .]{{0,60}})?)?[=＝](?!=)\s*(.*)", re.DOTALL)
# The start of a line that cannot be more of an answer: "q2 = ", "quiz.check(", a bare "q1", or "print(".
_NEW_STATEMENT = re.compile(rf"{_NAME}(?:[ \t]*=(?!=)|\.check\(|[ \t]*(?:\n|$))|(?:print|display)\(")
# The same after a semicolon, which otherwise parts the rows of a matrix.
_AFTER_SEMICOLON = re.compile(rf"[ \t]*(?:{_NAME}[ \t]*(?:=(?!=)|\n|$)|(?:print|display)\(|import |from )")
# The end of a line that must go on, such as "2x +" or "x > 0 and".
_UNFINISHED = re.compile(r"(?:[=,+*/&-]|\band)$")
# The start of a line that goes on from the one above, such as "+ 3y" or "and y > 0". A minus needs a space after it.
_CONTINUATION = re.compile(r"[+*/^&=,]|- |and ")
_INEQUALITY = re.compile(r"[<>≤≥]")  # any of its signs
# A line of mathematics with no words in it, such as "1 2 3" or "x + y <= 3".
_DATA = re.compile(r"(?:[-+*/0-9.,;()\s<>=≤≥&xyz_\"']|and\b)+")
_SEVERAL = re.compile(r"[0-9][ ,]+[-0-9]")  # numbers in a row
_LATER_CLAUSE = re.compile(r"(?:else|elif|except|finally)\b")  # a later clause of an `if` or a `try`
BLOCK = re.compile(r"(?:def|class|for|while|if|with|try)\b|@")  # what opens one


def uncommented(text: str) -> str:
    """Return the text without its comments, and without the backslashes that join lines."""
    return _COMMENT.sub(r"\1", text) if "#" in text or "\\\n" in text else text


def _lines(source: str) -> Iterator[tuple[int, str]]:
    """Yield each logical line without its comments, and the number of the line on which it starts."""
    line, number = "", 1
    depth = 0  # of open brackets
    line_start = position = 0
    for match in _PIECES.finditer(source + "\n\n"):
        piece = match[0]
        line += source[position : match.start()]
        position = match.end()
        ends_at_newline = piece == "\n" and (depth <= 0 or _abandoned(source, position))
        ends_at_semicolon = piece == ";" and depth <= 0 and _AFTER_SEMICOLON.match(source, position)
        if ends_at_newline or ends_at_semicolon:
            if line.strip():
                yield number, line.rstrip()
            number += source.count("\n", line_start, position)
            line, depth, line_start = "", 0, position
        elif piece[0] != "#":
            depth += (piece in "([{") - (piece in ")]}")
            line += " " if piece == "\\\n" else piece


def _abandoned(source: str, position: int) -> bool:
    """Return whether an open bracket was never closed, since a new statement starts here at the margin."""
    return position > len(source) or bool(_NEW_STATEMENT.match(source, position))


def runs_on(value: str, line: str) -> bool:
    """Return whether this line is more of the same answer, written with no brackets round it. `value` is the rest."""
    if len(value) > 10_000:
        return False
    if not value or _UNFINISHED.search(value[-5:]):
        # "y = 2x" looks like a new statement, but under an unfinished answer it is that answer's equation.
        return not _NEW_STATEMENT.match(line) or (line[0] in "xy" and "=" in line)
    if _CONTINUATION.match(line):
        return True
    if not _DATA.fullmatch(line) or not _DATA.fullmatch(value):
        return False
    # The two lines are inequalities of one system, or rows of one matrix.
    return all(map(_INEQUALITY.search, (value, line))) or all(map(_SEVERAL.search, (value, line)))


def chunks(source: str) -> list[tuple[int, str]]:
    """Return each top-level statement, or what stands in the place of one, with the number of its first line."""
    found: list[tuple[int, list[str]]] = []
    last = 0  # the number of the last line that has been taken
    for number, line in _lines(source):
        text = line.strip().strip("\ufeff\u200b")
        above = found[-1][1] if found else [""]  # the lines of the statement before
        may_be_in_a_block = line[0].isspace() or _LATER_CLAUSE.match(line) or above[-1].startswith("@")
        if may_be_in_a_block and BLOCK.match(above[0]):
            above.append("\n" * (number - last - 1) + line)  # with any blank lines, so that each keeps its number
        elif text and (assigned := ASSIGNMENT.match(above[0])) and runs_on(assigned[2], text):
            above[0] += f"\n{text}"
        elif text:
            found.append((number, [text]))
        last = number + line.count("\n")
    return [(number, "\n".join(lines)) for number, lines in found]
