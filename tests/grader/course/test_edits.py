"""An edit after release is compared exactly, and where it could mean two things the command asks."""

import pytest

from grader import InputError, generate, undo
from grader.store.asking import Ambiguous
from tests.courses import OWN, SHARED, WRITTEN, toml
from tests.support import contents, kmquiz_here

MSE = 'kind = "formula"; text = "Find the MSE of the error {{ a }}."; vary = { a = "3..90" }; answer = "a^2"'
STATEMENTS = (
    'kind = "concept"; given.statements = [{ text = "A centroid is always a data point", true = true }, '
    '{ text = "The objective never rises", true = true }]'
)
NEW_SEED = "seed of the tests", "another seed", "course.toml"
CLOSED = "2031-01-21"


def with_work(draft, *questions):
    draft.add(*questions).issue()
    draft.student("ant").hand_in(draft.right("ant") or {"q1": "Because."})
    draft.grade()
    return draft


def to_mae(course):
    course.change("MSE", "MAE")
    course.change("a^2", "a")


def test_other_words_with_another_key_stop_the_command(draft):
    to_mae(with_work(draft, MSE))
    before = contents(draft.folder)
    done = kmquiz_here("generate", draft.file, "--out", draft.folder)
    assert done.returncode == 2 and "--regrade week1/q1" in done.stderr and "--replace week1/q1" in done.stderr
    assert contents(draft.folder) == before


@pytest.mark.parametrize(("meant", "total"), [("regrade", "0"), ("replace", "1")])
def test_the_instructor_says_what_an_edit_meant(draft, meant, total):
    to_mae(with_work(draft, MSE))
    before = contents(draft.folder)
    planned = draft.issue(dry_run=True, **{meant: "q1"}).quizzes["week1"].regraded.changed
    assert contents(draft.folder) == before
    assert draft.issue(**{meant: "week1/q1"}).quizzes["week1"].regraded.changed == planned
    draft.student("bee").hand_in(draft.right("bee"))
    assert list(draft.marks().values())[:2] == [("graded", total), ("graded", "1")]
    # A later correction of the new question reaches earlier work only if that is the same question.
    draft.edit('answer = "a"', 'answer = "3*a"')
    assert draft.marks()["ant"] == ("graded", total)


def test_a_written_questions_new_text_is_asked_about(draft):
    with_work(draft, WRITTEN)
    with pytest.raises(Ambiguous, match="q1 has another text"):
        draft.edit("ridge", "lasso")
    draft.issue(replace="q1")
    tess = draft.staff("Tess")
    assert "Why does ridge shrink" in tess.get(f"{tess.home}/item?student=ant&part=q1").words


@pytest.mark.parametrize(
    ("question", "old", "new"),
    [
        (STATEMENTS, 'always a data point", true = true', 'not always a data point", true = false'),
        (STATEMENTS, 'never rises", true = true', 'ever rises", true = false'),
        (
            SHARED,
            toml('even?"; options = ["one", "two", "three"]; right = "two"'),
            toml('one?"; options = ["one", "two", "three"]; right = 1'),
        ),
        (SHARED, toml('"three"]; right = "two"'), toml('"three", "four"]; right = "four"')),
        (MSE, toml('"3..90" }; answer = "a^2"'), toml('"100..200" }; answer = "a"')),
        ('kind = "centroid"', "centroid", "bisector"),
        ('kind = "centroid"; ask = "centroids"', '"centroids"', '"objective"'),
    ],
)
def test_a_key_that_changes_with_anything_else_is_asked_about(draft, question, old, new):
    with_work(draft, question)
    with pytest.raises(Ambiguous):
        draft.edit(old, new)
    draft.issue(replace="q1")
    assert draft.marks()["ant"] == ("graded", "1")


def test_options_that_are_moved_and_turned_round_are_other_data(draft):
    with_work(draft, f"{SHARED}; shuffle = false")
    draft.edit(toml('["one", "two", "three"]; right = "two"'), toml('["three", "not two", "one"]; right = 2'))
    assert draft.marks()["ant"] == ("graded", "1")


@pytest.mark.parametrize("edit", ["delete", "swap", "insert"])
@pytest.mark.parametrize(
    "pair",
    [
        (OWN, MSE),
        (SHARED, SHARED.replace("even", "second")),
        (WRITTEN, WRITTEN.replace("ridge", "lasso")),
        ('kind = "centroid"; figure = false', 'kind = "centroid"; figure = false; difficulty = "hard"'),
    ],
    ids=["formula", "choice", "written", "built-in"],
)
def test_a_question_does_not_take_anothers_name_unasked(draft, pair, edit):
    first, second = (f"[[question]]\n{toml(text)}\nmarks = {marks}\n" for text, marks in zip(pair, (1, 3)))
    with_work(draft, f"{pair[0]}; marks = 1", f"{pair[1]}; marks = 3")
    edited = {"delete": second, "swap": second + first, "insert": first + first + second}[edit]
    with pytest.raises(Ambiguous, match="in the place of another question") as asked:
        draft.edit(first + second, edited)
    assert all(option.startswith("--replace") for option in asked.value.meanings)


