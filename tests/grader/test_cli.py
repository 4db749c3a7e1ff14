import json
import subprocess
import sys

import pytest

from tests.support import ROOT, kmquiz, kmquiz_here, quiz, rows_of


def test_demo(tmp_path):
    for _ in range(2):
        done = kmquiz_here("demo", cwd=tmp_path)
        assert done.returncode == 0 and "22 graded, 1 to review, 1 missing" in done.stdout
    results = tmp_path / "kmquiz-demo/week3/results"
    assert len(rows_of(results / "upload.csv")) == 23
    assert "fit another variant (1)" in (results / "report.html").read_text("utf-8")
    assert "holds other files" in kmquiz_here("demo", tmp_path).stderr


@pytest.mark.parametrize(
    "command",
    ["grade nowhere x", "generate none.toml --count 2 --out x", "check none.ipynb", "solve loyd", "practice asign",
     "solve lloyd --points 1,,2", "solve lloyd --given none.json", "export nowhere --to pdf --out x"],
)  # fmt: skip
def test_bad_input_is_one_line_and_status_2(tmp_path, command):
    done = kmquiz_here(*command.split(), cwd=tmp_path)
    assert (done.returncode, done.stderr.count("\n"), list(tmp_path.iterdir())) == (2, 1, [])


def test_solve_from_a_file_keeps_decimals_exact(tmp_path):
    (tmp_path / "given.json").write_text('{"points": [[0.2]], "centroids": [[0.1], [0.3]]}', "utf-8-sig")
    done = kmquiz(
        "solve", "assign", "--given", "given.json", "--labels", "2", "--json", "--html", "a.html", cwd=tmp_path
    )
    assert json.loads(done.stdout) == {"labels": [2], "moved": [], "tied": [1]}
    assert "<svg" in (tmp_path / "a.html").read_text("utf-8")


@pytest.mark.parametrize("module", ["grader.cli", "grader.operations.grading", "grader.student.live"])
def test_what_must_start_quickly_loads_neither_sympy_nor_numpy(module):
    code = f"import sys, {module}; print(sorted({{'sympy', 'numpy'}} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT).strip() == b"[]"


def test_generate_says_which_answers_are_the_same_for_all(tmp_path):
    (tmp_path / "quiz.toml").write_text(quiz('kind = "optimum"; ask = ["best", "count"]; n = 5; k = 2'))
    done = kmquiz_here("generate", "quiz.toml", "--count", 12, "--out", "a", cwd=tmp_path)
    assert "same answer to q1b," in done.stdout
