"""Choose which of a student's attempts counts: the latest, the first or the best, as the policy says.

A sound attempt with answers always wins over a damaged or blank one. If another attempt has different answers, and it
is not certain which came first, the choice is still made, but goes to a person.

An attempt is one hand-in: a file, a row of a table, or what was typed on the web page. A `Claim` (owners.py) is an
attempt that is taken to be this student's. An attempt's `run` numbers the run of `grade` that brought it in, and its
`origin` has what the LMS said of it. `Chooser.choose` is the way in: `_best` picks the attempt, and `_against` then
says of each of the others whether a person should look at it.

Three fields say how an attempt came:

- `channel` is the route that a quiz may allow, such as "files" or "paper". It is "saved" for answers that were left on
  the web page, and handed in for the student when their time ended.
- `origin.lms` is who delivered it: an LMS by name, WEB for our own web app, SCAN, "table" for a row of a spreadsheet
  (such as an online form's responses), or "" for a loose file, as from an e-mail.
- `file` ends in TYPED if the answers were typed on the web page, and were not in an uploaded notebook.

An `attachment` is a file that was never meant as a notebook, such as a photo of some working.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

import msgspec
from msgspec.structs import replace

from grader.matching.owners import Claim
from grader.matching.sorting import how_to_assign
from grader.reading.notebook.answers import UNTOUCHED
from grader.store.answers import Answer, typed_of
from grader.store.clock import Calendar
from grader.store.origins import SCAN, TYPED, WEB
from grader.store.results import Attempt, Concern, Counting

# A row of overrides.csv is about the work as it was when the row was first read. Editing it makes it a new decision.
ACCEPT = 'If the marks can stand, add "{student},checked" to overrides.csv, or change the comment of that row'
# The 2 of "quiz (2).ipynb" or "quiz-2.ipynb". kmquiz itself may have added " #3" to a name that was taken.
_COPY = re.compile(r"(?: ?\(([0-9]{1,4})\)|-([0-9]{1,2}))(?:\.[A-Za-z]+)*(?: #[0-9]+)?$")


class Chosen(msgspec.Struct, frozen=True, gc=False):
    """The attempt that counts, if any can be marked, with what a person should check or know about the choice."""

    attempt: Attempt | None = None
    concerns: tuple[Concern, ...] = ()
    notes: tuple[str, ...] = ()
    # The file that could not be marked. It still tells when and how the student handed in.
    unread: Attempt | None = None


def code_of(answer: Answer) -> str:
    """Return the code behind an answer, as one text."""
    return "\n".join(code.source.strip() for code in answer.code)


def answered_parts(attempt: Attempt) -> dict[str, str]:
    """Return what each answered part says."""
    answers = attempt.answers.items()
    return {name: typed_of(answer) + code_of(answer) for name, answer in answers if answer.typed not in UNTOUCHED}


def _copy_number(attempt: Attempt) -> int:
    """Return the number that a browser or an LMS adds to a repeated file's name, or 0."""
    copy = _COPY.search(attempt.file)
    return int(copy[1] or copy[2]) if copy else 0


def _two_senders(one: Attempt, other: Attempt) -> bool:
    """Return whether two attempts came from different accounts of one LMS."""
    accounts = one.origin.account, other.origin.account
    return one.origin.lms == other.origin.lms and all(accounts) and accounts[0] != accounts[1]


def _carries_on(earlier: Attempt, later: Attempt) -> bool:
    """Return whether the student had the earlier answers before them, so that a blank is meant to erase one.

    The web page and a notebook each keep their own answers, but do not show each other's. A table's row starts empty.
    """
    has_a_row = "table" in (earlier.origin.lms, later.origin.lms)
    # An attempt that was typed on the web page has a file's name that ends in TYPED.
    return not has_a_row and earlier.file.endswith(TYPED) == later.file.endswith(TYPED)


