"""Find the rows of a table whose answers are right for someone else's data, for the next column, or for another quiz.

Whoever keys in a table of paper answers can slip by a row or a column, and the student would get 0 for it. So such a
row goes to a person, unless chance explains the match. No mark is changed. `right_for_earlier_data` does the same for
work that is handed in online.

`misfiled` is the way in. Each student has their own data, and so their own key (the right answers). If three of a row's
wrong answers are just the key of the student in the next row, that is no accident; one such "yes" could well be. A
spare is a printed sheet that was issued to nobody, for a student who turns up without their own.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from math import comb, prod

from msgspec.structs import replace

from grader.grading.by_key import marked
from grader.grading.issued import issued_to, variant_of
from grader.grading.other_quizzes import RowReading, quiz_that_fits_better
from grader.matching.directory import Directory
from grader.matching.owners import owner_of
from grader.reports.copying import RightAnswers
from grader.scans.archive import masters_printed
from grader.store.answers import Answer
from grader.store.key import Questions, parts_of, questions_of
from grader.store.likeness import likeness
from grader.store.origins import WEB
from grader.store.results import Attempt
from grader.store.variants import Variants

BY_CHANCE = 0.05  # a match that an honest row would have more often than this is passed over
OTHER_QUIZ = "This table's answers fit {quiz} better than this quiz. If it is that quiz's table, undo its grading."
OTHER_SPARE = "Its answers fit the spare {variant}. If it was done on that, put that code in a variant column."
OTHER_MASTER = "It earns more on {label}, whose code is {variant}. Put its sheet's code in a variant column."
OTHER_VARIANT = (
    "It earns more on this student's variant {variant}. If it was done on that, put that code in a variant column."
)


def _right_parts(questions: Questions, answers: Mapping[str, Answer], decimals: int) -> set[str]:
    """Return the names of the parts to which these answers are right."""
    return {name for name, mark, _ in marked(questions, answers, decimals) if mark.verdict == "right"}


class _MarkedRow:
    """One row as it is marked for the student whose id it has."""

    def __init__(self, variants: Variants, right_answers: RightAnswers, student: str, row: Attempt) -> None:
        self.variants, self.keys, self.student, self.row = variants, right_answers, student, row
        issued = issued_to(variants, student, row)
        self.questions, self.decimals = questions_of(issued.questions), issued.decimals
        self.parts = parts_of(self.questions)
        marks = {name: mark for name, mark, _ in marked(self.questions, row.answers, self.decimals)}
        self.right = {name for name, mark in marks.items() if mark.verdict == "right"}
        self.total = sum(mark.marks or 0 for mark in marks.values())
        self.read_as = {name: likeness(mark.read_as) for name, mark in marks.items() if mark.read_as}
        # The parts that are answered, but not rightly.
        self.lost = [name for name in self.parts if name not in self.right and row.answers[name].typed]

    def _chance(self, name: str, but_for: int) -> float:
        """Return how often the class has this row's answer as its key to a part, not counting `but_for` variants."""
        count = self.keys.counts[name][self.read_as.get(name, "")] - but_for
        # `least_chance` is the answer type's own floor for a match by luck.
        return max(self.parts[name].asked.least_chance, count / max(len(self.keys.sources) - but_for, 1))

    def _earns_more_as(self, row: Attempt) -> bool:
        """Return whether the answers earn more in this copy of the row, which names another variant."""
        issued = issued_to(self.variants, self.student, row)
        marks = marked(questions_of(issued.questions), row.answers, issued.decimals)
        return sum(mark.marks or 0 for name, mark, _ in marks if name not in issued.unseen) > self.total

    def for_own_other_variant(self) -> str:
        """Return a message if the row earns more on another of the student's own variants, or else ""."""
        own = variant_of(self.variants, self.student, self.row)
        # A variant's holder is the name under which it is kept: a student, or a lettered version or a spare.
        holder = self.row.holder if own.version and self.row.holder else self.student
        for code in self.variants.by_code(holder):
            if code != own.code and self._earns_more_as(replace(self.row, variant=code, holder=holder)):
                return OTHER_VARIANT.format(variant=code)
        return ""

    def for_another_master(self, masters: Mapping[str, str]) -> str:
        """Return a message if the row has no code, and earns more on another version that the student could take.

        A master is a version that was printed for anyone to take. `masters` has each one's label, by its holder.
        """
        for holder, label in masters.items() if not self.row.variant else ():
            for code in self.variants.by_code(holder):
                if self._earns_more_as(replace(self.row, variant=code, holder=holder)):
                    return OTHER_MASTER.format(label=label, variant=code)
        return ""

    def for_someone_else(self, neighbours: Sequence[str]) -> str:
        """Return a message if the answers fit someone else's data better, or else "".

        A slip to the next row is far likelier than any other, so a weaker match is enough for the `neighbours`.
        """
        holders = {name: self.keys.holders.get((name, text), set()) for name, text in self.read_as.items()}
        # A source is a student or a version with data of its own. Each gains the lost parts that are right for it.
        gains = Counter(source for name in self.lost for source in holders.get(name, ()))
        neighbouring_sources = {self.keys.source_of[student] for student in neighbours}
        for source, gain in gains.most_common():
            # It must gain more parts on that source's data than it would lose of those that are right now.
            if gain > sum(source not in holders.get(name, ()) for name in self.right):
                chances = [self._chance(name, but_for=1) for name in self.lost if source in holders.get(name, ())]
                tries = len(neighbouring_sources) if source in neighbouring_sources else len(self.keys.sources) - 1
                # A bound on the chance that an honest row matches as many keys of any one of those sources.
                if tries * comb(len(self.lost), gain) * prod(chances) < BY_CHANCE:
                    if spare := self.variants.spares.get(source):
                        return OTHER_SPARE.format(variant=spare.code)
                    version = self.variants.current(source).version
                    whose = f"version {version}" if version else source
                    return f"Its answers fit the data of {whose} better than this student's. Check the row's id."
        return ""

    def for_the_next_column(self) -> str:
        """Return a message if some answers are right for the part beside their own, or else ""."""
        names = list(self.parts)
        for pairs, side in ((pairwise(names), "left"), (pairwise(reversed(names)), "right")):
            tried = {meant: name for name, meant in pairs if name in self.lost and meant not in self.right}
            moved = {meant: self.row.answers[name] for meant, name in tried.items()}
            gained = [tried[meant] for meant in _right_parts(self.questions, moved, self.decimals)] if moved else []
            if (
                gained
                and comb(len(tried), len(gained)) * prod(self._chance(name, but_for=0) for name in gained) < BY_CHANCE
            ):
                return f"The answer under {min(gained)} is right for the next column: the row may have moved {side}."
        return ""


