"""A quiz opens, falls due and closes, and saved work counts."""

import pytest

from grader import InputError, makeup, undo
from grader.operations.live import LiveQuiz
from tests.courses import DATES, OWN, SHARED
from tests.serving import finished
from tests.support import zipped

FULL, HALF, MISSING = ("graded", "2"), ("graded", "1"), ("missing", None)
AFTER_THE_DUE_DATE, EXAM = "2031-01-20 09:00", f'{DATES}; time_limit = "90 minutes"; password = "Open Sesame"'


def marks_page(student):
    return student.get(f"{student.home}/marks").words


def test_the_released_key_earns_nothing_unseen(draft):
    draft.add(entry="").issue()
    draft.student("ant").hand_in(draft.right("ant"))
    draft.grade(withhold=False)
    assert "This quiz is closed" in draft.student("bee").hand_in(draft.right("bee")).words
    assert draft.marks()["bee"] == MISSING
    assert draft.marks(draft.notebook("bee"))["bee"] == ("review", "2")
    assert "after solutions" in draft.reasons()


def test_work_from_before_the_release_needs_no_review_though_it_is_graded_after(course):
    course.student("ant").hand_in(course.right("ant"))
    course.clock.set(AFTER_THE_DUE_DATE)
    course.grade(feedback=True)
    assert course.marks(course.notebook("bee"), handed_in="2031-01-19 20:00")["bee"] == FULL


def test_a_verdict_that_was_seen_stays_seen_when_the_due_date_moves(course):
    ant, right = course.student("ant"), course.right("ant")
    ant.hand_in(right | {"q2": course.wrong_letter("ant")})
    course.student("bee").hand_in({"q1": "1"})
    course.clock.set(AFTER_THE_DUE_DATE)
    assert "Not right" in marks_page(ant)
    course.grade(due="2031-01-25")
    assert "You have had your feedback" in ant.hand_in(right).words
    assert course.marks()["ant"] == HALF
    # A classmate could have been told the shared key, but not their own.
    course.student("bee").hand_in({"q1": course.right("bee")["q1"]})
    course.student("cat").hand_in(course.right("cat"))
    assert [course.marks()[student] for student in ("bee", "cat")] == [HALF, ("review", "2")]


def test_a_make_up_is_the_way_to_another_chance(draft):
    draft.add(OWN).issue()
    ant = draft.student("ant")
    ant.hand_in({"q1": "1"})
    draft.clock.set(AFTER_THE_DUE_DATE)
    old_page = ant.form()
    assert "0 of 1 marks" in marks_page(ant)
    makeup(draft.root / "week1.toml", draft.week, "ant", due="2031-01-22")
    assert "other questions since" in ant.post(ant.home, old_page | {"q1": "2", "do": "read"}).words
    assert "Your receipt" in ant.hand_in(ant.form() | draft.right("ant")).words
    assert draft.marks()["ant"] == HALF


def test_withholding_solutions_does_not_open_a_released_quiz(draft):
    draft.add(entry="").issue()
    ant, head = draft.student("ant"), draft.staff()
    ant.hand_in({"q1": "1", "q2": draft.right("ant")["q2"]})
    for solutions in ("release", "withhold"):
        finished(head, head.post(f"{head.home}/grade", {"solutions": solutions}))
    assert "1 of 2 marks" in marks_page(ant) and "The answer is" not in marks_page(ant)
    assert "This quiz is closed" in draft.student("bee").hand_in(draft.right("bee")).words


def test_statements_wait_for_a_classmate_who_draws_on_the_same_bank(draft):
    draft.add(OWN, 'kind = "concept"').issue()
    ant = draft.student("ant")
    ant.hand_in(draft.right("ant"))
    draft.override("bee,extension,2 days")
    draft.grade()
    draft.clock.set(AFTER_THE_DUE_DATE)
    assert (marks_page(ant).count("✓ Right"), marks_page(ant).count("Marks held back")) == (1, 1)
    draft.clock.on(days=2)
    assert "2 of 2 marks" in marks_page(ant)


def test_a_doubt_that_comes_from_the_key_waits_with_the_marks(draft):
    word = 'kind = "formula"; type = "word"; text = "Which penalty?"; answer = "lasso"'
    draft.add(word, 'kind = "formula"; text = "A half?"; answer = "1/2"').issue()
    ant = draft.student("ant")
    ant.hand_in({"q1": "ridge", "q2": "1/0"})
    draft.override("bee,extension,2 days")
    draft.grade()
    draft.clock.set(AFTER_THE_DUE_DATE)
    assert "not among the words" not in marks_page(ant) and "zero" in marks_page(ant)
    draft.clock.on(days=2)
    assert "not among the words" in marks_page(ant)


def test_a_paper_exam_cannot_be_answered_again_online(course):
    assert course.marks(course.table(("ant", {"q1": "1", "q2": course.right("ant")["q2"]})))["ant"] == HALF
    assert "You took this quiz on paper" in course.student("ant").hand_in(course.right("ant")).words
    assert course.marks()["ant"] == HALF
    course.student("bee").hand_in(course.right("bee"))
    course.clock.on(hours=1)
    assert (
        course.marks(course.table(("bee", {"q1": "1"}), name="b.csv"), handed_in="2031-01-15 13:00")["bee"][0]
        == "review"
    )


