"""Moodle's cloze grammar and marking, as its source describes them, applied to every exported item."""

import re
from base64 import b64decode
from fractions import Fraction
from html import unescape
from xml.etree import ElementTree
from zipfile import ZipFile

import pytest

from grader import InputError, export
from tests.grader.exports import entries
from tests.grader.grading.test_lms import MOODLE
from tests.support import quiz

BLANK = re.compile(r"\{([0-9]+):(NUMERICAL|MULTICHOICE|MULTIRESPONSE):(.*?)\}")
OPTION = re.compile(r"(=|%[0-9]+%)?((?:[^#&]|&#?\w+;)+?)(?:#(.*))?")


def response(blank, entered):
    """The share and the feedback of the first option that matches."""
    for option in blank[3].split("~"):
        weight, answer, feedback = OPTION.fullmatch(option).groups()
        if blank[2] == "NUMERICAL":
            assert re.fullmatch(r"-?[0-9.]+:[0-9.]+", answer)
            value, tolerance = map(float, answer.split(":"))
            matches = abs(entered - value) <= tolerance + 1e-14 * max(tolerance, abs(value))
        else:
            matches = entered == answer
        if matches:
            return 1 if weight == "=" else int((weight or "%0%").strip("%")) / 100, unescape(feedback or "")
    return 0, ""


def exported(week):
    export(week.folder, "moodle", week.root / "moodle.xml")
    return ElementTree.parse(week.root / "moodle.xml").getroot()


@pytest.fixture(scope="module")
def root(everything):
    return exported(everything)


def ticked(blank, numbers):
    """The share that these boxes earn, or "None of these" if there are no others."""
    boxes = [re.fullmatch(r"(=|%-100%)?(?:None of these|.* ([0-9]+))", option) for option in blank[3].split("~")]
    right = sum(box[1] == "=" for box in boxes)
    chosen = [box[1] for box in boxes if (int(box[2]) in numbers if box[2] else not numbers)]
    return max(0, sum(Fraction(1, right) if mark == "=" else -1 if mark else Fraction(-1, right) for mark in chosen))


def responses(prompt, part, stored, spelling):
    blanks = list(BLANK.finditer(prompt))
    if blanks[0][2] == "MULTIRESPONSE":
        return [(ticked(blanks[0], entries.ticks(prompt, stored)), "")]
    if blanks[0][2] == "MULTICHOICE":
        return [response(blanks[0], entries.option_letter(prompt, part, stored))]
    typed = [entries.spellings(number, part)[spelling] for number in entries.numbers(prompt, part, stored)]
    return [response(blank, number) for blank, number in zip(blanks, typed)]


def test_the_key_passes_and_named_mistakes_fail(everything, root):
    for item, question in zip(root.findall("question[@type='cloze']"), entries.variants(everything), strict=True):
        prompts = entries.prompts(item.findtext("questiontext/text"), question)
        for prompt, part in zip(prompts, question.parts.values(), strict=True):
            blanks, mistakes = BLANK.findall(prompt), entries.mistakes(part)
            for spelling in range(3):
                assert [share for share, _ in responses(prompt, part, part.answer, spelling)] == [1] * len(blanks)
                assert all(max(responses(prompt, part, wrong, spelling))[0] == 0 for wrong in mistakes)
            if mistakes and len(blanks) == 1 and blanks[0][1] == "NUMERICAL" and not isinstance(part.answer, list):
                assert "mistake" in responses(prompt, part, mistakes[0], 0)[0][1]
        assert len({sum(int(b[1]) for b in BLANK.finditer(prompt)) for prompt in prompts}) == 1


def test_the_width_of_a_blank_tells_nothing(root):
    text = "".join(each.text for each in root.findall(".//questiontext/text"))
    numerical = [options.split("~") for _, kind, options in BLANK.findall(text) if kind == "NUMERICAL"]
    assert {max(len(OPTION.fullmatch(each)[2].split(":")[0]) for each in options) for options in numerical} == {12}


def test_sets_are_ticked_and_no_topic_shows(issue):
    own = 'kind = "formula"; text = "Give both."; answer = "[1/3, 2]"'
    texts = [each.text for each in exported(issue(quiz('kind = "concept"', own), 1)).findall(".//questiontext/text")]
    assert "MULTIRESPONSE" in texts[0] and "2^i" not in texts[0] and "luster" not in texts[1]


def texts_of(root):
    return [text.text for text in root.findall(".//questiontext/text")]


def test_no_prompt_offers_a_freedom_that_its_blanks_refuse(root):
    assert not re.search(r"(?i)either sign|any multiple|any equivalent|give the numbers", "".join(texts_of(root)))


def test_an_authors_options_get_no_second_none(issue):
    options = 'kind = "choice"; text = "Which?"; options = ["a", "b", "None of the above"]; right = [1, 2]'
    assert "None of these" not in texts_of(exported(issue(quiz(options), 1)))[0]