def _doubt(row: _MarkedRow, neighbours: Sequence[str], masters: Mapping[str, str]) -> str:
    """Return why a row may be misfiled, or "". `neighbours` are the students of the rows above and below it."""
    issued = variant_of(row.variants, row.student, row.row).version
    if row.row.version not in ("", issued):
        return f"The row says version {row.row.version}, but is marked against {issued or 'their own data'}."
    if not row.lost:
        return ""
    on_another_sheet = row.for_own_other_variant() or row.for_another_master(masters)
    return on_another_sheet or row.for_someone_else(neighbours) or row.for_the_next_column()


def right_for_earlier_data(variants: Variants, student: str, attempt: Attempt) -> list[str]:
    """Return the parts whose answers are right only for data that the student had before an edit of the quiz.

    A student may work from a notebook or a printout, and type the answers into a page that has other data by then.
    """
    if attempt.origin.lms != WEB or len(variants.rows(student)) == 1:
        return []
    own, right_earlier = variant_of(variants, student, attempt), set[str]()
    for variant in variants.by_code(student).values():
        if variant.sitting == own.sitting and variant.code != own.code:
            earlier = issued_to(variants, student, replace(attempt, variant=variant.code, variants={}))
            right_earlier |= _right_parts(questions_of(earlier.questions), attempt.answers, earlier.decimals)
    if not right_earlier:
        return []
    issued = issued_to(variants, student, attempt)
    questions = questions_of(issued.questions)
    lost = right_earlier - _right_parts(questions, attempt.answers, issued.decimals)
    # A wrong letter or a wrong "yes" often fits other data by luck.
    return [name for name, part in parts_of(questions).items() if name in lost and part.asked.least_chance <= BY_CHANCE]


def with_their_sheets(variants: Variants, attempts: Sequence[Attempt]) -> list[Attempt]:
    """Return the attempts, where a row that has the code of a spare or a master is to be marked against that sheet."""
    for_anyone = [*variants.spares, *masters_printed(variants.course.database, variants.quiz)]
    holders = {code: holder for holder in for_anyone for code in variants.by_code(holder)}
    return [
        replace(attempt, holder=holders[attempt.variant])
        if attempt.origin.lms == "table" and attempt.variant in holders
        else attempt
        for attempt in attempts
    ]


def misfiled(
    variants: Variants, directory: Directory, table: Sequence[Attempt], new: set[str]
) -> Iterator[tuple[str, str]]:
    """Yield the name and the doubt of each of a table's `new` rows that may be misfiled."""
    right_answers = RightAnswers(variants, with_spares=True)
    masters = masters_printed(variants.course.database, variants.quiz)
    students = [owner_of(row, directory).student for row in table]
    readings, doubts = list[RowReading](), dict[str, str]()
    for position, (student, row) in enumerate(zip(students, table)):
        if student and row.file in new:
            around = students[max(position - 1, 0) : position + 2]
            neighbours = [other for other in around if other not in ("", student)]
            marked_row = _MarkedRow(variants, right_answers, student, row)
            readings.append(RowReading(student, marked_row.read_as, marked_row.right))
            doubts[row.file] = _doubt(marked_row, neighbours, masters if row.channel == "paper" else {})
    if readings and (quiz := quiz_that_fits_better(variants, readings, BY_CHANCE)):
        doubts = dict.fromkeys(doubts, OTHER_QUIZ.format(quiz=quiz))
    yield from ((file, doubt) for file, doubt in doubts.items() if doubt)
