"""Write a part as blanks in Moodle's cloze syntax, such as {1:NUMERICAL:=0.5:0.005}.

A vector or a matrix gets one blank for each entry, and a set gets check boxes. `layout` gives the words with a gap for
each blank, and `blanks` gives what goes in the gaps. Named mistakes become options with their own feedback.

In that syntax ~ parts the options. An option starts with = if it is right, or with its share of the marks, as in %50%,
and its feedback follows a #. Here `stored` is an answer as the key holds it, in JSON.

A part's `asked` is the type of its answer, which describes its own shape (problems/answers/shapes.py). It has an
`entry_layout` if it has a fixed number of entries, whose `depth` is 0 for one number, 1 for a list and 2 for a matrix,
and whose `free` says if any sign or multiple will do. It has `comparisons` if it is an equation or some inequalities. A
part's `also` holds further answers that the instructor accepts.
"""

import re
from collections.abc import Iterator
from fractions import Fraction
from html import escape
from math import ceil, floor
from typing import Any

from grader.exports import bank
from grader.exports.bank import PosedPart
from problems.answers import exact, rounding
from problems.answers.multiples import facing_right
from problems.answers.shapes import EntryLayout
from problems.questions.question import Form, Part
from templates.media.terminal import plain
from templates.passage import Passage, Table
from templates.wording import Wording

GAP = "\ue002"  # a private-use character that marks where a blank goes
# Moodle makes a blank as wide as its longest option. This one is longer than the rest, so the width tells nothing.
_WIDEST = "-98765432109"
_SYNTAX = re.compile(r"[~{}#&\\/\"]|^[=%*]")  # what would end an option, or give it marks
# The texts that Moodle's emoticon filter turns into pictures, even in a formula. The (n) of O(n) becomes a thumb that
# points down, and the ;-) of a list a wink.
EMOTICON = re.compile(
    r"\((?:[hny ]|heart|grr|martin)\)|:[-o]?\)|:-?\(|[;B^8]-\)|:-[DPpIXoO/]|[V8|]-\.|8-[o\[]|P-\||xx-P"
)
# Words of a prompt that leave the student a freedom, or ask for typing, which the blanks do not offer.
_OVERRULED = re.compile(
    r" ?(?:Either sign|Any multiple|Any equivalent form)[^.$]* will do\."
    r"|,? (?:of|and) either sign"
    r"|Give the numbers of all the options that apply\."
)


def has_boxes(part: Part) -> bool:
    """Return whether the part is answered by ticking check boxes."""
    return 0 < len(bank.boxes(part)) <= bank.MOST_BOXES


def _is_scaled_to_one(part: Part) -> bool:
    """Return whether any multiple of the answer is right, so that its first number is given as 1."""
    entries, comparisons = part.asked.entry_layout, part.asked.comparisons
    if comparisons:
        return not comparisons.are_inequalities
    return entries is not None and entries.free == "scale"


def _positive_label(part: Part) -> int | None:
    """Return the label of the points that are to be ticked, if the answer puts points into two classes."""
    picks = part.asked.picks
    return picks.positive_label if picks else None


def _survives_scaling(part: Part, decimals: int) -> bool:
    """Return whether an answer can be scaled so that its first number is 1, with no other then passing for 0."""
    numbers = _numbers(part, part.answer)
    return bool(numbers) and all(
        number is not None and (number == 0 or not rounding.confusable(number, Fraction(0), decimals))
        for number in numbers
    )


def form_for(wording: Wording, name: str) -> Form:
    """Return the form in which Moodle asks a part. "typed" means in blanks or check boxes."""
    part = wording.question.parts[name]
    if part.also:  # blanks are marked one by one, so they cannot hold a second whole answer
        return "choice"
    if _is_scaled_to_one(part):
        return "typed" if _survives_scaling(part, part.precision(wording.decimals)) else "choice"
    if has_boxes(part):
        return "typed"
    entries = part.asked.entry_layout
    if entries and entries.depth > 0 and not entries.are_labels:
        return "choice" if None in part.answer else "typed"  # no blank can say that a point does not exist
    return "number" if bank.fits_one_number(part) else "choice"


