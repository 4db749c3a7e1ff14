"""Embed the images that an instructor's Markdown names, as data URIs, so that every notebook and page has them.

A data URI holds a whole file in its address, so "![A plot](plot.png)" becomes "![A plot](data:image/png;base64,…)".
`with_images` is the way in. It takes any value from a quiz file, and goes through its tables and lists to the texts.
"""

import re
from base64 import b64encode
from io import BytesIO
from os.path import isfile
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from problems.errors import InputError

WIDEST = 1000  # pixels, on either side, of an image that is made smaller
LIGHT = 100_000  # bytes, up to which a PNG or a JPEG is embedded as it is
MAX_FILE = 20 * 2**20  # bytes
# A Markdown image: ![A plot](plot.png), or ![A plot](<my plot.png> "title").
_IMAGE = re.compile(
    r"(?P<code>`+).*?(?P=code)"  # code in backticks matches too, so that an image inside it can be passed over
    r"|!\[(?P<alt>[^\]\n]{0,500})\]\( *<?"
    r'(?!https?://|data:)(?P<path>[^\n"<>]{1,300}?)'  # an address names no file of ours, so it is left alone
    r'>? *(?:"[^"\n]*")?\)'
    r"(?!\.\w+\))"  # the first closing bracket of ![](plot (1).png) is not the end
)


def with_images_under(value: Any, prefix: str) -> Any:
    """Return a value from another file, with its images' paths starting from the folder `prefix`."""

    def moved(image: re.Match[str]) -> str:
        return image[0] if image["code"] else f"![{image['alt']}]({Path(prefix, image['path']).as_posix()})"

    if isinstance(value, dict):
        return {name: with_images_under(item, prefix) for name, item in value.items()}
    if isinstance(value, list):
        return [with_images_under(item, prefix) for item in value]
    return _IMAGE.sub(moved, value) if isinstance(value, str) else value


def _data_uri(path: Path) -> str:
    """Return an image file as a data URI. A large image is made smaller, and an unusual format becomes PNG."""
    from PIL import Image, ImageOps

    if not isfile(path):  # noqa: PTH113 (Path.is_file raises for a name that is too long)
        raise InputError(f"the image {path} does not exist. Its path is taken from the quiz file's folder.")
    if path.stat().st_size > MAX_FILE:
        raise InputError(f"the image {path} is larger than {MAX_FILE >> 20} MB.")
    data = path.read_bytes()
    try:
        with Image.open(BytesIO(data)) as opened:
            image_format, picture = opened.format, ImageOps.exif_transpose(opened).convert("RGBA")
    except (OSError, ValueError, Image.DecompressionBombError):
        raise InputError(f"{path} is not an image that every notebook can show. Save it as PNG or JPEG.") from None
    if image_format not in ("PNG", "JPEG") or len(data) > LIGHT:  # every student's notebook has its own copy
        picture.thumbnail((WIDEST, WIDEST))
        if image_format == "JPEG":
            picture = picture.convert("RGB")
        else:
            image_format, picture = "PNG", picture.quantize()  # 256 colours make a much smaller file
        smaller = BytesIO()
        picture.save(smaller, image_format)
        data = smaller.getvalue()
    return f"data:image/{image_format.lower()};base64,{b64encode(data).decode()}"


def _paths(image: re.Match[str], folder: Path) -> list[Path]:
    """Return the files that an image may name: as it is written, and with its %20s read as spaces."""
    return [folder / name.replace("\\", "/") for name in (image["path"], unquote(image["path"]))]


def image_paths(value: Any, folder: Path) -> list[Path]:
    """Return every file that `with_images` might read for this value. None is touched."""
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return [path for item in items for path in image_paths(item, folder)]
    images = _IMAGE.finditer(value) if isinstance(value, str) else ()
    return [path for image in images if not image["code"] for path in _paths(image, folder)]


def with_images(value: Any, folder: Path) -> Any:
    """Return any value from the quiz file, with the images that its texts name embedded in them."""

    def embedded(match: re.Match[str]) -> str:
        if match["code"]:
            return match[0]
        names = _paths(match, folder)
        return f"![{match['alt']}]({_data_uri(next(filter(isfile, names), names[0]))})"

    if isinstance(value, dict):
        return {name: with_images(item, folder) for name, item in value.items()}
    if isinstance(value, list):
        return [with_images(item, folder) for item in value]
    return _IMAGE.sub(embedded, value) if isinstance(value, str) and "![" in value else value
