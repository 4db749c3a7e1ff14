"""Simulated students, printers, scanners and phones. All chance comes from the seeded generator that is passed in."""

from collections import Counter
from dataclasses import dataclass
from io import BytesIO
from math import cos, pi, radians, sin

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter

from grader.scans.layout import RADIUS

SCALE = 3.5  # pixels to a point, on the paper itself
# How often a student marks in each way, and with each tool: how dark it is, and how wide its line is in points.
STYLES = {"fill": 0.55, "scribble": 0.2, "tick": 0.15, "cross": 0.1}
TOOLS = {"pen": ((0.7, 0.95), (0.9, 1.5)), "pencil": ((0.5, 0.75), (1.0, 1.8))}
# What may happen to one group of bubbles, and how often. A person must see all but the first two.
EVENTS = {"plain": 0.925, "erased": 0.05, "faint": 0.005, "doubled": 0.005, "crossed out": 0.005, "corrected": 0.01}


def pick(random, chances):
    return random.choices(list(chances), list(chances.values()))[0]


class Paper:
    """A printed page that can be written on, in points."""

    def __init__(self, pdf_page):
        self.printed = pdf_page.render(SCALE, grayscale=True).to_pil().convert("L")
        self.ink = Image.new("L", self.printed.size, 255)

    def line(self, points, darkness, width):
        pixels = [(x * SCALE, y * SCALE) for x, y in points]
        ImageDraw.Draw(self.ink).line(pixels, round(255 * (1 - darkness)), round(width * SCALE), "curve")

    def blot(self, centre, radius, darkness):
        ImageDraw.Draw(self.ink).circle(
            (centre[0] * SCALE, centre[1] * SCALE), radius * SCALE, round(255 * (1 - darkness))
        )

    def write(self, corner, words, darkness=0.85, size=11):
        place = corner[0] * SCALE, corner[1] * SCALE
        ImageDraw.Draw(self.ink).text(place, words, round(255 * (1 - darkness)), font_size=size * SCALE)

    def image(self):
        return ImageChops.multiply(self.printed, self.ink)


@dataclass
class Hand:
    """One student's way of marking."""

    random: object
    style: str = "fill"
    darkness: float = 0.85
    width: float = 1.2

    @classmethod
    def drawn(cls, random):
        darkness, width = TOOLS[random.choice(list(TOOLS))]
        return cls(random, pick(random, STYLES), random.uniform(*darkness), random.uniform(*width))

    def _near(self, centre, dx, dy, wobble=0.12):
        return tuple(at + RADIUS * (step + self.random.gauss(0, wobble)) for at, step in zip(centre, (dx, dy)))

    def mark(self, paper, centre):
        darkness = min(1, self.darkness * self.random.uniform(0.9, 1.1))
        if self.style == "fill":
            paper.blot(self._near(centre, 0, 0, 0.08), RADIUS * self.random.uniform(0.8, 1.2), darkness)
        elif self.style == "scribble":
            heights = np.linspace(-0.8, 0.8, self.random.randint(6, 10))
            zigzag = [self._near(centre, (-1) ** n * (1 - dy * dy) ** 0.5, dy, 0.08) for n, dy in enumerate(heights)]
            paper.line(zigzag, darkness, self.width)
        elif self.style == "tick":
            corners = (-0.7, -0.1), (-0.2, 0.55), (self.random.uniform(0.8, 1.4), self.random.uniform(-1.5, -0.9))
            paper.line([self._near(centre, *corner) for corner in corners], darkness, self.width)
        else:
            self._cross(paper, centre, self.random.uniform(0.6, 0.85), darkness)

    def _cross(self, paper, centre, reach, darkness):
        for side in (-1, 1):
            ends = self._near(centre, side * reach, -reach), self._near(centre, -side * reach, reach)
            paper.line(ends, darkness, self.width)

    def cross_out(self, paper, centre):
        paper.blot(centre, RADIUS, self.darkness)
        self._cross(paper, centre, self.random.uniform(1.5, 2), self.darkness)

    def smudge(self, paper, centre, least, most):
        paper.blot(self._near(centre, 0, 0), RADIUS * self.random.uniform(0.9, 1.3), self.random.uniform(least, most))

    def choose(self, paper, box, group, place, event="plain"):
        """Mark one bubble of a group, with whatever else the event brings."""
        centres = [(box.left + x, box.top + y) for x, y in group.centres]
        other = self.random.choice(centres[:place] + centres[place + 1 :])
        if group.cell:
            paper.write(
                (box.left + group.cell[0] - 3, box.top + group.cell[1] - 6.5), group.values[place], self.darkness
            )
        if event == "erased":
            self.smudge(paper, other, 0.03, 0.3 * self.darkness)
        elif event == "doubled":
            self.mark(paper, other)
        elif event == "corrected":
            self.cross_out(paper, other)
        if event == "faint":
            self.smudge(paper, centres[place], 0.18, 0.33)
        elif event == "crossed out":
            self.cross_out(paper, centres[place])
        else:
            self.mark(paper, centres[place])


