"""Turns any colour that a business picks into a palette whose text stays readable."""

from dataclasses import dataclass

WHITE, BLACK = "#ffffff", "#000000"
# WCAG asks for 4.5. The margin lets the same ink sit on the page's grey too.
INK_CONTRAST = 5.2


@dataclass(frozen=True)
class Palette:
    """`on_fill` is text on `fill`, the chosen colour. `ink` is text and outlines on white or on `tint`."""

    fill: str
    on_fill: str
    tint: str
    ink: str


def palette(colour: str) -> Palette:
    tint = _mix(WHITE, colour, 0.09)
    shades = (_mix(colour, BLACK, step / 20) for step in range(21))
    return Palette(
        fill=colour,
        on_fill=WHITE if contrast(colour, WHITE) >= 4.5 else BLACK,
        tint=tint,
        ink=next(shade for shade in shades if contrast(shade, tint) >= INK_CONTRAST),
    )


def contrast(one: str, other: str) -> float:
    darker, lighter = sorted((_luminance(one), _luminance(other)))
    return (lighter + 0.05) / (darker + 0.05)


def _luminance(colour: str) -> float:
    levels = (channel / 255 for channel in bytes.fromhex(colour[1:]))
    red, green, blue = (level / 12.92 if level <= 0.04045 else ((level + 0.055) / 1.055) ** 2.4 for level in levels)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def _mix(base: str, added: str, share: float) -> str:
    pairs = zip(bytes.fromhex(base[1:]), bytes.fromhex(added[1:]), strict=True)
    return "#" + bytes(round(old + (new - old) * share) for old, new in pairs).hex()
