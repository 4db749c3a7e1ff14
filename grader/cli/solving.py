"""Commands about the kinds themselves."""

import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from grader.cli.arguments import AsJson

app = Typer()
Numbers = Annotated[str | None, Option(metavar="NUMBERS")]


@app.command()
def solve(
    kind: Annotated[str, Argument(metavar="KIND", help="Such as lloyd, assign, bisector or kpp-next.")],
    given: Annotated[Path | None, Option(help="A JSON or TOML file of the data. Options add to it.")] = None,
    points: Annotated[str | None, Option(metavar="LIST", help='As in "(1, 2), (3, 4)".')] = None,
    centroids: Annotated[str | None, Option(metavar="LIST")] = None,
    labels: Numbers = None,
    pair: Numbers = None,
    chosen: Numbers = None,
    target: Numbers = None,
    sequence: Numbers = None,
    point: Numbers = None,
    cluster: Numbers = None,
    candidates: Annotated[str | None, Option(metavar="LIST")] = None,
    k: Numbers = None,
    as_json: AsJson = False,
    html: Annotated[Path | None, Option(help="Also write a page with figures.")] = None,
) -> None:
    """Show exact working for your own data."""
    stated = {name: text for name, text in locals().items() if isinstance(text, str) and name != "kind"}
    from grader.store.folder import write_whole
    from grader.student import solving

    data = solving.given_in(given) if given else {}
    solution = solving.solve(kind, data | {name: solving.given_as_typed(name, text) for name, text in stated.items()})
    if html:
        write_whole(html, solution.page())
    print(json.dumps(solution.answers) if as_json else solution)
    for ask, reason in solution.undefined.items() if as_json else ():
        print(f"No {ask}: {reason}.", file=sys.stderr)
