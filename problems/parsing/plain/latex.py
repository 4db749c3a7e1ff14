"""Rewrite common LaTeX as the plain text of the grammar. Only \\frac is left for the grammar itself."""

import re

from problems.parsing.plain.rules import rewrite, rules

_COMMANDS = {
    "le leq leqslant leqq": "<=", "ge geq geqslant geqq": ">=", "lt": "<", "gt": ">", "approx": "=",
    "cdot times ast": "*", "div": "/", "land wedge cap": " and ", "lor vee cup": " or ", "mid": "|",
    "emptyset varnothing": "{}", "langle": "(", "rangle": ")", "lbrace": "{", "rbrace": "}", "mu": "mu",
    "left right big Big bigl bigr Bigl Bigr displaystyle boxed": "", "quad qquad": " ", "top": "T",
    "in": "∈", "infty": "oo", "Rightarrow implies iff Leftrightarrow": "⇒",
    "frac dfrac tfrac cfrac nicefrac sfrac": r"\frac", "sqrt": "sqrt", "lVert rVert Vert": "||",
}  # fmt: skip
_COMMAND = {name: plain for names, plain in _COMMANDS.items() for name in names.split()}


def _environment(match: re.Match[str]) -> str:
    rows = [row for row in match[2].split("\\\\") if row.strip()]
    if re.search(r"[<>=]|\\[lg][et]", match[2]):
        return "[" + ",".join(row.replace("&", "").strip().rstrip(",") for row in rows) + "]"
    return "[" + ",".join(f"[{row.replace('&', ',')}]" for row in rows) + "]"


def _mixed(match: re.Match[str]) -> str:
    return f"{match[1]}\u2064{match[2]}/{match[3]}" if int(match[2]) < int(match[3]) else match[0]


_LATEX = rules(
    (r"(?s)\\begin\{([a-zA-Z*]+)\}(?:\{[lcr]+\})?(.{0,4000}?)\\end\{\1\}", _environment),
    (r"\\(?:text|textbf|mathrm|mathbf|mathit|boldsymbol|bm|vec|mathbb|operatorname) ?\{([^{}]*)\}", r"\1"),
    (r"\\(?:left|right)\.|\\[][()]|\\\n", ""),
    (r"\\[,;:! ]|~", " "),
    (r"\\\|", "||"),
    (r"\\([{}%])", r"\1"),
    (r"([0-9]*\.[0-9]*)\\(?:overline|bar|dot) ?\{?([0-9]{1,20})\}?", lambda match: match[1] + match[2] * 12),
    (r"\\([A-Za-z]+)", lambda match: _COMMAND.get(match[1], match[0])),
    (r"\\frac\s*([0-9])", r"\\frac{\1}"),
    (r"(\\frac\{[^{}]*\})\s*([0-9])", r"\1{\2}"),
    (r"(?<![\w.^])([0-9]{1,9}) ?\\frac\{([0-9]{1,9})\}\{([0-9]{1,9})\}", _mixed),
    (r"sqrt\{([^{}]*)\}", r"sqrt(\1)"),
)
_ESCAPED = re.compile(r"(?<!\\)\\\\(?:[dt]?frac|begin|left|le|ge|cdot|times|mu|[{(%])")
# What Python makes of "\frac", "\begin", "\times" and "\right" outside a raw string.
_SWALLOWED = rules(
    ("\f(?=rac)", r"\\f"),
    ("\b(?=egin|oxed)", r"\\b"),
    ("\t(?=imes|ext|frac)", r"\\t"),
    ("\r(?=ight)", r"\\r"),
)


def without_latex(text: str) -> str:
    if not text.isprintable():
        text = rewrite(text, _SWALLOWED)
    if "\\" not in text:
        return text
    if _ESCAPED.search(text):
        text = text.replace("\\\\", "\\")
    return rewrite(re.sub(r"\\n(?![a-z]{2})", "\n", text), _LATEX)
