"""A term of three quizzes."""

import shutil
from fractions import Fraction
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader import InputError, generate, makeup, term
from grader.operations.live import LiveQuiz
from grader.summaries.term import term_summary
from grader.terms import page, term_of
from grader.terms.totals import best_of
from tests.support import Week, contents, quiz, rows_of

# Each student earns what a row of overrides.csv gives, out of 10. Week 3 goes by e-mail, and has Dog in place of Cat.
ROSTERS = ["id,name,email\n" + "".join(f"s{n},Sample {n},{n}@example.edu\n" for n in ("ant", "bee", "cat"))] * 2
ROSTERS += ["email,name\n" + "".join(f"{n}@example.edu,Sample {n}\n" for n in ("dog", "bee", "ant"))]
MARKS = [
    ["sant,q1,9", "sbee,q1,8", "scat,q1,10"],
    ["sant,q1,5", "scat,excused"],
    ["ant@example.edu,q1,2", "dog@example.edu,q1,7"],
]
BOOK = "Student,ID,SIS User ID,SIS Login ID,Section,Quizzes (7)\nPoints Possible,,,,,20\n" + "".join(
    f"{n},{at},s{n},{n}@example.edu,A,\n" for at, n in enumerate(("ant", "bee", "cat", "dog"), 1)
)


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    root = tmp_path_factory.mktemp("term")
    for at, (roster, marks) in enumerate(zip(ROSTERS, MARKS), 1):
        (week := Week(root / str(at))).root.mkdir()
        (week.root / "quiz.toml").write_text(quiz('kind = "kpp-sequence"; marks = 10').replace("week3", f"w{at}"))
        (week.root / "roster.csv").write_text(roster)
        generate(week.root / "quiz.toml", week.folder, week.root / "roster.csv")
        week.override(*marks)
        week.grade()
    return root


@pytest.fixture
def weeks(graded, tmp_path):
    shutil.copytree(graded, tmp_path, dirs_exist_ok=True)
    return [Week(tmp_path / name) for name in "123"]


def run(weeks, **options):
    return term([week.folder for week in weeks], out=weeks[0].root.parent / "term.csv", **options)


def totals(weeks, **options):
    return [row["total"] for row in rows_of(run(weeks, **options).table)]


def test_missing_is_0_and_what_is_excused_or_not_issued_is_left_out(weeks):
    before = [contents(week.folder) for week in weeks]
    done = run(weeks)
    assert done.table.read_text().splitlines() == [
        "student,name,w1,w2,w3,total",
        "sant,Sample ant,90,50,20,53.33",
        "sbee,Sample bee,80,0,0,26.67",
        "scat,Sample cat,100,,,100",
        "dog@example.edu,Sample dog,,,70,70",
    ]
    assert "w3: not issued, so left out for scat." in term_summary(done)
    assert [contents(week.folder) for week in weeks] == before
    shown = done.page.read_text("utf-8")
    assert all(
        text in shown
        for text in ("Missed the last two quizzes", "Fell from 90% to 35%", "K-means", "Falling behind (2)")
    )


def test_best_and_weights(weeks):
    assert totals(weeks, best=2) == ["70", "40", "100", "70"]
    assert totals(weeks, weights={"w3": 2, str(weeks[1].folder): "0"}) == ["43.33", "26.67", "100", "70"]
    # A light 20 pulls 90 down less than a heavy 50 does.
    assert totals(weeks, best=2, weights={"w2": 9, "w3": "1/4"})[0] == "76"


@given(st.lists(st.tuples(st.integers(0, 10), st.integers(1, 9)), min_size=1, max_size=7), st.integers(1, 7))
def test_the_best_are_those_that_trying_every_choice_finds(quizzes, best):
    shares, weights = ({at: Fraction(each[side], 10) for at, each in enumerate(quizzes)} for side in (0, 1))
    means = {
        frozenset(kept): sum(shares[at] * weights[at] for at in kept) / sum(weights[at] for at in kept)
        for kept in combinations(shares, min(best, len(shares)))
    }
    kept, mean = best_of(shares, weights, best)
    assert mean == means[frozenset(kept)] == max(means.values())


