"""Questions that are kept in another file, and listed under their own week."""

import json
import re

import pytest
from PIL import Image

from grader import InputError
from grader.issuing.bank import resolved
from grader.issuing.quiz_file import read_quiz
from grader.terms import page, term_of
from tests.support import ROOT, quiz

EXAMPLES = re.findall(r"(?s)```toml\n(.*?)```", (ROOT / "docs/reference/own-questions.md").read_text("utf-8"))
[BANK], [USE] = ([text for text in EXAMPLES if mark in text] for mark in ("# bank.toml", "use ="))


def test_the_manuals_bank_question_is_marked_and_reported_under_its_week(issue, tmp_path):
    (tmp_path / "bank.toml").write_text(BANK, "utf-8")
    week = issue(quiz('kind = "bisector"') + "\n" + USE, count=2)
    week.hand_in_all()
    assert {result.total for result in week.grade().students.values()} == {"3"}
    assert "Regularisation" in page(term_of([week.folder]))


def test_an_edit_to_the_bank_changes_the_quiz(tmp_path):
    (tmp_path / "quiz.toml").write_text(quiz('use = "bank.toml#ridge-by-hand"'))
    fingerprints = set()
    for bank in (BANK, "\ufeff# saved on Windows\r\n" + BANK.replace("\n", "\r\n"), BANK.replace("+ lam", "+ 2*lam")):
        (tmp_path / "bank.toml").write_bytes(bank.encode())
        fingerprints.add(read_quiz(tmp_path / "quiz.toml").fingerprint)
    assert len(fingerprints) == 2


def test_a_banks_images_and_banks_are_found_from_its_own_folder(tmp_path):
    (inner := tmp_path / "shared/my bank").mkdir(parents=True)
    Image.new("RGB", (4, 4)).save(inner / "run.png")
    (inner / "all.toml").write_text('[[question]]\nid = "a"\nkind = "written"\ntext = "![A run](run.png)"\nmarks = 3')
    (tmp_path / "shared/term.toml").write_text('[[question]]\nuse = "my bank/all.toml#a"')
    (tmp_path / "quiz.toml").write_text(quiz('use = "shared/term.toml#q1"; id = "why"'))
    wording = read_quiz(tmp_path / "quiz.toml").entries[0].worded(0)
    assert wording.question.worth == 3 and wording.prompt("why")[0].startswith("![A run](data:image/png")


def test_marks_and_places_beside_use_replace_the_banks_however_it_states_them(tmp_path):
    parts = '[{ text = "a", answer = "1/3", marks = 2 }, { text = "b", answer = "1/7" }]'
    (tmp_path / "bank.toml").write_text(quiz(f'kind = "formula"; text = "?"; tolerance = 0.1; part = {parts}'))
    (tmp_path / "quiz.toml").write_text(quiz('use = "bank.toml#q1"; marks = [1, 5]; decimals = 3'))
    issued = read_quiz(tmp_path / "quiz.toml").entries[0].worded(0).question.parts.values()
    assert [(part.worth, part.decimals, part.tolerance) for part in issued] == [(1, 3, ""), (5, 3, "")]


@pytest.mark.parametrize(
    ("use", "message"),
    [
        ("bank.toml", "a file and the id"),
        ("bank.toml#ridge", 'unknown id "ridge"'),
        ("none.toml#a", "not a .toml file"),
        ("broken.toml#a", "not valid TOML"),
        ("quiz.toml#q1", "in a circle"),
    ],
)
def test_a_refusal_names_its_cause(tmp_path, use, message):
    (tmp_path / "bank.toml").write_text(BANK, "utf-8")
    (tmp_path / "broken.toml").write_text("[[question")
    (tmp_path / "quiz.toml").write_text(quiz(f'use = "{use}"'))
    with pytest.raises(InputError, match=f"question q1: use .*{message}"):
        read_quiz(tmp_path / "quiz.toml")


def test_a_bank_can_be_confined_to_a_folder(tmp_path):
    (course := tmp_path / "course").mkdir()
    (tmp_path / "bank.toml").write_text(BANK, "utf-8")
    stated = {"use": "../bank.toml#ridge-by-hand"}
    assert resolved(stated, course)["week"] == 6
    with pytest.raises(InputError, match="outside"):
        resolved(stated, course, within=course)


def test_a_question_with_its_own_id_is_headed_by_its_number_and_still_read(issue):
    week = issue(quiz('kind = "written"; id = "why"; text = "Why?"', 'kind = "written"; id = "how"; text = "How?"'), 1)
    notebook = json.loads(week.blank("s001"))
    assert "## Question 2 · `how` (1 mark)" in json.dumps(notebook, ensure_ascii=False)
    for cell in notebook["cells"]:
        if cell["id"].endswith("-answer"):
            cell["source"] = [f"About {cell['id']}."]  # its own heading is typed over
    week.hand_in("s001.ipynb", notebook)
    week.grade()
    assert {row["part"]: row["answer"] for row in week.review} == {
        "why": "About why-answer.",
        "how": "About how-answer.",
    }