def test_questions_move_freely_with_their_ids(draft):
    with_work(draft, OWN, SHARED)
    first, second = (f"[[question]]\n{toml(text)}\n" for text in (OWN, SHARED))
    issued = draft.edit(first + second, f'{second}id = "q2"\n{first}id = "q1"\n').quizzes["week1"]
    assert (issued.new_data, draft.marks()["ant"]) == ([], ("graded", "2"))


def test_nothing_is_asked_before_anyone_has_seen_the_quiz(draft):
    draft.add(MSE).issue()
    draft.right("ant")
    to_mae(draft)
    draft.issue()
    assert "MAE" in (ant := draft.student("ant")).get(ant.home).words


def test_an_open_page_is_told_that_a_question_has_changed(course):
    ant = course.student("ant")
    form = ant.form() | course.right("ant")
    ant.post(ant.home, form | {"do": "read"})
    course.change("even", "the least")
    course.edit('right = "two"', 'right = "one"', regrade="q2")
    assert ant.post(ant.home, form | {"do": "read"}).json()[".changed"] == ["q2"]
    assert "This question has changed" in ant.get(ant.home).words
    refused = ant.hand_in(form)
    assert (refused.status, "the least" in refused.words, course.marks()["ant"][0]) == (409, True, "missing")


def test_nobody_gets_0_for_a_question_that_they_never_saw(course):
    ant, bee = course.student("ant"), course.student("bee")
    forms = ant.form() | course.right("ant"), bee.form() | course.right("bee")
    course.edit('right = "two"\n', f'right = "two"\n[[question]]\n{toml(MSE)}\n')
    told = ant.hand_in(forms[0])
    assert told.status == 409 and "Look at Q3" in told.words
    ant.hand_in(ant.form(told) | course.right("ant"))
    bee.post(bee.home, forms[1] | {"do": "read"})
    course.clock.set(CLOSED)
    assert list(course.marks().values())[:2] == [("graded", "3"), ("review", "2")]
    assert "may never have seen it" in course.reasons()


def test_text_is_marked_on_the_data_that_it_was_typed_for(draft):
    draft.add(OWN, MSE).issue()
    ant, old = draft.student("ant"), draft.right("ant")
    offline = ant.form() | old
    draft.edit(*NEW_SEED)
    ant.post(ant.home, offline | {"do": "read"})
    page = ant.get(ant.home)
    assert f"You answered {old['q1']} when this question had other data" in page.words and not ant.form(page)["q1"]
    ant.hand_in(ant.form(page) | {"q2": draft.right("ant")["q2"]})
    assert draft.right("ant") != old and draft.marks()["ant"] == ("graded", "2")


def test_an_edit_of_one_question_leaves_the_others_as_they_were_drawn(draft, monkeypatch):
    with_work(draft, 'kind = "centroid"', OWN)
    before = draft.right("ant")
    monkeypatch.setattr("grader.issuing.variants.seed_of", lambda *names: len(names))  # as an upgrade might
    draft.edit("Double", "Kindly double")
    assert draft.right("ant")["q1"] == before["q1"]


def test_an_edit_is_undone_with_its_key(course):
    course.student("ant").hand_in(course.right("ant"))
    course.grade()
    course.edit('"2*a"', '"3*a"')
    assert undo(course.folder).moved == {"ant": ("1", "2")}
    assert course.marks()["ant"] == ("graded", "2")


def test_a_variant_is_drawn_from_the_quiz_as_issued_and_not_from_its_file(course):
    course.change("Double", "Halve")
    assert "Double" in (cat := course.student("cat")).get(cat.home).words


@pytest.mark.parametrize(
    ("meant", "said"),
    [
        ({"regrade": "q9"}, "unknown question"),
        ({"regrade": "q1", "replace": "q1"}, "both"),
        ({"replace": "w/q1"}, "quiz"),
    ],
)
def test_a_slip_in_what_is_meant(draft, meant, said):
    to_mae(with_work(draft, MSE))
    with pytest.raises(InputError, match=said):
        draft.issue(**meant)


def test_one_quiz_of_a_course_is_written_out_like_a_lone_one(course):
    issue = generate(course.root / "week1.toml", course.week)
    assert sorted(path.stem for path in (course.week / "notebooks").iterdir()) == list(issue.key.students)
