"""Save a picture that an instructor uploads in the editor, in a folder beside the quiz file."""

import re
from hashlib import sha256
from io import BytesIO
from pathlib import PurePath

from grader.editing.files import TomlFile, inside
from grader.store.folder import write_whole
from problems.errors import InputError

FOLDER = "pictures"
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")


def keep_picture(quiz: TomlFile, name: str, content: bytes) -> str:
    """Save a picture, and return the Markdown that shows it.

    Its content gives its file's name and ending, so it replaces no other file and cannot be taken for Python.

    For example, "my plot.png" is saved as pictures/my-plot-DIGEST.png, and "![my plot](pictures/…)" is returned.
    """
    from PIL import Image

    try:
        with Image.open(BytesIO(content), formats=_FORMATS) as picture:
            ending = str(picture.format).lower()
            picture.verify()
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        raise InputError("that file is not a picture that every notebook can show. Save it as PNG or JPEG.") from None
    words = re.findall("[A-Za-z0-9]+", PurePath(name).stem[:60])
    path = f"{FOLDER}/{'-'.join([*words, sha256(content).hexdigest()[:12]])}.{ending}"
    write_whole(inside(quiz.root, quiz.path.parent / path), content)
    return f"![{' '.join(words)}]({path})"
