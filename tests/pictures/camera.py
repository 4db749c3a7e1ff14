"""Browser windows, and the small files that are made from their screenshots."""

from io import BytesIO

from PIL import Image, ImageOps

PHONE = {"width": 390, "height": 760}
LAPTOP = {"width": 1160, "height": 760}
FRAME_COLOUR = "#8a94a0"
GAP = 16


def screenshot(page, height=None):
    """Return what the window shows, in a frame. With `height`, the window is first made that tall."""
    size = page.viewport_size
    page.set_viewport_size(size | {"height": height or size["height"]})
    picture = Image.open(BytesIO(page.screenshot(animations="disabled"))).convert("RGB")
    page.set_viewport_size(size)
    return ImageOps.expand(picture, 1, FRAME_COLOUR)


def scroll_to(locator):
    """Bring an element to the top of the window."""
    locator.first.evaluate("element => scrollBy(0, element.getBoundingClientRect().top - 36)")


def side_by_side(pictures):
    width = sum(picture.width + GAP for picture in pictures) - GAP
    whole = Image.new("RGB", (width, max(picture.height for picture in pictures)), "white")
    left = 0
    for picture in pictures:
        whole.paste(picture, (left, 0))
        left += picture.width + GAP
    return whole


class Camera:
    """A browser, and the folder in which its pictures are saved."""

    def __init__(self, browser, folder):
        self.browser, self.folder = browser, folder

    def open(self, link, size=LAPTOP):
        """Return a window of a new device, which has followed this link."""
        page = self.browser.new_page(viewport=size, reduced_motion="reduce")
        page.set_default_timeout(60_000)
        page.goto(link)
        return page

    def save(self, name, *pictures):
        """Save pictures side by side. A palette makes the file about half the size."""
        small = side_by_side(pictures).quantize(255, Image.Quantize.MEDIANCUT)
        small.save(self.folder / f"{name}.png", optimize=True)
