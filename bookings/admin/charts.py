"""Bar and line charts as inline SVG. Widths are percentages, so a chart fits any screen and its text keeps its size."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.text import Truncator

_BAR_ROW, _LABEL_LETTERS = 38, 38
_PLOT_TOP, _PLOT_HEIGHT, _AXIS_ROW = 20, 170, 26
_MOST_DOTS = 45


@dataclass(frozen=True)
class Point:
    """`shown` is the value as people read it, such as "1 250,00 €"."""

    label: str
    value: float
    shown: str


def bar_chart(title: str, points: Sequence[Point]) -> SafeString:
    """One horizontal bar a point, under its label. `title` is for screen readers."""
    low, high = _extent(points)
    rows = []
    for row, point in enumerate(points):
        left, right = sorted(100 * (value - low) / (high - low) for value in (0, point.value))
        rows.append(
            format_html(
                '<g transform="translate(0 {})"><title>{}</title><text y="13">{}</text>'
                '<text x="100%" y="13" text-anchor="end" font-weight="600">{}</text>'
                '<rect y="19" width="100%" height="10" rx="3" opacity=".1"/>'
                '<rect x="{}%" y="19" width="{}%" height="10" rx="3" fill="currentColor"/></g>',
                row * _BAR_ROW,
                point.label,
                Truncator(point.label).chars(_LABEL_LETTERS),
                point.shown,
                f"{left:.2f}",
                f"{right - left:.2f}",
            )
        )
    return _svg(title, len(points) * _BAR_ROW, rows)


def line_chart(title: str, points: Sequence[Point], tick: Callable[[float], str] = "{:g}".format) -> SafeString:
    """Evenly spaced points, so give one for every step of time. `tick` words a value of the vertical axis."""
    ticks = _ticks(*_extent(points))

    def height_of(value: float) -> str:
        return f"{_PLOT_TOP + _PLOT_HEIGHT * (ticks[-1] - value) / (ticks[-1] - ticks[0]):.1f}"

    parts = [
        format_html(
            '<rect y="{0}" width="100%" height="1" opacity=".15"/><text y="{0}" dy="-5" font-size="11">{1}</text>',
            height_of(value),
            tick(value),
        )
        for value in ticks
    ]
    last = len(points) - 1
    places = [(f"{12 + 86 * step / (last or 1):.2f}%", height_of(each.value)) for step, each in enumerate(points)]
    stroke = '<line x1="{}" y1="{}" x2="{}" y2="{}" stroke="currentColor" stroke-width="2" stroke-linecap="round"/>'
    parts += [format_html(stroke, *places[step], *places[step + 1]) for step in range(last)]
    dot = '<circle cx="{}" cy="{}" r="3.5" fill="currentColor" opacity="{}"><title>{} · {}</title></circle>'
    parts += [
        format_html(dot, *place, int(last < _MOST_DOTS), point.label, point.shown)
        for place, point in zip(places, points, strict=True)
    ]
    bottom = _PLOT_TOP + _PLOT_HEIGHT + _AXIS_ROW
    label = '<text x="{}" y="{}" text-anchor="{}" font-size="11">{}</text>'
    anchors = {last // 2: "middle", last: "end", 0: "start"} if points else {}
    parts += [format_html(label, places[at][0], bottom - 6, side, points[at].label) for at, side in anchors.items()]
    return _svg(title, bottom, parts)


def _extent(points: Sequence[Point]) -> tuple[float, float]:
    """Zero is always in view."""
    values = [0, *(point.value for point in points)]
    return (min(values), max(values)) if max(values) - min(values) > 1e-9 else (0, 1)


def _ticks(low: float, high: float) -> list[float]:
    """About four round steps that cover the range."""
    rough = (high - low) / 4
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    return [step * count for count in range(math.floor(low / step), math.ceil(high / step) + 1)]


def _svg(title: str, height: int, parts: Sequence[SafeString]) -> SafeString:
    return format_html(
        '<svg role="img" aria-label="{}" width="100%" height="{}" font-size="13" '
        'style="color: var(--o-accent); fill: var(--o-soft)">{}</svg>',
        title,
        height,
        format_html_join("", "{}", ((part,) for part in parts)),
    )
