"""A document's charts in SVG. Their labels are text, in the colour of the text around them."""

import math
from collections.abc import Iterator
from html import escape
from itertools import accumulate, cycle

from rich.cells import cell_len

from newsspider.reports.axes import round_up
from newsspider.reports.blocks import COLOURS, Chart

_WIDTH, _ROW = 640, 24
_COLUMN = 6.4  # the width of a Latin letter
_MOST_LABELS = 11


def as_svg(chart: Chart) -> str:
    height, marks = {"over_time": _over_time, "ranking": _ranking, "shares": _shares}[chart.form](chart)
    return (
        f'<svg viewBox="0 0 {_WIDTH} {height}" role="img" aria-label="{escape(chart.title)}" font-size="12" '
        f'fill="currentColor">{"".join(marks)}</svg>'
    )


def _over_time(chart: Chart) -> tuple[int, list[str]]:
    left, top, base = 44, 16, 200
    half = round_up(max(max(max(values) for _, values in chart.series) / 2, 1))
    slot, marks = (_WIDTH - left - 16) / len(chart.labels), []

    def y_of(value: float) -> float:
        return base - (base - top) * value / (2 * half)

    for level in (0, half, 2 * half):
        marks.append(_mark("rect", x=left, y=y_of(level), width=_WIDTH - left, height=1, opacity=0.2))
        marks.append(_text(left - 6, y_of(level) + 4, f"{level:.0f}", "end"))
    middles = [left + slot * (place + 0.5) for place in range(len(chart.labels))]
    every = math.ceil(len(middles) / _MOST_LABELS)
    marks += [
        _text(x, base + 18, label, "middle")
        for x, label in zip(middles[::every], chart.labels[::every], strict=True)
    ]
    width = min(0.8 * slot / len(chart.series), 44)
    for place, ((_, values), colour) in enumerate(zip(chart.series, _colours(), strict=False)):
        points = list(zip(middles, values, strict=True))
        if chart.has_lines:
            path = " ".join(f"{x:.1f},{y_of(value):.1f}" for x, value in points)
            marks.append(_mark("polyline", points=path, fill="none", stroke=colour, stroke_width=2))
            continue
        for middle, value in points:
            x, y = middle + width * (place - len(chart.series) / 2), y_of(value)
            marks.append(_mark("rect", x=x, y=y, width=width - 1, height=base - y, fill=colour))
            if value and cell_len(str(value)) * _COLUMN <= width + 2:
                marks.append(_text(x + width / 2, y - 4, str(value), "middle"))
    x, y = float(left), base + 2 * _ROW - 4
    for (name, _), colour in zip(chart.series if chart.series[1:] else (), _colours(), strict=False):
        room = 34 + cell_len(name) * _COLUMN
        x, y = (left, y + _ROW) if x + room > _WIDTH else (x, y)
        marks.append(_key(x, y, name, colour))
        x += room
    return y + 10 if chart.series[1:] else base + _ROW, marks


def _ranking(chart: Chart) -> tuple[int, list[str]]:
    [(_, values)], marks = chart.series, []
    left = 14 + max(map(cell_len, chart.labels)) * _COLUMN
    for place, (label, value) in enumerate(zip(chart.labels, values, strict=True)):
        y, width = _ROW * place + 4, (_WIDTH - left - 56) * value / max(values)
        marks.append(_mark("rect", x=left, y=y, width=width, height=16, fill=f"#{COLOURS[0]}"))
        marks += _text(left - 8, y + 12, label, "end"), _text(left + width + 6, y + 12, str(value))
    return _ROW * len(values) + 4, marks


def _shares(chart: Chart) -> tuple[int, list[str]]:
    """Each slice is a dash of a circle's outline, which is measured as they are."""
    [(_, values)], marks = chart.series, []
    total, ring = float(sum(values)), {"cx": 190, "cy": 100, "r": 68, "transform": "rotate(-90 190 100)"}
    slices = zip(chart.labels, values, accumulate(values, initial=0), _colours(), strict=False)
    for place, (label, value, start, colour) in enumerate(slices):
        dash = {"pathLength": total, "stroke_dasharray": f"{value} {total}", "stroke_dashoffset": -start}
        marks.append(_mark("circle", **ring, **dash, fill="none", stroke=colour, stroke_width=44))
        y = 116 + _ROW * (place - len(values) / 2)
        marks.append(_key(330, y, f"{label} {value}%", colour))
    return 200, marks


def _colours() -> Iterator[str]:
    return (f"#{colour}" for colour in cycle(COLOURS))


def _key(x: float, y: float, name: str, colour: str) -> str:
    return _mark("rect", x=x, y=y - 10, width=11, height=11, fill=colour) + _text(x + 16, y, name)


def _text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(words)}</text>'


def _mark(tag: str, **values: object) -> str:
    rounded = {name: round(value, 1) if isinstance(value, float) else value for name, value in values.items()}
    attributes = " ".join(f'{name.replace("_", "-")}="{value}"' for name, value in rounded.items())
    return f"<{tag} {attributes}/>"
