"""The demo site's pictures: flat landscapes, drawn when they are asked for."""

import io
import math
import random

from PIL import Image, ImageDraw, ImageOps

# Drawn at twice their size, which smooths the edges.
_WIDTH, _HEIGHT = 1920, 1080
# The top of the sky, the horizon, and the nearest land.
_COLOURS = {
    "city": ("#6f8fc4", "#fddcb5", "#33395e"),
    "fields": ("#4fa3b3", "#f6efd3", "#a8801f"),
    "hills": ("#5b9bd5", "#e6f1e5", "#1f5a44"),
    "night": ("#0d1636", "#4b5c96", "#0a1028"),
    "sea": ("#7f9fd8", "#e4f4f7", "#0f5f9c"),
}


def draw(scene: str, seed: int) -> bytes:
    chance, (sky, horizon, land) = random.Random(seed), _COLOURS[scene]
    # In shades of grey, from the sky's 0 by the horizon's 127 to the land's 255.
    image = Image.linear_gradient("L").point(lambda shade: min(shade, 160) * 0.8).resize((_WIDTH, _HEIGHT))
    pen = ImageDraw.Draw(image)
    pen.circle((chance.uniform(300, 1600), chance.uniform(180, 320)), 85, 127)
    for layer in range(5):
        level, shade = 540 + layer * 110, 150 + layer * 26
        if scene in ("city", "night") and layer:
            for left in range(-layer * 30, _WIDTH, 130):
                top = level - chance.uniform(0, 300)
                pen.rectangle((left, top, left + chance.uniform(90, 130), _HEIGHT), shade)
                for _ in range(layer * 3):
                    x, y = left + chance.randrange(12, 80, 24), top + chance.randrange(20, 300, 36)
                    pen.rectangle((x, y, x + 10, y + 14), 127)
            continue
        height = 8 if scene == "sea" and layer else 30 if scene == "fields" and layer else 85
        waves = [(chance.uniform(220, 340) / n, chance.uniform(0, 7), height / n**1.4) for n in (1, 2, 4)]
        ridge = [
            (x, level + sum(size * math.sin(x / length + phase) for length, phase, size in waves))
            for x in range(0, _WIDTH + 1, 8)
        ]
        pen.polygon([*ridge, (_WIDTH, _HEIGHT), (0, _HEIGHT)], shade)
    file = io.BytesIO()
    ImageOps.colorize(image.reduce(2), sky, land, horizon).save(file, "JPEG", quality=88)
    return file.getvalue()
