"""Give brackets to functions that were written without them: "ln 2" becomes "ln(2)", and "log_2 3" becomes "log_2(3)".

tidy.py calls `with_brackets` once Unicode and LaTeX have become plain text. Where it is not clear how far a function
reaches, as in ln 2/3, the text is `Refused`, so that a person reads it.
"""

import re

from problems.parsing.values import Refused

MAX_FUNCTIONS = 500
# An invisible character (Unicode's "invisible times") that keeps two names apart, as when π√2 becomes pi and sqrt. A
# space would not do, since it also parts the entries of a list. The patterns below spell it \u2062.
JOIN = "\u2062"

# A function's name with any base or degree, up to where its operand starts. It must not be the end of a longer name or
# follow a module's, as in np.log. No letter may come straight after it either, unless that is the e or pi of "lne" or
# "sqrtpi".
_HEAD = re.compile(
    r"""(?<![A-Za-z_.])(?:
        log\u2062?(?:
            _\{(?P<braced>[0-9]+|e)\}                  # log_{2}
          | _(?P<lowered>[0-9]+(?=\ ?[(0-9])|10|[0-9e]) # log_2, and LaTeX's log_23
          | (?P<glued>[0-9]+(?=\()|(?:2|10|e)(?=\ ?[(\[{\\]|\ [0-9.]))  # log2(3) and log2 3, but not log2 alone
          | \ base\ (?P<spoken>[0-9]+|e)(?:\ of)?      # log base 2 of 3
        )
      | (?:sqrt|root)\u2062?\[(?P<degree>[0-9]+)\](?=\ ?[({0-9])  # LaTeX's cube root
      | (?P<name>ln|log(?!1p)|exp|sqrt|cbrt|root|sigmoid)(?![a-df-oq-z_]|e[a-z]|p[^i])
    )[\ \u2062]*""",
    re.VERBOSE | re.IGNORECASE,
)
# A cheap test that spares most answers the pattern above.
_MAY_HAVE_ONE = re.compile("ln|log|exp|rt|root|sig")
# A number, a constant, or the name of a call, up to its bracket.
_ATOM = re.compile(r"(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:e-?[0-9]+)?|(?:pi|e)\b|\w+(?=\()|\\frac")
# The start of an exponent.
_RAISED = re.compile(r"\^-?")
# After "ln 2" these may or may not be inside the logarithm: "/3", "x", "pi", "(5)".
_AFTER_LOG = re.compile(r" ?/ ?[0-9(]|\u2062?(?:[xyz(]|pi\b|e\b|sqrt)| \(")
# After "√2", only "pi" may be inside the root.
_AFTER_ROOT = re.compile(r"\u2062?pi\b")
# "log 3 base 2".
_BASE_LAST = re.compile(r"\blog ?([0-9.]+|\([^()]*\)) (?:to (?:the )?)?base ([0-9]+|e)")
# The bars of "ln|2|".
_BARS = re.compile(r"(?<=ln)\u2062? ?\|([^|]+)\|")
# Any bracket.
_BRACKET = re.compile(r"[][(){}]")


def _group_end(text: str, start: int) -> int:
    """Return the index just after the bracket that closes the one at `start`, or `start` if there is none."""
    depth = 0
    for bracket in _BRACKET.finditer(text, start) if text[start : start + 1] in ("(", "[", "{") else ():
        depth += 1 if bracket[0] in "([{" else -1
        if not depth:
            return bracket.end()
    return start


def _operand_end(text: str, start: int) -> int:
    """Return the index just after the one operand that begins at `start`: a number, a call or a bracket."""
    atom = _ATOM.match(text, start)
    if not atom:
        return _group_end(text, start)
    if atom[0] == "\\frac":
        return _group_end(text, _group_end(text, atom.end()))
    # A function's name takes its bracketed arguments with it. A number or a constant stands alone.
    return _group_end(text, atom.end()) if atom[0][0].isalpha() and atom[0] not in ("pi", "e") else atom.end()


def _called(text: str, head: re.Match[str]) -> str:
    """Return the text with the function at `head` rewritten as a call with brackets."""
    base = head["braced"] or head["lowered"] or head["glued"] or head["spoken"]
    name = "ln" if base == "e" else f"log_{base}" if base else (head["name"] or "root").lower()
    start, end = head.end(), _operand_end(text, head.end())
    if end == start:
        return text
    operand = text[start:end]
    if operand[0] in "([{":
        operand = operand[1:-1]
        if name == "log" and operand in ("2", "10", "e") and text[end : end + 1] == "(":  # log(2)(3)
            raise Refused(f"in “log({operand})(…)” the {operand} can be the base or the number")
    else:
        if raised := _RAISED.match(text, end):  # "ln 2^3" is ln(2^3)
            end = _operand_end(text, raised.end())
            operand = text[start:end]
        if more := (_AFTER_ROOT if name in ("sqrt", "cbrt", "root") else _AFTER_LOG).match(text, end):
            shown = text[head.start() : more.end()].replace(JOIN, "")
            raise Refused(f"it is not clear where the function in “{shown[:40]}” ends: add brackets")
    degree = f",{head['degree']}" if head["degree"] else ""
    return f"{text[: head.start()]}{name}({operand}{degree}){text[end:]}"


def with_brackets(text: str) -> str:
    """Return the text with every root, logarithm and exponential written as a call."""
    if not _MAY_HAVE_ONE.search(text.lower()):
        return text
    text = _BARS.sub(r"(abs(\1))", _BASE_LAST.sub(r"log_{\2}(\1)", text))
    heads = list(_HEAD.finditer(text))
    if len(heads) > MAX_FUNCTIONS:
        raise Refused(f"it has more than {MAX_FUNCTIONS} roots, logarithms and powers")
    # From the right, so that the places of the others hold, and in ln √3 the root is a call already.
    for head in reversed(heads):
        text = _called(text, head)
    return text
