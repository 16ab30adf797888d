"""Writes a tile game's rules, and drafts its levels by pressing at random and keeping the result.

The first mechanic says what pressing a tile does. Later ones add badges that toggle neighbours,
buttons beside the rows, a legend, or a count of the tile presses left.
"""

from collections.abc import Sequence
from itertools import product
from random import Random

import numpy as np

from arcloom.arena.maker.boards.art import SWATCH, VALUES, Art
from arcloom.arena.maker.boards.puzzle import REACHES, Cell, Position, Puzzle
from arcloom.arena.maker.family import Draft, Family
from arcloom.arena.maker.sprites import fence, kind, place
from arcloom.arena.maker.style import Style, backdrop_lines
from arcloom.arena.rules.model import HEADINGS, TINT
from arcloom.arena.types import CLICK, INTERACT, SIZE, Action

type Thing = tuple[str, Cell, dict[str, int]]
"""A kind, its place among the tiles, and its properties."""

PANEL = 20
IN_LINE = "(row == other.row if dx else col == other.col)"
TILE_RULES = {
    "toggling": "on toggle if ({reaches})[reach]: look = (look + 1) % values",
    "copying": f"on roll if {IN_LINE}: look = at(other, roller).look",
    "shifting": f"on shift if {IN_LINE}:"
    " x += ((col + dx) % columns - col) * cell; y += ((row + dy) % rows - row) * cell",
    "ordering": f"on reverse if {IN_LINE}:"
    " x += abs(dx) * (columns - 1 - 2 * col) * cell; y += abs(dy) * (rows - 1 - 2 * row) * cell",
}
# The button that each mechanic puts at the end of a row, and its signal.
BUTTONS = {
    "copying": ("roller", "roll"),
    "shifting": ("wheel", "shift"),
    "ordering": ("flipper", "reverse"),
}


