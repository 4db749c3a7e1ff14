"""Written answers: found wherever a student puts them, and kept waiting for a person."""

import json
import shutil
import xml.etree.ElementTree as ET
from zipfile import ZipFile

import nbformat
import pytest
from nbclient import NotebookClient
from PIL import Image

from grader import InputError, check, export, generate, preview
from grader.demo.answering import filled_in
from grader.reading.attempts import read_attempt
from grader.store.answers import Answer
from grader.store.key import read_key
from grader.store.origins import Origin
from tests.support import Week, quiz

WHY = (
    'kind = "written"; text = "Why must it stop?\\n\\n- Yes\\n\\n![A run](run.png)"; solution = "It cannot cycle."; '
    'rubric = [{ marks = 1.5, text = "The objective falls" }, "Labellings are finite"]'
)
FIXED = 'kind = "formula"; text = "Add 1 and 2."; answer = "3"'
INTRO = 'intro = "Work alone on $x^2$. Answer as in\\nq1 = 7\\n\\n![A run](run.png)"'
QUIZ = quiz(FIXED, WHY, 'kind = "written"; text = "And then?"', FIXED, head=INTRO)
ESSAY = "Each step lowers $J$.\n\nq1 = 5 was my first guess, and\nq4 = 9 my last."


@pytest.fixture(scope="module")
def issued(tmp_path_factory):
    root = tmp_path_factory.mktemp("written")
    Image.new("RGB", (4, 4)).save(root / "run.png")
    (root / "quiz.toml").write_text(QUIZ)
    generate(root / "quiz.toml", root / "week", count=3)
    return root


class Edited:
    """A notebook with q1 right and q4 blank, as cells of kind and text."""

    def __init__(self, week):
        self.parts = read_key(week.folder).parts
        cells = json.loads(filled_in(week.blank("s001"), {"q1": "3"}))["cells"]
        self.cells = {cell["id"]: [cell["cell_type"], "".join(cell["source"])] for cell in cells}

    def write(self, text, name="q2"):
        self.cells[f"{name}-answer"][1] = self.cells[f"{name}-answer"][1].rpartition("\n")[0] + "\n" + text
        return self

    def add(self, after, text, kind="markdown"):
        items = list(self.cells.items())
        items.insert(list(self.cells).index(after) + 1, (f"new{len(items)}", [kind, text]))
        self.cells = dict(items)
        return self

    def merge(self, first, *others):
        self.cells[first][1] = "\n\n".join([self.cells[first][1], *(self.cells.pop(each)[1] for each in others)])
        return self

    def set(self, name, kind=None, text=None):
        self.cells[name] = [kind or self.cells[name][0], self.cells[name][1] if text is None else text]
        return self

    def drop(self, *names):
        self.cells = {name: cell for name, cell in self.cells.items() if name not in names}
        return self

    def answers(self, saved):
        cells = self.cells.values()
        text = {
            "ipynb": json.dumps({"cells": [{"cell_type": kind, "source": source} for kind, source in cells]}),
            "colab.py": "\n\n".join(source if kind == "code" else f'"""{source}\n"""' for kind, source in cells),
            "jupyter.py": "\n\n".join(s if kind == "code" else "# " + s.replace("\n", "\n# ") for kind, s in cells),
        }[saved]
        return read_attempt(f"a.{saved}", text.encode(), Origin(), self.parts).answers


CUE = "**Your answer to Q2:**"
WAYS = {
    "in its cell": lambda n: n.write(ESSAY),
    "under the placeholder": lambda n: n.add("q2-answer", ESSAY).merge("q2-answer", f"new{len(n.cells) - 1}"),
    "over the whole cell": lambda n: n.set("q2-answer", text=ESSAY),
    "on the cue's line": lambda n: n.set("q2-answer", text=f"{CUE} {ESSAY}"),
    "in a new cell below": lambda n: n.add("q2-answer", ESSAY),
    "in a new cell, its own deleted": lambda n: n.add("q2-answer", ESSAY).drop("q2-answer"),
    "in the prompt": lambda n: n.set("q2-prompt", text=n.cells["q2-prompt"][1].replace("- Yes", f"{ESSAY}\n- Yes")),
    "split": lambda n: n.write(ESSAY.partition("\n\n")[0]).add("q2-answer", ESSAY.partition("\n\n")[2]),
    "copied": lambda n: n.write(ESSAY).add("q2-answer", f"{CUE}\n\n{ESSAY}"),
    "merged with both prompts": lambda n: n.write(ESSAY).merge("q2-prompt", "q2-answer", "q3-prompt", "q3-answer"),
    "turned to code": lambda n: n.write(ESSAY).set("q2-answer", "code"),
    "its prompt deleted": lambda n: n.write(ESSAY).drop("q2-prompt"),
    "the next prompt deleted": lambda n: n.write(ESSAY).drop("q3-prompt"),
    "moved to the end": lambda n: n.drop("q2-answer").add("check-all", f"{CUE}\n\n{ESSAY}"),
}


@pytest.mark.parametrize("saved", ["ipynb", "colab.py", "jupyter.py"])
@pytest.mark.parametrize("way", WAYS)
def test_it_is_found_and_is_no_other_parts_answer(issued, way, saved):
    answers = WAYS[way](Edited(Week(issued))).answers(saved)
    if saved == "jupyter.py":  # where all is comments, any blank answer goes to a person
        answers["q4"] = Answer(answers["q4"].typed or "...")
    assert {name: answer.typed for name, answer in answers.items()} == {
        "q1": "3",
        "q2": ESSAY,
        "q3": "...",
        "q4": "...",
    }
    assert not any(answer.rivals or answer.doubt for answer in answers.values())


