"""Word what a student's own check found: for each part, how it is read and, in practice, whether it is right.

`check` is a `Check`, and `checked` one of its `CheckedPart`s, from grader/student/checking.py. They are typed as Any
because this package may not import that one. A passage is a list of Markdown paragraphs, tables and figures. `Wording`
is imported only for a wrong answer in practice, since it is slow to load.
"""

import re
from collections.abc import Callable
from typing import Any

from problems.answers.reading import caution
from problems.words import counted
from templates.passage import Passage, escaped, part_title

_VERDICTS = {"right": "✓ Right", "partial": "◐ Partly right", "wrong": "✗ Not right"}
_TRIALS = {True: "✓ ", False: "✗ ", None: ""}  # by whether a student's code passed, or None if there was nothing to try


def _verbatim(text: str) -> str:
    """Return a block of code that shows this text as it is, whatever backticks it holds."""
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(3, longest + 1)
    return f"{fence}text\n{text.rstrip()}\n{fence}"


def _code_trial(title: str, checked: Any, note: str) -> Passage:
    """Return what came of trying a student's code, with what it printed."""
    feedback, mark = checked.part.code.feedback(checked.reading.value), checked.mark
    if mark:
        blocks: Passage = [f"{title} {_VERDICTS[mark.verdict]}. {note}".strip()]
    else:
        first, *rest = map(escaped, feedback.sentences)
        blocks = [f"{title} {_TRIALS[feedback.passed]}{first}", *rest]
    return [*blocks, "It printed:", _verbatim(feedback.printed)] if feedback.printed.strip() else blocks


def _mistakes(name: str, checked: Any, decimals: int) -> Passage:
    """Return why a wrong answer is wrong, if it matches a known mistake."""
    if not (checked.mark and checked.mark.mistakes):
        return []
    from templates.wording import Wording

    return Wording(checked.question, decimals).mistakes(name, checked.mark.mistakes)


def _part(name: str, checked: Any, decimals: int, figures: bool) -> Passage:
    """Return the words for one part. Without a mark, as in a graded quiz, they say only how the answer is read."""
    reading, mark, part = checked.reading, checked.mark, checked.part
    title = f"**{escaped(part_title(name))}**"
    note = escaped(" ".join(filter(None, (mark.note, mark.why))) if mark else reading.note)
    doubt = [f"⚠ {escaped(checked.doubt)}"] if checked.doubt and checked.doubt != reading.note else []
    if reading.state == "blank":
        if part.is_written and not note:
            note = "A text cell is seen only once the notebook is saved."
        return [f"{title} is blank. {note}".strip(), *doubt]
    if part.is_written and reading.state == "read":
        count = len(reading.value.split())
        whom = "Compare it with the solution" if mark else "A person will mark it"
        return [f"{title} has {counted(count, 'word')}. {whom}.", *doubt]
    if reading.state != "read" or (mark and mark.verdict == "unreadable"):
        return [f"{title} ⚠ {note}", *doubt]
    if part.code:
        return [*_code_trial(title, checked, note), *doubt, *_mistakes(name, checked, decimals)]
    read_as = f"${part.asked.tex(reading.value)}$"
    if mark is None:
        # `caution` warns of a decimal that has fewer places than were asked for.
        note = note or caution(reading, part.precision(decimals))
        return [f"{title} is read as {read_as}. {note}".strip(), *doubt]
    blocks: Passage = [f"{title} {_VERDICTS[mark.verdict]}: {read_as}. {note}".strip(), *doubt]
    if mark.verdict == "right":
        return blocks
    from templates.wording import Wording

    value = part.unposed(reading.value)  # an option's value for its letter, or None for a list given as one number
    picture = Wording(checked.question, decimals).picture(name, value) if figures and value is not None else []
    return [*blocks, *_mistakes(name, checked, decimals), *picture]


def check_passage(check: Any, summary: bool, decimal: Callable[[Any], str]) -> Passage:
    """Return a check's words for each part. With `summary` there are no figures, and a count ends it.

    `decimal` writes a number of marks.
    """
    blocks = [
        block for name, part in check.parts.items() for block in _part(name, part, check.sheet.decimals, not summary)
    ]
    if not summary:
        return blocks
    found = f"**{check.found} of {len(check.parts)} answers found.**"
    if check.unseen:
        return [
            *blocks,
            f"**This check cannot see {check.unseen} of the {len(check.parts)} answers**, as their cells have not been "
            "run since the kernel started. Nothing that you typed is lost. Run all the cells, and check again.",
        ]
    if check.sheet.versions and not check.student:  # students share notebooks, so each must say whose it is
        blocks.append("⚠ Your `student_id` is not filled in.")
    if check.sheet.mode != "practice":
        return [*blocks, f"{found} This check does not say whether they are right."]
    earned = sum(part.mark.marks or 0 for part in check.parts.values() if part.mark)
    unmarked = sum(part.worth for part in check.sheet.parts.values() if part.is_written)
    apart = ", apart from those for your own words" if unmarked else ""
    return [*blocks, f"{found} They earn {decimal(earned)} of {decimal(check.sheet.worth - unmarked)} marks{apart}."]
