"""Cross-validation's data and its working."""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Annotated

from sympy import Rational

from problems.drawing.linear_models import Labelled
from problems.errors import InputError, Undefined
from problems.kind import about
from problems.maths.fits import Equations, Fit
from problems.maths.linear import ZERO
from problems.maths.points import Point, Points, least, total
from problems.questions.given import check_length, check_numbers, check_points, needed
from problems.topics.regularisation.penalties import check_lams

MAX_FITS, MAX_DIGITS = 200, 3000


class CrossValidation(Labelled, frozen=True):
    points: Points = ()
    y: Point = ()
    left_out: Annotated[int | None, about("the number of the one point that is held out")] = None
    folds: Annotated[int | None, about("how many consecutive blocks; by default each point is one")] = None
    lams: Annotated[Point | None, about("the values of ridge's λ to compare")] = None
    table: Annotated[Points | None, about("validation errors, a row for each λ, in place of `points` and `y`")] = None
    n: Annotated[int | None, about("how many points there are, where they are not given")] = None

    def __post_init__(self) -> None:
        if self.points or self.y or not (self.table or self.folds or self.n):
            super().__post_init__()
        if self.points and (self.table or self.n):
            raise InputError('"table" and "n" go in place of "points", not with them')
        if self.left_out is not None and (self.folds is not None or self.table):
            raise InputError('"left_out" holds out one point, so it cannot go with "folds" or "table"')
        if self.lams is not None and not 0 < len(self.lams) == len(set(self.lams)):
            raise InputError("lams must list different numbers")
        check_lams("lams", *self.lams or ())
        check_points(table=self.table)
        if self.table:
            check_length("table", self.table, len(self.lams or ()), 'values in "lams"')
            check_length("each row of table", self.table[0], self.blocks, "folds")
        if (self.points or self.n is not None) and self.count < max(2, self.folds or 0):
            raise InputError("there must be at least 2 points, and at least one for each fold")
        if self.folds is not None and self.folds < 2:
            raise InputError("folds must be at least 2")
        check_numbers("left_out", [self.left_out], self.count, "points")

    @property
    def count(self) -> int:
        return self.n or len(self.points)

    @property
    def blocks(self) -> int:
        """Return how many times a part of the data is held out."""
        return 1 if self.left_out else self.folds or (len(self.table[0]) if self.table else self.count)

    @property
    def held_out(self) -> list[range]:
        """Return the numbers of each fold's points. The first folds take any points that are left over."""
        if self.left_out:
            return [range(self.left_out, self.left_out + 1)]
        size, larger = divmod(self.count, self.blocks)
        ends = accumulate([size + (fold < larger) for fold in range(self.blocks)], initial=1)
        return [range(*pair) for pair in pairwise(ends)]

    @property
    def models(self) -> int:
        return self.blocks * len(self.lams or [ZERO])

    @property
    def training(self) -> int:
        if not self.left_out and needed(self.count or None, '"n"') % self.blocks:
            raise Undefined("the folds differ in size")
        return self.count - (1 if self.left_out else self.count // self.blocks)


@dataclass(frozen=True)
class Fold:
    numbers: range
    trained: Fit
    equations: Equations
    held: Fit


@dataclass(frozen=True)
class Validation:
    """The working of a cross-validation. `peeking` is the mistake of training on the held-out points too."""

    g: CrossValidation
    peeking: bool = False

    def _fold(self, numbers: range, lam: Rational) -> Fold:
        features, y, first, after = self.g.features, self.g.y, numbers.start - 1, numbers.stop - 1
        rest = (features, y) if self.peeking else (features[:first] + features[after:], y[:first] + y[after:])
        equations = Equations.of(*rest, lam)
        held = Fit(features[first:after], y[first:after], equations.weights)
        return Fold(numbers, Fit(*rest, equations.weights), equations, held)

    @cached_property
    def runs(self) -> list[list[Fold]]:
        """Return the folds, for each λ."""
        needed(self.g.points or None, '"points" and "y"')
        if self.g.models > MAX_FITS:
            raise Undefined(f"it takes more than {MAX_FITS} fits")
        return [[self._fold(numbers, lam) for numbers in self.g.held_out] for lam in self.g.lams or [ZERO]]

    @cached_property
    def table(self) -> Points:
        return self.g.table or tuple([tuple([fold.held.mse for fold in run]) for run in self.runs])

    @cached_property
    def errors(self) -> Point:
        if any(sum(len(str(error.q)) for error in row) > MAX_DIGITS for row in self.table):
            raise Undefined("its exact value is too long to write")
        return tuple([total(row, len(row)) for row in self.table])

    @property
    def place(self) -> int:
        """Return the place of the best λ, counted from 0. The smallest λ wins a tie."""
        lams = self.g.lams or (ZERO,)
        return min((at - 1 for at in least(self.errors)), key=lams.__getitem__)

    @property
    def best(self) -> Rational:
        return needed(self.g.lams, '"lams"')[self.place]

    @property
    def fold(self) -> Fold:
        needed(self.g.left_out, '"left_out"')
        return self.runs[self.place][0]

    @property
    def weights(self) -> Point:
        return self.fold.equations.weights
