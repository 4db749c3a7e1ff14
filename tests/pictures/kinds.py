"""Figures from the questions of six weeks, as a student's notebook has them."""

import re
from base64 import b64decode
from io import BytesIO

from PIL import Image, ImageOps

from grader import generate
from tests.support import quiz

QUESTIONS = (
    'kind = "pca"; ask = "arrow"',
    'kind = "assign"',
    'kind = "contours"',
    'kind = "tree"',
    'kind = "svm"; ask = "pictured"',
    'kind = "network"',
)
ROOM = (300, 260)  # for each figure


def collect_figures(camera, root):
    (root / "quiz.toml").write_text(quiz(*QUESTIONS))
    generate(root / "quiz.toml", root / "quiz", count=1)
    encoded = re.findall(r"image/png;base64,([\w+/=]+)", (root / "quiz/notebooks/s001.ipynb").read_text("utf-8"))
    assert len(encoded) == len(QUESTIONS)
    figures = [Image.open(BytesIO(b64decode(text))).convert("RGB") for text in encoded]
    camera.save("kinds", *(ImageOps.pad(figure, ROOM, color="white") for figure in figures))
