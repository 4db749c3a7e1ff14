"""Write a quiz file and a class list to start from, for `kmquiz init`.

The quiz is put together from templates: each week's topic has its own sample questions in templates/topics/.
`--starter` picks the week's usual quiz, a short one or an exam, and a run of weeks such as "1-6" takes a share from
each.
"""

from pathlib import Path
from secrets import token_hex

from grader.store.folder import write_whole
from problems.errors import InputError, unknown
from problems.topics import DEFAULT_WEEK, TOPICS, weeks_of
from templates.environment import ROOT, render

STARTERS = ("week", "short", "exam")
ROSTER = "id,name\ns001,Sample Student One\ns002,Sample Student Two\ns003,Sample Student Three\n"


def starter_quiz(starter: str, seed: str, week: int | str = DEFAULT_WEEK, name: str = "") -> str:
    """Return the text of a quiz file. A run of weeks is an exam. A quiz with no seed is for a course."""
    if starter not in STARTERS:
        raise unknown("starter", starter, STARTERS)
    weeks = weeks_of(week)
    week_range = f"{weeks[0]}-{weeks[-1]}" if len(weeks) > 1 else ""
    if week_range:
        file = "exam-share"
    else:
        file = "starter" if starter == "week" else starter
    sections = [f"topics/{TOPICS[number].folder}/{file}.toml.j2" for number in weeks]
    if (week_range and starter != "week") or not (ROOT / sections[0]).is_file():
        raise InputError(f"--starter {starter} is for week {DEFAULT_WEEK}. Leave it out for --week {week}.")
    name = name or (f"exam{week_range}" if week_range else f"week{weeks[0]}")
    title = f"Exam: weeks {weeks[0]} to {weeks[-1]}" if week_range else f"Week {weeks[0]}: {TOPICS[weeks[0]].title}"
    return render("starter.toml.j2", seed=seed, name=name, title=title, sections=sections, exam_of=week_range)


def init(folder: Path, starter: str = "week", week: int | str = DEFAULT_WEEK) -> list[Path]:
    """Write the two files into a folder, and return their paths. A roster that is there already is kept."""
    quiz, roster = folder / "quiz.toml", folder / "roster.csv"
    if quiz.exists():
        raise InputError(f"{quiz} is there already. Give another folder, or move it away.")
    files = {quiz: starter_quiz(starter, token_hex(16), week)} | ({} if roster.exists() else {roster: ROSTER})
    for path, text in files.items():
        write_whole(path, text)
    return list(files)
