import openpyxl
import pytest

from grader import InputError, generate
from grader.lms.roster import check_class, read_roster

PEOPLE = [("007", "Sample Renée"), ("012", "Sample Müller")]


def read(tmp_path, content, **options):
    (tmp_path / "roster.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    roster = read_roster(tmp_path / "roster.csv", **options)
    check_class(roster)
    return [(person.id, person.name) for person in roster.people]


@pytest.mark.parametrize(
    "content",
    [
        "id,name\n007,Sample Renée\n012,Sample Müller",
        "\ufeffNAME;Student ID\r\nSample Renée;007\r\n;\r\nSample Müller;012\r\n",
        "Name\tRoll No.\nSample Renée\t007\nSample Müller\t012\n".encode("utf-16"),
        "id;name\n007;Sample Renée\n012;Sample Müller\n".encode("cp1252"),
        'sep=;\nClass list, spring\n\nid;name\n="007";Sample Rene\u0301e\n 012 ; Sample  Müller',
        "First name,Surname,ID number,Email address\nSample,Renée,007,a@example.edu\nSample,Müller,012,b@example.edu",
        "OrgDefinedId,Last Name,First Name,End-of-Line Indicator\n#007,Renée,Sample,#\n#012,Müller,Sample,#",
        "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (1)\n,,,,,Manual Posting\n    Points Possible,,,,,5\n"
        'Sample Renée,41,007,r,A,\nSample Müller,42,012,m,A,\n"Student, Test",43,,abc,A,',
    ],
)
def test_as_people_save_it(tmp_path, content):
    assert read(tmp_path, content) == PEOPLE


def test_a_student_who_was_added_to_an_export_by_hand(tmp_path):
    export = "Student,ID,SIS User ID,SIS Login ID,Section\nSample Renée,41,007,r,A\nSample Müller,,012,,"
    assert read(tmp_path, export) == PEOPLE


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes about nothing"])
    sheet = book.create_sheet()
    for row in (["Class list"], [], ["ID", "Name"], PEOPLE[0], [20310012, "Sample Müller"]):
        sheet.append(row)
    book.save(tmp_path / "roster.xlsx")
    assert [person.id for person in read_roster(tmp_path / "roster.xlsx").people] == ["007", "20310012"]


def test_a_bare_list_and_a_named_column(tmp_path):
    assert read(tmp_path, "SIS User ID,ID,Student\n12.0,41.0,Sample One") == [("12", "Sample One")]
    assert read(tmp_path, "a1\nb2\n") == [("a1", ""), ("b2", "")]
    assert read(tmp_path, "Code,id\nx,1\ny,2", id_column="code") == [("x", ""), ("y", "")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,name\nab,Sample One\nAB,Sample Two", 'row 3: the id "AB" is also in row 2'),
        ("id,name\nab,Sample One\n,Sample Two", 'row 3: "id" is empty'),
        ("Student ID,Roll No\n1,2", "--id-column"),
        ("who,what\na,b", "no column of ids"),
        ("id\n2.03E+11", "rounded"),
        ("id,name,email\nab,One, Sample,a@example.edu", "row 2: it has 4 cells"),
        ("id,name\n#REF!,Sample One", 'row 2: "id" is empty'),
        ("id,name\n", "lists no students"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\r\x81\x90", "not a table"),
    ],
)
def test_faults(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


def test_no_id_escapes_or_collides(week):
    ids = ["../up", "..\\up", "a/b", "a:b", "a_b", "CON", "nul.txt", "dot.", "dot", ".hidden", "é" * 150, "-rf", "/abs"]
    (week.root / "odd.csv").write_text("\n".join(["id", *ids]), "utf-8")
    generate(week.root / "quiz.toml", week.root / "odd", week.root / "odd.csv")
    names = [path.name for path in (week.root / "odd/notebooks").iterdir()]
    assert len({name.lower() for name in names}) == len(ids)
    assert not any(set(name) & set('\\/:*?"<>|') or name.split(".")[0].lower() in ("", "con", "nul") for name in names)
