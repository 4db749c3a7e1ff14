"""Find the fonts for a PDF, and the characters that none of them has.

Printed sheets are set by Typst, which silently prints an empty box for a character that no font has. So the export asks
`unprintable` first. It then leaves such a student's name off their sheet, and refuses such a quiz.
"""

import re
from functools import cache
from typing import Any

from templates.environment import ROOT
from templates.media.typst_maths import string

_NOT_ASCII = re.compile(r"[^\x00-\x7f]")


@cache
def fonts() -> Any:
    """Return kmquiz's and Typst's own fonts, and the system's, which fill in for other scripts."""
    import typst

    return typst.Fonts(font_paths=[ROOT / "fonts"])


@cache
def _has_a_font(character: str) -> bool:
    """Return whether Typst can show the character. It says so only when asked for PDF/A, which forbids empty boxes."""
    import typst

    try:
        typst.Compiler(f"#{string(character)}".encode(), font_paths=fonts()).compile(pdf_standards=["a-2b"])
    except typst.TypstError:
        return False
    return True


def unprintable(text: str) -> str:
    """Return the letters of the text that would print as empty boxes."""
    letters = filter(str.isalpha, dict.fromkeys(_NOT_ASCII.findall(text)))
    return "".join(letter for letter in letters if not _has_a_font(letter))