def _numbers(part: Part, stored: Any) -> list[Fraction | None]:
    """Return the number that goes in each blank."""
    entries, value = part.asked.entry_layout, exact.map_numbers(Fraction, part.asked.load(stored))
    if _is_scaled_to_one(part):
        return [factor / value[0] if value[0] else None for factor in value[1:]]
    if entries and entries.row_noun:  # a list of points, any of which may be None
        return [number for row in value for number in row or [None] * entries.columns]
    has_free_sign = entries is not None and entries.free == "sign"
    return exact.numbers_in(facing_right(value) if has_free_sign and any(value) else value)


def _ticked(part: Part, stored: Any) -> set[int]:
    """Return the numbers of the check boxes that stand for an answer."""
    if (positive := _positive_label(part)) is not None:
        return {place for place, label in enumerate(stored, 1) if label == positive}
    return set(stored)


def rewards_a_mistake(wording: Wording, name: str) -> bool:
    """Return whether a named mistake would earn more in the part's blanks or check boxes than kmquiz gives it.

    Moodle pays each blank and each tick by itself, so it cannot make them all-or-nothing.
    """
    question = wording.question
    part = question.parts[name]
    if question.partial or form_for(wording, name) != "typed":
        return False
    return any(
        _share_earned(part, stored, part.precision(wording.decimals)) > Fraction(question.credit.get(mistake, 0))
        for mistake, stored in bank.mistakes_alike(part)
    )


def _share_earned(part: Part, stored: Any, decimals: int) -> Fraction:
    """Return the share of the part that Moodle gives to a wrong answer, without `partial`."""
    if has_boxes(part):
        right, ticked = _ticked(part, part.answer), _ticked(part, stored)
        # Some of the right ticks earn their share, but any wrong tick loses all.
        return Fraction(len(ticked), len(right)) if ticked < right else Fraction(0)
    keys, numbers = _numbers(part, part.answer), _numbers(part, stored)
    passing = [
        key is not None and number is not None and rounding.confusable(key, number, decimals)
        for key, number in zip(keys, numbers)
    ]
    return Fraction(sum(passing), len(keys))


def prompt(posed: PosedPart) -> Passage:
    """Return a part's prompt and its blanks, without the words that the blanks would contradict."""
    entries, comparisons = posed.part.type.entry_layout, posed.part.type.comparisons
    leaves_a_freedom = (entries and entries.free) or (comparisons and not comparisons.are_inequalities)
    if not (leaves_a_freedom or has_boxes(posed.part)):
        return posed.prompt + layout(posed.part)
    words = [_OVERRULED.sub("", block) if isinstance(block, str) else block for block in posed.prompt]
    return [block for block in words if block] + layout(posed.part)


def _point(*entries: str) -> str:
    return f"( {' , '.join(entries)} )"


def _matrix(rows: int, columns: int) -> Table:
    """Return a table with a gap in each cell."""
    head = ["", *(f"column {number}" for number in range(1, columns + 1))]
    return Table(head, [[f"row {number}", *GAP * columns] for number in range(1, rows + 1)])


def _entry_gaps(entries: EntryLayout) -> Passage:
    """Return a gap for each entry of a list or a matrix, with the words around the gaps."""
    gaps = [GAP] * entries.columns
    if entries.free == "scale":
        return [f"Enter the multiple whose first entry is 1: {_point('1', *gaps[1:])}"]
    if entries.free == "sign":
        return [f"Enter it so that its first entry that is not 0 is positive: {_point(*gaps)}"]
    if entries.is_point:
        return [_point(*gaps)]
    if entries.depth == 1:
        return [f"Entry {number}: {GAP}" for number in range(1, entries.columns + 1)]
    if entries.row_noun:
        return [f"{entries.row_noun.capitalize()} {number}: {_point(*gaps)}" for number in range(1, entries.rows + 1)]
    if entries.depth == 2:
        return [_matrix(entries.rows, entries.columns)]
    blocks: Passage = []
    for number, (rows, columns) in enumerate(entries.shapes, 1):
        blocks += [f"Matrix {number}:", _matrix(rows, columns)]
    return blocks


def layout(part: Part) -> Passage:
    """Return the words under a part's prompt, with a gap where each blank goes."""
    entries, comparisons = part.asked.entry_layout, part.asked.comparisons
    if has_boxes(part):
        positive = _positive_label(part)
        which = "all that apply" if positive is None else f"those whose label is {positive}"
        return [f"Tick {which}: {GAP}"]
    if comparisons and not comparisons.are_inequalities:
        terms = "".join(f" + {GAP} ${variable}$" for variable in comparisons.variables[1:])
        return [f"Enter it in this form: $x${terms} = {GAP}"]
    if entries and entries.depth > 0 and not entries.are_labels:
        return _entry_gaps(entries)
    return [f"Answer: {GAP}"]


