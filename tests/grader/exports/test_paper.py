"""Printed sheets, read back from the PDF, and the table that their answers are keyed into."""

import csv
import re

import pytest
from pypdfium2 import PdfDocument

from grader import InputError, export, generate
from grader.exports import paper
from grader.exports.fonts import unprintable
from grader.grading.by_key import marked
from grader.operations.opening import open_quiz
from grader.store.answers import Answer
from grader.web.handwriting import on_paper
from templates.wording import Wording
from tests.support import QUIZ, ROSTER, quiz, rows_of


def pages_of(path):
    return [" ".join(page.get_textpage().get_text_range().split()) for page in PdfDocument(path)]


def printed(week, **options):
    export(week.folder, "print", week.root / "paper", **options)
    return week.root / "paper"


def key_in(table, student, answers):
    rows = [row | answers if row["student"] == student else row for row in rows_of(table)]
    with table.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])


def test_every_page_is_named_and_each_student_starts_a_new_sheet(week, monkeypatch):
    monkeypatch.setattr(paper, "BATCH", 2)
    feet = [re.search(r"(s00.) · \S+ Week 3 Page (.) of (.)", text) for text in pages_of(printed(week) / "quiz.pdf")]
    assert [foot.groups() for foot in feet] == [(f"s00{n}", page, "2") for n in (1, 2, 3) for page in "12"]


def test_every_kind_is_set_and_no_box_leaves_its_prompt(everything):
    pages = pages_of(printed(everything, spares=0) / "quiz.pdf")
    assert len(pages) % 2 == 0 and not any("\\" in text or "$" in text for text in pages)
    for name in everything.parts("s001"):
        # Its name is in its heading or prompt, and again in its box.
        assert [count for text in pages if (count := len(re.findall(rf"\bQ{name[1:]}\b", text)))] == [2]


def test_each_one_key_reading_of_every_kind_is_marked_as_it_says(everything):
    variants = open_quiz(everything.folder).variants
    for question in variants.sheet.whole(variants.questions("s001")).values():
        wording = Wording(question, variants.sheet.decimals)
        for name in question.parts:
            paper = on_paper(None, wording, name)
            expected = [(paper.right, True), *((offer.transcript, False) for offer in paper.wrong)]
            for transcript, is_right in expected:
                answers = {name: Answer(transcript, in_cell=False)}
                marks = {part: mark for part, mark, _ in marked({"q": question}, answers, wording.decimals)}
                assert marks[name].marks is not None and (marks[name].verdict == "right") == is_right


def test_one_student_alone(week):
    folder = printed(week, students="S002", paper="letter")
    assert all("s002" in text for text in pages_of(folder / "s002-quiz.pdf")) and not (folder / "quiz.pdf").exists()
    assert PdfDocument(folder / "s002-quiz.pdf")[0].get_size() == (612, 792)
    with pytest.raises(InputError, match="unknown student"):
        printed(week, students=["s009"])


def test_text_stays_text(tmp_path, issue):
    words = '#panic("x") ] @label <a> // no /* comment \\\\ = ~ "'
    text = f"{words} $\\text{{#panic(1)}} \\frac{{ $ and $\\sqrt[3]{{x}};\\# \\}}$"
    week = issue(quiz(f"kind = \"formula\"; answer = \"1\"; text = '''{text}'''"), 1)
    (tmp_path / "roster.csv").write_text('id,name\n"a]#b","#x""]$*"')
    generate(tmp_path / "quiz.toml", week.folder, tmp_path / "roster.csv", force=True)
    first = pages_of(next(printed(week, students="a]#b").glob("*-quiz.pdf")))[0]
    assert all(each in first for each in (words.replace("\\\\", "\\"), '#x"]$*', "a]#b"))


def test_a_question_longer_than_a_page_loses_nothing(issue):
    table = "| n | word |\\n| - | - |\\n" + "".join(f"| {n} | row{n}. |\\n" for n in range(120))
    week = issue(quiz(f'kind = "formula"; answer = "1"; text = "{table}"'), 1)
    pages = pages_of(printed(week) / "quiz.pdf")
    assert re.findall(r"row([0-9]+)", " ".join(pages)) == list(map(str, range(120))) and "row119" not in pages[1]
    assert "row119" in next(text for text in pages if "one number" in text)


