"""Bubbles on simulated scans and photographs. The benchmark `scans` runs the same simulation at full size."""

from collections import Counter
from io import BytesIO
from random import Random

import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image, ImageDraw

from grader.scans import bubbles, ids
from grader.scans.pages import read_picture
from grader.scans.straightening import SHOWN_MARGIN, SHOWN_SCALE, box_picture
from grader.scans.stray_ink import print_of
from grader.store.scans import BoxReading
from tests.grader.scans.exams import choices_for
from tests.grader.scans.simulation import SCALE, Hand, Paper, captured, simulated_page, tally


def read(sheet, picture):
    (page,) = read_picture(picture, {sheet.printed.sheet.code: sheet.printed.layout}.get)
    return page


def box_of(sheet, part):
    return next(box for box in sheet.printed.layout.boxes if box.part == part)


def test_no_bubble_is_misread_whatever_the_pen_and_the_camera(sheets):
    sheet, counts = sheets["s001"], Counter()
    for seed in range(12):
        number = 1 + seed % 2
        boxes = sheet.printed.layout.boxes_on(number)
        jpeg, meant = simulated_page(sheet.pages[number - 1], boxes, Random(seed))
        counts += tally(boxes, meant, read(sheet, Image.open(BytesIO(jpeg))).readings)
    assert counts["bubbles", "misread"] == counts["bubbles", "needlessly to review"] == 0
    assert counts["bubbles", "read"] > 300


@pytest.mark.parametrize(
    ("event", "doubt"),
    [
        ("faint", bubbles.FAINT),
        ("doubled", bubbles.DOUBLED),
        ("corrected", bubbles.DOUBLED),
        ("crossed out", bubbles.CROSSED_OUT),
    ],
)
def test_an_unclear_mark_goes_to_a_person_and_takes_no_other_part_with_it(sheets, event, doubt):
    readings = read(sheets["s001"], sheets["s001"].scanned(1, events={"q2": event})).readings
    assert (readings["q2"].doubt, readings["q2"].text, readings["q1"].doubt) == (doubt, "", "")


def test_an_answer_that_is_not_in_the_bubbles_is_never_a_blank(sheets):
    sheet = sheets["s001"]
    statements, choice, number = (box_of(sheet, part) for part in ("q1", "q2", "q3"))
    first, second = Paper(sheet.pages[0]), Paper(sheet.pages[1])
    first.write((statements.left + statements.bubbles.width + 15, statements.top + 25), "1 and 3")
    x, y = choice.bubbles.grids[0][0].centres[0]
    centre = (choice.left + x) * SCALE, (choice.top + y) * SCALE
    ImageDraw.Draw(first.ink).circle(centre, 8 * SCALE, outline=40, width=4)
    x, y = number.bubbles.grids[0][0].cell
    second.write((number.left + x - 3, number.top + y - 6), "7")
    readings = read(sheet, first.image().reduce(2)).readings | read(sheet, second.image().reduce(2)).readings
    assert [reading.doubt for reading in readings.values()] == [bubbles.NOTES, bubbles.OUTSIDE, bubbles.NOT_BUBBLED]
    untouched = read(sheet, Paper(sheet.pages[0]).image().reduce(2)).readings
    assert {(reading.text, reading.doubt) for reading in untouched.values()} == {("", "")}


def option_at(sheet, letter):
    """Return where an option's letter is printed on the first page, in points."""
    words = sheet.pages[0].get_textpage()
    left, bottom, right, top = words.get_charbox(words.search(f"{letter}.", match_case=True).get_next()[0])
    return (left + right) / 2, sheet.printed.layout.size[1] - (bottom + top) / 2


@pytest.mark.parametrize("device", ["scanner", "phone"])
@pytest.mark.parametrize("mark", ["ring", "tick", "none"])
def test_an_empty_box_is_a_blank_only_if_its_page_has_no_other_ink(sheets, mark, device):
    sheet = sheets["s001"]
    paper, (x, y) = Paper(sheet.pages[0]), option_at(sheet, "B")
    for group, place in choices_for(box_of(sheet, "q1").bubbles, "{1}"):
        Hand(Random(0)).choose(paper, box_of(sheet, "q1"), group, place)
    if mark == "ring":
        ImageDraw.Draw(paper.ink).circle((x * SCALE, y * SCALE), 6 * SCALE, outline=120, width=3)
    elif mark == "tick":
        Hand(Random(0), "tick", darkness=0.55).mark(paper, (x - 12, y))
    readings = read(sheet, Image.open(BytesIO(captured(paper.image(), Random(1), device)))).readings
    assert readings == {"q1": BoxReading("{1}"), "q2": BoxReading(doubt="" if mark == "none" else bubbles.ELSEWHERE)}


