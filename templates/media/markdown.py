"""A passage as a notebook's Markdown."""

from templates.passage import Block, Passage, Table, escaped


def _block(block: Block) -> str:
    if isinstance(block, str):
        return block
    if isinstance(block, Table):
        rows = [block.head, [":-:"] * len(block.head), *block.rows]
        return "\n".join([f"| {' | '.join(row)} |" for row in rows])
    from templates.figures.png import data_uri  # only a figure is worth the loading of NumPy and Pillow

    return f"![{escaped(block.alt)}]({data_uri(block)})"


def markdown(passage: Passage) -> str:
    return "\n\n".join(map(_block, passage))
