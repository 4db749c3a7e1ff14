"""The program that runs inside Gradescope: it marks one submission, and writes Gradescope's results.json.

A student sees at once only how their answers were read. Marks and answers are shown when the grades are published.

gradescope.py exports this with the quiz's key, as an autograder. Gradescope runs it with one folder, which has the key
in source/, the student's files in submission/, and who sent them in submission_metadata.json. A `Report` is the JSON
that Gradescope wants back: a score, and a list of "tests", each with its own score, output and visibility.
"""

import json
import sys
from fractions import Fraction
from pathlib import Path
from statistics import fmean
from typing import Any

from msgspec.structs import replace

from grader.grading.marks import Case, result_of
from grader.matching.choosing import Chooser
from grader.matching.directory import Directory
from grader.matching.owners import Claim
from grader.reading.batch import read_batch
from grader.store.folder import write_whole
from grader.store.key import Key, Questions, questions_of, read_key
from grader.store.results import Attempt, PartResult
from grader.student.checking import check_answers
from templates.media.terminal import terminal
from templates.wording import Wording

Report = dict[str, Any]


def _visible(name: str, passed: bool, output: str) -> Report:
    """Return a test with no score, which the student sees at once."""
    return {
        "name": name,
        "status": "passed" if passed else "failed",
        "output": output,
        "visibility": "visible",
    }


def _not_marked(reason: str) -> Report:
    """Return the report for work that could not be marked.

    Gradescope must have a score, so the student is told at once that this one means nothing.
    """
    output = f"{reason} Nothing was marked. Hand in the notebook that you were given, or tell your instructor."
    test = _visible("Not marked (needs review)", False, output)
    return {"score": 0, "visibility": "after_published", "tests": [test], "extra_data": {"status": "review"}}


def _test(name: str, part: PartResult, wording: Wording) -> Report:
    """Return one part's marks and feedback as a test, which is hidden until the grades are published."""
    lines = [f"Read as: {part.read_as}" if part.read_as else part.verdict.title(), part.note]
    lines += [
        terminal(wording.mistakes(name, part.mistakes)),
        f"The answer is {terminal(wording.answer(name))}",
    ]
    return {
        "name": f"{name} (needs review)" if part.review else name,
        "score": float(Fraction(part.marks or 0)),
        "max_score": float(wording.question.parts[name].worth),
        "output": "\n".join(filter(None, lines)),
        "visibility": "after_published",
    }


def _marked(key: Key, student: str, attempts: list[Attempt], directory: Directory) -> Report:
    """Return the report for one student's files."""

    def doubt(attempt: Attempt) -> str:
        foreign = attempt.student and directory.find(attempt.student) != student
        return f"This notebook is {attempt.student}'s, but it is marked against your own questions." if foreign else ""

    choice = Chooser(key.quiz).choose(student, [Claim(attempt, doubt(attempt)) for attempt in attempts])
    # An attempt is one file that has been read. `chosen` is the one that counts, or None if none can be marked.
    chosen, concerns = choice.attempt, choice.concerns
    if chosen is None:
        return _not_marked(f"{concerns[0].file}: {concerns[0].reason.removeprefix('Not marked: ')}")
    record = key.students[student]
    questions: Questions = key.whole(questions_of(record.questions))
    case = Case(student, record.name, record.variant, chosen, concerns)
    result = result_of(case, questions, key.decimals)
    # The outline has no answers, so this much can be shown at once.
    seen = check_answers(replace(key.sheet, mode="graded"), chosen.answers, student)
    remarks = [terminal(seen.passage(), gap="\n"), *(concern.reason for concern in result.review)]
    # Whether a part goes to review can depend on the key, so only the doubts of the check itself may show.
    is_in_doubt = bool(result.review) or any(part.doubt for part in seen.parts.values())
    flag = " (needs review)" if result.review and seen.found else ""
    tests = [
        _visible(
            f"{seen.found} of {len(seen.parts)} answers found{flag}",
            seen.found == len(seen.parts) and not is_in_doubt,
            "\n".join(remarks),
        )
    ]
    for question in questions.values():
        tests += [_test(name, result.parts[name], Wording(question, key.decimals)) for name in question.parts]
    score = float(Fraction(result.total or 0))
    return {
        "score": score,
        "visibility": "after_published",
        "tests": tests,
        "extra_data": {"status": result.status},
    }


def _of_group(reports: dict[str, Report]) -> Report:
    """Return one report for a group. Each notebook is marked on its own, but Gradescope keeps one score."""
    tests = [test | {"name": f"{student}: {test['name']}"} for student, own in reports.items() for test in own["tests"]]
    remark = f"The notebooks of {', '.join(reports)} are each marked on their own. The group's score is their mean."
    return {
        "score": fmean(own["score"] for own in reports.values()),
        "visibility": "after_published",
        "tests": [_visible("A group (needs review)", True, remark), *tests],
        "extra_data": {"status": "review", "scores": {student: own["score"] for student, own in reports.items()}},
    }


def report(root: Path) -> Report:
    """Return the report for the submission under Gradescope's folder `root`."""
    key = read_key(root / "source")
    directory = Directory(key.students, {})
    users = json.loads((root / "submission_metadata.json").read_bytes()).get("users") or []
    attempts = read_batch([root / "submission"], root / "source", key.parts).attempts
    if not attempts:
        return _not_marked("No file was handed in.")
    senders = [directory.find(*(str(user[field]) for field in ("sid", "email") if user.get(field))) for user in users]
    # The attempts by the student whom each notebook names, and under None those that name nobody who is known.
    own: dict[str | None, list[Attempt]] = {}
    for attempt in attempts:
        own.setdefault(directory.find(attempt.student) if attempt.student else None, []).append(attempt)
    # In an instructor's test run there are no users. In a group, the members whose notebooks are there count.
    known = list(dict.fromkeys(filter(None, senders if users else own)))
    if not known:
        return _not_marked("Your Gradescope student id and e-mail address are not in this quiz's roster.")
    authors = [student for student in known if student in own]
    if len(authors) > 1:
        return _of_group({student: _marked(key, student, own[student], directory) for student in authors})
    return _marked(key, (authors or known)[0], attempts, directory)


if __name__ == "__main__":
    write_whole(Path(sys.argv[1], "results", "results.json"), json.dumps(report(Path(sys.argv[1]))))
