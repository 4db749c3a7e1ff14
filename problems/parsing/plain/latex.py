r"""Rewrite common LaTeX as the plain text that an answer is parsed from. Only \frac is left for the parser itself.

For example, "\left(2 \cdot 3, \mathbf{x} \le 4\right)" becomes "(2 * 3, x <= 4)". `JOIN` is an invisible mark that is
put round a function's name, so that "\pi\sqrt{2}" does not run into the one word "pisqrt".
"""

import re

from problems.parsing.plain.bracketless import JOIN
from problems.parsing.plain.rules import rewrite, rules

# Each key lists the commands that become its text.
_COMMANDS = {
    "le leq leqslant leqq": "<=", "ge geq geqslant geqq": ">=", "lt": "<", "gt": ">", "approx": "=",
    "cdot times ast": "*", "div": "/", "land wedge cap": " and ", "lor vee cup": " or ", "mid": "|",
    "emptyset varnothing": "{}", "langle": "(", "rangle": ")", "lbrace": "{", "rbrace": "}", "mu": "mu",
    "left right big Big bigl bigr Bigl Bigr displaystyle boxed": "", "quad qquad": " ", "top": "T",
    "in": "∈", "infty": "oo", "Rightarrow implies iff Leftrightarrow": "⇒",
    "frac dfrac tfrac cfrac nicefrac sfrac": r"\frac", "lVert rVert Vert": "||", "pm": "±", "intercal": "T",
}  # fmt: skip
_COMMAND = {name: plain for names, plain in _COMMANDS.items() for name in names.split()}
_COMMAND |= {name: JOIN + name + JOIN for name in ("sqrt", "ln", "log", "exp", "pi", "max", "min")}
_COMMAND |= {name: JOIN + name + JOIN for name in ("sinh", "cosh", "tanh", "sech")}
_COMMAND |= {name: name for name in ("alpha", "beta", "gamma", "epsilon", "lambda", "sigma", "Sigma", "theta", "xi")}


def _environment(match: re.Match[str]) -> str:
    """Return a matrix as a list of rows, or a system of equations as a list of them."""
    body = match[2]
    rows = [row for row in re.split(r"\\\\(?:\[[0-9.]+[a-z]{2}\])?", body) if row.strip()]  # \\ or \\[2pt]
    if re.search(r"[<>=]|\\[lg](?:eq?|t|eqslant)\b", body):  # a system of equations or inequalities
        return "[" + ",".join(row.replace("&", "").strip().rstrip(",") for row in rows) + "]"
    return "[" + ",".join(f"[{row.replace('&', ',')}]" for row in rows) + "]"


def _mixed(match: re.Match[str]) -> str:
    """Return a whole number and a fraction as one mixed number, joined by the invisible plus, if it is proper."""
    whole, top, bottom = match.groups()
    return f"{whole}\u2064{top}/{bottom}" if int(top) < int(bottom) else match[0]


_LATEX = rules(
    # "\begin{bmatrix} 1 & 2 \\ 3 & 4 \end{bmatrix}" → "[[1, 2], [3, 4]]". The groups are its name and its body.
    (r"(?s)\\begin\{([a-zA-Z*]+)\}(?:\{[lcr]+\})?(.{0,4000}?)\\end\{\1\}", _environment),
    # "\mathbf{x}" or "\hat{x}" → "x".
    (r"\\(?:text|textbf|mathrm|mathbf|mathit|boldsymbol|bm|vec|hat|mathbb|operatorname) ?\{([^{}]*)\}", r"\1"),
    (r"\\(?:left|right)\.|\\[][()]|\\\n", ""),  # an invisible bracket, the \( or \[ round a formula, a continued line
    (r"\\[,;:! ]|~", " "),  # "\," and the other spaces
    (r"\\\|", "||"),  # a norm's bars
    (r"\\([{}%])", r"\1"),  # "\{1\}" → "{1}"
    # "0.\overline{3}" → "0.333333333333". Twelve repeats are enough for it to be rounded rightly.
    (r"([0-9]*\.[0-9]*)\\(?:overline|bar|dot) ?\{?([0-9]{1,20})\}?", lambda match: match[1] + match[2] * 12),
    (r"\\([A-Za-z]+)", lambda match: _COMMAND.get(match[1], match[0])),  # "\le" → "<=", by the table above
    (r"\\frac\s*([0-9])", r"\\frac{\1}"),  # "\frac12" → "\frac{1}2"
    (r"(\\frac\{[^{}]*\})\s*([0-9])", r"\1{\2}"),  # and then → "\frac{1}{2}"
    # "3\frac{1}{2}" → a mixed number. The 3 must stand alone, unlike that of x3, 0.3, 2^3 or \ln 3.
    (r"(?<![\w.^\u2062])(?<!\u2062 )([0-9]{1,9}) ?\\frac\{([0-9]{1,9})\}\{([0-9]{1,9})\}", _mixed),
)
# A command whose backslash is doubled, as in the Python string "\\frac". Three in a row are a new line and a command.
_ESCAPED = re.compile(r"(?<!\\)\\\\(?:[dt]?frac|begin|left|le|ge|cdot|times|mu|sqrt|ln|log|exp|pi|[{(%])")
# Outside a raw string, Python reads the \f of "\frac" as a control character, and likewise in "\begin", "\times",
# "\right" and "\alpha". Each rule puts the backslash back where the rest of a command follows.
_SWALLOWED = rules(
    ("\f(?=rac)", r"\\f"),
    ("\b(?=egin|oxed)", r"\\b"),
    ("\t(?=imes|ext|frac|anh)", r"\\t"),
    ("\r(?=ight)", r"\\r"),
    ("\a(?=lpha|pprox)", r"\\a"),
)


def without_latex(text: str) -> str:
    """Return the text with its LaTeX rewritten, even if Python has doubled or swallowed its backslashes."""
    if not text.isprintable():
        text = rewrite(text, _SWALLOWED)
    if "\\" not in text:
        return text
    if _ESCAPED.search(text):
        text = text.replace("\\\\", "\\")
    return rewrite(re.sub(r"\\n(?![a-z]{2})", "\n", text), _LATEX)  # \n, unless it starts a command