def test_a_wide_table_is_split_and_no_cell_covers_another(issue):
    points = [f"$({1000 + n}, {2000 + n})$" for n in range(12)]
    rows = [["point", *map(str, range(12))], ["-"] * 13, ["place", *points]]
    table = "".join(f"| {' | '.join(row)} |\\n" for row in rows)
    week = issue(quiz(f'kind = "formula"; answer = "1"; text = "{table}"'), 1)
    text = PdfDocument(printed(week) / "quiz.pdf")[0].get_textpage()
    starts = [text.search(str(1000 + n)).get_next()[0] for n in range(12)]
    ends = [text.search(str(2000 + n)).get_next()[0] + 3 for n in range(12)]
    for end, start in zip(ends, starts[1:]):
        (_, bottom, right, _), (left, _, _, top) = text.get_charbox(end), text.get_charbox(start)
        assert left > right + 10 or top < bottom


def test_letters_that_no_font_has_never_print_as_boxes(tmp_path, issue):
    name = "\U00016f00\U00016f01"  # in the Miao script
    if not unprintable(name):
        name = "\U00030000"  # a rare Chinese character
    week = issue(quiz('kind = "formula"; answer = "1"; text = "One?"'), 1)
    (tmp_path / "roster.csv").write_text(f"id,name\ns001,{name}\ns002,Жé", "utf-8")
    generate(tmp_path / "quiz.toml", week.folder, tmp_path / "roster.csv", force=True)
    assert any("of s001 have the id and no name" in note for note in export(week.folder, "print", tmp_path / "paper"))
    assert "Жé" in "".join(pages_of(tmp_path / "paper/quiz.pdf"))
    (tmp_path / "quiz.toml").write_text(quiz(f'kind = "formula"; answer = "1"; text = "{name}?"'), "utf-8")
    generate(tmp_path / "quiz.toml", tmp_path / "other", count=1)
    with pytest.raises(InputError, match="no font"):
        export(tmp_path / "other", "print", tmp_path / "paper")


def test_without_the_extra_the_pages_are_still_written(week, monkeypatch):
    printed(week)
    monkeypatch.setattr(paper, "find_spec", lambda name: None)
    assert ".[print]" in export(week.folder, "print", week.root / "paper")[0]
    names = {path.name for path in (week.root / "paper").iterdir()}
    assert names == {"quiz.html", "key.html", "solutions.html", "answers.csv"}
    assert "The answer" not in (week.root / "paper/quiz.html").read_text("utf-8")


def test_answers_are_keyed_in_and_graded(week):
    table = printed(week) / "answers.csv"
    key_in(table, "s001", week.texts("s001"))
    typed = table.read_bytes()
    printed(week)
    assert table.read_bytes() == typed
    assert week.marks(table) == {"s001": ("graded", "6"), "s002": ("missing", None), "s003": ("missing", None)}


def test_the_table_is_brought_up_to_date_and_keeps_what_was_typed(week):
    table = printed(week) / "answers.csv"
    key_in(table, "s001", week.texts("s001"))
    before = rows_of(table)
    (week.root / "roster.csv").write_text(f"{ROSTER}José Ñ/2,,\n", "utf-8")
    (week.root / "quiz.toml").write_text(QUIZ.replace("seed of the tests", "another"))
    generate(week.root / "quiz.toml", week.folder, week.root / "roster.csv", force=True)
    after = rows_of(printed(week) / "answers.csv")
    assert after[0] == before[0] and after[1]["variant"] != before[1]["variant"]
    assert [row["variant"] for row in after[1:]] == [each["variant"] for each in week.key["students"].values()][1:]
    key_in(table, "José Ñ/2", week.texts("José Ñ/2"))
    assert week.marks(table)["José Ñ/2"] == ("graded", "6")


def test_printing_for_one_student_leaves_the_others_rows_on_the_sheets_that_they_have(week):
    table = printed(week) / "answers.csv"
    before = rows_of(table)
    (week.root / "quiz.toml").write_text(QUIZ.replace("seed of the tests", "another"))
    generate(week.root / "quiz.toml", week.folder, force=True)
    export(week.folder, "print", table.parent, students="s002")
    assert [was == now for was, now in zip(before, rows_of(table), strict=True)] == [True, False, True]
