"""Read and write a decision tree as text: a question, then what follows its "yes", then what follows its "no".

The order alone gives the shape, so indents and brackets are ignored. A tree is held as nested dicts with the keys
"feature", "threshold", "yes" and "no", and a leaf is its label.
"""

import re
from collections import deque
from typing import Any

from grader.student.pasted import number_in
from problems.errors import InputError

MAX_STEPS = 511  # the questions and leaves of a full tree of depth 8
# One question or one leaf, perhaps after a word that says which branch it is: "x1 < 3", "yes: 0" or "else if x2 <= 5".
_STEP = re.compile(
    r"""(?ix)
    # The branch and its punctuation. The look-ahead stops short of a label's own minus, as in "no: -1".
    (?:(?P<branch>yes|then|no|else)\b[\s:>-]*?(?=[\s(]*(?:if\b|x|[-+]?\d)))?[\s(]*
    # A question,
    (?:(?:if\s+)?x_?(?P<feature>\d{1,2})\s*(?P<sign><=|≤|<)\s*(?P<threshold>[-+]?[\d.]+(?:/\d+)?)\??
    # or a leaf's label, which is a whole number and not the start of a decimal.
      |(?P<label>[-+]?\d{1,9})(?![\d.]))
    [\s,;:)]*"""
)


def _branch(steps: deque[re.Match[str]]) -> Any:
    """Take one leaf or one whole subtree from the front of the steps, and return it."""
    step = steps.popleft()
    if step["label"]:
        return int(step["label"])
    node = {"feature": int(step["feature"]), "threshold": number_in(step["threshold"]) or step["threshold"]}
    for _ in range(2):
        if not steps:
            raise InputError(f"the question x{step['feature']} {step['sign']} {step['threshold']} needs two branches")
        stated = {"yes": "yes", "then": "yes", "no": "no", "else": "no"}.get((steps[0]["branch"] or "").lower())
        # A branch that does not say which it is takes the first that is free.
        side = stated or ("no" if "yes" in node else "yes")
        if side in node:
            raise InputError(f"the question about x{step['feature']} has two “{side}” branches")
        node[side] = _branch(steps)
    return node


def tree_in(text: str) -> tuple[Any, bool]:
    """Return the tree in a text such as "x1 < 3 yes: 0 no: 1", and whether its questions ask ≤."""
    text, position = text.replace("−", "-").strip(), 0
    steps: deque[re.Match[str]] = deque()
    while position < len(text):
        if len(steps) == MAX_STEPS:
            raise InputError(f"it has more than {MAX_STEPS} questions and leaves")
        if not (step := _STEP.match(text, position)):
            rest = text[position:].partition("\n")[0][:30]
            raise InputError(f"“{rest}” is neither a question, such as x1 < 3, nor a leaf's label, such as yes: 1")
        steps.append(step)
        position = step.end()
    inclusive = {step["sign"] != "<" for step in steps if step["sign"]}
    if len(inclusive) != 1:
        raise InputError("its questions must all ask <, or all ask ≤" if inclusive else "it has no question")
    tree = _branch(steps)
    if steps:
        raise InputError(f"the tree is complete before “{steps[0][0].strip()}”")
    return tree, inclusive.pop()


def tree_text(tree: Any, inclusive: bool = False, depth: int = 1) -> str:
    """Return a tree as the indented text that `tree_in` reads."""
    if not isinstance(tree, dict):
        return str(tree)
    branches = (f"\n{'  ' * depth}{side}: {tree_text(tree[side], inclusive, depth + 1)}" for side in ("yes", "no"))
    return f"x{tree['feature']} {'≤' if inclusive else '<'} {tree['threshold']}" + "".join(branches)
