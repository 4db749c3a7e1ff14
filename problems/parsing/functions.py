"""The functions that a student's answer may call, such as Fraction(1, 3), np.array([1, 2]) or sqrt(2).

They are those that only spell a value, as Python, NumPy and SymPy print and accept them. Each takes a tuple of parsed
arguments, and is worked out exactly here; nothing is run. An author's formula has more, in library.py.

A `Num` is a number together with the style in which it was written, a `Seq` is a list, and a `Relation` is a
comparison. values.py has these and their arithmetic.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import reduce

from problems.parsing import closed, values
from problems.parsing.values import Num, NumberStyle, Refused, Relation, Seq, Unreadable, Value

MAX_SIDE = 50  # of the matrix that diag() makes
ValueFunction = Callable[[tuple[Value, ...]], Value]


def _only(arguments: tuple[Value, ...]) -> Value:
    """Return the one argument, or refuse any other number of them."""
    if len(arguments) != 1:
        raise Unreadable("a function in it has the wrong number of arguments")
    return arguments[0]


def _ratio(arguments: tuple[Value, ...]) -> Value:
    """Return the value of Fraction(1, 3), or of Fraction(x), which is x."""
    return values.divide(*arguments) if len(arguments) == 2 else _only(arguments)


def _collection(arguments: tuple[Value, ...]) -> Value:
    """Return a list of the items, whether they were given one by one or as one list."""
    if len(arguments) == 1 and isinstance(arguments[0], Seq):
        return Seq(arguments[0].items)
    return Seq(arguments)


def _set(arguments: tuple[Value, ...]) -> Value:
    """Return the members of a set as a list, in order and each once."""
    members = _collection(arguments)
    assert isinstance(members, Seq)
    numbers = {values.number(member).value: member for member in members.items}
    return Seq(tuple(numbers[number] for number in sorted(numbers)))


def _power(arguments: tuple[Value, ...]) -> Value:
    return values.power(_only(arguments[:1]), _only(arguments[1:]))


def _array(arguments: tuple[Value, ...]) -> Value:
    """Return the list of an array or a matrix. SymPy also takes the rows, the columns and one flat list."""
    match arguments:
        case Num(rows), Num(columns), Seq(items) if rows * columns == len(items) >= columns >= 1:  # SymPy's
            width = int(columns)
            starts = range(0, len(items) - width + 1, width)
            return Seq(tuple(Seq(items[start : start + width]) for start in starts))
    return _collection((_only(arguments),))


def _whole(arguments: tuple[Value, ...]) -> Value:
    return Num(Fraction(int(values.number(_only(arguments)).value)))


def _absolute(arguments: tuple[Value, ...]) -> Value:
    signed = values.number(_only(arguments))
    return Num(abs(signed.value), signed.style)


def _round(arguments: tuple[Value, ...]) -> Value:
    places = values.number(arguments[1]).value if len(arguments) == 2 else Fraction(0)
    if abs(places) > values.MAX_DIGITS:
        raise values.too_large()
    exact = values.number(arguments[0] if len(arguments) == 2 else _only(arguments))
    return Num(round(Fraction(exact.value), int(places)), NumberStyle.DECIMAL)


def _of_number(function: Callable[[Fraction], Fraction]) -> ValueFunction:
    """Return a function of one number as an answer's function, which also maps over a list."""

    def apply(value: Value) -> Value:
        if isinstance(value, Seq):  # as NumPy does
            return Seq(tuple(map(apply, value.items)))
        return values.derived(function(values.number(value).value), values.number(value))

    return lambda arguments: apply(_only(arguments))


def logarithm(arguments: tuple[Value, ...], base: int = 0) -> Value:
    """Return the logarithm of the first argument. A second argument is the base. Base 0 stands for e."""
    natural = _of_number(closed.ln)
    if len(arguments) == 2:
        return values.divide(natural(arguments[:1]), natural(arguments[1:]))
    return logarithm((_only(arguments), Num(Fraction(base)))) if base else natural(arguments)


def _root(arguments: tuple[Value, ...]) -> Value:
    """Return a root of the first argument. A second argument is the degree, which is otherwise 2."""
    if len(arguments) == 1 and isinstance(arguments[0], Seq):  # as NumPy does
        return Seq(tuple(_root((item,)) for item in arguments[0].items))
    degree = _only(arguments[1:] or (Num(Fraction(2)),))
    return values.power(_only(arguments[:1]), values.divide(values.ONE, degree))


def _total(arguments: tuple[Value, ...]) -> Value:
    return reduce(values.add, arguments) if arguments else values.ZERO


def _diagonal(arguments: tuple[Value, ...]) -> Value:
    numbers = _numbers(arguments)
    if len(numbers) > MAX_SIDE:
        raise Refused(f"it makes a matrix of more than {MAX_SIDE} rows")
    places = range(len(numbers))
    return Seq(tuple(Seq(tuple(numbers[i] if i == j else values.ZERO for j in places)) for i in places))


