"""The manual's commands and examples, run as written."""

import re
import shlex

import pytest

from grader import mark_answer
from grader.demo.week import run_demo
from grader.issuing.quiz_file import QuizEntry
from grader.issuing.stated import QuestionEntry
from tests.grader.grading.test_lms import MOODLE
from tests.support import ROOT, kmquiz, zipped

PATHS = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]
PAGES = {path.name: path.read_text("utf-8") for path in PATHS}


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


@pytest.mark.parametrize("page", ["README.md", "instructors.md", "course.md"])
def test_from_an_empty_folder(page, tmp_path):
    zipped(tmp_path / "submissions.zip", {"s001.ipynb": b""})
    assert [run(line, tmp_path) for line in commands(page)]


@pytest.mark.parametrize("page", ["students.md", "exports.md", "python.md"])
def test_in_a_course(page, course, monkeypatch):
    monkeypatch.chdir(course)
    ran = [run(line, course) for line in commands(page)] + [exec(text, {}) for _, text in blocks(page, "python")]
    assert ran


def test_the_paper_exam(course):
    *exports, grading = commands("paper.md")
    assert [run(line, course) for line in exports[1:]]
    (course / "paper/s002-quiz.pdf").rename(course / "scans.pdf")
    assert "Read 2 new scanned pages" in run(grading, course)


def test_the_term(tmp_path):
    for week in ("week1", "week2", "week3"):
        (tmp_path / "quiz.toml").write_text(blocks("term.md", "toml")[0][1].replace("week3", week))
        run(f"kmquiz generate quiz.toml --count 3 --out {week}", tmp_path)
    (tmp_path / "week3/overrides.csv").write_text(blocks("term.md", "csv")[0][1])
    assert "week3: excused, so left out for s003" in "".join(run(line, tmp_path) for line in commands("term.md"))


def test_the_course_file(tmp_path):
    run("kmquiz init --course", tmp_path)
    (tmp_path / "course.toml").write_text(blocks("course.md", "toml")[0][1])
    (tmp_path / "viva.csv").write_text("id,marks\n")
    assert "3 quizzes" in run("kmquiz generate course.toml --out ml", tmp_path)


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


def test_the_table_of_spellings():
    rows = re.findall(r"(?m)^\| (\w+) \| `(.*?)` \| (`.*) \|$", PAGES["marking.md"])
    assert len(rows) == 14
    for kind, key, cells in rows:
        for verdict, cell in zip(("right", "wrong", "unreadable"), cells.split(" | "), strict=True):
            assert {
                typed: mark_answer(kind, key, typed).verdict for typed in re.findall("`(.*?)`", cell)
            } == dict.fromkeys(re.findall("`(.*?)`", cell), verdict)


def test_every_setting_is_in_the_manual():
    settings = {*QuizEntry.__struct_fields__, *QuestionEntry.__struct_fields__} - {"question"}
    assert [name for name in settings if f"`{name}`" not in PAGES["quiz-file.md"]] == []


def test_links_lead_somewhere():
    for page in PATHS:
        for target, anchor in re.findall(r"\]\(([\w./-]+)(?:#([\w-]+))?\)", re.sub("`.*?`", "", PAGES[page.name])):
            path = page.parent / target
            headings = re.findall(r"(?m)^#+ (.*)", PAGES.get(path.name, ""))
            assert path.exists(), f"{page}: {target}"
            assert anchor in ["", *(re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings)]
