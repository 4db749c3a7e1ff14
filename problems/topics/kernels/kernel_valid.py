"""Which functions are kernels, and which one a feature map gives."""

from collections.abc import Iterator
from typing import Annotated, get_args

from numpy.random import Generator

from problems.answers import Number, Set
from problems.errors import InputError, Undefined
from problems.kind import Ask, Given, Kind, Settings, about
from problems.maths.points import places_of
from problems.questions.given import needed
from problems.topics.kernels.candidates import Candidate, Features, Form

MAX_CANDIDATES = 8
FORMS: tuple[Form, ...] = get_args(Form)
Maps = Annotated[bool, about("`matching` gives the function, and lists the feature maps to choose from")]


class Functions(Given, frozen=True):
    candidates: Annotated[tuple[Candidate, ...], about("each has a `form`, with its `a`, `b` and `p`")]
    map: Annotated[Features, about("a feature map, in which `[c, i, j]` is √c·x₁ⁱ·x₂ʲ")] | None = None
    maps: Maps = False

    def __post_init__(self) -> None:
        if not 0 < len(self.candidates) <= MAX_CANDIDATES:
            raise InputError(f"candidates must list 1 to {MAX_CANDIDATES} functions")
        if self.map is not None:
            if not self.map or any(c < 1 or min(i, j) < 0 for c, i, j in self.map):
                raise InputError("each feature of map is [c, i, j], where c is above 0 and no power is negative")
            if len({(i, j) for _, i, j in self.map}) < len(self.map):
                raise InputError("map has two features with the same powers: add their c and list one")
        if self.maps and not (
            self.map and all(candidate.valid and candidate.features for candidate in self.candidates)
        ):
            raise InputError('"maps" needs "map", and kernels of the forms "power", "sum" and "weighted"')

    @property
    def matching(self) -> int:
        wanted = set(needed(self.map, '"map"'))
        if any(candidate.features is None for candidate in self.candidates):
            raise Undefined('a feature map is matched only against the forms "power", "sum" and "weighted"')
        found = [
            number for number, candidate in enumerate(self.candidates, 1) if set(candidate.features or ()) == wanted
        ]
        if len(found) != 1:
            raise Undefined(f"{len(found)} of the functions have this feature map")
        return found[0]


def judged(g: Functions, fault: str) -> list[int]:
    """Return the answer of someone who does not look for this fault."""
    passed = (candidate.valid or (candidate.witness and candidate.witness.fault == fault) for candidate in g.candidates)
    return places_of(passed)


class Count(Settings, frozen=True):
    n: Annotated[int, about("how many functions: 4, 5 or 6 by difficulty", 4, 6)] = 0
    maps: Maps = False


def settle(settings: Count) -> Count:
    settings.require(len(settings.asks) == 1, "ask", "a function with a feature map is valid, so ask these apart")
    settings.require(not settings.maps or "matching" in settings.asks, "maps", 'it applies only to the ask "matching"')
    return settings.unless_stated(n=settings.level(4, 5, 6))


def _candidate(rng: Generator, form: Form, valid: bool, subtle: bool) -> Candidate:
    """Return a random function of this form, which is a kernel if `valid`.

    Unless it is `subtle`, one that is no kernel is asymmetric or has a negative k(x, x).
    """
    while True:
        a, b, p = rng.integers((-4, -4, 1), (5, 5, 4)).tolist()
        made = Candidate(form, a, b, p) if form in ("power", "sum", "weighted") else Candidate(form, a, b)
        plain = a * b != 0 or (form == "wave" and (a == 0) != (b == 0))
        if not plain or made.valid != valid or (form == "power" and (a < 0 or p == 1)):
            continue
        if valid or (made.witness and (subtle or made.witness.fault != "determinant")):
            return made


def _lookalikes(rng: Generator, s: Count) -> Functions:
    p, (a, b) = s.level(2, 2, 3), sorted(rng.choice(4, 2, replace=False) + 1)
    pool = [Candidate(form, int(x), int(y), p) for form in FORMS[:3] for x, y in ((a, b), (b, a))]
    chosen = tuple(pool[at] for at in rng.permutation(len(pool))[: s.n])
    return Functions(chosen, chosen[rng.integers(s.n)].features, s.maps)


def propose(rng: Generator, s: Count) -> Iterator[Functions]:
    while "matching" in s.asks:
        yield _lookalikes(rng, s)
    while True:
        truths = (rng.random(s.n) < 0.5).tolist()
        forms = [FORMS[at] for at in rng.permutation(s.level(6, 8, 8)) if FORMS[at] != "distance"]
        # No distance with both its terms is a kernel, so it stands in for any form that is to be invalid.
        chosen = [*forms, *forms][: s.n]
        if not truths[at := int(rng.integers(s.n))] and s.difficulty != "easy":
            chosen[at] = "distance"
        if any(truths) and not all(truths):
            yield Functions(tuple(_candidate(rng, *choice, s.difficulty == "hard") for choice in zip(chosen, truths)))


def suits(g: Functions, holding: list[bool], s: Count) -> bool:
    """Return whether the functions differ, and whether skipping a test that this difficulty needs would be punished."""
    faults = {candidate.witness.fault for candidate in g.candidates if not candidate.valid and candidate.witness}
    needed_faults = {"asymmetric", "determinant"} if s.difficulty == "hard" else {"asymmetric"}
    return len(set(g.candidates)) == s.n and ("matching" in s.asks or needed_faults <= faults)


KIND: Kind[Functions, list[bool]] = Kind(
    name="kernel-valid",
    about="Which of a few functions are kernels, each with a feature map or a witness in the solution.",
    given=Functions,
    work=lambda g: [candidate.valid for candidate in g.candidates],
    asks={
        "valid": Ask(
            about="the functions that are kernels",
            type=lambda g: Set(len(g.candidates), "function"),
            answer=lambda g, holding: places_of(holding),
            mistakes=[
                ("symmetry-not-checked", lambda g, _: judged(g, "asymmetric")),
                ("diagonal-not-checked", lambda g, _: judged(g, "negative")),
                ("pairs-not-checked", lambda g, _: judged(g, "determinant")),
                ("listed-the-invalid", lambda g, holding: places_of(not holds for holds in holding)),
            ],
        ),
        "matching": Ask(
            about="the function that a feature `map` gives; with `maps`, the number of that map",
            type=lambda g: Number(whole=True, most=len(g.candidates)),
            answer=lambda g, _: g.matching,
        ),
    },
    settings=Count,
    settle=settle,
    propose=propose,
    suits=suits,
    tabular=False,
)
