"""How a decision tree is drawn and listed."""

from typing import Any

from problems.topics.trees.leaves import Leaf, Node
from templates.figures.values import caption
from templates.notation import decimal


def outline(node: Node | int, inclusive: bool) -> Any:
    """As the tree figure takes it."""
    if isinstance(node, int):
        return node
    threshold = caption(node.threshold) if "frac" in decimal(node.threshold) else decimal(node.threshold)
    question = f"x_{node.feature} {'<=' if inclusive else '<'} {threshold}"
    return question, outline(node.yes, inclusive), outline(node.no, inclusive)


def conditions(leaf: Leaf, inclusive: bool) -> str:
    """What holds on the way to a leaf."""
    signs = (">", r"\le") if inclusive else (r"\ge", "<")
    return ", ".join(f"$x_{{{node.feature}}} {signs[yes]} {decimal(node.threshold)}$" for node, yes in leaf.path)


FILTERS = (conditions, outline)