def fill_in_at_random(paper, box, hand):
    """Answer a box of bubbles. Return the text that was meant, or None if no machine should read it."""
    random, bubbles, entries, is_clear = hand.random, box.bubbles, [], True
    if random.random() < 0.05:
        return ""
    for grid in bubbles.grids:
        used = grid[: random.randint(1, len(grid))] if grid[0].cell else grid
        places = [random.randrange(len(group.values)) for group in used]
        for group, place in zip(used, places):
            event = pick(random, EVENTS)
            is_clear &= event in ("plain", "erased")
            hand.choose(paper, box, group, place, event)
        values = [group.values[place] for group, place in zip(used, places)]
        entries.append(", ".join(filter(None, values)) if bubbles.is_set else "".join(values))
    return bubbles.pattern.replace("%", "%s") % tuple(entries) if is_clear else None


def _perspective(sources, targets):
    rows = []
    for (x, y), (u, v) in zip(targets, sources):
        rows += [[x, y, 1, 0, 0, 0, -u * x, -u * y], [0, 0, 0, x, y, 1, -v * x, -v * y]]
    return np.linalg.solve(rows, np.ravel(sources)).tolist()


def _curled(image, depth):
    """Return the page bowed sideways, as paper that does not lie flat looks. `depth` is in points."""
    width, height = image.size
    edges = np.linspace(0, height, 25).round().astype(int).tolist()
    shifts = [depth * SCALE * sin(pi * edge / height) for edge in edges]
    strips = [
        ((0, top, width, bottom), (a, top, b, bottom, width + b, bottom, width + a, top))
        for top, bottom, a, b in zip(edges, edges[1:], shifts, shifts[1:])
    ]
    return image.transform(image.size, Image.Transform.MESH, strips, Image.Resampling.BILINEAR, fillcolor=255)


def _light(random, size, is_phone):
    """Return the brightness of blank paper at each pixel. A phone's picture has a slope, and the shadow of a hand."""
    light = Image.new("L", (size[0] // 8, size[1] // 8), random.randint(*(190, 245) if is_phone else (235, 255)))
    if is_phone:
        slope = Image.linear_gradient("L").rotate(90 * random.randrange(4)).resize(light.size)
        light = ImageChops.multiply(light, slope.point(lambda value: 255 - value // 4))
        shadow = Image.new("L", light.size, 255)
        outline = [(random.uniform(0, light.width), random.uniform(0, light.height)) for _ in range(4)]
        ImageDraw.Draw(shadow).polygon(outline, random.randint(140, 210))
        light = ImageChops.multiply(light, shadow.filter(ImageFilter.GaussianBlur(random.uniform(1, 8))))
    return light.resize(size, Image.Resampling.BILINEAR)


def captured(image, random, device=None):
    """Return a JPEG of the page from a "scanner" or a "phone", printed at 88% to 100% and any way up."""
    is_phone = (device or random.choice(["scanner", "phone"])) == "phone"
    if is_phone:
        image, size = _curled(image, random.uniform(-4, 4)), (1512, 2016)
        share, tilt, lean = random.uniform(0.74, 0.86), random.uniform(-5, 5), 0.03
    else:
        dots = random.choice([150, 200]) / 72 / SCALE
        size = round(image.width * dots), round(image.height * dots)
        share, tilt, lean = 1, random.uniform(-1.5, 1.5), 0
    scale = random.uniform(0.88, 1) * share * size[1] / image.height
    image = image.resize((round(image.width * scale), round(image.height * scale)), Image.Resampling.BOX)
    corners = [(0, 0), (image.width, 0), image.size, (0, image.height)]
    targets = []
    for x, y in corners:
        dx, dy, turn = x - image.width / 2, y - image.height / 2, radians(tilt)
        targets.append((
            size[0] * (0.5 + random.uniform(-lean, lean)) + dx * cos(turn) - dy * sin(turn),
            size[1] * (0.5 + random.uniform(-lean, lean)) + dx * sin(turn) + dy * cos(turn),
        ))  # fmt: skip
    desk = random.randint(40, 160) if is_phone else 255
    coefficients = _perspective(corners, targets)
    image = image.transform(size, Image.Transform.PERSPECTIVE, coefficients, Image.Resampling.BILINEAR, fillcolor=desk)
    image = ImageChops.multiply(
        image.filter(ImageFilter.GaussianBlur(random.uniform(0.2, 0.7))), _light(random, size, is_phone)
    )
    grain = np.random.default_rng(random.getrandbits(32)).standard_normal(size[::-1], np.float32) * random.uniform(1, 4)
    image = Image.fromarray((np.asarray(image) + grain).clip(0, 255).astype(np.uint8))
    written = BytesIO()
    image.rotate(90 * random.randrange(4), expand=True).save(written, "JPEG", quality=random.randint(40, 90))
    return written.getvalue()


def tally(boxes, meant, readings):
    """Count bubbles and boxes by what became of them. A box that is in doubt sends all of its bubbles to review."""
    counts = Counter()
    for box in boxes:
        reading = readings.get(box.part)
        if not reading or reading.doubt:
            outcome = "rightly to review" if meant[box.part] is None else "needlessly to review"
        else:
            outcome = "read" if reading.text == meant[box.part] else "misread"
        counts["boxes", outcome] += 1
        counts["bubbles", outcome] += sum(len(group.centres) for grid in box.bubbles.grids for group in grid)
    return counts


def simulated_page(pdf_page, boxes, random, device=None):
    """Return a JPEG of a page whose bubbles were filled in at random, and what was meant in each box."""
    paper, hand = Paper(pdf_page), Hand.drawn(random)
    meant = {box.part: fill_in_at_random(paper, box, hand) for box in boxes}
    return captured(paper.image(), random, device), meant
