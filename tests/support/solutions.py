"""A shortest solution of each level of the bundled games."""

from arcloom.arena.types import CLICK, Action


def _walk(letters):
    return [Action("UDLR".index(letter) + 1) for letter in letters]


def _click(*cells):
    return [Action(CLICK, x, y) for x, y in cells]


SOLUTIONS: dict[str, list[list[Action]]] = {
    "keys": [_walk("LLUURRU"), _walk("RRDDRRDDRLRLUUUURR"), _walk("RDDDDRRRUUUULRLRLRDDRRDDD")],
    "tile": [
        _click((25, 32), (25, 46), (39, 46)),
        _click((18, 32), (46, 32)),
        _click((18, 39), (32, 39), (46, 39)),
        _click((25, 32), (25, 32), (39, 32), (39, 32), (39, 46)),
    ],
    "trek": [_walk("RRRURRDRRDRRU"), _walk("RRDRRUR"), _walk("RRDRRRURDR")],
}
