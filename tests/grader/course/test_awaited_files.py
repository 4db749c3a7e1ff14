"""A student whose file is known to be on its way."""

from tests.courses import OWN


def test_the_home_page_shows_no_zero_for_a_file_that_has_not_come(draft):
    draft.add(OWN, entry="due = 2031-01-14").issue()
    sheet = draft.root / "worksheet.csv"
    sheet.write_text("Identifier,ID number,Status,Grade,Maximum Grade\nParticipant 1,ant,Submitted for grading,,6.00\n")
    draft.marks(roster=sheet, all_in=True)
    assert ["0%" in draft.student(student).get("/").words for student in ("ant", "bee")] == [False, True]