def test_no_text_becomes_an_emoticon_and_a_table_scrolls(issue):
    text = "Is $O(n)$ or f(y) right :-) in\\n\\n| a | b |\\n| - | - |\\n| 1 | 2 |"
    (written,) = texts_of(exported(issue(quiz(f'kind = "formula"; text = "{text}"; answer = "1"'), 1)))
    assert not any(emoticon in written for emoticon in ("(n)", "(y)", ":-)"))
    assert r"Is \(O(n)\) or f(y) right :-) in" in unescape(written)
    assert re.search(r'<div style="overflow-x: auto"><table.*</table></div>', written, re.DOTALL)


def test_blanks_that_would_pay_a_mistake_are_kept_only_with_partial(issue):
    question = 'kind = "formula"; text = "Both."; answer = "[1, 2]"; mistakes.slip = "[1, 3]"'
    strict, lenient = texts_of(exported(issue(quiz(question, f"{question}; partial = true"), 1)))
    assert (len(BLANK.findall(strict)), len(BLANK.findall(lenient))) == (1, 2)


def test_one_number_tells_probabilities_from_any_others(issue):
    question = 'kind = "formula"; text = "Both."; answer = "[0.2, 0.8]"; mistakes.slip = "[0.2, 0.2]"'
    [blank] = BLANK.finditer(*texts_of(exported(issue(quiz(question), 1))))
    assert [response(blank, entered)[0] for entered in (0.2 + 2 * 0.8, 0.8 + 2 * 0.2, 1)] == [1, 0, 0]


def test_a_line_whose_scaled_numbers_would_round_to_0_is_a_choice(issue):
    lines = [f'kind = "formula"; text = "Which?"; type = "line"; answer = "{a}*x + y = 2"' for a in (300, 3)]
    steep, ordinary = texts_of(exported(issue(quiz(*lines), 1)))
    assert (BLANK.search(steep)[2], BLANK.search(ordinary)[2]) == ("MULTICHOICE", "NUMERICAL")


def test_images_are_inside_and_text_stays_text(root):
    assert root.findtext("question/category/text") == "$course$/week3/q1"
    for holder in (*root.iter("questiontext"), *root.iter("generalfeedback")):
        named = re.findall(r"@@PLUGINFILE@@/([\w.]+)", holder.findtext("text"))
        assert set(named) == {file.get("name") for file in holder.iter("file")}
        assert all(b64decode(file.text).startswith(b"\x89PNG") for file in holder.iter("file"))
        assert "data:" not in holder.findtext("text") and "$" not in holder.findtext("text")
        assert "{" not in BLANK.sub("", holder.findtext("text"))
    assert "&lt;b&gt;bold" in root[-1].findtext("questiontext/text")


def test_an_independent_reader_agrees(everything, root, capsys):
    parser = pytest.importorskip("moodle_xml_parser.parser")
    items = root.findall("question[@type='cloze']")
    read = parser.parse_file(str(everything.root / "moodle.xml"))["cloze"]
    for item, theirs in zip(items, read, strict=True):
        ours = [(int(weight), kind) for weight, kind, _ in BLANK.findall(item.findtext("questiontext/text"))]
        gaps = [gap for gap in theirs.gaps if gap.sub_type != "UNKNOWN"]  # unlike Moodle, it lists TeX's braces too
        assert [(gap.sub_grade, gap.sub_type) for gap in gaps] == ours != []
        assert all(any(option.score == 100 for option in gap.options) for gap in gaps)
    assert capsys.readouterr().out == ""


def test_credit_and_tiny_and_huge_keys(issue):
    week = issue(
        quiz(
            'kind = "centroid"; ask = "objective"; credit = { mean-objective = 0.5 }; '
            "given = { points = [0, 6], labels = [1, 1] }",
            'kind = "centroid"; given = { points = [1e-7], labels = [1] }',
            'kind = "centroid"; given = { points = [1e21], labels = [1] }',
        )
    )
    first, tiny, huge = BLANK.finditer("".join(text.text for text in exported(week).findall(".//questiontext/text")))
    assert response(first, 9)[0] == 0.5
    assert (response(tiny, 1e-7)[0], response(tiny, 0)[0], response(huge, 1e21)[0]) == (1, 0, 1)


def test_the_hand_out(week):
    with pytest.raises(InputError, match="--roster"):
        export(week.folder, "moodle-handout", week.root / "handout.zip")
    (week.root / "worksheet.csv").write_text(MOODLE, "utf-8")
    export(week.folder, "moodle-handout", week.root / "handout.zip", roster=week.root / "worksheet.csv")
    archive = ZipFile(week.root / "handout.zip")
    delivered = {name.split("_")[1]: archive.read(name) for name in archive.namelist()}
    assert delivered == {f"773{n}": week.blank(f"s00{n}") for n in (1, 2, 3)}
