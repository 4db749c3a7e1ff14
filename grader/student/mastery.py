"""Work out what a student has mastered, and which mistakes should come back for practice.

A wrong answer schedules a `Review` of its mistake. Each time that the student avoids it when it is due, it is put off
for longer, until it is dropped. Nothing here is stored or reads a clock: the student's first answers are the facts, and
the rest is derived from them.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from typing import Literal, NamedTuple

RIGHT_ANSWERS, DAYS = 3, 2  # a skill is mastered by so many right answers in a row, on so many different days
INTERVALS = (0, 1, 3)  # the days before a mistake comes back: first, and after each time that it is avoided
COMEBACK = 1  # other questions that come between a mistake and its first return
UNNAMED = ""  # stands for the mistake, where a wrong answer is none of the named ones

Verdict = Literal["right", "helped", "wrong"]


class Skill(NamedTuple):
    """A kind of question in one week. Some kinds, such as `concept`, are in every week."""

    week: int
    kind: str


class SkillMistake(NamedTuple):
    """One way of going wrong, with the question in which it can be made again."""

    skill: Skill
    ask: str
    name: str


@dataclass(frozen=True)
class FirstAnswer:
    """A student's first answer to one question. It is "helped" if it was right after a hint or a step."""

    day: date
    skill: Skill
    ask: str
    verdict: Verdict
    made: tuple[str, ...] = ()  # the named mistakes that it shows
    catches: tuple[str, ...] = ()  # the named mistakes that would have given a wrong answer on these data
    origin: str = "medium"  # the difficulty, or the quiz's question, by which others like it are drawn


@dataclass(frozen=True)
class Review:
    """A mistake, and the date on which it next comes back for practice."""

    mistake: SkillMistake
    origin: str
    due: date
    made_at: int  # how many answers the student had given when they last made it
    avoided: int = 0  # how often since then


@dataclass
class Record:
    """A student's record on one skill."""

    answers: int = 0
    right: int = 0
    run: list[date] = field(default_factory=list)  # the day of each unaided right answer since the last wrong one


@dataclass
class Progress:
    """A student's progress, as worked out from their answers."""

    records: dict[Skill, Record] = field(default_factory=dict)
    reviews: dict[SkillMistake, Review] = field(default_factory=dict)
    answers: int = 0

    def is_mastered(self, skill: Skill) -> bool:
        """Return whether the skill has a long enough run of right answers, and no mistake still to review."""
        run = self.records.get(skill, Record()).run
        has_mistakes = any(mistake.skill == skill for mistake in self.reviews)
        return len(run) >= RIGHT_ANSWERS and len(set(run)) >= DAYS and not has_mistakes

    def due(self, today: date) -> list[Review]:
        """Return the mistakes that should come back by today, with the longest overdue first."""
        return sorted(
            (review for review in self.reviews.values() if review.due <= today), key=lambda review: review.due
        )

    def weakest(self, skills: Iterable[Skill], today: date) -> list[Skill]:
        """Return the skills in the order in which they need practice.

        A skill that can gain nothing more today waits, and one that is mastered comes last. The rest go by their
        share of right answers, in which a skill that has not been tried counts as half right.
        """

        def strength(skill: Skill) -> tuple[bool, bool, float]:
            record = self.records.get(skill, Record())
            is_done_today = len(record.run) >= RIGHT_ANSWERS and record.run[-1] == today
            share_right = (record.right + 1) / (record.answers + 2)  # as if they began with one right and one wrong
            return self.is_mastered(skill), is_done_today, share_right

        return sorted(skills, key=strength)

    def next_review(self, skills: Collection[Skill], today: date) -> Review | None:
        """Return the mistake among these skills that the next question should be about, if there is one."""
        ready = (review for review in self.due(today) if review.due < today or self._has_rested(review))
        return next((review for review in ready if review.mistake.skill in skills), None)

    def _has_rested(self, review: Review) -> bool:
        """Return whether enough other questions have come since the mistake was made."""
        return review.avoided > 0 or self.answers - review.made_at >= COMEBACK

    def add(self, answer: FirstAnswer) -> None:
        """Take account of one more answer. One that was "helped" neither breaks a run nor adds to it."""
        self.answers += 1
        record = self.records.setdefault(answer.skill, Record())
        record.answers += 1
        if answer.verdict == "wrong":
            record.run.clear()
            for name in answer.made or (UNNAMED,):
                mistake = SkillMistake(answer.skill, answer.ask, name)
                self.reviews[mistake] = Review(mistake, answer.origin, answer.day, self.answers)
        elif answer.verdict == "right":
            record.right += 1
            record.run.append(answer.day)
            for name in (*answer.catches, UNNAMED):
                self._avoid(SkillMistake(answer.skill, answer.ask, name), answer.day)

    def _avoid(self, mistake: SkillMistake, day: date) -> None:
        """Put off a mistake that was due and has been avoided. Avoiding it early shows no lasting memory."""
        review = self.reviews.get(mistake)
        if review is None or day < review.due:
            return
        avoided = review.avoided + 1
        if avoided == len(INTERVALS):
            del self.reviews[mistake]
        else:
            self.reviews[mistake] = replace(review, due=day + timedelta(INTERVALS[avoided]), avoided=avoided)


def progress_of(answers: Iterable[FirstAnswer]) -> Progress:
    """Return what follows from a student's answers, which are given oldest first."""
    progress = Progress()
    for answer in answers:
        progress.add(answer)
    return progress
