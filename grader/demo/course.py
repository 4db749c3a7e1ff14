"""The demo's course: four quizzes that are over and one that is open, for the same made-up class."""

from collections.abc import Callable
from pathlib import Path
from random import Random

from grader.demo.answering import attempt
from grader.issuing.starter import starter_quiz
from grader.operations.generating import generate
from grader.operations.grading import grade
from grader.operations.opening import open_quiz
from grader.store.folder import write_whole
from grader.store.tables import csv_bytes
from grader.summaries.issuing import issue_summary
from grader.summaries.term import term_summary
from grader.terms import term
from templates.environment import render

# The weeks that each quiz covers, and the day on which each quiz that is over was handed in.
WEEKS = {"week1": "1", "week2": "2", "week3": "3", "exam": "1-3", "week4": "4"}
HANDED_IN = {"week1": "2026-09-12", "week2": "2026-09-19", "week3": "2026-09-26", "exam": "2026-09-30"}
MISSES_A_QUIZ = 0.08  # the chance, for a weekly one


def _responses(folder: Path, day: str, skills: dict[str, float], random: Random) -> bytes:
    """Return what the class answered to a quiz, as the table that a form would give."""
    variants = open_quiz(folder).variants
    variants.draw_for(skills)
    rows = [["Timestamp", "id", *variants.sheet.parts]]
    for student, skill in skills.items():
        answers = attempt(variants.questions(student), skill, random)
        if folder.name == "exam" or random.random() > MISSES_A_QUIZ:
            rows.append([f"{day} 11:00", student, *(text.strip('"') for text, _ in answers.values())])
    return csv_bytes(rows, verbatim=True)


def run_course(folder: Path, roster: Path, seed: str, say: Callable[[str], object]) -> Path:
    """Write a course into `folder`, issue it, grade its past quizzes and add them up. Return the issued folder."""
    file, course, table = folder / "course.toml", folder / "ml", folder / "term.csv"
    random = Random(seed)
    write_whole(file, render("demo-course.toml.j2", seed=seed, roster=roster.name))
    for name, weeks in WEEKS.items():
        write_whole(folder / f"{name}.toml", starter_quiz("week", seed="", week=weeks, name=name))
    say(f"$ kmquiz generate {file} --out {course}")
    say(issue_summary(generate(file, course)))
    skills = {student: random.uniform(0.4, 1) for student in open_quiz(course / "week1").variants.students}
    for name, day in HANDED_IN.items():
        responses = folder / "responses" / f"{name}.csv"
        write_whole(responses, _responses(course / name, day, skills, random))
        say(f"$ kmquiz grade {course / name} {responses} --no-feedback")
        grading = grade(course / name, responses, feedback=False)
        say(f"{sum(result.status == 'graded' for result in grading.students.values())} graded.")
    say(f"$ kmquiz term {course} --out {table}")
    say(term_summary(term(course, out=table)))
    return course
