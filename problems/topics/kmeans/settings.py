"""The settings that the K-means kinds share."""

from typing import Annotated, Literal

from problems.kind import Settings, about


class Layout(Settings, frozen=True):
    k: Annotated[int, about("how many clusters", 1, 8)] = 0
    dimensions: Annotated[int, about("2 unless stated; three have no figure", 1, 3)] = 0

    @property
    def count(self) -> int:
        return 0

    @property
    def centres(self) -> int:
        return self.k


class Sizes(Layout, frozen=True):
    n: Annotated[int, about("how many points", 1, 30)] = 0

    @property
    def count(self) -> int:
        return self.n


class Passes(Sizes, frozen=True):
    start: Annotated[Literal["labels", "centroids"] | None, about("what the question gives to start from")] = None
    empty: Annotated[bool, about("one cluster loses all its points; otherwise none ever does")] = False


class Running(Passes, frozen=True):
    ties: Annotated[bool, about("the run may meet ties, though it then mostly forgives a wrong rule or distance")] = (
        False
    )


class Seeding(Sizes, frozen=True):
    picked: Annotated[int, about("how many picks have been made", 1, 8)] = 0

    @property
    def centres(self) -> int:
        return max(self.k, self.picked)
