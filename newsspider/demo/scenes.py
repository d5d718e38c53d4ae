"""The demo site's pictures, drawn when they are asked for."""

import math
import random

from newsspider.demo.canvas import HEIGHT, WIDTH, Canvas, Light, mix

_DAYLIGHTS = (
    Light("#5b9bd5", "#e6f1f5", "#fffbe8", "#1d4560"),
    Light("#6f8fc4", "#fddcb5", "#fff4d6", "#33395e"),
    Light("#4fa3b3", "#f6efd3", "#ffffff", "#17494d"),
    Light("#8579b8", "#fbc5a8", "#fff0cf", "#3a2f55"),
)
_NIGHT = Light("#0d1636", "#4b5c96", "#f6f1d5", "#0a1028")
_LAMP = "#ffdf94"


def draw(scene: str, seed: int) -> bytes:
    rng = random.Random(seed)
    canvas = Canvas(_NIGHT if scene == "night" else rng.choice(_DAYLIGHTS), rng)
    canvas.sky()
    _SCENES[scene](canvas)
    return canvas.jpeg()


def _hills(c: Canvas) -> None:
    for layer in range(5):
        c.ridge(
            250 + layer * 55, 46 - layer * 5, mix(c.haze(0.2 + layer * 0.18), "#2f7d55", 0.1 * layer + 0.1)
        )
    c.birds(4)


def _islands(c: Canvas) -> None:
    c.ridge(300, 42, c.haze(0.25))
    c.ridge(335, 36, c.haze(0.5))
    c.sea(350)
    for x, y in ((c.rng.uniform(200, 400), 450), (c.rng.uniform(560, 760), 410)):
        c.shape(c.light.shade, x - 36, y, x + 40, y, x + 26, y + 13, x - 26, y + 13)
        c.shape("#fffaf0", x, y - 76, x + 36, y - 5, x, y - 5)
        c.shape("#e9785b", x - 4, y - 58, x - 4, y - 5, x - 30, y - 5)


def _marsh(c: Canvas) -> None:
    c.ridge(315, 18, c.haze(0.3))
    c.sea(340)
    for _ in range(130):
        x, top = c.rng.gauss(c.rng.choice((70, 890)), 90), c.rng.uniform(340, 480)
        lean = c.rng.uniform(4, 26)
        c.line(c.light.shade, 2, x, HEIGHT, x + lean, top)
        c.line("#d9b779", 5, x + lean, top, x + lean * 1.2, top - 18)
    c.birds(26)


def _fields(c: Canvas) -> None:
    c.ridge(260, 34, c.haze(0.3))
    for layer, colour in enumerate(("#8fb573", "#e5c765", "#6fa35c", "#dcae45", "#4f8a4f", "#ebcd6e")):
        c.ridge(315 + layer * 38, 8 + layer * 3, colour)
    for _ in range(6):
        x, y = c.rng.uniform(60, 900), c.rng.uniform(335, 380)
        c.box(x - 2, y - 20, 4, 22, "#5a4632")
        c.disc(x, y - 32, 18, "#2f6b48")


def _wind(c: Canvas) -> None:
    c.sea(370)
    for x, size in ((90, 0.45), (390, 0.5), (860, 0.55), (250, 0.85), (640, 1.15)):
        foot = 330 + 130 * size
        hub, turn = foot - 250 * size, c.rng.uniform(0, 2)
        c.shape("#ffffff", x - 7 * size, foot, x + 7 * size, foot, x + 3 * size, hub, x - 3 * size, hub)
        for blade in range(3):
            outline = []
            for reach, bend in ((0, 0), (32, 0.35), (130, 0)):
                angle = turn + blade * math.tau / 3 + bend
                outline += [x + reach * size * math.cos(angle), hub + reach * size * math.sin(angle)]
            c.shape("#ffffff", *outline)
        c.disc(x, hub, 7 * size, "#dfe6ec")


def _solar(c: Canvas) -> None:
    c.ridge(270, 26, c.haze(0.3))
    c.ridge(315, 6, "#86ad7a")
    for y, size in ((335, 26), (378, 42), (444, 68)):
        for x in range(-size, WIDTH, int(size * 1.7)):
            slant, width = size * 0.4, size * 1.55
            glass = mix("#1f4788", c.light.zenith, c.rng.uniform(0, 0.45))
            c.shape(glass, x + slant, y, x + slant + width, y, x + width, y + size, x, y + size)
            c.line("#c9dbf2", 1, x + slant / 2, y + size / 2, x + slant / 2 + width, y + size / 2)


