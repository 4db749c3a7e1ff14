"""Changes to a quiz that is out already: an edit, and one command."""

import re

import pytest

from grader import InputError, generate, makeup, undo
from grader.store.asking import Ambiguous
from grader.summaries.issuing import issue_summary
from tests.support import QUIZ, ROOT, contents, quiz

STATEMENTS = (
    'kind = "concept"; given.statements = [{ text = "A centroid is always a data point", true = true }, '
    '{ text = "The objective never rises", true = true }]'
)
OTHER_DATA = ("seed of the tests", "another seed")


@pytest.mark.parametrize("graded_between", [True, False])
def test_an_override_follows_a_reweighting(week, graded_between):
    week.grade(week.hand_in("s001.ipynb", week.notebook("s001", q1="no idea")))
    week.override("s001,q1,2")
    if graded_between:
        week.grade()
    issue = week.edit("marks = 2", "marks = 8")
    assert not graded_between or "s001: 6 → 12" in issue_summary(issue)
    assert week.marks()["s001"] == ("graded", "12")
    assert issue.key.students["s001"].name == "Sample Ånt"


def test_a_dropped_part_needs_no_decision_and_keeps_any_that_it_had(week):
    for student in ("s001", "s002"):
        week.hand_in(f"{student}.ipynb", week.notebook(student, q1="no idea"))
    week.override("s001,q1,0.5")
    week.grade()
    week.edit("marks = 2", "marks = 0")
    assert list(week.marks().values())[:2] == [("graded", "4")] * 2
    week.edit("marks = 0", "marks = 2")
    assert list(week.marks().values())[:2] == [("graded", "9/2"), ("review", "4")]


def test_a_row_may_outlive_its_question(week):
    week.hand_in_all()
    week.override("s001,q4,0.5")
    week.grade()
    week.edit('[[question]]\nkind = "kpp-next"', "")
    assert set(week.marks().values()) == {("graded", "5")}


def test_a_statements_typo_and_truth_are_corrected_for_work_that_is_in(issue):
    week = issue(quiz(STATEMENTS))
    week.grade(week.hand_in("s001.ipynb", week.notebook("s001", q1="{2}")))
    late = week.notebook("s002", q1="{2}")
    assert week.edit('data point"', 'data point."').regraded.changed == {}
    assert week.edit('point.", true = true', 'point.", true = false').regraded.changed == {"s001": ("0", "1")}
    assert list(week.marks(week.hand_in("s002.ipynb", late)).values())[:2] == [("graded", "1")] * 2


def test_work_on_replaced_data_is_marked_against_its_own_key(week):
    week.hand_in("s001.ipynb", week.notebook("s001", q4="7"))
    week.override("s001,checked")
    week.grade(week.inbox, week.table(s002=week.texts("s002")))
    late = week.notebook("s003")
    assert week.edit(*OTHER_DATA).regraded.changed == {}
    week.edit("marks = 2", "marks = 3")
    week.hand_in("s003.ipynb", late)
    assert list(week.marks(feedback=True).values()) == [("graded", "6"), ("graded", "7"), ("graded", "7")]
    assert week.marks(week.hand_in("new/s003.ipynb", week.notebook("s003", q4="7")))["s003"] == ("graded", "6")


def test_a_row_that_fits_only_the_replaced_data_is_no_silent_zero(week):
    old = week.texts("s001")
    week.edit(*OTHER_DATA)
    marks = week.marks(week.table(s001=old, s002=week.texts("s002")))
    assert (marks["s001"][0], marks["s002"]) == ("review", ("graded", "6"))


def test_undo_puts_back_the_key_and_the_notebooks(week):
    week.hand_in_all()
    week.grade(feedback=True)
    before = {name: contents(week.folder / name) for name in ("notebooks", "results")}, week.key
    week.edit(QUIZ, QUIZ.replace(*OTHER_DATA).replace("marks = 2", "marks = 3"))
    meanwhile = week.notebook("s001", q4="7")
    undo(week.folder)
    assert ({name: contents(week.folder / name) for name in before[0]}, week.key) == before
    assert week.marks(week.hand_in("new/s001.ipynb", meanwhile))["s001"] == ("graded", "5")


def test_no_practice_version_stays_among_graded_notebooks(issue):
    week = issue(quiz('kind = "centroid"', head='mode = "practice"\nversions = 3'), count=1)
    week.edit('mode = "practice"\nversions = 3', "versions = 2")
    assert sorted(path.stem for path in (week.folder / "notebooks").iterdir()) == ["version-A", "version-B"]


