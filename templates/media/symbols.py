r"""Tables of the TeX commands that stand for one character or word, such as \alpha for α.

They are grouped by how they are spaced and set. mathml.py converts formulas by them, and fonts/subset.py keeps just
these characters in the font that pages carry.
"""

from string import ascii_letters
from unicodedata import lookup


def _table(text: str) -> dict[str, str]:
    """Return a table of commands, from a text in which names and their characters come by turns."""
    words = text.split()
    return {"\\" + name: sign for name, sign in zip(words[::2], words[1::2])}


LETTERS = {letter: letter for letter in ascii_letters} | _table(
    "alpha α beta β gamma γ delta δ epsilon ϵ varepsilon ε zeta ζ eta η theta θ kappa κ lambda λ mu μ nu ν xi ξ pi π "
    "rho ρ sigma σ tau τ phi ϕ varphi φ chi χ psi ψ omega ω ell ℓ partial ∂"
)
UPRIGHT = {"/": "/", ".": ".", "!": "!", "?": "?"} | _table(
    "Gamma Γ Delta Δ Theta Θ Lambda Λ Pi Π Sigma Σ Phi Φ Omega Ω nabla ∇ infty ∞ emptyset ∅ top ⊤ % % "
    "dots … ldots … cdots ⋯ vdots ⋮ ddots ⋱ prime ′"
)
SIGNS = {"+": "+", "-": "−"} | _table("pm ± mp ∓")
PRODUCTS = {"*": "∗"} | _table("cdot ⋅ times × div ÷ circ ∘ odot ⊙ cup ∪ cap ∩ ast ∗")
RELATIONS = {"=": "=", "<": "<", ">": ">", ":": ":"} | _table(
    "le ≤ leq ≤ ge ≥ geq ≥ ne ≠ neq ≠ lt < gt > approx ≈ sim ∼ propto ∝ equiv ≡ in ∈ notin ∉ subset ⊂ subseteq ⊆ "
    "to → rightarrow → leftarrow ← gets ← mapsto ↦ Rightarrow ⇒ implies ⟹ iff ⟺ mid ∣ perp ⟂"
)
OPENING = {"(": "(", "[": "["} | _table("{ { lbrace { lVert ‖ lvert | langle ⟨ lfloor ⌊ lceil ⌈")
CLOSING = {")": ")", "]": "]", "|": "|"} | _table("} } rbrace } rVert ‖ rvert | | ‖ rangle ⟩ rfloor ⌋ rceil ⌉")
BIG = _table("sum ∑ prod ∏ int ∫")
FUNCTIONS = ("ln", "log", "exp", "max", "min", "det", "sin", "cos", "tan", "tanh", "arg", "lim", "Pr")
SPACES = {"\\ ": 0.25, "~": 0.25, "\\,": 0.17, "\\:": 0.22, "\\;": 0.28, "\\quad": 1, "\\qquad": 2}  # in em
ACCENTS = _table("hat ˆ widehat ˆ bar ¯ tilde ˜")
FENCES = {
    "matrix": ("", ""),
    "aligned": ("", ""),
    "bmatrix": ("[", "]"),
    "pmatrix": ("(", ")"),
    "vmatrix": ("|", "|"),
    "cases": ("{", ""),
}


def bold(letter: str) -> str:
    """Return Unicode's bold form of a letter, because Chromium ignores mathvariant="bold"."""
    return lookup(f"MATHEMATICAL BOLD {'CAPITAL' if letter.isupper() else 'SMALL'} {letter.upper()}")
