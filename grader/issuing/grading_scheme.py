"""Read and check the tables of course.toml that say how a term adds up: [grading] and [[outside]].

For example:

    [grading]
    groups = { weekly = { best = 10 } }
    total = "0.3*weekly + 0.6*final + 0.1*viva"
    letters = { A = 80, B = 65, F = 0 }

Each name in the total is a percentage: of a quiz, of a group of quizzes, or of an outside mark, which was given
elsewhere. A `Listing` is a quiz's entry in the course file. grader/terms/scheme.py applies the `Scheme` that is read
here.
"""

import re
from collections.abc import Collection
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from grader.store.course import Listing, Outside, Scheme
from problems.errors import InputError, unknown
from problems.parsing.formula import calculate
from problems.parsing.values import Refused, Unreadable
from problems.questions.stated import converted

# Term.csv has these columns, so no quiz or group may take their names.
COLUMNS = ("student", "name", "section", "total", "letter")
Number = int | float


class OutsideEntry(msgspec.Struct, frozen=True):
    """One [[outside]] table: marks that come from elsewhere, such as a viva's."""

    name: str
    file: str
    out_of: Annotated[int, Meta(gt=0)] | Annotated[float, Meta(gt=0)]


class GroupEntry(msgspec.Struct, frozen=True):
    """The rule for one group of quizzes: how many of a student's best count."""

    best: Annotated[int, Meta(ge=1)] | None = None


class GradingEntry(msgspec.Struct, frozen=True):
    """The [grading] table. `total` is a formula, and `letters` has the least total for each letter."""

    groups: dict[str, dict[str, Any]] = {}
    total: str = ""
    letters: dict[str, Number] = {}


def formula_name(name: str) -> str:
    """Return what a quiz, a group or an outside mark is called in the formula for the total."""
    return re.sub(r"\W", "_", name)


def outside_of(stated: dict[str, Any], folder: Path) -> Outside:
    """Return the outside mark that an [[outside]] table states, without the marks. `folder` holds the course file."""
    entry = converted(stated, OutsideEntry, "setting")
    return Outside(entry.name, str((folder / entry.file).resolve()), str(Fraction(str(entry.out_of))))


def _check_total(total: str, names: list[str]) -> None:
    """Refuse a formula for the total that does not give one number. It is tried on made-up marks."""
    if re.search(r"[0-9] ?%", total):
        raise InputError('in total, write a weight as a decimal: "0.3*weekly", and not "30% weekly".')
    try:
        value = calculate(total, {name: Fraction(50 + position) for position, name in enumerate(names)})
    except (Unreadable, Refused) as reason:
        raise InputError(f"total cannot be worked out: {reason}.") from None
    if not isinstance(value, Fraction):
        raise InputError("total must come to one number.")


def term_names(listings: list[Listing]) -> dict[str, str]:
    """Return each quiz's name by what the formula may call it: its name, or its file's."""
    by_file = {formula_name(Path(listing.file).stem): listing.name for listing in listings}
    return by_file | {formula_name(listing.name): listing.name for listing in listings}


def scheme_of(stated: dict[str, Any], listings: list[Listing], outside: list[Outside]) -> Scheme:
    """Return the grading scheme that the [grading] table states."""
    entry = converted(stated, GradingEntry, "setting")
    groups = [listing.group for listing in listings if listing.group]  # once for each quiz
    best: dict[str, int] = {}
    for name, rule in entry.groups.items():
        if name not in groups:
            raise unknown("group", name, dict.fromkeys(groups))
        count = converted(rule, GroupEntry, "setting of a group").best
        if count and count > groups.count(name):
            raise InputError(f"the best {count} of {name} are to count, but that group has {groups.count(name)}.")
        if count:
            best[name] = count
    names = [*dict.fromkeys(groups), *(mark.name for mark in outside), *(listing.name for listing in listings)]
    column_names = [formula_name(name) for name in (*COLUMNS, *names)]
    for name in names:
        if column_names.count(formula_name(name)) > 1:
            raise InputError(f'"{name}" would head two columns of the term. Give the quiz, group or mark another name.')
    if entry.total:
        _check_total(entry.total, list(dict.fromkeys((*map(formula_name, names), *term_names(listings)))))
    elif outside or best:
        raise InputError('say how the marks add up, as in total = "0.3*weekly + 0.7*final".')
    least_totals = {letter: Fraction(str(bound)) for letter, bound in entry.letters.items()}
    if least_totals and (min(least_totals.values()) != 0 or len(set(least_totals.values())) < len(least_totals)):
        raise InputError("each letter needs a least total of its own, and the lowest must be 0, as in F = 0.")
    return Scheme(best, entry.total, {letter: str(bound) for letter, bound in least_totals.items()}, tuple(outside))


def check_groups_count(scheme: Scheme, listings: list[Listing], listed_groups: Collection[str]) -> None:
    """Refuse a group that [grading] never mentions, since it may be a misspelling of a group that counts."""
    words = set(re.findall(r"\w+", scheme.total))
    # A total that uses no group at all has no group to be misspelt.
    if not any(formula_name(listing.group) in words for listing in listings):
        return
    named_quizzes = {quiz for word, quiz in term_names(listings).items() if word in words}
    for listing in listings:
        is_counted = listing.name in named_quizzes or formula_name(listing.group) in words
        if listing.group and listing.group not in listed_groups and not is_counted:
            raise InputError(
                f'{listing.name} is in the group "{listing.group}", which the total does not use. Correct the name or, '
                f'if that group is only to be shown, add "{listing.group}" = {{}} to groups.'
            )


def check_letters_can_differ(scheme: Scheme, listings: list[Listing]) -> None:
    """Refuse a scheme under which 1% in everything earns the best letter, as when 80% is written 0.8, or 30% as 30."""
    if len(scheme.letters) < 2:
        return
    others = (*(listing.group for listing in listings if listing.group), *(mark.name for mark in scheme.outside))
    one_percent_each = dict.fromkeys((*term_names(listings), *map(formula_name, others)), Fraction(1))
    try:
        total = calculate(scheme.total, one_percent_each) if scheme.total else 1
    except (Unreadable, Refused):  # a curve need not have a value there
        return
    best_letter = max(scheme.letters, key=lambda letter: Fraction(scheme.letters[letter]))
    if total >= Fraction(scheme.letters[best_letter]):
        raise InputError(
            f"1% in everything would earn {best_letter}. Write the letters' totals in percent, as in A = 80, and the "
            'weights as decimals, as in "0.3*weekly".'
        )