def test_force_drops_nobody_who_has_handed_in(week):
    week.grade(week.hand_in("s003.ipynb", week.notebook("s003")))
    issue = generate(week.root / "quiz.toml", week.folder, count=1, force=True)
    assert (list(issue.key.students), issue.regraded.students["s003"].total) == (["s001", "s003"], "6")


def test_a_corrected_formula_regrades_work_that_is_in(issue):
    week = issue(quiz('kind = "formula"; text = "Double {{ a }}."; vary = { a = "3..90" }; answer = "3*a"'), count=1)
    doubled = 2 * int(week.key["students"]["s001"]["questions"]["q1"]["given"]["a"])
    week.grade(week.hand_in("s001.ipynb", week.notebook("s001", q1=str(doubled))))
    assert week.edit("3*a", "2*a").regraded.changed == {"s001": ("0", "1")}


def test_an_override_that_a_corrected_key_overtakes_is_looked_at_again(issue):
    week = issue(quiz(STATEMENTS))
    week.hand_in("s001.ipynb", week.notebook("s001", q1="{2}"))
    week.override("s001,q1,0.5")
    assert week.marks()["s001"] == ("graded", "1/2")
    week.edit('point", true = true', 'point", true = false')
    assert week.marks()["s001"] == ("review", "1/2")


def test_a_checked_notebook_of_another_variant_keeps_the_key_of_its_day(week):
    code = week.key["students"]["s001"]["variant"].encode()
    week.hand_in("s001.ipynb", week.notebook("s001").replace(code, b"ABCD-EFGH"))
    week.override("s001,checked")
    week.grade()
    week.edit(*OTHER_DATA)
    assert week.marks()["s001"] == ("graded", "6")


def test_a_corrected_own_kind_regrades_work_that_is_in(issue, tmp_path):
    files = dict(
        re.findall(r"(?s)```(python|jinja)\n(.*?)```", (ROOT / "docs/reference/own-kinds.md").read_text("utf-8"))[::-1]
    )
    (tmp_path / "regression.md.j2").write_text(files["jinja"], "utf-8")
    (tmp_path / "regression.py").write_text(files["python"].replace('10 * work["xy"]', '100 * work["xy"]'), "utf-8")
    week = issue(quiz('kind = "regression"; ask = "prediction"'), count=1)
    week.grade(week.hand_in("s001.ipynb", week.notebook("s001", q1=f"({week.texts('s001')['q1']})/10")))
    (tmp_path / "regression.py").write_text(files["python"], "utf-8")
    assert generate(tmp_path / "quiz.toml", week.folder, force=True).regraded.changed == {"s001": ("0", "1")}


SUM = 'kind = "formula"; text = "Add {{ a }} and {{ b }}."; vary = { a = "11..99", b = "11..99" }; answer = "a + b"'
COLOUR = 'kind = "choice"; text = "Which is grass?"; options = ["red", "green", "blue"]; right = "green"'


def handed_in(issue, *questions, **options):
    week = issue(quiz(*questions, **options))
    week.hand_in_all()
    week.grade()
    return week


def standing(week):
    return set(week.marks().values())


@pytest.mark.parametrize("shuffle", ["true", "false"])
def test_options_may_be_reordered_reworded_and_added_to_before_the_key_is_corrected(issue, shuffle):
    week = handed_in(issue, f"{COLOUR}; shuffle = {shuffle}")
    for edit in (
        ('"red", "green", "blue"', '"green", "blue", "red"'),
        ('"blue"', '"Blue."'),
        ('"red"]', '"red", "tan"]'),
    ):
        assert week.edit(*edit).regraded.changed == {}
    week.edit('right = "green"', 'right = "Blue."')
    assert standing(week) == {("graded", "0")}
    week.edit('right = "Blue."', 'right = "green"')
    assert standing(week) == {("graded", "1")}


@pytest.mark.parametrize("new_data", ["seed", "make-up", "at once"])
def test_a_corrected_formula_reaches_work_on_replaced_data(issue, new_data):
    week = issue(quiz(SUM.replace("a + b", "a - b")), count=1)
    given = week.key["students"]["s001"]["questions"]["q1"]["given"]
    week.hand_in("s001.ipynb", week.notebook("s001", q1=f"{given['a']} + {given['b']}"))
    assert standing(week) == {("graded", "0")}
    if new_data == "make-up":
        makeup(week.root / "quiz.toml", week.folder, "s001")
    elif new_data == "seed":
        week.edit(*OTHER_DATA)
    else:
        (week.root / "quiz.toml").write_text(quiz(SUM.replace("a + b", "a - b").replace("11..99", "1..9")))
    week.edit("a - b", "a + b", regrade=["q1"] if new_data == "at once" else [])
    assert week.marks(feedback=True) == {"s001": ("graded", "1")}