def _harbour(c: Canvas) -> None:
    c.ridge(320, 26, c.haze(0.25))
    c.sea(390)
    for x in (230, 450, 670):
        c.line("#d95f43", 8, x, 400, x, 190, x + 60, 190, x + 60, 400)
        c.line("#d95f43", 8, x - 90, 215, x + 100, 215)
        c.line("#d95f43", 3, x - 85, 215, x + 30, 140, x + 95, 215)
        c.line(c.light.shade, 1, x - 50, 215, x - 50, 290)
    for column in range(11):
        for tier in range(c.rng.randint(2, 4)):
            paint = c.rng.choice(("#e3a93c", "#3d7fb5", "#c9523f", "#4d9a80", "#ece6d8"))
            c.box(190 + column * 48, 379 - tier * 22, 46, 20, paint)
    c.box(735, 305, 58, 96, "#f7f5ef")
    c.box(741, 316, 46, 8, c.light.shade)
    c.shape(c.light.shade, 120, 400, 830, 400, 810, 452, 175, 452)


def _bridge(c: Canvas) -> None:
    c.ridge(330, 30, c.haze(0.3))
    c.sea(380)
    for x in (270, 690):
        for reach in range(-200, 201, 25):
            c.line("#ffffff", 1, x, 215 - abs(reach) * 0.4, x + reach, 350)
        c.shape(c.light.shade, x - 5, 120, x + 5, 120, x + 12, 430, x - 12, 430)
    c.box(0, 348, WIDTH, 11, c.light.shade)


def _city(c: Canvas) -> None:
    for nearness, tallest in ((0.3, 270), (0.6, 220), (0.92, 160)):
        x = -10
        while x < WIDTH:
            width, height = c.rng.randrange(44, 90, 14), c.rng.randint(tallest // 3, tallest)
            c.box(x, 450 - height, width, height, c.haze(nearness))
            windows = ((a, b) for a in range(8, width - 8, 14) for b in range(12, height - 10, 18))
            for across, down in windows:
                if c.rng.random() < nearness - 0.45:
                    c.box(x + across, 450 - height + down, 5, 7, _LAMP)
            x += width + c.rng.randint(2, 16)
    c.sea(450)


def _town(c: Canvas) -> None:
    c.ridge(260, 40, c.haze(0.3))
    for ground, wall in ((400, mix(c.light.horizon, "#c9c9c9", 0.6)), (470, "#f8f4ea")):
        for x in range(c.rng.randint(-90, -10), WIDTH, 150):
            eaves = ground - c.rng.randint(70, 115)
            c.box(x, eaves, 146, HEIGHT, wall)
            c.shape(c.haze(0.9), x - 12, eaves, x + 22, eaves - 36, x + 124, eaves - 36, x + 158, eaves)
            for across in (24, 62, 100):
                c.box(x + across, eaves + 24, 20, 26, c.haze(0.7))
            c.disc(x + 8, eaves + 14, 8, "#d9483b")
    c.sea(470)


def _chip(c: Canvas) -> None:
    c.wash(0, HEIGHT, mix(c.light.shade, c.light.zenith, 0.4), c.light.shade)
    for offset in range(-90, 91, 20):
        for side in (-1, 1):
            bend, end, spread = 130 + (90 - abs(offset)), c.rng.uniform(290, 450), offset * 1.9
            across = (480, 270 + offset, 480 + side * bend, 270 + offset)
            onward = (480 + side * (bend + abs(offset)), 270 + spread, 480 + side * end, 270 + spread)
            c.line("#7fd0c7", 3, *across, *onward)
            c.disc(*onward[2:], 6, _LAMP)
            tip = 270 + side * c.rng.uniform(150, 245)
            c.line("#7fd0c7", 3, 480 + offset, 270, 480 + offset, tip)
            c.disc(480 + offset, tip, 5, _LAMP)
    c.box(365, 155, 230, 230, "#141c2b")
    for cell in range(16):
        c.box(402 + cell % 4 * 40, 192 + cell // 4 * 40, 36, 36, mix("#c98f3a", _LAMP, c.rng.random()))


_SCENES = {
    "bridge": _bridge,
    "chip": _chip,
    "city": _city,
    "fields": _fields,
    "harbour": _harbour,
    "hills": _hills,
    "islands": _islands,
    "marsh": _marsh,
    "night": _city,
    "solar": _solar,
    "town": _town,
    "wind": _wind,
}