@pytest.mark.parametrize(
    ("unsettle", "expected"),
    [
        (lambda w: w.grade(w.hand_in("sbee.ipynb", w.notebook("sbee", q1="no idea"))), ["70", "", "100", "70"]),
        (
            lambda w: (LiveQuiz(w.folder).hand_in("sbee", {"q1": "?!"}), w.grade(withhold=False)),
            ["70", "", "100", "70"],
        ),
        (lambda w: (LiveQuiz(w.folder).hand_in("sant", {"q1": "1"}), w.grade()), ["", "", "100", "70"]),
        (lambda w: (w.override("scat,excused", "*,q1,10"), w.grade(due="2020-01-01")), ["", "", "100", "70"]),
        (lambda w: w.override(*MARKS[1], "sbee,extension,2099-01-01"), ["70", "", "100", "70"]),
        (lambda w: makeup(w.root / "quiz.toml", w.folder, "sbee"), ["70", "", "100", "70"]),
        (lambda w: w.grade(w.hand_in("whose.ipynb", b"{")), ["70", "", "100", "70"]),
        (lambda w: w.grade(due="2099-01-01"), ["", "", "100", "70"]),
        (lambda w: (w.override(), w.grade()), ["", "", "", "70"]),
    ],
)
def test_an_unsettled_total_is_neither_written_nor_uploaded(weeks, unsettle, expected):
    (book := weeks[0].root / "book.csv").write_text(BOOK)
    uploaded = run(weeks, best=2, gradebook=book).upload_path
    assert [row["Quizzes (7)"] for row in rows_of(uploaded)] == ["20", "14", "8", "20", "14"]
    unsettle(weeks[1])
    assert totals(weeks, best=2) == expected and not uploaded.exists()
    upload = run(weeks, best=2, gradebook=book).upload
    assert upload.filled == 4 - expected.count("") and any(each.startswith("sbee (w2: ") for each in upload.left_out)


def test_a_name_stays_text(weeks):
    name = "=1+1</script><b>"
    (roster := weeks[0].root / "roster.csv").write_text(f"{ROSTERS[0]}seel,{name},eel@example.edu\n")
    generate(weeks[0].root / "quiz.toml", weeks[0].folder, roster)
    assert rows_of(run(weeks).table)[3]["name"] == f"'{name}" and name not in page(term_of([weeks[0].folder]))


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"best": 4}, "from 1 to 3"),
        ({"weights": {"w4": 1}}, "unknown quiz"),
        ({"weights": {"w1": "lots"}}, "must be a number"),
        ({"out": "term.xlsx"}, "must end in .csv"),
        ({"out": "book.csv", "gradebook": "book.csv"}, "a file of your own"),
    ],
)
def test_bad_options(graded, options, said):
    with pytest.raises(InputError, match=said):
        term(graded.glob("*/week"), **options)


def test_an_id_that_has_passed_to_someone_else(weeks):
    (roster := weeks[0].root / "roster.csv").write_text("id,name,email\nsant,Sample eel,eel@example.edu\n")
    generate(weeks[0].root / "quiz.toml", weeks[0].root / "other", roster)
    with pytest.raises(InputError, match="sant is Sample eel"):
        term_of([weeks[1].folder, weeks[0].root / "other"])


def test_best_0_is_refused(weeks):
    with pytest.raises(InputError, match="from 1 to 3"):
        term_of([week.folder for week in weeks], best=0)


@pytest.mark.parametrize("name", ["roster.csv", "week/results/grades.csv"])
def test_the_table_replaces_no_other_file(weeks, name):
    with pytest.raises(InputError, match="a file of your own"):
        term(weeks[0].folder, out=weeks[0].root / name)
