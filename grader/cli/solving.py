"""The commands about the kinds of question themselves: kinds and solve.

A kind is one sort of question, such as a step of k-means, and its givens are its data. `kinds` describes them, and
`solve` works one out on the user's own data. An ask is one thing that a kind can work out.
"""

import json
import sys
from pathlib import Path

from click import argument, command, option

from grader.cli import arguments
from grader.cli.arguments import PATH
from problems.errors import InputError


@command()
@argument("kind", required=False)
@option("--week", metavar="N", help="List one week, or a run such as 1-4.")
def kinds(kind: str | None, week: str | None) -> None:
    """List the kinds of question, or describe one."""
    from grader.kinds import find_kind
    from grader.student import catalogue
    from templates.media.terminal import terminal

    if kind is None:
        print("\n".join(catalogue.listing(Path(), week)))
        return
    found = find_kind(kind, Path())
    print(terminal(catalogue.described(found)))
    print(f"\nFor its working, run:\n{catalogue.example_command(found)}")


def _kind_and_options(words: tuple[str, ...]) -> tuple[str, dict[str, str]]:
    """Return the kind and the options in a command's words.

    The options depend on the kind, so they are read here. One with no value, such as --intercept, is true.
    """
    names, options = [], {}
    waiting = ""  # the option whose value may be the next word
    for word in words:
        if word.startswith("--"):
            name, equals, value = word.removeprefix("--").partition("=")
            options[name] = value if equals else "true"
            waiting = "" if equals else name
        elif waiting:
            options[waiting], waiting = word, ""
        else:
            names.append(word)
    if len(names) != 1:
        raise InputError('give one kind, and put each option\'s value in quotes: solve lloyd --points "0, 2, 3" ...')
    return names[0], options


@command(context_settings={"ignore_unknown_options": True})
@argument("words", nargs=-1, required=True, metavar="KIND [--NAME VALUE]...")
@option("--given", type=PATH, help="A JSON or TOML file of the data. Options add to it.")
@option("--table", type=PATH, help="A CSV file of the points. If the kind takes labels, they are its last column.")
@arguments.as_json
@option("--html", type=PATH, help="Also write a page with figures.")
def solve(words: tuple[str, ...], given: Path | None, table: Path | None, as_json: bool, html: Path | None) -> None:
    """Show exact working for your own data.

    Give a kind and its givens, as in: centroid --points "(1, 2), (3, 4)" --labels "1 1". `kmquiz kinds KIND` lists
    them.
    """
    from grader.kinds import find_kind
    from grader.store.folder import write_whole
    from grader.store.tables import MAX_BYTES, text_in
    from grader.student.solving import solution_of
    from grader.student.typed_data import given_as_typed, given_in

    name, options = _kind_and_options(words)
    found = find_kind(name, Path())
    if table:
        options["points"] = text_in(table, MAX_BYTES) or ""
    typed = given_as_typed(found.kind, options, prefix="--", labelled=bool(table))
    solution = solution_of(found, (given_in(given) if given else {}) | typed)
    if html:
        write_whole(html, solution.page())
    print(json.dumps(solution.answers) if as_json else solution)
    for ask, reason in solution.undefined.items() if as_json else ():
        print(f"No {ask}: {reason}.", file=sys.stderr)


COMMANDS = [kinds, solve]
