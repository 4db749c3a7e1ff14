"""Remove what only decorates an answer: Markdown, bullets, comments and a leading phrase such as "The mean is"."""

import re

from problems.parsing.plain.rules import rewrite, rules

# "- 2" may be a negative number and "1. 2" two numbers, so those count as bullets only before something else.
_BULLET = re.compile(r"(?:[•◦▪*] |- (?![0-9.])|([0-9]+)(?:\) |\. (?=[^-0-9\s])))\s*")
_AROUND = rules(
    (r"^```[a-z]*\n", ""),  # a code fence
    (r"(?m)(?<=\s)# .*", ""),  # a comment
    (r"(?s)^\s*\*\*([^*].*?)\*\*\.?\s*$", r"\1"),  # bold
    (r"(?i)^(?:the [a-z ]{1,40} (?:is|are)|it is|answer is|only):? ", ""),  # "The mean is ..."
    (r"(?i) *\((?:to )?[0-9] ?(?:d\.?p\.?|s\.?f\.?|decimal places)\)\s*$", ""),  # "(2 d.p.)"
)
# A quick sign that one of those rules may apply.
_MAY_BE_DRESSED = re.compile(r"[`#]|^\s*\*\*|^[TtIiAaOo][a-z]+ |[a-z.]\)\s*$")


def _without_bullets(text: str) -> str:
    """Return the lines without their bullets, if every line has one and any numbers count up from 1."""
    lines = [line.strip() for line in text.strip().split("\n")]
    bullets = [bullet for line in lines if (bullet := _BULLET.match(line))]
    in_order = all(bullet[1] in (None, str(number)) for number, bullet in enumerate(bullets, 1))
    if len(bullets) < max(len(lines), 2) or not in_order:
        return text
    return "\n".join(line[bullet.end() :] for line, bullet in zip(lines, bullets))


def undressed(text: str) -> str:
    """Return the text without its decoration."""
    text = _without_bullets(text) if "\n" in text else text
    return rewrite(text, _AROUND) if _MAY_BE_DRESSED.search(text) else text