def test_a_corrected_answer_is_looked_for_among_the_options_that_were_issued(issue):
    week = handed_in(issue, f'{SUM}; form = "choice"; mistakes = {{ product = "a*b" }}')
    week.edit('"a + b"\nform = "choice"\nmistakes = { product = "a*b" }', '"a*b"\nform = "choice"')
    assert standing(week) == {("graded", "0")}
    week.edit('"a*b"', '"1000*a"')
    assert standing(week) == {("review", "0")}


def test_work_is_held_to_the_decimals_that_it_was_asked_for(issue):
    week = issue(quiz('kind = "formula"; text = "Find a third."; answer = "1/3"'), count=2)
    early = week.notebook("s001", q1="0.33")
    week.edit("[[question]]", "decimals = 4\n[[question]]")
    week.hand_in("s001.ipynb", early), week.hand_in("s002.ipynb", week.notebook("s002", q1="0.33"))
    assert list(week.marks().values()) == [("graded", "1"), ("graded", "0")]


def test_versions_that_differ_only_in_their_shuffles_are_told_apart(issue):
    week = issue(quiz(COLOUR, head="versions = 6"), count=8)
    assert (
        len({(week.texts(s)["q1"], each["variant"]) for s, each in week.key["students"].items()})
        == len({each["variant"] for each in week.key["students"].values()})
        > 1
    )


def test_a_right_option_that_was_never_offered_needs_a_person(issue):
    week = handed_in(issue, COLOUR)
    week.edit('"blue"]\nright = "green"', '"blue", "yellow"]\nright = "yellow"', regrade="q1")
    assert standing(week) == {("review", "1")}


def test_a_statement_is_corrected_beside_one_that_is_replaced(issue):
    week = handed_in(issue, STATEMENTS)
    week.edit("The objective never rises", "Cells are convex")
    week.edit('point", true = true', 'point", true = false')
    assert standing(week) == {("graded", "0")}


def test_an_override_stays_when_its_row_is_edited_after_a_typo_is_fixed(issue):
    week = issue(quiz(SUM, COLOUR))
    week.override("s001,q1,1")
    week.grade(week.table(s001={"q1": "see paper", "q2": "Z"}))
    week.edit("grass", "the grass")
    assert week.marks(week.table(s001=week.texts("s001") | {"q1": "see paper"}), replace=True)["s001"] == (
        "graded",
        "2",
    )


def test_a_row_written_while_its_part_was_dropped_counts_when_the_part_does(issue):
    week = issue(quiz(f"{SUM}; marks = 0", COLOUR))
    week.hand_in("s001.ipynb", week.notebook("s001", q1="1"))
    week.override("s001,q1,2")
    week.grade()
    week.edit("marks = 0", "marks = 2")
    assert week.marks()["s001"] == ("graded", "3")


def test_an_added_ask_leaves_the_others_on_their_own_data(issue):
    week = handed_in(issue, 'kind = "step"; ask = ["centroids", "labels"]')
    week.edit(*OTHER_DATA)
    week.edit('"labels"]', '"labels", "objective"]')
    assert standing(week) == {("review", "2")}


def test_solutions_on_replaced_data_wait_for_those_who_still_hold_them(issue):
    week = issue(quiz(f'{SUM}; solution = "Carry the tens."', head="versions = 1"), count=2)
    late, page = week.notebook("s002"), week.folder / "results/feedback/s001.html"
    week.hand_in("s001.ipynb", week.notebook("s001"))
    week.edit("versions = 1", "")
    week.grade(feedback=True)
    assert "Carry the tens" not in page.read_text("utf-8")
    week.grade(week.hand_in("s002.ipynb", late), feedback=True)
    assert "Carry the tens" in page.read_text("utf-8")


def test_a_quiz_that_is_dropped_whole_uploads_no_zeros(issue):
    week = handed_in(issue, f"{SUM}; marks = 0")
    (week.root / "book.csv").write_text("Username,Week 3 [Total Pts: 100 Score] |27\ns001,\n")
    with pytest.raises(InputError, match="marks = 0"):
        week.grade(gradebook=week.root / "book.csv", gradebook_column="Week 3")


def test_a_table_that_was_exported_again_after_the_sitting_is_no_silent_zero(issue):
    week = issue(quiz(SUM), count=1)
    code, answer = week.key["students"]["s001"]["variant"], week.texts("s001")["q1"]
    week.edit(*OTHER_DATA)
    path = week.root / "answers.csv"
    path.write_text(f"id,variant,q1\ns001,{week.key['students']['s001']['variant']},{answer}\n")
    assert week.marks(path)["s001"] == ("review", "0") and code in week.review[0]["reason"]
    path.write_text(f"id,variant,q1\ns001,{code},{answer}\n")
    assert week.marks(path, replace=True)["s001"] == ("graded", "1")


