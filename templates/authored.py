"""Fill in an instructor's own text from the quiz file, such as "What is {{ a }} + {{ b }}?", with a student's values.

The text is a Jinja template, run in a sandbox that allows only values, conditions and single loops. `filled` works in
two steps. Rendering leaves a numbered mark for each value. Then each mark is replaced by the value as TeX, with dollar
signs and brackets as its place in the text needs.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

from jinja2 import StrictUndefined, Template, TemplateError, Undefined, nodes, pass_context
from jinja2.meta import find_undeclared_variables
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

from problems.answers.closed_forms import is_sum
from problems.errors import InputError
from problems.parsing.arrays import transposed
from problems.parsing.values import Unreadable
from templates import notation
from templates.author_filters import FILTERS, Blocks, Tex, as_maths
from templates.figures.scene import Scene
from templates.passage import FORMULA, Passage, Table

MAX_POWER = 100
MAX_PRINTED, MAX_LENGTH = 2000, 2**24  # values and characters in one text, its images included
_MARK = "\ue002"  # a character that no text has. It is also the name under which rendering collects the values
_MARKED = re.compile(f"{_MARK}([0-9]+){_MARK}")  # a value's place in the text
# A brace of TeX's just before a value, as in \frac{{{ a }}}{2}. It is given a space, or Jinja would pair the wrong two.
_BRACE = re.compile(r"\{(?=\{\{)")
# TeX that takes only the next character unless that is a brace, as in x^{{ a }} and \frac{{ a }}{{ b }}.
_TAKES_ONE = re.compile(r"(?:[_^]|\\(?:sqrt(?:\[\w+\])?|overline|math[a-z]+|(?:[dt]?frac|binom)(?:\{[^{}]*\})?)) *$")
# A sign between two expressions, such as = or \le.
_RELATION = r"[$=<>,;:&|]|\\(?:[lgn]eq?|[lg]t|approx|sim|in|to|mid|q?quad)\b|\\\\"
# The end of a text after which an expression starts afresh, such as "x = " or "(". A negative value needs no brackets
# there.
_STARTS = re.compile(rf"(?:{_RELATION}|[(\[{{]|\\l(?:angle|brace|[vV]ert)|\\(?:begin|text)(?:\{{[^{{}}]*\}})+)\s*$")
# The start of a text before which an expression may stop, such as " + 1" or ")". A sum needs no brackets there.
_STOPS = re.compile(rf"\s*(?:{_RELATION}|[-+.)\]}}]|\\(?:right|end|text))")
# A formula between any of the usual delimiters, or a dollar sign that only starts a price.
_DELIMITED = re.compile(
    rf"{FORMULA.pattern}"  # code, or a formula that is as we want it already
    r"|\\\[(?P<displayed>[^$]+?)\\\]"  # \[ x \]
    r"|\\\((?P<in_line>[^$]+?)\\\)"  # \( x \)
    # "$ x $", or a formula over two lines. Its dollars must not be escaped, it must not look like the prices in
    # "$5 or $ 6", and a space or punctuation must follow it.
    r"|(?<!\\)\$(?![0-9{][^$]* \$)(?P<loose>(?:[^$\n]|\n(?!\n))+)(?<!\\)\$(?![^\s.,;:?!)])"
    r"|(?<![\w}\\])(?P<price>\$)(?=[0-9{])"  # the dollar of "$5" or "${{ cost }}", at the start of a word
)
# A name that is printed whole, as in {{ a }} or {{ a | matrix }}.
_WHOLE = re.compile(r"\{\{ *(\w+) *(?:\| *(?:term|column|matrix|about|decimal|tex|table|plot)\b[^|{}]*)?\}\}")
_PUNCTUATION = " \n.,:;"


class _Sandbox(ImmutableSandboxedEnvironment):
    """Jinja's sandbox, with `.T` for a matrix, and with arithmetic kept to numbers of a modest size."""

    intercepted_binops = frozenset(["*", "**", "+", "%"])

    def getattr(self, obj: Any, attribute: str) -> Any:
        return transposed(obj) if attribute == "T" and isinstance(obj, tuple) else super().getattr(obj, attribute)

    def call_binop(self, context: Any, operator: str, left: Any, right: Any) -> Any:
        numbers = isinstance(left, int | float | Fraction) and isinstance(right, int | float | Fraction)
        if not numbers and operator != "**":
            raise TemplateError(f"{operator} takes two numbers here. Work anything else out in let")
        if not numbers or (operator == "**" and (abs(right) > MAX_POWER or abs(left) > 10**MAX_POWER)):
            raise TemplateError(f"{operator} takes two numbers, and a power may be up to {MAX_POWER}")
        return super().call_binop(context, operator, left, right)


