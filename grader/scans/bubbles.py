"""Turn the ink in a scanned page's bubbles into answers. Whatever has more than one reading is left for a person.

ink.py measures each bubble's darkness, from 0 to 1. A part's box has one or more grids, and a grid has groups: rows or
columns in each of which the student fills one bubble (layout.py). `chosen_bubble` reads one group, which gives one
character. A grid's characters spell one entry, and the entries fill the box's pattern, such as "[%, %]". Any `Doubt` on
the way sends the whole box to a person.
"""

from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from PIL import Image

from grader.scans.ink import GroupInk, Ink, has_notes, measure_grid
from grader.scans.layout import BubbleGroup, Bubbles, PrintedBox
from grader.scans.straightening import Placement
from grader.store.scans import BoxReading

EMPTY = 0.15  # a bubble that is less dark than this is plainly empty
PLAIN = 0.42  # one that is darker is plainly marked, unless the student's other marks are far darker
USUAL_SHARE = 0.55  # the least darkness of a plain mark, as a share of the usual mark's on its page
ERASED_SHARE = 0.5  # the most darkness of what a rubber leaves, as a share of the mark that replaced it

NOT_FOUND = "its bubbles are hidden, torn or too blurred to find"
DOUBLED = "more than one bubble is marked"
FAINT = "a bubble is faint, or was rubbed out"
CROSSED_OUT = "a bubble may be crossed out"
OUTSIDE = "there is a mark beside an empty bubble"
NOT_BUBBLED = "a character is written, and its bubble is not filled"
GAP = "some of its bubbles are left out"
NOTES = "something is written beside the bubbles"
ELSEWHERE = "bubbles are left empty, and the answer may be marked elsewhere on the page"
NO_GREYS = "bubbles look empty in a black-and-white scan, which can lose pencil. Look at the paper, or scan it in grey"


class PageReading(NamedTuple):
    """The boxes of bubbles on one page."""

    readings: dict[str, BoxReading]  # by part
    unanswered: list[str]  # the parts whose reading rests on empty bubbles


class Doubt(Exception):
    """Raised when bubbles cannot be read by machine. The message says why."""


def chosen_bubble(ink: GroupInk, least_plain: float) -> int | None:
    """Return the place of the one bubble that is marked, or None if all are plainly empty. Otherwise raise Doubt.

    `least_plain` is the least darkness that counts as a plain mark on this page.
    """
    place = max(range(len(ink.bubbles)), key=lambda index: ink.bubbles[index].darkness)
    darkest = ink.bubbles[place]
    others = [bubble for bubble in ink.bubbles if bubble is not darkest]
    if darkest.darkness < EMPTY:
        if ink.has_writing:
            raise Doubt(NOT_BUBBLED)
        if any(bubble.is_touched for bubble in ink.bubbles):
            raise Doubt(OUTSIDE)
        return None
    if darkest.darkness < least_plain:
        raise Doubt(FAINT)
    if not all(bubble.darkness < EMPTY or _is_erased(bubble, darkest) for bubble in others):
        raise Doubt(DOUBLED)
    if darkest.is_struck:
        raise Doubt(CROSSED_OUT)
    return place


def _is_erased(bubble: Ink, replacement: Ink) -> bool:
    """Return whether this is the even smudge that a rubber leaves. A light tick is as pale, but is not even."""
    is_pale = bubble.darkness < min(PLAIN, ERASED_SHARE * replacement.darkness)
    return is_pale and bubble.darkness - bubble.mean < EMPTY


def _characters(grid: Sequence[BubbleGroup], inks: Sequence[GroupInk] | None, least_plain: float) -> list[str | None]:
    """Return the character of each group of a grid, or None for a group that is empty."""
    if inks is None:
        raise Doubt(NOT_FOUND)
    places = [chosen_bubble(ink, least_plain) for ink in inks]
    return [None if place is None else group.values[place] for group, place in zip(grid, places)]


def _entry(characters: Sequence[str | None], is_number: bool) -> str:
    """Return what one grid spells. A number may start in any column, but nothing may have a gap in it."""
    spelt = "".join("\0" if character is None else character for character in characters)
    spelt = spelt.strip("\0") if is_number else spelt
    if not spelt or "\0" in spelt:
        raise Doubt(GAP)
    return spelt


def _text(bubbles: Bubbles, grids: Sequence[Sequence[str | None]]) -> str:
    """Return the answer that a box's characters spell, or "" if every bubble is empty."""
    if all(character is None for grid in grids for character in grid):
        return ""
    if bubbles.is_set:
        return bubbles.pattern.replace("%", ", ".join(member for grid in grids for member in grid if member))
    text = bubbles.pattern
    for groups, characters in zip(bubbles.grids, grids):
        # Only a number's grid has a square, its `cell`, in which to write each character.
        text = text.replace("%", _entry(characters, is_number=groups[0].cell is not None), 1)
    return text


def _is_unanswered(bubbles: Bubbles, grids: Sequence[Sequence[str | None]]) -> bool:
    """Return whether a box is empty or, for a set, says neither yes nor no of some member."""
    are_empty = [character is None for grid in grids for character in grid]
    return any(are_empty) if bubbles.is_set else all(are_empty)


def read_boxes(picture: Image.Image, placement: Placement, boxes: Sequence[PrintedBox]) -> PageReading:
    """Return what the boxes of bubbles on a page say."""
    inks = {
        box.part: [measure_grid(picture, placement, box, grid) for grid in box.bubbles.grids]
        for box in boxes
        if box.bubbles
    }
    groups = [group for grids in inks.values() for grid in grids for group in grid or ()]
    marks = [bubble.darkness for group in groups for bubble in group.bubbles if bubble.darkness >= PLAIN]
    least_plain = max(PLAIN, USUAL_SHARE * median(marks or [0]))
    readings, unanswered = {}, []
    for box in boxes:
        if bubbles := box.bubbles:
            try:
                grids = [_characters(*pair, least_plain) for pair in zip(bubbles.grids, inks[box.part])]
                if has_notes(picture, placement, box, bubbles.width):
                    raise Doubt(NOTES)
                readings[box.part] = BoxReading(_text(bubbles, grids))
                if _is_unanswered(bubbles, grids):
                    unanswered.append(box.part)
            except Doubt as doubt:
                readings[box.part] = BoxReading(doubt=str(doubt))
    return PageReading(readings, unanswered)