def test_nothing_can_be_seen_before_it_opens(course):
    course.clock.set("2031-01-13 08:59")
    ant = course.student("ant")
    replies = [ant.get(ant.home + end) for end in ("", "/notebook", "/marks")]
    replies += [ant.post(ant.home, {"q1": "1", "do": action}) for action in ("read", "hand in", "start")]
    assert {(reply.status, "opens on Mon 13 Jan 2031, 09:00 IST" in reply.words) for reply in replies} == {(403, True)}
    course.clock.on(minutes=1)
    assert "Double" in ant.get(ant.home).words


@pytest.mark.parametrize(("taken", "shown"), [("paper", "taken on paper"), ("files", "Download your notebook")])
def test_a_quiz_is_taken_only_in_its_own_ways(draft, taken, shown):
    draft.add(entry=f'{DATES}; taken = "{taken}"').issue()
    ant = draft.student("ant")
    assert shown in ant.get(ant.home).words and ant.hand_in({"q1": "1"}).status == 400
    assert ant.get(f"{ant.home}/notebook").status == (200 if taken == "files" else 403)
    assert draft.marks(draft.notebook("ant"))["ant"] == (FULL if taken == "files" else ("review", "2"))


def test_the_absent_hold_nothing_back_after_the_close(course):
    ant = course.student("ant")
    ant.hand_in(course.right("ant"))
    assert "No marks yet" in marks_page(ant)
    course.clock.set(AFTER_THE_DUE_DATE)
    assert "2 of 2 marks" in marks_page(ant)
    assert not course.grade(feedback=True).notices
    assert [row["total"] for row in course.term().values()] == ["100", "0", "0"]


def test_saved_answers_count_with_no_server_running(course):
    ant = course.student("ant")
    ant.post(ant.home, course.right("ant") | {"do": "read"})
    assert course.marks()["ant"] == MISSING and course.term()["ant"]["total"] == ""
    course.stack.close()
    course.clock.set(AFTER_THE_DUE_DATE)
    assert course.term()["ant"]["total"] == "100"
    result = course.grade().students["ant"]
    assert (result.total, result.late, result.origin.time) == ("2", False, "2031-01-15T06:30:00+00:00")


def test_what_is_saved_after_a_hand_in_counts_with_it(course):
    ant, right = course.student("ant"), course.right("ant")
    ant.hand_in({"q1": right["q1"]})
    course.clock.on(hours=1)
    ant.post(ant.home, {"q2": right["q2"], "do": "read"})
    course.clock.set(AFTER_THE_DUE_DATE)
    assert course.marks()["ant"] == FULL


@pytest.mark.parametrize("graded_before_the_close", [True, False])
def test_a_saved_answer_never_displaces_a_whole_notebook(course, graded_before_the_close):
    ant = course.student("ant")
    ant.post(ant.home, {"q1": "1", "do": "read"})
    download = zipped(course.root / "d.zip", {"antsample_41_88_q.ipynb": course.notebook("ant").read_bytes()})
    course.clock.on(days=1)
    course.grade(*[download] * graded_before_the_close)
    course.clock.set(AFTER_THE_DUE_DATE)
    assert course.marks(download)["ant"] == FULL


def test_only_a_change_after_the_due_date_makes_work_late(draft):
    draft.add(entry=f'{DATES}; late_penalty = "25% a day"').issue()
    devices = {student: draft.student(student) for student in ("ant", "bee")}
    for student, device in devices.items():
        device.post(device.home, draft.right(student) | {"do": "read"})
    draft.clock.set(AFTER_THE_DUE_DATE)
    ant, bee = devices.values()
    ant.post(ant.home, ant.form() | {"do": "save"})
    assert "after the due date" not in ant.hand_in(ant.form()).words
    assert "all your work counts as late" in bee.get(bee.home).words
    bee.post(bee.home, bee.form() | {"q1": f"{draft.right('bee')['q1']}.0", "do": "read"})
    draft.clock.on(days=8)
    assert list(draft.marks().values()) == [FULL, ("graded", "3/2"), MISSING]
    assert draft.marks(attempt="best")["bee"] == FULL


def test_a_phone_that_was_offline_does_not_overwrite_the_laptop(course):
    phone, laptop = course.student("ant"), course.student("ant")
    on_phone, on_laptop = phone.form(), laptop.form()
    laptop.post(laptop.home, on_laptop | {"q1": "222", "do": "read"})
    assert phone.post(phone.home, on_phone | {"q1": "111", "do": "read"}).json()[".newer"] == {"q1": "222"}
    assert "Q1222" in laptop.hand_in(on_laptop | {"q1": "222", "was.q1": "222"}).words