@dataclass(frozen=True)
class Chooser:
    """A chooser among one student's attempts at the quiz that has this name."""

    quiz: str
    counting: Counting = "latest"
    calendar: Calendar = field(default_factory=Calendar)

    def _by_time(self, one: Attempt, other: Attempt) -> int:
        """Return 1 if `one` has the later time, -1 if it has the earlier, and 0 if the times do not tell."""
        if not (one.origin.time and other.origin.time):
            return 0
        ours, theirs = (self.calendar.instant(attempt.origin.time) for attempt in (one, other))
        return (ours > theirs) - (ours < theirs)

    def _by_record(self, one: Attempt, other: Attempt) -> int:
        """Return the sign of their order by what an LMS recorded: times, or else Canvas's file numbers."""
        ours, theirs = one.origin.serial, other.origin.serial
        # The result is positive if `one` is later. A serial of 0 means that there is none.
        return self._by_time(one, other) or (ours and theirs and ours - theirs)

    def _is_surely_before(self, one: Attempt, other: Attempt) -> bool:
        """Return whether `one` was certainly handed in before `other`.

        With no times, the order in which they were graded tells, but only between downloads of one LMS or for a file
        that a TA adds by hand. A download may hold work that is older than anything else that has come.
        """
        # Within one run only times are sure. Canvas numbers the files of a single hand-in one after another too.
        if self._by_time(one, other) or one.run == other.run:
            return self._by_time(one, other) < 0
        if order := self._by_record(one, other):
            return order < 0
        if one.run > other.run:
            return False
        # Here `one` was graded in an earlier run. `came` is when kmquiz recorded it. Older records lack that, and then
        # the order of the runs stands. `zipped` is a file's date in its zip.
        if other.origin.time:
            return not one.came or self.calendar.instant(one.came) <= self.calendar.instant(other.origin.time)
        by_one_route = one.origin.lms != WEB and other.origin.lms in ("", one.origin.lms)
        return by_one_route and not (other.zipped and other.zipped < one.zipped)

    def _is_foreign(self, attempt: Attempt) -> bool:
        """Return whether an attempt is a notebook of another quiz."""
        return attempt.quiz not in ("", self.quiz)

    def _fault(self, attempt: Attempt) -> str:
        """Return why an attempt cannot be marked, or ""."""
        if self._is_foreign(attempt):
            return f'it is a notebook of the quiz "{attempt.quiz}", not of "{self.quiz}"'
        return attempt.fault

    def contenders(self, claims: Sequence[Claim]) -> list[Claim]:
        """Return the claims among which the policy chooses."""

        def fitness(claim: Claim) -> tuple[bool, ...]:
            """Rank a claim: by being markable, then a TA's choice, then not blank, then no mere attachment."""
            attempt = claim.attempt
            return not self._fault(attempt), bool(claim.assigned), bool(answered_parts(attempt)), not attempt.attachment

        top = max(map(fitness, claims))
        fit = [claim for claim in claims if fitness(claim) == top]
        # What was only saved carries on from a hand-in on the same page. It never displaces work that came otherwise.
        sent = [claim for claim in fit if claim.attempt.channel != "saved"]
        if sent and (self.counting == "first" or not all(claim.attempt.file.endswith(TYPED) for claim in sent)):
            fit = sent
        elif self.counting == "first":  # nothing was handed in, so the student was free to carry on
            fit = [max(fit, key=lambda claim: claim.attempt.run)]
        # A second account that turns up later may be anyone's, so it does not displace the first.
        first = min((claim.attempt for claim in fit), key=lambda attempt: (not attempt.origin.account, attempt.run))
        return [claim for claim in fit if not (claim.attempt.run > first.run and _two_senders(claim.attempt, first))]

    def _best(self, claims: Sequence[Claim], totals: Mapping[str, Fraction] | None = None) -> Claim:
        """Return the claim that counts. `totals` has each contender's marks, where the best is to count."""
        fit = self.contenders(claims)
        if totals:
            fit = [claim for claim in fit if totals[claim.attempt.id] == max(totals.values())]
        # Of attempts that are as good as each other, the first is the least likely to be late or doubted.
        wants_first = self.counting == "first" or totals
        sign, pick = (-1, min) if wants_first else (1, max)
        # Keep those that no other beats by the LMS's record. Among them, the run and then the file's name decide.
        ahead = [
            claim for claim in fit if all(sign * self._by_record(claim.attempt, other.attempt) >= 0 for other in fit)
        ]
        return pick(
            ahead or fit, key=lambda claim: (claim.attempt.run, _copy_number(claim.attempt), claim.attempt.file)
        )

    def _gives_way(self, other: Attempt, best: Claim) -> bool:
        """Return whether the rules leave no doubt that the best attempt counts in place of this other one.

        A claim is `assigned` if a TA chose it.
        """
        chosen = best.attempt
        if "paper" in (other.channel, chosen.channel):  # a person always chooses between paper and other work
            return False
        # Saved answers give way to a file that answers all their parts, unless they are known to be newer.
        if other.channel == "saved" and not chosen.file.endswith(TYPED):
            is_covered = answered_parts(other).keys() <= answered_parts(chosen).keys()
            return is_covered and not self._is_surely_before(chosen, other)
        # In these cases the order does not matter, but an attempt that could not be read might have been the one to
        # count.
        if not best.assigned and (self.counting == "best" or (self.counting == "first" and other.channel == "saved")):
            return not self._fault(other)
        # The other attempt answers a part that the chosen one leaves blank, and the student may not have meant to erase
        # it.
        if (
            self.counting == "latest"
            and not _carries_on(other, chosen)
            and answered_parts(other).keys() - answered_parts(chosen).keys()
        ):
            return False
        earlier, later = (chosen, other) if self.counting == "first" else (other, chosen)
        return self._is_surely_before(earlier, later)

    def _against(self, other: Attempt, best: Claim) -> tuple[str, str]:
        """Return why a person should look at an attempt that is not marked, or else a note.

        The result is the pair of them, of which at most one is not empty. The note says that it was passed over.
        """
        chosen, fault, two_senders = best.attempt, self._fault(other), _two_senders(other, best.attempt)
        if other.attachment:
            # A PDF or a photo that an LMS took later may be meant in place of the notebook.
            is_sent_later = bool(other.origin.lms) and self._is_surely_before(chosen, other)
            adds_nothing = not is_sent_later and self._by_time(other, chosen) <= 0
        else:
            # The same bubbles on a sheet with other data are other answers.
            is_other_sheet = other.origin.lms == chosen.origin.lms == SCAN and other.variant != chosen.variant
            adds_nothing = not fault and (
                not answered_parts(other) or (answered_parts(other) == answered_parts(chosen) and not is_other_sheet)
            )
        is_wrong_week = self._is_foreign(other) and other.run < chosen.run  # and the right download has come since
        if (adds_nothing and not (two_senders and answered_parts(other))) or is_wrong_week:
            return "", ""
        # `assigned.seen` has the attempts that the TA had before them when they chose.
        if (self._gives_way(other, best) and not two_senders) or (best.assigned and other.id in best.assigned.seen):
            return "", f"{chosen.file} is marked in place of {other.file}."
        if fault:
            why = f"but {fault}"
        else:
            why = "from another account" if two_senders else "with other answers"
        since = "has come since it was chosen" if best.assigned else "was handed in too"
        return f"This file is marked. {other.file} {since}, {why}.", ""

    def _with_way_back(self, chosen: Attempt, attempts: list[Attempt]) -> Attempt:
        """Return a loose file with the origin of the student's upload to an LMS, if there was one.

        A student may e-mail a copy of a damaged upload. It is as late as the upload, and its feedback goes to the LMS.
        """
        through_lms = [Claim(attempt) for attempt in attempts if attempt.origin.lms not in ("", "table", SCAN, WEB)]
        if chosen.origin.lms or not through_lms:
            return chosen
        origin = Chooser(self.quiz, calendar=self.calendar)._best(through_lms).attempt.origin
        own_time = {"time": chosen.origin.time, "unclear_time": ""} if chosen.origin.time else {}
        return replace(chosen, origin=replace(origin, **own_time))

    def choose(self, student: str, claims: Sequence[Claim], totals: Mapping[str, Fraction] | None = None) -> Chosen:
        """Return the attempt that counts. Where that is the best, `totals` has the marks of each contender by id."""
        best = self._best(claims, totals) if len(claims) > 1 else claims[0]
        chosen = best.attempt
        if fault := self._fault(chosen):
            remedy = "Ask for the notebook again and grade it, or give each part's marks in overrides.csv."
            concern = Concern(f"Not marked: {fault}.", remedy, chosen.file)
            return Chosen(None, (concern,), unread=None if self._is_foreign(chosen) else chosen)
        # The claim's doubt is about whose the attempt is. The attempt's own was raised when it came in.
        if len(claims) == 1 and not (best.doubt or chosen.doubt):
            return Chosen(chosen)
        verdicts = [self._against(claim.attempt, best) for claim in claims if claim is not best]
        reasons = filter(None, (best.doubt, chosen.doubt, *(reason for reason, _ in verdicts)))
        remedy = (
            f"{ACCEPT.format(student=student)}. Otherwise add {how_to_assign('NAME')} for the file that should count."
        )
        attempts = [claim.attempt for claim in claims if not self._is_foreign(claim.attempt)]
        return Chosen(
            self._with_way_back(chosen, attempts),
            tuple(Concern(reason, remedy, chosen.file) for reason in reasons),
            tuple(note for _, note in verdicts if note),
        )
