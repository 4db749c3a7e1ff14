"""`mark_answer`, the public function that marks one typed answer against a key that is also text.

There is no question here to say what shape the answer has, so the answer type is inferred from the key.
For example, `mark_answer("vector", "(1/3, 2)", "[0.33, 2]")` takes the key for two numbers, and returns a right `Mark`.
"""

import re
from collections.abc import Callable
from fractions import Fraction

from problems.answers import (
    AnswerType,
    Classes,
    Direction,
    Expression,
    Labels,
    Line,
    Matrix,
    Number,
    Region,
    Set,
    Vector,
)
from problems.answers.matrix import transposed
from problems.answers.reading import doubt
from problems.answers.vector import list_text
from problems.errors import InputError, unknown
from problems.parsing import dialects
from problems.parsing.evaluate import evaluate
from problems.parsing.expressions import usual_reading
from problems.parsing.plain.algebra import FUNCTIONS, plain_algebra
from problems.parsing.plain.tidy import tidy
from problems.parsing.sampling import entries_of
from problems.parsing.values import Seq, Unreadable, unwrap
from problems.questions.marking import DECIMALS, Mark


def _items(key: str) -> Seq:
    """Return the key parsed as a list. One that cannot be parsed gives a list of one, and is refused later."""
    for spelling in dialects.spaced(list_text(tidy(key))):
        try:
            parsed = evaluate(spelling)
        except Unreadable:
            continue
        return parsed if isinstance(parsed, Seq) else Seq((parsed,))
    return Seq((None,))


def _shape(key: str) -> tuple[int, ...]:
    """Return the shape of a key, as `Vector` takes it: (numbers,) or (points, dimensions)."""
    parsed = unwrap(_items(key))
    items = parsed.items if isinstance(parsed, Seq) else (parsed,)
    sizes = [len(item.items) for item in items if isinstance(item, Seq)]
    if sizes:
        return len(items), sizes[0]
    return (len(items), 1) if None in items else (len(items),)  # only a list of points can have a None


def _matrix(key: str) -> Matrix:
    shape = _shape(key)
    return Matrix(*shape) if len(shape) == 2 else Matrix(1, shape[0])


def _classes(key: str) -> Classes:
    """Return the type of a key of classes. A key of all ones does not show its other label, so either will do."""
    count = _shape(key)[0]
    fitting = (Classes(count, labels) for labels in ((-1, 1), (0, 1), (1, 2)))
    return next((classes for classes in fitting if classes.read(key).state == "read"), Classes(count))


def _dimensions(key: str) -> int:
    return 3 if "z" in key or "x3" in key.replace("_", "") else 2


def _expression(key: str) -> Expression:
    """Return the type whose variables are the names in the key."""
    text = plain_algebra(key)
    # A name must start its word, so that the e5 of 1e5 is not taken for one.
    names = (name for name in re.findall(r"(?<![\w.])[A-Za-z]\w*", text) if name not in ("e", "E", "pi"))
    # The name of a function, such as exp, is no variable. But "sigma" is more often a variable than the sigmoid.
    variables = tuple(dict.fromkeys(name for name in names if name.lower() not in FUNCTIONS.keys() - {"sigma"}))
    return Expression(variables, size=len(entries_of(usual_reading(text, variables))))


# For each type's name, the function that makes the type from a key's text.
TYPES: dict[str, Callable[[str], AnswerType]] = {
    "number": lambda key: Number(),
    "vector": lambda key: Vector(_shape(key)),
    "matrix": _matrix,
    "direction": lambda key: Direction(_shape(key)[0]),
    "labels": lambda key: Labels(_shape(key)[0]),
    "classes": _classes,
    "set": lambda key: Set(),
    "line": lambda key: Line(_dimensions(key)),
    "region": lambda key: Region(_dimensions(key)),
    "expression": _expression,
}


def mark_answer(type: str, key: str, typed: str, decimals: int = DECIMALS) -> Mark:
    """Mark one typed answer against a key, both given as text.

    `type` is one of the names in `TYPES`. A right answer earns 1 mark, and no part marks are given.
    """
    if type not in TYPES:
        raise unknown("answer type", type, TYPES)
    key, typed = str(key), str(typed)
    try:
        asked = TYPES[type](key)
    except Unreadable as reason:
        raise InputError(f"the key cannot be read: {reason}") from None
    right, reading = asked.read(key), asked.read(typed)
    if right.state != "read":
        raise InputError(f"the key “{key}” is not a {type}. {right.note}")
    if reading.state not in ("read", "misshapen"):
        return Mark("blank", Fraction(0)) if reading.state == "blank" else Mark("unreadable", None, note=reading.note)
    if reading.state == "read" and asked.accepts(right.value, reading.value, decimals):
        return Mark("right", Fraction(1), reading.read_as, reading.note)
    is_read = reading.state == "read"
    # A person must decide if a less plain reading of the text would be right, or if the type itself cannot tell.
    if unsure := doubt(asked, right.value, reading, decimals) or (is_read and asked.unsure(right.value, reading.value)):
        return Mark("unreadable", None, reading.read_as, unsure)
    is_transposed = type == "matrix" and asked.accepts(transposed(right.value), reading.value, decimals)
    why = asked.why(right.value, reading.value, decimals) if is_read else ""
    mistakes = ("transposed",) if is_transposed else ()
    return Mark("wrong", Fraction(0), reading.read_as, reading.note, mistakes, why)
