"""The manual's commands and examples, run as written."""

import re
import shlex

import pytest

from grader import mark_answer
from grader.cli import app
from grader.demo.week import run_demo
from grader.issuing.quiz_file import QuizEntry
from grader.issuing.stated import QuestionEntry
from tests.grader.grading.test_lms import MOODLE
from tests.support import ROOT, kmquiz_here, zipped

PATHS = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]
PAGES = {path.name: path.read_text("utf-8") for path in PATHS}


def blocks(page, *languages):
    return [(kind, text) for kind, text in re.findall(r"(?s)```(\w+)\n(.*?)```", PAGES[page]) if kind in languages]


def run(line, folder):
    done = kmquiz_here(*shlex.split(line)[1:], cwd=folder)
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


@pytest.mark.parametrize("page", ["instructor.md", "issuing.md"])
def test_from_an_empty_folder(page, tmp_path):
    assert [run(line, tmp_path) for line in commands(page)]


@pytest.mark.parametrize("page", ["notebooks.md", "exports.md", "python.md"])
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
        (tmp_path / "quiz.toml").write_text(blocks("dates.md", "toml")[0][1].replace("week3", week))
        run(f"kmquiz generate quiz.toml --count 3 --out {week}", tmp_path)
    (tmp_path / "week3/overrides.csv").write_text(blocks("dates.md", "csv")[0][1])
    said = "".join(run(line, tmp_path) for line in commands("dates.md") + commands("totals.md"))
    assert "week3: excused, so left out for s003" in said


def test_the_course_file(tmp_path):
    run("kmquiz init --course", tmp_path)
    (tmp_path / "course.toml").write_text(blocks("course-file.md", "toml")[0][1])
    (tmp_path / "viva.csv").write_text("id,marks\n")
    assert "3 quizzes" in run("kmquiz generate course.toml --out ml", tmp_path)


def test_the_tas_week(tmp_path, monkeypatch):
    monkeypatch.setattr("grader.demo.week.run_course", lambda *_: None)  # the page is about the demo's first week
    run_demo(tmp_path, print)
    (tmp_path / "late").mkdir()
    (tmp_path / "late/s005.ipynb").write_bytes((tmp_path / "week3/notebooks/s005.ipynb").read_bytes())
    (tmp_path / "week3/overrides.csv").write_text(blocks("grading.md", "csv")[0][1])
    assert "Filled in 22 grades" in "".join(run(line, tmp_path) for line in commands("grading.md"))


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


def without_code(text):
    return re.sub(r"(?s)```.*?```|`[^\n]*?`", "", text)


def anchors_of(path):
    """Return the anchors that GitHub gives to a page's headings."""
    headings = re.findall(r"(?m)^#+ (.*)", re.sub(r"(?s)```.*?```", "", path.read_text("utf-8")))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def links_in(page):
    """Yield the file and the anchor of each link or picture that stays inside the project."""
    for address in re.findall(r"\]\((?!https?:)([^)]*)\)", without_code(page.read_text("utf-8"))):
        target, _, anchor = address.partition("#")
        yield (page.parent / target).resolve() if target else page, anchor


def test_every_link_and_anchor_leads_somewhere():
    broken = [
        f"{page.name}: {target.name}#{anchor}"
        for page in PATHS
        for target, anchor in links_in(page)
        if not target.is_file() or (anchor and anchor not in anchors_of(target))
    ]
    assert broken == []


def test_every_page_and_picture_is_linked_to():
    linked = {target for page in PATHS for target, _ in links_in(page) if target != page}
    assert {path for path in (ROOT / "docs").rglob("*.*") if path.resolve() not in linked} == set()


def test_the_pages_that_messages_name_exist():
    sources = [path for package in ("grader", "problems", "templates") for path in (ROOT / package).rglob("*.py")]
    named = {name for path in sources for name in re.findall(r"docs/[\w/-]+\.md", path.read_text("utf-8"))}
    assert named and [name for name in named if not (ROOT / name).is_file()] == []


def test_every_command_and_option_is_in_the_manual():
    manual = "\n".join(PAGES.values())
    names = [f"kmquiz {name}" for name in app.commands]
    names += [option.opts[0] for command in app.commands.values() for option in command.params]
    shown = [name for name in names if name.startswith(("kmquiz", "--"))]
    assert [name for name in shown if not re.search(rf"{name}(?![\w-])", manual)] == []


def test_the_buttons_that_the_guides_name_are_in_the_app():
    sources = [*(ROOT / "templates/web").rglob("*.*"), *(ROOT / "grader").rglob("*.py")]
    words = "".join(path.read_text("utf-8") for path in sources)
    guides = "".join(path.read_text("utf-8") for path in (ROOT / "docs/guides").iterdir())
    in_moodle, of_the_sample = {"Add LTI Advantage", "Select content"}, {"Week 3: K-means"}
    named = set(re.findall(r"\*\*(.*?)\*\*", guides)) - in_moodle - of_the_sample
    assert named and [name for name in named if name not in words] == []
