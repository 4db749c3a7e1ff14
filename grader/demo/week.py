"""The demo's first week, as a course on Canvas has it: issue, hand in, grade, decide and release.

A few of the made-up students do what real ones do: one hands in nothing, one is late, one copies, and so on.
"""

from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random

from grader.demo.answering import attempt, filled_in
from grader.demo.course import run_course
from grader.issuing.quiz_file import read_quiz
from grader.issuing.starter import starter_quiz
from grader.issuing.variants import sheet_of
from grader.operations.generating import generate
from grader.operations.grading import grade
from grader.operations.history import history
from grader.operations.opening import open_quiz
from grader.reports.copying import find_copying
from grader.reports.feedback import page_name
from grader.store.folder import OVERRIDE_HEADINGS, OVERRIDES, write_whole, write_zip
from grader.store.key import Key, Sheet, questions_of, read_key
from grader.store.tables import csv_bytes
from grader.summaries.grading import grading_summary
from grader.summaries.history import history_summary
from grader.summaries.issuing import issue_summary
from problems.errors import InputError
from problems.topics import DEFAULT_WEEK

SEED = "demo only: never set a real quiz with this seed"
ANIMALS = (
    "Aardvark Badger Capybara Dingo Egret Ferret Gecko Heron Ibex Jackal Koala Lemur "
    "Marmot Newt Okapi Puffin Quokka Raccoon Stoat Tapir Urchin Vole Walrus Yak"
)
STUDENTS = {f"s{number:03}": animal for number, animal in enumerate(ANIMALS.split(), 1)}
# The students who do something unusual. COPIER hands in the answers to the questions of SOURCE.
MISSING, DAMAGED, UNREADABLE, LATE, COPIER, SOURCE = "s005", "s009", "s012", "s015", "s020", "s021"


def _account(student: str) -> str:
    """Return a student's made-up Canvas id."""
    return f"41{student[1:]}"


def _gradebook(title: str, out_of: str) -> bytes:
    """Return the class as Canvas exports its gradebook, with an empty column for the quiz."""
    rows = [
        [f"{animal}, Demo", _account(student), student, animal.lower(), "Section A", ""]
        for student, animal in STUDENTS.items()
    ]
    headings = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", f"{title} (5512)"]
    return csv_bytes([headings, ["    Points Possible", "", "", "", "", out_of], *rows], verbatim=True)


def _puzzling(sheet: Sheet) -> str:
    """Return the part that one student answers in words."""
    return "q6" if "q6" in sheet.parts else next(iter(sheet.parts))


def _handed_in(key: Key, folder: Path) -> Iterator[tuple[str, bytes]]:
    """Yield the name and the contents of each file in Canvas's download."""
    random = Random(SEED)
    for number, (student, record) in enumerate(key.students.items()):
        questions = questions_of(key.students[SOURCE if student == COPIER else student].questions)
        skill = 1 if student == COPIER else random.uniform(0.45, 1)
        answers = {name: text for name, (text, _) in attempt(questions, skill, random).items()}
        if student == UNREADABLE:
            answers[_puzzling(key)] = '"see my working on paper"'
        content = filled_in((folder / record.notebook).read_bytes(), answers)
        late_flag = "_LATE" if student == LATE else ""
        # Canvas names a file NAME[_LATE]_ACCOUNT_SUBMISSION_FILENAME.
        name = f"{STUDENTS[student].lower()}demo{late_flag}_{_account(student)}_8800{number:02}"
        if student != MISSING:
            yield f"{name}_{key.quiz}.ipynb", content[: len(content) // 2] if student == DAMAGED else content


def run_demo(folder: Path, say: Callable[[str], object], weeks: int | str = DEFAULT_WEEK) -> None:
    """Run the demo in a folder that is empty or holds an earlier one. `say` prints each step."""
    quiz, gradebook, download = (folder / name for name in ("quiz.toml", "gradebook.csv", "download.zip"))
    text = starter_quiz("week", SEED, weeks)
    if folder.exists() and any(folder.iterdir()) and not (quiz.is_file() and quiz.read_bytes() == text.encode()):
        raise InputError(f"{folder} holds other files. Give the demo an empty folder.")
    write_whole(quiz, text)
    sheet = sheet_of(read_quiz(quiz))
    week = folder / sheet.quiz
    write_whole(gradebook, _gradebook(sheet.title, f"{float(sheet.worth):.2f}"))
    say("1. The instructor issues the quiz to a made-up class.")
    say(f"$ kmquiz generate {quiz} --roster {gradebook} --out {week}")
    issue = generate(quiz, week, gradebook)
    say(issue_summary(issue))
    key = read_key(week)

    write_zip(download, _handed_in(key, week))
    say(f"\n2. The students hand in, and a TA grades Canvas's download.\n$ kmquiz grade {week} {download}")
    say(grading_summary(grade(week, download)))

    # The TA's decision is written only into an empty table, so a second run keeps what the user has put there.
    if (week / OVERRIDES).read_bytes() == csv_bytes([OVERRIDE_HEADINGS]):
        decision = [UNREADABLE, _puzzling(sheet), "0.5", "Your working on paper has the right idea."]
        write_whole(week / OVERRIDES, csv_bytes([OVERRIDE_HEADINGS, decision]))
    say(f"\n3. The TA settles one item in {week / OVERRIDES}, releases the feedback and fills in the gradebook.")
    say(f"$ kmquiz grade {week} --release --gradebook {gradebook}")
    grading = grade(week, gradebook=gradebook, withhold=False)
    say(grading_summary(grading))
    say(f"\n4. A student asks how their marks came about.\n$ kmquiz history {week} {UNREADABLE}")
    say(history_summary(history(week, UNREADABLE)))
    served = week
    if str(weeks) == str(DEFAULT_WEEK):
        say("\n5. A whole course runs from one file: its quizzes, dates, staff and grading scheme.")
        served = run_course(folder, gradebook, SEED, say)
    has_copier = find_copying(open_quiz(week).variants, grading.students)
    say("\nOpen these:")
    say(f"  {week / 'results' / 'report.html'}  (the class{'; one student has copied' if has_copier else ''})")
    say(f"  {week / page_name('s001')}  (one student's feedback)")
    say(f"  {week / key.students['s001'].notebook}  (what that student was given)")
    say("\nOr see it all in a browser, as staff and as a student. Run this, and open the links that it gives:")
    say(f"$ kmquiz serve {served}")
