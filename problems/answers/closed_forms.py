"""Write an irrational number as a teacher would, in plain text or TeX: ln and log₂, powers of e, fractions in front.

Such a number is a `Closed`, which remembers the operation (`step`) and the operands that made it. The writer flattens
that tree into a sum of products, and writes each product as one fraction.
"""

from dataclasses import dataclass
from fractions import Fraction

from problems.parsing.closed import Closed


def _step(number: Fraction) -> str:
    """Return the operation that made a number, or "" for a rational one."""
    return number.step if type(number) is Closed else ""


def _operands(number: Fraction) -> tuple[Fraction, ...]:
    return number.operands if type(number) is Closed else ()


def _factors(number: Fraction) -> tuple[Fraction, list[Fraction], list[Fraction]]:
    """Return a product's rational coefficient, and its other factors above and below the line."""
    if not _step(number):
        return number, [], []
    if _step(number) not in ("*", "/"):
        return Fraction(1), [number], []
    (left, left_above, left_below), (right, right_above, right_below) = map(_factors, _operands(number))
    if _step(number) == "*":
        return left * right, left_above + right_above, left_below + right_below
    return left / right, left_above + right_below, left_below + right_above


def _terms(number: Fraction, sign: int = 1) -> list[tuple[int, Fraction]]:
    """Return a sum's terms, each with the sign in front of it."""
    if _step(number) == "+":
        return [term for operand in _operands(number) for term in _terms(operand, sign)]
    coefficient, above, below = _factors(number)
    # A sum that is only multiplied by 1 or -1 is opened up, so that -(a + b) gives the terms -a and -b.
    if abs(coefficient) == 1 and not below and [_step(factor) for factor in above] == ["+"]:
        return _terms(above[0], sign * int(coefficient))
    return [(sign if coefficient > 0 else -sign, number)]


def _take_base(divisors: list[Fraction]) -> Fraction:
    """Remove a division by ln 2 or ln 10, and return that 2 or 10, or 0 if there is no such division.

    A logarithm to base 2 is held as ln(x)/ln(2), and this lets it be written as log2(x) again.
    """
    for index, divisor in enumerate(divisors):
        if _step(divisor) == "ln" and _operands(divisor)[0] in (2, 10):
            return _operands(divisors.pop(index))[0]
    return Fraction(0)


def is_sum(number: Fraction) -> bool:
    return len(_terms(number)) > 1


@dataclass(frozen=True)
class _ExpressionWriter:
    """A writer of closed forms, in TeX or in plain text. Each method writes one level of the form."""

    tex: bool

    def sum(self, number: Fraction) -> str:
        """Return any number as it is written, as a sum of one or more terms."""
        terms = _terms(number)
        # 1 + e^-2 and 3 - √2: a positive constant comes first, and no sum starts with a minus if it need not.
        ranks = [(sign < 0, _step(term) != "") for sign, term in terms]
        first_sign, first_term = terms.pop(ranks.index(min(ranks)))
        text = ("-" if first_sign < 0 else "") + self.product(first_term)
        return text + "".join((" - " if sign < 0 else " + ") + self.product(term) for sign, term in terms)

    def product(self, number: Fraction) -> str:
        """Return the product as it is written, without its sign."""
        coefficient, above, below = _factors(number)
        top, bottom = abs(coefficient).as_integer_ratio()
        logs = [factor for factor in above if _step(factor) == "ln"]
        above = [factor for factor in above if _step(factor) != "ln"]
        written = [self.log(log, _take_base(below)) for log in logs]
        if self.tex and logs and not below:  # a fraction stands in front of a logarithm, as in ½ ln 3
            front = self.fraction([str(top)], [str(bottom)] if bottom > 1 else []) if top * bottom > 1 else ""
            return " ".join([front, *map(self.factor, above), *written]).strip()
        alone = self.tex and (below or bottom > 1)  # a sum that has one side of a fraction to itself
        over = self.side(top, above, written, bool(alone))
        return self.fraction(over or ["1"], self.side(bottom, below, [], bool(alone)))

    def side(self, whole: int, factors: list[Fraction], logs: list[str], alone: bool) -> list[str]:
        """Return the written factors of a numerator or a denominator. A sum that is `alone` there needs no brackets."""
        if alone and whole == 1 and len(factors) == 1 and not logs:
            return [self.sum(factors[0])]
        coefficient = [str(whole)] if whole > 1 else []
        return [*coefficient, *map(self.factor, factors), *logs]

    def fraction(self, above: list[str], below: list[str]) -> str:
        """Return written factors as one fraction, or as a product if nothing is below the line."""
        if self.tex:
            top = above[0] + "".join((r" \cdot " if part[0].isdigit() else " ") + part for part in above[1:])
            return rf"\frac{{{top}}}{{{self.fraction(below, [])}}}" if below else top
        top, bottom = "*".join(above), "*".join(below)
        if not below:
            return top
        return f"{top}/({bottom})" if len(below) > 1 else f"{top}/{bottom}"

    def bracketed(self, number: Fraction) -> str:
        text = self.sum(number)
        if text.isdigit() or _step(number) == "pi":
            return text
        return rf"\left({text}\right)" if self.tex and "frac" in text else f"({text})"

    def log(self, number: Fraction, base: Fraction = Fraction(0)) -> str:
        """Return a logarithm as it is written. It is natural if `base` is 0."""
        [inside], name = _operands(number), str(base) if base else ""
        if not self.tex:
            return f"{'log' + name if name else 'ln'}({self.sum(inside)})"
        argument = self.bracketed(inside) if _step(inside) else self.sum(inside)
        return (rf"\log_{{{name}}} " if name else r"\ln ") + argument

    def factor(self, number: Fraction) -> str:
        """Return one irrational factor: a constant, a logarithm, a power, or a sum in brackets."""
        match _step(number), _operands(number):
            case "pi", _:
                return r"\pi" if self.tex else "pi"
            case "ln", _:
                return self.log(number)
            case "exp", [exponent]:
                if not self.tex:
                    return f"exp({self.sum(exponent)})"
                return "e" if exponent == 1 else f"e^{{{self.raised(exponent)}}}"
            case "^", [base, exponent] if exponent == Fraction(1, 2):
                return rf"\sqrt{{{self.sum(base)}}}" if self.tex else f"sqrt({self.sum(base)})"
            case "^", [base, exponent]:
                raised = f"^{{{self.raised(exponent)}}}" if self.tex else f"**{self.bracketed(exponent)}"
                return self.bracketed(base) + raised
        return self.bracketed(number)

    def raised(self, exponent: Fraction) -> str:
        """Return an exponent as it is written. A stacked fraction would be too small to read there."""
        return self.sum(exponent) if _step(exponent) else str(exponent)


def written(number: Closed, *, tex: bool) -> str:
    """Return a closed form in TeX, or in plain text that reads back as the same number."""
    return _ExpressionWriter(tex).sum(number)
