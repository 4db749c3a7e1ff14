"""Scans through `grade`: from the printed sheet to grades.csv."""

import pytest
from PIL import Image, ImageDraw
from pypdfium2 import PdfDocument

from grader import InputError, export, generate, history, undo
from grader.operations import grading, repairing
from grader.operations.live import LiveQuiz
from grader.reading import files
from grader.scans import pictures
from grader.store.facts import Decision
from tests.grader.scans.exams import CHOICE, EXAM, NUMBER, as_pdf, booklets_in, print_exam
from tests.support import quiz, rows_of, zipped

ALL_RIGHT = ("graded", "3")


def saved(path, image, **options):
    image.save(path, **options)
    return path


def reasons(week):
    return {(row["student"] or row["file"].rpartition("/")[2], row["part"]): row["reason"] for row in week.review}


def test_pages_come_in_any_order_any_way_up_and_in_any_kind_of_file(exam, sheets, right_pages):
    (a1, a2), (b1, b2), root = right_pages["s001"], right_pages["s002"], exam.root
    blank = Image.new("L", a1.size, 250)
    batch = as_pdf(root / "batch.pdf", [b2.rotate(180), blank, a1.rotate(90, expand=True)])
    inside = {"a.png": saved(root / "a.png", a2.convert("RGBA")), "b.HEIC": saved(root / "b.heic", b1, quality=70)}
    archive = zipped(root / "more.zip", {name: path.read_bytes() for name, path in inside.items()})
    first, second = (page.point(lambda value: 255 * (value > 150), "1") for page in sheets["s003"].all_scanned(q3="1"))
    fax = saved(root / "fax.tif", first, save_all=True, append_images=[second], compression="group4")
    done = exam.grade(batch, archive, fax)
    assert done.notices[0] == "Read 6 new scanned pages, and passed over 1 blank."
    rows = rows_of(exam.folder / "results/grades.csv")
    assert [(row["status"], row["total"], row["q3"]) for row in rows] == [(*ALL_RIGHT, "1")] * 2 + [
        ("graded", "2", "0")
    ]


@pytest.mark.parametrize("name", ["fax.pdf", "fax.tif"])
def test_pencil_that_a_black_and_white_scan_has_lost_is_no_blank(exam, sheets, right_pages, name):
    without_pencil = sheets["s001"].scanned(1, q2="").point(lambda value: 255 * (value > 150), "1")
    scans = saved(exam.root / name, without_pencil), saved(exam.root / "2.png", right_pages["s001"][1])
    assert exam.marks(*scans)["s001"] == ("review", "2")
    assert "can lose pencil" in reasons(exam)["s001", "q2"]


def test_the_printed_pdf_itself_is_blank_and_goes_to_a_person(exam, printed_exam):
    assert exam.marks(printed_exam[0].root / "paper/quiz.pdf")["s001"] == ("review", "0")


def test_the_same_pages_change_nothing_and_any_batch_can_be_undone(exam, right_pages):
    first, second = (as_pdf(exam.root / f"{n}.pdf", [page]) for n, page in enumerate(right_pages["s001"]))
    assert exam.marks(first)["s001"] == ("review", "2")
    assert reasons(exam) == {("s001", "q3"): "Page 2 has not been scanned."}
    assert exam.marks(second)["s001"] == ALL_RIGHT
    changes = history(exam.folder).entries
    again = exam.grade(as_pdf(exam.root / "both.pdf", right_pages["s001"]))
    assert "passed over 2 that had come before" in again.notices[0] and history(exam.folder).entries == changes
    undo(exam.folder, change=changes[-2].change.number)
    assert exam.marks()["s001"] == ("review", "1") and set(reasons(exam)) == {("s001", "q1"), ("s001", "q2")}
    assert exam.marks(first)["s001"] == ALL_RIGHT
    assert "page 2 of their sheet" in " ".join(event.text for event in history(exam.folder, "s001").events)


def test_a_second_copy_of_a_page_puts_only_what_differs_in_doubt(exam, sheets, right_pages):
    other = "ABC".replace(sheets["s001"].parts["q2"].answer, "")[0]
    done = exam.grade(as_pdf(exam.root / "a.pdf", [*right_pages["s001"], sheets["s001"].scanned(1, q2=other)]))
    assert list(reasons(exam)) == [("s001", "q2")] and done.students["s001"].parts["q2"].marks is None
    assert any("more than once: s001 page 1" in notice for notice in done.notices)


