"""Make the two small fonts in this folder again, from the full fonts that they are cut from.

    python -m templates.fonts.subset Roboto-Regular.ttf latinmodern-math.otf

figures.ttf has the characters that figures use. maths.css carries those of formulas, and goes into every page, so it
must be small. Run this after adding a symbol to media/symbols.py. It needs the extra `tools`.
"""

import sys
from base64 import b64encode
from io import BytesIO
from pathlib import Path
from string import ascii_letters, digits
from unicodedata import normalize

from fontTools import subset
from fontTools.ttLib import TTFont

from templates.media import symbols

HERE = Path(__file__).parent


def between(first: int, last: int) -> str:
    return "".join(map(chr, range(first, last + 1)))


def cut(source: str, characters: str, name: str, flavour: str | None) -> bytes:
    """Return a font file with only these characters, under a new name."""
    font = TTFont(source, recalcTimestamp=False)
    cutter = subset.Subsetter(subset.Options(layout_features=[], hinting=False, desubroutinize=True))
    cutter.populate(text=characters)
    cutter.subset(font)
    for record in font["name"].names:
        if record.nameID in (1, 3, 4, 6):  # the family, unique, full and PostScript names
            record.string = name
    if "MATH" in font:  # TeX hangs a subscript from a letter's baseline, but browsers hang it from the letter's tail
        font["MATH"].table.MathConstants.SubscriptBaselineDropMin.Value = 30
    font.flavor = flavour
    font.save(file := BytesIO())
    return file.getvalue()


if __name__ == "__main__":
    # Latin with accents, Greek, punctuation, raised and lowered letters, and signs.
    blocks = [(0x20, 0x17F), (0x300, 0x304), (0x391, 0x3C9), (0x2010, 0x2033), (0x2070, 0x209C), (0x2200, 0x2265)]
    words = "".join(between(*block) for block in blocks) + "ᵀᵢⱼℓϕϵ"
    (HERE / "figures.ttf").write_bytes(cut(sys.argv[1], words, "KmquizFigures", None))

    tables = (symbols.UPRIGHT, symbols.SIGNS, symbols.PRODUCTS, symbols.RELATIONS, symbols.OPENING, symbols.CLOSING)
    signs = "".join(sign for table in (*tables, symbols.BIG, symbols.ACCENTS) for sign in table.values())
    signs = signs.translate(dict.fromkeys(map(ord, "⌊⌋⌈⌉⟨⟩∫↦⟹⟺")))  # rare, and each comes in many sizes
    # Browsers set a letter in italics by changing it for one of these.
    letters = normalize("NFKC", "".join(symbols.LETTERS.values()))
    slanted = between(0x1D434, 0x1D467) + between(0x1D6FC, 0x1D71B)
    italics = "".join(letter for letter in slanted if normalize("NFKC", letter) in letters) + "ℎℓ"
    bold = "".join(map(symbols.bold, "uvwxyzX"))
    plain = ascii_letters + digits + ",;'-\xa0 √ℝ"
    woff = b64encode(cut(sys.argv[2], signs + italics + bold + plain, "KmquizMaths", "woff2")).decode()
    (HERE / "maths.css").write_text(
        "/* A subset of Latin Modern Math, under the GUST Font License. */\n"
        f'@font-face {{ font-family: "kmquiz maths"; src: url(data:font/woff2;base64,{woff}); }}\n'
    )