def _numbers(arguments: tuple[Value, ...]) -> list[Num]:
    """Return the numbers that a function was given, whether one by one or as one list."""
    listed = _collection(arguments)
    if not isinstance(listed, Seq) or not listed.items:
        raise Unreadable("a function in it has the wrong number of arguments")
    return list(map(values.number, listed.items))


def _extreme(pick: Callable[..., Num]) -> ValueFunction:
    """Return `max` or `min` as an answer's function."""
    return lambda arguments: pick(_numbers(arguments), key=lambda number: number.value)


def _relation(sign: str) -> ValueFunction:
    """Return the function by which SymPy writes a comparison, such as Eq(x, 1)."""

    def build(arguments: tuple[Value, ...]) -> Value:
        if len(arguments) != 2:
            raise Unreadable("a comparison in it does not have two sides")
        return Relation(arguments, (sign,))

    return build


# Each key lists the names of one function.
_NAMES: dict[str, ValueFunction] = {
    "Fraction Rational F Fr Frac frac R Q mpq": _ratio,
    "S Float float Decimal float16 float32 float64 double str": _only,
    "int Integer int8 int16 int32 int64 intp uint8": _whole,
    "array asarray matrix Matrix ImmutableMatrix MutableDenseMatrix ImmutableDenseMatrix Array tensor": _array,
    "list tuple Tuple Point Point2D Point3D And c": _collection,
    "set frozenset FiniteSet": _set,
    "pow Pow power": _power,
    "abs Abs": _absolute,
    "round": _round,
    "root": _root,
    "sqrt": lambda arguments: _root((_only(arguments),)),
    "Add": _total,
    "Mul": lambda arguments: reduce(values.multiply, (values.ONE, *arguments)),
    "hypot": lambda arguments: _root((_total(tuple(map(values.multiply, arguments, arguments))),)),
    "diag": _diagonal,
    "cbrt": lambda arguments: _root((_only(arguments), Num(Fraction(3)))),
    "exp": _of_number(closed.exp),
    "log": logarithm,
    "ln": _of_number(closed.ln),
    "log2": lambda arguments: logarithm((_only(arguments),), 2),
    "log10": lambda arguments: logarithm((_only(arguments),), 10),
    "log1p": _of_number(lambda x: closed.ln(1 + x)),
    "sigmoid expit sigma logistic": _of_number(lambda x: 1 / (1 + closed.exp(-x))),
    "sinh": _of_number(lambda x: (closed.exp(x) - closed.exp(-x)) / 2),
    "cosh": _of_number(lambda x: (closed.exp(x) + closed.exp(-x)) / 2),
    "sech": _of_number(lambda x: 2 / (closed.exp(x) + closed.exp(-x))),
    "tanh": _of_number(lambda x: 1 - 2 / (1 + closed.exp(2 * x))),
    "floor": _of_number(lambda x: Fraction(math.floor(x))),
    "ceil ceiling": _of_number(lambda x: Fraction(math.ceil(x))),
    "sign": _of_number(lambda x: Fraction((x > 0) - (x < 0))),
    "max Max": _extreme(max),
    "min Min": _extreme(min),
    "Eq Equality": _relation("="),
    "Le Lt LessThan StrictLessThan": _relation("<="),
    "Ge Gt GreaterThan StrictGreaterThan": _relation(">="),
}
FUNCTIONS = {name: function for names, function in _NAMES.items() for name in names.split()}
_MODULES = {"", "np", "numpy", "sp", "sym", "sy", "smp", "sympy", "fractions", "decimal", "math", "torch"}
_MODULES |= {"mpmath", "mp", "scipy.special", "special"}


def _short(dotted_name: str) -> str:
    """Return a function's name without its module, or "" if that is not a module that students use."""
    module, _, name = dotted_name.rpartition(".")
    return name if module in _MODULES else ""


def known(dotted_name: str) -> bool:
    """Return whether an answer may call the function with this name, such as "np.sqrt"."""
    return _short(dotted_name) in FUNCTIONS


def constant(dotted_name: str) -> Num | None:
    """Return pi or e by its name, with or without a module, or None for any other name."""
    name = _short(dotted_name).lower()
    return values.derived(closed.pi() if name == "pi" else closed.exp(Fraction(1))) if name in ("pi", "e") else None


def call(dotted_name: str, arguments: tuple[Value, ...], log_base: int = 0) -> Value:
    """Return the result of the named function on the arguments.

    `log_base` is that of a bare "log". A module's, such as np.log, is always natural.
    """
    if dotted_name == "log":
        return logarithm(arguments, log_base)
    if dotted_name.startswith("log_") and (base := dotted_name.removeprefix("log_")).isdigit():
        return logarithm((_only(arguments), Num(Fraction(int(base[:16])))))  # so that it is never slow to convert
    if (factor := constant(dotted_name)) is not None:  # pi(1 + 2) is a product
        return values.multiply(factor, _only(arguments))
    if not known(dotted_name):
        raise Unreadable(f"it calls “{dotted_name[:40]}”, and answers are read, not run")
    return FUNCTIONS[_short(dotted_name)](arguments)