def test_a_page_with_too_few_codes_waits_until_a_better_scan_replaces_it(exam, right_pages):
    first, second = right_pages["s001"]
    torn = second.copy()
    ImageDraw.Draw(torn).rectangle((0, 0, torn.width, 110), 255)
    assert exam.marks(as_pdf(exam.root / "a.pdf", [first, torn]))["s001"] == ("review", "2")
    assert exam.marks(saved(exam.root / "b.jpg", second))["s001"] == ALL_RIGHT


def test_bad_files_are_listed_and_the_rest_go_on(exam, right_pages, monkeypatch):
    good = as_pdf(exam.root / "good.pdf", right_pages["s001"])
    exam.hand_in("good.pdf", good.read_bytes())
    exam.hand_in("cut.pdf", good.read_bytes()[:5000])
    exam.hand_in("empty.jpg", b"")
    lock = b"/Encrypt <</Filter/Standard/V 1/R 2/P -4/O<%s>/U<%s>>>/Root" % (b"00" * 32, b"00" * 32)
    exam.hand_in("locked.pdf", good.read_bytes().replace(b"/Root", lock))
    saved(exam.inbox / "huge.png", Image.new("1", (10_000, 9_000)))
    saved(exam.inbox / "dark.jpg", Image.new("L", (900, 1200), 20))
    as_pdf(exam.inbox / "long.pdf", [Image.new("1", (9, 9))] * 4)
    exam.hand_in("large.pdf", bytes(2**20 + 1))
    monkeypatch.setattr(pictures, "MAX_PAGES", 3)
    monkeypatch.setattr(files, "MAX_SCAN", 2**20)
    assert exam.marks()["s001"] == ALL_RIGHT
    words = {"cut.pdf": "damaged", "empty.jpg": "damaged", "locked.pdf": "password", "huge.png": "80 megapixels"}
    words |= {"dark.jpg": "corner codes", "long.pdf": "limit of 3 pages", "large.pdf": "larger than the limit"}
    assert {name: word in reasons(exam)[name, ""] for name, word in words.items()} == dict.fromkeys(words, True)
    as_pdf(exam.inbox / "cut.pdf", right_pages["s002"])
    assert exam.marks(exam.inbox / "cut.pdf")["s002"] == ALL_RIGHT and ("cut.pdf", "") not in reasons(exam)


def test_a_page_of_another_quiz_is_listed(exam):
    (exam.root / "other.toml").write_text(quiz(CHOICE))
    generate(exam.root / "other.toml", exam.root / "other", count=1)
    page = print_exam(exam.root / "other", exam.root / "paper")["s001"].scanned(1)
    assert exam.marks(saved(exam.root / "a.jpg", page))["s001"] == ("missing", None)
    assert "another quiz" in reasons(exam)["a.jpg", ""]


def test_a_picture_that_a_student_sent_through_an_lms_is_no_scan(exam, right_pages):
    page = saved(exam.root / "a.jpg", right_pages["s001"][0]).read_bytes()
    download = zipped(exam.root / "download.zip", {"Sample Ant_7731_assignsubmission_file_/a.jpg": page})
    assert exam.marks(download)["s001"] == ("missing", None)


def test_without_the_extra_scans_are_refused_with_the_remedy(exam, right_pages, monkeypatch):
    monkeypatch.setattr(grading, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"\[print\]"):
        exam.grade(saved(exam.root / "a.jpg", right_pages["s001"][0]))


def test_a_spare_is_marked_against_its_own_data_under_a_key_corrected_since(exam):
    spare = print_exam(exam.folder, exam.root / "paper", "s001-spares", students="s001", spares=1, bubbles=True)[
        "Spare 1"
    ]
    assert spare.parts["q3"].text != exam.texts("s002")["q3"]
    (exam.root / "quiz.toml").write_text(EXAM.replace('"n/2"', '"n/2 + 1"'))
    generate(exam.root / "quiz.toml", exam.folder, force=True)
    half = spare.parts["q3"].asked.load(spare.parts["q3"].answer)
    pages = spare.all_scanned("s002", q3=str(float(half + 1)))
    assert exam.marks(as_pdf(exam.root / "a.pdf", pages[::-1]))["s002"] == ("review", "3")
    exam.override("s002,checked,,The spare has their name.")
    assert exam.marks()["s002"] == ALL_RIGHT
    assert not exam.review and len(list((exam.folder / "notebooks").iterdir())) == 3


