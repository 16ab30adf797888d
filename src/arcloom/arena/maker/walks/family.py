"""Writes a walking game's rules from its mechanics, and drafts its levels."""

from collections.abc import Sequence
from contextlib import suppress
from random import Random

import numpy as np

from arcloom.arena.maker.family import Draft, Family
from arcloom.arena.maker.sprites import creature, fence, kind, over, padded, place, sprite
from arcloom.arena.maker.style import Style, backdrop_lines
from arcloom.arena.maker.walks import layouts, moving, obstacles, tasks
from arcloom.arena.maker.walks.goals import Surveyor, proofs_in
from arcloom.arena.maker.walks.mechanic import Mechanic, Script
from arcloom.arena.maker.walks.room import NoRoom, Room
from arcloom.arena.rules.drawing import ABOVE_FOG
from arcloom.arena.rules.model import TINT
from arcloom.arena.types import CLICK, SIZE, Action

# In the order that their rules run and their things are placed: what cuts the map comes early.
MECHANICS: dict[str, type[Mechanic]] = {
    "portals": moving.Portals,
    "switches": obstacles.Switches,
    "resource": obstacles.Resource,
    "gravity": moving.Gravity,
    "twins": moving.Twins,
    "crew": moving.Crew,
    "pushing": tasks.Pushing,
    "carrying": tasks.Carrying,
    "transforming": tasks.Transforming,
    "ordering": tasks.Ordering,
    "line": moving.Line,
    "patrols": obstacles.Patrols,
    "currents": moving.Currents,
    "sliding": moving.Sliding,
    "hazards": obstacles.Hazards,
    "view": obstacles.View,
}
MAPS = 12  # Tries at furnishing a map, which are cheap beside searching one.
BUTTON = 7  # Pixels across an on-screen button.
SCROLL_MARGIN = 12  # Keeps the edge of a scrolling map clear of the gauges.
BUTTONS = """has ax ay
on click if ax or ay: dx = ax; dy = ay; send(go)"""
POINTER = """on click: dx = (click_x - hero.x) // cell; dy = (click_y - hero.y) // cell
on click if abs(dx) > abs(dy): dx = sign(dx); dy = 0; send(go)
else if dy: dx = 0; dy = sign(dy); send(go)"""


