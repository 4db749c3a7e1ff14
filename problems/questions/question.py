"""A question as it was issued to one student: all that marking needs, in the form that the key stores.

These structs are saved as JSON in the records and in notebooks, so a field is never renamed, and a new one needs a
default. A part has an answer type of its own (`type`), and may be asked in another `form`: as one number, as a choice,
or as code. `Part.asked` is then the type of what the student really writes.
"""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any, Literal, TypeAlias

import msgspec
from msgspec.structs import force_setattr, replace

from problems.answers import AnyType, Number, exact
from problems.answers.base import AnswerType
from problems.answers.choice import Choice
from problems.answers.rounding import Precision, tolerance
from problems.answers.written import Written
from problems.questions.code import Function, Tested
from problems.questions.number_form import reduced

Form: TypeAlias = Literal["typed", "number", "choice", "code"]
_precision = lru_cache(256)(Precision)  # one is needed for each part that is marked


@lru_cache(256)
def total_worth(*marks: str) -> Fraction:
    """Return the sum of some parts' marks. Fractions are slow to add, and every student has the same marks."""
    return sum(map(exact.load, marks), Fraction(0))


class Part(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """One part of a question.

    `type` and `options` describe the ask's own answer; `answer` and `mistakes` are in the form asked.
    """

    ask: str  # the name of what the kind was asked for
    marks: str  # what it is worth, as a fraction's text
    type: AnyType
    # A factory, because msgspec omits a default only if it is the very same object, and a worker's copy is not.
    form: Form = msgspec.field(default_factory=lambda: "typed")
    options: tuple[Any, ...] = ()  # in the choice form, each option's stored value
    answer: Any = None  # the key, as its type stores it
    text: str = ""  # the key as a student would type it
    mistakes: tuple[tuple[str, Any], ...] = ()  # each named mistake, with the stored answer that it gives
    follows: tuple[str, ...] = ()  # the earlier parts whose answers this one can follow through from
    unreduced: Any = None  # in the number form, the answer that the number is made from
    code: Function | Tested | None = None  # in the code form, the function or the tests that are asked for
    decimals: int | None = None  # the places printed beside its box. None: the quiz's, with two significant digits
    tolerance: str = ""  # printed in place of the places, such as "0.05" or "2%"
    also: tuple[Any, ...] = ()  # other answers that earn the marks, in the form asked

    @property
    def worth(self) -> Fraction:
        return exact.load(self.marks)

    @property
    def is_written(self) -> bool:
        return type(self.type) is Written

    @property
    def asked(self) -> AnswerType:
        """Return the type of what the student writes."""
        if self.code:
            return self.code
        if self.form == "choice":
            return Choice(len(self.options))
        if self.form == "number" and not isinstance(self.type, Number):
            return Number(whole=not self.type.rounds, log2=self.type.log2)
        return self.type

    def precision(self, decimals: int) -> int:
        """Return the rounding rule that is printed beside this part's box. `decimals` is the quiz's."""
        return decimals if self.decimals is None else _precision(self.decimals, self.tolerance)

    def with_precision(self, precision: int) -> "Part":
        """Return this part with a rounding rule of its own, or with the quiz's if `precision` is a plain int."""
        if isinstance(precision, Precision):
            return replace(self, decimals=int(precision), tolerance=precision.tolerance)
        return replace(self, decimals=None, tolerance="")

    def held_to(self, shown: "Part", decimals: int) -> "Part":
        """Return this part under the rounding rule of `shown`, unless its own is more lenient.

        `shown` is this part as a student saw it before the quiz was corrected. They are not to lose marks for rounding
        as it asked. The part's own rule stays only if it is wider for some number of the key and narrower for none.
        """
        if not self.asked.rounds or not shown.asked.rounds:
            return self
        numbers = [number for number in exact.numbers_in(self.asked.load(self.answer)) if isinstance(number, Fraction)]
        printed, own = shown.precision(decimals), self.precision(decimals)
        is_lenient = any(tolerance(number, own) > tolerance(number, printed) for number in numbers)
        is_strict = any(tolerance(number, own) < tolerance(number, printed) for number in numbers)
        return self if is_lenient and not is_strict else self.with_precision(printed)

    @property
    def reduction(self) -> str:
        """Return how a student makes the one number of the number form, in Markdown."""
        return self.type.number_form_rule

    def posed(self, value: Any, decimals: int) -> Any:
        """Return a value of the part's own type as it would be written in the form asked.

        That is an option's letter in the choice form, or None if no option has the value.
        """
        if self.form == "choice":
            base: AnswerType = self.type
            pairs = zip(Choice(len(self.options)).letters, map(base.load, self.options))
            return next((letter for letter, option in pairs if base.accepts(value, option, decimals)), None)
        return reduced(self.type, value) if self.form == "number" else value

    def unposed(self, value: Any) -> Any:
        """Return a student's answer as a value of the part's own type, or None if its form cannot be turned back."""
        if self.form == "choice":
            return self.type.load(self.options[ord(value) - ord("A")])
        return value if self.asked is self.type else None  # a list cannot be got back from its one number

    def without_answers(self) -> "Part":
        """Return the part without its key, which makes it safe to put in a graded notebook."""
        code = self.code and self.code.bare()
        bare = Part(
            self.ask, self.marks, self.type.without_answers(), self.form, (None,) * len(self.options), code=code
        )
        return replace(bare, decimals=self.decimals, tolerance=self.tolerance)


class Criterion(msgspec.Struct, frozen=True, gc=False):
    """One row of a rubric. Its marks are negative for a deduction. The ordinary rows add up to the question's marks."""

    marks: str
    text: str
    bonus: bool = False  # it makes up for marks that were lost elsewhere in the question

    @property
    def shown(self) -> str:
        """Return the row's marks in words, such as "2 marks", "1 mark off" or "a bonus of 1 mark"."""
        amount = Fraction(self.marks)
        shown = f"{float(abs(amount)):.3g} mark{'s' * (abs(amount) != 1)}"
        return f"{shown} off" if amount < 0 else f"a bonus of {shown}" if self.bonus else shown


def share_of(ticked: Iterable[str]) -> Fraction:
    """Return the share of a question's marks that rubric rows with these shares earn: never below 0 or above 1."""
    return max(min(sum(map(Fraction, ticked), Fraction(0)), Fraction(1)), Fraction(0))


class Question(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """One student's question: its data, its parts with their keys, and its finished words."""

    kind: str
    given: dict[str, Any]  # the data that it prints, as JSON
    parts: dict[str, Part]
    intro: str = ""  # the instructor's own words, printed before the question
    figure: bool = True  # whether the kind's figure is shown, if it has one
    partial: bool = False  # whether a wrong list earns marks for its right entries
    credit: dict[str, str] = {}  # the share of a part's marks that each named mistake earns
    # The finished wording, compressed. Format 1 has it plain, and only for an instructor's own kind.
    words: bytes | dict[str, Any] = {}
    phrases: bytes = b""  # another variant's `words`, which these were compressed against. A key has them only once
    own: bool = False  # not of a built-in kind, even if it has the name of one
    source: str = ""  # an own kind's Python, where marking needs it
    rubric: tuple[Criterion, ...] = ()  # for a written question
    week: int = 0  # under which reports list it, where its author has said

    def __post_init__(self) -> None:
        # Records of format 1 have no `own` field. There, only an instructor's own kind has its words as a plain dict.
        if self.words and isinstance(self.words, dict):
            force_setattr(self, "own", True)

    @property
    def worth(self) -> Fraction:
        return total_worth(*[part.marks for part in self.parts.values()])

    @property
    def rubric_shares(self) -> list[str]:
        """Return each rubric row's share of the question's marks."""
        whole = sum(Fraction(row.marks) for row in self.rubric if Fraction(row.marks) > 0 and not row.bonus)
        return [str(Fraction(row.marks) / (whole or 1)) for row in self.rubric]

    def held_to(self, shown: "Question", decimals: int) -> "Question":
        """Return this question for a student who was shown another revision, and rounded as that one asked."""
        parts = {name: part.held_to(shown.parts.get(name, part), decimals) for name, part in self.parts.items()}
        return replace(self, parts=parts)

    @property
    def file_contents(self) -> dict[str, bytes]:
        """Return the contents of a programming question's data files, by their digests."""
        tested = (part.code for part in self.parts.values() if isinstance(part.code, Tested))
        return {digest: data for code in tested for digest, data in code.contents.items()}

    def with_file_contents(self, known: Mapping[str, bytes]) -> "Question":
        """Return the question with those of these contents that its data files have, and no others."""
        changed = {
            name: replace(part, code=part.code.with_contents(known))
            for name, part in self.parts.items()
            if isinstance(part.code, Tested) and part.code.files
        }
        return replace(self, parts=self.parts | changed) if changed else self

    def without_answers(self) -> "Question":
        """Return only what is needed to read answers to this question, which is safe to put in a graded notebook."""
        return Question(
            self.kind, {}, {name: part.without_answers() for name, part in self.parts.items()}, week=self.week
        )
