import pytest

from grader import InputError, generate
from grader.issuing.quiz_file import read_quiz
from grader.issuing.starter import STARTERS, init
from tests.support import HEAD, QUIZ, quiz


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (quiz('kind = "asign"'), 'question q1: unknown kind "asign". Did you mean "assign"'),
        (quiz('kind = "assign"; dificulty = "hard"'), 'Did you mean "difficulty"'),
        (quiz('kind = "assign"; difficulty = "harder"'), 'Did you mean "hard"'),
        (quiz('kind = "assign"; ask = "label"'), 'Did you mean "labels"'),
        (quiz('kind = "assign"; mode = "practice"'), "setting of the whole quiz"),
        (quiz('kind = "assign"', head="decimal = 3"), 'Did you mean "decimals"'),
        (quiz('kind = "assign"', 'kind = "assign"; n = 3'), "question q2: n = 3 cannot be met"),
        (quiz('kind = "assign"; k = 2; difficulty = "hard"'), "k = 2 cannot be met"),
        (quiz('kind = "assign"; k = 2; n = 4; ask = "tied"; dimensions = 1'), "q1: no suitable data.*k = 2.*n = 4"),
        (quiz('kind = "assign"; n = 500'), "n: must be at most 30"),
        (quiz('kind = "bisector"; n = 5'), '"n" does not apply'),
        (quiz('kind = "assign"; marks = [1, 2]'), "2 numbers for 1 part"),
        (quiz('kind = "assign"; marks = -1'), "marks must be a number from 0"),
        (quiz('kind = "assign"; credit = { tie-to-smalest = 0.5 }'), 'Did you mean "tie-to-smallest"'),
        (quiz('kind = "assign"; credit = { manhattan = 50 }'), "from 0 to 1"),
        (quiz('kind = "assign"; id = "my answer"'), "cannot name an answer"),
        (quiz('kind = "step"; ask = ["labels", "objective"]', 'kind = "assign"; id = "q1a"'), 'also called "q1a"'),
        (quiz('kind = "bisector"; given = { centroids = [[1, 1], [1, 1]] }'), "question q1: two equal centroids"),
        (quiz('kind = "bisector"; given = { centroids = [1, 2], pair = [1, 3] }'), "pair has 3"),
        (quiz('kind = "kpp-next"; given = { points = [1, 2], chosen = [1] }'), '"target"'),
        (quiz('kind = "assign"; n = 7; given = { points = [1], centroids = [1] }'), "given fixes the data"),
        (quiz("kind = “assign”"), "not valid TOML.*line 6"),
        (quiz(r'kind = "assign"; intro = "Recall $\frac{1}{n}$"'), "single quotes"),
        (quiz(r'kind = "assign"; intro = "$x$ and $\nu$"'), "single quotes"),
        (quiz(r'kind = "assign"; intro = "Recall $\mu$"'), "single quotes"),
        (quiz('kind = "assign"; id = "total"'), "reserved"),
        (quiz('kind = "assign"; id = "do"'), "reserved"),
        (HEAD, "needs 1 to 100"),
        (HEAD + '[question]\nkind = "assign"', "two brackets"),
        ("::Q1:: Which is even? {=two ~one}", "looks like Moodle's GIFT format"),
        ("Which is even? {\n=two\n~one\n}", "looks like Moodle's GIFT format"),
        ("Question\n========\nHalve 4.\n\nextype: num\nexsolution: 2", "looks like an exercise of R/exams"),
        ('name = "a"\n[[question]]\nkind = "assign"', '"seed" is missing'),
    ],
)
def test_a_fault_is_named_before_anything_is_written(tmp_path, text, message):
    (tmp_path / "quiz.toml").write_text(text, "utf-8")
    with pytest.raises(InputError, match=f"quiz.toml.*{message}"):
        generate(tmp_path / "quiz.toml", tmp_path / "out", count=2)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_as_windows_saves_it(tmp_path, encoding):
    text = QUIZ.replace("Week 3", "Semaine 3 : données")
    (tmp_path / "plain.toml").write_text(text, "utf-8")
    (tmp_path / "saved.toml").write_text(f"# a comment\n{text}", encoding, newline="\r\n")
    assert read_quiz(tmp_path / "saved.toml").fingerprint == read_quiz(tmp_path / "plain.toml").fingerprint


@pytest.mark.parametrize("starter", STARTERS)
def test_starters_can_be_issued_and_are_never_overwritten(tmp_path, starter):
    init(tmp_path, starter)
    assert len(generate(tmp_path / "quiz.toml", tmp_path / "out", tmp_path / "roster.csv").added) == 3
    with pytest.raises(InputError, match="there already"):
        init(tmp_path)
