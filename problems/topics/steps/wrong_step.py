"""Finding the wrong step in a worked solution that makes one named mistake."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated, Literal

from numpy.random import Generator

from problems.answers import Number, to_sympy
from problems.errors import InputError, Undefined, unknown
from problems.kind import Ask, Given, Kind, Settings, about
from problems.topics import DEFAULT_WEEK
from problems.topics.steps.methods import Method, Values, methods_of

VISIBLE = Fraction(1, 50)  # a smaller difference could be taken for rounding
Shown = Literal["rules", "arithmetic", "values"]


class Worked(Given, frozen=True):
    method: Annotated[str, about("the method's name")]
    numbers: Annotated[dict[str, int], about("a whole number for each name that the method varies")]
    mistake: Annotated[str, about("the mistake that the solution makes")]
    shown: Annotated[Shown, about("each step has its `rules` too, its `arithmetic`, or only its `values`")] = (
        "arithmetic"
    )

    def __post_init__(self) -> None:
        if self.method not in methods_of():
            raise unknown("method", self.method, methods_of())
        method = methods_of()[self.method]
        if self.mistake not in method.mistakes:
            raise unknown(f"{self.method} mistake", self.mistake, method.mistakes)
        ranges = method.vary.items()
        if self.numbers.keys() != method.vary.keys() or not all(a <= self.numbers[x] <= b for x, (a, b) in ranges):
            raise InputError("numbers must have " + ", ".join(f"{x} from {a} to {b}" for x, (a, b) in ranges))


class Choosing(Settings, frozen=True):
    week: Annotated[int | str, about('the week, or a run of weeks such as "1-4"; 3 unless `method` is stated')] = 0
    method: Annotated[str, about("the method; unless stated, any of the week's")] = ""


@dataclass(frozen=True)
class Comparison:
    """The values of the printed solution, beside those of a right one."""

    method: Method
    step: int  # the wrong one, from 1
    printed: Values
    right: Values

    def gap(self, name: str) -> Fraction:
        return abs(Fraction(self.printed[name]) - Fraction(self.right[name]))

    @property
    def shows(self) -> bool:
        """Return whether the mistake plainly changes a value of its own step."""
        return any(self.gap(name) >= VISIBLE for name in self.method.steps[self.step - 1].wrong)


def compare(g: Worked) -> Comparison:
    method = methods_of()[g.method]
    data, step = method.data(g.numbers), method.mistakes.index(g.mistake) + 1
    made = Comparison(method, step, method.carried_out(data, g.mistake), method.carried_out(data, None))
    if not made.shows:
        raise Undefined("with these numbers the mistake changes too little to be seen")
    return made


def settle(s: Choosing) -> Choosing:
    if not s.method:
        s = s.unless_stated(week=DEFAULT_WEEK)
    offered = methods_of(s.week or "1-12")
    if s.method and s.method not in offered:
        raise unknown(f"week {s.week} method" if s.week else "method", s.method, offered)
    return s


def propose(rng: Generator, s: Choosing) -> Iterator[Worked]:
    """Yield numbers for one mistake. It is drawn first, so that every step is as likely to be the wrong one."""
    name = s.method or str(rng.choice(list(methods_of(s.week))))
    method = methods_of()[name]
    mistake = str(rng.choice(method.mistakes))
    shown: Shown = s.level("rules", "arithmetic", "values")
    lows, highs = zip(*method.vary.values())
    while True:
        yield Worked(name, dict(zip(method.vary, rng.integers(lows, highs, endpoint=True).tolist())), mistake, shown)


def last_step(g: Worked, made: Comparison) -> int | None:
    return len(made.method.steps) if made.step < len(made.method.steps) else None


KIND: Kind[Worked, Comparison] = Kind(
    name="wrong-step",
    about="Find the one wrong step in a worked solution from any week, and put its answer right.",
    given=Worked,
    work=compare,
    asks={
        "step": Ask(
            about="the number of the wrong step",
            type=lambda g: Number(whole=True, most=len(methods_of()[g.method].steps)),
            answer=lambda g, made: made.step,
            mistakes=[("last-step-blamed", last_step)],
        ),
        "result": Ask(
            about="the right answer to the solution's task",
            type=lambda g: Number(log2=methods_of()[g.method].is_in_bits),
            answer=lambda g, made: to_sympy(made.right[made.method.result]),
            mistakes=[("mistake-kept", lambda g, made: to_sympy(made.printed[made.method.result]))],
            catches=("mistake-kept",),
        ),
    },
    settings=Choosing,
    settle=settle,
    propose=propose,
    suits=lambda g, made, s: made.gap(made.method.result) >= VISIBLE,
    tabular=False,
)
