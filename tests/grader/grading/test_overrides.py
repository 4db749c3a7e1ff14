import openpyxl
import pytest

from grader import InputError, generate
from tests.support import QUIZ, contents, quiz


@pytest.fixture
def doubtful(week):
    week.hand_in("s001.ipynb", week.notebook("s001", q4="a third"))
    week.hand_in("s002.ipynb", week.notebook("s002", q1="[1]"))
    week.grade()
    return week


def test_an_override_settles_an_item_and_survives(doubtful):
    doubtful.override("S001,Q4,0.5,Half, for the idea")
    for _ in range(2):
        assert doubtful.marks(feedback=True)["s001"] == ("graded", "11/2")
    assert doubtful.review == []
    assert "Half, for the idea" in (doubtful.folder / "results/feedback/s001.html").read_text("utf-8")
    doubtful.override()
    assert doubtful.marks()["s001"] == ("review", "5")


def test_it_is_flagged_while_the_answer_under_it_has_changed(doubtful):
    doubtful.override("s001,q4,0.5,")
    doubtful.grade()
    doubtful.hand_in("s001.ipynb", doubtful.notebook("s001"))
    assert doubtful.marks()["s001"] == doubtful.marks()["s001"] == ("review", "6")
    doubtful.override("s001,q4,0.5,still")
    assert doubtful.marks()["s001"] == ("graded", "11/2")


def test_for_everyone_who_handed_in(doubtful):
    doubtful.override("*,q1,2,", "s001,q1,1,", "s001,q4,,only a comment")
    assert doubtful.marks() == {"s001": ("review", "4"), "s002": ("graded", "6"), "s003": ("missing", None)}


def test_marking_by_hand(doubtful):
    doubtful.hand_in("s003.pdf", b"%PDF")
    doubtful.override("s003,q1,2,")
    assert doubtful.marks()["s003"] == ("review", "2")
    doubtful.override(*(f"s003,{part},1," for part in doubtful.parts("s003")))
    assert doubtful.marks()["s003"] == ("graded", "5")


def test_checked_accepts_a_doubt_but_not_an_unread_answer(doubtful):
    doubtful.grade(doubtful.hand_in("s003.ipynb", doubtful.blank("s003")))
    doubtful.override("s001,checked", "s003,checked")
    assert [status for status, _ in doubtful.marks().values()] == ["review", "graded", "graded"]


def test_saying_whose_a_file_is(week):
    script = "\n".join(f"{name} = {text}" for name, text in week.texts("s003").items())
    week.grade(week.hand_in("answers.py", script.encode()), week.hand_in("syllabus.pdf", b"%PDF"))
    assert [row["student"] for row in week.review] == ["", ""]
    week.inbox.rename(week.root / "gone")
    week.override("s003,file:answers.py", "-,file:syllabus.pdf")
    assert week.marks()["s003"] == ("graded", "6") and week.review == []


def test_as_excel_saves_it(doubtful):
    text = "Decisions\r\n\r\nStudent;Part;Marks;Comment\r\nant@example.edu;q4;0,5;très bien\r\n;;;\r\n"
    (doubtful.folder / "overrides.csv").write_bytes(text.encode("cp1252"))
    assert doubtful.grade().students["s001"].parts["q4"].override.comment == "très bien"
    assert doubtful.marks()["s001"] == ("graded", "11/2")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("s0001,q1,1,", 'unknown student "s0001". Did you mean "s001"'),
        ("s001,q9,1,", 'unknown part "q9"'),
        ("s001,q1,3,", "from 0 to 2"),
        ("s001,q1,full,", "not one number"),
        ("s001,q1,1,5,good", "may be 1,5"),
        ("s001,q1,1,5", "may be 1,5"),
        ("s002,q1,0,", "earlier row"),
        ("s001,file:none.ipynb", "no file called"),
    ],
)
def test_a_mistyped_row_is_named_and_nothing_changes(doubtful, row, message):
    doubtful.override("s002,q1,1,", row)
    before = contents(doubtful.folder)
    with pytest.raises(InputError, match=f"overrides.csv, row 3: .*{message}"):
        doubtful.grade()
    assert contents(doubtful.folder) == before


def test_two_columns_of_marks_are_refused(doubtful):
    (doubtful.folder / "overrides.csv").write_text("student,part,marks,marks\ns002,q1,0,1\n")
    with pytest.raises(InputError, match='two columns are headed "marks"'):
        doubtful.grade()


def test_checked_does_not_vouch_for_a_later_file(week):
    week.hand_in("first/s001.ipynb", week.blank("s001"))
    week.override("s001,checked")
    assert week.marks()["s001"] == ("graded", "0")
    week.hand_in("second/s001.ipynb", week.notebook("s002"))
    assert week.marks()["s001"] == week.marks()["s001"] == ("review", "0")
    week.override("s001,checked,,seen again")
    assert week.marks()["s001"] == ("graded", "0")


def test_saved_as_a_workbook(doubtful):
    book = openpyxl.Workbook()
    for row in (["student", "part", "marks", "comment"], ["s001", "q4", 0.5]):
        book.active.append(row)
    book.save(doubtful.folder / "overrides.xlsx")
    assert doubtful.marks()["s001"] == ("graded", "11/2")


def test_a_part_may_be_called_extension_or_excused(issue):
    week = issue(quiz('kind = "centroid"; id = "extension"', 'kind = "centroid"; id = "excused"'))
    week.hand_in_all()
    week.override("s001,extension,0.5", "s002,excused,0", "s002,more-time,2999-01-01", "s003,left-out")
    assert list(week.marks().values()) == [("graded", "3/2"), ("graded", "1"), ("excused", None)]


@pytest.mark.parametrize(("marks", "total"), [("8", "12"), ("1", "5")])
def test_a_new_comment_after_a_reweighting_keeps_the_share(week, marks, total):
    week.hand_in("s001.ipynb", week.notebook("s001", q1="no idea"))
    week.override("s001,q1,2,Seen on papre")
    week.grade()
    (week.root / "quiz.toml").write_text(QUIZ.replace("marks = 2", f"marks = {marks}"))
    generate(week.root / "quiz.toml", week.folder, force=True)
    week.override("s001,q1,2,Seen on paper")
    assert week.marks()["s001"] == ("graded", total)


def test_no_sheet_of_decisions_is_passed_over(doubtful):
    book = openpyxl.Workbook()
    book.active.append(["student", "part", "marks", "comment"])
    book.create_sheet().append(["student", "part", "marks"])
    book.save(doubtful.folder / "overrides.xlsx")
    with pytest.raises(InputError, match="several sheets"):
        doubtful.grade()
