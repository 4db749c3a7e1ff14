"""Work out, for the term's page, how each topic went and who is falling behind.

`topics_of` adds up the marks of every answer by its question's topic, and `why_behind` looks at one student's run of
scores. Floats are fine here, since no mark depends on them.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from statistics import fmean

from grader.reports.statistics import as_float
from grader.store.key import Key
from grader.terms.totals import Term, TermRow
from problems.questions.question import Question
from problems.topics import TOPICS
from templates.titles import kind_title

LOW = 0.5  # a student with less than this share of the marks is struggling
RECENT = 2  # how many of the latest quizzes are compared with the earlier ones
FALL = 0.25  # the loss of share, from the earlier quizzes to those, that is worth telling the teacher
_TOPIC_OF = {kind: topic.title for topic in TOPICS.values() for kind in topic.kinds.split()}


@dataclass
class MarksTally:
    """Marks earned out of marks on offer, and how often each mistake was made."""

    earned: float = 0
    worth: float = 0
    mistakes: Counter[str] = field(default_factory=Counter)

    @property
    def share(self) -> float:
        return self.earned / self.worth


@dataclass
class TopicResults:
    """One topic's marks: in all, by kind and by student."""

    whole: MarksTally = field(default_factory=MarksTally)
    kinds: dict[str, MarksTally] = field(default_factory=lambda: defaultdict(MarksTally))
    students: dict[str, MarksTally] = field(default_factory=lambda: defaultdict(MarksTally))

    @property
    def struggling(self) -> int:
        return sum(tally.share < LOW for tally in self.students.values())


def _topic_of(question: Question) -> str | None:
    """Return the topic of the week that the question's author has stated, or else that of its kind."""
    return TOPICS[question.week].title if question.week else _TOPIC_OF.get(question.kind)


def _places(key: Key) -> dict[str, tuple[str, str, float]]:
    """Return each part's topic, kind and worth. A question with no topic of its own has that of its quiz."""
    topics = set(filter(None, map(_topic_of, key.outline.values())))
    usual = topics.pop() if len(topics) == 1 else "Ideas from several weeks"
    return {
        name: (
            _topic_of(question) or usual,
            # An instructor's own question is listed by itself, with its quiz and its id.
            kind_title(question.kind) if question.kind in _TOPIC_OF else f"{question.kind} ({key.quiz} {title})",
            float(part.worth),
        )
        for title, question in key.outline.items()
        for name, part in question.parts.items()
        if part.worth
    }


def topics_of(term: Term) -> dict[str, TopicResults]:
    """Return the results on each topic, from every answer that has its marks, before any penalty."""
    topics: dict[str, TopicResults] = defaultdict(TopicResults)
    for quiz, week in term.quizzes.items():
        places = _places(week.key) if term.weights[quiz] else {}
        for student, row in term.students.items():
            if quiz not in row.ids:
                continue
            for name, part in week.results.students[row.ids[quiz]].parts.items():
                if name in places and part.marks is not None:
                    title, kind, worth = places[name]
                    topic = topics[title]
                    for tally in (topic.whole, topic.kinds[kind], topic.students[student]):
                        tally.earned += as_float(part.marks)
                        tally.worth += worth
                    if part.mistake:
                        topic.kinds[kind].mistakes[part.mistake] += 1
    return dict(topics)


def why_behind(term: Term, row: TermRow) -> str:
    """Return why a student is falling behind, from the settled quizzes that count, or "" if they are keeping up."""
    counting = (score for quiz, score in row.scores.items() if term.weights[quiz])
    scores = [(float(score.share), score.state) for score in counting if score.share is not None]
    shares, recent = [share for share, _ in scores], scores[-RECENT:]
    if len(recent) == RECENT and all(state == "missing" for _, state in recent):
        return (
            "Has handed in nothing" if all(state == "missing" for _, state in scores) else "Missed the last two quizzes"
        )
    if len(shares) > RECENT and (was := fmean(shares[:-RECENT])) - max(shares[-RECENT:]) >= FALL:
        return f"Fell from {was:.0%} to {fmean(shares[-RECENT:]):.0%} in the last two quizzes"
    return f"Has under {LOW:.0%} so far" if row.so_far is not None and row.so_far < LOW else ""
