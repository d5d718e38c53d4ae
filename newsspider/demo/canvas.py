"""Brushes for flat landscape pictures. Places are on a grid of 960 by 540."""

import io
import math
import random
from typing import NamedTuple

from PIL import Image, ImageColor, ImageDraw, ImageOps

WIDTH, HEIGHT = 960, 540
_SCALE = 2  # Drawn large and then reduced, which smooths the edges.

Colour = str | tuple[int, ...]


class Light(NamedTuple):
    zenith: str
    horizon: str
    sun: str
    shade: str


def mix(one: Colour, other: Colour, share: float) -> Colour:
    channels = (ImageColor.getrgb(c) if isinstance(c, str) else c for c in (one, other))
    return tuple(round(a + (b - a) * share) for a, b in zip(*channels, strict=True))


class Canvas:
    def __init__(self, light: Light, rng: random.Random) -> None:
        self.light, self.rng = light, rng
        self._image = Image.new("RGB", (WIDTH * _SCALE, HEIGHT * _SCALE))
        self._draw = ImageDraw.Draw(self._image)

    def haze(self, nearness: float) -> Colour:
        """Far things take the colour of the horizon."""
        return mix(self.light.horizon, self.light.shade, nearness)

    def box(self, x: float, y: float, width: float, height: float, colour: Colour) -> None:
        self._draw.rectangle(_scaled(x, y, x + width, y + height), colour)

    def disc(self, x: float, y: float, radius: float, colour: Colour) -> None:
        self._draw.ellipse(_scaled(x - radius, y - radius, x + radius, y + radius), colour)

    def line(self, colour: Colour, width: int, *places: float) -> None:
        self._draw.line(_scaled(*places), colour, width * _SCALE, joint="curve")

    def shape(self, colour: Colour, *places: float) -> None:
        self._draw.polygon(_scaled(*places), colour)

    def wash(self, top: int, bottom: int, upper: Colour, lower: Colour) -> None:
        height = (bottom - top) * _SCALE
        column = ImageOps.colorize(Image.linear_gradient("L").resize((1, height)), upper, lower)
        self._image.paste(
            column.resize((self._image.width, height), Image.Resampling.NEAREST), (0, top * _SCALE)
        )

    def sky(self) -> None:
        self.wash(0, 380, self.light.zenith, self.light.horizon)
        self.disc(self.rng.uniform(160, 800), self.rng.uniform(110, 190), 44, self.light.sun)

    def ridge(self, level: float, height: float, colour: Colour) -> None:
        waves = [(self.rng.uniform(110, 170) / n, self.rng.uniform(0, 7), height / n**1.4) for n in (1, 2, 4)]
        places: list[float] = []
        for x in range(0, WIDTH + 1, 4):
            places += x, level + sum(size * math.sin(x / length + phase) for length, phase, size in waves)
        self.shape(colour, *places, WIDTH, HEIGHT, 0, HEIGHT)

    def sea(self, level: int) -> None:
        self.wash(level, HEIGHT, mix(self.light.horizon, self.light.zenith, 0.6), self.haze(0.9))
        for _ in range(45):
            x, y = self.rng.uniform(0, WIDTH), self.rng.uniform(level + 6, HEIGHT)
            self.box(x, y, self.rng.uniform(15, 70), 1, self.haze(0.25))

    def birds(self, count: int) -> None:
        for _ in range(count):
            x, y, wing = self.rng.gauss(480, 190), self.rng.gauss(150, 50), self.rng.uniform(7, 15)
            self.line(self.light.shade, 2, x - wing, y - wing / 2, x, y, x + wing, y - wing * 0.7)

    def jpeg(self) -> bytes:
        file = io.BytesIO()
        self._image.reduce(_SCALE).save(file, "JPEG", quality=88)
        return file.getvalue()


def _scaled(*places: float) -> list[float]:
    return [place * _SCALE for place in places]