class Walks(Family):
    EXTRAS = tuple(name for name in MECHANICS if name != "gravity")
    CORES = tuple(name for name in MECHANICS if name not in ("view", "hazards"))
    CLASHES = (
        {"twins", "crew", "carrying", "line"},
        {"twins", "crew", "transforming"},
        {"twins", "crew", "view"},
        {"twins", "crew", "portals"},
        {"twins", "crew", "resource"},
        {"gravity", "sliding", "currents", "line"},
        {"gravity", "transforming"},
        {"sliding", "portals"},
        {"portals", "switches", "resource"},
        {"line", "pushing"},
        {"line", "transforming"},
        {"line", "patrols"},
        {"line", "resource"},
        {"line", "portals"},
        {"line", "view"},  # A line can't be taken back, so drawing it unseen would be a guess.
        {"pushing", "carrying", "ordering"},
        {"line", "ordering"},
    )

    def __init__(self, rng: Random, style: Style, mechanics: Sequence[str]) -> None:
        super().__init__(rng, style, mechanics)
        control = rng.choice(["keys"] * 5 + ["pointer", "buttons"] * ("crew" not in mechanics))
        crowded = control == "buttons" or style.meter == "digits" or "gravity" in mechanics
        cell = rng.choice((4, 5, 5) if crowded else (4, 4, 5, 5, 6, 6, 7))
        cell = max(cell, 5) if {"transforming", "carrying"} & set(mechanics) else cell
        home = sprite(style.frame(), cell, TINT)
        if rng.random() < 0.7:
            home = over(padded(sprite("core", cell - 2, TINT), cell), sprite("ring", cell, TINT))
            home[home < 0] = style.accent
        body = creature(rng, cell, style.accent)
        self.script = Script(rng, style, cell, mechanics, control, style.ink(True), [body], home)
        self.script.faces = rng.random() < 0.75
        self.parts = {
            name: made(self.script) for name, made in MECHANICS.items() if name in mechanics
        }
        self.has_exit = not (
            mechanics[0] in ("pushing", "carrying")
            and {"twins", "crew", "transforming"}.isdisjoint(mechanics)
        )
        tight = not {"pushing", "sliding", "crew", "currents"} & set(mechanics)
        choices = [*layouts.ROOMY, *[layouts.maze] * 2 * tight]
        self.layouts = [layouts.ledges] if "gravity" in mechanics else rng.sample(choices, 2)
        self.decoys = rng.choice((0, 0, 2, 4))
        self.panel = (
            style.take(BUTTON + 2, ("bottom", "left", "right")) if control == "buttons" else None
        )

    def rules(self) -> list[str]:
        script, style, rng = self.script, self.style, self.rng
        actions = {"keys": "up down left right", "pointer": "click", "buttons": "click"}[
            script.control
        ]
        actions += " interact" * (script.has_use and script.control == "keys")
        actions += " click" * bool(script.clickable)
        guard = f" if {' and '.join(script.may_go)}" if script.may_go else ""
        going = f"on go{guard}: {'face(dx * sx, dy * sy); ' * script.faces}{script.motion}"
        hero = "\n".join(
            [f"has colour={script.colour} sx=1 sy=1", *script.before_going, going, *script.hero]
        )
        wins = [
            f"all(at(t, {c}) and at(t, {c}).colour == t.colour for t in {t})"
            for c, t in self._targets().items()
        ]
        wins += script.wins
        blink = "wait; hero.hidden = 1; wait; hero.hidden = 0; wait; " * (rng.random() < 0.4)
        due = " + ".join(script.due)
        return [
            f"actions {actions}",
            f"cell {script.cell}",
            f"glide {rng.choice((1, 1, 1, 2, 3, script.cell))}",
            "counter due hands",
            "mark # wall",
            kind("wall fixed solid"),
            kind("decoy fixed", style.token(script.cell, style.ink(), small=True)),
            kind("home", script.exit),
            kind("hero solid", *script.looks, layer=3, lines=hero),
            *script.kinds,
            *self._control(),
            *[f"on tick: due = {due}"] * bool(due),
            f"on tick if stage and not due and {' and '.join(wins)}: {blink}win",
            *script.last,
        ]

    def _targets(self) -> dict[str, str]:
        return self.script.cargo | ({"hero": "home"} if self.has_exit else {})

    def _control(self) -> list[str]:
        otherwise = "\nelse: send(use)" * self.script.has_use
        if self.script.control == "pointer":
            return ["game", POINTER + otherwise]
        if self.script.control == "buttons":
            plate = sprite(self.rng.choice(("square", "disc")), BUTTON, self.style.floor)
            ink = self.script.colour
            looks = [
                over(padded(sprite(s, BUTTON - 2, ink), BUTTON), plate) for s in ("arrow", "hoop")
            ]
            return [kind("button", *looks, layer=ABOVE_FOG, lines=BUTTONS + otherwise), "game"]
        use = ["on key interact: send(use)"] * self.script.has_use
        return ["game", "on key up down left right: send(go)", *use]

    def _buttons(self) -> tuple[list[str], list[Action]]:
        if not self.panel:
            return [], []
        ways = [(0, -1, 0), (0, 1, 2), (-1, 0, 3), (1, 0, 1)] + [(0, 0, 0)] * self.script.has_use
        x0, y0, x1, y1 = self.panel
        lines, clicks = [], []
        for number, (ax, ay, turns) in enumerate(ways):
            along = (BUTTON + 2) * (2 * number - len(ways)) // 2 + 1
            flat = x1 - x0 > y1 - y0
            x, y = ((x0 + x1) // 2 + along, y0 + 1) if flat else (x0 + 1, (y0 + y1) // 2 + along)
            lines.append(place("button", x, y, ax=ax, ay=ay, turns=turns, look=int(ax == ay)))
            clicks.append(Action(CLICK, x + BUTTON // 2, y + BUTTON // 2))
        return lines, clicks

    def _room(self, number: int, mechanics: Sequence[str]) -> tuple[Room, int, int]:
        rng, pitch = self.rng, self.script.cell
        x0, y0, x1, y1 = self.style.area
        most = (x1 - x0 - 2) // pitch, (y1 - y0 - 2) // pitch
        columns, rows = (min(side, 7 + (pitch < 6) + number + rng.randint(0, 2)) for side in most)
        spare = x1 - x0 - columns * pitch, y1 - y0 - rows * pitch
        left, top = (min(max(gap // 2 + rng.randint(-2, 2), 1), gap - 1) for gap in spare)
        origin = x0 + left, y0 + top
        view = self.parts.get("view")
        if "view" in mechanics and isinstance(view, obstacles.View) and view.scrolls:
            columns, rows = rng.sample((80 // pitch, 56 // pitch), 2)
            origin = SCROLL_MARGIN, SCROLL_MARGIN
        cells = layouts.connected(rng.choice(self.layouts), rng, columns, rows)
        length = min(13 + 2 * number + 2 * len(mechanics), 30)
        if self.script.motion.startswith("slide"):
            length = 7 + number + len(mechanics)
        room = Room(
            rng, cells, origin, pitch, length, least=length * 3 // 5 - self.ease * (number > 0) // 2
        )
        if "gravity" in mechanics:
            room.perches = {(x, y) for x, y in cells if (x, y + 1) not in cells}
        far = layouts.distances(cells, room.spot())
        room.start = room.spot(c for c in far if far[c] >= max(far.values()) * 2 // 3)
        room.put("hero", room.start)
        return room, columns, rows

    def _furnished(self, number: int, mechanics: Sequence[str]) -> tuple[Room, int, int] | None:
        for _ in range(MAPS):
            with suppress(NoRoom):
                room, columns, rows = self._room(number, mechanics)
                for name, part in self.parts.items():
                    if name in mechanics:
                        core = name == self.mechanics[0]
                        amount = 1 + (number >= (1 if core else 4)) + (core and number >= 4)
                        part.furnish(room, max(1, min(amount, 5 - len(mechanics)) - self.ease // 2))
                return room, columns, rows
        return None

    def draft(self, number: int, mechanics: Sequence[str]) -> Draft | None:
        if not (furnished := self._furnished(number, mechanics)):
            return None
        room, columns, rows = furnished
        buttons, clicks = self._buttons()
        lines = [*self._walls(room, columns, rows), *room.lines, *buttons]
        proofs, kinds = proofs_in(self.text), self.game.book.kinds
        surveyor = Surveyor(
            self.game,
            self.script,
            room,
            self.level(lines),
            proofs,
            frozenset(proofs.values()) & frozenset(mechanics),
            {kinds[name].number: target for name, target in self._targets().items()},
            clicks,
        )
        if not (found := surveyor.goal(self.chance_trials(number))):
            return None
        return Draft([*lines, *found.lines, *self._scenery(room, columns, rows)], found.solution)

    def _walls(self, room: Room, columns: int, rows: int) -> list[str]:
        (x, y), pitch = room.origin, room.pitch
        wide, high = columns * pitch, rows * pitch
        marks = [
            ["." if (c, r) in room.cells else "#" for c in range(columns)] for r in range(rows)
        ]
        return [
            f"origin {x} {y}",
            f"set columns={columns} rows={rows}",
            *("|" + "".join(row) for row in marks),
            *fence("wall", x, y, wide, high),
        ]

    def _scenery(self, room: Room, columns: int, rows: int) -> list[str]:
        right, bottom = room.pixel((columns, rows))
        margin = SCROLL_MARGIN * ("follow hero" in room.lines)
        floor = np.zeros((max(SIZE, bottom + margin), max(SIZE, right + margin)), bool)
        for cell in room.cells:
            x, y = room.pixel(cell)
            floor[y : y + room.pitch, x : x + room.pitch] = True
        free = sorted(room.cells - room.taken)
        cells = self.rng.sample(free, min(self.decoys, len(free) // 8))
        decoys = [place("decoy", *room.pixel(cell)) for cell in cells]
        return [*decoys, *backdrop_lines(self.style.backdrop(floor, room.origin, room.pitch))]