def test_hand_in_sends_what_is_on_the_screen_or_nothing(course):
    phone, laptop = course.student("ant"), course.student("ant")
    old = laptop.form()
    phone.post(phone.home, phone.form() | {"q1": "222", "do": "read"})
    refused = laptop.hand_in(old | {"q2": "A"})
    assert (refused.status, course.marks()["ant"]) == (409, MISSING)
    assert (shown := laptop.form(refused))["q1"] == "222" and shown["q2"] == "A"
    assert "Your receipt" in laptop.hand_in(shown).words


def test_a_slow_request_does_not_undo_a_later_one_from_its_page(course):
    ant = course.student("ant")
    form = ant.form() | {"do": "read"}
    for text, sending in (("12", 10), ("1", 9)):
        ant.post(ant.home, form | {"q1": text, "made.page": f"page.{sending}"})
    assert ant.form()["q1"] == "12"


@pytest.mark.parametrize("setting", ['attempt = "first"', 'late_penalty = "10%"'])
def test_a_final_or_late_hand_in_names_its_blanks_first(draft, setting):
    draft.add(entry=f"{DATES}; {setting}").issue()
    draft.clock.set(AFTER_THE_DUE_DATE if "late" in setting else "2031-01-15")
    ant = draft.student("ant")
    asked = ant.hand_in(ant.form() | {"q1": "1"})
    assert "You have left Q2 blank" in asked.words and draft.marks()["ant"] == MISSING
    assert "Your receipt" in ant.post(f"{ant.home}?confirmed=1", ant.form(asked) | {"do": "hand in"}).words


def test_an_exam_starts_with_its_password_and_ends_by_its_clock(draft):
    draft.add(entry=EXAM).issue()
    draft.override("bee,extra-time,50%")
    draft.grade()
    ant, bee = draft.student("ant"), draft.student("bee")
    assert "Double" not in ant.get(ant.home).words and ant.get(f"{ant.home}/notebook").status == 403
    assert ant.get(f"{ant.home}/data/q1/any.csv").status == 403
    assert ant.post(ant.home, {"q1": "1", "do": "read"}).status == 400
    assert "not the password" in ant.post(ant.home, {"do": "start", "password": "open"}).words
    pages = [device.post(device.home, {"do": "start", "password": " open sesame"}) for device in (ant, bee)]
    assert ['data-ends-in="5400"' in pages[0].text, 'data-ends-in="8100"' in pages[1].text] == [True, True]
    ant.post(ant.home, {"q1": draft.right("ant")["q1"], "do": "read"})
    draft.clock.on(minutes=91)
    ant.post(ant.home, {"do": "start", "password": "Open Sesame"})
    assert "Your time is up" in ant.hand_in(draft.right("ant")).words and "No marks yet" in marks_page(ant)
    bee.hand_in(draft.right("bee"))
    assert list(draft.marks().values()) == [HALF, FULL, MISSING]


def test_an_exam_that_was_never_started_stays_hidden_after_the_close(draft):
    draft.add(entry=EXAM).issue()
    draft.clock.set(AFTER_THE_DUE_DATE)
    ant = draft.student("ant")
    assert "Double" not in ant.post(ant.home, {"do": "start", "password": "Open Sesame"}).words
    with pytest.raises(InputError, match="closed"):
        LiveQuiz(draft.week).hand_in("ant", {"q1": "1"})


def test_a_quiz_that_has_not_opened_closes_nothing_to_practice(draft):
    draft.add('kind = "centroid"', SHARED).issue()
    ant, statuses = draft.student("ant"), []
    for day in ("2031-01-10", "2031-01-15", "2031-01-21"):
        draft.clock.set(day)
        statuses.append(ant.get("/solve?kind=centroid").status)
    assert statuses == [200, 403, 200]


@pytest.mark.parametrize("given_at", ["2031-01-15 12:30", AFTER_THE_DUE_DATE])
def test_saved_work_is_handed_in_before_a_make_up(draft, given_at):
    draft.add(OWN, OWN, entry=f'{DATES}; attempt = "best"').issue()
    for student in ("ant", "bee"):
        device = draft.student(student)
        device.post(device.home, draft.right(student) | {"do": "read"})
    draft.clock.set(given_at)
    makeup(draft.root / "week1.toml", draft.week, ["ant", "bee"], due="2031-01-25")
    assert list(draft.marks().values()) == [FULL, FULL, MISSING]
    ant = draft.student("ant")
    ant.post(ant.home, ant.form() | {"q1": "1", "do": "read"})
    draft.clock.set("2031-02-01 09:00")
    assert list(draft.marks().values()) == [FULL, FULL, MISSING]


def test_work_on_a_make_up_that_was_taken_back_does_not_displace_the_first_unseen(course):
    ant = course.student("ant")
    ant.hand_in(course.right("ant"))
    makeup(course.root / "week1.toml", course.week, "ant", due="2031-01-25")
    course.clock.on(hours=1)
    ant.post(ant.home, ant.form() | {"q1": "1", "do": "read"})
    undo(course.week)
    course.clock.set(AFTER_THE_DUE_DATE)
    assert course.marks()["ant"][0] == "review"
    assert "a make-up that has been taken back" in course.reasons()
