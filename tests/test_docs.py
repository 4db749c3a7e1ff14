"""The manual's commands and examples, run as written."""

import re
import shlex

import pytest

from grader import InputError, generate, mark_answer
from grader.demo.week import run_demo
from grader.issuing.quiz_file import QuestionEntry, QuizEntry
from problems.topics import KINDS, kind_named
from tests.grader.grading.test_lms import MOODLE
from tests.support import ROOT, Week, kmquiz, zipped

PAGES = {path.name: path.read_text("utf-8") for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]}


def blocks(page, *languages):
    return [(kind, text) for kind, text in re.findall(r"(?s)```(\w+)\n(.*?)```", PAGES[page]) if kind in languages]


def run(line, folder):
    done = kmquiz(*shlex.split(line)[1:], cwd=folder)
    assert done.returncode == 0, f"{line}\n{done.stderr}"
    return done.stdout


def commands(page):
    return [line for _, text in blocks(page, "sh") for line in text.splitlines() if line.startswith("kmquiz")]


@pytest.fixture
def course(week):
    """The files that the pages speak of."""
    zipped(week.root / "submissions.zip", {"s001.ipynb": week.notebook("s001")})
    (week.root / "s001.ipynb").write_bytes(week.notebook("s001"))
    (week.root / "worksheet.csv").write_text(MOODLE, "utf-8")
    week.folder.rename(week.root / "week3")
    return week.root


@pytest.mark.parametrize("page", ["README.md", "instructors.md"])
def test_from_an_empty_folder(page, tmp_path):
    zipped(tmp_path / "submissions.zip", {"s001.ipynb": b""})
    assert [run(line, tmp_path) for line in commands(page)]


@pytest.mark.parametrize("page", ["students.md", "exports.md", "python.md"])
def test_in_a_course(page, course, monkeypatch):
    monkeypatch.chdir(course)
    ran = [run(line, course) for line in commands(page)] + [exec(text, {}) for _, text in blocks(page, "python")]
    assert ran


def test_the_tas_week(tmp_path):
    run_demo(tmp_path, print)
    (tmp_path / "late").mkdir()
    (tmp_path / "late/s005.ipynb").write_bytes((tmp_path / "week3/notebooks/s005.ipynb").read_bytes())
    (tmp_path / "week3/overrides.csv").write_text(blocks("tas.md", "csv")[0][1])
    assert "Filled in 22 grades" in "".join(run(line, tmp_path) for line in commands("tas.md"))


@pytest.mark.parametrize(
    "example", [text for _, text in blocks("kinds.md", "console")], ids=lambda text: text.split()[3]
)
def test_each_kinds_example(example):
    command, output = example.split("\n", 1)
    assert run(command.removeprefix("$ "), None) == output


@pytest.mark.parametrize("page", ["quiz-file.md", "kinds.md"])
def test_quiz_files(page, issue):
    assert issue(blocks(page, "toml")[0][1]).texts("s001")


OWN_FILES = {"python": "regression.py", "jinja": "regression.md.j2", "toml": "quiz.toml"}


def write_own_kind(folder, old="", new=""):
    for language, text in blocks("own-kinds.md", *OWN_FILES):
        (folder / OWN_FILES[language]).write_text(text.replace(old, new))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('catches=["upside-down"]', 'catches=["upsidedown"]', 'Did you mean "upside-down"'),
        ("macro hint", "macro hunt", "needs the macro hint"),
        ("{{ w.xy }}", "{{ w.xz }}", "regression.md.j2: UndefinedError.*xz"),
        ("x * x for", "x * z for", "regression.py, line 12: NameError"),
        ('kind = "regression"', 'kind = "regression"\ngiven.points = [[0, 1]]', "not made of exact numbers"),
    ],
)
def test_a_slip_in_an_own_kind_is_named(tmp_path, old, new, message):
    write_own_kind(tmp_path, old, new)
    with pytest.raises(InputError, match=message):
        generate(tmp_path / "quiz.toml", tmp_path / "week", count=1)


def test_an_own_kind_is_graded_from_the_key_alone(tmp_path):
    write_own_kind(tmp_path)
    run(commands("own-kinds.md")[0], tmp_path)
    generate(tmp_path / "quiz.toml", tmp_path / "week", count=1)
    for name in OWN_FILES.values():
        (tmp_path / name).unlink()
    week = Week(tmp_path)
    week.hand_in("s001.ipynb", week.notebook("s001", q1=week.parts("s001")["q1"]["mistakes"][0][1]))
    assert week.grade(feedback=True).students["s001"].parts["q1"].mistake == "upside-down"
    page = (week.folder / "results/feedback/s001.html").read_text("utf-8")
    assert "goes below the line" in page and "Slope." in page


def test_the_table_of_spellings():
    rows = re.findall(r"(?m)^\| (\w+) \| `(.*?)` \| (`.*) \|$", PAGES["marking.md"])
    assert len(rows) == 8
    for kind, key, cells in rows:
        for verdict, cell in zip(("right", "wrong", "unreadable"), cells.split(" | "), strict=True):
            assert {
                typed: mark_answer(kind, key, typed).verdict for typed in re.findall("`(.*?)`", cell)
            } == dict.fromkeys(re.findall("`(.*?)`", cell), verdict)


def test_every_name_is_in_the_manual():
    names = [name for kind in map(kind_named, KINDS) for name in (*kind.asks, *kind.mistake_names)]
    assert [name for name in names if f"`{name}`" not in PAGES["kinds.md"]] == []
    settings = {*QuizEntry.__struct_fields__, *QuestionEntry.__struct_fields__} - {"question"}
    assert [name for name in settings if f"`{name}`" not in PAGES["quiz-file.md"]] == []


def test_links_lead_somewhere():
    for page, text in PAGES.items():
        for target, anchor in re.findall(r"\]\(([\w./-]+)(?:#([\w-]+))?\)", text):
            path = (ROOT if page == "README.md" else ROOT / "docs") / target
            headings = re.findall(r"(?m)^#+ (.*)", PAGES.get(path.name, ""))
            assert path.exists(), f"{page}: {target}"
            assert anchor in ["", *(re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings)]