def test_copies_of_a_master_are_told_apart_by_the_id_and_marked_as_that_version(issue):
    week = issue(quiz(NUMBER, head="versions = 2"), 3)
    export(week.folder, "print", out := week.root / "paper", bubbles=True)
    assert {path.name for path in out.glob("*.pdf")} == {"master-A.pdf", "master-B.pdf", "spares.pdf"}
    other = "AB".replace(week.key["students"]["s001"]["version"], "")
    (master,) = booklets_in(week.folder, out / f"master-{other}.pdf")
    pages = [master.scanned(1, "s001"), master.scanned(1, "s002", q1="1"), master.scanned(1), master.scanned(1, "s009")]
    week.grade(as_pdf(week.root / "a.pdf", [*pages, master.scanned(2)]))
    LiveQuiz(week.folder).record("ids", "TA", lambda cases: repairing.confirm_ids(cases.state.scans.scripts.values()))
    assert week.marks() == {"s001": ("graded", "1"), "s002": ("graded", "0"), "s003": ("missing", None)}
    assert [reason.rpartition(", and ")[2] for reason in reasons(week).values()] == [
        "it has no id in bubbles.",
        "the id in its bubbles fits no student.",
    ]
    export(week.folder, "print", out, named=True, spares=0)
    assert [path.name for path in out.glob("*.pdf")] == ["quiz.pdf"] and len(PdfDocument(out / "quiz.pdf")) == 6


def test_a_page_with_no_codes_is_never_taken_for_the_students_usual_version(issue):
    week = issue(quiz(NUMBER, head="versions = 2"), 1)
    other = "AB".replace(week.key["students"]["s001"]["version"], "")
    (master,) = print_exam(week.folder, week.root / "paper", f"master-{other}").values()
    week.grade(saved(week.root / "a.png", master.scanned(1).crop((0, 120, 1040, 1300))))
    live = LiveQuiz(week.folder)

    def give(code):
        live.record(
            "repair", "Sample TA", lambda cases: repairing.give(cases, *cases.state.scans.strays(), "s001", 1, code)
        )

    with pytest.raises(InputError, match="Choose the sheet"):
        give("")
    give(master.printed.sheet.code)
    assert live.view("s001").questions["q1"].parts["q1"].text == master.parts["q1"].text


def test_handwriting_waits_for_a_person_and_their_reading_is_marked_by_the_key(exam):
    sheet = print_exam(exam.folder, exam.root / "paper", "s001-quiz", students="s001")["s001"]
    assert exam.marks(as_pdf(exam.root / "a.pdf", sheet.all_scanned()))["s001"] == ("review", "2")
    live = LiveQuiz(exam.folder)
    live.decide(
        "Sample TA", (Decision("s001", "q3", transcript=sheet.parts["q3"].text), live.view("s001").tokens["q3"])
    )
    assert exam.marks()["s001"] == ALL_RIGHT
    (exam.root / "quiz.toml").write_text(EXAM.replace('"n/2"', '"n/2 + 1"'))
    generate(exam.root / "quiz.toml", exam.folder, force=True)
    assert exam.marks()["s001"] == ("graded", "2")


def test_handwriting_that_got_no_marks_by_eye_comes_back_when_the_key_is_corrected(exam):
    sheet = print_exam(exam.folder, exam.root / "paper", "s001-quiz", students="s001")["s001"]
    exam.grade(as_pdf(exam.root / "a.pdf", sheet.all_scanned()))
    exam.override("s001,q3,0,")
    assert exam.marks()["s001"] == ("graded", "2")
    (exam.root / "quiz.toml").write_text(EXAM.replace('"n/2"', '"n/2 + 1"'))
    generate(exam.root / "quiz.toml", exam.folder, force=True)
    assert exam.marks()["s001"] == ("review", "2") and "since been corrected" in reasons(exam)["s001", "q3"]


def test_a_scan_and_a_notebook_that_differ_go_to_a_person(exam, right_pages):
    exam.hand_in("s001.ipynb", exam.notebook("s001", q3="1"))
    as_pdf(exam.inbox / "a.pdf", right_pages["s001"])
    assert exam.marks()["s001"][0] == "review" and "was handed in too" in reasons(exam)["s001", ""]
