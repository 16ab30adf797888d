"""Small pictures, drawn afresh for each game."""

from collections.abc import Callable
from random import Random

import numpy as np
from numpy.typing import NDArray

from arcloom.arena.rules.model import CLEAR, HEADINGS, TINT, Mask, Picture

type Plane = NDArray[np.float64]

# Each takes the distances across and down from the centre, and that of the outermost pixels.
SHAPES: dict[str, Callable[[Plane, Plane, float], Mask]] = {
    "square": lambda x, y, r: abs(x) + abs(y) >= 0,
    "disc": lambda x, y, r: abs(x) + abs(y) < max(1.7 * r, 1.1),
    "diamond": lambda x, y, r: abs(x) + abs(y) <= r + 0.5,
    "plus": lambda x, y, r: np.minimum(abs(x), abs(y)) <= max(r / 3, 0.5),
    "saltire": lambda x, y, r: abs(x) == abs(y),
    "hourglass": lambda x, y, r: abs(x) <= abs(y),
    "wedge": lambda x, y, r: 2 * abs(x) <= y + r + 1,
    "arch": lambda x, y, r: (y <= 0) | (abs(x) == r),
    "arrow": lambda x, y, r: ((abs(x) <= y + r + 0.5) & (y <= 0)) | (abs(x) <= 0.5),
    "ring": lambda x, y, r: np.maximum(abs(x), abs(y)) == r,
    "hoop": lambda x, y, r: (np.maximum(abs(x), abs(y)) == r) & (abs(x) != abs(y)),
    "corners": lambda x, y, r: (
        (np.maximum(abs(x), abs(y)) == r) & (abs(x * y) >= r * (r - 1) + (r < 2.5) * r)
    ),
    "dashes": lambda x, y, r: (np.maximum(abs(x), abs(y)) == r) & ((x + y + 2 * r) % 2 == 0),
    "core": lambda x, y, r: np.maximum(abs(x), abs(y)) <= max(r - 2, 0.5),
    "cap": lambda x, y, r: y < min(1.5 - r, 0) - (r < 2),
    "eyes": lambda x, y, r: (y == 1 - r) & (abs(x) == max(r - 1, 1)),
    "checks": lambda x, y, r: (x + y + 2 * r) % 2 == 0,
    "bars": lambda x, y, r: (x + r) % 2 == 1,
    "rungs": lambda x, y, r: (abs(x) == r) | ((y + r) % 2 == 1),
    "chevron": lambda x, y, r: (y >= abs(x) - r / 2 - 0.5) & (y < abs(x) - r / 2 + 0.5 + (r > 2)),
    "glint": lambda x, y, r: (x + y == 0) & (abs(x) < r),
}
BODIES = ("square", "disc", "diamond", "plus", "hourglass", "wedge", "arch", "saltire", "hoop")
FRAMES = ("ring", "hoop", "corners", "dashes")


def shape(name: str, side: int) -> Mask:
    reach = (side - 1) / 2
    down, across = np.indices((side, side)) - reach
    return SHAPES[name](across, down, reach)


def inked(mask: Mask, colour: int, ground: int = CLEAR) -> Picture:
    return np.where(mask, colour, ground).astype(np.int8)


def sprite(body: str, side: int, colour: int, detail: str = "", accent: int = 0) -> Picture:
    pixels = inked(shape(body, side), colour)
    if detail:
        pixels[shape(detail, side) & (pixels != CLEAR)] = accent
    return pixels


def padded(pixels: Picture, side: int, ground: int = CLEAR) -> Picture:
    spare = side - len(pixels)
    return np.pad(pixels, (spare // 2, spare - spare // 2), constant_values=ground)


def over(top: Picture, bottom: Picture) -> Picture:
    return np.where(top == CLEAR, bottom, top)


def poses(mask: Mask) -> set[bytes]:
    return {np.rot90(side, n).tobytes() for side in (mask, mask[:, ::-1]) for n in range(4)}


def glyphs(rng: Random, side: int, count: int, lopsided: bool = False) -> list[Mask]:
    """Connected strokes that fill their square, no one a turn or a mirror image of another."""
    found: list[Mask] = []
    seen: set[bytes] = set()
    while len(found) < count:
        mask = np.zeros((side, side), bool)
        x, y = rng.randrange(side), rng.randrange(side)
        while not (mask.any(0).all() and mask.any(1).all()):
            dx, dy = rng.choice(HEADINGS)
            for _ in range(rng.randint(1, side - 1)):
                mask[y, x] = True
                x, y = min(max(x + dx, 0), side - 1), min(max(y + dy, 0), side - 1)
        fits = mask.mean() < 0.7 and not (lopsided and len(poses(mask)) < 8)
        if fits and mask.tobytes() not in seen:
            found.append(mask)
            seen |= poses(mask)
    return found


def creature(rng: Random, side: int, accent: int) -> Picture:
    """A body in the actor's colour that shows which way it faces."""
    body = shape(rng.choice(("square", "disc", "arch", "wedge", "arrow", "disc")), side)
    if side > 4:
        for _ in range(rng.randrange(3)):
            y, x = rng.randrange(2, side), rng.choice((0, 0, 1))
            body[y, x] = body[y, -1 - x] = False
    pixels = inked(body, TINT)
    face = shape(rng.choice(("cap", "eyes", "cap")), side) & body
    pixels[face if face.any() else shape("cap", side) & body] = accent
    return pixels


def rows_of(pixels: Picture) -> list[str]:
    marks = np.array(list("0123456789abcdef*."))
    return ["".join(row) for row in marks[pixels].tolist()]


def kind(header: str, *looks: Picture, layer: int = 0, lines: str = "") -> str:
    """The text that declares a kind."""
    body = [f"pixels {' '.join(rows_of(look))}" for look in looks]
    body += [f"layer {layer}"] * bool(layer) + [line.strip() for line in lines.splitlines()]
    return "\n  ".join([f"kind {header}", *filter(None, body)])


def place(name: str, x: int, y: int, **properties: int) -> str:
    return " ".join([f"place {name} {x} {y}", *(f"{k}={v}" for k, v in properties.items())])


def fence(name: str, x: int, y: int, wide: int, high: int) -> list[str]:
    """Four thin things of that kind, just outside a box."""
    upright = [place(name, side, y, w=1, h=high) for side in (x - 1, x + wide)]
    return upright + [place(name, x, side, w=wide, h=1) for side in (y - 1, y + high)]
