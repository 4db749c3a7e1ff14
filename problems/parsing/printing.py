"""Write an expression's tree (expressions.py) in TeX, or in plain text that has only one reading.

This shows a student how their answer was read, and shows the key. Brackets are added only where they are needed: each
tree binds with some tightness, each place in a larger tree `needs` some tightness, and a looser tree is bracketed. So
the sum in (a + b)·c gets brackets, and the product in a·b + c gets none.
"""

from problems.parsing.expressions import ExpressionTree
from problems.parsing.plain.algebra import GREEK, letter_and_index

_SUM, _PRODUCT, _POWER, _ATOM = range(4)  # how tightly a tree binds, from the loosest
_BINDING = {"+": _SUM, "-": _SUM, "negative": _SUM, "*": _PRODUCT, "/": _PRODUCT, "^": _POWER}
_IN_TEX = {
    "/": r"\frac{{{0}}}{{{1}}}", "sqrt": r"\sqrt{{{0}}}", "abs": r"\left|{0}\right|", "comb": r"\binom{{{0}}}{{{1}}}",
    "log": r"\log_{{{1}}}\left({0}\right)", "pi": r"\pi", "e": "e",
}  # fmt: skip


def _binding(tree: ExpressionTree) -> int:
    """Return how tightly the tree holds together. A minus sign in front of a product loosens it."""
    # A first factor that binds like a sum without being one starts with a minus, as in -a·b.
    if tree.step in ("*", "/") and _binding(tree.operands[0]) == _SUM and tree.operands[0].step not in "+-":
        return _SUM
    return _BINDING.get(tree.step, _ATOM)


def _first_factor_needs(tree: ExpressionTree) -> int:
    """Return how tightly a product's first factor must bind. A leading minus sign needs no brackets."""
    return _SUM if _binding(tree) == _SUM else _PRODUCT


def plain(tree: ExpressionTree, needs: int = _SUM) -> str:
    """Return the tree as plain text, in brackets if it binds less tightly than its place `needs`."""
    if _binding(tree) < needs:
        return f"({plain(tree)})"
    match tree.step, tree.operands:
        case "number" | "variable", _:
            return tree.text
        case "pi" | "e", _:
            return "pi" if tree.step == "pi" else "exp(1)"
        case "list", items:
            return f"[{', '.join(map(plain, items))}]"
        case "negative", [operand]:
            return f"-{plain(operand, _POWER)}"
        case "+" | "-", [left, right]:
            return f"{plain(left)} {tree.step} {plain(right, _PRODUCT)}"
        case "*" | "/", [left, right]:
            return f"{plain(left, _first_factor_needs(tree))}{tree.step}{plain(right, _POWER)}"
        case "^", [base, exponent]:
            return f"exp({plain(exponent)})" if base.step == "e" else f"{plain(base, _ATOM)}^{plain(exponent, _ATOM)}"
    return f"{tree.step}({', '.join(map(plain, tree.operands))})"


def _variable(name: str) -> str:
    """Return a variable's name in TeX, with its Greek letter and its subscript."""
    letter, index = letter_and_index(name)
    if letter in GREEK.values():
        written = rf"\{letter}"
    else:
        written = rf"\mathrm{{{letter}}}" if len(letter) > 1 else letter
    return f"{written}_{{{index.replace('_', '')}}}" if index else written


def _in_brackets(inside: str) -> str:
    return rf"\left({inside}\right)" if "frac" in inside else f"({inside})"


def tex(tree: ExpressionTree, needs: int = _SUM) -> str:
    """Return the tree in TeX, in brackets if it binds less tightly than its place `needs`."""
    if _binding(tree) < needs:
        return _in_brackets(tex(tree))
    match tree.step, tree.operands:
        case "number", _:
            return tree.text
        case "variable", _:
            return _variable(tree.text)
        case "list", items:
            return _in_brackets(", ".join(map(tex, items)))
        case "negative", [operand]:
            return f"-{tex(operand, _PRODUCT)}"
        case "+" | "-", [left, right]:
            return f"{tex(left)} {tree.step} {tex(right, _PRODUCT)}"
        case "*", [left, right]:
            factor = tex(right, _PRODUCT)
            sign = r" \cdot " if factor[0] in "0123456789." or right.step == "/" else " "
            return tex(left, _first_factor_needs(tree)) + sign + factor
        case "^", [base, exponent]:
            return f"{tex(base, _ATOM)}^{{{tex(exponent)}}}"
        case "factorial", [operand]:
            return f"{tex(operand, _ATOM)}!"
    operands = list(map(tex, tree.operands))
    if tree.step in _IN_TEX:
        return _IN_TEX[tree.step].format(*operands)
    name = rf"\{tree.step}" if tree.step in ("ln", "exp", "tanh", "max", "min") else rf"\mathrm{{{tree.step}}}"
    return name + _in_brackets(", ".join(operands))
