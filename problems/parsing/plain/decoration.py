"""Remove what only decorates an answer: Markdown, bullets, comments and a leading phrase such as "The mean is".

For example, "**The mean is 2.33 (2 d.p.)**" becomes "2.33". tidy.py and algebra.py call this early, before they rewrite
any mathematics.
"""

import re

from problems.parsing.plain.rules import rewrite, rules

# The mark at the start of a list's item. The group is the item's number, if it has one.
_BULLET = re.compile(
    r"(?:[•◦▪*] "
    r"|- (?![0-9.])"  # a dash, but not in "- 2", which may be a negative number
    r"|([0-9]+)(?:\) |\. (?=[^-0-9\s])))\s*"  # "1) " or "1. ", but not in "1. 2", which may be two numbers
)
_AROUND = rules(
    (r"^```[a-z]*\n", ""),  # the line that opens a block of code
    (r"(?m)(?<=\s)# .*", ""),  # "3  # by hand" → "3". The space before and after the # keeps "#2", a point's name
    (r"(?s)^\s*\*\*([^*].*?)\*\*\.?\s*$", r"\1"),  # "**3**" → "3"
    (r"(?i)^(?:the [a-z ]{1,40} (?:is|are)|it is|answer is|only):? ", ""),  # "The mean is ..."
    (r"(?i) *\((?:to )?[0-9] ?(?:d\.?p\.?|s\.?f\.?|decimal places)\)\s*$", ""),  # "(2 d.p.)"
)
# A cheap test of whether any of those rules may apply. Most answers fail it, and skip the rules.
_MAY_BE_DECORATED = re.compile(r"[`#]|^\s*\*\*|^[TtIiAaOo][a-z]+ |[a-z.]\)\s*$")


def _without_bullets(text: str) -> str:
    """Return the lines without their bullets, if every line has one and any numbers count up from 1."""
    lines = [line.strip() for line in text.strip().split("\n")]
    bullets = [bullet for line in lines if (bullet := _BULLET.match(line))]
    in_order = all(bullet[1] in (None, str(number)) for number, bullet in enumerate(bullets, 1))
    is_a_list = len(bullets) == len(lines) >= 2
    if not (is_a_list and in_order):
        return text
    return "\n".join(line[bullet.end() :] for line, bullet in zip(lines, bullets))


def without_decoration(text: str) -> str:
    """Return the text without its decoration."""
    text = _without_bullets(text) if "\n" in text else text
    return rewrite(text, _AROUND) if _MAY_BE_DECORATED.search(text) else text
