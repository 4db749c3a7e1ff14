"""Describe what an answer is made of, for code that offers a student something other than a text box.

The web app offers buttons and grids, a printed sheet has bubbles, and Moodle has blanks. None of them needs to know
every answer type. Each asks the type for three descriptions, any of which may be None:

    Choice(4).picks               one of "A", "B", "C" and "D"
    Matrix(2, 3).entry_layout     two rows of three numbers
    Line(2).comparisons           one equation in x and y

A type that gives none of them is simply typed, or written by hand.
"""

from typing import Literal, NamedTuple


class Picks(NamedTuple):
    """The description of an answer that is picked from a few values."""

    values: tuple[str, ...]  # as a student would type them. There are none if the question sets no limit
    noun: str = ""  # what the values name, such as "option" or "point"
    are_letters: bool = False  # the values are the letters of a choice's options
    several: bool = False  # any number of the values may be picked
    barred: tuple[int, ...] = ()  # the values that the question itself rules out
    points: int = 0  # if not 0, one value is picked for each of so many points
    positive_label: int | None = None  # where the values are two classes, the one that counts as "yes"


class EntryLayout(NamedTuple):
    """The description of an answer that has a fixed number of entries, laid out as one or more matrices."""

    shapes: tuple[tuple[int, int], ...]  # the rows and columns of each matrix. A plain list is one row
    depth: int  # of its brackets: 0 for one number, 1 for a list, 2 for a list of rows, and 3 for a list of matrices
    row_noun: str = ""  # what each row is, such as "centroid", where the rows are not those of a matrix
    is_point: bool = False  # the entries are the coordinates of one thing
    are_labels: bool = False  # the entries name clusters, and are not quantities
    free: Literal["sign", "scale"] | None = None  # what the student may choose, as for an eigenvector

    @property
    def rows(self) -> int:
        """Return the number of rows in the first matrix."""
        return self.shapes[0][0]

    @property
    def columns(self) -> int:
        """Return the number of columns in the first matrix."""
        return self.shapes[0][1]


class Comparisons(NamedTuple):
    """The description of an answer that is one linear equation, or a list of linear inequalities."""

    variables: str  # a letter for each, such as "xy"
    are_inequalities: bool = False


def numbers_up_to(count: int) -> tuple[str, ...]:
    """Return the texts "1", "2" and so on, up to `count`."""
    return tuple(str(number) for number in range(1, count + 1))