def test_other_data_under_other_marks_need_no_review(issue):
    week = handed_in(issue, f"{SUM}; marks = 1", f"{SUM}; marks = 2")
    for edit in (OTHER_DATA, ("marks = 2", "marks = 4"), ("marks = 1", "marks = 2")):
        week.edit(*edit)
    assert standing(week) == {("graded", "6")}


def test_a_practice_notebook_earns_no_graded_marks_unseen(issue):
    week = issue(quiz(SUM, head='mode = "practice"'), 2)
    week.hand_in("s001.ipynb", week.notebook("s001"))
    week.edit('mode = "practice"', "")
    week.hand_in("s002.ipynb", week.notebook("s002"))
    assert list(week.marks().values()) == [("review", "1"), ("graded", "1")]


def with_parts(*parts):
    """Return a formula question's parts as TOML. Each is given as its text, its answer and its marks."""
    return "".join(
        f'[[question.part]]\ntext = "{text}"\nanswer = "{answer}"\nmarks = {marks}\n' for text, answer, marks in parts
    )


DOUBLE, TRIPLE, SQUARE = ("Double it.", "2*a", 1), ("Triple it.", "3*a", 1), ("Square it.", "a*a", 2)


def with_work_on_parts(issue, *parts):
    """Return a formula question on which s001 is right, s002 is wrong in the last part, and s003 is all wrong."""
    question = 'kind = "formula"; text = "Take {{ a }}."; vary = { a = "100..999" }'
    week = issue(f"{quiz(question)}\n{with_parts(*parts)}")
    names = list(week.texts("s001"))
    for student, wrong in {"s001": [], "s002": names[-1:], "s003": names}.items():
        week.hand_in(f"{student}.ipynb", week.notebook(student, **dict.fromkeys(wrong, "7")))
    week.grade()
    return week


@pytest.mark.parametrize(
    "edited",
    [
        (TRIPLE, SQUARE),
        (TRIPLE, DOUBLE, SQUARE),
        (("Find 3a.", "3*a", 1), ("Find 2a.", "2*a", 1), SQUARE),
        (("Add 1.", "a+1", 1), DOUBLE, TRIPLE, SQUARE),
    ],
)
def test_a_formula_whose_parts_have_moved_is_another_question(issue, edited):
    week = with_work_on_parts(issue, DOUBLE, TRIPLE, SQUARE)
    with pytest.raises(Ambiguous, match="cannot mark earlier work"):
        week.edit(with_parts(DOUBLE, TRIPLE, SQUARE), with_parts(*edited), regrade="q1")


def test_a_formula_may_lose_its_last_part_and_have_its_keys_exchanged(issue):
    muddled = (("Double it.", "3*a", 1), ("Triple it.", "2*a", 1))
    week = with_work_on_parts(issue, *muddled, SQUARE)
    week.edit(with_parts(SQUARE), "")
    assert week.marks()["s002"] == ("graded", "2")
    week.edit(with_parts(*muddled), with_parts(DOUBLE, TRIPLE))
    assert week.marks()["s002"] == ("graded", "0")


@pytest.mark.parametrize(
    ("edited", "full", "half"),
    [
        ((TRIPLE, SQUARE), "3", "3/2"),
        ((SQUARE,), "2", "1"),
        ((SQUARE, TRIPLE, DOUBLE), "4", "2"),
        ((("Add 1.", "a+1", 1), DOUBLE, TRIPLE, SQUARE), "5", "5/2"),
    ],
)
def test_work_on_a_replaced_question_keeps_the_share_that_its_own_parts_earn(issue, edited, full, half):
    week = with_work_on_parts(issue, DOUBLE, TRIPLE, SQUARE)
    week.edit(with_parts(DOUBLE, TRIPLE, SQUARE), with_parts(*edited), replace="q1")
    assert list(week.marks(feedback=True).values()) == [("graded", full), ("graded", half), ("graded", "0")]


def test_a_part_that_a_replacement_lacks_keeps_its_override_and_its_doubt(issue):
    week = with_work_on_parts(issue, DOUBLE, TRIPLE, SQUARE)
    week.override("s002,q1c,2")
    week.grade(week.hand_in("s003.ipynb", week.notebook("s003", q1c="no idea")))
    week.edit(with_parts(DOUBLE), "", replace="q1")
    assert week.marks()["s002"] == ("graded", "3") and week.marks()["s003"][0] == "review"
    week.override("s003,q1a,1", "s003,q1b,0")
    assert week.marks()["s003"] == ("graded", "1")
