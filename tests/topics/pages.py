"""The end of each topic's page is made from the kinds' own declarations: python -m tests.topics.pages [WEEK...]"""

import sys

from grader.kinds import find_kind
from grader.student.catalogue import example_command, reference
from problems.topics import TOPICS
from templates.passage import Table
from tests.support import ROOT

MARK = "<!-- The rest is written by python -m tests.topics.pages -->\n"


def path_of(week):
    return ROOT / f"docs/topics/{TOPICS[week].folder}.md"


def _markdown(block):
    if not isinstance(block, Table):
        return block
    rows = [block.head, ["---"] * len(block.head), *block.rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in rows)


def made_part(week):
    blocks = []
    for found in map(find_kind, TOPICS[week].kinds.split()):
        blocks += [f"## {found.kind.name}", *map(_markdown, reference(found)), f"```sh\n{example_command(found)}\n```"]
    return "\n" + "\n\n".join(blocks) + "\n"


def page(week):
    return path_of(week).read_text("utf-8").partition(MARK)[0] + MARK + made_part(week)


if __name__ == "__main__":
    for week in map(int, sys.argv[1:] or TOPICS):
        path_of(week).write_text(page(week), "utf-8")
