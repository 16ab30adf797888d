"""The colours of the 16 cell values."""

type Palette = tuple[tuple[int, int, int], ...]


def _palette(codes: str) -> Palette:
    return tuple((red, green, blue) for red, green, blue in map(bytes.fromhex, codes.split()))


PALETTE = _palette(
    "FFFFFF CCCCCC 999999 666666 333333 000000 E53AA3 FF7BCC "
    "F93C31 1E93FF 88D8F1 FFDC00 FF851B 921231 4FCC30 A356D6"
)
"""The official colours."""

HIGH_CONTRAST = _palette(
    "FFFFFF C4D0DC A09880 5A6A7A 40342A 000000 F000D0 FFB0D8 "
    "FF1010 1040FF 60E8FF FFE600 FF8C00 800020 20C020 7020B0"
)
"""Purer hues, and greys that are warm and cool by turns. The colours' names still fit."""

COLOUR_NAMES = (
    "white", "light grey", "grey", "dark grey", "charcoal", "black", "magenta", "pink",
    "red", "blue", "light blue", "yellow", "orange", "maroon", "green", "purple",
)  # fmt: skip
