"""Make up students' answers for the demo, and fill them into notebooks.

Some made-up students answer wrongly, so that the demo's results have something to show.
"""

import json
import re
from collections.abc import Mapping
from fractions import Fraction
from random import Random

from grader.store.key import Questions, parts_of
from problems.answers import rounding
from problems.questions.question import Part

_FRACTION = re.compile(r"[0-9]+/[0-9]+")  # such as 2/3
_CLOSED_FORM = re.compile(r"[a-z0-9]\(|\^")  # a function or a power, whose brackets and fractions must stay


def filled_in(notebook: bytes, answers: Mapping[str, str]) -> bytes:
    """Return the notebook with each of these answers in place of its `...`."""
    stored = json.loads(notebook)
    for cell in stored["cells"]:
        name = cell["id"].removesuffix("-answer").replace("-", "_")
        if cell["cell_type"] == "code" and name in answers:
            source = "".join(cell["source"]).replace(f"{name} = ...", f"{name} = {answers[name]}")
            cell["source"] = source.splitlines(keepends=True)
        elif answers.get(name):  # a text cell, whose last line is to be replaced
            cell["source"][-1] = answers[name]
    return json.dumps(stored, indent=1, ensure_ascii=False).encode()


def _respelt(text: str, random: Random) -> str:
    """Return an answer in another spelling, since people seldom type it as the key does."""
    if _CLOSED_FORM.search(text):
        return text
    if random.random() < 0.4:
        text = _FRACTION.sub(lambda match: rounding.show(rounding.rounded(Fraction(match[0]), 4)), text)
    if random.random() < 0.4:
        text = text.replace(" and ", ",").replace(" ", "")
    return text.replace("(", "[").replace(")", "]") if random.random() < 0.3 else text


def _wrong(part: Part, random: Random) -> str:
    """Return a wrong answer: mostly a named mistake, with the first ones likeliest, and otherwise a slip."""
    # `asked` is the answer's type. It loads a stored value, spells one as it is typed, and nudges one a little.
    asked, key = part.asked, part.asked.load(part.answer)
    if part.mistakes and random.random() < 0.7:
        position = int(len(part.mistakes) * random.random() ** 2)  # the square leans towards 0
        _, mistaken_answer = part.mistakes[position]
        return asked.typed(asked.load(mistaken_answer))
    slips = (asked.nudge(key, random) for _ in range(100))
    # A slip must not pass for the key when it is rounded. If none will do, the answer is left as "...".
    return next((asked.typed(slip) for slip in slips if not asked.confuses(key, slip, decimals=2)), "...")


def attempt(questions: Questions, skill: float, random: Random) -> dict[str, tuple[str, bool]]:
    """Return, for each part, what a student types and whether it is right, which it is with the chance `skill`."""
    parts = {name: part for name, part in parts_of(questions).items() if not part.is_written}
    is_right = {name: random.random() < skill for name in parts}
    return {
        name: (_respelt(part.text, random) if is_right[name] else _wrong(part, random), is_right[name])
        for name, part in parts.items()
    }