def test_each_sheet_of_a_shared_pdf_is_compared_with_its_own_print(sheets):
    for sheet in sheets.values():
        own = np.asarray(sheet.pages[1].render(1, grayscale=True).to_pil().convert("L")) < 240
        assert np.array_equal(print_of(sheet.printed.layout, 2), own)


def test_a_sheet_that_was_kept_as_pictures_still_has_blanks(sheets):
    sheet, png = sheets["s002"], BytesIO()
    Image.fromarray(print_of(sheet.printed.layout, 1)).save(png, "PNG")
    as_in_3_1 = replace(sheet.printed.layout, pdf=b"", prints={1: png.getvalue()})
    (page,) = read_picture(Paper(sheet.pages[0]).image().reduce(2), lambda code: as_in_3_1)
    assert page.readings["q2"] == BoxReading()


def test_a_statement_that_is_answered_beside_its_words_is_not_taken_for_false(sheets):
    sheet, box = sheets["s001"], box_of(sheets["s001"], "q1")
    paper = Paper(sheet.pages[0])
    Hand(Random(0)).choose(paper, box, *next(choices_for(box.bubbles, "{1}")))
    assert read(sheet, paper.image().reduce(2)).readings["q1"] == BoxReading("{1}")
    paper.write((box.left - 15, box.top - 40), "T")
    assert read(sheet, paper.image().reduce(2)).readings["q1"].doubt == bubbles.ELSEWHERE


def test_a_number_with_a_gap_goes_to_a_person(sheets):
    sheet = sheets["s001"]
    paper, box = Paper(sheet.pages[1]), box_of(sheet, "q3")
    for group, place in list(choices_for(box.bubbles, "123"))[::2]:
        Hand(Random(0)).choose(paper, box, group, place)
    assert read(sheet, paper.image().reduce(2)).readings["q3"].doubt == bubbles.GAP


def test_a_stapled_corner_and_a_pale_scan_do_no_harm_but_hidden_bubbles_are_not_guessed(sheets):
    sheet = sheets["s001"]
    page, box = sheet.filled(1, q2="C"), box_of(sheet, "q1")
    drawing = ImageDraw.Draw(page)
    drawing.polygon([(0, 0), (130 * SCALE, 0), (0, 130 * SCALE)], 255)
    drawing.rectangle([SCALE * length for length in (box.left, box.top, box.left + 60, box.top + box.height)], 255)
    readings = read(sheet, page.reduce(2).point(lambda value: 110 + value * 145 // 255)).readings
    assert (readings["q1"].doubt, readings["q2"].text) == (bubbles.NOT_FOUND, "C")


def test_a_box_is_cut_out_upright_from_a_photograph(sheets):
    sheet = sheets["s001"]
    paper, box = Paper(sheet.pages[0]), box_of(sheet, "q2")
    paper.blot((box.left + 150, box.top + 25), 8, 1)
    picture = Image.open(BytesIO(captured(paper.image(), Random(3), "phone")))
    cut = box_picture(picture, read(sheet, picture).placement, box)
    at_the_blot, beside_it = (cut.getpixel([SHOWN_SCALE * (SHOWN_MARGIN + at) for at in (x, 25)]) for x in (150, 175))
    assert 3 * at_the_blot < beside_it


def test_an_open_booklet_gives_both_its_pages(sheets, right_pages):
    left, right = right_pages["s002"]
    both = Image.new("L", (2 * left.width, left.height))
    both.paste(left), both.paste(right, (left.width, 0))
    pages = read_picture(both, {sheets["s002"].printed.sheet.code: sheets["s002"].printed.layout}.get)
    assert [(page.code.page, list(page.readings)) for page in pages] == [(1, ["q1", "q2"]), (2, ["q3"])]
    assert pages[0].digest != pages[1].digest


@pytest.mark.parametrize(
    ("students", "places"),
    [
        (["s001", "s002", "s013"], (2, 3)),
        (["7", "71", "8"], (0, 1)),
        (["Ann@example.edu", "bob@example.edu"], (0,)),
        (["only"], ()),
        (["a" * place + "b" for place in range(20)], ()),
    ],
)
def test_only_the_characters_that_tell_ids_apart_get_bubbles(students, places):
    assert ids.telling_places(students) == places