def _inert(text: str) -> str:
    """Return text that is safe inside a blank, with ~ } # and the like as entities. Moodle decodes them once."""
    # U+2060 is an invisible character, which breaks up what Moodle would take for an emoticon.
    words = EMOTICON.sub(lambda match: f"{match[0][0]}\u2060{match[0][1:]}", " ".join(text.split()))
    return _SYNTAX.sub(lambda match: f"&#{ord(match[0])};", escape(words, quote=False))


def _wrong(wording: Wording, name: str, mistakes: list[str], option: str, priced: bool) -> str:
    """Return a wrong option with its mistakes' feedback. If it is `priced`, it earns their least credit."""
    credit = min(Fraction(wording.question.credit.get(mistake, 0)) for mistake in mistakes) if priced else 0
    why = " ".join(plain(str(block)) for block in wording.mistakes(name, tuple(dict.fromkeys(mistakes))))
    return f"%{round(100 * credit)}%{option}#{_inert(why)}"


def _letters(wording: Wording, posed: PosedPart, letters: tuple[str, ...]) -> Iterator[str]:
    """Yield the options of a choice."""
    for letter in letters:
        mistakes = [mistake for mistake, wrong in posed.part.mistakes if wrong == letter]
        if letter in (posed.part.answer, *posed.part.also):
            yield f"={letter}"
        elif mistakes:
            yield _wrong(wording, posed.name, mistakes, letter, priced=True)
        else:
            yield letter


def _ticks(wording: Wording, part: Part) -> Iterator[str]:
    """Yield the options of a part that is answered by ticking boxes.

    Each right box earns its share. A wrong one cancels a share with `partial`, and otherwise all of them.
    """
    right = _ticked(part, part.answer)
    wrong = "" if wording.question.partial else "%-100%"
    yield from (("=" if member in right else wrong) + _inert(label) for member, label in bank.boxes(part).items())
    if wording.question.kind != "choice":  # one of an author's options is always right, and may itself say "none"
        yield (wrong if right else "=") + "None of these"


def _ranges(number: Fraction, decimals: int, whole: bool) -> Iterator[str]:
    """Yield the rounding rule as `value:tolerance`, exact for answers with up to three places more than asked."""
    step = rounding.unit(number, decimals) / 1000
    for value, slack in bank.accepted(number, decimals, whole):
        low, high = ceil((value - slack) / step) * step, floor((value + slack) / step) * step
        centre, tolerance = ((low + high) / 2, (high - low) / 2) if value and slack else (value, slack)
        yield f"{bank.plain_decimal(centre)}:{bank.plain_decimal(tolerance)}"


def blanks(wording: Wording, posed: PosedPart) -> Iterator[str]:
    """Yield each blank's type and options, in the order of the layout's gaps."""
    part, decimals = posed.part, posed.part.precision(wording.decimals)
    if letters := bank.option_letters(part):
        yield "MULTICHOICE:" + "~".join(_letters(wording, posed, letters))
        return
    if has_boxes(part):
        yield "MULTIRESPONSE:" + "~".join(_ticks(wording, part))
        return
    whole, keys = bank.is_one_number(part) and not part.asked.rounds, _numbers(part, part.answer)
    mistaken = [(mistake, _numbers(part, stored)) for mistake, stored in bank.mistakes_alike(part)]
    for index, key in enumerate(keys):
        assert key is not None
        wrong: dict[Fraction, list[str]] = {}
        for mistake, numbers in mistaken:
            number = numbers[index] if len(numbers) == len(keys) else None
            if number is not None and not rounding.confusable(key, number, decimals):
                wrong.setdefault(number, []).append(mistake)
        options = [f"={option}" for option in _ranges(key, decimals, whole)]
        for number, names in wrong.items():
            # A mistake that would widen the blank goes unnamed.
            narrow = [
                wrong_range
                for wrong_range in _ranges(number, decimals, whole)
                if wrong_range.index(":") <= len(_WIDEST)
            ]
            options += [
                _wrong(wording, posed.name, names, wrong_range, priced=len(keys) == 1) for wrong_range in narrow
            ]
        yield "NUMERICAL:" + "~".join([*options, f"%0%{_WIDEST}:0"])
