import json
from random import Random

import msgspec
import pytest
from msgspec.structs import replace

from grader.demo.answering import attempt
from grader.grading.marks import Case, result_of
from grader.operations.opening import open_quiz
from grader.reports.copying import find_copying
from grader.reports.statistics import summarise
from grader.store.answers import Answer
from grader.store.key import questions_of, read_key
from grader.store.results import Attempt
from tests.support import quiz

KINDS = ("assign", "centroid", "bisector", "kpp-next", "new-point", "concept", "voronoi", "kpp-sequence")


def result(questions, texts):
    submission = Attempt("", answers={name: Answer(text) for name, text in texts.items()})
    return result_of(Case("", "", "", submission), questions, 2)


def test_an_honest_class_of_5000_lists_nobody_and_a_copier_is_found(issue):
    folder = issue(quiz(*(f'kind = "{kind}"; figure = false' for kind in KINDS)), count=200).folder
    key = read_key(folder)
    # Each question is drawn apart from the others, so mixing 200 students' questions makes a larger class.
    random, drawn = Random(0), [questions_of(record.questions) for record in key.students.values()]
    everyone = {f"s{n}": {name: random.choice(drawn)[name] for name in key.outline} for n in range(5000)}
    record = key.students["s001"]
    records = {
        s: replace(record, variant=s, questions=msgspec.Raw(msgspec.json.encode(q))) for s, q in everyone.items()
    }
    (folder / "key.json").write_bytes(msgspec.json.encode(replace(key, students=records)))
    (folder / "records.sqlite").unlink()  # so that the folder is opened from this key
    variants = open_quiz(folder).variants

    def texts(student, skill):
        return {name: text for name, (text, _) in attempt(everyone[student], skill, random).items()}

    results = {student: result(questions, texts(student, random.random())) for student, questions in everyone.items()}
    assert find_copying(variants, results) == []
    results["s7"] = result(everyone["s7"], texts("s8", 1))
    assert [(each.student, each.source) for each in find_copying(variants, results)] == [("s7", "s8")]


def test_difficulty_discrimination_and_mistakes(week):
    tie = dict(week.parts("s002")["q1"]["mistakes"])["tie-to-smallest"]
    week.hand_in("s001.ipynb", week.notebook("s001"))
    week.hand_in("s002.ipynb", week.notebook("s002", q1=str(tie), q4="7"))
    week.hand_in("s003.ipynb", week.notebook("s003", q4="7"))
    first, *_, last = summarise(read_key(week.folder), week.grade().students)
    assert (first.facility, first.discrimination) == pytest.approx((2 / 3, 0.5))
    assert (first.mistakes, last.unnamed) == ([("tie-to-smallest", 1)], [("7", 2)])


def test_what_needs_a_person_has_the_name_the_link_and_the_right_answer(week):
    week.hand_in("s001.ipynb", week.notebook("s001", q4='"see my paper"'))
    week.grade(feedback=True)
    page = (week.folder / "results/report.html").read_text("utf-8")
    (row,) = json.loads(page.partition('<script type="application/json">')[2].partition("</script>")[0])
    assert row[:4] == ["feedback/s001.html", "s001", "Sample Ånt", "q4"]
    assert row[5:7] == ['"see my paper"', week.texts("s001")["q4"]]