class Boards(Family):
    CORES = ("toggling", "copying", "legend", "ordering", "shifting", "transforming")
    EXTRAS = ("toggling", "copying", "legend", "ordering", "shifting", "resource")
    CLASHES = ({"transforming", "copying"},)

    def __init__(self, rng: Random, style: Style, mechanics: Sequence[str]) -> None:
        super().__init__(rng, style, mechanics)
        self.tool = {
            "toggling": "toggle",
            "copying": "paint",
            "legend": rng.choice(("paint", "toggle", "swap")),
            "ordering": "swap",
            "shifting": "swap" if "resource" in mechanics else "none",
            "transforming": "toggle",
        }[mechanics[0]]
        self.reach = (
            rng.choice(("plus", "plus", "saltire", "block"))
            if mechanics[0] == "toggling"
            else "self"
        )
        self.span = rng.choice((1, 2, 99, 99))  # How far apart two tiles may be swapped.
        self.has_cursor = rng.random() < 0.25
        if "resource" in mechanics:
            style.gauge(rng.choice(("pips", "digits")), "charge, charges")
        self.panel = style.take(PANEL)
        x0, y0, x1, y1 = style.area
        pitch = min(rng.choice((7, 8, 9, 10)), (min(x1 - x0, y1 - y0) - 2) // 4)
        self.art = Art(rng, style, pitch, turned=mechanics[0] == "transforming")
        self.framed = rng.random() < 0.7
        if style.floor_texture in (
            "speckle",
            "studs",
            "dots",
        ):  # They would pass for marks on tiles.
            style.floor_texture = "plain"

    def rules(self) -> list[str]:
        art, rng = self.art, self.rng
        across, down = "abs(col - other.col)", "abs(row - other.row)"
        reaches = ", ".join(text.format(x="ax", y="ay") for text, _ in REACHES.values())
        tile = [
            "has ax ay",
            f"on toggle: ax = {across}; ay = {down}",
            TILE_RULES["toggling"].format(reaches=reaches),
        ]
        tile += [TILE_RULES[name] for name in BUTTONS]
        tile += ["on swap if at(me, picked): x = cursor.x; y = cursor.y"]
        tile += ["else if at(me, cursor): x = picked.x; y = picked.y"]
        press = ["on press if at(me, pot): brush = at(me, pot).look; picked.x = x; picked.y = y"]
        press += [
            f"else if at(me, {name}): dx = at(me, {name}).fx; dy = at(me, {name}).fy;"
            f" send({signal})"
            for name, signal in BUTTONS.values()
        ]
        press += [
            "else if at(me, badge): reach = at(me, badge).look; send(toggle)",
            "else if at(me, tile) and (charge or not charges): charge -= charges > 0; send(touch)",
            {
                "toggle": f"on touch: reach = {list(REACHES).index(self.reach)}; send(toggle)",
                "paint": "on touch: at(me, tile).look = brush",
                "swap": f"on touch if picked.hidden or distance(me, picked) > {self.span}:"
                " picked.x = x; picked.y = y; picked.hidden = 0",
                "none": "on touch: reach = 0",
            }[self.tool],
        ]
        press += ["else: send(swap); picked.hidden = 1"] * (self.tool == "swap")
        if self.tool != "swap":
            del tile[-2:]
        if self.has_cursor:
            press += ["on key up down left right: move(dx, dy)", "on key interact: send(press)"]
        else:
            press += [
                "has hidden=1",
                "on aim: x = click_x - (click_x - tile.x) % cell;",
                "y = click_y - (click_y - tile.y) % cell",
            ]
        rollers = [art.button("wedge", colour) for colour in art.colours]
        blink = "wait; send(blink); wait; send(blink); wait; " * (rng.random() < 0.4)
        return [
            f"actions {'up down left right interact' if self.has_cursor else 'click'}",
            f"cell {art.pitch}",
            f"glide {rng.choice((1, 1, 3, 4))}",
            "counter values reach brush charge charges",
            *art.kinds(),
            kind("fence fixed solid"),
            kind("pot fixed", *[art.button("disc", colour) for colour in art.colours]),
            kind("roller fixed", *rollers),
            kind("wheel fixed", art.button("arrow", art.marker)),
            kind("flipper fixed", art.button("hourglass", art.marker)),
            kind("wanted", lines="has hidden=1"),
            kind(
                "tile",
                *art.faces,
                lines="\n".join(tile + ["on blink: hidden = not hidden"] * bool(blink)),
            ),
            kind("badge", *map(art.badge, REACHES), layer=1),
            kind("picked", art.frame("ring", TINT), layer=2, lines=f"has colour={art.marker}"),
            kind("cursor", art.frame("corners", art.style.ink()), layer=3, lines="\n".join(press)),
            "game",
            *["on click: send(aim); send(press)"] * (not self.has_cursor),
            f"on tick if all(at(t, tile).look == t.look for t in wanted): {blink}win",
        ]

    def _size(self, number: int, has_buttons: bool) -> tuple[int, int]:
        x0, y0, x1, y1 = self.style.area
        left, top, right, bottom = self.panel
        pitch, flat = self.art.pitch, right - left > bottom - top
        fit = (
            (x1 - x0 - 2) // pitch - has_buttons,
            (y1 - y0 - 2) // pitch - has_buttons - (self.tool == "paint"),
        )
        shown = (6, (PANEL - 3) // SWATCH) if flat else ((PANEL - 3) // SWATCH, 6)
        wish = 3 + (number + 2) // 2, 3 + number // 3
        wish = wish if flat else wish[::-1]
        if self.tool == "swap" and number < 2 and flat and not has_buttons:
            wish = 6, 1 + number
        return min(fit[0], shown[0], wish[0]), min(fit[1], shown[1], wish[1])

    def _puzzle(self, number: int, mechanics: Sequence[str]) -> tuple[Puzzle, list[Thing]]:
        """The puzzle, and the things that go on or beside its tiles."""
        rng, core = self.rng, self.mechanics[0]
        ends = [
            n for n in BUTTONS if n in mechanics and (n != core or n == "shifting" or number > 2)
        ]
        columns, rows = self._size(number, bool(ends))
        tiles = [(x, y) for y, x in product(range(rows), range(columns))]
        if not ends and len(tiles) >= 12 and number:
            x, y = rng.choice(tiles)
            tiles = [c for c in tiles if c not in ((x, y), (columns - 1 - x, rows - 1 - y))]
        values = {"toggle": 2 + (number > 3 or self.reach == "self")}.get(
            self.tool, 3 + number // 3
        )
        puzzle = Puzzle(tiles, 4 if core == "transforming" else min(values, VALUES))
        things: list[Thing] = []
        for cell in tiles:
            match self.tool:
                case "toggle":
                    puzzle.toggle(cell, self.reach)
                case "paint":
                    puzzle.paint(cell, [cell])
                case "swap":
                    puzzle.pick(cell, self.span)
        if self.tool == "paint":
            puzzle.values = min(puzzle.values, columns)
            for value in range(puzzle.values):
                puzzle.dip((value, rows), value)
                things.append(("pot", (value, rows), {"look": value}))
        if "toggling" in mechanics and (core != "toggling" or number > 1):
            for cell in rng.sample(tiles, 2 + number // 4):
                reach = rng.choice([name for name in REACHES if name not in (self.reach, "self")])
                puzzle.toggle(cell, reach)
                things.append(("badge", cell, {"look": list(REACHES).index(reach)}))
        spots = [(-1, y) for y in range(rows)] + [(x, -1) for x in range(columns) if rows > 1]
        rng.shuffle(spots)
        kept = len(spots) if core == "shifting" else 2 * len(ends) + number // 3
        for at, name in zip(spots[:kept], ends * len(spots), strict=False):
            things.append(self._button(puzzle, at, name))
        return puzzle, things

    def _button(self, puzzle: Puzzle, at: Cell, mechanic: str) -> Thing:
        line = [(x, y) for x, y in puzzle.tiles if x == at[0] or y == at[1]]
        value = self.rng.randrange(puzzle.values) if mechanic == "copying" else 0
        if mechanic == "copying":
            puzzle.paint(at, line, value)
        else:
            sources = line[::-1] if mechanic == "ordering" else line[-1:] + line[:-1]
            puzzle.permute(at, dict(zip(line, sources, strict=True)))
        turns = HEADINGS.index((1, 0) if at[0] < 0 else (0, 1))
        return BUTTONS[mechanic][0], at, {"look": value, "turns": turns}

    def _scramble(self, puzzle: Puzzle, number: int, special: list[Cell]) -> list[Cell]:
        rng = self.rng
        plain = [cell for cell in puzzle.tiles if cell in puzzle.presses and cell not in special]
        if not plain:
            return rng.choices(special, k=4 + number // 2)
        moves = [[cell] for cell in rng.sample(special, min(len(special), 2 + number // 4))]
        count = 3 + number // 2 if self.reach != "self" or self.tool == "swap" else 5 + number
        for cell in rng.sample(plain, min(count, len(plain))):
            if self.tool == "swap":
                near = [
                    c for c in plain if 0 < abs(c[0] - cell[0]) + abs(c[1] - cell[1]) <= self.span
                ]
                moves.append([cell, rng.choice(near or [cell])])
            elif self.tool == "paint":
                moves.append([(rng.randrange(1, puzzle.values), puzzle.tiles[-1][1] + 1), cell])
            else:
                moves.append([cell] * rng.randint(1, puzzle.values - 1))
        if (
            self.tool == "paint"
        ):  # One dip for each colour, after the buttons that would paint over.
            moves.sort(key=lambda move: (len(move), move[0]))
        else:
            rng.shuffle(moves)
        return [cell for move in moves for cell in move]

    def draft(self, number: int, mechanics: Sequence[str]) -> Draft | None:
        rng = self.rng
        puzzle, things = self._puzzle(number, mechanics)
        shuffles = any(name in ("wheel", "flipper") for name, _, _ in things)
        blank = (
            not shuffles and self.tool != "swap" and (self.tool == "paint" or rng.random() < 0.6)
        )
        values = [0 if blank else n % puzzle.values for n in range(len(puzzle.tiles))]
        start = Position(tuple(rng.sample(values, len(values))), 0 if self.tool == "paint" else -1)
        special = [cell for name, cell, _ in things if name != "pot"]
        presses = puzzle.solve(start, self._scramble(puzzle, number, special))
        if len(presses) < 3 + (number + 1) // 3 or (special and not set(special) & set(presses)):
            return None
        goal = dict(zip(puzzle.tiles, puzzle.after(start, presses).values, strict=True))
        things += [
            ("tile", c, {"look": v}) for c, v in zip(puzzle.tiles, start.values, strict=True)
        ]
        things += [("wanted", cell, {"look": value}) for cell, value in goal.items()]
        columns, rows = (max(cell[n] for cell in puzzle.tiles) + 1 for n in (0, 1))
        things.append(("picked", (0, rows), {"hidden": int(self.tool != "paint")}))
        things.append(("cursor", (0, 0), {}))
        lines, origin = self._laid_out(things)
        lines.append(f"set values={puzzle.values} columns={columns} rows={rows}")
        code = rng.sample(range(VALUES), puzzle.values) if "legend" in mechanics else None
        lines += self.art.panels(self.panel, goal, code, rng)
        if "resource" in mechanics:
            spent = 2 + sum(cell in puzzle.tiles and cell not in special for cell in presses)
            lines.append(f"set charge={spent} charges={spent}")
        if self.has_cursor:
            solution = _keys_for(puzzle.reordered(start, presses, (0, 0), rng))
        else:
            pitch = self.art.pitch
            x, y = origin[0] + pitch // 2, origin[1] + pitch // 2
            solution = [
                Action(CLICK, x + column * pitch, y + row * pitch) for column, row in presses
            ]
        draft = Draft(lines, solution)
        return None if self.won_by_chance(number, draft) else draft

    def _laid_out(self, things: list[Thing]) -> tuple[list[str], Cell]:
        """The lines that put the things in the middle of the area, and the first tile's corner."""
        pitch, (x0, y0, x1, y1) = self.art.pitch, self.style.area
        cells = np.array([cell for name, cell, _ in things if name != "picked"])
        (first_x, first_y), (wide, high) = (
            cells.min(0).tolist(),
            ((np.ptp(cells, 0) + 1) * pitch).tolist(),
        )
        left, top = (x0 + x1 - wide) // 2, (y0 + y1 - high) // 2
        x, y = left - first_x * pitch, top - first_y * pitch
        floor = np.zeros((SIZE, SIZE), bool)
        if self.framed:
            floor[top - 1 : top + high + 1, left - 1 : left + wide + 1] = True
        else:
            floor[y0 + 1 : y1 - 1, x0 + 1 : x1 - 1] = True
        return [
            f"origin {x} {y}",
            *fence("fence", left, top, wide, high),
            *(place(name, x + c * pitch, y + r * pitch, **given) for name, (c, r), given in things),
            *backdrop_lines(self.style.backdrop(floor, (x, y), pitch)),
        ], (x, y)


def _keys_for(presses: list[Cell]) -> list[Action]:
    numbers, (x, y) = [], (0, 0)
    for to_x, to_y in presses:
        numbers += [1] * (y - to_y) + [2] * (to_y - y) + [3] * (x - to_x) + [4] * (to_x - x)
        numbers.append(INTERACT)
        x, y = to_x, to_y
    return [Action(number) for number in numbers]