@pass_context
def _set_aside(context: Context, value: Any) -> str:
    """Return a mark in place of the value. Only the whole text shows whether the value stands in a formula."""
    if isinstance(value, Undefined):
        return str(value)  # Jinja raises its own error here, which names what is undefined
    # What has `evalf` is one of SymPy's numbers.
    if not isinstance(value, str | int | float | Fraction | tuple | list) and not hasattr(value, "evalf"):
        raise TemplateError("something between {{ and }} is neither a number, a list nor text")
    if len(context[_MARK]) == MAX_PRINTED:
        raise TemplateError(f"more than {MAX_PRINTED:,} values are printed")
    context[_MARK].append(value)
    return f"{_MARK}{len(context[_MARK]) - 1}{_MARK}"


@cache
def _sandbox() -> _Sandbox:
    # TeX has {# of its own, so comments get another mark.
    sandbox = _Sandbox(undefined=StrictUndefined, finalize=_set_aside, comment_start_string="{##", trim_blocks=True)
    sandbox.filters, sandbox.globals = dict(FILTERS), {"range": lambda *ends: range(*map(int, ends))[:MAX_PRINTED]}
    return sandbox


def _check_simple(tree: nodes.Template) -> None:
    """Refuse all of Jinja but values, conditions and single loops, so that no text can take long."""
    if not all(isinstance(statement, nodes.Output | nodes.If | nodes.For) for statement in tree.find_all(nodes.Stmt)):
        raise TemplateError("only if and for may stand between {% and %}. Name other values in let")
    if any(loop.recursive or loop.find(nodes.For) for loop in tree.find_all(nodes.For)):
        raise TemplateError("one loop stands inside another")
    if any(getattr(call.node, "name", "") != "range" for call in tree.find_all(nodes.Call)):
        raise TemplateError("a function is called between {{ and }}. Work its value out in let")


def _rendered(text: str, names: Mapping[str, Any]) -> str:
    """Return the text as Jinja renders it, unless that is too long."""
    pieces, length = [], 0
    template, _ = _parsed(text)
    for piece in template.generate(names):
        pieces.append(piece)
        length += len(piece)
        if length > MAX_LENGTH:
            raise TemplateError("the text is too long")
    return "".join(pieces)


@lru_cache(256)
def _parsed(text: str) -> tuple[Template, set[str]]:
    """Return the text's template, and the names that it uses."""
    tree = _sandbox().parse(_BRACE.sub("{ ", text.replace(_MARK, "")))
    _check_simple(tree)
    return _sandbox().from_string(tree), find_undeclared_variables(tree)


@contextmanager
def _blamed(place: str, names: Iterable[str]) -> Iterator[None]:
    """Turn any error in filling a text into an InputError that names the place and the names that may be used."""
    try:
        yield
    except (
        TemplateError,
        ArithmeticError,
        TypeError,
        AttributeError,
        LookupError,
        ValueError,
        RecursionError,
    ) as error:
        raise InputError(f"in {place}, {error}. The names are: {', '.join(names) or 'none'}.") from None


def _inline(value: Any, in_maths: bool, decimals: bool) -> str:
    """Return a value as TeX, with dollar signs unless it is in a formula already, or is plain words or digits."""
    written = as_maths(value, decimals)
    plain = written.replace(".", "").lstrip("-").isdigit() or (isinstance(value, str) and not isinstance(value, Tex))
    return written if in_maths or plain else f"${written}$"


def _bracketed(value: Any, written: str, before: str, after: str) -> str:
    """Return the written value, in brackets where -3^2, x -3 or 2 next to 3 would say something else."""
    is_digits, has_terms = written.replace(".", "").isdigit(), not isinstance(value, float) and is_sum(value)
    touches_a_digit = before.rstrip()[-1:].isdigit() or after.lstrip()[:1].isdigit()
    is_divisor_or_base = before.rstrip().endswith("/") or after.lstrip().startswith(("^", "!"))
    runs_into_left = (written.startswith("-") or has_terms) and not _STARTS.search(before)
    runs_into_right = has_terms and not _STOPS.match(after)
    if touches_a_digit or (is_divisor_or_base and not is_digits) or runs_into_left or runs_into_right:
        return rf"\left({written}\right)" if "frac" in written else f"({written})"
    return written


def in_dollars(value: Any) -> Any:
    """Return any value from the quiz file, with its maths delimited in the one way that every medium knows."""

    def delimited(match: re.Match[str]) -> str:
        if match["price"]:
            return r"\$"
        dollars, tex = "$$" if match["displayed"] else "$", match["displayed"] or match["in_line"] or match["loose"]
        return dollars + " ".join(tex.split()) + dollars if tex and tex.strip() else match[0]

    if isinstance(value, dict):
        return {name: in_dollars(item) for name, item in value.items()}
    if isinstance(value, list):
        return list(map(in_dollars, value))
    return _DELIMITED.sub(delimited, value) if isinstance(value, str) else value


def printed_by(text: str) -> set[str]:
    """Return the names that the text uses."""
    with _blamed("text", ()):
        _, names = _parsed(text)
    return names


