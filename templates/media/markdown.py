"""Write a passage (Markdown with TeX formulas, tables and figures) as the Markdown of a notebook's text cell.

Paragraphs stay as they are, a table becomes a Markdown table, and a figure becomes a PNG image inside the text.
"""

import re

from templates.passage import FORMULA, Block, Passage, Table, escaped

# An escaped dollar sign. Formulas and code are matched only so that any inside them is left alone.
_DOLLAR = re.compile(rf"{FORMULA.pattern}|\\\$")


def _block(block: Block) -> str:
    if isinstance(block, str):
        if r"\$" not in block:
            return block
        # JupyterLab takes even two escaped dollars for maths, unless they are in different elements.
        return _DOLLAR.sub(lambda match: "<span>&#36;</span>" if match[0] == r"\$" else match[0], block)
    if isinstance(block, Table):
        rows = [block.head, [":-:"] * len(block.head), *block.rows]
        return "\n".join([f"| {' | '.join(row)} |" for row in rows])
    from templates.figures.png import data_uri  # only a figure is worth the loading of NumPy and Pillow

    return f"![{escaped(block.alt)}]({data_uri(block)})"


def markdown(passage: Passage) -> str:
    return "\n\n".join(map(_block, passage))
