"""Fuzz a reader: python tests/fuzz.py grammar|cells [-max_total_time=600]. Make each finding a test."""

import json
import sys
import tomllib
from pathlib import Path
from tempfile import mkdtemp

import atheris

with atheris.instrument_imports(include=["problems", "grader"]):
    from grader.reading.meaning import meaning
    from grader.reading.notebook.answers import find_answers
    from grader.reading.notebook.cells import Cell
    from problems.answers import Classes, Direction, Labels, Line, Matrix, Number, Region, Set, Vector
    from problems.answers.choice import Choice
    from problems.questions.question import Part

KEYS = [
    (Number(), "1/3"),
    (Vector((2,)), "1, 2"),
    (Vector((2, 2)), "(1, 2), None"),
    (Number(log2=True), "log(3)"),
    (Matrix(2, 2), "1, e^-2; 3, 4"),
    (Direction(2), "1, sqrt(2)"),
    (Direction(2, unit=True), "3/5, 4/5"),
    (Classes(2), "1, -1"),
    (Labels(3, 2), "1 2 1"),
    (Set(5), "1"),
    (Line(), "x + 2y = ln 3"),
    (Region(), "x < 1, x + y < 2"),
    (Choice(4), "A"),
]
VALUES = [(asked, asked.read(key).value) for asked, key in KEYS]
PARTS = {"q1": Part("", "1", Vector((2,))), "q2": Part("", "1", Line())}
CODE = "a, b = 1/3, 2\nz = [a]  # c\nfor i in r:\n    z[i] += 1\nq1 = (a, b); q1\fq2 = '''{}'''\nprint(q2)\fq1 = ..."


def grammar(data):
    for asked, key in VALUES:
        reading = asked.read(data.decode("utf-8", "replace"))
        if reading.state == "read":
            assert asked.tex(reading.value)
            if not asked.accepts(key, reading.value, 2):
                assert asked.why(key, reading.value, 2) and 0 <= asked.share(key, reading.value, 2) <= 1
                asked.near(key, reading.value, 2)


def _run(text):
    """The text decides its own outputs and execution count, so that the fuzzer steers those too."""
    size = len(text)
    return Cell(text, size % 5 > 0, (text[:40],), text[-40:], size % 7 or None, ((text[9:30],),), size % 11 == 0)


def cells(data):
    sources = data.decode("utf-8", "replace").split("\f")
    answers = find_answers([_run(text) for text in sources], PARTS)
    for name, part in PARTS.items():
        meaning(name, answers.get(name), part.asked, 2)


target, corpus = {"grammar": grammar, "cells": cells}[sys.argv[1]], Path(mkdtemp())
for number, row in enumerate(json.loads((Path(__file__).parent / "problems/more_spellings.json").read_bytes())):
    (corpus / str(number)).write_text(row["typed"] if target is grammar else CODE.format(row["typed"]), "utf-8")
for case in tomllib.loads((Path(__file__).parent / "problems/closed_spellings.toml").read_text("utf-8"))["case"]:
    for typed in case["right"] if target is grammar else ():
        (corpus / str(hash(typed))).write_text(typed, "utf-8")
atheris.Setup([sys.argv[0], "-timeout=2", "-max_len=600", *sys.argv[2:], str(corpus)], target)
atheris.Fuzz()