def rounded_by(text: str) -> dict[str, int]:
    """Return the names that the text prints only after rounding them, each with its places."""
    tree = _sandbox().parse(_BRACE.sub("{ ", text))
    roundings = [
        (call.node, getattr(call.args[0], "value", None) if call.args else 0)
        for call in tree.find_all(nodes.Filter)
        if call.name == "round" and isinstance(call.node, nodes.Name)
    ]
    # Also used unrounded.
    exactly = {use.name for use in tree.find_all(nodes.Name) if not any(use is name for name, _ in roundings)}
    return {name.name: places for name, places in roundings if name.name not in exactly and isinstance(places, int)}


def printed_whole(text: str) -> set[str]:
    """Return the names of which the text prints all, with no arithmetic or rounding."""
    return set(_WHOLE.findall(text)) if "{%" not in text else set()


def filled(text: str, names: Mapping[str, Any], place: str = "text", decimals: bool = False) -> Passage:
    """Return the text with its values. A number is written as TeX, with dollar signs unless it is between some."""
    if "{{" not in text and "{%" not in text:
        return [text.strip()] if text.strip() else []
    values: list[Any] = []
    with _blamed(place, names):
        marked = _rendered(text, {**names, _MARK: values})
    maths = [match.span() for match in FORMULA.finditer(marked) if not match[0].startswith("`")]  # not code
    blocks: Passage = [""]  # the last is the text that is being built
    end = 0  # of the last mark
    for match in _MARKED.finditer(marked):
        value, before, end = values[int(match[1])], marked[end : match.start()], match.end()
        if isinstance(value, Blocks):
            blocks[-1:] = [f"{blocks[-1]}{before}", *value, ""]
            continue
        inside = any(start < match.start() < stop for start, stop in maths)
        try:
            written = _inline(value, inside, decimals)
        except Unreadable:
            raise InputError(f"in {place}, a list can be printed only if it holds numbers, or rows of them.") from None
        before, after = f"{blocks[-1]}{before}", marked[end : end + 12]
        # The value is grouped so that it is read as one thing: by braces after ^ or \frac, and otherwise by brackets.
        if inside and _TAKES_ONE.search(before[-40:]):
            written = f"{{{written}}}"
        elif inside and not isinstance(value, str | tuple | list):
            written = _bracketed(value, written, before[-40:], after)
        elif written.startswith("-") and after.startswith(("^", "²", "³")):
            written = f"({written})"
        blocks[-1] = before + written
    blocks[-1] = f"{blocks[-1]}{marked[end:]}"
    # A scrap of text that is only punctuation, such as the full stop after a table, is dropped.
    return [block.strip() if isinstance(block, str) else block for block in blocks if str(block).strip(_PUNCTUATION)]


def _is_shown(value: Any, tables: Sequence[Table]) -> bool:
    """Return whether this given is a row or a column of one of the tables."""
    if not isinstance(value, tuple) or not tables:
        return False
    cells = [f"${notation.datum(item)}$" if isinstance(item, tuple) else notation.cell(item) for item in value]
    rows = [line for table in tables for line in (*table.rows, *map(list, zip(table.head, *table.rows)))]
    as_rows = isinstance(value[0], tuple) and all(_is_shown(item, tables) for item in value)
    return as_rows or any(line[1:] == cells for line in rows)


def _listed(name: str, value: Any) -> str:
    """Return a given as one item of a Markdown list."""
    if isinstance(value, bool):
        value = "yes" if value else "no"
    if isinstance(value, tuple) and isinstance(value[0], tuple):
        return f"- {name}: " + ", ".join(_inline(item, in_maths=False, decimals=True) for item in value if item)
    return f"- {name}: {_inline(value, in_maths=False, decimals=True)}"


def reworded(text: str, givens: Mapping[str, Any], situation: Passage, tabular: bool) -> Passage:
    """Return an instructor's own opening for a built-in kind of question, in place of the kind's usual `situation`.

    The text may name any of the `givens`, which are the student's data. It may also use {{ table }} for all the data
    that it does not name, {{ figure }} and {{ situation }}. A kind that is not `tabular` has data that no table can
    show.
    """
    tables = [block for block in situation if isinstance(block, Table)]
    used = printed_by(text)
    if not tabular and ("situation" not in used or "table" in used):
        raise InputError("no table can show this kind's data. Put {{ situation }} in text, and not {{ table }}.")
    if givens and not used:
        raise InputError("text shows none of the student's data. Put {{ table }} in it, or use intro in its place.")
    stated = {name: value for name, value in givens.items() if value not in (None, ())}
    unnamed = {name: value for name, value in stated.items() if name not in used}
    rest = [_listed(name, value) for name, value in unnamed.items() if "table" in used and not _is_shown(value, tables)]
    blocks = {
        "table": Blocks([*tables, *(["\n".join(rest)] if rest else [])]),
        "figure": Blocks(block for block in situation if isinstance(block, Scene)),
        "situation": Blocks(situation),
    }
    passage = filled(text, stated | blocks, decimals=True)
    if any(blocks.get(name) for name in used):  # it shows a table, a figure or the situation
        return passage
    # Nobody could answer without the lists that the text leaves out.
    lists = [_listed(name, value) for name, value in unnamed.items() if isinstance(value, tuple)]
    return ["\n".join(lists), *passage] if lists else passage