@pytest.mark.parametrize(
    ("edit", "typed", "doubted"),
    [
        (lambda n: n, "...", False),
        (lambda n: n.write("- Yes"), "- Yes", False),
        (lambda n: n.write("![](attachment:a.png)"), "[a picture: see the notebook]", False),
        (lambda n: n.add("q2-answer", "# it falls", "code"), "# it falls", False),
        (lambda n: n.add("q2-answer", "q4 = 3", "code"), "...", False),
        (lambda n: n.drop("q2-answer"), "...", True),
        (lambda n: n.add("check-all", "It falls."), "", True),
        (lambda n: n.add("q4-answer", "Question 2: it falls."), "", True),
        (lambda n: n.add("q2-answer", "**Your answer to Q3:** it falls."), "", True),
    ],
)
def test_it_is_blank_only_if_nothing_was_added(issued, edit, typed, doubted):
    answer = edit(Edited(Week(issued))).answers("ipynb")["q2"]
    assert (answer.typed, bool(answer.doubt)) == (typed, doubted)


def test_it_waits_for_a_person_and_is_not_uploaded_until_marked(week):
    long = ESSAY + " And so on." * 300
    week.hand_in("s001.ipynb", week.notebook("s001", q2=long))
    week.hand_in("s002.ipynb", week.notebook("s002"))
    table = week.table(s003={"q1": "3", "q2": "=1/3 of it, 2027-03-01", "q3": "", "q4": "3"})
    (book := week.root / "book.csv").write_text(
        "Student,ID,SIS User ID,SIS Login ID,Section,Week 3 (1)\nPoints Possible,,,,,11\n"
        + "".join(f"S,{at},s00{at},s00{at},A,\n" for at in (1, 2, 3))
    )
    assert week.grade(week.inbox, table, gradebook=book).upload.filled == 1
    empty_cell, first, second = week.review  # written answers come last
    assert (empty_cell["student"], empty_cell["part"]) == ("s003", "q3")  # the words may be on the paper
    assert (first["answer"], second["answer"]) == (long, "'=1/3 of it, 2027-03-01")
    assert "out of 2.5.\n- 1.5 marks: The objective falls\n- 1 mark: Labellings are finite" in first["reason"]
    report = (week.folder / "results/report.html").read_text("utf-8")
    assert report.count("Labellings are finite") == 1 and json.dumps(long) in report
    assert check(week.inbox / "s001.ipynb").found == 3
    week.override("s001,q2,2,Nearly.", "s003,q2,,", "s003,q3,0,", "s003,checked,,")
    assert week.marks(feedback=True) == {"s001": ("graded", "4"), "s002": ("graded", "2"), "s003": ("review", "2")}
    page = (week.folder / "results/feedback/s001.html").read_text("utf-8")
    assert all(text in page for text in (long, "Nearly.", "It cannot cycle.", "Labellings are finite"))
    # Other words come under a decision made for the first, and a rewording leaves a blank answer blank.
    (week.root / "quiz.toml").write_text(QUIZ.replace("Why must it stop?", "Why does it end?"))
    generate(week.root / "quiz.toml", week.folder, force=True, regrade=["q2"])
    week.hand_in("s001.ipynb", week.notebook("s001", q2="Because."))
    assert week.marks() == {"s001": ("review", "2"), "s002": ("graded", "2"), "s003": ("review", "2")}


def test_the_intro_and_the_essay_in_every_medium(week):
    notebook = week.blank("s001").decode()
    assert "Work alone" in notebook and "Labellings" not in notebook and "cycle" not in notebook
    assert "Work alone" in preview(week.root / "quiz.toml").read_text("utf-8")
    for platform in ("moodle", "canvas", "print"):
        export(week.folder, platform, week.root / platform)
    assert [q.get("type") for q in ET.parse(week.root / "moodle").getroot()][1::2] == [
        "cloze",
        "essay",
        "essay",
        "cloze",
    ]
    with ZipFile(week.root / "canvas") as archive:
        texts = [ET.tostring(ET.fromstring(archive.read(name))) for name in archive.namelist() if name.endswith("xml")]
    assert b"".join(texts).count(b"essay_question") == 2 and b"Work alone" in b"".join(texts)
    sheets = (week.root / "print/quiz.html").read_text("utf-8")
    assert "Work alone" in sheets and "Labellings" not in sheets
    with pytest.raises(InputError, match="q2, q3 must be marked by a person"):
        export(week.folder, "gradescope", week.root / "gradescope")


def test_in_practice_its_solution_is_no_part_of_the_answer(issued, issue, tmp_path):
    shutil.copy(issued / "run.png", tmp_path)
    week = issue(quiz(WHY + "; marks = 5", FIXED, head='mode = "practice"'), 1)
    assert "The objective falls (3 marks)" in week.blank("s001").decode()
    assert check(week.hand_in("a.ipynb", week.notebook("s001"))).parts["q1"].state == "blank"
    assert "has 2 words" in check(week.hand_in("a.ipynb", week.notebook("s001", q1="It falls.")))._repr_markdown_()


def test_a_running_notebook_sees_the_text_once_it_is_saved(week):
    def last_check():
        notebook = nbformat.reads(week.notebook("s001", q2=ESSAY).decode(), 4)
        NotebookClient(notebook, timeout=120, resources={"metadata": {"path": str(week.inbox)}}).execute()
        return notebook.cells[-1].outputs[0].data["text/markdown"]

    week.inbox.mkdir()
    assert "cannot see text cells" in last_check()
    week.hand_in("s001.ipynb", week.notebook("s001", q2=ESSAY))
    assert "**Q2** has 17 words" in last_check()
