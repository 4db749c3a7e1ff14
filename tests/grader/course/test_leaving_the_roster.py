"""A student who leaves the roster keeps their marks, and gets no 0 for what falls due while they are off it."""

from tests.courses import OWN, ROSTER
from tests.grader.course.test_sittings import answer

WITHOUT_BEE = ROSTER.replace("bee,Sample Bee,A\n", "")


def test_a_student_who_is_kept_for_their_work_is_left_out_of_what_they_missed_once_they_return(draft):
    dues = {"week1": "01-19", "week2": "01-20", "week3": "01-26", "week4": "02-02"}
    for name, due in dues.items():
        draft.add(OWN, name=name, entry=f'due = 2031-{due}; taken = "online"')
    draft.issue()
    answer(draft, "bee")

    def issue_with(roster, day):
        draft.clock.set(f"2031-{day} 12:00")
        (draft.root / "roster.csv").write_text(roster)
        draft.issue()

    issue_with(WITHOUT_BEE, "01-21")
    issue_with(WITHOUT_BEE, "01-27")
    assert [draft.term()["bee"][name] for name in dues] == ["100", "0", "0", ""]
    issue_with(ROSTER, "01-28")
    draft.clock.set("2031-02-10 12:00")
    assert [draft.term()["bee"][name] for name in dues] == ["100", "0", "", "0"]
