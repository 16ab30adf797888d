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
    "FFFFFF FFE9B0 A0A0A0 00706B 6B4410 000000 F000F0 FFB0D8 "
    "FF1010 1040FF 40E8FF FFE600 FF8C00 800020 20D020 7020B0"
)
"""Gives hues to three of the six official greys, which are easy to confuse."""
